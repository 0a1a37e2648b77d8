package task

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/rule"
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

var errExpired = fault.Field("expires_at", "out_of_range", "has already passed")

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
	if err := l.brief(intents, hopeful); err != nil {
		return err
	}
	audiences, tasks := store.NewRows("notification_audience", "task_id", "chunk", "owners"), make([]*record, len(intents))
	for i, in := range intents {
		key := idempotencyKey{in.task.application, in.task.key}
		switch earlier := used[key]; {
		case earlier != nil && !bytes.Equal(in.task.fingerprint, earlier.fingerprint):
			*in.result = Result{Err: fault.Field("idempotency_key", "idempotency_conflict",
				"was used for a different request, notification %s; use a new key for a new request", earlier.id)}
		case earlier != nil:
			// The first try may have died between its commit and the invalidation.
			l.items.Recount(in.owners)
			tasks[i], *in.result = earlier, Result{Replayed: true}
		case in.task.message.ExpiresAt.Passed(now):
			*in.result = Result{Err: errExpired}
		default:
			if tasks[i], *in.result = l.accept(in, audiences), (Result{}); key.key != "" {
				used[key] = tasks[i]
			}
		}
	}
	if err := fault.First(l.flush(), tx.Insert(audiences)); err != nil {
		return err
	}
	for i, t := range tasks {
		if t != nil {
			intents[i].result.Receipt = l.latest(t).receipt(l.now)
		}
	}
	return nil
}

// brief loads what placing the intents' small audiences needs. If hopeful, it takes
// the rules for unchanged and the recipients for willing, and fails the transaction
// if they are not.
func (l *ledger) brief(intents []*intent, hopeful bool) (err error) {
	for _, in := range intents {
		l.people.expect(&in.task, in.owners...)
	}
	if !hopeful {
		if l.book, err = l.e.rules.Read(&l.tx.Session); err != nil {
			return err
		}
		return l.people.load(&l.tx.Session)
	}
	if err := l.people.loadHopefully(l.tx); err != nil {
		return err
	}
	if l.book, err = l.e.rules.Assume(l.tx); err != nil {
		return err
	}
	var mayHaveMuted []string
	for _, in := range intents {
		if l.book.MutesInbox(in.task.topic) && slices.Contains(in.task.message.Channels, channel.Inbox) {
			for _, owner := range in.owners {
				mayHaveMuted = append(mayHaveMuted, owner.Recipient())
			}
		}
	}
	if l.unmuted = true; len(mayHaveMuted) == 0 {
		return nil
	}
	return rule.AssumeInboxUnmuted(l.tx, mayHaveMuted)
}

// accept makes an intent's task, with the targets of a small audience or the job
// that will make those of a large one.
func (l *ledger) accept(in *intent, audiences *store.Rows) *record {
	t, messageJSON := new(in.task), in.messageJSON // a copy: the transaction may run again
	if l.book.DropsRepeats() {
		var err error
		t.message.Sum, err = l.e.contentSum(in.request)
		messageJSON = l.encode(&t.message)
		l.fail(err)
	}
	if l.addTask(t, messageJSON, in.stored); in.content.Size() > 0 {
		l.items.AddContent(t.id, t.id, in.content)
	}
	if in.inboxes > 0 {
		l.tally(t, tally{channel: channel.Inbox, outcome: created}, in.inboxes)
	}
	if in.who.Operator != "" {
		detail := map[string]any{"channels": t.message.Channels, "audience": in.request.To.size()}
		l.fail(audit.Add(l.tx, in.who, "notification.send", t.id.String(), audit.Note{}, detail))
	}
	l.start(t, in.owners)
	for i, chunk := range in.chunks {
		audiences.Add(t.id, i, chunk)
	}
	if in.chunks != nil {
		l.fail(l.e.jobs.Add(l.tx, job.Key{Kind: expandJob, Subject: t.id}, t.urgency(), max(t.sendAt, l.now)))
	}
	return t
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
