package channel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// members are settings by name, as their type writes them.
type members map[string]jsontext.Value

// text returns a setting such as "secret", or an entry of one such as "headers.Authorization".
func (m members) text(path string) (text string) {
	name, entry, nested := strings.Cut(path, ".")
	if nested {
		return m.entries(name)[entry]
	}
	_ = json.Unmarshal(m[name], &text) // an absent one is empty
	return text
}

func (m members) entries(name string) map[string]string {
	entries := map[string]string{}
	_ = json.Unmarshal(m[name], &entries) // an absent one is empty
	return entries
}

func (m members) set(path, text string) (err error) {
	var value any = text
	name, entry, nested := strings.Cut(path, ".")
	if nested {
		entries := m.entries(name)
		entries[entry], value = text, entries
	}
	m[name], err = json.Marshal(value, json.Deterministic(true))
	return err
}

// reading is settings with their secrets, and as they are shown.
type reading struct {
	whole, shown members
}

func (t Type) read(settings input.Object) (reading, error) {
	decoded, err := t.decode(settings)
	if err != nil {
		return reading{}, err
	}
	return newReading(decoded)
}

func newReading(decoded any) (r reading, err error) {
	write := func(into *members, options ...json.Options) error {
		text, err := json.Marshal(decoded, append(options, json.Deterministic(true))...)
		return fault.First(err, json.Unmarshal(text, into))
	}
	err = fault.First(write(&r.whole), write(&r.shown, json.WithMarshalers(new(Opened).hiding())))
	return r, err
}

// hidden lists what is not shown in full.
func (t Type) hidden(r reading) (paths []string) {
	for _, s := range t.Settings {
		switch s.Kind {
		case kindSecret, kindURL:
			paths = append(paths, s.Name)
		case kindSecrets:
			for _, entry := range slices.Sorted(maps.Keys(r.whole.entries(s.Name))) {
				paths = append(paths, s.Name+"."+entry)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return r.whole.text(path) == r.shown.text(path) })
}

// Keep returns next with some of what is hidden in stored. It refuses if that would then
// be sent elsewhere, since whoever may edit a provider could read its secrets that way.
func (t Type) Keep(stored, next input.Object, paths []string) (input.Object, error) {
	was, err := t.read(stored)
	if err != nil {
		return "", err
	}
	asked, err := t.read(next)
	if err != nil {
		return "", err
	}
	hidden := t.hidden(was)
	for i, path := range paths {
		field, given := fmt.Sprintf("keep[%d]", i), asked.whole.text(path)
		switch {
		case !slices.Contains(hidden, path) || slices.Contains(paths[:i], path):
			return "", fault.Field(field, "invalid_value", "must be one of the provider's hidden settings, %q, and each only once", hidden)
		case given != "" && given != was.shown.text(path):
			return "", fault.Field(field, "invalid_value", "names %s, which settings gives anew; keep it or give it", path)
		}
		if err := asked.whole.set(path, was.whole.text(path)); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(asked.whole, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	now, err := t.read(input.Object(text))
	return input.Object(text), fault.First(err, t.sameDestination(was, now))
}

func (t Type) sameDestination(was, now reading) error {
	for _, s := range t.Settings {
		before, after := was.whole[s.Name], now.whole[s.Name]
		if s.Kind == kindSecrets { // one of them may be replaced while the others are kept
			before, after = was.shown[s.Name], now.shown[s.Name]
		}
		if s.Destination && canonical(before) != canonical(after) {
			return DestinationChanged("settings." + s.Name)
		}
	}
	return nil
}

func canonical(value jsontext.Value) input.Object {
	wrapped := input.Object(`{"":` + cmp.Or(string(value), "null") + "}")
	text, _ := wrapped.Canonical() // it has just been written as JSON
	return cmp.Or(text, wrapped)
}

// DestinationChanged is the fault for a change that would send a kept secret elsewhere.
func DestinationChanged(field string) error {
	return fault.Field(field, "destination_changed", "has changed, and decides where the secrets go; give them again instead of keeping them")
}
