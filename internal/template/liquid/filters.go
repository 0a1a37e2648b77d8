package liquid

import (
	"cmp"
	"html"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/osteele/liquid/filters"
	"github.com/osteele/liquid/values"
	"github.com/shopspring/decimal"
)

type filter func(v *value, args []*value) any

type dictionary map[string]reflect.Value

func (d dictionary) AddFilter(name string, f any) { d[name] = reflect.ValueOf(f) }

var standard = func() dictionary {
	d := dictionary{}
	filters.AddStandardFilters(d)
	delete(d, "inspect") // these two show Go's types
	delete(d, "type")
	return d
}()

// own are the filters for which the library's would lose digits, a missing member's name
// or the difference between markup and values.
var own = map[string]filter{
	"plus":       arithmetic(decimal.Decimal.Add),
	"minus":      arithmetic(decimal.Decimal.Sub),
	"times":      arithmetic(decimal.Decimal.Mul),
	"divided_by": arithmetic(dividedBy),
	"modulo":     arithmetic(modulo),
	"at_least":   arithmetic(func(a, b decimal.Decimal) decimal.Decimal { return decimal.Max(a, b) }),
	"at_most":    arithmetic(func(a, b decimal.Decimal) decimal.Decimal { return decimal.Min(a, b) }),
	"abs":        func(v *value, _ []*value) any { return written(v.number().Abs()) },
	"ceil":       func(v *value, _ []*value) any { return written(v.number().Ceil()) },
	"floor":      func(v *value, _ []*value) any { return written(v.number().Floor()) },
	"round":      round,
	"date":       date,
	"size":       func(v *value, _ []*value) any { return v.size() },
	"first":      func(v *value, _ []*value) any { return v.member(v.r.wrap("first", "")) },
	"last":       func(v *value, _ []*value) any { return v.member(v.r.wrap("last", "")) },
	"sum": func(v *value, args []*value) any {
		total := decimal.New(0, 0)
		for item := range v.each {
			total = total.Add(keyOf(item, args).number())
		}
		return written(total)
	},
	"map": func(v *value, args []*value) any {
		column := collect(v.each, func(item *value) any { return item.member(args[0]).v })
		return v.r.wrap(column, v.r.wrap(nil, v.moved()).member(args[0]).at)
	},
	"where": func(v *value, args []*value) any {
		return collect(slices.Values(slices.DeleteFunc(slices.Collect(v.each), func(item *value) bool {
			key := item.member(args[0])
			return (len(args) == 1 && !key.Test()) || (len(args) > 1 && !key.Equal(args[1]))
		})), held)
	},
	"sort": func(v *value, args []*value) any {
		return collect(slices.Values(slices.SortedStableFunc(v.each, func(a, b *value) int { return order(keyOf(a, args), keyOf(b, args)) })), held)
	},
	"raw":  raw,
	"safe": raw,
}

// perByte is the work of the library's filters that are not like the rest.
var perByte = map[string]int{
	"append": 3, "prepend": 3, "capitalize": 30, "truncatewords": 20, "json": 20, "escape": 20, "escape_once": 30, "url_encode": 20,
	"split": 200, "strip_html": 200, "handle": 200, "handleize": 200, "sort_natural": 200,
}

// keepMarkup are the filters that can work on a markup without damage to its marks.
var keepMarkup = []string{"append", "prepend", "join", "strip", "lstrip", "rstrip", "strip_newlines"}

func held(v *value) any { return v.v }

func collect(items func(func(*value) bool), f func(*value) any) []any {
	list := []any{}
	for item := range items {
		list = append(list, f(item))
	}
	return list
}

func keyOf(item *value, args []*value) *value {
	if len(args) > 0 {
		return item.member(args[0])
	}
	return item
}

// moved is the path of the items that a filter has taken from v.
func (v *value) moved() string {
	if v.at == "" || strings.Contains(v.at, anyIndex) {
		return v.at
	}
	return v.at + anyIndex
}

func raw(v *value, _ []*value) any {
	if is[markup](v) {
		return v.v
	}
	return markup(v.text())
}

