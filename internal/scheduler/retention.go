package scheduler

import (
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Retention deletes a one-off reminder, with its history, when its notification goes.
func Retention(keep retention.Policy) []retention.Pass {
	return []retention.Pass{{Every: day, Start: func(now store.Time) retention.Step {
		cutoff, below := keep.Notifications.Cutoff(now), int64(keep.Notifications.CutoffID(now))
		finished := retention.Rows{
			Table: "schedule", Key: []string{"id"}, Below: below,
			When: "kind = ? AND next_at IS NULL AND last_occasion < ? AND updated_at < ?", Args: []any{reminderKind, cutoff, cutoff},
		}
		runs := retention.Rows{Table: "schedule_run", Key: []string{"schedule_id"}, Below: below, When: retention.Orphaned("schedule_id", "schedule"), Final: true}
		return retention.InOrder(finished.Walk(), runs.Walk())
	}}}
}
