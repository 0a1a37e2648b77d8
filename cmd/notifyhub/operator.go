package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/operator"
)

func operatorCommand() *cobra.Command {
	var role string
	add := accountCommand("add", "Make an account, and print its password",
		func(ctx context.Context, operators *operator.Operators, name string) (operator.Operator, error) {
			return operators.Create(ctx, nil, operator.NewOperator{Name: name, Role: auth.Role(role)})
		})
	add.Flags().StringVar(&role, "role", string(auth.Admin), "viewer, operator or admin")
	reset := accountCommand("reset-password", "Replace a lost password, end the account's sessions, and print the new one",
		func(ctx context.Context, operators *operator.Operators, name string) (operator.Operator, error) {
			return operators.ResetPassword(ctx, nil, name, operator.NewPassword{})
		})
	command := &cobra.Command{
		Use: "operator", Short: "Manage the console's accounts",
		Long: "Manage the console's accounts, in the database that serve uses. The server may be running.",
	}
	command.AddCommand(add, reset)
	return command
}

// accountCommand prints the password alone on standard output, so that a script can take it.
func accountCommand(verb, short string, change func(context.Context, *operator.Operators, string) (operator.Operator, error)) *cobra.Command {
	// It reads the same variables as serve, but needs only two of its flags.
	var o options
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.declare(all)
	command := &cobra.Command{
		Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := o.read(all, os.Environ(), command.ErrOrStderr()); err != nil {
				return err
			}
			return app.WithOperators(command.Context(), o.Settings, func(operators *operator.Operators) error {
				account, err := change(command.Context(), operators, args[0])
				if err != nil {
					return err
				}
				if account.Disabled {
					command.PrintErrln("This account is disabled. Another admin can enable it.")
				}
				command.PrintErrf("The password of %s (%s), shown only now:\n", account.Name, account.Role)
				_, err = fmt.Fprintln(command.OutOrStdout(), account.Password)
				return err
			})
		},
	}
	command.Flags().AddFlag(all.Lookup("data"))
	command.Flags().AddFlag(all.Lookup("database-url"))
	return command
}
