package task

import (
	"cmp"
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// replayStep replays one chunk of a selection, or takes one back.
func (e *Engine) replayStep(tx *store.Tx, id store.ID, _ int64) (next int64, done bool, err error) {
	r, err := loadReplay(&tx.Session, AnyApplication, id, tx.ForUpdate())
	if err != nil || (r.Status != ReplayRunning && r.Status != ReplayStopping) {
		return 0, true, err
	}
	limit, stopping := chunkSize, r.Status == ReplayStopping
	if r.Sample > 0 && !stopping {
		limit = min(limit, r.Sample-r.Replayed)
	}
	// An item is a selected target until it has a new one. Further new ones for the
	// same target are items of their own.
	condition, column := "new_id = 0", "target_id"
	if stopping {
		condition, column = "new_id <> 0", "new_id"
	}
	var ids []store.ID
	err = tx.Query("SELECT target_id, "+column+" FROM replay_item WHERE replay_id = ? AND target_id > ? AND "+condition+" ORDER BY target_id LIMIT ?",
		[]any{id, r.Cursor, limit}, func(row store.Row) error {
			ids = append(ids, 0)
			return row.Scan(&r.Cursor, &ids[len(ids)-1])
		})
	switch {
	case err != nil:
	case stopping:
		if err = e.takeBack(tx, r, ids); len(ids) < limit {
			r.Status = ReplayStopped
		}
	default:
		if err = e.replayTargets(tx, r, ids); len(ids) < limit || r.Replayed == r.Selected {
			r.Status = ReplayDone
		} else if r.Sample > 0 && r.Replayed == r.Sample {
			r.Status = ReplaySampled
		}
	}
	return 0, r.Status != ReplayRunning && r.Status != ReplayStopping, fault.First(err, r.save(tx))
}

// replayTargets judges the targets again, locked. Whoever supersedes one first has
// replayed it, which is why two clicks send once.
func (e *Engine) replayTargets(tx *store.Tx, r *replayRecord, ids []store.ID) error {
	plans, err := e.plan(&tx.Session, r, ids, tx.ForUpdate())
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	items := store.NewRows("replay_item", "replay_id", "target_id", "new_id").OrSet("replay_id, target_id", "new_id")
	for _, plan := range plans {
		old := plan.old
		counts := l.counts(old.task)
		*counts.of(old.state)--
		if old.needsDigest() {
			plan.drafts = []draft{{channel: old.channel, owner: old.owner, station: old.station}}
		}
		counts.Pending += len(plan.drafts)
		for i, d := range plan.drafts {
			id := l.replay(plan, d)
			item := id
			if i == 0 {
				item = old.id
				l.supersede(old, id)
			}
			items.Add(int64(r.ID), int64(item), int64(id))
		}
	}
	r.Replayed += len(plans)
	return fault.First(tx.Insert(items), l.flush())
}

// replay makes one of a plan's targets. An event that needs a digest starts afresh, so
// that it finds a window.
func (l *ledger) replay(plan replayPlan, d draft) store.ID {
	t := plan.old.task
	if !plan.old.needsDigest() {
		return l.add(t, plan.via, d, plan.from)
	}
	l.foresee(t, d.channel)
	return l.enqueue(t, d, origin{due: l.now})
}

// supersede takes a locked target out of its task's results, or with zero puts it
// back. The caller sees to the counts.
func (l *ledger) supersede(t *storedTarget, by store.ID) {
	var column any
	if t.supersededBy = by; by != 0 {
		column = int64(by)
	}
	l.reindex(t.id, &t.draft)
	l.superseded.Add(int64(t.taskID), int64(t.id), string(t.channel), string(t.owner), string(t.state), column)
}

// giveWay has a replay, which no longer counts, superseded in turn by the target that
// it came from, which counts again.
func (l *ledger) giveWay(replay, old *storedTarget) {
	if l.supersede(replay, old.id); old.supersededBy != 0 {
		l.supersede(old, 0)
		*l.counts(old.task).of(old.state)++
		l.share(old.task)
	}
}

// takeBack cancels the waiting delivery of a replay, as if that had not been made.
func (l *ledger) takeBack(d *delivery, replay, old *storedTarget, reason string) {
	if d.task = replay.task; d.task.message.OrderingKey != "" && old.supersededBy == d.id {
		l.order.replace(l, d.id, old.id)
		l.order.mark(old.id, old.state)
	}
	l.conclude(d, Canceled, reason)
	l.counts(d.task).Canceled--
	l.giveWay(replay, old)
}

// takeBack withdraws those of a replay's new targets that are still waiting.
func (e *Engine) takeBack(tx *store.Tx, r *replayRecord, ids []store.ID) error {
	made, err := loadTargets(&tx.Session, ids, "")
	if err != nil {
		return err
	}
	var keys []targetKey
	var oldIDs []store.ID
	for _, t := range made {
		if t.state == Pending {
			keys, oldIDs = append(keys, targetKey{t.taskID, t.id}), append(oldIDs, t.replayOf)
		}
	}
	deliveries, err := lockDeliveries(tx, keys)
	if err != nil {
		return err
	}
	olds, err := loadTargets(&tx.Session, distinct(oldIDs), tx.ForUpdate())
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	for _, t := range made {
		d := deliveries[t.id]
		at, found := slices.BinarySearchFunc(olds, t.replayOf, func(old *storedTarget, id store.ID) int { return cmp.Compare(old.id, id) })
		// A doubt of its own would be lost with it, so such a one goes on.
		if d == nil || !found || d.lane >= leasedLane || (d.DoubtAt != 0 && d.DoubtAt != olds[at].doubt.DoubtAt) {
			continue
		}
		if r.Withdrawn++; olds[at].supersededBy != 0 {
			r.Replayed--
		}
		l.takeBack(d, t, olds[at], reasonReplayStopped)
	}
	return l.flush()
}
