package scheduler

import (
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const maxExpression = 500 // bytes

// parseCron reads an expression. origin is where an @every counts from.
func parseCron(expression string, clock wallClock, origin store.Time) (series, error) {
	if err := fault.First(input.Required("cron", strings.TrimSpace(expression)), input.Text("cron", expression, maxExpression)); err != nil {
		return nil, err
	}
	fields := strings.Fields(expression)
	switch {
	case strings.Contains(fields[0], "="): // the parser panics on some of these
		return nil, fault.Field("cron", "invalid_value", "must not start with TZ= or CRON_TZ=; give the zone in timezone")
	case fields[0] == "@every":
		return parseInterval(strings.Join(fields[1:], " "), origin)
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, fault.Field("cron", "invalid_value",
			"must be minute, hour, day of month, month and day of week (0 is Sunday), such as \"0 9 * * 1-5\": %s", input.Excerpt(err.Error()))
	}
	if err := checkFields(fields); err != nil {
		return nil, err
	}
	spec.Location = time.UTC
	return pattern{clock, spec}, nil
}

func parseInterval(text string, origin store.Time) (series, error) {
	step, err := time.ParseDuration(text)
	if err != nil || step < time.Minute || step > 366*day || step%time.Second != 0 {
		return nil, fault.Field("cron", "out_of_range", "@every takes whole seconds from 1m to 8784h, such as \"@every 90m\"")
	}
	return interval{origin, store.Time(step.Milliseconds())}, nil
}

// checkFields refuses what the parser takes for something other than was meant.
func checkFields(fields []string) error {
	sizes := [...]int{60, 24, 31, 12, 7}
	for i, field := range fields {
		for part := range strings.SplitSeq(field, ",") {
			if part == "" {
				return fault.Field("cron", "invalid_value", "has a list with an empty entry: %q", input.Excerpt(field))
			}
			if strings.HasPrefix(part, "*-") || strings.HasPrefix(part, "?-") {
				return fault.Field("cron", "invalid_value", "has a range without a start: %q; a step is written like */5", input.Excerpt(part))
			}
			_, text, _ := strings.Cut(part, "/")
			if step, _ := strconv.Atoi(text); step > sizes[i] {
				return fault.Field("cron", "invalid_value", "has a step of %d in a field of %d values; for an interval, write it like \"@every 90m\"", step, sizes[i])
			}
		}
	}
	return nil
}

// pattern is the instants at which a zone's clocks first reach the readings that an
// expression matches. The library sees only readings: given a zone, it would drop a
// run in a gap, double one in a repeated hour, and hang on a skipped day.
type pattern struct {
	wallClock
	spec *cron.SpecSchedule
}

func (p pattern) next(t store.Time) store.Time {
	for reading := p.reading(t).Truncate(time.Minute); ; {
		if reading = p.match(reading); reading.IsZero() {
			return 0
		}
		// In a repeated hour, a later reading may have been reached already.
		if next := p.instant(reading); next > t {
			return next
		}
	}
}

// match returns the first matching reading after a whole minute, or the zero time.
func (p pattern) match(after time.Time) time.Time {
	if found := p.spec.Next(after.Add(59 * time.Second)); !found.IsZero() {
		return found
	}
	// The library gives up after five years, and a 29 February can be eight away.
	return p.spec.Next(after.AddDate(4, 0, 0))
}

// leap goes from the first match of a day or an hour to its last, unless the clocks change.
func (p pattern) leap(t, limit store.Time) (store.Time, int) {
	minutes, hours := spread(p.spec.Minute, time.Minute), spread(p.spec.Hour, time.Hour)
	reading := p.reading(t)
	for _, whole := range []struct {
		unit time.Duration
		matches
	}{
		{day, matches{hours.first + minutes.first, hours.last + minutes.last, hours.count * minutes.count}},
		{time.Hour, minutes},
	} {
		last := t.Add(whole.last - whole.first)
		// The end of a gap is in the series without being a match, hence t-1.
		if reading.Sub(reading.Truncate(whole.unit)) == whole.first && last <= limit && p.offset(t-1) == p.offset(last) {
			return last, whole.count - 1
		}
	}
	return t, 0
}

// matches is where in a day or an hour the first and the last match lie, and how many it has.
type matches struct {
	first, last time.Duration
	count       int
}

func spread(field uint64, unit time.Duration) matches {
	field &^= 1 << 63 // the library's mark of a *
	return matches{time.Duration(bits.TrailingZeros64(field)) * unit, time.Duration(bits.Len64(field)-1) * unit, bits.OnesCount64(field)}
}
