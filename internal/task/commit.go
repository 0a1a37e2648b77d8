package task

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

// commit stores the sends that gathered, and leaves each one's result with it.
// next lets the following commit start.
func (e *Engine) commit(intents []*intent, next func()) {
	// Two small commits side by side cost more than one of both. A large one
	// gains nothing from growing, and a server can use another core.
	if len(intents) > largeCommit {
		next()
	}
	e.metrics.commits.Observe(float64(len(intents)))
	// Nearly every key is new, so keys are looked up only after the unique index
	// has objected. A send that has expired inserts nothing that it could object
	// to, yet may be the repeat of one that was in time.
	now := e.db.Now()
	lookUp := slices.ContainsFunc(intents, func(in *intent) bool { return in.task.message.ExpiresAt.Passed(now) })
	// Likewise nearly every recipient is active, and asking costs a round trip.
	// After one who was not, commits ask for a while.
	hopeful := now > store.Time(e.waryUntil.Load())
	write := func(tx *store.Tx) error {
		tx.After(func(bool) { next() })
		return e.write(tx, intents, now, lookUp, hopeful)
	}
	err := e.db.Write(context.Background(), write)
	if errors.Is(err, store.ErrAssumption) {
		e.waryUntil.Store(int64(now.Add(time.Second)))
	}
	if errors.Is(err, store.ErrDuplicate) || errors.Is(err, store.ErrAssumption) {
		lookUp, hopeful = true, false
		err = e.db.Write(context.Background(), write)
	}
	if err == nil {
		e.metrics.accepted(intents, now)
		return
	}
	if len(intents) > 1 && !fault.Is(err, fault.Unavailable) {
		// One send spoiled it, or another node keeps taking keys first.
		half := len(intents) / 2
		e.commit(intents[:half], next)
		e.commit(intents[half:], next)
		return
	}
	for _, in := range intents {
		*in.result = Result{Err: err}
	}
}

type idempotencyKey struct {
	application int64
	key         string
}

func (e *Engine) write(tx *store.Tx, intents []*intent, now store.Time, lookUp, hopeful bool) error {
	used := make(map[idempotencyKey]*record, len(intents))
	if lookUp {
		if err := loadUsedKeys(&tx.Session, intents, used); err != nil {
			return err
		}
	}
	l := e.newLedger(tx)
	for _, in := range intents {
		l.people.expect(&in.task, in.owners...)
	}
	if hopeful {
		l.fail(l.people.loadHopefully(tx))
	} else {
		l.fail(l.people.load(&tx.Session))
	}
	audiences := store.NewRows("notification_audience", "task_id", "chunk", "owners")
	for _, in := range intents {
		key := idempotencyKey{in.task.application, in.task.key}
		if earlier := used[key]; earlier != nil {
			if *in.result = repeat(in, earlier, l.now); in.result.Replayed {
				// The first try may have died between its commit and the invalidation.
				l.items.Recount(in.owners)
			}
			continue
		}
		if in.task.message.ExpiresAt.Passed(now) {
			*in.result = Result{Err: fault.Field("expires_at", "out_of_range", "has already passed")}
			continue
		}
		t := in.task // a copy: the transaction may run again
		if l.addTask(&t, in.messageJSON, in.outside); t.key != "" {
			used[key] = &t
		}
		if in.inboxes > 0 {
			l.items.AddContent(t.id, t.id, in.content)
			l.tally(&t, tally{channel: channel.Inbox, outcome: created}, in.inboxes)
		}
		t.eachTarget(in.owners, func(c channel.Name, owner inbox.Owner) {
			if t.sendAt > l.now {
				l.enqueue(&t, c, owner)
			} else {
				l.place(&t, c, owner, 0)
			}
		})
		for i, chunk := range in.chunks {
			audiences.Add(t.id, i, chunk)
		}
		if in.chunks != nil {
			if err := e.jobs.Add(tx, job.Key{Kind: expandJob, Subject: t.id}, t.urgency(), max(t.sendAt, l.now)); err != nil {
				return err
			}
		}
		*in.result = Result{Receipt: Receipt{ID: t.id, Status: t.status(l.now)}}
	}
	if err := l.flush(); err != nil {
		return err
	}
	return tx.Insert(audiences)
}

func repeat(in *intent, earlier *record, now store.Time) Result {
	if !bytes.Equal(in.task.fingerprint, earlier.fingerprint) {
		return Result{Err: fault.Field("idempotency_key", "idempotency_conflict",
			"was used for a different request, notification %s; use a new key for a new request", earlier.id)}
	}
	return Result{Receipt: Receipt{ID: earlier.id, Status: earlier.status(now)}, Replayed: true}
}

func loadUsedKeys(s *store.Session, intents []*intent, used map[idempotencyKey]*record) error {
	keys := map[int64][]string{}
	for _, in := range intents {
		if in.task.key != "" {
			keys[in.task.application] = append(keys[in.task.application], in.task.key)
		}
	}
	for application, keys := range keys {
		list, args := store.In([]any{application}, keys)
		found, err := loadRecords(s, "application_id = ? AND idempotency_key IN "+list, args...)
		if err != nil {
			return err
		}
		for _, t := range found {
			used[idempotencyKey{application, t.key}] = t
		}
	}
	return nil
}
