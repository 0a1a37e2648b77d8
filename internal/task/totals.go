package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const maxTotalsSpan = 7 * 24 * time.Hour

// Total is how many targets of one channel had one outcome in one minute.
type Total struct {
	Minute  store.Time `json:"minute"`
	Channel string     `json:"channel" doc:"Or alert or status, for the server's own notifications"`
	Outcome string     `json:"outcome" doc:"created, or the state that they ended in"`
	Total   int        `json:"total"`
}

func minuteOf(t store.Time) store.Time { return t - t%60_000 }

// Totals returns every application's totals for the minutes from from to to,
// oldest first. A zero to is now, and a zero from an hour before to.
func (e *Engine) Totals(ctx context.Context, from, to store.Time) (totals []Total, err error) {
	if to == 0 {
		to = e.db.Now()
	}
	if from == 0 {
		from = to.Add(-time.Hour)
	}
	if from > to || to.Sub(from) > maxTotalsSpan {
		return nil, fault.Field("from", "out_of_range", "must be before to, by at most 7 days")
	}
	err = e.db.Read(ctx, func(s *store.Session) error {
		return s.ORM().Table("notification_total").Select("minute, channel, outcome, SUM(total) AS total").
			Where("minute BETWEEN ? AND ? AND INSTR(outcome, ':') = 0", minuteOf(from), to).
			Group("minute, channel, outcome").Order("minute, channel, outcome").Find(&totals).Error
	})
	return totals, err
}
