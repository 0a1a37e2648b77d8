package main

import (
	"context"
	"fmt"
	"io"
	"net"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/operator"
)

const firstStart = `
This is its first start. Keep this API key: it has every scope, and is shown only now.

  %[2]s

Open %[1]s and sign in to the console as admin. This password, too, is shown only now:

  %[4]s

Send a message to the recipient "demo":

  curl %[1]s/v1/notifications -H 'Authorization: Bearer %[2]s' -H 'Content-Type: application/json' -d '{"to":{"recipients":["demo"]},"title":"Hello from notifyhub"}'

Read demo's inbox, or watch it live, with a token that lasts a day:

  curl %[1]s/v1/inbox -H 'Authorization: Bearer %[3]s'
  curl -N %[1]s/v1/inbox/stream -H 'Authorization: Bearer %[3]s'

`

// welcome prints the address, and on the first start what it takes to try the
// server. An operator who brought an admin key needs no other.
func welcome(ctx context.Context, out io.Writer, node *app.App, s app.Settings) error {
	base := "http://" + reachable(node.Addr())
	text := "notifyhub is serving on " + base + "\n"
	if s.AdminKey == "" {
		token, err := node.Tokens.Issue(auth.TokenRequest{Recipient: "demo", ExpiresIn: 24 * 3600})
		if err != nil {
			return err
		}
		key, err := node.Keys.CreateFirst(ctx)
		if err != nil {
			return fmt.Errorf("make the first API key: %w", err)
		}
		if key != "" {
			// The key is printed even so, since it cannot be made again.
			admin, err := node.Operators.Create(ctx, nil, operator.NewOperator{Name: "admin", Role: auth.Admin})
			if err != nil {
				admin.Password = "(none was made: " + err.Error() + ")"
			}
			text += fmt.Sprintf(firstStart, base, key, token.Token, admin.Password)
		}
	}
	operators, err := node.Operators.List(ctx, "", 1)
	if err == nil && len(operators.Items) == 0 {
		text += "The console has no account yet. Make one with: notifyhub operator add NAME\n"
	}
	_, err = io.WriteString(out, text)
	return err
}

// reachable turns "every interface" into an address that can be called.
func reachable(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("127.0.0.1:%d", tcp.Port)
	}
	return address.String()
}
