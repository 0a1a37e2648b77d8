package demo

import (
	"sync/atomic"
	"time"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// clock runs behind the real one until it has been moved up to it.
type clock struct{ behind atomic.Int64 }

func newClock(behind time.Duration) *clock {
	c := new(clock)
	c.behind.Store(int64(behind))
	return c
}

func (c *clock) now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

// jumpTo moves neither back nor into the future.
func (c *clock) jumpTo(t time.Time) {
	c.behind.Store(max(0, min(c.behind.Load(), int64(time.Since(t)))))
}
