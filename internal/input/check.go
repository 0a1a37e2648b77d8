package input

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// MaxKey is the longest id, topic or key that a caller may choose, in bytes.
const MaxKey = 200

// Required refuses an empty value.
func Required[S ~string](field string, value S) error {
	if value == "" {
		return fault.Field(field, "required", "is required")
	}
	return nil
}

// Key checks a value that is compared exactly, such as an id or a topic.
func Key[S ~string](field string, value S) error {
	if err := Text(field, value, MaxKey); err != nil {
		return err
	}
	if strings.ContainsFunc(string(value), unicode.IsControl) {
		return fault.Field(field, "invalid_value", "must not contain control characters such as tabs or line breaks")
	}
	return nil
}

// RequiredKey is Key for a value that may not be empty.
func RequiredKey[S ~string](field string, value S) error {
	return fault.First(Required(field, value), Key(field, value))
}

// Text checks free text of at most maxBytes.
func Text[S ~string](field string, value S, maxBytes int) error {
	switch text := string(value); {
	case len(text) > maxBytes:
		return fault.Field(field, "too_long", "has %d bytes; the limit is %d", len(text), maxBytes)
	case !utf8.ValidString(text):
		return fault.Field(field, "invalid_utf8", "is not valid UTF-8")
	case strings.IndexByte(text, 0) >= 0:
		return fault.Field(field, "invalid_value", "must not contain the NUL character")
	}
	return nil
}

// Chars checks free text of at most maxChars characters.
func Chars(field, value string, maxChars int) error {
	if n := utf8.RuneCountInString(value); n > maxChars {
		return fault.Field(field, "too_long", "has %d characters; the limit is %d", n, maxChars)
	}
	return Text(field, value, len(value))
}

// Count checks the length of a list.
func Count(field string, n, most int) error {
	if n > most {
		return fault.Field(field, "too_many", "has more than %d entries; split it", most)
	}
	return nil
}

// Range checks a number.
func Range(field string, n, least, most int) error {
	if n < least || n > most {
		return fault.Field(field, "out_of_range", "must be from %d to %d", least, most)
	}
	return nil
}

// OneOf checks that a value is empty or among those allowed.
func OneOf[S ~string](field string, value S, allowed ...S) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return fault.Field(field, "invalid_value", "%q is not one of %s", Excerpt(string(value)), strings.Join(names, ", "))
}

// Moment checks that a time is absent or can be stored: zero milliseconds
// stands for "none", and a year past 9999 cannot be written back.
func Moment(field string, t time.Time) error {
	if !t.IsZero() && (t.UnixMilli() <= 0 || t.UTC().Year() > 9999) {
		return fault.Field(field, "out_of_range", "must be after 1970-01-01T00:00:00Z and before the year 10000")
	}
	return nil
}
