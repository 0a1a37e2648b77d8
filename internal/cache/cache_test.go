package cache_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/redisconn"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func setup(t *testing.T, s testbed.Store, clock *testbed.Clock) *cache.Cache {
	t.Helper()
	db := s.Open(t, clock.Now)
	if db.Embedded() {
		return cache.NewLocal(db)
	}
	conn, err := redisconn.Open(t.Context(), s.RedisURL(), rand.Text(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	c, ended := cache.NewRedis(db, conn), make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	go func() { c.Run(ctx); close(ended) }()
	t.Cleanup(func() { stop(); <-ended; require.NoError(t, conn.Close()) })
	return c
}

// load reads key, with the database holding value. meanwhile runs after the
// database has been read and before the result is stored.
func load(t *testing.T, c *cache.Cache, value int, changes store.Time, meanwhile func()) int {
	t.Helper()
	got, err := cache.Load(c, "key", func() (int, store.Time, error) { meanwhile(); return value, changes, nil })
	require.NoError(t, err)
	return got
}

func nothing() {}

func fill(t *testing.T, c *cache.Cache, value int, changes store.Time) {
	t.Helper()
	testbed.Until(t, "the value is served from the cache", func() bool {
		load(t, c, value, changes, nothing)
		return load(t, c, -1, changes, nothing) == value
	})
}

func TestSlowReaderCannotStoreAStaleValue(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		c := setup(t, s, new(testbed.Clock))
		fill(t, c, 4, 0)
		c.Drop(0, "key")
		load(t, c, 5, 0, func() { c.Drop(0, "key") })
		assert.Equal(t, 6, load(t, c, 6, 0, nothing))

		// Nor can it overwrite what a later reader has stored.
		c.Drop(0, "key")
		load(t, c, 7, 0, func() { c.Drop(0, "key"); load(t, c, 8, 0, nothing) })
		assert.Equal(t, 8, load(t, c, 8, 0, nothing))
	})
}

func TestValueEndsAtItsChangeOrItsAge(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		clock := new(testbed.Clock)
		c := setup(t, s, clock)
		fill(t, c, 1, 0)
		clock.Add(cache.MaxAge)
		changes := store.At(clock.Now().Add(20 * time.Second))
		assert.Equal(t, 2, load(t, c, 2, changes, nothing))
		fill(t, c, 2, changes)
		clock.Add(20 * time.Second)
		assert.Equal(t, 3, load(t, c, 3, 0, nothing))
	})
}

func TestNewsFoldsUntilItIsTaken(t *testing.T) {
	t.Parallel()
	c := setup(t, testbed.Embedded(t), new(testbed.Clock))
	w := c.Watch("a", "b")
	c.Drop(9, "a")
	c.Drop(7, "b")
	c.Drop(0, "a")
	c.Drop(1, "another's")
	<-w.C
	assert.Equal(t, cache.News{Changed: true, Since: 7, Announcements: 3}, w.Take())
	w.Close()
	c.Drop(1, "a")
	assert.Zero(t, w.Take())
}

func TestSettledValueOutlivesOnlyWritesAboveItsFloor(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		c, loads := setup(t, s, new(testbed.Clock)), 0
		settled := func() cache.Settled[int] {
			got, err := cache.LoadSettled(c, "key", func(store.ID) (int, store.Time, error) { loads++; return loads, 0, nil })
			require.NoError(t, err)
			return got
		}
		var kept cache.Settled[int]
		keep := func() bool {
			kept = settled()
			c.Drop(kept.Floor+1<<40, "key")
			return kept.Floor != 0 && settled() == kept
		}
		testbed.Until(t, "it outlives a write above it", keep)
		c.Drop(kept.Floor-1, "key")
		assert.NotEqual(t, kept.Value, settled().Value, "a late commit")
		testbed.Until(t, "it is kept again", keep)
		c.Drop(0, "key")
		assert.NotEqual(t, kept.Value, settled().Value, "a change")
	})
}
