package liquid

import (
	"html"
	"net/url"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	libraryfilters "github.com/osteele/liquid/filters"
	"github.com/osteele/liquid/values"
)

// dictionary receives the library's filters.
type dictionary map[string]reflect.Value

// AddFilter implements the library's FilterDictionary.
func (d dictionary) AddFilter(name string, f any) { d[name] = reflect.ValueOf(f) }

var library = func() dictionary {
	d := dictionary{}
	libraryfilters.AddStandardFilters(d)
	return d
}()

// standard is one of the library's filters from text to text, which must grow its
// input by no more than a small factor. work is what it takes for a byte.
func standard(name string, optional, work int) filter {
	const callWork = 2000
	f := library[name]
	return filter{0, optional, func(r *Renderer, v any, args []any) any {
		t := r.text(v)
		all, size := []any{t.s}, len(t.s)
		for _, arg := range args {
			s := r.text(arg).s
			all, size = append(all, s), size+len(s)
		}
		if !r.spend(callWork+work*size) || !r.allocate(8*size) {
			return text{}
		}
		s, ok := callLibrary(f, all).(string)
		if !ok || !utf8.ValidString(s) {
			r.fail("%s cannot work with its input", name)
		}
		r.fits(len(s))
		return t.rewritten(s)
	}}
}

// callLibrary returns nil for a failure. The library reports some by panicking.
func callLibrary(f reflect.Value, args []any) any {
	defer func() { _ = recover() }()
	result, _ := values.Call(f, args)
	return result
}

// byRuns keeps the author's markup apart from the values, for a filter that treats
// each character by itself.
func byRuns(f filter) filter {
	return filter{0, 0, func(r *Renderer, v any, _ []any) any {
		t := r.text(v)
		if t.origins == "" {
			return f.apply(r, t, nil)
		}
		var b buffer
		for from, to := range t.runs() {
			if r.err != nil {
				break
			}
			r.write(&b, textOf(r.text(f.apply(r, text{s: t.s[from:to]}, nil)).s, t.origin(from)))
		}
		return r.finish(&b)
	}}
}

func strip(left, right bool) filter {
	return filter{0, 0, func(r *Renderer, v any, _ []any) any {
		t := r.text(v)
		size := len(t.s)
		if left {
			t = t.slice(size-len(strings.TrimLeftFunc(t.s, unicode.IsSpace)), size)
		}
		if right {
			t = t.slice(0, len(strings.TrimRightFunc(t.s, unicode.IsSpace)))
		}
		r.spend(scanWork * (size - len(t.s)))
		return t
	}}
}

// replace replaces the first limit occurrences, or all if limit is negative.
func (r *Renderer) replace(t text, old string, with text, limit int) text {
	var b buffer
	for ; limit != 0 && old != ""; limit-- {
		at := r.index(t.s, old)
		if at < 0 {
			break
		}
		r.write(&b, t.slice(0, at))
		r.write(&b, with)
		t = t.slice(at+len(old), len(t.s))
	}
	r.write(&b, t)
	return r.finish(&b)
}

func replaceAll(r *Renderer, v any, args []any) any {
	return r.replace(r.text(v), r.text(args[0]).s, r.text(argument(args, 1, text{})), -1)
}

func replaceFirst(r *Renderer, v any, args []any) any {
	return r.replace(r.text(v), r.text(args[0]).s, r.text(argument(args, 1, text{})), 1)
}

func replaceLast(r *Renderer, v any, args []any) any {
	t, old := r.text(v), r.text(args[0]).s
	if !r.spend(scanWork * len(t.s)) {
		return t
	}
	at := max(strings.LastIndex(t.s, old), 0)
	return r.concat(t.slice(0, at), r.replace(t.slice(at, len(t.s)), old, r.text(argument(args, 1, text{})), 1))
}

func (r *Renderer) replaceNewlines(v any, with text) text {
	return r.replace(r.replace(r.text(v), "\r\n", text{s: "\n"}, -1), "\n", with, -1)
}

var lineBreak = textOf("<br />", fromAuthor)

func newlineToBreak(r *Renderer, v any, _ []any) any { return r.replaceNewlines(v, lineBreak) }
func stripNewlines(r *Renderer, v any, _ []any) any  { return r.replaceNewlines(v, text{}) }

// offset returns where the character n of s begins, or the end of s.
func (r *Renderer) offset(s string, n int) int {
	at := 0
	for ; n > 0 && at < len(s); n-- {
		_, width := utf8.DecodeRuneInString(s[at:])
		at += width
	}
	r.spend(3 * at)
	return at
}

func truncate(r *Renderer, v any, args []any) any {
	t, length, ellipsis := r.text(v), r.integer(argument(args, 0, integer(50))), r.text(argument(args, 1, text{s: "..."}))
	if r.offset(t.s, length) == len(t.s) {
		return t
	}
	taken, _ := r.size(ellipsis)
	return r.concat(t.slice(0, r.offset(t.s, length-taken)), ellipsis)
}

// split follows Ruby: a blank stands for any white space, and empty last parts are dropped.
func split(r *Renderer, v any, args []any) any {
	t, separator := r.text(v), r.text(args[0]).s
	parts := strings.SplitSeq(t.s, separator)
	if separator == " " {
		parts = strings.FieldsSeq(t.s)
	}
	var items []any
	filled := 0
	if !r.spend(len(t.s) * (scanWork + len(separator)/64)) {
		return items
	}
	for part := range parts {
		if !r.allocateList(1) || !r.allocate(4*itemBytes) {
			break
		}
		if items = append(items, t.rewritten(part)); part != "" {
			filled = len(items)
		}
	}
	r.allocateList(filled)
	return items[:filled]
}

func pluralize(r *Renderer, v any, args []any) any {
	if r.equal(v, integer(1)) {
		return args[0]
	}
	return args[1]
}

// converted applies a function that grows a text by no more than a small factor.
func (r *Renderer) converted(v any, convert func(string) string) string {
	s := r.text(v).s
	if !r.fits(len(s)) || !r.spend(2*scanWork*len(s)) {
		return ""
	}
	if s = convert(s); !r.fits(len(s)) || !r.allocate(2*len(s)) {
		return ""
	}
	return s
}

// escape leaves the work to a destination that escapes anyway.
func escape(r *Renderer, v any, _ []any) any {
	if r.to == HTML || r.to == Markdown {
		return textOf(r.converted(v, strings.Clone), fromValue)
	}
	return text{s: r.converted(v, html.EscapeString)}
}

func escapeOnce(r *Renderer, v any, _ []any) any {
	return escape(r, text{s: r.converted(v, html.UnescapeString)}, nil)
}

func urlEncode(r *Renderer, v any, _ []any) any {
	return textOf(r.converted(v, url.QueryEscape), fromURL)
}

// raw vouches for a plain value. The values inside a captured text stay values.
func raw(r *Renderer, v any, _ []any) any {
	t := r.text(v)
	if t.origins != "" || !r.allocate(len(t.s)) {
		return t
	}
	return textOf(t.s, fromAuthor)
}
