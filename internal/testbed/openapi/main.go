// Command openapi prints the API's OpenAPI document, from which the web's types are made.
package main

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"os"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	s := app.Defaults()
	if s.Data, err = os.MkdirTemp("", "notifyhub-openapi-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.Data)
	s.Listen, s.Log = "127.0.0.1:0", slog.New(slog.DiscardHandler)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	node, err := app.Open(ctx, s)
	if err != nil {
		return err
	}
	ended := make(chan error)
	go func() { ended <- node.Run(ctx) }()
	answer, err := testbed.Client{URL: "http://" + node.Addr().String()}.Try("GET /openapi.json", nil)
	if err == nil {
		_, err = os.Stdout.Write(answer.Body)
	}
	stop()
	return errors.Join(err, <-ended, node.Close())
}
