package cache

import (
	"context"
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
	return &Cache{db: db, backend: local{values}}
}

// local needs no expiry of its own: each value carries its time.
type local struct{ values *otter.Cache[string, string] }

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

func (l local) drop(keys []string, _ store.ID) {
	for _, key := range keys {
		l.values.Invalidate(key)
	}
}

func (local) run(context.Context) {}
