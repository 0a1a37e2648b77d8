package liquid

import (
	"regexp"
	"strings"
)

// hidden stands for a character that the library's scanner must not see. No source holds one.
const hidden = "\x00"

var (
	tagName  = regexp.MustCompile(`^\s*(\w+|#)`)
	verbatim = map[string]*regexp.Regexp{
		"raw":     regexp.MustCompile(`\{%-?\s*endraw\s*-?%\}`),
		"comment": regexp.MustCompile(`\{%-?\s*endcomment\s*-?%\}`),
	}
)

// tidy rewrites a source so that the library's scanner reads all of it as meant. That
// passes on as text whatever it cannot match, such as an unclosed tag or a {{ }} that
// spans lines, and takes quadratic time over it. So here each {{ }} becomes the tag
// echo, and nothing stays unclosed. Lines keep their numbers.
func (c *compiler) tidy(source string) string {
	var out strings.Builder
	for line := 1; c.err == nil; {
		start := opening(source)
		if start < 0 {
			break
		}
		c.line = line + strings.Count(source[:start], "\n")
		out.WriteString(source[:start])
		rest := c.tidyTag(&out, source[start:])
		line, source = line+strings.Count(source[:len(source)-len(rest)], "\n"), rest
	}
	return out.String() + source
}

func opening(s string) int {
	for i := range len(s) - 1 {
		if s[i] == '{' && (s[i+1] == '{' || s[i+1] == '%') {
			return i
		}
	}
	return -1
}

// tidyTag writes the tag that source starts with, and returns what follows it.
func (c *compiler) tidyTag(out *strings.Builder, source string) string {
	opener, closer, name := source[:2], "}}", "echo"
	if opener == "{%" {
		closer = "%}"
	}
	inside, rest, closed := strings.Cut(source[2:], closer)
	if !closed {
		c.fail("%s is not closed by %s", opener, closer)
		return ""
	}
	before, after := "{%", " %}"
	if trimmed, ok := strings.CutPrefix(inside, "-"); ok {
		inside, before = trimmed, "{%-"
	}
	if trimmed, ok := strings.CutSuffix(inside, "-"); ok {
		inside, after = trimmed, " -%}"
	}
	if opener == "{%" {
		head := tagName.FindString(inside)
		if name, inside = head, inside[len(head):]; head == "" {
			c.fail("{%% is not followed by the name of a tag")
		} else if strings.HasSuffix(head, "#") {
			name, inside = "echo nil", strings.Repeat("\n", strings.Count(head+inside, "\n"))
		}
	}
	out.WriteString(before + name + " " + strings.ReplaceAll(inside, "%", hidden) + after)

	name = strings.TrimSpace(name)
	if verbatim[name] == nil {
		return rest
	}
	end := verbatim[name].FindStringIndex(rest)
	if end == nil {
		c.fail("%s is not closed by end%[1]s", name)
		return ""
	}
	out.WriteString(strings.ReplaceAll(rest[:end[0]], "{", hidden))
	return rest[end[0]:]
}
