package scheduler

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// Config is what a scheduler works with.
type Config struct {
	DB     *store.DB
	Tasks  *task.Engine
	Keys   *auth.Keys
	Master secret.Master
	// Timezone is for the schedules and reminders that name none.
	Timezone string
	Metrics  prometheus.Registerer
	Log      *slog.Logger
}

// Scheduler keeps schedules and reminders, and fires them.
type Scheduler struct {
	Schedules *Book[Schedule]
	Reminders *Book[Reminder]

	db        *store.DB
	tasks     *task.Engine
	keys      *auth.Keys
	zone      string
	box       *secret.Box
	digestKey []byte
	poller    *job.Poller

	log      *slog.Logger
	retryLog rate.Sometimes
	outcomes *prometheus.CounterVec
	delay    prometheus.Histogram
}

// Book holds every application's schedules, or their reminders. The two differ in their
// calendars and their JSON, and share all else.
type Book[T any] struct {
	s    *Scheduler
	kind string
	// audited is off for reminders, which are an application's data and come in millions.
	audited bool
	draft   func(value *T, zone string) draft
	show    func(view) T
	// over is the fault for a calendar with no occasion after a time.
	over func(calendar, store.Time) error
}

// The kinds of entry.
const (
	scheduleKind = "schedule"
	reminderKind = "reminder"
)

// New returns a scheduler, which fires nothing until it is Run.
func New(c Config) *Scheduler {
	with := promauto.With(c.Metrics)
	s := &Scheduler{
		db: c.DB, tasks: c.Tasks, keys: c.Keys, zone: c.Timezone, box: c.Master.Box("scheduled notification"), digestKey: c.Master.Derive("schedule digest"),
		log: c.Log, retryLog: rate.Sometimes{Interval: 10 * time.Second},
		outcomes: with.NewCounterVec(prometheus.CounterOpts{
			Name: "notifyhub_schedule_runs_total", Help: "Runs of schedules and reminders that fired, failed or were missed.",
		}, []string{"kind", "outcome"}),
		delay: with.NewHistogram(prometheus.HistogramOpts{
			Name: "notifyhub_schedule_delay_seconds", Help: "From a run's due time until it fired.", Buckets: prometheus.ExponentialBuckets(0.005, 3, 14),
		}),
	}
	s.Schedules = &Book[Schedule]{s: s, kind: scheduleKind, audited: true, draft: (*Schedule).draft, show: showSchedule, over: neverFires}
	s.Reminders = &Book[Reminder]{s: s, kind: reminderKind, draft: (*Reminder).draft, show: showReminder, over: momentPassed}
	// With IS NOT NULL, MySQL would read the whole index; with no condition, SQLite could not use its partial one.
	s.poller = job.NewPoller(c.DB, c.Log, "SELECT MIN(next_at) FROM schedule WHERE next_at > 0", s.fireDue)
	return s
}

// Run fires what falls due, until ctx ends.
func (s *Scheduler) Run(ctx context.Context) { s.poller.Run(ctx) }

// Trouble is what ops should know of. Each count stops at 1,000.
type Trouble struct {
	// Failing is the entries whose latest run failed, within the last hour.
	Failing int
	Overdue int
}

// Trouble counts the entries that are failing, and those that have been due for too long.
func (s *Scheduler) Trouble(ctx context.Context, tooLong time.Duration) (t Trouble, err error) {
	const query = "SELECT (SELECT COUNT(*) FROM (SELECT 1 FROM schedule WHERE failed_at > ? LIMIT 1000) f)," +
		" (SELECT COUNT(*) FROM (SELECT 1 FROM schedule WHERE next_at < ? LIMIT 1000) o)"
	err = s.db.Read(ctx, func(session *store.Session) error {
		_, err := session.Get(query, []any{session.Now().Add(-time.Hour), session.Now().Add(-tooLong)}, &t.Failing, &t.Overdue)
		return err
	})
	return t, err
}
