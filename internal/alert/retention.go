package alert

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Retention deletes a resolved alert when the notifications that told of it go.
func Retention(keep retention.Policy) []retention.Pass {
	return []retention.Pass{{Every: time.Hour, Start: func(now store.Time) retention.Step {
		return retention.Rows{
			Table: "alert", Key: []string{"id"}, Below: int64(keep.Notifications.CutoffID(now)),
			When: "untold = 0 AND resolved_at <> 0 AND resolved_at < ?", Args: []any{keep.Notifications.Cutoff(now)},
		}.Walk()
	}}}
}
