package liquid

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/input"
)

// Object is a JSON object whose members keep their order. It knows its path, to
// name what is missing from it.
type Object struct {
	at      *place
	members []member
	byName  map[string]any // once there are too many to search
	unread  input.Object
}

type member struct {
	name  string
	value any
}

const searchedMembers = 12

// NewObject returns an empty object that errors call name.
func NewObject(name string) *Object {
	return &Object{at: &place{name: name}, members: make([]member, 0, searchedMembers)}
}

// ParseObject reads an object that errors call name.
func ParseObject(name string, source input.Object) (*Object, error) {
	o := &Object{at: &place{name: name}, unread: source}
	return o, o.read()
}

// AddText adds a member, unless it is empty.
func (o *Object) AddText(name, value string) {
	if value != "" {
		o.add(name, text{s: value})
	}
}

// AddObject adds a member and returns it. Its source is read only if it is used.
func (o *Object) AddObject(name string, source input.Object) *Object {
	child := &Object{at: o.at.child(key{name: name}), unread: source}
	o.add(name, child)
	return child
}

func (o *Object) add(name string, value any) {
	o.members = append(o.members, member{name, value})
	if o.byName != nil {
		o.byName[name] = value
	} else if len(o.members) > searchedMembers {
		o.byName = make(map[string]any, 2*searchedMembers)
		for _, m := range o.members {
			o.byName[m.name] = m.value
		}
	}
}

func (o *Object) get(name string) any {
	if o.byName != nil {
		return o.byName[name]
	}
	for i := range o.members {
		if o.members[i].name == name {
			return o.members[i].value
		}
	}
	return nil
}

// opened returns o with its members read.
func (r *Renderer) opened(o *Object) *Object {
	if o.unread != "" && r.spend(3*scanWork*len(o.unread)) && o.read() != nil {
		r.fail("%s is not a JSON object", o.at)
	}
	return o
}

func (o *Object) read() error {
	if o.unread == "" {
		return nil
	}
	dec := jsontext.NewDecoder(strings.NewReader(string(o.unread)))
	o.unread = ""
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	return o.readMembers(dec)
}

func (o *Object) readMembers(dec *jsontext.Decoder) error {
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		name := token.String()
		value, err := readValue(dec, o.at, key{name: name})
		if err != nil {
			return err
		}
		o.add(name, value)
	}
}

func readValue(dec *jsontext.Decoder, parent *place, k key) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return text{s: token.String()}, nil
	case '0':
		return number(token.String()), nil
	case 'n':
		return missing{parent.child(k)}, nil
	case '{':
		o := &Object{at: parent.child(k)}
		return o, o.readMembers(dec)
	case '[':
		var items []any
		for at := parent.child(k); dec.PeekKind() != ']'; {
			item, err := readValue(dec, at, key{index: len(items)})
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		_, err = dec.ReadToken()
		return items, err
	default:
		return token.Bool(), nil
	}
}

// appendJSON writes v as JSON. What is missing inside it is null.
func (r *Renderer) appendJSON(b []byte, v any) []byte {
	if !r.spend(stepWork) || !r.fits(len(b)) {
		return b
	}
	switch v := v.(type) {
	case missing, nothing:
		return append(b, "null"...)
	case text:
		if r.fits(len(v.s)) && r.spend(scanWork*len(v.s)) {
			b, _ = jsontext.AppendQuote(b, v.s) // every text is valid UTF-8
		}
		return b
	case []any, span:
		b = append(b, '[')
		for i, item := range r.list(v) {
			b = r.appendJSON(comma(b, i), item)
		}
		return append(b, ']')
	case *Object:
		b = append(b, '{')
		for i, m := range r.opened(v).members {
			b = r.appendJSON(append(r.appendJSON(comma(b, i), text{s: m.name}), ':'), m.value)
		}
		return append(b, '}')
	default:
		return append(b, r.text(v).s...)
	}
}

func comma(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ',')
	}
	return b
}
