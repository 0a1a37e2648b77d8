package template

import (
	"cmp"
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
)

// The fields of a message that hold Liquid.
const (
	titleField = iota
	bodyField
	urlField
	paramsField
	payloadField
	customField
	fieldCount
)

// layer is what one level of a definition sets for one channel.
type layer struct {
	fields  [fieldCount]*field
	format  inbox.Format
	options channel.Options
}

// layers is a Variant, compiled: its own wording, and its channels' overrides.
type layers struct{ general, special map[channel.Name]*layer }

// compileVariant names fields after prefix, which is empty or ends in a dot.
func compileVariant(prefix string, v *Variant) (l layers, err error) {
	l.special = map[channel.Name]*layer{}
	if l.general, err = compileWording(prefix, &v.Wording, channel.Names()...); err != nil {
		return l, err
	}
	for _, c := range slices.Sorted(maps.Keys(v.Channels)) {
		path := prefix + "channels." + input.Excerpt(string(c))
		if err := fault.First(input.Required(path, c), input.OneOf(path, c, channel.Names()...)); err != nil {
			return l, err
		}
		if l.special[c], err = compileOverride(path, c, v.Channels[c]); err != nil {
			return l, err
		}
	}
	return l, nil
}

func compileOverride(path string, c channel.Name, o Override) (*layer, error) {
	for _, other := range channel.Names() {
		if other != c && !isZero(new(optionsFor(&o.Options, other))) {
			return nil, fault.Field(path+".options."+string(other), "invalid_value", "has no effect on %s; move it to channels.%s", c, other)
		}
	}
	switch {
	case c == channel.Inbox && !isZero(&o.Choice):
		return nil, fault.Field(path, "invalid_value", "takes no provider, templates or params")
	case c != channel.SMS && o.ParamOrder != nil:
		return nil, fault.Field(path+".param_order", "invalid_value", "is for sms only")
	}
	// Whatever the template's format, nobody writes markup for a channel that shows none.
	if o.Body != nil && (c == channel.SMS || c == channel.JPush || c == channel.IM) {
		o.Format = cmp.Or(o.Format, inbox.Text)
	}
	layers, err := compileWording(path+".", &o.Wording, c)
	if err != nil {
		return nil, err
	}
	direct := new(layer)
	*direct.options.Choice(c), direct.options.SMS.ParamOrder = o.Choice, o.ParamOrder
	err = direct.compileOptions(path, c)
	return merge(direct, layers[c]), err
}

func compileWording(prefix string, w *Wording, channels ...channel.Name) (_ map[channel.Name]*layer, err error) {
	shared := layer{format: w.Format}
	if err := input.OneOf(prefix+"format", w.Format, inbox.Formats()...); err != nil {
		return nil, err
	}
	names := [...]string{titleField: "title", bodyField: "body", urlField: "url"}
	for i, source := range [...]*string{titleField: w.Title, bodyField: w.Body, urlField: w.URL} {
		if source == nil {
			continue
		}
		if shared.fields[i], err = compileField(prefix+names[i], *source); err != nil {
			return nil, err
		}
	}
	layers := map[channel.Name]*layer{}
	for _, c := range channels {
		l := shared
		l.options, layers[c] = optionsFor(&w.Options, c), &l
		if err := l.compileOptions(prefix+"options."+string(c), c); err != nil {
			return nil, err
		}
	}
	return layers, nil
}

func (l *layer) compileOptions(path string, c channel.Name) (err error) {
	o := &l.options
	if _, err := (&channel.Message{Options: *o}).Params(c); err != nil {
		return fault.Field(path+".params", "wrong_type", "must hold only strings and numbers")
	}
	names := [...]string{paramsField: "params", payloadField: "payload", customField: "custom"}
	for i, source := range [...]string{paramsField: string(o.Choice(c).Params), payloadField: string(o.MQ.Payload), customField: string(o.IM.Custom)} {
		if source != "" && err == nil {
			l.fields[i], err = compileJSON(path+"."+names[i], source)
		}
	}
	return err
}

// merge takes each field from the first layer that sets it. Layers may be nil.
func merge(strongestFirst ...*layer) *layer {
	merged := new(layer)
	for _, l := range strongestFirst {
		if l == nil {
			continue
		}
		for i, f := range l.fields {
			merged.fields[i] = cmp.Or(merged.fields[i], f)
		}
		merged.format = cmp.Or(merged.format, l.format)
		merged.options.Inherit(&l.options)
	}
	return merged
}

// resolve returns what a channel gets from some locales, the closest first, and the
// default. A reader's language counts for more than a channel's wording.
func resolve(c channel.Name, locales []layers, fallback layers) *layer {
	var special, general []*layer
	for _, l := range locales {
		special, general = append(special, l.special[c]), append(general, l.general[c])
	}
	own, translated, forChannel := merge(special...), merge(general...), merge(fallback.special[c])
	// A format that came with the channel's body does not describe the locale's general one.
	if own.fields[bodyField] == nil && translated.fields[bodyField] != nil && forChannel.fields[bodyField] != nil {
		forChannel.format = ""
	}
	l := merge(own, translated, forChannel, fallback.general[c])
	l.format = cmp.Or(l.format, inbox.Text)
	return l
}

func (l *layer) personal() bool {
	return slices.ContainsFunc(l.fields[:], func(f *field) bool { return f != nil && f.personal() })
}

// hasText reports whether there is a title or a body.
func (l *layer) hasText() bool { return l.fields[titleField] != nil || l.fields[bodyField] != nil }
