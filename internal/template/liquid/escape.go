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

// escaped returns the finished output.
func (r *Renderer) escaped() string {
	s := string(r.out.s)
	wholeURL := r.to == URL && r.out.parts == 1 && !r.out.marked
	if r.to == Literal || wholeURL {
		return s
	}
	work := scanWork
	if r.to == Markdown {
		work = markdownWork
	}
	if !r.spend(work * len(s)) {
		return ""
	}
	t := text{s, string(r.out.origins)}
	var out strings.Builder
	out.Grow(len(s) + len(s)/8)
	if r.to == Markdown {
		escapeMarkdown(&out, t)
	} else {
		for from, to := range t.runs() {
			switch part := s[from:to]; {
			case t.origin(from) == fromAuthor, t.origin(from) == fromURL:
				out.WriteString(part)
			case r.to == HTML:
				out.WriteString(html.EscapeString(part))
			default:
				out.WriteString(percentEncoded(part))
			}
		}
	}
	r.fits(out.Len())
	return out.String()
}

// percentEncoded is right in a path and in a query alike.
func percentEncoded(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
