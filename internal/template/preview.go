package template

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	maxSampleData       = 1 << 20 // as much as a digest has
	maxSampleAttributes = 64 << 10
)

// Trial is what a template is previewed with.
type Trial struct {
	Data      input.Object     `json:"data,omitzero"`
	Recipient *SampleRecipient `json:"recipient,omitzero" doc:"Without one, the recipient's fields show as placeholders"`
	Channels  []channel.Name   `json:"channels,omitempty" doc:"By default the inbox, if there is text for it, and each channel that the template names"`
	Locale    string           `json:"locale,omitzero" doc:"The recipient's by default"`
}

// SampleRecipient is a recipient who need not exist.
type SampleRecipient struct {
	ID         input.ID       `json:"id,omitzero"`
	Name       string         `json:"name,omitzero"`
	Phone      input.ID       `json:"phone,omitzero"`
	Email      string         `json:"email,omitzero"`
	Locale     string         `json:"locale,omitzero"`
	Timezone   string         `json:"timezone,omitzero"`
	Role       string         `json:"role,omitzero"`
	Attributes input.Object   `json:"attributes,omitzero"`
	Station    *SampleStation `json:"station,omitzero"`
}

// SampleStation is a SampleRecipient's station.
type SampleStation struct {
	ID         input.ID     `json:"id,omitzero"`
	Name       string       `json:"name,omitzero"`
	Attributes input.Object `json:"attributes,omitzero"`
}

// SavedTrial previews a stored template.
type SavedTrial struct {
	Trial
	Version int `json:"version,omitzero" doc:"The current one by default"`
}

// DraftTrial previews a definition that is not stored.
type DraftTrial struct {
	Template View `json:"template"`
	Trial
}

// Preview is what a template would send.
type Preview struct {
	Version  int                        `json:"version,omitzero"`
	Locale   string                     `json:"locale,omitzero" doc:"The variant that was chosen; absent for the default"`
	Channels map[channel.Name]Previewed `json:"channels"`
}

// Previewed is the message on one channel.
type Previewed struct {
	Title   string          `json:"title"`
	Body    string          `json:"body" doc:"As rendered. Markup in it is not sanitised"`
	Format  inbox.Format    `json:"format"`
	HTML    string          `json:"html,omitzero" doc:"A Markdown or HTML body, sanitised"`
	Plain   string          `json:"plain,omitzero" doc:"The same, for a channel that shows no markup"`
	URL     string          `json:"url,omitzero"`
	Options channel.Options `json:"options,omitzero"`
}

// Preview renders a stored template, and sends nothing.
func (ts *Templates) Preview(ctx context.Context, key string, trial SavedTrial) (_ Preview, err error) {
	var t *Template
	if trial.Version == 0 {
		t, err = ts.Current(ctx, key)
	} else if err = input.Range("version", trial.Version, 1, math.MaxInt32); err == nil {
		err = ts.db.Read(ctx, func(s *store.Session) (err error) {
			t, err = ts.Version(s, key, trial.Version)
			return err
		})
	}
	if err != nil {
		return Preview{}, err
	}
	return t.preview(&trial.Trial)
}

// PreviewDraft checks a definition as Put does, and renders it.
func (ts *Templates) PreviewDraft(trial DraftTrial) (Preview, error) {
	if _, err := trial.Template.stored(); err != nil {
		return Preview{}, err
	}
	t, err := ts.compile(&trial.Template.Definition)
	if err != nil {
		return Preview{}, fault.Within("template", err)
	}
	return t.preview(&trial.Trial)
}

func (t *Template) preview(trial *Trial) (Preview, error) {
	if err := trial.check(); err != nil {
		return Preview{}, err
	}
	b, err := t.Bind(trial.Data)
	if err != nil {
		return Preview{}, err
	}
	who, name := trial.Recipient.recipient(), trial.Locale
	if who != nil {
		name = cmp.Or(name, who.Locale)
		who.Locale = name
	}
	v, channels := t.variantFor(name), trial.Channels
	if len(channels) == 0 {
		channels = t.channels
	}
	p := Preview{Version: t.Version, Locale: v.locale, Channels: map[channel.Name]Previewed{}}
	for _, c := range channels {
		r, err := b.render(v, c, who)
		if err == nil {
			p.Channels[c], err = r.previewed()
		}
		if err != nil {
			return Preview{}, err
		}
	}
	return p, nil
}

func (r *Rendered) previewed() (p Previewed, err error) {
	p = Previewed{Title: r.Title, Body: r.Body, Format: r.Format, URL: r.URL, Options: r.Options}
	if r.Format != inbox.Text {
		p.HTML, err = inbox.SafeHTML(r.Body, r.Format)
		p.Plain = inbox.PlainText(p.HTML)
	}
	return p, err
}

func (t *Trial) check() error {
	err := fault.First(t.Data.Check("data", maxSampleData), checkLocale(t.Locale), input.Count("channels", len(t.Channels), len(channel.Names())))
	for i := 0; err == nil && i < len(t.Channels); i++ {
		field := fmt.Sprintf("channels[%d]", i)
		err = fault.First(input.Required(field, t.Channels[i]), input.OneOf(field, t.Channels[i], channel.Names()...))
	}
	if err == nil && t.Recipient != nil {
		err = fault.Within("recipient", t.Recipient.check())
	}
	return err
}

func checkLocale(name string) error {
	if name != "" && len(fallbacks(name)) == 0 {
		return badLocale("locale")
	}
	return nil
}

func (s *SampleRecipient) check() (err error) {
	if s.Timezone != "" {
		_, err = input.Zone("timezone", s.Timezone)
	}
	if err == nil && s.Station != nil {
		err = s.Station.Attributes.Check("station.attributes", maxSampleAttributes)
	}
	return fault.First(err, checkLocale(s.Locale), s.Attributes.Check("attributes", maxSampleAttributes))
}

func (s *SampleRecipient) recipient() *Recipient {
	if s == nil {
		return nil
	}
	who := &Recipient{
		ID: string(s.ID), Name: s.Name, Phone: string(s.Phone), Email: s.Email,
		Locale: s.Locale, Timezone: s.Timezone, Role: s.Role, Attributes: s.Attributes,
	}
	if s.Station != nil {
		who.Station = &Station{ID: string(s.Station.ID), Name: s.Station.Name, Attributes: s.Station.Attributes}
	}
	return who
}
