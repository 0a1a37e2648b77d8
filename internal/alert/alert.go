// Package alert tells ops when delivery is in trouble. An alert is a record of its
// own, with its own recipients: that one was sent says nothing of anybody's message.
//
// Every node looks. A unique key makes one alert of what they all see, and
// idempotency keys one notification.
package alert

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/scheduler"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	lookEvery = time.Second
	// calm is how long a condition must be gone before its alert is resolved, so that
	// one which comes and goes raises one alert.
	calm = 2 * time.Minute
)

// Severity says how soon somebody should look.
type Severity string

// The severities.
const (
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Severities lists every severity, mildest first.
func Severities() []Severity { return []Severity{Warning, Critical} }

// Alert is one spell of one condition.
type Alert struct {
	ID         store.ID   `json:"id" doc:"The business_key of the notifications that carry it"`
	Kind       string     `json:"kind" enum:"provider_paused,failure_rate,backlog,stuck,schedule_failed"`
	Subject    string     `json:"subject" doc:"The provider, the channel, or the kind of work"`
	Severity   Severity   `json:"severity"`
	Summary    string     `json:"summary" doc:"As it was when it was raised, in Chinese and English"`
	RaisedAt   store.Time `json:"raised_at" gorm:"-"`
	SeenAt     store.Time `json:"seen_at" doc:"About when the condition last held"`
	ResolvedAt store.Time `json:"resolved_at,omitzero"`
}

func (a *Alert) key() string { return a.Kind + " " + a.Subject }

// Alerts raises, resolves and sends alerts.
type Alerts struct {
	db        *store.DB
	tasks     *task.Engine
	providers *provider.Pool
	schedules *scheduler.Scheduler
	log       *slog.Logger
}

// New returns the alert service.
func New(db *store.DB, tasks *task.Engine, providers *provider.Pool, schedules *scheduler.Scheduler, log *slog.Logger) *Alerts {
	return &Alerts{db: db, tasks: tasks, providers: providers, schedules: schedules, log: log}
}

// Run watches until ctx ends.
func (a *Alerts) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
		// Whatever needs the database reports its outage.
		if err := a.Look(ctx); err != nil && !fault.Is(err, fault.Unavailable) {
			a.log.Error("alerts could not be judged", "error", err)
		}
	}
}

// Look judges the conditions once. It is safe beside Run, as another node's look is.
func (a *Alerts) Look(ctx context.Context) error {
	settings, err := a.Settings(ctx)
	if err != nil {
		return err
	}
	seen, unsure := a.conditions(ctx, settings)
	open, err := a.find(ctx, "open_key IS NOT NULL", store.LastID, -1)
	if err != nil {
		return err
	}
	for _, alert := range open {
		if holds := seen[alert.key()] != nil; holds || unsure == nil {
			err = errors.Join(err, a.follow(ctx, alert, holds))
		}
		delete(seen, alert.key())
	}
	for _, alert := range seen {
		err = errors.Join(err, a.raise(ctx, alert))
	}
	return errors.Join(unsure, err, a.tell(ctx, settings))
}

func (a *Alerts) raise(ctx context.Context, alert *Alert) error {
	err := a.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Insert(store.NewRows("alert", "id", "open_key", "kind", "subject", "severity", "summary", "seen_at").
			Add(tx.NewID(), alert.key(), alert.Kind, alert.Subject, alert.Severity, alert.Summary, tx.Now()))
	})
	if errors.Is(err, store.ErrDuplicate) {
		return nil // another node was first
	}
	if err == nil {
		a.log.Warn("alert", "kind", alert.Kind, "subject", alert.Subject, "severity", alert.Severity)
	}
	return err
}

// follow keeps an open alert alive while its condition holds, and resolves it after.
func (a *Alerts) follow(ctx context.Context, alert Alert, holds bool) error {
	now := a.db.Now()
	change := "resolved_at = ?, open_key = NULL, untold = 1"
	switch quiet := now.Sub(alert.SeenAt); {
	case holds && quiet > calm/8:
		change = "seen_at = ?"
	case holds || quiet < calm:
		return nil
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Later("UPDATE alert SET "+change+" WHERE id = ? AND seen_at = ? AND resolved_at = 0", now, alert.ID, alert.SeenAt)
	})
}

func (a *Alerts) find(ctx context.Context, condition string, before store.ID, limit int) (found []Alert, err error) {
	err = a.db.Read(ctx, func(s *store.Session) error {
		return s.ORM().Table("alert").Where(condition).Where("id < ?", before).Order("id DESC").Limit(limit).Find(&found).Error
	})
	for i := range found {
		found[i].RaisedAt = found[i].ID.Time()
	}
	return found, err
}

// List returns alerts, newest first, from below the id before.
func (a *Alerts) List(ctx context.Context, onlyOpen bool, before store.ID, limit int) (store.Page[Alert], error) {
	condition := "TRUE"
	if onlyOpen {
		condition = "open_key IS NOT NULL"
	}
	found, err := a.find(ctx, condition, before, limit+1)
	return store.NewPage(found, limit, func(alert Alert) string { return alert.ID.String() }), err
}
