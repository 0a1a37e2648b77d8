package scheduler

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// endOfTime is the last instant that RFC 3339 can write.
const endOfTime = store.Time(253402300799999)

// A series is a rising sequence of instants.
type series interface {
	// next returns the first that is after t, or zero.
	next(t store.Time) store.Time
	// leap goes from one of them, t, to a later one that is not after limit, and says how
	// many steps that is. It stays where it knows no shortcut.
	leap(t, limit store.Time) (to store.Time, steps int)
}

// calendar is an entry's occasions: the due times of a schedule, or the moments that
// a reminder is about.
type calendar struct {
	series     series
	start, end store.Time // inclusive
	// lead is how long before its occasion a run is due.
	lead time.Duration
}

// next returns the first occasion after t, or zero.
func (c calendar) next(t store.Time) store.Time {
	if t = c.series.next(max(t, c.start-1)); t <= c.end {
		return t
	}
	return 0
}

// list returns up to n occasions after t.
func (c calendar) list(t store.Time, n int) (occasions []store.Time) {
	for len(occasions) < n {
		if t = c.next(t); t == 0 {
			break
		}
		occasions = append(occasions, t)
	}
	return occasions
}

// dueBy returns the latest occasion that is due by now, and how many there are from
// first, which is one of them, up to and including it.
func (c calendar) dueBy(first, now store.Time) (latest store.Time, n int) {
	limit := max(first, min(now.Add(c.lead), c.end))
	for t := first; t != 0 && t <= limit; t = c.next(latest) {
		var steps int
		latest, steps = c.series.leap(t, limit)
		n += 1 + steps
	}
	return latest, n
}

// interval is a series of equal steps, one of which is at origin.
type interval struct{ origin, step store.Time }

func (i interval) next(t store.Time) store.Time {
	if t < i.origin {
		return i.origin
	}
	return t + i.step - (t-i.origin)%i.step
}

func (i interval) leap(t, limit store.Time) (store.Time, int) {
	steps := (limit - t) / i.step
	return t + steps*i.step, int(steps)
}

// anniversary is a local date and time, once or in every year from its own.
type anniversary struct {
	wallClock
	first  time.Time // a reading
	yearly bool
}

func (a anniversary) next(t store.Time) store.Time {
	if first := a.instant(a.first); first > t {
		return first
	}
	for year := a.reading(t).Year(); a.yearly; year++ {
		reading := a.first.AddDate(year-a.first.Year(), 0, 0)
		if reading.Month() != a.first.Month() { // 29 February, in a common year
			reading = reading.Add(-day)
		}
		if next := a.instant(reading); next > t {
			return next
		}
	}
	return 0
}

func (anniversary) leap(t, _ store.Time) (store.Time, int) { return t, 0 }
