package cache

import (
	"errors"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// A key can have a second value, for what lies under it below some id. That one
// outlives the writes that only add above the id, so that a reader need only look at
// what is new.
//
// Ids are made before their commit, so a write can add below it after all. A reader
// therefore raises a shared floor before it reads the database, and a writer reads the
// floor after its commit, and drops the second value if it has added below. Whichever
// comes second sees the other, and no two clocks are compared.

// settleTime keeps the floor behind nearly every write under way.
const settleTime = 250 * time.Millisecond

// Settled is a value for the ids below Floor.
type Settled[T any] struct {
	Floor store.ID `json:"floor"`
	Value T        `json:"value"`
}

func settledKey(key string) string { return "settled:" + key }

func withSettled(keys []string) []string {
	both := append(make([]string, 0, 2*len(keys)), keys...)
	for _, key := range keys {
		both = append(both, settledKey(key))
	}
	return both
}

var errNoFloor = errors.New("the floor could not be raised")

// LoadSettled returns a key's second value, calling load if there is none to trust.
// While the cache is away, the floor is zero and nothing lies below it.
func LoadSettled[T any](c *Cache, key string, load func(floor store.ID) (T, store.Time, error)) (Settled[T], error) {
	settled, err := Load(c, settledKey(key), func() (s Settled[T], changes store.Time, err error) {
		floor := c.db.Now().Add(-settleTime)
		if !c.backend.raise(floor) {
			return s, 0, errNoFloor
		}
		s.Floor = store.FirstID(floor)
		s.Value, changes, err = load(s.Floor)
		return s, changes, err
	})
	if errors.Is(err, errNoFloor) {
		return Settled[T]{}, nil
	}
	return settled, err
}
