package liquid

import (
	"iter"
	"strings"
)

// origin says where a byte of a text comes from, and so whether it gets escaped.
type origin = byte

const (
	fromValue  origin = 0
	fromAuthor origin = 1 // the template's own text, or a value that it vouches for
	fromURL    origin = 2 // a value that is percent-encoded already
)

// text is a string that remembers the origin of each byte. Nothing is escaped until
// the output is complete, so a value is escaped once whatever it has passed through,
// and filters see it as the caller wrote it.
type text struct {
	s string
	// origins is as long as s, or empty for a plain value.
	origins string
}

func textOf(s string, from origin) text { return text{s, strings.Repeat(string(rune(from)), len(s))} }

func (t text) slice(from, to int) text {
	if t.origins == "" {
		return text{s: t.s[from:to]}
	}
	return text{t.s[from:to], t.origins[from:to]}
}

// runs yields the longest stretches that have one origin, as their bounds.
func (t text) runs() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from, to := 0, 0; from < len(t.s); from = to {
			for to = from + 1; to < len(t.s) && t.origin(to) == t.origin(from); {
				to++
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

func (t text) origin(i int) origin {
	if t.origins == "" {
		return fromValue
	}
	return t.origins[i]
}

// rewritten returns s as the value that a filter has made of t. What had been
// captured or escaped stays beyond the reach of raw.
func (t text) rewritten(s string) text {
	if t.origins == "" {
		return text{s: s}
	}
	return textOf(s, fromValue)
}

// buffer gathers a text.
type buffer struct {
	s, origins []byte
	// marked says that more than plain values were added; parts counts what was.
	marked bool
	parts  int
}

func (b *buffer) cut(length int) {
	b.s, b.origins = b.s[:length], b.origins[:length]
	if length == 0 {
		b.marked, b.parts = false, 0
	}
}

func (r *Renderer) write(b *buffer, t text) {
	if t.s == "" || !r.fits(len(b.s)+len(t.s)) || !r.spend(len(t.s)/2) {
		return
	}
	b.s = append(b.s, t.s...)
	if b.parts++; t.origins == "" {
		b.origins = append(b.origins, make([]byte, len(t.s))...)
	} else {
		b.origins, b.marked = append(b.origins, t.origins...), true
	}
}

// finish returns what a filter has gathered.
func (r *Renderer) finish(b *buffer) text {
	if !r.allocate(4 * len(b.s)) {
		return text{}
	}
	if b.marked {
		return text{string(b.s), string(b.origins)}
	}
	return text{s: string(b.s)}
}

func (r *Renderer) concat(a, b text) text {
	size := len(a.s) + len(b.s)
	if !r.fits(size) || !r.allocate(size) {
		return text{}
	}
	if a.origins == "" && b.origins == "" {
		return text{s: a.s + b.s}
	}
	r.allocate(2 * size)
	return text{a.s + b.s, a.allOrigins() + b.allOrigins()}
}

func (t text) allOrigins() string {
	if t.origins == "" {
		return textOf(t.s, fromValue).origins
	}
	return t.origins
}

func (r *Renderer) join(items []any, separator text) text {
	var b buffer
	for i := 0; i < len(items) && r.spend(stepWork); i++ {
		if i > 0 {
			r.write(&b, separator)
		}
		r.write(&b, r.text(items[i]))
	}
	return r.finish(&b)
}

// index is strings.Index, charged by how far it went. Its worst case compares a
// long part again and again.
func (r *Renderer) index(s, part string) int {
	if r.err != nil {
		return -1
	}
	at := strings.Index(s, part)
	read := len(s)
	if at >= 0 {
		read = at + len(part)
	}
	r.spend(stepWork + read*(2+len(part)/64))
	return at
}
