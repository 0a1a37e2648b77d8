package input

import (
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Duration is a span of time, written as "30s", "1h30m" or "7d".
type Duration time.Duration

// UnmarshalText reads whole days of 24 hours, or what time.ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) error {
	const maxDays = 36_500
	if number, inDays := strings.CutSuffix(string(text), "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil && days <= maxDays {
			*d = Duration(days) * Duration(24*time.Hour)
			return nil
		}
	}
	parsed, err := time.ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// MarshalText writes "2m" rather than "2m0s".
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d Duration) String() string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}

// Check refuses a duration outside a range.
func (d Duration) Check(field string, least, most time.Duration) error {
	if time.Duration(d) < least || time.Duration(d) > most {
		return fault.Field(field, "out_of_range", "must be from %s to %s", Duration(least), Duration(most))
	}
	return nil
}
