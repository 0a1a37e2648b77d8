// Package broker opens connections to RabbitMQ whose calls a context can end,
// which the client library's cannot. A connection that has ended stays so, and its
// owner dials another: the library's own recovery reuses delivery tags.
package broker

import (
	"context"
	"errors"
	"net"
	"net/url"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// farewell is how long Close waits for the broker's answer.
const farewell = time.Second

// CheckURL returns a fault, which does not quote the URL, unless Dial can use it.
func CheckURL(field, address string) error {
	parsed, malformed := url.Parse(address)
	// The library would take a missing host for localhost.
	if _, err := amqp.ParseURI(address); errors.Join(malformed, err) != nil || parsed.Hostname() == "" {
		return fault.Field(field, "invalid_value", "must be like amqp://user:password@host:5672/vhost, or amqps://, with special characters percent-encoded")
	}
	return nil
}

// Conn is one connection.
type Conn struct {
	*amqp.Connection
	socket net.Conn
	alarm  atomic.Pointer[string]
}

// Dial connects to a URL that CheckURL passes. The broker's console shows name.
func Dial(ctx context.Context, address, name string) (*Conn, error) {
	c, stop := new(Conn), func() bool { return true }
	config := amqp.Config{Properties: amqp.NewConnectionProperties(), Dial: func(network, host string) (_ net.Conn, err error) {
		if c.socket, err = new(net.Dialer).DialContext(ctx, network, host); err == nil {
			stop = c.Watch(ctx)
		}
		return c.socket, err
	}}
	config.Properties.SetClientConnectionName(name)
	var err error
	c.Connection, err = amqp.DialConfig(address, config)
	if !stop() {
		// The library takes any broken login for a wrong password.
		return nil, ctx.Err()
	}
	if err != nil {
		if c.socket != nil {
			c.Abort()
		}
		return nil, err
	}
	go c.follow(c.NotifyBlocked(make(chan amqp.Blocking, 1)))
	return c, nil
}

func (c *Conn) follow(notices <-chan amqp.Blocking) {
	for notice := range notices {
		if notice.Active {
			c.alarm.Store(&notice.Reason)
		} else {
			c.alarm.Store(nil)
		}
	}
}

// Blocked reports whether the broker has stopped reading the connection, for want
// of memory or disk. It says so only to a connection that has published.
func (c *Conn) Blocked() (reason string, blocked bool) {
	if alarm := c.alarm.Load(); alarm != nil && !c.IsClosed() {
		return *alarm, true
	}
	return "", false
}

// Watch aborts the connection if ctx ends before stop is called. stop reports
// false if it came too late.
func (c *Conn) Watch(ctx context.Context) (stop func() bool) { return context.AfterFunc(ctx, c.Abort) }

// Abort ends the connection at once, and with it every call that waits on it.
func (c *Conn) Abort() { _ = c.socket.Close() }

// Close ends the connection in good order, if the broker answers soon.
func (c *Conn) Close() {
	defer time.AfterFunc(farewell, c.Abort).Stop()
	_ = c.Connection.Close() // it ends whatever the answer
}
