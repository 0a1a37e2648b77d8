// Command missing says which tests were skipped for want of a server's program.
// go test itself is silent about skips.
package main

import (
	"fmt"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func main() {
	if err := testbed.Missing(); err != nil {
		fmt.Printf("\nThe cluster tests (MySQL and Redis) did NOT run, only those on SQLite:\n%v\n", err)
	}
	if err := testbed.MissingRabbitMQ(); err != nil {
		fmt.Printf("\nThe tests that need RabbitMQ did NOT run:\n%v\n", err)
	}
}
