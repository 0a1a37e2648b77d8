package scheduler

import (
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// step is a change to an entry's row. Entries that are due together mostly make the same
// one, and then share a statement.
type step struct {
	progress
	runs     int
	failedAt store.Time
}

// record writes the tasks, the runs and the progress of entries that tx has locked.
func (s *Scheduler) record(tx *store.Tx, batch []*firing) error {
	if err := s.storeSends(tx, batch); err != nil {
		return err
	}
	now, runs, steps := tx.Now(), newRunRows(), map[step][]int64{}
	for _, f := range batch {
		e := f.entry
		taken := step{e.progress, len(f.runs), e.failedAt}
		for i := range f.runs {
			r := &f.runs[i]
			switch r.number = e.runs + int64(i) + 1; {
			case r.Outcome == missed:
			case f.refusal != nil:
				r.Outcome, r.FiredAt, r.Notification, taken.failedAt = failed, now, 0, now
				r.Code, r.Message = f.cause()
			default:
				r.Outcome, r.FiredAt, r.Code, r.Message, taken.failedAt = fired, now, "", "", 0
			}
			runs.Add(r.values(e)...)
		}
		steps[taken] = append(steps[taken], int64(e.id))
		if err := e.trim(tx, len(f.runs)); err != nil {
			return err
		}
	}
	for taken, ids := range steps {
		list, args := store.In([]any{taken.occasion, orNull(taken.nextAt), taken.lastOccasion, taken.runs, orNull(taken.failedAt)}, ids)
		err := tx.Later("UPDATE schedule"+tx.Using(store.PrimaryKey)+
			" SET version = version + 1, occasion = ?, next_at = ?, last_occasion = ?, runs = runs + ?, failed_at = ? WHERE id IN "+list, args...)
		if err != nil {
			return err
		}
	}
	tx.After(func(committed bool) {
		if committed {
			s.count(batch)
		}
	})
	return tx.Insert(runs)
}

// storeSends makes the tasks, and leaves each one's receipt or refusal with its firing.
func (s *Scheduler) storeSends(tx *store.Tx, batch []*firing) error {
	var sending []*firing
	var sends []*task.Prepared
	for _, f := range batch {
		if f.send != nil {
			sending, sends = append(sending, f), append(sends, f.send)
		}
	}
	if len(sends) == 0 {
		return nil
	}
	results, err := s.tasks.Store(tx, sends...)
	if err != nil {
		return err
	}
	for i, f := range sending {
		if f.refusal = fault.Within("notification", results[i].Err); fault.Is(f.refusal, fault.Unavailable) {
			return f.refusal
		}
		r := &f.runs[len(f.runs)-1]
		r.Notification, r.Status = results[i].ID, results[i].Status
	}
	return nil
}

func (s *Scheduler) count(batch []*firing) {
	for _, f := range batch {
		for _, r := range f.runs {
			s.outcomes.WithLabelValues(f.entry.kind, r.Outcome).Add(float64(max(1, r.Missed)))
			if r.Outcome == fired && r.occasion > 0 {
				s.delay.Observe(r.FiredAt.Sub(r.DueAt).Seconds())
			}
		}
	}
}
