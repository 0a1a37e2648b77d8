package task

import (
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
	// settleRetry is the wait between tries during a database outage.
	settleRetry = 250 * time.Millisecond
)

// settler stores the results of finished calls. A transaction takes whatever
// gathered during the last one. Couriers bound what is unsettled, and so its queue.
type settler struct {
	e    *Engine
	wake signal

	mu      sync.Mutex
	waiting []*call
}

func (s *settler) add(calls ...*call) {
	s.mu.Lock()
	s.waiting = append(s.waiting, calls...)
	s.mu.Unlock()
	s.wake.send()
}

func (s *settler) take() []*call {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := 0
	for size := 0; n < len(s.waiting) && size < maxSettle; n++ {
		size += len(s.waiting[n].deliveries)
	}
	calls := slices.Clone(s.waiting[:n])
	s.waiting = slices.Delete(s.waiting, 0, n)
	return calls
}

// run settles until ctx ends. Results outlast a database outage in memory.
func (s *settler) run(ctx context.Context) {
	for ctx.Err() == nil {
		if calls := s.take(); len(calls) > 0 {
			s.store(ctx, calls)
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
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
	holders, err := lockHolders(tx, calls...)
	if err != nil {
		return err
	}
	canceled, err := canceledAmong(&tx.Session, calls)
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	var late []report
	references := map[reference]string{}
	for _, c := range calls {
		_, hasReceipts := c.provider.Sender.(channel.Receiver)
		for i, leased := range c.deliveries {
			d := *leased // the transaction may run again
			if t := canceled[d.taskID]; t != nil {
				d.task = t
			}
			held := holders[d.id] == d.holder
			if c.verdicts == nil {
				if held {
					l.requeue(&d, 0, min(d.id.Time(), l.now)) // at the front, where it was
				}
				continue
			}
			v := &c.verdicts[i]
			l.log(d.task, d.id, d.provider, c.started, c.took, v.Class.String(), v)
			if hasReceipts && v.Class == channel.Accepted && v.Reference != "" {
				references[reference{d.provider, v.Reference}] += d.id.String() + " "
			}
			if held {
				l.judge(c, &d, v)
			} else if v.Class != channel.Doubtful {
				late = append(late, lateReport(&d, v))
			}
		}
	}
	if err := l.flush(); err != nil {
		return err
	}
	early, err := bindReferences(tx, references)
	if err != nil {
		return err
	}
	return e.amend(tx, append(late, early...))
}

// lockHolders locks the calls' deliveries, and returns who holds each now.
func lockHolders(tx *store.Tx, calls ...*call) (map[store.ID]store.ID, error) {
	var ids []int64
	for _, c := range calls {
		for _, d := range c.deliveries {
			ids = append(ids, int64(d.id))
		}
	}
	holders := make(map[store.ID]store.ID, len(ids))
	var id, holder int64
	query := "SELECT target_id, holder FROM notification_delivery" + tx.Using(store.PrimaryKey) + " WHERE target_id IN "
	return holders, queryIn(&tx.Session, query, ids, tx.ForUpdate(), func(row store.Row) error {
		err := row.Scan(&id, &holder)
		holders[store.ID(id)] = store.ID(holder)
		return err
	})
}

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
