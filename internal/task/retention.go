package task

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Retention deletes finished tasks, and the other rows that the engine leaves behind.
func Retention(keep retention.Policy) []retention.Pass {
	return []retention.Pass{
		{Every: time.Hour, Start: func(now store.Time) retention.Step {
			return ageing{now: now, keep: keep}.from(0)
		}},
		{Every: purgeGrace / 10, Start: func(store.Time) retention.Step { return purgeStep }},
		{Every: time.Hour, Start: func(now store.Time) retention.Step {
			return retention.InOrder(
				retention.Rows{Table: "rule_memory", Key: []string{"id"}, Whole: true, When: "expires_at <= ?", Args: []any{now}}.Walk(),
				retention.Rows{Table: "notification_total", Key: []string{"minute", "channel"}, Below: int64(keep.Notifications.Cutoff(now))}.Walk(),
				retention.Rows{Table: "notification_hour", Key: []string{"hour", "channel"}, Below: int64(keep.Notifications.Cutoff(now))}.Walk(),
			)
		}},
		{Every: 24 * time.Hour, Start: func(now store.Time) retention.Step {
			return retention.InOrder(
				oldReplays(keep, now).Walk(),
				// A selection is written before its replay's row, so a young orphan is none.
				retention.Rows{
					Table: "replay_item", Key: []string{"replay_id", "target_id"}, Below: int64(retention.Day.CutoffID(now)),
					When: retention.Orphaned("replay_id", "replay"), Final: true,
				}.Walk(),
				retention.Rows{
					Table: "digest_event", Key: []string{"digest_id", "target_id"}, Below: int64(keep.Notifications.CutoffID(now)),
					When: retention.Orphaned("digest_id", "notification_task"), Final: true,
				}.Walk(),
				oldOrder(keep, now).Walk(),
				retention.Rows{
					Table: "notification_receipt", Key: []string{"provider", "reference"}, Whole: true,
					When: "created_at < ?", Args: []any{retention.Month.Cutoff(now)},
				}.Walk(),
			)
		}},
	}
}

// oldReplays are those that no job is working on. A dry run that nobody has confirmed goes sooner.
func oldReplays(keep retention.Policy, now store.Time) retention.Rows {
	return retention.Rows{
		Table: "replay", Key: []string{"id"}, Below: int64(retention.Month.CutoffID(now)), Column: "record",
		Judge: func(text []byte) (bool, error) {
			var r replayRecord
			err := json.Unmarshal(text, &r)
			idle := r.Status != ReplayRunning && r.Status != ReplayStopping
			return r.Status == ReplayPlanned || (idle && r.ID < keep.Notifications.CutoffID(now)), err
		},
	}
}

// oldOrder is the places of deleted tasks in their sequences. The last that went stays
// while an earlier task does, since it is what keeps that one's replay from overtaking.
func oldOrder(keep retention.Policy, now store.Time) retention.Rows {
	const others = "SELECT 1 FROM notification_order o WHERE o.sequence = notification_order.sequence AND "
	return retention.Rows{
		Table: "notification_order", Key: []string{"target_id"}, Secondary: true, Below: int64(keep.Notifications.CutoffID(now)), Final: true,
		When: retention.Orphaned("notification_order.task_id", "notification_task") + " AND (state <> ?" +
			" OR EXISTS (" + others + "o.state = ? AND o.number > notification_order.number)" +
			" OR NOT EXISTS (" + others + "o.state IN (?, ?) AND o.number < notification_order.number AND NOT " + retention.Orphaned("o.task_id", "notification_task") + "))",
		Args: []any{orderWent, orderWent, orderWent, orderDropped},
	}
}
