package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	// grace is how late a run may be before it counts as missed. A restart, or a great
	// many runs that are due together, should not make it so.
	grace = 5 * time.Minute
	// worthReminding is how long after its moment a late reminder is still sent.
	worthReminding = day
)

// Why runs were missed.
const (
	overtaken    = "overtaken"
	skipped      = "skipped"
	ended        = "ended"
	momentIsPast = "moment_passed"
)

var missedBecause = map[string]string{
	overtaken:    "a later run was due before a node got to it",
	skipped:      "it was over 5 minutes late, and missed is skip",
	ended:        "it was over 5 minutes late, and end_at had passed",
	momentIsPast: "the moment to remind of was over 24 hours ago",
}

// firing is what to write for one entry.
type firing struct {
	// entry has the progress that it is to get, and the version that this was planned from.
	entry *entry
	runs  []Run
	// The last run has a send or a refusal, unless it was missed.
	send    *task.Prepared
	refusal error
	// sensitive keeps a refusal's text, which may quote the notification, out of the history.
	sensitive bool
}

func (f *firing) weight() int {
	if f.send == nil {
		return 1
	}
	return 1 + f.send.Weight()
}

// plan decides what a due entry does now. After an error it is still due.
func (s *Scheduler) plan(ctx context.Context, e *entry) (*firing, error) {
	d, c, err := e.definition()
	if err != nil {
		return nil, err
	}
	f := &firing{entry: e, sensitive: d.Sensitive}
	now, first := s.db.Now(), Run{Outcome: missed, occasion: e.occasion, DueAt: e.nextAt}
	latest, n := c.dueBy(e.occasion, now)
	due := max(latest.Add(-c.lead), e.nextAt)
	if first.Code = d.whyMissed(c, latest, due, now); first.Code != "" {
		first.Missed = n
	} else {
		first.Missed, first.Code = n-1, overtaken
	}
	if first.Missed > 0 {
		f.runs = append(f.runs, first)
	}
	if first.Missed < n && !e.handled[latest] {
		f.runs = append(f.runs, Run{occasion: latest, DueAt: due})
		who, err := s.keys.Application(ctx, e.application)
		if err != nil {
			return nil, err
		}
		if !who.Can(auth.ScopeSend) {
			f.refusal = fault.New(fault.Forbidden, "no_key", "the application no longer has an API key that may send")
		} else if f.send, f.refusal = s.prepare(who, e, &d); fault.Is(f.refusal, fault.Unavailable) {
			return nil, f.refusal
		}
	}
	e.lastOccasion = max(e.lastOccasion, latest)
	e.aim(c, latest, 0)
	return f, nil
}

// whyMissed returns why the latest due occasion is not to be sent, or "" if it is.
func (d *definition) whyMissed(c calendar, occasion, due, now store.Time) string {
	switch {
	case now.Sub(due) <= grace:
		return ""
	case d.Missed == skipMissed:
		return skipped
	case c.end.Passed(now):
		return ended
	case d.isReminder() && now.Sub(occasion) > worthReminding:
		return momentIsPast
	}
	return ""
}

// prepare makes the send of an entry whose notification is loaded.
func (s *Scheduler) prepare(who *auth.Caller, e *entry, d *definition) (prepared *task.Prepared, err error) {
	// The entry would still be due after a crash, and end each node in turn.
	defer func() {
		if value := recover(); value != nil {
			prepared, err = nil, fmt.Errorf("panic: %v\n%s", value, debug.Stack())
		}
	}()
	notification := []byte(e.notification)
	if d.Sensitive {
		if notification, err = s.box.Open(e.notification, e.label()); err != nil {
			return nil, err
		}
	}
	send, err := d.send(notification, s.db.Now())
	if err == nil {
		prepared, err = s.tasks.Prepare(who, send)
	}
	if err != nil {
		return nil, fault.Within("notification", err)
	}
	return prepared, nil
}

// cause returns what the history may say of a refusal.
func (f *firing) cause() (code, message string) {
	const most = 1000 // characters
	refusal, ok := errors.AsType[*fault.Error](f.refusal)
	if !ok {
		return "internal", "the server failed; its log says why"
	}
	told := *refusal
	if f.sensitive {
		told.Message = "was refused; the cause is not kept for a sensitive notification, but a run-now answers with it"
	}
	return told.Code, fmt.Sprintf("%.*s", most, told.Public())
}
