package scheduler

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

func at(t *testing.T, text string) store.Time {
	t.Helper()
	parsed, err := time.Parse("2006-01-02 15:04", text)
	require.NoError(t, err)
	return store.At(parsed)
}

func inUTC(times []store.Time) string {
	var texts []string
	for _, t := range times {
		texts = append(texts, t.Time().UTC().Format("2006-01-02 15:04"))
	}
	return strings.Join(texts, ", ")
}

func TestDueTimesOfExpressions(t *testing.T) {
	const newYork = "America/New_York"
	for _, c := range []struct{ cron, zone, after, want string }{
		{"0 9 * * *", "Asia/Shanghai", "2027-01-05 01:00", "2027-01-06 01:00, 2027-01-07 01:00"},
		{"30 2 * * *", newYork, "2027-03-13 00:00", "2027-03-13 07:30, 2027-03-14 07:00, 2027-03-15 06:30"},
		{"30 1 * * *", newYork, "2027-11-06 00:00", "2027-11-06 05:30, 2027-11-07 05:30, 2027-11-08 06:30"},
		{"30 1 * * *", newYork, "2027-11-07 06:10", "2027-11-08 06:30"},
		{"*/30 * * * *", newYork, "2027-03-14 06:00", "2027-03-14 06:30, 2027-03-14 07:00, 2027-03-14 07:30"},
		{"*/30 * * * *", newYork, "2027-11-07 05:00", "2027-11-07 05:30, 2027-11-07 07:00"},
		{"@every 30m", newYork, "2027-11-07 05:00", "2027-11-07 05:30, 2027-11-07 06:00"},
		{"0 9 * * *", "Pacific/Apia", "2011-12-29 00:00", "2011-12-29 19:00, 2011-12-30 10:00, 2011-12-30 19:00"},
		{"0 0 * * *", newYork, "2040-12-30 12:00", "2040-12-31 05:00, 2041-01-01 05:00"},
		{"0 0 29 2 *", "UTC", "2092-03-01 00:00", "2096-02-29 00:00, 2104-02-29 00:00"},
		{"0 0 31 * *", "UTC", "2027-01-31 00:00", "2027-03-31 00:00, 2027-05-31 00:00"},
		{"0 9 13 * FRI", "UTC", "2027-01-05 00:00", "2027-01-08 09:00, 2027-01-13 09:00, 2027-01-15 09:00"},
		{" @weekly\t", "Asia/Kathmandu", "2027-01-05 00:00", "2027-01-09 18:15"},
	} {
		calendar, err := (&Recurrence{Cron: c.cron, Timezone: c.zone}).calendar()
		require.NoError(t, err, c.cron)
		assert.Equal(t, c.want, inUTC(calendar.list(at(t, c.after), 1+strings.Count(c.want, ","))), "%s in %s", c.cron, c.zone)
	}
}

func TestStartAndEndAreInclusive(t *testing.T) {
	for cron, want := range map[string]string{
		"0 */3 * * *": "2027-01-05 09:00, 2027-01-05 12:00",
		"@every 90m":  "2027-01-05 09:00, 2027-01-05 10:30, 2027-01-05 12:00",
	} {
		r := Recurrence{Cron: cron, Timezone: "UTC", StartAt: at(t, "2027-01-05 09:00").Time(), EndAt: at(t, "2027-01-05 12:00").Time()}
		c, err := r.calendar()
		require.NoError(t, err)
		assert.Equal(t, want, inUTC(c.list(at(t, "2027-01-01 00:00"), 10)))
		latest, n := c.dueBy(c.start, at(t, "2030-01-01 00:00"))
		assert.Equal(t, []any{c.end, 1 + strings.Count(want, ",")}, []any{latest, n})
	}
}

func TestMomentsOfReminders(t *testing.T) {
	for _, c := range []struct{ date, time, zone, repeat, want string }{
		{"2000-02-29", "09:00", "UTC", yearly, "2027-02-28 09:00, 2028-02-29 09:00, 2029-02-28 09:00"},
		{"1950-01-01", "0:30", "Asia/Shanghai", yearly, "2027-12-31 16:30, 2028-12-31 16:30, 2029-12-31 16:30"},
		{"1990-03-14", "02:30", "America/New_York", yearly, "2027-03-14 07:00, 2028-03-14 06:30, 2029-03-14 06:30"},
		{"9998-06-01", "09:00", "UTC", yearly, "9998-06-01 09:00, 9999-06-01 09:00"},
		{"2027-11-07", "01:30:00", "America/New_York", once, "2027-11-07 05:30"},
		{"1950-01-01", "09:00", "UTC", once, ""},
	} {
		calendar, err := (&Appointment{Date: c.date, Time: c.time, Timezone: c.zone, Repeat: c.repeat}).calendar()
		require.NoError(t, err)
		assert.Equal(t, c.want, inUTC(calendar.list(at(t, "2027-01-01 00:00"), 3)), c.date)
	}
}

func TestAnyExpressionIsTakenOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"*", "*", "1", "30", ",", "-", "/", "?", "0", "mon", "99999999999999999999", "TZ=", "CRON_TZ=UTC", "@every", "@daily", "1m", "\t", "九"}
	taken := 0
	for range 20_000 {
		fields := make([]string, []int{1, 2, 5, 5, 5, 5, 6}[random.IntN(7)])
		for i := range fields {
			for fields[i] = "*"; random.IntN(3) == 0; {
				fields[i] = fields[i][random.IntN(2):] + pieces[random.IntN(len(pieces))]
			}
		}
		expression := strings.Join(fields, " ")
		c, err := (&Recurrence{Cron: expression, Timezone: "UTC"}).calendar()
		if err != nil {
			refusal, ok := errors.AsType[*fault.Error](err)
			require.True(t, ok && refusal.Field == "cron", "%q: %v", expression, err)
		} else if times := c.list(1, 2); len(times) == 2 {
			taken++
			require.GreaterOrEqual(t, times[1].Sub(times[0]), time.Minute, expression)
		}
	}
	assert.Greater(t, taken, 1000)
}

// randomField returns a field of an expression, and the values that it stands for.
func randomField(random *rand.Rand, size int, likely ...int) (string, func(int) bool) {
	a, b, step := likely[random.IntN(len(likely))], random.IntN(size), 2+random.IntN(size/2)
	switch random.IntN(5) {
	case 0:
		return strconv.Itoa(a), func(n int) bool { return n == a }
	case 1:
		return fmt.Sprintf("%d,%d", a, b), func(n int) bool { return n == a || n == b }
	case 2:
		return fmt.Sprintf("%d-%d", min(a, b), max(a, b)), func(n int) bool { return min(a, b) <= n && n <= max(a, b) }
	case 3:
		return "*/" + strconv.Itoa(step), func(n int) bool { return n%step == 0 }
	}
	return "*", func(int) bool { return true }
}

// watch finds due times by looking at a zone's clocks each minute. One is due when they
// pass a matching reading that they had not reached before.
func watch(zone *time.Location, from, to time.Time, matches func(reading time.Time) bool) (due []store.Time) {
	read := func(t time.Time) time.Time {
		t = t.In(zone)
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	for t, reached := from, read(from); t.Before(to); t = t.Add(time.Minute) {
		passed := false
		for now := read(t); reached.Before(now); {
			reached = reached.Add(time.Minute)
			passed = passed || matches(reached)
		}
		if passed {
			due = append(due, store.At(t))
		}
	}
	return due
}

func TestCalendarAgreesWithWatchingTheClocks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, change := range []string{
		"America/New_York 2027-03-14", "America/New_York 2027-11-07", "America/New_York 2040-11-04",
		"Australia/Lord_Howe 2027-04-04", "Australia/Lord_Howe 2027-10-03", // by half an hour
		"America/Sao_Paulo 2018-02-18", "America/Sao_Paulo 2018-11-04", "America/Havana 2027-11-07", // at midnight
		"America/St_Johns 2006-04-02", "America/St_Johns 2006-10-29", // at 00:01, and back into the day before
		"Pacific/Apia 2011-12-30", "Pacific/Kiritimati 1994-12-31", // a day is skipped
		"Antarctica/Troll 2027-03-28", "Antarctica/Troll 2027-10-31", "Pacific/Chatham 2027-09-26", "Asia/Kathmandu 1986-01-01",
	} {
		name, date, _ := strings.Cut(change, " ")
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		from := at(t, date+" 00:00").Time().Add(-3 * day)
		to := from.Add(7 * day)
		require.NotEqual(t, from.In(zone).Format("-0700"), to.In(zone).Format("-0700"), "the clocks do not change: %s", change)
		for range 40 {
			minutes, minute := randomField(random, 60, 0, 1, 15, 30, 59)
			hours, hour := randomField(random, 24, 0, 1, 2, 3, 23)
			days, weekday := randomField(random, 7, 0, 5, 6)
			expression := minutes + " " + hours + " * * " + days
			want := watch(zone, from, to, func(r time.Time) bool { return minute(r.Minute()) && hour(r.Hour()) && weekday(int(r.Weekday())) })
			c, err := (&Recurrence{Cron: expression, Timezone: name, EndAt: to.Add(-time.Second)}).calendar()
			require.NoError(t, err)
			require.True(t, slices.Equal(want, c.list(store.At(from), len(want)+1)), "%s, %s", expression, change)

			for i := 0; i < 20 && len(want) > 0; i++ {
				first := random.IntN(len(want))
				now := want[first] + store.Time(random.Int64N(int64(store.At(to)-want[first])))
				passed, _ := slices.BinarySearch(want, now+1)
				latest, n := c.dueBy(want[first], now)
				require.Equal(t, []any{want[passed-1], passed - first, append(want, 0)[passed]}, []any{latest, n, c.next(now)}, "%s, %s", expression, change)
			}
		}
	}
}

// counted counts the looks at a series.
type counted struct {
	series
	looks *int
}

func (c counted) next(t store.Time) store.Time {
	*c.looks++
	return c.series.next(t)
}

func TestYearsOfDowntimeAreCountedByTheDay(t *testing.T) {
	c, err := (&Recurrence{Cron: "* * * * *", Timezone: "America/New_York"}).calendar()
	require.NoError(t, err)
	looks, first, now := 0, at(t, "2027-01-01 12:34"), at(t, "2037-01-01 12:34")
	c.series = counted{c.series, &looks}
	latest, n := c.dueBy(first, now+30_000)
	assert.Equal(t, now, latest)
	assert.Equal(t, int(now.Sub(first).Minutes())+1-10*60, n, "every minute but those of ten repeated hours")
	assert.Less(t, looks, 2*3653)
}
