package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/notifyhub/notifyhub/internal/app"
)

func serveCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use: "serve", Short: "Migrate the database and serve", Args: cobra.NoArgs,
		Long: "Migrate the database and serve.\n\n" +
			"Each flag can be given as a variable: --database-url is NOTIFYHUB_DATABASE_URL.\n" +
			"NOTIFYHUB_SECRET, NOTIFYHUB_INBOX_SECRET and NOTIFYHUB_ADMIN_KEY are variables only.",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.read(command.Flags(), os.Environ(), command.ErrOrStderr()); err != nil {
				return err
			}
			return serve(command.Context(), o, command.OutOrStdout())
		},
	}
	o.declare(command.Flags())
	return command
}

func serve(ctx context.Context, o options, out io.Writer) (err error) {
	if err := serveProfiles(ctx, o.profileListen); err != nil {
		return app.Wrong("PROFILE_LISTEN", err)
	}
	node, err := app.Open(ctx, o.Settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	if err := welcome(ctx, out, node, o.Settings); err != nil {
		return err
	}
	// The live heap is small, so under load Go would collect many times a second.
	// Memory that is never touched raises its threshold without being resident.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)
	return node.Run(ctx)
}

// serveProfiles serves Go's profiler, on an address of its own because it has no
// authentication. It ends with the process.
func serveProfiles(ctx context.Context, address string) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { slog.Error("the profiler stopped", "error", server.Serve(listener)) }()
	return nil
}
