// Package redisconn is a node's connection to Redis, which may be down at any
// time. Commands fail at once while it is, so that callers can fall back.
package redisconn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/notifyhub/notifyhub/internal/batch"
)

const (
	timeout   = 750 * time.Millisecond
	pingEvery = time.Second
	retryGap  = 200 * time.Millisecond
)

// The client's own log repeats every failed dial; Listen reports each outage once.
func init() { logging.Disable() }

// Conn sends the commands of concurrent callers in shared pipelines.
type Conn struct {
	client *redis.Client
	prefix string
	log    *slog.Logger
	queue  *batch.Queue[redis.Cmder]
	// down holds the error that ended the last connection, and nil while up.
	down atomic.Pointer[error]
}

// Open fails on a wrong address or password, but not on a server that is away.
// The connection counts as down until Listen runs. Every key and channel of
// this deployment starts with prefix.
func Open(ctx context.Context, address, prefix string, log *slog.Logger) (*Conn, error) {
	options, err := redis.ParseURL(address)
	if err != nil {
		// The parser's message may quote the password.
		return nil, errors.New("must look like redis://:password@host:6379/0, with special characters percent-encoded")
	}
	// A retry could run a command twice, and would hide that Redis restarted.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = timeout, timeout, timeout
	options.Protocol, options.DisableIdentity = 2, true
	c := &Conn{client: redis.NewClient(options), prefix: prefix, log: log}

	err = c.client.Ping(ctx).Err()
	if _, refused := errors.AsType[redis.Error](err); refused && !redis.IsLoadingError(err) {
		return nil, errors.Join(fmt.Errorf("the server refuses it: %w", err), c.client.Close())
	}
	c.fail(errors.New("not connected yet"))
	c.queue = batch.New(batch.Config{Workers: 2, MaxRun: 512, MaxWait: 1 << 16, Timeout: 2 * timeout}, c.pipeline)
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() error {
	c.queue.Close()
	return c.client.Close()
}

// Key returns the name under which this deployment keeps name.
func (c *Conn) Key(name string) string { return c.prefix + name }

// Up reports whether Redis has answered, and delivered every message, without a
// break since Listen last connected.
func (c *Conn) Up() bool { return c.down.Load() == nil }

func (c *Conn) fail(err error) { c.down.CompareAndSwap(nil, &err) }

// Do runs commands in order and reports whether all succeeded. If not, any of
// them may have run.
func (c *Conn) Do(commands ...redis.Cmder) bool {
	if !c.Up() || c.queue.Do(len(commands), commands...) != nil {
		return false
	}
	for _, command := range commands {
		if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
			c.fail(err)
			return false
		}
	}
	return true
}

func (c *Conn) pipeline(commands []redis.Cmder, next func()) {
	next()
	err := c.down.Load()
	if err == nil {
		pipe := c.client.Pipeline()
		_ = pipe.BatchProcess(context.Background(), commands...) // only queues
		_, _ = pipe.Exec(context.Background())                   // each command holds its own error
		return
	}
	for _, command := range commands {
		command.SetErr(*err)
	}
}

// Publish returns the command that sends message to every node's Listen.
func (c *Conn) Publish(message string) redis.Cmder {
	return redis.NewIntCmd(context.Background(), "publish", c.Key("changes"), message)
}

// Listen keeps the connection up and passes on published messages until ctx
// ends. Each time Redis comes back, it counts as up once connected returns nil.
func (c *Conn) Listen(ctx context.Context, connected func() error, receive func(string)) {
	reported := false
	for ctx.Err() == nil {
		err := c.listen(ctx, receive, func() error {
			if err := connected(); err != nil {
				return err
			}
			if reported {
				c.log.Info("Redis is back")
			}
			reported = false
			c.down.Store(nil)
			return nil
		})
		c.fail(err)
		if !reported && ctx.Err() == nil {
			c.log.Warn("Redis is unreachable; working from the database", "error", err)
			reported = true
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryGap):
		}
	}
}

func (c *Conn) listen(ctx context.Context, receive func(string), connected func() error) error {
	subscription := c.client.Subscribe(ctx, c.Key("changes"))
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	if _, err := subscription.ReceiveTimeout(ctx, timeout); err != nil {
		return err
	}
	if err := connected(); err != nil {
		return err
	}
	for pinged := false; c.Up(); {
		received, err := subscription.ReceiveTimeout(ctx, pingEvery)
		silence, ok := errors.AsType[net.Error](err)
		if pinged = ok && silence.Timeout() && !pinged; pinged {
			err = subscription.Ping(ctx)
		}
		if err != nil {
			return err
		}
		if message, ok := received.(*redis.Message); ok {
			receive(message.Payload)
		}
	}
	return *c.down.Load()
}
