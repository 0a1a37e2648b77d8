package liquid

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/osteele/liquid/values"

	"github.com/notifyhub/notifyhub/internal/input"
)

// value is what the library computes with. It implements values.Value.
type value struct {
	r *Renderer
	// v is what JSON holds, a markup, a vacant or a values.Range.
	v any
	// at is the path, such as data.order.no. With a path, nil is missing.
	at string
	// guess says that it came from a stand-in.
	guess bool
}

// vacant is empty or blank, as the characters that a text may have and still equal it.
type vacant string

const (
	placeholder = "[…]"
	anyIndex    = "[*]" // in a path, once a filter may have moved the items
)

func (r *Renderer) wrap(v any, at string) *value {
	switch v := v.(type) {
	case *value:
		return v
	case int:
		return &value{r: r, v: json.Number(strconv.Itoa(v)), at: at}
	}
	return &value{r: r, v: v, at: at}
}

// filtered wraps what a filter is given, and charges for the call.
func (r *Renderer) filtered(v any) *value {
	r.spend(3 * stepWork)
	return r.wrap(v, "")
}

func (r *Renderer) load(o operand) *value {
	r.line = o.line
	switch o.variable {
	case "":
		return r.wrap(o.constant, "")
	case "recipient":
		if r.personal = true; r.Recipient == nil {
			return &value{r, "[recipient]", o.variable, true}
		}
		return r.wrap(r.Recipient.Fields(), o.variable)
	}
	r.spend(len(o.variable) * byteWork)
	switch v := r.bindings[binding(o.variable)].(type) {
	case nil:
		return r.wrap(r.Data[o.variable], "data."+input.Excerpt(o.variable))
	case string: // only capture binds one
		r.spend(len(v))
		return &value{r, markup(v), o.variable, strings.Contains(v, guessMark)}
	default:
		return r.wrap(v, o.variable)
	}
}

func is[T any](v *value) bool {
	_, ok := v.v.(T)
	return ok
}

func (v *value) missing() bool { return v.v == nil && v.at != "" }

// need returns what v holds, and fails if it is missing.
func (v *value) need() any {
	if v.missing() {
		panic(Error{Message: "is missing", Missing: v.at})
	}
	return v.v
}

// decides is called when v chooses a way through the template.
func (v *value) decides() *value {
	v.r.doubt = v.r.doubt || v.guess
	return v
}

func (v *value) Interface() any { return v }
func (v *value) Test() bool     { return v.decides().v != nil && v.v != false }

func (v *value) Int() int {
	n, err := strconv.ParseInt(v.decides().text(), 10, 48)
	check(err == nil, "a count, an index or the end of a range must be an integer")
	return int(n)
}

func (v *value) PropertyValue(key values.Value) values.Value { return v.IndexValue(key) }

func (v *value) IndexValue(key values.Value) values.Value {
	if p, isRoot := v.v.(*Program); isRoot {
		v.r.spend(stepWork)
		return v.r.load(p.operands[key.Int()])
	}
	return v.member(v.r.wrap(key.Interface(), ""))
}

func (v *value) member(key *value) *value {
	if key.missing() {
		return key
	}
	name := key.text()
	v.r.spend(stepWork + len(v.at) + 4*len(name))
	m := &value{v.r, nil, v.at + "." + input.Excerpt(name), v.guess || key.guess}
	index, err := strconv.Atoi(name)
	switch held := v.v.(type) {
	case map[string]any:
		if unread, ok := held[name].(json.RawMessage); ok {
			v.r.spend(len(unread) * 3 * byteWork)
			held[name], err = ParseObject(input.Object(unread))
			check(err == nil, m.at+" is not a JSON object")
		}
		m.v = v.r.wrap(held[name], "").v
	case []any, values.Range:
		list := v.items()
		if end, ok := map[string]int{"first": 0, "last": -1}[name]; ok {
			index, err = end, nil
		}
		if index < 0 {
			index += list.Len()
		}
		if err == nil && index >= 0 && !key.guess {
			return list.at(index)
		}
	}
	if name == "size" && !is[map[string]any](v) && v.v != nil {
		m.v = v.r.wrap(v.size(), "").v
	}
	if m.guess && m.v == nil {
		m.v = "[" + strings.Trim(input.Excerpt(name), "[]") + "]"
	}
	return m
}

func (v *value) size() int {
	switch held := v.v.(type) {
	case map[string]any:
		return len(held)
	case []any, values.Range:
		return v.items().Len()
	}
	s := v.text()
	v.r.spend(2 * len(s))
	return utf8.RuneCountInString(s)
}

