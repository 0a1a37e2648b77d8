package task

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// maxUnknownIDs is how many ids a preview lists of those that the directory lacks.
const maxUnknownIDs = 100

// SendPreview is what a send would do, by the directory as it is now. The rules, which
// judge each target when it is due, have no part in it.
type SendPreview struct {
	Recipients Named            `json:"recipients"`
	Stations   Named            `json:"stations"`
	Channels   []ChannelPreview `json:"channels"`
}

// Named counts the distinct ids of one kind in an audience.
type Named struct {
	Count      int      `json:"count"`
	Unknown    int      `json:"unknown" doc:"How many of them the directory does not know"`
	UnknownIDs []string `json:"unknown_ids" doc:"The first 100 of those"`
}

// ChannelPreview is what a send would do on one channel.
type ChannelPreview struct {
	Channel  channel.Name   `json:"channel"`
	Provider string         `json:"provider,omitzero" doc:"The one that is tried first"`
	Messages int            `json:"messages" doc:"Zero on a channel that is only fallen back on"`
	Skipped  map[string]int `json:"skipped" doc:"Targets by reason"`
	Sample   Sample         `json:"sample"`

	sampled draft
}

// Sample is the message of one target.
type Sample struct {
	Recipient string              `json:"recipient,omitzero"`
	Station   string              `json:"station,omitzero"`
	Message   *template.Previewed `json:"message,omitzero"`
	Reason    string              `json:"reason,omitzero" doc:"In place of the message: the reason that this target would fail with"`
	Detail    string              `json:"detail,omitzero" doc:"Of the reason"`
}

// Preview returns the fault that Accept would find in a send, or else whom it would reach
// with what. Each channel's sample is for recipient, if the channel reaches them.
func (e *Engine) Preview(ctx context.Context, who *auth.Caller, send *Send, recipient input.ID) (p SendPreview, err error) {
	// It tells who is in the directory, and a template can print their every field.
	if err := fault.First(who.Require(auth.ScopeDirectory), input.Key("recipient", recipient)); err != nil {
		return p, err
	}
	in, err := e.prepare(who, send)
	if err != nil {
		return p, err
	}
	t, owners := &in.task, in.owners
	if t.createdAt, t.fresh = e.db.Now(), true; t.message.ExpiresAt.Passed(t.createdAt) {
		return p, errExpired
	}
	if t.said, err = e.outsideMessage(who.Application, in.request); err != nil {
		return p, err
	}
	for _, chunk := range in.chunks {
		owners = append(owners, thaw(chunk)...)
	}
	for _, c := range t.message.Channels {
		p.Channels = append(p.Channels, ChannelPreview{
			Channel: c, Provider: t.message.Routes[c].Provider, Skipped: map[string]int{}, sampled: draft{owner: owners[0]},
		})
	}
	// This ledger has no transaction: drafting a fresh task's targets needs only its roster.
	l := &ledger{now: t.createdAt, sheet: sheet{placed: map[placement]bool{}}}
	for owners := range slices.Chunk(owners, chunkSize) {
		l.people = roster{}
		l.people.expect(t, owners...)
		err := e.db.Read(ctx, func(s *store.Session) error { return fault.First(l.people.load(s), p.addNamed(s, owners)) })
		if err != nil {
			return p, err
		}
		t.eachTarget(owners, func(c channel.Name, owner inbox.Owner) {
			for _, d := range l.draft(t, draft{channel: c, owner: owner}, origin{}) {
				p.Channels[t.step(c)].add(d, string(recipient))
			}
		})
	}
	err = e.db.Read(ctx, func(s *store.Session) (err error) {
		x := &texts{e: e, s: s}
		for i := 0; err == nil && i < len(p.Channels); i++ {
			err = p.Channels[i].render(x, t)
		}
		return err
	})
	return p, err
}

func (p *SendPreview) addNamed(s *store.Session, owners []inbox.Owner) error {
	var recipients, stations []string
	for _, owner := range owners {
		if id := owner.Recipient(); id != "" {
			recipients = append(recipients, id)
		} else if id := owner.Station(); id != "" {
			stations = append(stations, id)
		}
	}
	contacts, err := directory.Contacts(s, recipients)
	if err != nil {
		return err
	}
	profiles, err := directory.StationProfiles(s, stations)
	if err != nil {
		return err
	}
	known := make(map[string]bool, len(profiles))
	for _, station := range profiles {
		known[string(station.ID)] = true
	}
	for _, id := range recipients {
		p.Recipients.add(id, contacts[id] != nil)
	}
	for _, id := range stations {
		p.Stations.add(id, known[id])
	}
	return nil
}

func (n *Named) add(id string, known bool) {
	if n.Count++; known {
		return
	}
	if n.Unknown++; n.Unknown <= maxUnknownIDs {
		n.UnknownIDs = append(n.UnknownIDs, id)
	}
}

func (p *ChannelPreview) add(d draft, wanted string) {
	if d.state != Pending {
		p.Skipped[d.reason]++
		return
	}
	if p.Messages++; p.Messages == 1 || (wanted != "" && d.owner.Recipient() == wanted) {
		p.sampled = d
	}
}

func (p *ChannelPreview) render(x *texts, t *record) error {
	owner := p.sampled.owner
	p.Sample = Sample{Recipient: owner.Recipient(), Station: owner.Station() + p.sampled.station}
	m, err := x.message(t, p.Channel, owner)
	if err == nil && m.HTML == "" {
		err = markUp(m) // an inbox's is not marked up until it is stored
	}
	if f := invalid(err); f != nil {
		p.Sample.Reason, p.Sample.Detail = renderReason(f), f.Public()
		return nil
	}
	if err == nil {
		p.Sample.Message = &template.Previewed{
			Title: m.Title, Body: m.Body, Format: inbox.Format(m.Format), HTML: m.HTML, Plain: m.Plain, URL: m.URL, Options: m.Options,
		}
	}
	return err
}
