package liquid

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markdownWork is what escaping takes for a byte.
const markdownWork = 30

// places finds where a value is not prose, in the author's text with a NUL for each value.
// A ' stands for a backtick. Escapes and unpaired backticks match no group, and so are prose.
var places = regexp.MustCompile(strings.ReplaceAll(`(?m)(^'''[^'\n]*$(?s:.*?)(?:\n'''|\z))|\\[^\x00]|'[^'\n]+''+|(''[^'\n]+''|'[^'\n]+')|'+`+
	`|(</?[a-zA-Z][^>\n]*)|((?:\]\(|<\x00)[^)> \n]*)|(://[^\s<)'[:^ascii:]]*)`, "'", "`"))

// The groups of places.
const (
	inProse = iota
	inCodeBlock
	inCodeSpan
	inTag    // <font color="…">
	inTarget // [label](…) and <…>
	// The last is a bare link.
)

// markdown escapes only what would have an effect where it stands, because WeCom
// shows every escape as it is written.
type markdown struct {
	s   string
	out *strings.Builder

	// fresh says that the line holds only indentation and the marks of lists and quotes.
	fresh bool
	// single says that the line is a heading or a row, which a line break would end.
	single bool
	// html says that this may be an HTML block, where a backslash escapes nothing.
	html bool
	// stars and tildes say that there are enough of them to make a pair.
	stars, tildes bool
}

var (
	codeSpanMarks = strings.NewReplacer("`", "｀", "\r\n", " ", "\n", " ", "\r", " ")
	targetMarks   = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `"`, "%22", "'", "%27", `\`, "%5C", "|", "%7C",
		"`", "%60", "*", "%2A", "[", "%5B", "]", "%5D", " ", "%20", "\n", "%0A", "\r", "%0D", "\t", "%09")
	// A link that is only part of a sentence is open to emphasis.
	linkMarks = strings.NewReplacer("~", "%7E")
)

func (r *Renderer) escapeMarkdown(out *strings.Builder, source markup, plain string) {
	var outline []byte
	for from, run := range source.runs {
		if from != authorMark {
			run = "\x00"
		}
		outline = append(outline, run...)
	}
	r.spend(markdownWork * (len(plain) + 4*len(outline)))
	found := places.FindAllSubmatchIndex(outline, -1)
	m := markdown{s: plain, out: out, fresh: true, stars: strings.Count(plain, "*") > 1, tildes: strings.Count(plain, "~") > 1}
	start, spot := 0, 0 // of the run, in plain and in outline
	for from, run := range source.runs {
		for len(found) > 0 && found[0][1] <= spot {
			found = found[1:]
		}
		place := inProse
		if len(found) > 0 && found[0][0] <= spot {
			place = (2 + slices.IndexFunc(found[0][2:], func(i int) bool { return i >= 0 })) / 2
		}
		switch {
		case from == authorMark:
			m.follow(start, start+len(run))
			spot += len(run) - 1
		case place != inProse:
			m.placed(run, place, from == urlMark || (place == inTarget && among(outline[spot-1], "(<") && spot <= found[0][0]+2))
		default:
			m.prose(start, start+len(run))
		}
		start, spot = start+len(run), spot+1
	}
}

// at returns a byte of the text, which is taken to have line breaks around it.
func (m *markdown) at(i int) byte {
	if i < 0 || i >= len(m.s) || m.s[i] == '\r' {
		return '\n'
	}
	return m.s[i]
}

func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

const blanks = " \t\n"

// follow writes the author's text, and learns what kind of line it makes.
func (m *markdown) follow(from, to int) {
	for i := from; i < to; i++ {
		c := m.at(i)
		m.html = m.html || (m.fresh && c == '<' && i+1 < to && (isLetter(m.at(i+1)) || m.at(i+1) == '/'))
		m.single = m.single || c == '|' || (m.fresh && c == '#')
		m.advance(c)
	}
	m.out.WriteString(m.s[from:to])
}

func (m *markdown) advance(c byte) {
	if c == '\n' {
		m.fresh, m.single = true, false
	} else if m.fresh {
		m.fresh = isDigit(c) || among(c, " \t>-+*.)")
	}
}

// placed writes a value that is not in prose. One that is an address keeps its structure.
func (m *markdown) placed(s string, place int, address bool) {
	switch {
	case m.html && place <= inCodeSpan, place == inTag: // an HTML block has no code
		s = codeSpanMarks.Replace(html.EscapeString(s))
	case place == inCodeBlock:
		s = strings.ReplaceAll(s, "`", "｀")
	case place == inCodeSpan && m.single:
		s = strings.ReplaceAll(codeSpanMarks.Replace(s), "|", `\|`)
	case place == inCodeSpan:
		s = codeSpanMarks.Replace(s)
	case address && place == inTarget:
		s = targetMarks.Replace(s)
	case address:
		s = linkMarks.Replace(s)
	default:
		s = linkMarks.Replace(percentEncoded(s))
	}
	m.out.WriteString(s)
	m.fresh = false
}

func (m *markdown) prose(from, to int) {
	for i := from; i < to; i++ {
		c := m.s[i]
		switch {
		case c == '\r' && m.at(i+1) == '\n':
			continue
		case (c == '\n' || c == '\r') && m.single:
			c = ' '
			m.out.WriteByte(c)
		case c == '\r':
			c = '\n'
			m.out.WriteByte(c)
		case (c == ' ' || c == '\t') && m.fresh && among(m.at(i-1), blanks):
			continue // indentation would begin a code block, and is not shown anyway
		case !m.acts(i):
			m.out.WriteByte(c)
		case c == '<':
			m.out.WriteString("&lt;")
		case m.html, c == '`': // a backtick ends a code span even after a backslash
			m.out.WriteString("&#" + strconv.Itoa(int(c)) + ";")
		default:
			m.out.WriteByte('\\')
			m.out.WriteByte(c)
		}
		m.advance(c)
	}
}

// acts reports whether the byte at i could be taken for markup.
func (m *markdown) acts(i int) bool {
	before, after := m.at(i-1), m.at(i+1)
	switch m.s[i] {
	case '\\', '`', '[', ']', '|':
		return true
	case '*':
		return m.stars || (m.fresh && !isDigit(before))
	case '~':
		return m.tildes
	case '_':
		previous, _ := utf8.DecodeLastRuneInString(m.s[:i])
		next, _ := utf8.DecodeRuneInString(m.s[i+1:])
		return !inWord(previous) || !inWord(next)
	case '<':
		return !among(after, blanks)
	case '&':
		name, _, ended := strings.Cut(m.s[i+1:min(i+34, len(m.s))], ";")
		return m.html || (ended && !strings.ContainsAny(name, " &")) // HTML needs no semicolon
	case '!':
		return after == '['
	case '(':
		return before == ']'
	case '#':
		return (m.fresh || among(before, blanks)) && among(after, blanks+"#")
	case '>':
		return m.fresh
	case '+':
		return m.fresh && among(after, blanks)
	case '-', '=':
		return m.fresh && !isDigit(before) && among(after, blanks+"-=:|")
	case ')':
		return m.fresh && isDigit(before) && among(after, blanks)
	// The rest would become links by themselves, or else begin a list or a table.
	case '.':
		return (m.fresh && isDigit(before) && among(after, blanks)) || (i >= 3 && m.s[i-3:i] == "www")
	case ':':
		return before == ']' || (m.fresh && after == '-') || (after == '/' && m.at(i+2) == '/')
	case '@':
		return !among(before, blanks) && before < utf8.RuneSelf && (isLetter(after) || isDigit(after))
	default:
		return false
	}
}

func inWord(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
