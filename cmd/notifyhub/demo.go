package main

import (
	"fmt"
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/demo"
)

const demoWelcome = `The notifyhub demo is serving on %[1]s

This is a demo: the data is made up, the providers are simulated, and nothing is kept.

Open %[1]s, find out why the SMS for order PO-7 failed, and replay it.
The console signs in by itself. Its accounts are admin, operator and viewer, with the password %[3]s.

This API key has every scope:

  %[2]s

Open the main account's inbox from the console's banner, and watch a message arrive:

  curl %[1]s/v1/notifications -H 'Authorization: Bearer %[2]s' -d '{"to":{"recipients":["1001"]},"title":"Hello from notifyhub"}'

Ctrl-C ends the demo and removes its data.
`

func demoCommand() *cobra.Command {
	config := demo.Config{Version: version()}
	command := &cobra.Command{
		Use: "demo", Short: "Try it out, with sample data and simulated providers", Args: cobra.NoArgs,
		Long: "Serve a throwaway store with a week of sample history and simulated providers.\n\n" +
			"It reads no NOTIFYHUB_ variable, and keeps nothing.",
		RunE: func(command *cobra.Command, _ []string) error {
			// The sample history's alerts would read as warnings about this machine.
			config.Log = slog.New(slog.NewTextHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
			config.Ready = func(url, key string) error {
				_, err := fmt.Fprintf(command.OutOrStdout(), demoWelcome, url, key, demo.Password)
				return err
			}
			// Closing the terminal is a common way to end a demo, and should remove its data too.
			ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGHUP)
			defer stop()
			command.PrintErrln("Playing a week of sample history...")
			return demo.Run(ctx, config)
		},
	}
	command.Flags().StringVar(&config.Listen, "listen", app.Defaults().Listen, "loopback address to serve on")
	return command
}
