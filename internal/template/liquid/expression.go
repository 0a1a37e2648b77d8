package liquid

import (
	"cmp"
	"slices"
	"strconv"
)

// expression yields a value, which is never nil.
type expression interface{ evaluate(r *Renderer) any }

type literal struct{ value any }

func (l literal) evaluate(*Renderer) any { return l.value }

// variable is a name and the steps into its value.
type variable struct {
	name  string
	slot  int
	steps []step
}

// step has a key, or an expression that gives one.
type step struct {
	key
	computed expression
}

const recipientName = "recipient"

func (v *variable) evaluate(r *Renderer) any {
	if !r.spend(stepWork*(1+len(v.steps)) + len(v.name)) {
		return false
	}
	// at is the last place that is known on the way, and since the keys after it.
	var at *place
	var few [4]key
	since := append(few[:0], key{name: v.name})
	value := r.vars[v.slot]
	switch {
	case value != nil:
	case v.name != recipientName:
		value, at = r.Data.get(v.name), r.Data.at
	case r.Recipient == nil:
		r.personal, value = true, placeholder(recipientName)
	default:
		r.personal, value = true, r.Recipient.Fields()
	}
	for _, s := range v.steps {
		k := s.key
		if s.computed != nil {
			by := s.computed.evaluate(r)
			if isMissing(by) || isUnknown(by) {
				return by
			}
			k = r.keyOf(by)
		}
		switch parent := value.(type) {
		case unknown:
			value = placeholder(cmp.Or(k.name[:r.offset(k.name, 20)], "…"))
			continue
		case *Object:
			at, since = parent.at, since[:0]
		case missing:
			at, since = parent.at, since[:0]
		}
		r.spend(len(k.name))
		value, since = r.member(value, k), append(since, k)
	}
	if value != nil {
		return value
	}
	r.allocate(2 * itemBytes * len(since))
	for _, k := range since {
		at = at.child(k)
	}
	return missing{at}
}

func (r *Renderer) keyOf(v any) key {
	if n, ok := v.(number); ok {
		if index, err := strconv.Atoi(numeral(n)); err == nil {
			return key{index: index, indexed: true}
		}
	}
	return key{name: r.text(v).s}
}

// absent returns the first value that is missing, or else the first that is unknown, or nil.
func absent(values ...any) any {
	for _, test := range []func(any) bool{isMissing, isUnknown} {
		if at := slices.IndexFunc(values, test); at >= 0 {
			return values[at]
		}
	}
	return nil
}

type rangeOf struct{ first, last expression }

func (e rangeOf) evaluate(r *Renderer) any {
	a, b := e.first.evaluate(r), e.last.evaluate(r)
	if v := absent(a, b); v != nil {
		return v
	}
	r.spend(filterWork)
	first, last := r.integer(a), r.integer(b)
	return span{first, max(last-first+1, 0)}
}

// pipeline is a value and the filters that it passes through.
type pipeline struct {
	input expression
	calls []call
}

type call struct {
	filter
	args []expression
	// fallback marks the filter default, and keepsFalse its option allow_false.
	fallback, keepsFalse bool
	// source is the pipeline up to here, which names a result that does not exist.
	source string
}

func (p *pipeline) evaluate(r *Renderer) any {
	v := p.input.evaluate(r)
	for i := 0; i < len(p.calls) && r.spend(filterWork); i++ {
		v = p.calls[i].on(r, v)
	}
	return v
}

func (c *call) on(r *Renderer, v any) any {
	if c.fallback {
		if r.is(v, "empty") || (v == false && !c.keepsFalse) {
			return c.args[0].evaluate(r)
		}
		return v
	}
	all := append(make([]any, 0, 1+len(c.args)), v)
	for _, arg := range c.args {
		all = append(all, arg.evaluate(r))
	}
	switch lacking := absent(all...).(type) {
	case missing:
		return lacking
	case unknown:
		return lacking.resembling(c.guess(r, all))
	}
	if v = c.apply(r, v, all[1:]); v == nil {
		return missing{&place{name: c.source}}
	}
	return v
}

// guess applies the filter to what a stand-in shows, and returns nil if that fails.
func (c *call) guess(r *Renderer, all []any) any {
	if r.err != nil {
		return nil
	}
	for i, v := range all {
		if u, ok := v.(unknown); ok {
			all[i] = u.shown
		}
	}
	if v := c.apply(r, all[0], all[1:]); !r.forgive() {
		return v
	}
	return nil
}

type comparison struct {
	operator    string
	left, right expression
}

func (c comparison) evaluate(r *Renderer) any {
	a, b := c.left.evaluate(r), c.right.evaluate(r)
	// Whether something is there can be asked, but not whether it is greater.
	if ordered := c.operator[0] == '<' || c.operator[0] == '>'; ordered && (!r.need(a) || !r.need(b)) {
		return false
	}
	if isUnknown(a) || isUnknown(b) {
		return placeholder("…")
	}
	switch c.operator {
	case "==":
		return r.equal(a, b)
	case "!=":
		return !r.equal(a, b)
	case "contains":
		return r.contains(a, b)
	case "<":
		return r.order(a, b) < 0
	case "<=":
		return r.order(a, b) <= 0
	case ">":
		return r.order(a, b) > 0
	default:
		return r.order(a, b) >= 0
	}
}

// logic is and, or or. In Liquid they have one precedence, and group from the right.
type logic struct {
	or          bool
	left, right expression
}

func (l logic) evaluate(r *Renderer) any {
	left := l.left.evaluate(r)
	switch {
	case !r.spend(stepWork), isUnknown(left):
		return left
	case truthy(left) == l.or:
		return l.or
	}
	right := l.right.evaluate(r)
	if isUnknown(right) {
		return right
	}
	return truthy(right)
}

// negation is the condition of unless.
type negation struct{ of expression }

func (n negation) evaluate(r *Renderer) any {
	v := n.of.evaluate(r)
	if isUnknown(v) {
		return v
	}
	return !truthy(v)
}
