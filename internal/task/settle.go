package task

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// maxSettle is about the most deliveries in one transaction.
	maxSettle = 1024
	// After flood calls in one transaction, the next waits up to linger for more.
	flood  = 16
	linger = 25 * time.Millisecond
	// settleRetry is the wait between tries during a database outage.
	settleRetry = 250 * time.Millisecond
)

// settler stores the results of finished calls. A transaction takes whatever
// gathered during the last one. Couriers bound what is unsettled, and so its queue.
type settler struct {
	e    *Engine
	wake signal

	mu       sync.Mutex
	waiting  []*call
	size     int // in deliveries
	pressing bool
}

func (s *settler) add(calls ...*call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range calls {
		// Nothing waits for the result of a call that may be repeated and holds up no other.
		s.pressing = s.pressing || c.provider.Traits.Repeatable != channel.Forever || c.deliveries[0].task.message.OrderingKey != ""
		s.size += len(c.deliveries)
	}
	if s.waiting = append(s.waiting, calls...); s.pressing || s.size >= maxSettle/2 || len(s.waiting) == len(calls) {
		s.wake.send()
	}
}

// take returns the calls of the next transaction, unless it is patient and they are few.
func (s *settler) take(patient bool) []*call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if patient && !s.pressing && s.size < maxSettle/2 {
		return nil
	}
	n, size := 0, 0
	for ; n < len(s.waiting) && size < maxSettle; n++ {
		size += len(s.waiting[n].deliveries)
	}
	calls := slices.Clone(s.waiting[:n])
	s.waiting, s.size = slices.Delete(s.waiting, 0, n), s.size-size
	s.pressing = s.pressing && s.size > 0
	return calls
}

// run settles until ctx ends. Results outlast a database outage in memory.
func (s *settler) run(ctx context.Context) {
	// In a flood, more results are surely on their way, and are worth a short wait.
	var patience <-chan time.Time
	for ctx.Err() == nil {
		if calls := s.take(patience != nil); len(calls) > 0 {
			if patience = nil; len(calls) >= flood {
				patience = time.After(linger)
			}
			s.store(ctx, calls)
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-patience:
			patience = nil
		}
	}
}

func (s *settler) store(ctx context.Context, calls []*call) {
	write := func(tx *store.Tx) error { return s.e.settle(tx, calls) }
	err := s.e.db.Write(ctx, write)
	for fault.Is(err, fault.Unavailable) && ctx.Err() == nil {
		time.Sleep(settleRetry)
		err = s.e.db.Write(ctx, write)
	}
	if err != nil && len(calls) > 1 && ctx.Err() == nil {
		s.store(ctx, calls[:len(calls)/2])
		s.store(ctx, calls[len(calls)/2:])
		return
	}
	if err != nil {
		s.e.log.Error("results could not be stored; their targets wait for their leases", "error", err)
	}
	for _, c := range calls {
		c.courier.settled(c)
	}
}

// settle writes what calls came to. A result moves its target on only if the
// call's lease still holds. A late one can still end a doubt.
func (e *Engine) settle(tx *store.Tx, calls []*call) error {
	held, err := lockHeld(tx, calls...)
	if err != nil {
		return err
	}
	canceled, err := canceledAmong(&tx.Session, calls)
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	var late []report
	var awaited receiptsAwaited
	for _, c := range calls {
		for i, leased := range c.deliveries {
			d := held[leased.lease()]
			if d != nil {
				d.task, d.message = cmp.Or(canceled[d.taskID], leased.task), leased.message
			}
			if c.verdicts == nil {
				if d != nil {
					l.requeue(d, 0, min(d.id.Time(), l.now)) // at the front, where it was
				}
				continue
			}
			v := &c.verdicts[i]
			l.log(leased.task, leased.id, leased.provider, c.started, c.took, v.Class.String(), v)
			awaited.add(c.provider, leased.id, v)
			if d != nil {
				l.judge(c, d, v)
			} else if v.Class != channel.Doubtful {
				late = append(late, lateReport(leased, v))
			}
		}
	}
	if err := l.flush(); err != nil {
		return err
	}
	return e.applyEarly(tx, awaited, late)
}

// lockHeld locks the rows of the calls' deliveries, and returns those that are still
// under the calls' leases, as they are stored.
func lockHeld(tx *store.Tx, calls ...*call) (map[lease]*delivery, error) {
	var rows []store.ID
	for _, c := range calls {
		for _, d := range c.deliveries {
			rows = append(rows, d.row)
		}
	}
	held := make(map[lease]*delivery, len(rows))
	deliveries, err := loadBundles(&tx.Session, rows, tx.ForUpdate())
	for _, d := range deliveries {
		held[d.lease()] = d
	}
	return held, err
}

// lease names a delivery under one claim.
type lease struct{ target, holder store.ID }

func (d *delivery) lease() lease { return lease{d.id, d.holder} }

// canceledAmong reads again the tasks whose deliveries may go back to waiting, and
// returns those that were canceled during the call.
func canceledAmong(s *store.Session, calls []*call) (map[store.ID]*record, error) {
	var returning []*delivery
	for _, c := range calls {
		for i := range c.verdicts {
			if c.verdicts[i].Class != channel.Accepted {
				returning = append(returning, c.deliveries[i])
			}
		}
	}
	return loadTasks(s, returning, func(d *delivery) store.ID { return d.taskID }, " AND canceled_at <> 0")
}
