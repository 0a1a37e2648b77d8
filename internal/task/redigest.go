package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const redigestJob = "redigest"

// redigestStep looks at some of the digests that hold a withdrawn event, from above its
// target after.
func (e *Engine) redigestStep(tx *store.Tx, id store.ID, after int64) (next int64, done bool, err error) {
	const perStep = 16
	var targets []*storedTarget
	err = tx.Query(selectTargets+" WHERE task_id = ? AND id > ? AND digest_id <> 0 ORDER BY id LIMIT ?", []any{id, after, perStep}, scanTargets(&targets))
	for i := 0; err == nil && i < len(targets); i++ {
		next, err = int64(targets[i].id), e.redigest(tx, targets[i])
	}
	return next, len(targets) < perStep, err
}

// redigest takes a withdrawn event out of a digest that has not gone yet, and recalled
// ones out of its text in any case. The digest is withdrawn once all its events are.
func (e *Engine) redigest(tx *store.Tx, of *storedTarget) error {
	unsent, err := lockUnsent(tx, of.digest)
	if err != nil {
		return err
	}
	digest, err := lockRecord(tx, of.digest)
	if err != nil {
		return ignoreMissing(err)
	}
	events, err := loadEvents(&tx.Session, []store.ID{digest.id}, "")
	if err != nil {
		return err
	}
	all, l := events[digest.id], e.newLedger(tx)
	kept := slices.DeleteFunc(slices.Clone(all), func(t *storedTarget) bool {
		leaves := unsent && t.state == Pending && t.task.canceledAt != 0
		if leaves {
			l.detach(t)
		}
		return leaves || t.task.recalledAt != 0
	})
	wanted := func(t *storedTarget) bool { return t.task.resolvedAt == 0 }
	switch err := l.flush(); {
	case err != nil:
		return err
	case len(kept) == 0 && unsent && of.state == Pending:
		return e.withdrawNow(tx, digest.id, canceling)
	case len(kept) == 0:
		return e.withdrawNow(tx, digest.id, recalling)
	case len(kept) < len(all):
		if err := e.rewrite(tx, digest, kept); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(kept, wanted) {
		return nil
	}
	return e.withdrawNow(tx, digest.id, resolving)
}

// lockUnsent locks a digest's deliveries, and reports whether none of them is being
// sent or may have been.
func lockUnsent(tx *store.Tx, digest store.ID) (bool, error) {
	var rows []*bundle
	if err := tx.Query(selectBundles+tx.Using("delivery_task")+" WHERE task_id = ?"+tx.ForUpdate(), []any{digest}, scanBundles(&rows)); err != nil {
		return false, err
	}
	deliveries, err := unpack(rows, -1)
	return !slices.ContainsFunc(deliveries, func(d *delivery) bool { return d.lane >= leasedLane || d.DoubtAt != 0 }), err
}

// detach cancels an event's target, which then no longer shares its digest's result.
func (l *ledger) detach(t *storedTarget) {
	l.fail(fault.First(
		l.tx.Later("DELETE FROM digest_event WHERE digest_id = ? AND target_id = ?", t.digest, t.id),
		l.tx.Later("UPDATE notification_target SET digest_id = 0 WHERE task_id = ? AND id = ?", t.taskID, t.id),
	))
	ended := t.ends(Canceled, t.task.cancelReason())
	l.update(t.taskID, t.id, update{state: Canceled, reason: ended.reason, revisions: t.revisions + 1, finishedAt: l.now})
	l.counts(t.task).move(Pending, Canceled)
	l.announce(t.task, result{id: t.id, draft: ended, version: t.revisions + 1})
}

// rewrite makes a digest say only what some of its events do.
func (e *Engine) rewrite(tx *store.Tx, digest *record, kept []*storedTarget) error {
	l, first := e.newLedger(tx), kept[0]
	for _, t := range kept {
		l.texts.expect(t.task, t.owner)
	}
	var events []event
	for _, t := range kept {
		if m, err := l.texts.message(t.task, t.channel, t.owner); err == nil {
			events = append(events, event{t.task, m})
		} else if !fault.Is(err, fault.Invalid) {
			return err
		}
	}
	if len(events) == 0 {
		return e.withdrawNow(tx, digest.id, recalling)
	}
	shorter, err := digestOf(events, first.channel, l.providers)
	digest.said, digest.message.Events = shorter.said, len(events)
	stored, encoding := e.encodeMessage(digest)
	err = fault.First(err, encoding,
		tx.Later("UPDATE notification_message SET content = ? WHERE task_id = ?", stored, digest.id),
		tx.Later("UPDATE notification_task SET message = ? WHERE id = ?", l.encode(&digest.message), digest.id))
	if err != nil || first.item == 0 {
		return err
	}
	content, err := l.content(digest, first.owner)
	if fault.Is(err, fault.Invalid) {
		return e.withdrawNow(tx, digest.id, recalling) // rather than go on showing what was recalled
	}
	return fault.First(err, l.flush(), e.inbox.Rewrite(tx, first.owner, first.item, content))
}
