package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Audience is who should know. Somebody named twice gets one message.
type Audience struct {
	Recipients input.IDs `json:"recipients,omitempty" doc:"Need not be in the directory"`
	Stations   input.IDs `json:"stations,omitempty" doc:"One shared inbox item, MQ message or webhook; JPush and IM to every account; SMS, e-mail and WeChat to the main one"`
	Phones     input.IDs `json:"phones,omitempty" doc:"For the sms channel"`
	Emails     input.IDs `json:"emails,omitempty" doc:"For the email channel"`
}

// Besides those who have an inbox, a target's owner can be a bare address, or nobody.
const (
	phoneKind = "p:"
	emailKind = "e:"

	nobody = inbox.Owner("-")
)

func (a *Audience) named() int { return len(a.Recipients) + len(a.Stations) }

func (a *Audience) size() int { return a.named() + len(a.Phones) + len(a.Emails) }

// normalize checks the audience, and spells and lists each member once.
func (a *Audience) normalize(d *directory.Directory) error {
	id := func(field string, id input.ID) (input.ID, error) { return id, input.RequiredKey(field, id) }
	email := func(field string, text input.ID) (input.ID, error) {
		address, err := directory.Email(field, text)
		return address, fault.First(err, input.Key(field, address))
	}
	if err := input.Count("to", a.size(), input.MaxIDs); err != nil {
		return err
	}
	return fault.First(
		normalizeList("to.recipients", &a.Recipients, id), normalizeList("to.stations", &a.Stations, id),
		normalizeList("to.phones", &a.Phones, d.Phone), normalizeList("to.emails", &a.Emails, email),
	)
}

func normalizeList(field string, list *input.IDs, normalize func(string, input.ID) (input.ID, error)) error {
	for i, text := range *list {
		var err error
		if (*list)[i], err = normalize(field, text); err != nil {
			// Only now is the full name of the field worth its cost.
			_, err = normalize(fmt.Sprintf("%s[%d]", field, i), text)
			return err
		}
	}
	*list = distinct(*list)
	return nil
}

// reaches reports whether a task has targets for an owner on one of its channels.
func (t *record) reaches(c channel.Name, owner inbox.Owner) bool {
	switch r := t.message.Routes[c]; {
	case r.Alone || owner == nobody:
		return r.Alone && owner == nobody
	case strings.HasPrefix(string(owner), phoneKind):
		return r.Addressing == channel.ByPhone
	case strings.HasPrefix(string(owner), emailKind):
		return r.Addressing == channel.ByEmail
	}
	return true
}

// owners lists a normalised audience, with recipients before stations. It refuses
// a channel that would reach nobody, and an address that no channel reaches.
func (a *Audience) owners(t *record) ([]inbox.Owner, error) {
	byPhone, byEmail, alone := false, false, false
	for _, r := range t.message.Routes {
		byPhone, byEmail, alone = byPhone || r.Addressing == channel.ByPhone, byEmail || r.Addressing == channel.ByEmail, alone || r.Alone
	}
	if len(a.Phones) > 0 && !byPhone {
		return nil, fault.Field("to.phones", "invalid_value", "none of the channels reaches a phone number; add sms, or name recipients instead")
	}
	if len(a.Emails) > 0 && !byEmail {
		return nil, fault.Field("to.emails", "invalid_value", "none of the channels reaches an e-mail address; add email, or name recipients instead")
	}
	owners := make([]inbox.Owner, 0, a.size()+1)
	for _, id := range a.Recipients {
		owners = append(owners, inbox.OfRecipient(string(id)))
	}
	for _, id := range a.Stations {
		owners = append(owners, inbox.OfStation(string(id)))
	}
	for _, phone := range a.Phones {
		owners = append(owners, inbox.Owner(phoneKind+phone))
	}
	for _, email := range a.Emails {
		owners = append(owners, inbox.Owner(emailKind+email))
	}
	if alone {
		owners = append(owners, nobody)
	}
	for _, c := range t.message.Channels {
		if !slices.ContainsFunc(owners, func(owner inbox.Owner) bool { return t.reaches(c, owner) }) {
			return nil, fault.Field("to", "empty_audience", "names nobody for the %s channel; give to.recipients or to.stations", c)
		}
	}
	return owners, nil
}

// withoutKnownAddresses drops the bare phones and e-mail addresses at which somebody
// whom the audience also names is reached.
func (e *Engine) withoutKnownAddresses(t *record, a *Audience, owners []inbox.Owner) ([]inbox.Owner, error) {
	if a.named() == 0 || a.named() == a.size() {
		return owners, nil
	}
	known := map[inbox.Owner]bool{}
	for named := range slices.Chunk(owners[:a.named()], chunkSize) {
		var people roster
		people.expect(t, named...)
		if err := e.db.Read(context.Background(), people.load); err != nil {
			return nil, err
		}
		for c, via := range t.message.Routes {
			kind := map[channel.Addressing]string{channel.ByPhone: phoneKind, channel.ByEmail: emailKind}[via.Addressing]
			for i := 0; kind != "" && i < len(named); i++ {
				for _, d := range people.resolve(nil, c, via, named[i]) {
					known[inbox.Owner(kind+d.address)] = true
				}
			}
		}
	}
	return slices.DeleteFunc(owners, func(owner inbox.Owner) bool { return known[owner] }), nil
}

// eachTarget calls f for every channel on which the task reaches each owner, but for
// those that it only falls back on.
func (t *record) eachTarget(owners []inbox.Owner, f func(channel.Name, inbox.Owner)) {
	for _, c := range t.message.Channels {
		for _, owner := range owners {
			if t.reaches(c, owner) && (!t.fallsBack() || t.nextChannel(-1, owner) == c) {
				f(c, owner)
			}
		}
	}
}
