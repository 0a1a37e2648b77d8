// Package provider keeps the configured providers: their definitions, encrypted in
// the database, and whether they are paused. Every node follows both by polling.
package provider

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	defaultConcurrency = 16
	maxConcurrency     = 1024
	maxRate            = 1_000_000
	maxRetries         = 50
	maxSettings        = 64 << 10

	defaultTimeout = 10 * time.Second
	maxTimeout     = 5 * time.Minute
	maxGap         = 7 * 24 * time.Hour
)

func defaultRetry() []input.Duration {
	const s, m = input.Duration(time.Second), input.Duration(time.Minute)
	return []input.Duration{5 * s, 30 * s, 2 * m, 10 * m, 30 * m, 60 * m}
}

// Definition is what an admin says about a provider.
type Definition struct {
	Type          string           `json:"type"`
	Settings      input.Object     `json:"settings,omitzero" doc:"They depend on the type. Secrets are never returned"`
	Group         string           `json:"group,omitzero" doc:"The providers of one group and channel fail over to each other"`
	Priority      int              `json:"priority,omitzero" doc:"Within a group the lowest is used first, and then the first by name"`
	Concurrency   int              `json:"concurrency,omitzero" doc:"Calls at once from each node; 16 by default. A quarter is kept for high priority"`
	RatePerSecond int              `json:"rate_per_second,omitzero" doc:"Messages a second from all nodes together; 0 is unlimited"`
	Timeout       input.Duration   `json:"timeout,omitzero" doc:"For one call; 10s by default"`
	Retry         []input.Duration `json:"retry,omitzero" doc:"The gaps between attempts; [] is one attempt. By default 5s, 30s, 2m, 10m, 30m and 1h"`
	StatusOf      string           `json:"status_of,omitzero" doc:"Keeps a webhook provider for this application's status webhook, and out of the webhook channel"`
}

// normalize checks all but the settings, and fills in the defaults.
func (d *Definition) normalize() error {
	d.Concurrency, d.Timeout = cmp.Or(d.Concurrency, defaultConcurrency), cmp.Or(d.Timeout, input.Duration(defaultTimeout))
	if d.Retry == nil {
		d.Retry = defaultRetry()
	}
	errs := []error{
		d.Settings.Check("settings", maxSettings),
		input.Key("group", d.Group),
		input.Key("status_of", d.StatusOf),
		input.Range("concurrency", d.Concurrency, 1, maxConcurrency),
		input.Range("rate_per_second", d.RatePerSecond, 0, maxRate),
		d.Timeout.Check("timeout", time.Millisecond, maxTimeout),
		input.Count("retry", len(d.Retry), maxRetries),
	}
	for i, gap := range d.Retry {
		errs = append(errs, gap.Check(fmt.Sprintf("retry[%d]", i), 0, maxGap))
	}
	if d.StatusOf != "" && (d.Type != "webhook" || d.Group != "") {
		errs = append(errs, fault.Field("status_of", "invalid_value", "is only for a provider of type webhook that is in no group"))
	}
	return fault.First(errs...)
}

// stored is what a row keeps encrypted.
type stored struct {
	Definition
	// Application is the id of StatusOf, and Subscription what it has registered.
	Application  int64         `json:"application,omitzero"`
	Subscription *Subscription `json:"subscription,omitzero"`
	// A deleted provider keeps its row, without settings, so that the targets which
	// still name it are seen to their end.
	Deleted bool `json:"deleted,omitzero"`
}

// Provider is a provider as one node last saw it. It is read-only.
type Provider struct {
	Name    string
	Version store.ID
	stored
	State State

	// Sender is nil if the provider is deleted, or if this node cannot open it.
	Sender channel.Sender
	Traits channel.Traits

	kind    channel.Type
	public  input.Object
	secrets []string
	hidden  []string
}

// Available reports whether the provider may be called now.
func (p *Provider) Available(now store.Time) bool {
	return p.Sender != nil && p.State.Pause == "" && p.State.HeldUntil <= now
}

// Redact returns a provider's text as it may be stored.
func (p *Provider) Redact(text string) string { return channel.Redact(text, p.secrets...) }

// Explain returns what one of its codes means, if that is known.
func (p *Provider) Explain(code string) (channel.Cause, bool) {
	if explainer, ok := p.Sender.(channel.Explainer); ok {
		if cause, known := explainer.Explain(code); known {
			return cause, true
		}
	}
	return p.kind.Explain(code)
}

// MaxReference is the most bytes that are kept of a provider's name for a message.
const MaxReference = 500

// Clean makes a verdict fit to be stored.
func (p *Provider) Clean(v *channel.Verdict) {
	const maxCode, maxRequestID = 64, 200
	v.Code, v.Message = channel.Cut(channel.Hide(v.Code, p.secrets...), maxCode), p.Redact(v.Message)
	v.RequestID, v.Reference = channel.Cut(v.RequestID, maxRequestID), channel.Cut(v.Reference, MaxReference)
	v.After = min(v.After, maxGap)
}

// Set is every provider, as one node last saw them. It is read-only.
type Set struct {
	// all is in the order of use: by priority, and then by name.
	all    []*Provider
	byName map[string]*Provider
	hooks  map[int64]*Provider
}

func newSet(all []*Provider) *Set {
	slices.SortFunc(all, func(a, b *Provider) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.Name, b.Name))
	})
	s := &Set{all: all, byName: map[string]*Provider{}, hooks: map[int64]*Provider{}}
	for _, p := range all {
		if s.byName[p.Name] = p; p.Subscription != nil {
			s.hooks[p.Application] = p
		}
	}
	return s
}

// All returns every provider, the deleted ones too.
func (s *Set) All() []*Provider { return s.all }

// Get returns a provider, which may be a deleted one, or nil.
func (s *Set) Get(name string) *Provider { return s.byName[name] }

func (s *Set) existing(name string) (*Provider, error) {
	if p := s.Get(name); p != nil && !p.Deleted {
		return p, nil
	}
	return nil, fault.Missing("provider")
}

// Explain returns what a code of a provider means, if that is known.
func (s *Set) Explain(name, code string) (channel.Cause, bool) {
	return cmp.Or(s.Get(name), new(Provider)).Explain(code)
}
