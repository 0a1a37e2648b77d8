package cache

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/notifyhub/notifyhub/internal/store"
)

const localBytes = 16 << 20

// NewLocal returns the cache of a process that is its database's only user.
func NewLocal(db *store.DB) *Cache {
	const overhead = 100 // bytes that an entry costs besides its text
	values := otter.Must(&otter.Options[string, string]{
		MaximumWeight: localBytes,
		Weigher:       func(key, value string) uint32 { return uint32(overhead + len(key) + len(value)) }, //nolint:gosec // Far below 4 GB.
	})
	return &Cache{db: db, backend: local{values, new(atomic.Int64)}}
}

// local needs no expiry of its own: each value carries its time.
type local struct {
	values *otter.Cache[string, string]
	floor  *atomic.Int64
}

func (local) generation() (string, bool) { return "", true }

func (l local) get(key string) string {
	value, _ := l.values.GetIfPresent(key)
	return value
}

func (l local) swap(key, previous, next string, _ time.Duration) string {
	held, _ := l.values.Compute(key, func(held string, _ bool) (string, otter.ComputeOp) {
		if held != previous {
			return held, otter.CancelOp
		}
		return next, otter.WriteOp
	})
	return held
}

func (l local) drop(keys []string, _ store.ID) store.Time {
	// Second values go first, or one could still be used to fill its key.
	for _, key := range slices.Backward(keys) {
		l.values.Invalidate(key)
	}
	return store.Time(l.floor.Load())
}

func (l local) raise(floor store.Time) bool {
	for old := l.floor.Load(); old < int64(floor) && !l.floor.CompareAndSwap(old, int64(floor)); {
		old = l.floor.Load()
	}
	return true
}

func (local) run(context.Context) {}
