package provider

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// serves reports whether a send on the channel can name the provider.
func (p *Provider) serves(c channel.Name) bool {
	return p.Sender != nil && p.Traits.Channel == c && p.StatusOf == ""
}

// Choose returns the provider that a message goes to first. chosen is a provider,
// a group, or empty. field is blamed if the channel has no provider.
func (s *Set) Choose(c channel.Name, chosen string, m *channel.Message, field string) (*Provider, error) {
	candidates, err := s.candidates(c, chosen, field)
	if err != nil {
		return nil, err
	}
	// A request need not name a template for every provider of a group.
	for _, p := range candidates {
		unfit := p.Sender.Check(m)
		if unfit == nil {
			return p, nil
		}
		err = fault.First(err, unfit)
	}
	return nil, err
}

func (s *Set) candidates(c channel.Name, chosen, field string) (found []*Provider, err error) {
	if p := s.Get(chosen); p != nil && p.serves(c) {
		return []*Provider{p}, nil
	}
	var names []string
	for _, p := range s.all {
		if !p.serves(c) {
			continue
		}
		names = append(names, p.Name)
		// Nothing reaches a whole group chat unless it was asked to.
		if chosen == "" && p.Traits.Addressing != channel.Broadcast || chosen != "" && p.Group == chosen {
			found = append(found, p)
		}
	}
	option := "options." + string(c) + ".provider"
	apart := func(p *Provider) bool { return p.Group == "" || p.Group != found[0].Group }
	switch {
	case len(names) == 0:
		return nil, fault.Field(field, "no_provider", "no provider serves the %s channel; leave it out, or have an admin add one", c)
	case len(found) == 0 && chosen != "":
		return nil, fault.Field(option, "no_provider", "%q is not a provider of the %s channel, which has %q", input.Excerpt(chosen), c, names)
	case len(found) == 0, len(found) > 1 && slices.ContainsFunc(found, apart):
		return nil, fault.Field(option, "required", "must name one of %q", names)
	}
	return found, nil
}

// Ring returns the other providers of p's group that could send a message in its
// place, in the order in which they follow p, round the end of the group.
func (s *Set) Ring(p *Provider, c channel.Name, addressing channel.Addressing, m *channel.Message) (others []*Provider) {
	if p.Group == "" {
		return nil
	}
	at := slices.IndexFunc(s.all, func(other *Provider) bool { return other.Name == p.Name })
	for _, other := range slices.Concat(s.all[at+1:], s.all[:max(at, 0)]) {
		if other.Group == p.Group && other.serves(c) && other.Traits.Addressing == addressing && other.Sender.Check(m) == nil {
			others = append(others, other)
		}
	}
	return others
}

// HasStandIn reports whether another provider of p's group may be called now.
func (s *Set) HasStandIn(p *Provider, now store.Time) bool {
	return p.Group != "" && slices.ContainsFunc(s.all, func(other *Provider) bool {
		return other.Name != p.Name && other.Group == p.Group && other.serves(p.Traits.Channel) && other.Available(now)
	})
}
