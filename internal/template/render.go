package template

import (
	"cmp"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/template/liquid"
)

// The codes of the faults that rendering returns.
const (
	MissingVariable = "missing_variable"
	RenderFailed    = "render_failed"
)

// MaxCost is about the most that one rendering costs. One that failed may have cost as much.
const MaxCost = liquid.MaxWork / 1000

const (
	maxSampleCost = 4 * MaxCost // of all the locales of one channel
	maxRemembered = 4 << 20     // bytes of personal results that a Bound keeps
)

// Rendered is what one recipient gets on one channel. It is shared, and read-only.
type Rendered struct {
	Title, Body string
	Format      inbox.Format
	URL         string
	// Options holds those of this channel alone.
	Options channel.Options
	// Cost is the work of rendering it afresh, in about microseconds. It is counted, not timed.
	Cost int
}

// Bound is a template with its data. It is for one goroutine.
type Bound struct {
	template *Template
	renderer liquid.Renderer
	reader   reader

	variants map[string]*variant // by the reader's locale
	// common and commonFields hold what came out without a look at the recipient.
	common       map[*layer]outcome
	commonFields map[fieldFor]commonField
	// results holds one Rendered for each distinct message.
	results    map[message]*Rendered
	remembered int
}

type outcome struct {
	rendered *Rendered
	err      error
}

type fieldFor struct {
	field *field
	to    liquid.Destination
}

type commonField struct {
	text string
	work int
}

type message struct {
	layer *layer
	texts [fieldCount]string
}

// Bind reads the data once, for any number of recipients.
func (t *Template) Bind(data input.Object) (*Bound, error) {
	variables, err := liquid.ParseObject(data)
	if err != nil {
		return nil, fault.Field("data", RenderFailed, "must be a JSON object")
	}
	return &Bound{
		template: t, renderer: liquid.Renderer{Data: variables, Now: t.now()},
		variants: map[string]*variant{}, common: map[*layer]outcome{}, commonFields: map[fieldFor]commonField{}, results: map[message]*Rendered{},
	}, nil
}

// nobody stands for the recipient of a message that is the same for all.
var nobody Recipient

// Render returns what who gets on c; recipients who get the same share one result. who
// may be nil unless the template is Personal. An error is an Invalid fault, with the code
// MissingVariable or RenderFailed.
func (b *Bound) Render(c channel.Name, who *Recipient) (*Rendered, error) {
	who = cmp.Or(who, &nobody)
	return b.render(b.variantFor(who.Locale), c, who)
}

// Sample returns what a stand-in recipient gets on c in the default locale. It fails
// for what would fail in some locale whoever the recipient is.
func (b *Bound) Sample(c channel.Name) (*Rendered, error) {
	var sample *Rendered
	cost := 0
	for _, v := range b.template.variants {
		r, err := b.render(v, c, nil)
		if err != nil {
			return nil, err
		}
		// Past this, a locale's faults are left for its readers' targets to show.
		if sample, cost = cmp.Or(sample, r), cost+r.Cost; cost > maxSampleCost {
			break
		}
	}
	return sample, nil
}

func (b *Bound) variantFor(name string) *variant {
	if name == "" || len(b.template.variants) == 1 {
		return b.template.variants[0]
	}
	v := b.variants[name]
	if v == nil {
		v = b.template.variantFor(name)
		b.variants[name] = v
	}
	return v
}

// render takes nil for a stand-in.
func (b *Bound) render(v *variant, c channel.Name, who *Recipient) (*Rendered, error) {
	m := message{layer: v.channels[c]}
	if m.layer == nil {
		return nil, fault.Field("channels", RenderFailed, "%q is not a channel", input.Excerpt(string(c)))
	}
	if known, ok := b.common[m.layer]; ok {
		return known.rendered, known.err
	}
	b.reader, b.renderer.Recipient, b.renderer.Work = reader{who: who}, nil, 0
	if who != nil {
		b.renderer.Recipient = &b.reader
	}
	var result outcome
	personal := false
	for i, f := range m.layer.fields {
		if f != nil && result.err == nil {
			var looked bool
			m.texts[i], looked, result.err = b.renderField(fieldFor{f, m.layer.destination(i)})
			personal = personal || looked
		}
	}
	if result.err == nil {
		result.rendered = b.intern(c, m)
	}
	if !personal {
		b.common[m.layer] = result
	}
	return result.rendered, result.err
}

func (l *layer) destination(field int) liquid.Destination {
	switch {
	case field == urlField:
		return liquid.URL
	case field == bodyField && l.format == inbox.HTML:
		return liquid.HTML
	case field == bodyField && l.format == inbox.Markdown:
		return liquid.Markdown
	default:
		return liquid.Literal
	}
}

func (b *Bound) renderField(f fieldFor) (text string, personal bool, err error) {
	r := &b.renderer
	before := r.Work
	// It is charged again, so that no limit depends on who was rendered before.
	if known, ok := b.commonFields[f]; ok && before+known.work <= liquid.MaxWork {
		r.Work += known.work
		return known.text, false, nil
	}
	if text, personal, err = f.field.render(r, f.to); err == nil && !personal {
		b.commonFields[f] = commonField{text, r.Work - before}
	}
	return text, personal, err
}

// intern returns the one Rendered of a message.
func (b *Bound) intern(c channel.Name, m message) *Rendered {
	if known := b.results[m]; known != nil {
		return known
	}
	r := &Rendered{
		Title: m.texts[titleField], Body: m.texts[bodyField], Format: m.layer.format, URL: m.texts[urlField],
		Options: m.layer.options, Cost: 1 + b.renderer.Work/1000,
	}
	r.Options.Choice(c).Params = input.Object(m.texts[paramsField])
	r.Options.MQ.Payload, r.Options.IM.Custom = input.Value(m.texts[payloadField]), input.Object(m.texts[customField])

	const overhead = 800
	if b.remembered > maxRemembered {
		clear(b.results)
		b.remembered = 0
	}
	b.results[m] = r
	b.remembered += overhead
	for _, text := range m.texts {
		b.remembered += len(text)
	}
	return r
}
