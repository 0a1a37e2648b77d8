// Package cache keeps values derived from the database, and tells watchers on
// every node when they change. A read that starts after a write was answered
// never sees the value from before that write.
//
// A reader that misses puts a ticket under the key, reads the database, and
// stores the result only if the ticket is still there. A writer deletes the key
// after its commit, and with it any ticket, so a stale value cannot be stored.
package cache

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/singleflight"

	"github.com/notifyhub/notifyhub/internal/store"
)

// MaxAge bounds the life of a value, and so the harm of a crash between a
// commit and its invalidation.
const MaxAge = 30 * time.Second

// What is stored is the generation, one of these marks, and the rest.
const (
	valueMark  = " value "
	ticketMark = " ticket "
)

// backend is the place that holds the values: this process, or Redis.
type backend interface {
	// generation names the values that can be trusted now, if any can.
	generation() (name string, trusted bool)
	get(key string) string
	// swap stores next if key holds previous, and returns what it then holds.
	swap(key, previous, next string, life time.Duration) string
	// drop returns when no node can read the keys' values any more, with the floor.
	drop(keys []string, since store.ID) (floor store.Time)
	// raise makes the floor at least this high, and reports whether it could.
	raise(floor store.Time) bool
	run(ctx context.Context)
}

// Cache holds values under keys, which contain no line break.
type Cache struct {
	db       *store.DB
	backend  backend
	flights  singleflight.Group
	watchers watchers
}

// Run keeps the cache in step with the other nodes until ctx ends.
func (c *Cache) Run(ctx context.Context) { c.backend.run(ctx) }

// Trusted reports whether reads use the cache now, rather than the database.
func (c *Cache) Trusted() bool {
	_, trusted := c.backend.generation()
	return trusted
}

// Changes declares that tx changes what keys stand for. If it only adds under
// them, since is the least id that it adds, and otherwise zero. Watchers are told of it.
func (c *Cache) Changes(tx *store.Tx, since store.ID, keys ...string) {
	if len(keys) > 0 {
		tx.After(func(bool) { c.Drop(since, keys...) })
	}
}

// Drop forgets keys and wakes their watchers, as the commit after Changes does.
func (c *Cache) Drop(since store.ID, keys ...string) {
	if since == 0 || since.Time() < c.backend.drop(keys, since) {
		c.backend.drop(withSettled(keys), since)
	}
	c.watchers.wake(keys, since)
}

type entry[T any] struct {
	Until int64 `json:"until"`
	Value T     `json:"value"`
}

// A Loader reads a value from the database, with the time at which it changes
// by itself, or zero. Concurrent callers may share the value: it is read-only.
type Loader[T any] func() (T, store.Time, error)

// Load returns the value under key, calling load if there is none to trust.
func Load[T any](c *Cache, key string, load Loader[T]) (T, error) {
	if generation, trusted := c.backend.generation(); trusted {
		held := c.backend.get(key)
		if value, ok := decode[T](c, generation, held); ok {
			return value, nil
		}
		ticket := generation + ticketMark
		if !strings.HasPrefix(held, ticket) {
			held = c.backend.swap(key, held, ticket+rand.Text(), MaxAge)
		}
		if strings.HasPrefix(held, ticket) {
			// Whoever saw the same ticket can share one load: no write came between.
			shared, err, _ := c.flights.Do(held, func() (any, error) { return fill(c, key, generation, held, load) })
			if e, _ := shared.(entry[T]); err != nil || store.Time(e.Until) > c.db.Now() {
				return e.Value, err
			}
		}
	}
	value, _, err := load()
	return value, err
}

// Peek returns the value under key if there is one to trust.
func Peek[T any](c *Cache, key string) (value T, ok bool) {
	if generation, trusted := c.backend.generation(); trusted {
		return decode[T](c, generation, c.backend.get(key))
	}
	return value, false
}

func decode[T any](c *Cache, generation, held string) (T, bool) {
	var e entry[T]
	text, ok := strings.CutPrefix(held, generation+valueMark)
	ok = ok && json.Unmarshal([]byte(text), &e) == nil && store.Time(e.Until) > c.db.Now()
	return e.Value, ok
}

func fill[T any](c *Cache, key, generation, ticket string, load Loader[T]) (entry[T], error) {
	until := c.db.Now().Add(MaxAge)
	value, changes, err := load()
	if err != nil {
		return entry[T]{}, err
	}
	if changes != 0 {
		until = min(until, changes)
	}
	e := entry[T]{Until: int64(until), Value: value}
	text, err := json.Marshal(e)
	if life := until.Sub(c.db.Now()); err == nil && life > 0 {
		c.backend.swap(key, ticket, generation+valueMark+string(text), life)
	}
	return e, err
}
