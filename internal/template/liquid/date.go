package liquid

import (
	"cmp"
	"regexp"
	"strconv"
	"time"

	"github.com/osteele/tuesday"

	"github.com/notifyhub/notifyhub/internal/input"
)

var (
	instantLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 -0700", "2006-01-02T15:04:05-0700", time.RFC1123Z}
	wallLayouts    = []string{time.DateTime, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", "2006/01/02 15:04:05", "2006/01/02", "20060102"}
	// wideField would pad one field to any length.
	wideField = regexp.MustCompile(`%[^a-zA-Z%]*[1-9]\d\d`)
)

const (
	maxDateText = 200
	dateWork    = 10_000
)

// date formats a time. The library's own filter reads it in the host's zone.
func date(v *value, args []*value) any {
	r, format := v.r, args[0].text()
	check(len(format) <= maxDateText && !wideField.MatchString(format), "the format of a date may have 200 bytes, and its fields a width of 99")
	r.spend(dateWork + 2*stepWork*len(format))
	t, instant := r.parseTime(v.text())
	switch {
	case instant && len(args) > 1:
		zone, err := input.Zone("", args[1].text())
		check(err == nil, "the zone of a date must be an IANA zone, such as Asia/Shanghai")
		t = t.In(zone)
	case instant && r.Recipient != nil:
		t = t.In(cmp.Or(r.Recipient.Zone(), t.Location()))
	}
	personal := instant && len(args) == 1
	r.personal = r.personal || personal
	s, err := tuesday.Strftime(format, t)
	check(err == nil, "the format of a date is not valid")
	return &value{r: r, v: s, guess: personal && r.Recipient == nil}
}

// parseTime also reports whether s is an instant. A date, or a time without an
// offset, is not: it reads the same in every zone.
func (r *Renderer) parseTime(s string) (t time.Time, instant bool) {
	if s == "now" || s == "today" {
		return r.Now, true
	}
	if len(s) <= maxDateText {
		for i, layouts := range [][]string{instantLayouts, wallLayouts} {
			for _, layout := range layouts {
				// Parse would adopt the host's zone where the offsets agree.
				if t, err := time.ParseInLocation(layout, s, time.UTC); err == nil {
					return t, i == 0
				}
			}
		}
		// As seconds, a greater number would lie past the year 5000.
		const firstMillisecond = 100_000_000_000
		if n, err := strconv.ParseInt(s, 10, 64); err == nil && n >= 0 && n < 1000*firstMillisecond {
			if n < firstMillisecond {
				n *= 1000
			}
			return time.UnixMilli(n).In(r.Now.Location()), true
		}
	}
	panic(Error{Message: "date needs a time such as 2027-01-05T09:00:00+08:00, 2027-01-05 09:00:00 or 2027-01-05, or a Unix time"})
}
