package task

import (
	"maps"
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
	items := map[store.ID]store.ID{} // from the old target to the new
	err = tx.Query("SELECT target_id, new_id FROM replay_item WHERE replay_id = ? AND target_id > ? ORDER BY target_id LIMIT ?", []any{id, r.Cursor, limit},
		func(row store.Row) error {
			var made store.ID
			err := row.Scan(&r.Cursor, &made)
			items[r.Cursor] = made
			return err
		})
	switch {
	case err != nil:
	case stopping:
		if err = e.takeBack(tx, r, items); len(items) < limit {
			r.Status = ReplayStopped
		}
	default:
		if err = e.replayTargets(tx, r, slices.Sorted(maps.Keys(items))); len(items) < limit {
			r.Status = ReplayDone
		} else if r.Replayed == r.Sample && r.Sample < r.Selected && r.Sample > 0 {
			r.Status = ReplaySampled
		} else if r.Replayed == r.Selected {
			r.Status = ReplayDone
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
	superseded := supersessions()
	items := store.NewRows("replay_item", "replay_id", "target_id", "new_id").OrSet("replay_id, target_id", "new_id")
	for _, plan := range plans {
		old := plan.old
		counts := l.counts(old.task)
		*counts.of(old.state)--
		counts.Pending += len(plan.drafts)
		l.tally(old.task, tally{channel: old.channel, outcome: created}, len(plan.drafts))
		for i, d := range plan.drafts {
			if id := l.add(old.task, plan.via, d, plan.from); i == 0 {
				supersede(superseded, old, int64(id))
				items.Add(int64(r.ID), int64(old.id), int64(id))
			}
		}
	}
	r.Replayed += len(plans)
	return fault.First(tx.Insert(superseded, items), l.flush())
}

func supersessions() *store.Rows {
	return store.NewRows("notification_target", "task_id", "id", "channel", "owner", "status", "superseded_by").OrSet("task_id, id", "superseded_by")
}

func supersede(rows *store.Rows, t *storedTarget, by any) {
	rows.Add(int64(t.taskID), int64(t.id), string(t.channel), string(t.owner), string(t.state), by)
}

// takeBack cancels the new targets that no call has been made for, and opens the
// failures that they stood for again. Each canceled one is in turn superseded by the
// old, so that the task's counts are as if it had not been replayed.
func (e *Engine) takeBack(tx *store.Tx, r *replayRecord, items map[store.ID]store.ID) error {
	olds := map[store.ID]store.ID{}
	for old, made := range items {
		if made != 0 {
			olds[made] = old
		}
	}
	deliveries, err := loadDeliveries(&tx.Session, slices.Sorted(maps.Keys(olds)), tx.ForUpdate())
	if err != nil {
		return err
	}
	targets, err := loadTargets(&tx.Session, slices.Sorted(maps.Values(olds)), tx.ForUpdate())
	if err != nil {
		return err
	}
	byID := map[store.ID]*storedTarget{}
	for _, t := range targets {
		byID[t.id] = t
	}
	l, superseded := e.newLedger(tx), supersessions()
	for _, d := range deliveries {
		old := byID[olds[d.id]]
		// A doubt of its own would be lost with it, so such a one goes on.
		if d.lane >= leasedLane || d.DoubtAt != old.doubt.DoubtAt && d.DoubtAt != 0 {
			continue
		}
		l.conclude(d, Canceled, reasonReplayStopped)
		l.counts(d.task).move(Canceled, old.state)
		supersede(superseded, old, nil)
		supersede(superseded, &storedTarget{taskID: d.taskID, id: d.id, draft: old.draft}, int64(old.id))
		if d.task.message.OrderingKey != "" {
			l.order.replace(l, d.id, old.id)
			l.order.mark(old.id, old.state)
		}
		r.Replayed, r.Withdrawn = r.Replayed-1, r.Withdrawn+1
	}
	return fault.First(tx.Insert(superseded), l.flush())
}
