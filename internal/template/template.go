// Package template keeps versioned templates, and renders them for a channel and a
// recipient.
package template

import (
	"maps"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Template is one version, compiled. It is safe for concurrent use.
type Template struct {
	Key     string
	Version int

	// variants has the default first, and then the locales in order of name.
	variants []*variant
	byLocale map[locale]*variant
	personal map[channel.Name]bool
	// channels are those that the definition has something special for.
	channels []channel.Name
	size     int // of the definition
	now      func() time.Time
}

// variant is what the readers of one locale get, with all that it inherits.
type variant struct {
	locale   string // as written; empty for the default
	channels map[channel.Name]*layer
}

// Personal reports whether the result on c can differ between recipients.
func (t *Template) Personal(c channel.Name) bool { return t.personal[c] }

func compile(d *Definition) (*Template, error) {
	err := fault.First(input.Chars("description", d.Description, maxDescription), input.Count("locales", len(d.Locales), maxLocales))
	if err != nil {
		return nil, err
	}
	fallback, err := compileVariant("", &d.Variant)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(d.Locales))
	locales, err := compileLocales(names, d.Locales)
	if err != nil {
		return nil, err
	}

	t := &Template{byLocale: map[locale]*variant{}, personal: map[channel.Name]bool{}}
	t.add("", nil, fallback)
	for _, name := range names {
		candidates := fallbacks(name)
		var inherited []layers
		for _, l := range candidates {
			if found, ok := locales[l]; ok && l.includes(candidates[0]) {
				inherited = append(inherited, found)
			}
		}
		t.byLocale[candidates[0]] = t.add(name, inherited, fallback)
	}
	return t, t.check()
}

func compileLocales(names []string, variants map[string]Variant) (_ map[locale]layers, err error) {
	locales := map[locale]layers{}
	for _, name := range names {
		path, candidates := "locales."+input.Excerpt(name), fallbacks(name)
		if len(candidates) == 0 {
			return nil, badLocale(path)
		}
		if _, taken := locales[candidates[0]]; taken {
			return nil, fault.Field(path, "invalid_value", "is the same locale as another of this template; keep one")
		}
		if locales[candidates[0]], err = compileVariant(path+".", new(variants[name])); err != nil {
			return nil, err
		}
	}
	return locales, nil
}

func (t *Template) add(name string, locales []layers, fallback layers) *variant {
	v := &variant{locale: name, channels: map[channel.Name]*layer{}}
	for _, c := range channel.Names() {
		l := resolve(c, locales, fallback)
		v.channels[c], t.personal[c] = l, name != "" || l.personal()
		overridden := fallback.special[c] != nil || slices.ContainsFunc(locales, func(l layers) bool { return l.special[c] != nil })
		if (overridden || !isZero(&l.options) || (c == channel.Inbox && l.hasText())) && !slices.Contains(t.channels, c) {
			t.channels = append(t.channels, c)
		}
	}
	t.variants = append(t.variants, v)
	return v
}

// check refuses what no send could use.
func (t *Template) check() error {
	for _, l := range t.variants[0].channels {
		if l.hasText() || !isZero(&l.options) {
			return nil
		}
	}
	return fault.Field("title", "required", "give a title, a body or a channel's options, outside locales, for those whom no locale suits")
}

// variantFor returns the variant that suits a reader's locale best.
func (t *Template) variantFor(name string) *variant {
	for _, l := range fallbacks(name) {
		if v := t.byLocale[l]; v != nil {
			return v
		}
	}
	return t.variants[0]
}
