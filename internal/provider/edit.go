package provider

import (
	"context"
	"errors"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Type is what a form needs to know of a type of provider.
type Type struct {
	Name       string            `json:"name"`
	Channel    channel.Name      `json:"channel,omitzero" doc:"Absent where a setting chooses it"`
	Addressing string            `json:"addressing,omitzero" enum:"none,phone,email,account,binding,broadcast" doc:"What it knows a person by; absent with channel"`
	Settings   []channel.Setting `json:"settings"`
}

// Types describes every type.
func (p *Pool) Types() []Type {
	types := make([]Type, len(p.types))
	for i, kind := range p.types {
		types[i] = Type{Name: kind.Name, Channel: kind.Channel, Settings: kind.Settings}
		if kind.Channel != "" {
			types[i].Addressing = kind.Addressing.Name()
		}
	}
	return types
}

// Edit is a definition, and what is to become of the one that is stored.
type Edit struct {
	Definition
	Keep    []string `json:"keep,omitzero" doc:"Those of the provider's hidden settings that stay as they are stored. Refused if the type or a destination changes"`
	OnlyNew bool     `json:"only_new,omitzero" doc:"Refuse to replace a provider"`
}

var errNameTaken = &fault.Error{Kind: fault.Conflict, Code: "name_taken", Field: "name", Message: "belongs to another provider"}

// Put creates or replaces a provider. A changed definition ends any pause but a manual one.
func (p *Pool) Put(ctx context.Context, who *auth.Caller, name string, e Edit) (View, error) {
	if err := fault.First(input.RequiredKey("name", name), e.Settings.Check("settings", maxSettings)); err != nil {
		return View{}, err
	}
	err := p.change(ctx, func(tx *store.Tx) error {
		definition, err := p.apply(tx, name, e)
		if err != nil {
			return err
		}
		checked, err := p.check(name, definition)
		if err != nil {
			return err
		}
		return p.put(tx, who, checked)
	})
	if e.OnlyNew && errors.Is(err, store.ErrDuplicate) {
		err = errNameTaken
	}
	if err != nil {
		return View{}, err
	}
	return p.View(ctx, name)
}

// apply returns the definition that an edit makes of the stored one, which it locks.
func (p *Pool) apply(tx *store.Tx, name string, e Edit) (Definition, error) {
	d := e.Definition
	old, found, err := p.readStored(&tx.Session, name, tx.ForUpdate())
	switch exists := found && !old.Deleted; {
	case err != nil:
		return d, err
	case len(e.Keep) > 0 && !exists:
		return d, fault.Missing("provider")
	case e.OnlyNew && exists:
		return d, errNameTaken
	case e.OnlyNew && !found:
		// An absent row cannot be locked. Of two who insert it, the second fails.
		return d, tx.Insert(store.NewRows("provider", "name", "version", "definition").Add(name, 0, ""))
	case len(e.Keep) == 0:
		return d, nil
	case d.Type != old.Type:
		return d, channel.DestinationChanged("type")
	}
	kind, err := p.typeNamed(d.Type)
	if err == nil {
		d.Settings, err = kind.Keep(old.Settings, d.Settings, e.Keep)
	}
	return d, err
}