// sequence is what the library's for runs over.
type sequence struct {
	of     *value
	length int
	item   func(int) any
}

func (s sequence) Len() int        { return s.length }
func (s sequence) Index(i int) any { return s.at(i) }

func (s sequence) at(i int) *value {
	s.of.r.spend(stepWork*3/2 + len(s.of.at))
	item := &value{s.of.r, nil, cmp.Or(s.of.at, "list"), s.of.guess}
	if !strings.Contains(item.at, anyIndex) {
		item.at += "[" + strconv.Itoa(i) + "]"
	}
	if i < s.length {
		item.v = item.r.wrap(s.item(i), "").v
	} else if item.guess {
		item.v = placeholder
	}
	return item
}

// items are those of a list, or an object's pairs in order of name.
func (v *value) items() sequence {
	switch held := v.decides().need().(type) {
	case []any:
		return sequence{v, len(held), func(i int) any { return held[i] }}
	case values.Range:
		return sequence{v, max(held.Len(), 0), held.Index}
	case map[string]any:
		for name := range held {
			v.r.spend(2*stepWork + len(name))
		}
		names := slices.Sorted(maps.Keys(held))
		return sequence{v, len(held), func(i int) any { return []any{names[i], v.member(v.r.wrap(names[i], "")).v} }}
	}
	panic(Error{Message: cmp.Or(v.at, "a value") + " is not a list"})
}

// each yields the items of v.
func (v *value) each(yield func(*value) bool) {
	for list, i := v.items(), 0; i < list.length && yield(list.at(i)); {
		i++
	}
}

// text is v as it prints.
func (v *value) text() string {
	switch held := v.need().(type) {
	case string:
		return held
	case json.Number:
		return string(held)
	case markup:
		v.r.spend(len(held) * byteWork)
		return unmarked.Replace(string(held))
	case bool:
		return strconv.FormatBool(held)
	case nil, vacant:
		return ""
	case []any, values.Range:
		var out strings.Builder
		for item := range v.each {
			s := item.text()
			v.r.spend(len(s) * byteWork)
			out.WriteString(s)
		}
		return out.String()
	}
	panic(Error{Message: v.at + " is an object; print one of its members, or use the filter json"})
}

// weigh charges for every byte of v, however deep, and for every value in it.
func (r *Renderer) weigh(v any, perByte int) {
	r.spend(16 * perByte)
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			r.weigh(item, perByte)
		}
	case map[string]any:
		for name, member := range v {
			r.spend(len(name) * perByte)
			r.weigh(member, perByte)
		}
	default:
		if held := reflect.ValueOf(v); held.Kind() == reflect.String || held.Kind() == reflect.Slice {
			r.spend(held.Len() * perByte)
		}
	}
}

func (v *value) scalar() bool { return is[string](v) || is[markup](v) || is[json.Number](v) }

func (v *value) operands(other values.Value) (a, b *value) {
	return v.decides(), v.r.wrap(other.Interface(), "").decides()
}

func (v *value) Equal(other values.Value) bool {
	a, b := v.operands(other)
	if is[vacant](a) {
		a, b = b, a
	}
	if blanks, ok := b.v.(vacant); ok {
		if a.scalar() {
			v.r.weigh(a.v, 2)
			return strings.Trim(a.text(), string(blanks)) == ""
		}
		return (blanks != "" && !a.Test()) || (a.Test() && a.size() == 0)
	}
	if a.scalar() && b.scalar() {
		order, ok := compare(a, b)
		return ok && order == 0
	}
	if a.v != nil && b.v != nil {
		v.r.weigh(a.v, byteWork)
	}
	return values.Equal(a.v, b.v)
}

func (v *value) Less(other values.Value) bool { return order(v.operands(other)) < 0 }

func order(a, b *value) int {
	order, ok := compare(a, b)
	check(ok, "only two numbers or two texts can be ordered")
	return order
}

func (v *value) Contains(other values.Value) bool {
	whole, part := v.operands(other)
	if whole.v == nil || part.v == nil {
		return false
	}
	if members, ok := whole.v.(map[string]any); ok {
		v.r.weigh(part.v, 1)
		_, has := members[part.text()]
		return has
	}
	if whole.scalar() {
		return v.r.search(whole.text(), part.text()) > 0
	}
	for item := range whole.each {
		if item.Equal(part) {
			return true
		}
	}
	return false
}

// search counts a part in s. At worst, that compares a long part again and again.
func (r *Renderer) search(s, part string) int {
	r.spend(len(s) * (4 + len(part)/64))
	return strings.Count(s, part)
}
