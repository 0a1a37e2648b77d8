package scheduler

import (
	"cmp"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	defaultPreview = 5
	maxPreview     = 1000
)

// Schedule sends a notification at recurring times.
type Schedule struct {
	Name input.ID `json:"name,omitzero"`
	Recurrence
	Paused *bool `json:"paused,omitzero" doc:"Left as it is if absent"`
	Policy
	Notification input.Object `json:"notification,omitzero" doc:"A send request without absolute times or an idempotency key. Required; never returned in lists or if it is sensitive"`
	Standing
}

func (s *Schedule) draft(zone string) draft {
	s.fillIn(zone)
	d := definition{Recurrence: s.Recurrence, Policy: s.Policy, Sensitive: s.Sensitive}
	return draft{name: string(s.Name), paused: s.Paused, notification: s.Notification, definition: d}
}

func showSchedule(v view) Schedule {
	return Schedule{Name: input.ID(v.name), Recurrence: v.Recurrence, Paused: &v.paused, Policy: v.Policy, Notification: v.notification, Standing: v.standing}
}

// Recurrence says when a schedule is due.
type Recurrence struct {
	Cron     string    `json:"cron" example:"0 9 * * *" doc:"Minute, hour, day of month, month and day of week; or @daily and the like; or @every 90m"`
	Timezone string    `json:"timezone,omitzero" doc:"An IANA zone; NOTIFYHUB_TIMEZONE by default"`
	StartAt  time.Time `json:"start_at,omitzero" doc:"Nothing is due before it"`
	EndAt    time.Time `json:"end_at,omitzero" doc:"Nothing is due after it"`
}

func (r *Recurrence) fillIn(zone string) {
	r.Timezone, r.StartAt, r.EndAt = cmp.Or(r.Timezone, zone), r.StartAt.UTC(), r.EndAt.UTC()
}

func (r *Recurrence) calendar() (c calendar, err error) {
	zone, err := input.Zone("timezone", r.Timezone)
	if err := fault.First(err, input.Moment("start_at", r.StartAt), input.Moment("end_at", r.EndAt)); err != nil {
		return c, err
	}
	if c.start, c.end = store.At(r.StartAt), cmp.Or(store.At(r.EndAt), endOfTime); c.end < c.start {
		return c, fault.Field("end_at", "out_of_range", "must not be before start_at")
	}
	c.series, err = parseCron(r.Cron, wallClock{zone}, c.start)
	return c, err
}

// neverFires is the fault for a schedule's calendar that has no occasion after t.
func neverFires(c calendar, t store.Time) error {
	if c.end = endOfTime; c.next(t) != 0 {
		return fault.Field("end_at", "never_fires", "comes before the next time that cron matches; move it, or leave it out")
	}
	return fault.Field("cron", "never_fires", "matches no date to come; check its day and month")
}

// Preview asks when a schedule would be due.
type Preview struct {
	Recurrence
	After time.Time `json:"after,omitzero" doc:"Now by default"`
	Count int       `json:"count,omitzero" doc:"5 by default, and at most 1,000"`
}

// DueTimes answers a Preview.
type DueTimes struct {
	Times []store.Time `json:"times"`
}

// Preview returns the next due times, or the fault that saving would find.
func (s *Scheduler) Preview(p Preview) (due DueTimes, err error) {
	p.fillIn(s.zone)
	after, count := cmp.Or(store.At(p.After), s.db.Now()), cmp.Or(p.Count, defaultPreview)
	c, err := p.calendar()
	if err := fault.First(err, input.Moment("after", p.After), input.Range("count", count, 1, maxPreview)); err != nil {
		return due, err
	}
	if due.Times = c.list(after, count); len(due.Times) == 0 {
		return due, neverFires(c, after)
	}
	return due, nil
}
