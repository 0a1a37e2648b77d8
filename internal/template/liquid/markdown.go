package liquid

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// markdownWork is what escaping takes for a byte.
const markdownWork = 30

// context is the kind of place that the author has put a value in.
type context int

const (
	inProse context = iota
	inCodeSpan
	inCodeBlock
	inTag    // <font color="…">
	inTarget // [label](…) and <…>
	inLink   // https://example.com/…
)

// markdown escapes only what would have an effect where it stands, because WeCom
// shows every escape as it is written.
type markdown struct {
	text
	out *strings.Builder

	context context
	// opened is where the context's content begins, and ticks how many opened a code span.
	opened, ticks int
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

func escapeMarkdown(out *strings.Builder, t text) {
	m := markdown{text: t, out: out, fresh: true, stars: strings.Count(t.s, "*") > 1, tildes: strings.Count(t.s, "~") > 1}
	for from, to := range t.runs() {
		if t.origin(from) == fromAuthor {
			m.follow(from, to)
			out.WriteString(t.s[from:to])
		} else {
			m.value(from, to)
		}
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

// follow reads the author's text, to learn where the next value stands.
func (m *markdown) follow(from, to int) {
	for i := from; i < to; i++ {
		c := m.at(i)
		switch fence := c == '`' && m.at(i-1) == '\n' && strings.HasPrefix(m.s[i:to], "```") && !m.html; {
		case fence && m.context == inCodeBlock:
			m.context, i = inProse, i+m.backticks(i, to)-1
		case fence:
			m.context, i = inCodeBlock, i+m.backticks(i, to)-1
		case m.context == inCodeBlock:
		case c == '`' && m.context != inTag:
			i += m.codeSpan(i, to) - 1
		case m.context == inProse:
			m.open(i)
		case c == '\n', m.context == inTag && c == '>', m.context == inTarget && among(c, ")> "), m.context == inLink && (c >= utf8.RuneSelf || among(c, " \t<)")):
			m.context = inProse
		}
		m.advance(c)
	}
}

// open enters the context that begins at i, if any does.
func (m *markdown) open(i int) {
	switch c := m.at(i); {
	case c == '(' && m.at(i-1) == ']', c == '<' && i+1 < len(m.s) && m.origin(i+1) != fromAuthor:
		m.context, m.opened = inTarget, i+1
	case c == '<' && (isLetter(m.at(i+1)) || m.at(i+1) == '/'):
		m.context, m.html = inTag, m.html || m.fresh
	case c == '/' && m.at(i-1) == '/' && m.at(i-2) == ':':
		m.context = inLink
	case c == '|', c == '#' && m.fresh:
		m.single = true
	}
}

func (m *markdown) backticks(i, to int) int { return to - i - len(strings.TrimLeft(m.s[i:to], "`")) }

// codeSpan passes the backticks at i, and returns how many they are. They open a span
// only if the author's next ones, on this line, close it.
func (m *markdown) codeSpan(i, to int) int {
	n := m.backticks(i, to)
	if m.context == inCodeSpan && n == m.ticks {
		m.context = inProse
	} else if m.context == inProse && !m.html && m.at(i-1) != '\\' {
		next := i + n
		for next < len(m.s) && (m.origin(next) != fromAuthor || !among(m.s[next], "`\n")) {
			next++
		}
		closing := 0
		for m.at(next+closing) == '`' && m.origin(next+closing) == fromAuthor {
			closing++
		}
		if closing == n {
			m.context, m.ticks = inCodeSpan, n
		}
	}
	return n
}

func (m *markdown) advance(c byte) {
	if c == '\n' {
		m.fresh, m.single = true, false
	} else if m.fresh {
		m.fresh = isDigit(c) || among(c, " \t>-+*.)")
	}
}

func (m *markdown) value(from, to int) {
	s := m.s[from:to]
	switch {
	case m.context == inProse:
		m.prose(from, to)
		return
	case m.context == inCodeBlock:
		s = strings.ReplaceAll(s, "`", "｀")
	case m.context == inCodeSpan && m.single:
		s = strings.ReplaceAll(codeSpanMarks.Replace(s), "|", `\|`)
	case m.context == inCodeSpan:
		s = codeSpanMarks.Replace(s)
	case m.context == inTag:
		s = codeSpanMarks.Replace(html.EscapeString(s))
	case m.context == inTarget && from == m.opened:
		s = targetMarks.Replace(s)
	case m.origin(from) == fromURL:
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
