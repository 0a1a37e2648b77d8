package audit

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Retention deletes old entries.
func Retention(keep retention.Policy) []retention.Pass {
	return []retention.Pass{{Every: time.Hour, Start: func(now store.Time) retention.Step {
		return retention.Rows{Table: "audit", Key: []string{"id"}, Below: int64(keep.Audit.CutoffID(now))}.Walk()
	}}}
}
