package task

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// pollEvery is how soon a courier notices what another node has left for it.
	pollEvery = 100 * time.Millisecond
	// pollDeleted is that for a deleted provider, whose queue is nearly always empty.
	pollDeleted = 5 * time.Second
	// afterError keeps an outage from filling the log.
	afterError = time.Second

	// A rate is spent in slices of rateSlice. High priority may run further ahead of
	// it than the rest, which therefore pays for it.
	rateSlice  = 50 * time.Millisecond
	restRoom   = 25 * time.Millisecond
	urgentRoom = 250 * time.Millisecond
)

// feeder is the goroutine of a courier that claims.
type feeder struct {
	*courier
	// calls is the context of calls, which outlive the feeder's own.
	calls context.Context //nolint:containedctx // See above.
	group *sync.WaitGroup
	// appetite bounds the rows that a claim looks at. It follows how many fit into the
	// calls, which depends on how many share a message.
	appetite int
	asking   atomic.Bool
}

// run claims until ctx ends.
func (f *feeder) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		wake := f.wake
		wait, err := f.step(ctx)
		if err != nil {
			f.e.log.Error("delivery is held up and will be retried", "provider", f.name, "error", err)
			wait, wake = afterError, nil
		}
		if wait > 0 {
			timer.Reset(wait)
			select {
			case <-ctx.Done():
			case <-wake:
			case <-timer.C:
			}
		}
	}
}

// step does what is due for the provider, and returns how long there is nothing to do.
func (f *feeder) step(ctx context.Context) (wait time.Duration, err error) {
	f.giveBack(time.Now().Add(-maxWait))
	p := f.e.providers.Current().Get(f.name)
	if wait = pollEvery; p.Deleted {
		wait = pollDeleted
	} else if p.Sender == nil {
		return wait, nil
	}
	var next [lanes]store.Time
	err = f.e.db.Read(ctx, func(s *store.Session) (err error) {
		next, err = nextDue(s, f.name)
		return err
	})
	now := f.e.db.Now()
	var due []lane
	for in := range leasedLane {
		if next[in].Passed(now) {
			due = append(due, in)
		} else if next[in] != 0 {
			wait = min(wait, next[in].Sub(now))
		}
	}
	if err != nil {
		return 0, err
	}
	// An empty account can still be asked.
	if next[askingLane].Passed(now) && (p.Deleted || p.Available(now) || p.State.Pause == provider.Blocked) {
		f.ask(ctx, p)
	}
	switch {
	case !p.Deleted && !p.Available(now):
		return f.tend(ctx, p, due, wait)
	case len(due) == 0:
		return wait, nil
	case p.Deleted:
		return f.clear(ctx, p, due)
	}
	return f.feed(ctx, p, due)
}

// feed claims as much as the workers and the rate have room for.
func (f *feeder) feed(ctx context.Context, p *provider.Provider, due []lane) (wait time.Duration, err error) {
	urgentDue := due[0] == highLane
	w := want{lanes: due}
	if w.urgent, w.rest = f.room(p, urgentDue); w.urgent == 0 || (w.rest == 0 && !urgentDue) {
		return pollEvery, nil
	}
	calls, room := w.rest, restRoom
	if urgentDue {
		w.lanes, calls, room = due[:1], w.urgent, urgentRoom
	} else {
		// One may arrive while the claim waits for the database.
		w.lanes = slices.Insert(due, 0, highLane)
	}
	w.deliveries = min(calls*max(1, p.Traits.Batch), max(calls, f.appetite), maxClaim)
	if batch := p.Traits.Batch; batch > 1 && w.deliveries > batch {
		w.deliveries -= w.deliveries % batch
	}
	rate, key := p.RatePerSecond, "provider:"+p.Name
	if rate > 0 {
		w.deliveries = min(w.deliveries, max(1, rate/int(time.Second/rateSlice)))
		if wait := f.e.limiter.TakeAhead(key, rate, w.deliveries, room); wait > 0 {
			return min(wait, pollEvery), nil
		}
	}
	got, err := f.claim(ctx, p, w)
	if rate > 0 && got.leased < w.deliveries {
		f.e.limiter.Return(key, rate, w.deliveries-got.leased)
	}
	if f.appetite = maxClaim; len(got.calls) == calls && got.leased < got.seen {
		f.appetite = 2 * got.leased
	}
	if got.seen == 0 {
		return pollEvery / 10, err // another node has them
	}
	return 0, err
}

// claim starts the calls that it gets.
func (f *feeder) claim(ctx context.Context, p *provider.Provider, w want) (claimed, error) {
	got, err := f.e.claim(ctx, p, w)
	if err != nil {
		// The commit may have happened. Calls that are too old are given back unmade.
		f.start(f.calls, p, got.calls, time.Time{})
		return claimed{}, err
	}
	f.start(f.calls, p, got.calls, time.Now())
	return got, nil
}

// clear moves or fails the deliveries of a provider that will not take them.
func (f *feeder) clear(ctx context.Context, p *provider.Provider, due []lane) (wait time.Duration, err error) {
	got, err := f.claim(ctx, p, want{lanes: due, deliveries: maxClaim})
	if got.seen == got.aside || p.Available(f.e.db.Now()) {
		return pollEvery, err
	}
	return 0, err
}

// tend looks after a provider that is paused, or has asked for a rest.
func (f *feeder) tend(ctx context.Context, p *provider.Provider, due []lane, wait time.Duration) (time.Duration, error) {
	now := f.e.db.Now()
	if p.State.HeldUntil > now {
		wait = min(wait, p.State.HeldUntil.Sub(now))
	} else if p.State.Pause != provider.Manual && p.State.ProbeAt <= now {
		if err := f.probe(ctx, p, due); err != nil {
			return 0, err
		}
	}
	if len(due) == 0 {
		return wait, nil
	}
	if set := f.e.providers.Current(); set.HasStandIn(p, now) && !set.Get(f.name).Available(now) {
		return f.clear(ctx, p, due)
	}
	return wait, nil
}
