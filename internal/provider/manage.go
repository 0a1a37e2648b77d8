package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// View is a provider without its secrets.
type View struct {
	Name    string       `json:"name"`
	Channel channel.Name `json:"channel,omitzero"`
	Definition
	Hidden      []string             `json:"hidden,omitempty" doc:"The settings of which something is left out, such as secret, url or headers.Authorization"`
	Addressing  string               `json:"addressing" enum:"none,phone,email,account,binding,broadcast" doc:"What it knows a person by"`
	Receipts    bool                 `json:"receipts" doc:"Whether its type takes receipts"`
	Paused      bool                 `json:"paused"`
	State       State                `json:"state"`
	Explanation *channel.Explanation `json:"explanation,omitzero" doc:"Of the state's code"`
	UpdatedAt   store.Time           `json:"updated_at"`
}

func (p *Provider) view(now store.Time) View {
	v := View{Name: p.Name, Channel: p.Traits.Channel, Definition: p.Definition, Paused: p.State.Pause != "", State: p.State, UpdatedAt: p.Version.Time()}
	v.Hidden, v.Addressing = p.hidden, p.Traits.Addressing.Name()
	_, v.Receipts = p.Sender.(channel.Receiver)
	if v.Settings = p.public; v.State.HeldUntil <= now {
		v.State.HeldUntil = 0
	}
	if cause, known := p.Explain(p.State.Code); known {
		v.Explanation = &cause.Explanation
	}
	return v
}

// View returns one provider.
func (p *Pool) View(ctx context.Context, name string) (View, error) {
	if err := p.refresh(ctx); err != nil {
		return View{}, err
	}
	provider, err := p.Current().existing(name)
	if err != nil {
		return View{}, err
	}
	return provider.view(p.db.Now()), nil
}

// List returns providers in order of name, from above the name after.
func (p *Pool) List(ctx context.Context, after string, limit int) (store.Page[View], error) {
	err := p.refresh(ctx)
	set := p.Current()
	var views []View
	for _, name := range slices.Sorted(maps.Keys(set.byName)) {
		if provider := set.Get(name); name > after && !provider.Deleted {
			views = append(views, provider.view(p.db.Now()))
		}
	}
	return store.NewPage(views, limit, func(v View) string { return v.Name }), err
}

func (p *Pool) check(name string, d Definition) (_ *Provider, err error) {
	provider := &Provider{Name: name, stored: stored{Definition: d}}
	provider.kind, err = p.typeNamed(d.Type)
	if err = fault.First(input.RequiredKey("name", name), err, provider.normalize()); err == nil {
		err = p.open(provider)
	}
	p.close(provider.Sender)
	return provider, err
}

func (p *Pool) put(tx *store.Tx, who *auth.Caller, provider *Provider) error {
	old, found, err := p.readStored(&tx.Session, provider.Name, tx.ForUpdate())
	// A restart with the same file must neither end a pause nor fill the audit log.
	if err != nil || (who == nil && found && !old.Deleted && reflect.DeepEqual(old.Definition, provider.Definition)) {
		return err
	}
	next := stored{Definition: provider.Definition}
	if next.StatusOf != "" {
		if next.Application, err = auth.ApplicationID(tx, next.StatusOf); err != nil {
			return err
		}
	}
	if next.Application == old.Application {
		next.Subscription = old.Subscription
	}
	return fault.First(
		p.store(tx, provider.Name, next),
		tx.Later("UPDATE provider SET "+healthy+", held_until = 0 WHERE name = ? AND pause <> ?", provider.Name, Manual),
		audit.Add(tx, who, "provider.put", provider.Name, audit.Note{}, withSettings(provider.Definition, provider.public)),
	)
}

func withSettings(d Definition, settings input.Object) Definition {
	d.Settings = settings
	return d
}

func (p *Pool) store(tx *store.Tx, name string, s stored) error {
	text, err := json.Marshal(&s)
	if err != nil {
		return err
	}
	return tx.Insert(store.NewRows("provider", "name", "version", "definition").
		Add(name, tx.NewID(), p.box.Seal(text, label(name))).OrSet("name", "version", "definition"))
}

// Delete erases a provider's settings. Its waiting targets go to the rest of its
// group, or else fail.
func (p *Pool) Delete(ctx context.Context, who *auth.Caller, name string) error {
	return p.change(ctx, func(tx *store.Tx) error {
		old, found, err := p.readStored(&tx.Session, name, tx.ForUpdate())
		if err != nil || !found || old.Deleted {
			return fault.First(err, fault.Missing("provider"))
		}
		return fault.First(
			p.store(tx, name, stored{Definition: withSettings(old.Definition, ""), Deleted: true}),
			tx.Later("UPDATE provider SET "+healthy+", held_until = 0 WHERE name = ?", name),
			audit.Add(tx, who, "provider.delete", name, audit.Note{}, nil),
		)
	})
}

// PutFile creates or replaces the providers in a JSON file of definitions by
// name: all of them, or none.
func (p *Pool) PutFile(ctx context.Context, path string) error {
	text, err := os.ReadFile(path) //nolint:gosec // The operator chose it.
	if err != nil {
		return err
	}
	var definitions map[string]Definition
	if err := input.Decode(text, &definitions); err != nil {
		if f, ok := errors.AsType[*fault.Error](err); ok && f.Field == "request" {
			f.Field, f.Message = "", "the file "+f.Message
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	var checked []*Provider
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		provider, err := p.check(name, definitions[name])
		if err != nil {
			return fmt.Errorf("%s: %s.%w", path, name, err)
		}
		checked = append(checked, provider)
	}
	return p.write(ctx, func(tx *store.Tx) (err error) {
		for _, provider := range checked {
			if err == nil {
				err = p.put(tx, nil, provider)
			}
		}
		return err
	})
}
