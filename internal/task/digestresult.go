package task

import (
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

// loadEvents returns the targets that share the results of some digests, by digest.
func loadEvents(s *store.Session, digests []store.ID, locking string) (map[store.ID][]*storedTarget, error) {
	digestOf := map[store.ID]store.ID{}
	err := store.QueryIn(s, "SELECT digest_id, target_id FROM digest_event WHERE digest_id IN ", digests, "", func(row store.Row) error {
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
	err = store.QueryIn(s, selectTargets+s.Using(store.PrimaryKey)+" WHERE superseded_by IS NULL AND task_id IN ", tasks, "", scanTargets(&found))
	return found, err
}

// share notes that a task's result may have changed, which matters if it is a digest.
func (l *ledger) share(t *record) {
	if t.message.Events > 0 {
		l.digests = append(l.digests, t)
	}
}

const shareJob = "share"

// shareNow returns the digests whose events one transaction has room for, and leaves the
// others to jobs.
func (l *ledger) shareNow(digests []*record) (ids []store.ID) {
	seen, room := map[store.ID]bool{}, 4*MaxCommit
	for _, t := range digests {
		switch {
		case seen[t.id]:
		case room > 0:
			ids, room = append(ids, t.id), room-t.message.Events
		default:
			l.fail(l.e.jobs.Add(l.tx, job.Key{Kind: shareJob, Subject: t.id}, t.urgency(), l.now))
		}
		seen[t.id] = true
	}
	return distinct(ids)
}

func (e *Engine) shareStep(tx *store.Tx, id store.ID, _ int64) (next int64, done bool, err error) {
	t, err := lockRecord(tx, id)
	if err != nil {
		return 0, true, ignoreMissing(err)
	}
	l := e.newLedger(tx)
	l.share(t)
	return 0, true, l.flush()
}

// ignoreMissing is for a task that retention may have taken.
func ignoreMissing(err error) error {
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

// shareResults gives the events of some digests the result that those have now. Of a
// person's several addresses, the one that got furthest counts.
func (l *ledger) shareResults(digests []store.ID) error {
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
		if r == nil {
			continue
		} else if r.state == Pending {
			r = &storedTarget{draft: draft{state: Pending, reason: reasonDigest}}
		}
		for _, t := range events[digest] {
			if t.digest != 0 && t.state == r.state && t.reason == r.reason && t.deliveredAt == r.deliveredAt {
				continue
			}
			l.reindex(t.id, &t.draft)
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
