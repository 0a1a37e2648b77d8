package retention

import (
	"errors"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// Day is the least period that can be set.
	Day = Period(24 * time.Hour)
	// Month is how long an idempotency key is promised, and so the least that a
	// notification is kept. Working rows, which no setting governs, last as long.
	Month = 30 * Day
)

// Policy says how long each kind of record is kept.
type Policy struct {
	Notifications Period
	// Failures is how long an open failure keeps its notification.
	Failures Period
	Inbox    Period
	Audit    Period
}

// Period is how long something is kept. Zero is for ever. It is a flag's value.
type Period time.Duration

// Cutoff returns the time before which things have outlived p; zero if none have.
func (p Period) Cutoff(now store.Time) store.Time {
	if p == 0 {
		return 0
	}
	return max(0, now.Add(-time.Duration(p)))
}

// CutoffID is Cutoff for things that are as old as their ids.
func (p Period) CutoffID(now store.Time) store.ID { return store.FirstID(p.Cutoff(now)) }

// Check refuses a period shorter than least.
func (p Period) Check(least Period) error {
	if p != 0 && p < least {
		return errors.New("must be at least " + least.String() + ", or 0 for ever")
	}
	return nil
}

// Set reads a duration, such as "90d".
func (p *Period) Set(text string) error {
	var span input.Duration
	if span.UnmarshalText([]byte(text)) != nil || span < 0 {
		return errors.New("must be days such as 90d, hours such as 36h, or 0 for ever")
	}
	*p = Period(span)
	return nil
}

func (p Period) String() string {
	if p%Day == 0 {
		return strconv.FormatInt(int64(p/Day), 10) + "d"
	}
	return time.Duration(p).String()
}

// Type names the value in the command's help.
func (Period) Type() string { return "period" }
