package scheduler

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// perRead is the most due entries that are read at once, and so that share a transaction.
const perRead = 512

// fireDue goes once through the entries that are due, and plans each batch while the one
// before it commits. It passes over those that another node holds or that cannot be fired
// now, so they delay no others.
func (s *Scheduler) fireDue(ctx context.Context) (found bool, err error) {
	var commits errgroup.Group
	if commits.SetLimit(2); s.db.Embedded() {
		commits.SetLimit(1) // a second would only queue ahead of sends
	}
	var claimed atomic.Bool
	var batch []*firing
	weight := 0
	flush := func() {
		if full := batch; len(full) > 0 {
			commits.Go(func() error { return s.commit(ctx, full, &claimed) })
		}
		batch, weight = nil, 0
	}
	for at, id, more := store.Time(0), store.ID(0), true; more && err == nil && ctx.Err() == nil; flush() {
		var due []*entry
		if due, err = s.readDue(ctx, at, id); len(due) > 0 {
			at, id = due[len(due)-1].nextAt, due[len(due)-1].id
		}
		more = len(due) == perRead
		for i := 0; i < len(due) && ctx.Err() == nil; i++ {
			f := s.tryPlan(ctx, *due[i])
			if f == nil {
				continue
			}
			if weight+f.weight() > task.MaxCommit {
				flush()
			}
			batch, weight = append(batch, f), weight+f.weight()
		}
	}
	err = errors.Join(err, commits.Wait())
	return claimed.Load(), err
}

// readDue returns the due entries that follow the one with a due time and an id.
func (s *Scheduler) readDue(ctx context.Context, at store.Time, id store.ID) (due []*entry, err error) {
	err = s.db.Read(ctx, func(session *store.Session) (err error) {
		due, err = loadEntries(session, smallNotification, session.Using("schedule_due")+
			" WHERE next_at BETWEEN ? AND ? AND (next_at > ? OR id > ?) ORDER BY next_at, id LIMIT ?", at, session.Now(), at, id, perRead)
		for i := 0; err == nil && i < len(due); i++ {
			err = due[i].loadHandled(session, due[i].occasion)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return due, nil
}

// tryPlan returns nil for an entry that has to wait for the next look. It works on a
// copy, so that a large notification is not kept beyond its own batch.
func (s *Scheduler) tryPlan(ctx context.Context, e entry) (f *firing) {
	var err error
	current := true
	if e.size > smallNotification {
		err = s.db.Read(ctx, func(session *store.Session) (err error) {
			current, err = session.Get("SELECT notification FROM schedule WHERE id = ? AND version = ?", []any{e.id, e.version}, &e.notification)
			return err
		})
	}
	if err == nil && current {
		f, err = s.plan(ctx, &e)
	}
	if err != nil {
		s.retryLater(&e, err)
	}
	e.notification = ""
	return f
}

func (s *Scheduler) retryLater(e *entry, err error) {
	s.retryLog.Do(func() { s.log.Error("a due run will be retried", "kind", e.kind, "name", e.name, "error", err) })
}

// commit claims the entries of a batch and records their runs, in one transaction. It
// needs no lease: if this node dies, the locks end and nothing has happened.
func (s *Scheduler) commit(ctx context.Context, batch []*firing, claimed *atomic.Bool) error {
	var ours []*firing
	err := s.db.Write(ctx, func(tx *store.Tx) (err error) {
		if ours, err = claim(tx, batch); err != nil {
			return err
		}
		return s.record(tx, ours)
	})
	switch f := batch[0]; {
	case err == nil:
		claimed.CompareAndSwap(false, len(ours) > 0)
		s.logFailures(ours)
	case fault.Is(err, fault.Unavailable):
		return err
	case len(batch) > 1: // one of them spoiled it
		half := len(batch) / 2
		return errors.Join(s.commit(ctx, batch[:half], claimed), s.commit(ctx, batch[half:], claimed))
	case f.send != nil:
		f.send, f.refusal = nil, err
		return s.commit(ctx, batch, claimed)
	default:
		s.retryLater(f.entry, err)
	}
	return nil
}

// claim locks the entries that are still as they were when they were planned.
func claim(tx *store.Tx, batch []*firing) ([]*firing, error) {
	ids, versions := make([]int64, len(batch)), make(map[int64]int64, len(batch))
	for i, f := range batch {
		ids[i] = int64(f.entry.id)
	}
	list, args := store.In(nil, ids)
	err := tx.Query("SELECT id, version FROM schedule"+tx.Using(store.PrimaryKey)+" WHERE id IN "+list+tx.SkipLocked(), args, func(row store.Row) error {
		var id, version int64
		err := row.Scan(&id, &version)
		versions[id] = version
		return err
	})
	return slices.DeleteFunc(slices.Clone(batch), func(f *firing) bool { return versions[int64(f.entry.id)] != f.entry.version }), err
}

// logFailures writes one line for all the refusals of a batch, since one deleted provider
// can fail thousands, and one for each error that the history does not explain.
func (s *Scheduler) logFailures(batch []*firing) {
	var refused []*firing
	for _, f := range batch {
		if _, ok := errors.AsType[*fault.Error](f.refusal); ok {
			refused = append(refused, f)
		} else if f.refusal != nil {
			s.log.Error("a run failed", "kind", f.entry.kind, "name", f.entry.name, "error", f.refusal)
		}
	}
	if len(refused) > 0 {
		code, _ := refused[0].cause()
		s.log.Warn("runs were refused", "count", len(refused), "kind", refused[0].entry.kind, "name", refused[0].entry.name, "code", code)
	}
}
