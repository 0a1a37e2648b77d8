// Package batch lets concurrent callers share one expensive operation, such as
// a commit. There is no timer: a run takes whatever gathered during the last
// one, so a lone caller waits for nobody and a crowd shares the cost.
package batch

import (
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Config bounds a Queue. Sizes are in whatever unit the callers weigh their work.
type Config struct {
	Workers int           // runs under way at once
	MaxRun  int           // most weight in one run; a heavier call runs alone
	MaxWait int           // most weight waiting; further calls are refused
	Timeout time.Duration // a call still waiting after this long is refused
}

// Queue gathers calls and hands their items to one function.
type Queue[T any] struct {
	config Config
	run    func(items []T, next func())
	// turn is held from gathering a run until that run lets the next one start.
	turn sync.Mutex

	mu      sync.Mutex
	waiting []*call[T]
	weight  int
	closed  bool
	work    sync.Cond
	workers sync.WaitGroup
}

type call[T any] struct {
	items  []T
	weight int
	since  time.Time
	done   chan error
}

// New starts a queue. run leaves each result in its item. Calls keep gathering
// until it returns or calls next, which it may do more than once.
func New[T any](config Config, run func(items []T, next func())) *Queue[T] {
	q := &Queue[T]{config: config, run: run}
	q.work.L = &q.mu
	for range config.Workers {
		q.workers.Go(func() {
			for open := true; open; {
				q.turn.Lock()
				next := sync.OnceFunc(q.turn.Unlock)
				calls := q.take()
				open = calls != nil
				q.serve(calls, next)
			}
		})
	}
	return q
}

// Do waits until items have been through a run. An error means that the queue
// was overloaded or closed, and that run never saw them.
func (q *Queue[T]) Do(weight int, items ...T) error {
	c := &call[T]{items: items, weight: weight, since: time.Now(), done: make(chan error, 1)}
	q.mu.Lock()
	if q.closed || q.weight >= q.config.MaxWait {
		q.mu.Unlock()
		return fault.Overloaded()
	}
	q.waiting = append(q.waiting, c)
	q.weight += weight
	q.mu.Unlock()
	q.work.Signal()
	return <-c.done
}

// Close refuses new calls and returns when the waiting ones are served.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.work.Broadcast()
	q.workers.Wait()
}

// take waits for the calls of the next run. It returns nil after Close.
func (q *Queue[T]) take() []*call[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 {
		if q.closed {
			return nil
		}
		q.work.Wait()
	}
	n, weight := 1, q.waiting[0].weight
	for n < len(q.waiting) && weight+q.waiting[n].weight <= q.config.MaxRun {
		weight += q.waiting[n].weight
		n++
	}
	calls := q.waiting[:n]
	q.waiting = append([]*call[T](nil), q.waiting[n:]...)
	q.weight -= weight
	return calls
}

func (q *Queue[T]) serve(calls []*call[T], next func()) {
	items := make([]T, 0, len(calls))
	served := calls[:0]
	stale := time.Now().Add(-q.config.Timeout)
	for _, c := range calls {
		if c.since.Before(stale) {
			c.done <- fault.Overloaded()
			continue
		}
		items = append(items, c.items...)
		served = append(served, c)
	}
	if len(served) > 0 {
		q.run(items, next)
	}
	next()
	for _, c := range served {
		c.done <- nil
	}
}
