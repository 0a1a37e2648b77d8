package liquid

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/notifyhub/notifyhub/internal/input"
)

// A value is a bool, a text, a number, a []any, an *Object or one of these.
type (
	// missing is what an absent or null variable yields. It passes through filters and
	// assignments, and is an error only where something has to be made of it.
	missing struct{ at *place }
	// unknown is whatever depends on a stand-in recipient. It prints as shown.
	unknown struct{ shown text }
	// nothing is one of the words nil, empty and blank.
	nothing string
	// span is a range of integers. It is never made a list for a loop.
	span struct{ first, length int }
	// turn is the variable forloop.
	turn struct {
		index, length int
		parent        any
	}
)

func placeholder(name string) unknown { return unknown{text{s: "[" + name + "]"}} }

// resembling returns an unknown that prints like v, or else like u.
func (u unknown) resembling(v any) unknown {
	switch v := v.(type) {
	case text:
		return unknown{v}
	case number:
		return unknown{text{s: string(v)}}
	case unknown:
		return v
	default:
		return u
	}
}

// place is where a value lies, or would lie.
type place struct {
	parent *place
	name   string // empty for an item of a list
	index  int
}

func (p *place) String() string {
	switch {
	case p.parent == nil:
		return input.Excerpt(p.name)
	case p.name == "":
		return p.parent.String() + "[" + strconv.Itoa(p.index) + "]"
	default:
		return p.parent.String() + "." + input.Excerpt(p.name)
	}
}

// key is a step into a value: a name, or else an index.
type key struct {
	name    string
	index   int
	indexed bool
}

func (p *place) child(k key) *place { return &place{p, k.name, k.index} }

// member returns what lies under a key, or nil.
func (r *Renderer) member(v any, k key) any {
	switch v := v.(type) {
	case *Object:
		if k.indexed {
			k.name = strconv.Itoa(k.index)
		}
		// It has no size here, or a missing member of that name would print a number.
		return r.opened(v).get(k.name)
	case *turn:
		return v.member(k.name)
	case []any:
		if i, ok := k.position(len(v)); ok {
			return v[i]
		}
	case span:
		if i, ok := k.position(v.length); ok {
			return integer(v.first + i)
		}
	}
	if k.name == "size" {
		if n, ok := r.size(v); ok {
			return integer(n)
		}
	}
	return nil
}

// position is where a key points in a list of n items.
func (k key) position(n int) (i int, ok bool) {
	switch {
	case k.name == "first":
	case k.name == "last":
		i = n - 1
	case !k.indexed:
		return 0, false
	case k.index < 0:
		i = n + k.index
	default:
		i = k.index
	}
	return i, i >= 0 && i < n
}

func (t *turn) member(name string) any {
	switch name {
	case "index":
		return integer(t.index + 1)
	case "index0":
		return integer(t.index)
	case "rindex":
		return integer(t.length - t.index)
	case "rindex0":
		return integer(t.length - t.index - 1)
	case "first":
		return t.index == 0
	case "last":
		return t.index == t.length-1
	case "length":
		return integer(t.length)
	case "parentloop":
		return t.parent
	default:
		return nil
	}
}

func (r *Renderer) size(v any) (n int, ok bool) {
	switch v := v.(type) {
	case text:
		r.spend(2 * len(v.s))
		return utf8.RuneCountInString(v.s), true
	case []any:
		return len(v), true
	case span:
		return v.length, true
	case *Object:
		return len(r.opened(v).members), true
	default:
		return 0, false
	}
}

func truthy(v any) bool {
	switch v := v.(type) {
	case bool:
		return v
	case missing, nothing:
		return false
	default:
		return true
	}
}

func isUnknown(v any) bool {
	_, ok := v.(unknown)
	return ok
}

func isMissing(v any) bool {
	_, ok := v.(missing)
	return ok
}

// is reports whether v is nil, empty or blank. Each includes those before it.
func (r *Renderer) is(v any, word nothing) bool {
	switch v := v.(type) {
	case missing, nothing:
		return true
	case bool:
		return !v && word == "blank"
	case text:
		return (word != "nil" && v.s == "") || (word == "blank" && r.spend(2*len(v.s)) && strings.TrimSpace(v.s) == "")
	default:
		n, ok := r.size(v)
		return ok && n == 0 && word != "nil"
	}
}

func (r *Renderer) equal(a, b any) bool {
	if !r.spend(stepWork) {
		return false
	}
	if word, ok := b.(nothing); ok {
		return r.is(a, word)
	}
	switch a := a.(type) {
	case nothing:
		return r.is(b, a)
	case missing:
		return isMissing(b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, r.equal)
	case *Object:
		b, ok := b.(*Object)
		return ok && len(r.opened(a).members) == len(r.opened(b).members) &&
			!slices.ContainsFunc(a.members, func(m member) bool { return !r.spend(len(m.name)) || !r.equal(m.value, b.get(m.name)) })
	case text, number:
		order, ok := r.compare(a, b)
		return ok && order == 0
	default:
		return a == b
	}
}

// compare orders two texts, or two numbers. A text beside a number is read as one,
// since many callers cannot choose how their database's numbers are written.
func (r *Renderer) compare(a, b any) (order int, ok bool) {
	if a, ok := a.(text); ok {
		if b, ok := b.(text); ok {
			r.spend(min(len(a.s), len(b.s)) / 8)
			return strings.Compare(a.s, b.s), true
		}
	}
	return r.compareNumbers(numeral(a), numeral(b))
}

func (r *Renderer) contains(whole, part any) bool {
	if isMissing(part) {
		return false
	}
	switch whole := whole.(type) {
	case text:
		return r.index(whole.s, r.text(part).s) >= 0
	case []any, span:
		return slices.ContainsFunc(r.list(whole), func(item any) bool { return r.equal(item, part) })
	case *Object:
		name := r.text(part).s
		return r.spend(len(name)) && r.opened(whole).get(name) != nil
	default:
		return false
	}
}

// list returns the items of v. Anything but a list is its own only item.
func (r *Renderer) list(v any) []any {
	switch v := v.(type) {
	case []any:
		return v
	case nothing:
		return nil
	case span:
		if !r.allocateList(v.length) || !r.allocate(2*v.length*itemBytes) {
			return nil
		}
		items := make([]any, v.length)
		for i := range items {
			items[i] = integer(v.first + i)
		}
		return items
	default:
		return []any{v}
	}
}

// text returns v as it prints.
func (r *Renderer) text(v any) text {
	switch v := v.(type) {
	case text:
		return v
	case number:
		return text{s: string(v)}
	case bool:
		return text{s: strconv.FormatBool(v)}
	case unknown:
		r.guesses++
		return v.shown
	case missing:
		r.need(v)
	case []any, span:
		return r.join(r.list(v), text{})
	case *Object:
		r.fail("%s is an object; name one of its members, or use the filter json", v.at)
	case *turn:
		r.fail("forloop is an object; name one of its members")
	}
	return text{}
}
