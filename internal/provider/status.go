package provider

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Subscription is an application's status webhook. An admin has said where it
// leads, so that an application cannot make the server call an address of its choice.
type Subscription struct {
	Provider string         `json:"provider" doc:"A webhook provider whose status_of is this application"`
	Statuses []string       `json:"statuses,omitempty" enum:"succeeded,failed,skipped,unknown,canceled" doc:"The results to be told of; all by default"`
	Channels []channel.Name `json:"channels,omitempty" doc:"All by default"`
}

// Wants reports whether the application is to be told of a result.
func (s *Subscription) Wants(c channel.Name, status string) bool {
	return (len(s.Channels) == 0 || slices.Contains(s.Channels, c)) && (len(s.Statuses) == 0 || slices.Contains(s.Statuses, status))
}

// StatusHook returns the provider of an application's status webhook, or nil.
func (s *Set) StatusHook(application int64) *Provider { return s.hooks[application] }

// Subscription returns an application's status webhook.
func (p *Pool) Subscription(ctx context.Context, application int64) (*Subscription, error) {
	set, err := p.Fresh(ctx)
	if hook := set.StatusHook(application); hook != nil {
		return hook.Subscription, err
	}
	return nil, fault.First(err, fault.Missing("status webhook"))
}

// Subscribe replaces the caller's status webhook, or with nil removes it.
func (p *Pool) Subscribe(ctx context.Context, who *auth.Caller, wanted *Subscription) error {
	set, err := p.Fresh(ctx)
	if err != nil {
		return err
	}
	return p.change(ctx, func(tx *store.Tx) error {
		done := wanted == nil
		for _, provider := range set.all {
			if provider.Application != who.Application {
				continue
			}
			s, _, err := p.readStored(&tx.Session, provider.Name, tx.ForUpdate())
			if s.Subscription = nil; wanted != nil && wanted.Provider == provider.Name && s.Application == who.Application {
				s.Subscription, done = wanted, true
			}
			if err == nil && s.Application == who.Application {
				err = p.store(tx, provider.Name, s)
			}
			if err != nil {
				return err
			}
		}
		if !done {
			return fault.Field("provider", "no_provider", "must be a webhook provider whose status_of is this application; an admin adds one")
		}
		return audit.Add(tx, who, "status_webhook.put", "", audit.Note{}, struct {
			Subscription *Subscription `json:"subscription"`
		}{wanted})
	})
}
