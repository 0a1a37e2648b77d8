package task

import (
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// loadEvents returns the targets that share the results of some digests, by digest.
func loadEvents(s *store.Session, digests []store.ID, locking string) (map[store.ID][]*storedTarget, error) {
	digestOf := map[store.ID]store.ID{}
	err := queryIn(s, "SELECT digest_id, target_id FROM digest_event WHERE digest_id IN ", digests, "", func(row store.Row) error {
		var digest, target store.ID
		err := row.Scan(&digest, &target)
		digestOf[target] = digest
		return err
	})
	if err != nil {
		return nil, err
	}
	targets, err := loadTargets(s, slices.Sorted(maps.Keys(digestOf)), locking)
	events := map[store.ID][]*storedTarget{}
	for _, t := range targets {
		events[digestOf[t.id]] = append(events[digestOf[t.id]], t)
	}
	return events, err
}

// loadLive returns the targets of some small tasks that have not been superseded.
func loadLive(s *store.Session, tasks []store.ID) (found []*storedTarget, err error) {
	err = queryIn(s, selectTargets+s.Using(store.PrimaryKey)+" WHERE superseded_by IS NULL AND task_id IN ", tasks, "", scanTargets(&found))
	return found, err
}

// shareResults gives the events of some digests the result that those have now. Of a
// person's several addresses, the one that got furthest counts.
func (l *ledger) shareResults(digests []store.ID) error {
	digests = distinct(digests)
	targets, err := loadLive(&l.tx.Session, digests)
	if err != nil || len(targets) == 0 {
		return err
	}
	rank, results := []State{Canceled, Skipped, Failed, Unknown, Pending, Succeeded}, map[store.ID]*storedTarget{}
	for _, t := range targets {
		if best := results[t.taskID]; best == nil || slices.Index(rank, t.state) > slices.Index(rank, best.state) {
			results[t.taskID] = t
		}
	}
	events, err := loadEvents(&l.tx.Session, digests, l.tx.ForUpdate())
	columns := []string{"task_id", "id", "channel", "owner", "status", "reason", "provider", "attempts", "revisions", "item_id", "finished_at", "delivered_at", "dismissed_at", "digest_id"}
	rows := store.NewRows("notification_target", columns...).OrSet("task_id, id", columns[4:]...)
	for _, digest := range digests {
		r := results[digest]
		if r.state == Pending {
			r = &storedTarget{draft: draft{state: Pending, reason: reasonDigest}}
		}
		for _, t := range events[digest] {
			if t.digest != 0 && t.state == r.state && t.reason == r.reason && t.deliveredAt == r.deliveredAt {
				continue
			}
			if l.counts(t.task).move(t.state, r.state); r.state != Pending {
				t.revisions++
				l.announce(t.task, result{
					id: t.id, draft: t.ends(r.state, r.reason), provider: r.provider, version: t.revisions, deliveredAt: r.deliveredAt, unchanged: t.state == r.state,
				})
			}
			rows.Add(int64(t.taskID), int64(t.id), string(t.channel), string(t.owner), string(r.state), r.reason, r.provider, int64(r.attempts),
				int64(t.revisions), int64(r.item), int64(r.finishedAt), int64(r.deliveredAt), int64(0), int64(digest))
		}
	}
	return fault.First(err, l.tx.Insert(rows))
}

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

// redigest withdraws an event's digest if all its events have been, and otherwise takes
// those that were recalled out of its text.
func (e *Engine) redigest(tx *store.Tx, of *storedTarget) error {
	found, err := loadRecords(&tx.Session, "id = ?"+tx.ForUpdate(), of.digest)
	if err != nil || len(found) == 0 {
		return err
	}
	all, err := loadEvents(&tx.Session, []store.ID{of.digest}, "")
	if err != nil {
		return err
	}
	kept := slices.DeleteFunc(slices.Clone(all[of.digest]), func(t *storedTarget) bool { return t.task.recalledAt != 0 })
	if len(kept) == 0 {
		return e.withdrawNow(tx, of.digest, recalling)
	}
	if len(kept) < len(all[of.digest]) {
		err = e.rewrite(tx, found[0], kept)
	}
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(kept, func(t *storedTarget) bool { return t.task.resolvedAt == 0 }):
		return e.withdrawNow(tx, of.digest, resolving)
	case !slices.ContainsFunc(kept, func(t *storedTarget) bool { return t.task.canceledAt == 0 && t.task.resolvedAt == 0 }):
		return e.withdrawNow(tx, of.digest, canceling)
	}
	return nil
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
	digest.said = shorter.said
	stored, encoding := e.encodeMessage(digest)
	err = fault.First(err, encoding, tx.Later("UPDATE notification_message SET content = ? WHERE task_id = ?", stored, digest.id))
	if err != nil || first.item == 0 {
		return err
	}
	content, err := l.content(digest, first.owner)
	if fault.Is(err, fault.Invalid) {
		return e.withdrawNow(tx, digest.id, recalling) // rather than go on showing what was recalled
	}
	return fault.First(err, l.flush(), e.inbox.Rewrite(tx, first.owner, first.item, content))
}
