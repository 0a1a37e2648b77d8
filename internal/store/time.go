package store

import "time"

// Time is an instant in Unix milliseconds, as both databases store it. In JSON
// it is RFC 3339 in UTC. Zero means none.
type Time int64

// At converts t; the zero time.Time gives zero.
func At(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Time reverses At.
func (t Time) Time() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t))
}

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns t-u, or about a century if that is further.
func (t Time) Sub(u Time) time.Duration {
	const century = 100 * 365 * 24 * 3600 * 1000
	return time.Duration(max(min(t-u, century), -century)) * time.Millisecond
}

// Passed reports whether t is set and not after now.
func (t Time) Passed(now Time) bool { return t != 0 && t <= now }

// AppendText writes the time with three decimals, so that the text sorts too.
func (t Time) AppendText(b []byte) ([]byte, error) {
	// RFC3339 has a fast path that a layout with fixed decimals lacks.
	b = time.UnixMilli(int64(t)).UTC().AppendFormat(b, time.RFC3339)
	const digits = "0123456789"
	return append(b[:len(b)-1], '.', digits[t/100%10], digits[t/10%10], digits[t%10], 'Z'), nil
}

// UnmarshalText reads an RFC 3339 time.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = At(parsed)
	return err
}
