package liquid

import (
	"html"
	"net/url"
	"strings"
)

// Destination is the kind of text that is rendered, which decides how values are escaped.
type Destination int

// The destinations.
const (
	Literal Destination = iota
	HTML
	Markdown
	URL
)

// markup is the author's text with values in it, as the output and a capture hold it.
// Nothing is escaped until the output is complete, so a value is escaped once.
type markup string

// Each mark but the last says whose text follows it. UTF-8 has no such bytes, so no value can forge one.
const (
	authorMark = "\xff"
	valueMark  = "\xfe"
	urlMark    = "\xfd" // a value that is percent-encoded already
	guessMark  = "\xfc" // a stand-in has had a part in this text
)

var unmarked = strings.NewReplacer(authorMark, "", valueMark, "", urlMark, "", guessMark, "")

func (v *value) markup() markup {
	if m, ok := v.v.(markup); ok {
		return m
	}
	s := v.text()
	if v.r.spend(len(s)); s != "" && v.r.to != Literal {
		s = valueMark + s + authorMark
	}
	return markup(s)
}

// runs yields each stretch of text with its mark.
func (m markup) runs(yield func(from, run string) bool) {
	from, start := authorMark, 0
	for i := 0; i <= len(m); i++ {
		if i < len(m) && m[i] < guessMark[0] {
			continue
		}
		if i > start && !yield(from, string(m[start:i])) {
			return
		}
		if start = i + 1; i < len(m) && m[i] != guessMark[0] {
			from = string(m[i:start])
		}
	}
}

// escaped returns the finished output.
func (r *Renderer) escaped(m markup) string {
	plain := unmarked.Replace(string(m))
	fits(len(plain))
	var out strings.Builder
	if r.to == Markdown {
		r.escapeMarkdown(&out, m, plain)
	} else {
		for from, run := range m.runs {
			switch {
			case from == valueMark && r.to == HTML:
				run = html.EscapeString(run)
			case from == valueMark && run != plain:
				run = percentEncoded(run)
			}
			out.WriteString(run)
		}
	}
	fits(out.Len())
	return out.String()
}

// percentEncoded is right in a path and in a query alike.
func percentEncoded(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
