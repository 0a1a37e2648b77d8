package rule

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const maxMutes = 500

// Preferences are what one recipient has asked for.
type Preferences struct {
	Muted      []Mute      `json:"muted" required:"false" maxItems:"500"`
	QuietHours *QuietHours `json:"quiet_hours,omitzero" doc:"By default the deployment's, if it has any"`
}

// Mute is something that a recipient does not want.
type Mute struct {
	Channel channel.Name `json:"channel,omitzero" doc:"By default every channel but mq and webhook"`
	Topic   input.ID     `json:"topic,omitzero" doc:"By default every topic that is not mandatory"`
}

// UnmarshalJSONFrom refuses null, which would make a hole in a caller's list mute everything.
func (m *Mute) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == 'n' {
		return fault.First(dec.SkipValue(), errors.New("null"))
	}
	type fields Mute
	return json.UnmarshalDecode(dec, (*fields)(m))
}

func (m Mute) check() error {
	return fault.First(input.OneOf("channel", m.Channel, channel.Names()...), input.Key("topic", m.Topic))
}

func (p *Preferences) check() error {
	return fault.First(checkList("muted", p.Muted, maxMutes, Mute.check), fault.Within("quiet_hours", p.QuietHours.check()))
}

// mutesAny reports whether any topic is muted on a channel.
func (p *Preferences) mutesAny(c channel.Name) bool {
	return slices.ContainsFunc(p.Muted, func(m Mute) bool { return covers(m.Channel, c) })
}

func (p *Preferences) uses() usage {
	muted := slices.DeleteFunc(channel.Names(), func(c channel.Name) bool { return !p.mutesAny(c) })
	return usage{Muted: muted, QuietHours: p.QuietHours != nil}
}

func (p *Preferences) equal(other Preferences) bool {
	a, b := p.QuietHours, other.QuietHours
	return slices.Equal(p.Muted, other.Muted) && (a == b || a != nil && b != nil && *a == *b)
}

// Preferences returns a recipient's preferences, which are empty until some are put.
func (r *Rules) Preferences(ctx context.Context, recipient string) (p Preferences, err error) {
	err = r.db.Read(ctx, func(s *store.Session) error {
		found, err := readPreferences(s, []string{recipient})
		p = found[recipient]
		return err
	})
	return p, err
}

// PutPreferences replaces a recipient's preferences. who is nil for the recipient's
// own change; anybody else's is audited.
func (r *Rules) PutPreferences(ctx context.Context, who *auth.Caller, recipient string, p Preferences) (Preferences, error) {
	if err := p.check(); err != nil {
		return p, err
	}
	book, err := r.current(ctx)
	if err != nil {
		return p, err
	}
	kept := Preferences{Muted: distinct(p.Muted), QuietHours: p.QuietHours}
	return kept, book.writeUsing(ctx, kept.uses(), func(tx *store.Tx) error {
		before, err := readPreferences(&tx.Session, []string{recipient})
		if err != nil || kept.equal(before[recipient]) {
			return err
		}
		if err := fault.First(book.checkMandatory(p.Muted, before[recipient].Muted), writePreferences(tx, recipient, kept)); err != nil || who == nil {
			return err
		}
		return audit.Add(tx, who, "preferences.put", recipient, audit.Note{}, kept)
	})
}

// checkMandatory refuses a new mute of a mandatory topic. One from before the topic
// became mandatory passes, because a settings page puts back what it has read.
func (b *Book) checkMandatory(mutes, before []Mute) error {
	return checkList("muted", mutes, maxMutes, func(m Mute) error {
		if b.mandatory[string(m.Topic)] && !slices.Contains(before, m) {
			return fault.Field("topic", "mandatory_topic", "%q is mandatory and cannot be muted", input.Excerpt(string(m.Topic)))
		}
		return nil
	})
}

func writePreferences(tx *store.Tx, recipient string, p Preferences) error {
	if p.equal(Preferences{}) {
		return tx.Later("DELETE FROM preference WHERE recipient = ?", recipient)
	}
	text, err := json.Marshal(&p)
	if err != nil {
		return err
	}
	rows := store.NewRows("preference", "recipient", "mutes_inbox", "preferences").OrSet("recipient", "mutes_inbox", "preferences")
	return tx.Insert(rows.Add(recipient, p.mutesAny(channel.Inbox), string(text)))
}

// readPreferences returns the preferences of those recipients who have any.
func readPreferences(s *store.Session, recipients []string) (map[string]Preferences, error) {
	found := map[string]Preferences{}
	return found, store.QueryIn(s, "SELECT recipient, preferences FROM preference WHERE recipient IN ", recipients, "", func(row store.Row) error {
		var recipient string
		var text []byte
		var p Preferences
		err := row.Scan(&recipient, &text)
		if err == nil {
			err = json.Unmarshal(text, &p)
		}
		found[recipient] = p
		return err
	})
}

// AssumeInboxUnmuted fails tx with store.ErrAssumption if one of the recipients has
// muted any topic in the inbox.
func AssumeInboxUnmuted(tx *store.Tx, recipients []string) error {
	for ids := range slices.Chunk(recipients, store.MaxIn) {
		list, args := store.In(nil, ids)
		if err := tx.AssumeNone("FROM preference WHERE mutes_inbox = 1 AND recipient IN "+list, args...); err != nil {
			return err
		}
	}
	return nil
}
