package scheduler

import (
	"cmp"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	fireLatest = "latest"
	skipMissed = "skip"

	maxLife = 10 * 365 * day
)

// Policy is what schedules and reminders say alike about their runs.
type Policy struct {
	Missed       string         `json:"missed,omitzero" enum:"latest,skip" doc:"Whether the latest run is still sent when it is over 5 minutes late; latest by default"`
	ExpiresAfter input.Duration `json:"expires_after,omitzero" doc:"Sets each notification's expires_at, from when it is sent"`
	PinnedFor    input.Duration `json:"pinned_for,omitzero" doc:"Sets each notification's pinned_until, from when it is sent"`
}

func (p *Policy) normalize() error {
	p.Missed = cmp.Or(p.Missed, fireLatest)
	span := func(field string, d input.Duration) error {
		if d == 0 {
			return nil
		}
		return d.Check(field, time.Minute, maxLife)
	}
	return fault.First(input.OneOf("missed", p.Missed, fireLatest, skipMissed), span("expires_after", p.ExpiresAfter), span("pinned_for", p.PinnedFor))
}

// send returns the send that a stored notification stands for now.
func (p *Policy) send(notification []byte, now store.Time) (*task.Send, error) {
	send := new(task.Send)
	err := input.Decode(notification, send)
	refuse := func(given bool, field, instead string) {
		if given && err == nil {
			err = fault.Field(field, "invalid_value", "would be the same in every run; %s", instead)
		}
	}
	refuse(!send.SendAt.IsZero(), "send_at", "leave it out")
	refuse(!send.ExpiresAt.IsZero(), "expires_at", `give expires_after beside notification, such as "24h"`)
	refuse(!send.PinnedUntil.IsZero(), "pinned_until", `give pinned_for beside notification, such as "24h"`)
	refuse(!send.OccurredAt.IsZero(), "occurred_at", "leave it out")
	refuse(send.Key != "", "idempotency_key", "leave it out: each due time is sent once without it")
	if p.ExpiresAfter != 0 {
		send.ExpiresAt = now.Add(time.Duration(p.ExpiresAfter)).Time()
	}
	if p.PinnedFor != 0 {
		send.PinnedUntil = now.Add(time.Duration(p.PinnedFor)).Time()
	}
	return send, err
}

// definition is what an entry was saved with, its notification aside. It has a
// recurrence or an appointment.
type definition struct {
	Recurrence  Recurrence  `json:"recurrence,omitzero"`
	Appointment Appointment `json:"appointment,omitzero"`
	Policy
	Sensitive bool `json:"sensitive,omitzero"`
}

func (d *definition) isReminder() bool { return d.Appointment != Appointment{} }

func (d *definition) calendar() (calendar, error) {
	if d.isReminder() {
		return d.Appointment.calendar()
	}
	return d.Recurrence.calendar()
}

func (d *definition) sameTimes(other *definition) bool {
	return d.Recurrence == other.Recurrence && d.Appointment == other.Appointment
}
