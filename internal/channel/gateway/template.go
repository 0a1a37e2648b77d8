package gateway

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// text is a string of the settings, cut at its placeholders. What those give is
// never searched for placeholders again.
type text []placeholder

// value keeps the type of a placeholder that stands alone.
func (t text) value(s *source) any {
	if len(t) == 1 {
		return t[0](s)
	}
	return t.string(s)
}

func (t text) string(s *source) string {
	var joined strings.Builder
	for _, part := range t {
		switch value := part(s).(type) {
		case string:
			joined.WriteString(value)
		default:
			s.note(json.MarshalWrite(&joined, value))
		}
	}
	return joined.String()
}

// fields is a form or a query.
type fields map[string][]text

func (f fields) encode(s *source) string {
	values := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for _, t := range f[name] {
			values.Add(name, t.string(s))
		}
	}
	return values.Encode()
}

// document is a JSON body. Values reach it only through an encoder, so no text can
// change its shape.
type document []token

// token is text if that is set, and otherwise fixed.
type token struct {
	fixed jsontext.Token
	text  text
}

func (d document) encode(s *source) []byte {
	var body bytes.Buffer
	enc := jsontext.NewEncoder(&body)
	for _, t := range d {
		if t.text != nil {
			s.note(json.MarshalEncode(enc, t.text.value(s)))
		} else {
			s.note(enc.WriteToken(t.fixed))
		}
	}
	return bytes.TrimSpace(body.Bytes())
}

// compiler reads the settings that may hold placeholders.
type compiler struct {
	secrets map[string]channel.Secret
	used    []string
	// err is the first fault found.
	err error
}

func (c *compiler) refuse(field, format string, args ...any) {
	c.err = fault.First(c.err, fault.Field(field, "invalid_value", format, args...))
}

// fixed refuses placeholders in a part of a setting.
func (c *compiler) fixed(field, part, written string) {
	if strings.Contains(written, "{{") {
		c.refuse(field, "cannot have a placeholder in %s", part)
	}
}

func (c *compiler) text(field, written string) (t text) {
	for written != "" {
		literal, rest, opened := strings.Cut(written, "{{")
		if literal != "" {
			t = append(t, constant(literal))
		}
		name, rest, closed := strings.Cut(rest, "}}")
		if closed {
			t = append(t, c.placeholder(field, strings.TrimSpace(name)))
		} else if opened {
			c.refuse(field, "has a {{ without its }}")
		}
		written = rest
	}
	return t
}

func constant(value string) placeholder { return func(*source) any { return value } }

func (c *compiler) placeholder(field, name string) placeholder {
	c.used = append(c.used, name)
	switch family, member, _ := strings.Cut(name, "."); {
	case placeholders[name] != nil:
		return placeholders[name]
	case family == "params" && member != "":
		return func(s *source) any { return s.param(s.params(), member) }
	case family == "secrets" && c.secrets[member] != "":
		return constant(string(c.secrets[member]))
	}
	c.refuse(field, "has the unknown placeholder %q; use params.<name>, secrets.<a name in secrets>, or one of %s",
		input.Excerpt(name), strings.Join(slices.Sorted(maps.Keys(placeholders)), ", "))
	return nil
}

func (c *compiler) fields(field string, values url.Values) fields {
	f := fields{}
	for name, list := range values {
		c.fixed(field, "a name", name)
		for _, written := range list {
			f[name] = append(f[name], c.text(field, written))
		}
	}
	return f
}

func (c *compiler) document(field string, written input.Value) (d document) {
	for dec := jsontext.NewDecoder(strings.NewReader(string(written))); ; {
		next, err := dec.ReadToken()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				c.refuse(field, "must be JSON")
			}
			return d
		}
		t := token{fixed: next.Clone()}
		if within, n := dec.StackIndex(dec.StackDepth()); within == '{' && n%2 == 1 {
			c.fixed(field, "a name", next.String())
		} else if next.Kind() == '"' {
			t.text = c.text(field, next.String())
		}
		d = append(d, t)
	}
}
