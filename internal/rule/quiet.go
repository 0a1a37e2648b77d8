package rule

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const day = 24 * time.Hour

// QuietHours is a part of each day, by the clock on the wall. It may span midnight.
type QuietHours struct {
	From     string `json:"from" example:"22:00" doc:"The first quiet minute"`
	To       string `json:"to" example:"08:00" doc:"The first minute that is no longer quiet"`
	Timezone string `json:"timezone,omitzero" example:"Asia/Shanghai" doc:"By default the recipient's, or else the deployment's"`
}

// window is quiet hours in a form that can be judged.
type window struct {
	from, to time.Duration // as the clock shows them
	zone     *time.Location
}

func (q *QuietHours) check() (err error) {
	if q != nil {
		_, err = q.window(nil)
	}
	return err
}

// window reads the hours, in the given zone unless they name their own.
func (q *QuietHours) window(zone *time.Location) (w window, err error) {
	if w.from, err = parseClock("from", q.From); err != nil {
		return w, err
	}
	if w.to, err = parseClock("to", q.To); err != nil {
		return w, err
	}
	if w.from == w.to {
		return w, fault.Field("to", "invalid_value", "must differ from the start; to be left alone all day, mute the channel")
	}
	if w.zone = zone; q.Timezone != "" {
		w.zone, err = input.Zone("timezone", q.Timezone)
	}
	return w, err
}

func parseClock(field, text string) (time.Duration, error) {
	const layout = "15:04"
	t, err := time.Parse(layout, text)
	if err != nil || len(text) != len(layout) {
		return 0, fault.First(input.Required(field, text), fault.Field(field, "invalid_value", `must be a time of day from "00:00" to "23:59"`))
	}
	return clock(t), nil
}

// clock returns what a clock shows at t. On a day when it is changed, that is not the time since midnight.
func clock(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(t.Nanosecond())
}

// ahead returns how far a clock that shows from has to go until it shows to.
func ahead(from, to time.Duration) time.Duration { return (to - from + day) % day }

// end returns the first instant from t on that is not quiet. It follows the clock
// from one change to the next, since the time at which the hours end may be skipped
// or shown twice.
func (w window) end(t time.Time) time.Time {
	for t = t.In(w.zone); ahead(w.from, clock(t)) < ahead(w.from, w.to); {
		next := t.Add(ahead(clock(t), w.to))
		// On the last day of a leap year, the bound that Go reports may lie behind t.
		if _, change := t.ZoneBounds(); change.After(t) && change.Before(next) {
			next = change
		}
		t = next
	}
	return t
}
