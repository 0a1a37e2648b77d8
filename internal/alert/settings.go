package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	maxRoutes     = 20
	maxRecipients = 100
)

// Settings say when alerts are raised, and who gets them.
type Settings struct {
	Routes         []Route        `json:"routes" required:"false" doc:"Without any, alerts are only recorded and logged"`
	FailurePercent int            `json:"failure_percent,omitzero" doc:"Of a channel's results in 5 minutes; 20 by default"`
	MinFailures    int            `json:"min_failures,omitzero" doc:"Fewer raise no alert; 10 by default"`
	BacklogAge     input.Duration `json:"backlog_age,omitzero" doc:"How long a provider's oldest target may wait; 10m by default"`
	StuckAfter     input.Duration `json:"stuck_after,omitzero" doc:"How overdue other work may be; 5m by default"`
}

// Route is some people to tell, and how.
type Route struct {
	Severity Severity        `json:"severity,omitzero" doc:"The least that they are told of; warning by default"`
	To       task.Audience   `json:"to,omitzero" doc:"Recipients and stations get it in their inbox too"`
	Channels []channel.Name  `json:"channels,omitempty"`
	Options  channel.Options `json:"options,omitzero" doc:"In params, {{kind}}, {{subject}}, {{severity}} and {{state}} are filled in"`
}

func (r *Route) covers(severity Severity) bool {
	return slices.Index(Severities(), severity) >= slices.Index(Severities(), r.Severity)
}

// ways returns the route's channels, with the inbox if it has anybody to put it in.
func (r *Route) ways() []channel.Name {
	if len(r.To.Recipients)+len(r.To.Stations) > 0 && !slices.Contains(r.Channels, channel.Inbox) {
		return append(slices.Clone(r.Channels), channel.Inbox)
	}
	return r.Channels
}

func (s *Settings) fillIn() {
	s.FailurePercent, s.MinFailures = cmp.Or(s.FailurePercent, 20), cmp.Or(s.MinFailures, 10)
	s.BacklogAge, s.StuckAfter = cmp.Or(s.BacklogAge, input.Duration(10*time.Minute)), cmp.Or(s.StuckAfter, input.Duration(5*time.Minute))
}

// Settings returns the current settings.
func (a *Alerts) Settings(ctx context.Context) (settings Settings, err error) {
	err = a.db.Read(ctx, func(s *store.Session) error {
		var text []byte
		if found, err := s.Get("SELECT settings FROM alert_settings WHERE id = 1", nil, &text); !found {
			return err
		}
		return json.Unmarshal(text, &settings)
	})
	settings.fillIn()
	return settings, err
}

// PutSettings replaces the settings.
func (a *Alerts) PutSettings(ctx context.Context, who *auth.Caller, settings Settings) (Settings, error) {
	settings.fillIn()
	if err := a.check(&settings); err != nil {
		return settings, err
	}
	text, err := json.Marshal(&settings)
	if err != nil {
		return settings, err
	}
	return settings, a.db.Write(ctx, func(tx *store.Tx) error {
		return fault.First(
			tx.Insert(store.NewRows("alert_settings", "id", "settings").Add(1, string(text)).OrSet("id", "settings")),
			audit.Add(tx, who, "alert_settings.put", "", audit.Note{}, nil),
		)
	})
}

func (a *Alerts) check(s *Settings) error {
	err := fault.First(
		input.Count("routes", len(s.Routes), maxRoutes),
		input.Range("failure_percent", s.FailurePercent, 1, 100),
		input.Range("min_failures", s.MinFailures, 1, 1_000_000),
		s.BacklogAge.Check("backlog_age", time.Second, 7*24*time.Hour),
		s.StuckAfter.Check("stuck_after", time.Second, 7*24*time.Hour),
	)
	for i := 0; err == nil && i < len(s.Routes); i++ {
		err = fault.Within(fmt.Sprintf("routes[%d]", i), a.checkRoute(&s.Routes[i]))
	}
	for _, severity := range Severities() {
		err = fault.First(err, checkWays(s.Routes, severity))
	}
	return err
}

func (a *Alerts) checkRoute(r *Route) error {
	to := &r.To
	if len(r.ways()) == 0 {
		return fault.Field("to", "empty_audience", "names nobody; give recipients, or channels")
	}
	example := Alert{Kind: paused, Subject: "example", Severity: Critical, Summary: "example"}
	return fault.First(
		input.OneOf("severity", r.Severity, Severities()...),
		input.Count("to", len(to.Recipients)+len(to.Stations)+len(to.Phones)+len(to.Emails), maxRecipients),
		a.tasks.Check(sender, r.send(example, r.ways()...)),
	)
}

// checkWays refuses routes by which an alert could hang on the very provider that it is about.
func checkWays(routes []Route, severity Severity) error {
	// Two providers of one channel may be one group, or one under two names.
	channels := map[channel.Name]bool{}
	for _, r := range routes {
		for _, c := range r.ways() {
			if r.covers(severity) {
				channels[c] = true
			}
		}
	}
	if len(channels) == 1 && !channels[channel.Inbox] {
		return fault.Field("routes", "single_way", "would send %s alerts on one channel, which may be the one that is down; add recipients, or a second channel", severity)
	}
	return nil
}
