package task

import (
	"context"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// callsPerWorker bounds the calls that are leased and not yet settled, and so
	// what a crash can leave in doubt.
	callsPerWorker = 4
	// maxUnsettled bounds them in deliveries, below high priority.
	maxUnsettled = 4 * maxClaim
	// lookAhead is how much work is claimed before there are workers for it, where a
	// repeat is harmless. Without that, each call would wait for a commit.
	lookAhead = 50 * time.Millisecond
	// maxWait is how long a claimed call may wait for a worker. It bounds how late a
	// cancel can be missed, and stops a node that was frozen from sending stale work.
	maxWait = 500 * time.Millisecond
)

// signal wakes one goroutine, however often it is sent.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// courier takes one provider's deliveries to it from this node. Each provider has
// its own, so that one that is slow or down delays no other. One goroutine claims
// (feed.go), and up to the provider's concurrency make the calls (call.go).
type courier struct {
	e    *Engine
	name string
	wake signal

	mu sync.Mutex
	// urgent and rest are the calls that wait for a worker.
	urgent, rest []*call
	// workers is the calls under way, and restWorkers those below high priority.
	workers, restWorkers int
	// leases counts the unsettled calls of each claim.
	leases                 map[store.ID]int
	unsettled, deliveries  int
	hungry                 bool // due work is waiting for room
	finished, lastFinished int  // calls in this span of lookAhead, and the one before
	span                   time.Time
	health                 health
	acceptedAt             store.Time
}

// kept is how many workers wait for high priority.
func kept(p *provider.Provider) int { return min(max(1, p.Concurrency/4), p.Concurrency-1) }

// room returns how many calls may be claimed now: in all, and below high priority.
// If what is due does not fit, the courier is woken when it does.
func (c *courier) room(p *provider.Provider, urgentDue bool) (urgent, rest int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	urgent, rest = c.roomLocked(p)
	c.hungry = urgent == 0 || (rest == 0 && !urgentDue)
	return urgent, rest
}

func (c *courier) roomLocked(p *provider.Provider) (urgent, rest int) {
	urgent = p.Concurrency - c.workers - len(c.urgent)
	rest = min(p.Concurrency-kept(p)-c.restWorkers, urgent) - len(c.rest)
	if ahead := c.ahead(p); ahead > 0 {
		// Few large claims cost less than many small ones.
		if rest += ahead; len(c.rest) > ahead/2 {
			rest = 0
		}
		if len(c.urgent) <= ahead/2 {
			urgent += ahead
		}
	} else {
		left := callsPerWorker*p.Concurrency - c.unsettled
		urgent, rest = min(urgent, left), min(rest, left-kept(p))
	}
	if c.deliveries >= maxUnsettled {
		rest = 0
	}
	if c.deliveries >= 2*maxUnsettled {
		urgent = 0
	}
	return max(0, urgent), max(0, min(rest, urgent))
}

// ahead is how many calls the provider has lately answered in lookAhead, if
// claiming them early does no harm.
func (c *courier) ahead(p *provider.Provider) int {
	if p.Traits.Repeatable != channel.Forever || p.RatePerSecond > 0 || time.Since(c.span) > 2*lookAhead {
		return 0
	}
	return max(c.finished, c.lastFinished)
}

// start queues the calls of one claim, and puts free workers to them.
func (c *courier) start(ctx context.Context, p *provider.Provider, calls []*call, claimed time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, next := range calls {
		next.courier, next.claimed = c, claimed
		c.leases[next.deliveries[0].holder]++
		c.unsettled, c.deliveries = c.unsettled+1, c.deliveries+len(next.deliveries)
		if next.urgent {
			c.urgent = append(c.urgent, next)
		} else {
			c.rest = append(c.rest, next)
		}
	}
	for next := c.nextLocked(p); next != nil; next = c.nextLocked(p) {
		go c.work(ctx, next)
	}
}

// nextLocked gives a free worker the most urgent call that it may take, or nil.
func (c *courier) nextLocked(p *provider.Provider) (next *call) {
	switch {
	case c.workers >= p.Concurrency:
		return nil
	case len(c.urgent) > 0:
		next, c.urgent = c.urgent[0], c.urgent[1:]
	case len(c.rest) > 0 && c.restWorkers < p.Concurrency-kept(p):
		next, c.rest = c.rest[0], c.rest[1:]
		c.restWorkers++
	default:
		return nil
	}
	c.workers++
	return next
}

func (c *courier) work(ctx context.Context, current *call) {
	for current != nil {
		c.make(ctx, current)
		done := current
		current = c.finish(done)
		c.e.settler.add(done)
	}
}

// finish frees a worker, and returns its next call.
func (c *courier) finish(done *call) *call {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.workers--; !done.urgent {
		c.restWorkers--
	}
	if age := time.Since(c.span); age > lookAhead {
		if c.span, c.lastFinished, c.finished = time.Now(), c.finished, 0; age > 2*lookAhead {
			c.lastFinished = 0
		}
	}
	if done.verdicts != nil {
		c.finished++
	}
	next := c.nextLocked(done.provider)
	c.feedLocked(done)
	return next
}

// settled ends a call's lease.
func (c *courier) settled(done *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	holder := done.deliveries[0].holder
	if c.leases[holder]--; c.leases[holder] == 0 {
		delete(c.leases, holder)
	}
	c.unsettled, c.deliveries = c.unsettled-1, c.deliveries-len(done.deliveries)
	c.feedLocked(done)
}

func (c *courier) feedLocked(done *call) {
	if !c.hungry {
		return
	}
	if urgent, rest := c.roomLocked(done.provider); rest > 0 || (urgent > 0 && done.urgent) {
		c.hungry = false
		c.wake.send()
	}
}

// giveBack returns to the queue the calls that have waited for a worker since before a time.
func (c *courier) giveBack(before time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiting := range []*[]*call{&c.urgent, &c.rest} {
		n := 0
		for n < len(*waiting) && (*waiting)[n].claimed.Before(before) {
			n++
		}
		if n > 0 {
			c.e.settler.add((*waiting)[:n]...)
			*waiting = (*waiting)[n:]
		}
	}
}

// holders returns the claims that have unsettled calls.
func (c *courier) holders() (holders []store.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for holder := range c.leases {
		holders = append(holders, holder)
	}
	return holders
}
