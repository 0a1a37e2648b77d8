package rule

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/input"
)

func endOf(t *testing.T, hours QuietHours, at time.Time) time.Time {
	t.Helper()
	w, err := hours.window(nil)
	require.NoError(t, err)
	return w.end(at)
}

func TestEndOfQuietHours(t *testing.T) {
	const shanghai, newYork = "Asia/Shanghai", "America/New_York"
	for name, c := range map[string]struct{ from, to, zone, at, want string }{
		"in another zone than the instant's": {"22:00", "08:00", shanghai, "2027-01-05T15:00:00Z", "2027-01-06T00:00:00Z"},
		"just before the start":              {"21:30", "06:30", shanghai, "2027-01-05T21:29:59.999+08:00", ""},
		"at the start":                       {"21:30", "06:30", shanghai, "2027-01-05T21:30:00+08:00", "2027-01-06T06:30:00+08:00"},
		"in the day's last minute":           {"21:30", "06:30", shanghai, "2027-01-05T23:59:30+08:00", "2027-01-06T06:30:00+08:00"},
		"at midnight":                        {"21:30", "06:30", shanghai, "2027-01-06T00:00:00+08:00", "2027-01-06T06:30:00+08:00"},
		"just before the end":                {"21:30", "06:30", shanghai, "2027-01-06T06:29:59.999+08:00", "2027-01-06T06:30:00+08:00"},
		"at the end":                         {"21:30", "06:30", shanghai, "2027-01-06T06:30:00+08:00", ""},
		"within one day":                     {"12:00", "14:00", shanghai, "2027-01-06T13:00:00+08:00", "2027-01-06T14:00:00+08:00"},
		"until midnight":                     {"22:00", "00:00", shanghai, "2027-01-06T23:00:00+08:00", "2027-01-07T00:00:00+08:00"},
		"a short night":                      {"22:00", "08:00", newYork, "2027-03-13T23:00:00-05:00", "2027-03-14T08:00:00-04:00"},
		"a long night":                       {"22:00", "08:00", newYork, "2027-11-06T23:00:00-04:00", "2027-11-07T08:00:00-05:00"},
		"an end that is skipped":             {"22:00", "02:30", newYork, "2027-03-13T23:00:00-05:00", "2027-03-14T03:00:00-04:00"},
		"all free time is skipped":           {"02:45", "02:15", newYork, "2027-03-13T23:00:00-05:00", "2027-03-15T02:15:00-04:00"},
		"an end shown twice, first":          {"22:00", "01:30", newYork, "2027-11-07T01:10:00-04:00", "2027-11-07T01:30:00-04:00"},
		"an end shown twice, second":         {"22:00", "01:30", newYork, "2027-11-07T01:10:00-05:00", "2027-11-07T01:30:00-05:00"},
		"the clock goes back out of them":    {"01:30", "06:00", newYork, "2027-11-07T01:45:00-04:00", "2027-11-07T01:00:00-05:00"},
		"a day that was skipped":             {"22:00", "08:00", "Pacific/Apia", "2011-12-29T23:00:00-10:00", "2011-12-31T08:00:00+14:00"},
		"a leap year's last day":             {"22:00", "08:00", newYork, "2040-12-30T23:00:00-05:00", "2040-12-31T08:00:00-05:00"},
	} {
		t.Run(name, func(t *testing.T) {
			at, err := time.Parse(time.RFC3339, c.at)
			require.NoError(t, err)
			want := at
			if c.want != "" {
				want, err = time.Parse(time.RFC3339, c.want)
				require.NoError(t, err)
			}
			assert.Equal(t, want.UTC(), endOf(t, QuietHours{c.from, c.to, c.zone}, at).UTC())
		})
	}
}

// walk finds the end of quiet hours by reading the clock minute by minute.
func walk(hours QuietHours, at time.Time) time.Time {
	for ; ; at = at.Truncate(time.Minute).Add(time.Minute) {
		shown := at.Format("15:04")
		started, ended := shown >= hours.From, shown >= hours.To
		if quiet := started && !ended || hours.From > hours.To && (started || !ended); !quiet {
			return at
		}
	}
}

func TestEndOfQuietHoursAgreesWithWalkingTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 8))
	crossings := 0
	// Among them are changes at midnight, by half an hour and by two hours.
	for _, name := range []string{
		"Asia/Shanghai", "Asia/Kathmandu", "America/New_York", "America/Santiago", "America/Havana", "Europe/Dublin",
		"Australia/Lord_Howe", "Africa/Casablanca", "Antarctica/Troll", "Pacific/Chatham",
	} {
		zone, err := input.Zone("", name)
		require.NoError(t, err)
		for range 400 {
			around := time.Date(2026+random.IntN(20), 1, 1+random.IntN(366), 0, 0, 0, 0, zone)
			if _, change := around.ZoneBounds(); !change.IsZero() {
				around = change
			}
			// Half of the bounds lie close to the change.
			bound := func() string {
				reach := []int{150, 720}[random.IntN(2)]
				minute := (around.Hour()*60 + around.Minute() + random.IntN(2*reach) - reach + 1440) % 1440
				return fmt.Sprintf("%02d:%02d", minute/60, minute%60)
			}
			hours := QuietHours{bound(), bound(), name}
			if hours.From == hours.To {
				continue
			}
			at := around.Add(time.Duration(random.IntN(12*3600_000)-9*3600_000) * time.Millisecond)
			want := walk(hours, at)
			require.Equal(t, want.UTC(), endOf(t, hours, at.UTC()).UTC(), "%v at %v", hours, at)
			if at.Format("-0700") != want.Format("-0700") {
				crossings++
			}
		}
	}
	assert.Greater(t, crossings, 300, "too few cases cross a change of the clock")
}