// apply runs every filter. What is missing passes through, to a default or to its failure.
func apply(in any, filter *value, args ...*value) any {
	r, name := filter.r, filter.text()
	v, guess := r.filtered(in), false
	if name == "default" {
		check(len(args) > 0, "default needs a value")
		if allowed := v.v == false && len(args) > 1 && args[1].Test(); allowed || v.guess || (v.v != nil && !values.IsEmpty(v.v)) {
			return v
		}
		return args[0]
	}
	for _, operand := range append([]*value{v}, args...) {
		if r.spend(stepWork); operand.missing() {
			return operand
		}
		guess = guess || operand.guess
	}
	result, doubt := *v, r.doubt
	failed := r.try("the filter "+name+" cannot work with its input and arguments", &guess, func() {
		result = *r.wrap(r.run(name, v, args), v.moved())
	})
	if guess && (failed || result.v == nil) {
		result.v = placeholder
	}
	result.guess, r.doubt = result.guess || guess, doubt
	return &result
}

// run sees to it that the destination does not escape again what a filter has escaped.
func (r *Renderer) run(name string, v *value, args []*value) any {
	isMarkup := r.to == HTML || r.to == Markdown
	switch {
	case own[name] != nil:
		return own[name](v, args)
	case name == "escape" && isMarkup:
		r.weigh(v.v, byteWork)
		return r.wrap(v.text(), "").markup()
	case name == "escape_once" && isMarkup:
		r.weigh(v.v, perByte[name])
		return r.wrap(html.UnescapeString(v.text()), "").markup()
	case name == "url_encode" && r.to != Literal:
		return markup(urlMark + r.wrap(r.call(name, v, args), "").text() + authorMark)
	case name == "newline_to_br" && isMarkup:
		var out strings.Builder
		for from, run := range v.markup().runs {
			r.spend((len(run) + 8*strings.Count(run, "\n")) * byteWork)
			out.WriteString(from + strings.ReplaceAll(run, "\n", authorMark+"<br />"+from))
		}
		return markup(out.String() + authorMark)
	}
	return r.call(name, v, args)
}

// call charges for a filter of the library, and hands it plain Go values.
func (r *Renderer) call(name string, v *value, args []*value) any {
	f, operands := standard[name], append([]*value{v}, args...)
	hasMarkup := r.to != Literal && slices.ContainsFunc(operands, is[markup])
	marked := hasMarkup && slices.Contains(keepMarkup, name)
	text := func(v *value) any {
		if marked {
			return string(v.markup())
		}
		return v.text()
	}
	plain, work := make([]any, len(operands)), cmp.Or(perByte[name], byteWork)
	for i, operand := range operands {
		switch {
		case name == "join" && i == 0:
			plain[i] = collect(operand.each, text)
		case is[values.Range](operand), f.Type().In(i).Kind() == reflect.Slice, is[[]any](operand) && name == "slice":
			plain[i] = collect(operand.each, held)
			if name != "uniq" && name != "sort_natural" && name != "json" {
				continue // the others do not look inside the items
			}
		case name == "json" && !is[markup](operand):
			plain[i] = operand.v
		default:
			plain[i] = text(operand)
		}
		r.weigh(plain[i], work)
	}
	r.foresee(name, plain)
	result, err := values.Call(f, plain)
	if err != nil {
		panic(err)
	}
	switch made := result.(type) {
	case []string:
		return values.MustConvert(made, reflect.TypeFor[[]any]())
	case []byte:
		result = string(made)
	}
	s, isText := result.(string)
	fits(len(s))
	check(name != "url_decode" || utf8.ValidString(s), "url_decode gives no UTF-8") // it would be taken for marks
	if marked {
		return markup(s)
	} else if hasMarkup && isText { // what was captured or escaped stays beyond the reach of raw
		return r.wrap(s, "").markup()
	}
	return result
}

// foresee charges for the filters whose work or result can be far greater than their input.
func (r *Renderer) foresee(name string, plain []any) {
	s, _ := plain[0].(string)
	list, _ := plain[0].([]any)
	last, _ := plain[len(plain)-1].(string)
	switch {
	case name == "join":
		fits((len(list) - 1) * len(last))
	case name == "uniq" && slices.ContainsFunc(list, func(item any) bool { return item != nil && !reflect.TypeOf(item).Comparable() }):
		for range list { // objects are compared each with each
			r.weigh(list, byteWork)
		}
	case name == "strip_html":
		r.spend(20 * stepWork) // it compiles its pattern at each call
	case name == "split", strings.HasPrefix(name, "remove"), strings.HasPrefix(name, "replace"):
		part, _ := plain[1].(string)
		if found := r.search(s, part); name == "replace" {
			fits(found * len(last))
		}
	}
}
