// Package demo runs a throwaway server with sample data and simulated providers. Its
// history is made by the real engine, through the API, on a clock that starts a week back.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/notifyhub/notifyhub/internal/api"
	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/operator"
)

// Password is that of the demo's operators, who are named after their roles.
const Password = "notifyhub-demo" //nolint:gosec // It is published, for a throwaway store on loopback.

// Config is all that a demo takes from outside, so that it cannot reach a deployment.
type Config struct {
	Listen  string
	Version string
	Log     *slog.Logger
	// Ready is called once the history is complete, with the server's URL and an admin's API key.
	Ready func(url, key string) error
}

// Run serves a demo until ctx ends, and then removes its data.
func Run(ctx context.Context, c Config) (err error) {
	if err := checkListen(c.Listen); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "notifyhub-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return serve(ctx, c, dir)
}

func serve(ctx context.Context, c Config, dir string) (err error) {
	sims := startSimulators()
	defer sims.close()
	clock, about := newClock(week+time.Hour), new(api.Demo)
	s := app.Defaults()
	s.Listen, s.Data, s.Version, s.Log = c.Listen, dir, c.Version, c.Log
	s.Clock, s.Demo, s.Guard = clock.now, about, onlyLoopbackHosts
	s.Lease = time.Hour // or a jump of the clock could end the lease of a probe
	// Opening is brief, and a migration that is interrupted would report a fault.
	node, err := app.Open(context.WithoutCancel(ctx), s)
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("--listen: %w", cause) // err names a variable that the demo does not read
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Close()) }()
	key, err := admit(context.WithoutCancel(ctx), node, about)
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		served <- node.Run(ctx)
		stop()
	}()
	defer func() {
		stop()
		err = errors.Join(<-served, err)
	}()

	url := "http://" + node.Addr().String()
	w := newWorld(newClient(ctx, url, key), clock, sims, node.Alerts)
	defer w.close()
	switch err := w.seed(); {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return fmt.Errorf("make the sample data: %w", err)
	}
	if err := c.Ready(url, key); err != nil {
		return err
	}
	w.live(ctx, c.Log)
	return nil
}

// admit makes the credentials that the demo publishes, and returns its API key.
func admit(ctx context.Context, node *app.App, about *api.Demo) (key string, err error) {
	about.Password, about.Operators = Password, map[auth.Role]string{}
	for _, role := range auth.Roles() {
		about.Operators[role] = string(role)
		account := operator.NewOperator{Name: string(role), Role: role, NewPassword: operator.NewPassword{Password: Password}}
		if _, err := node.Operators.Create(ctx, nil, account); err != nil {
			return "", err
		}
	}
	for _, inbox := range []struct{ recipient, name string }{{storyMain, "88 主账号 Main"}, {storyMember, "88 前台 Front desk"}} {
		token, err := node.Tokens.Issue(auth.TokenRequest{Recipient: input.ID(inbox.recipient), ExpiresIn: int(30 * day / time.Second)})
		if err != nil {
			return "", err
		}
		about.Inboxes = append(about.Inboxes, api.DemoInbox{Name: inbox.name, Token: token.Token})
	}
	return node.Keys.CreateFirst(ctx)
}
