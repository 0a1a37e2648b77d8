package scheduler

import (
	"cmp"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	once   = "once"
	yearly = "yearly"

	maxLead = 365 * day
)

// Reminder sends a notification ahead of a date, once or every year.
type Reminder struct {
	Name input.ID `json:"name,omitzero"`
	Appointment
	Policy
	Notification input.Object `json:"notification,omitzero" doc:"A send request without absolute times or an idempotency key. Required; never returned in lists or if it is sensitive"`
	NextMoment   store.Time   `json:"next_moment,omitzero" readOnly:"true" doc:"What the next run reminds of"`
	Standing
}

func (r *Reminder) draft(zone string) draft {
	r.Time, r.Timezone, r.Repeat = cmp.Or(r.Time, "09:00"), cmp.Or(r.Timezone, zone), cmp.Or(r.Repeat, once)
	return draft{name: string(r.Name), notification: r.Notification, definition: definition{Appointment: r.Appointment, Policy: r.Policy, Sensitive: r.Sensitive}}
}

func showReminder(v view) Reminder {
	return Reminder{Name: input.ID(v.name), Appointment: v.Appointment, Policy: v.Policy, Notification: v.notification, NextMoment: v.occasion, Standing: v.standing}
}

// Appointment says what moment a reminder is about, and how long before it is due.
type Appointment struct {
	Date     string         `json:"date" example:"1990-02-28" doc:"In a common year, a yearly 29 February falls on the 28th"`
	Time     string         `json:"time,omitzero" doc:"09:00 by default; it may have seconds"`
	Timezone string         `json:"timezone,omitzero" doc:"An IANA zone; NOTIFYHUB_TIMEZONE by default"`
	Repeat   string         `json:"repeat,omitzero" enum:"once,yearly" doc:"once by default"`
	Lead     input.Duration `json:"lead,omitzero" example:"24h" doc:"How long before the moment it is sent"`
}

func (a *Appointment) calendar() (c calendar, err error) {
	date, err := time.Parse(time.DateOnly, a.Date)
	if err != nil {
		return c, fault.First(input.Required("date", a.Date), fault.Field("date", "invalid_value", "must be a date that exists, such as 1990-02-28"))
	}
	layout := "15:04"
	if len(a.Time) > len(layout) {
		layout = time.TimeOnly
	}
	clock, err := time.Parse(layout, a.Time)
	if err != nil || len(a.Time) > len(layout) {
		return c, fault.Field("time", "invalid_value", "must be a time of day, such as 09:00 or 21:30:15")
	}
	zone, err := input.Zone("timezone", a.Timezone)
	first := anniversary{wallClock{zone}, date.Add(clock.Sub(clock.Truncate(day))), a.Repeat == yearly}
	return calendar{series: first, end: endOfTime, lead: time.Duration(a.Lead)},
		fault.First(err, input.OneOf("repeat", a.Repeat, once, yearly), a.Lead.Check("lead", 0, maxLead))
}

func momentPassed(calendar, store.Time) error {
	return fault.Field("date", "never_fires", "has passed; give a later date or time, or set repeat to yearly")
}
