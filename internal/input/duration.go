package input

import (
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Duration is a span of time, written as "30s" or "1h30m".
type Duration time.Duration

// UnmarshalText reads what time.ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) error {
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
