package scheduler

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// change runs f on an entry, under its lock. Only an admin's key, or an operator, changes
// another application's.
func (b *Book[T]) change(ctx context.Context, who *auth.Caller, owner Owner, name string, notificationsUpTo int, f func(*store.Tx, *entry) error) error {
	return b.s.db.Write(ctx, func(tx *store.Tx) error {
		application, err := owner.id(&tx.Session, who, who.Application)
		if err == nil && application != who.Application && application != nobody && who.Operator == "" {
			err = who.Require(auth.ScopeAdmin)
		}
		if err != nil {
			return err
		}
		e, err := loadEntry(&tx.Session, notificationsUpTo, b.kind, application, name, tx.ForUpdate())
		if err != nil {
			return err
		}
		return f(tx, e)
	})
}

// Delete ends an entry and its history. The notifications that it has sent stay.
func (b *Book[T]) Delete(ctx context.Context, who *auth.Caller, owner Owner, name string) error {
	return b.change(ctx, who, owner, name, noNotification, func(tx *store.Tx, e *entry) error {
		return fault.First(
			tx.Later("UPDATE schedule SET version = version + 1, paused = 0, occasion = 0, next_at = NULL, failed_at = NULL,"+
				" size = 0, notification = '', purge_at = ? WHERE id = ?", max(tx.Now(), e.lastOccasion).Add(rememberDeleted), e.id),
			b.audit(tx, who, "delete", e),
		)
	})
}

// SetPaused pauses or resumes a schedule. What fell due during a pause is neither sent nor missed.
func (s *Scheduler) SetPaused(ctx context.Context, who *auth.Caller, owner Owner, name string, paused bool) (schedule Schedule, err error) {
	b := s.Schedules
	err = b.change(ctx, who, owner, name, anyNotification, func(tx *store.Tx, e *entry) (err error) {
		if e.paused != paused {
			action := "resume"
			if paused {
				action = "pause"
			}
			err = fault.First(e.setPaused(tx, paused), b.audit(tx, who, action, e))
		}
		if err == nil {
			schedule, err = b.shownOne(&tx.Session, e)
		}
		return err
	})
	return schedule, err
}

func (e *entry) setPaused(tx *store.Tx, paused bool) error {
	now := tx.Now()
	_, c, err := e.definition()
	if err := fault.First(err, e.loadHandled(&tx.Session, now)); err != nil {
		return err
	}
	e.paused, e.updatedAt = paused, now
	e.aim(c, now, now)
	return tx.Later("UPDATE schedule SET version = version + 1, paused = ?, occasion = ?, next_at = ?, updated_at = ? WHERE id = ?",
		e.paused, e.occasion, orNull(e.nextAt), now, e.id)
}

// RunNow sends an entry's notification once, whatever its status, and moves no due time.
// With the key of a run in its history, it returns that run and sends nothing.
func (b *Book[T]) RunNow(ctx context.Context, who *auth.Caller, name, key string) (run Run, replayed bool, err error) {
	if err := input.Key("idempotency_key", key); err != nil {
		return run, false, err
	}
	var e *entry
	var earlier []Run
	err = b.s.db.Read(ctx, func(s *store.Session) (err error) {
		if e, err = b.find(s, anyNotification, who, Owner{}, name); err == nil {
			earlier, err = e.runsWithKey(s, key)
		}
		return err
	})
	if err == nil && earlier == nil {
		run, earlier, err = b.runNow(ctx, who, e, key)
	}
	if replayed = earlier != nil; replayed {
		run = earlier[0]
		err = fault.First(err, b.s.follow(ctx, e, &run))
	}
	return run, replayed, err
}

// runNow returns the new run, or those that have taken its key in the meantime.
func (b *Book[T]) runNow(ctx context.Context, who *auth.Caller, seen *entry, key string) (run Run, earlier []Run, err error) {
	d, _, err := seen.definition()
	if err != nil {
		return run, nil, err
	}
	send, err := b.s.prepare(who, seen, &d)
	if err != nil {
		return run, nil, err
	}
	err = b.change(ctx, who, Owner{}, seen.name, noNotification, func(tx *store.Tx, e *entry) (err error) {
		if earlier, err = e.runsWithKey(&tx.Session, key); err != nil || earlier != nil {
			return err
		}
		f := &firing{entry: e, send: send, runs: []Run{{occasion: manual(e.runs + 1), DueAt: tx.Now(), key: key}}}
		if err := b.s.record(tx, []*firing{f}); err != nil {
			return err
		}
		run = f.runs[0]
		run.describe(e)
		return fault.First(f.refusal, b.audit(tx, who, "run", e))
	})
	return run, earlier, err
}
