package inbox

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	blanks = regexp.MustCompile(`[ \t\r\n]+`)
	breaks = regexp.MustCompile(` *\n[ \n]*`)
)

// PlainText returns what sanitised HTML shows, with a line for each block.
func PlainText(safe string) string {
	var text strings.Builder
	preformatted := false
	for tokens := html.NewTokenizer(strings.NewReader(safe)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		switch token.DataAtom {
		case atom.Pre:
			preformatted = token.Type == html.StartTagToken
			text.WriteByte('\n')
		case atom.Br, atom.P, atom.Div, atom.Li, atom.Tr, atom.Hr, atom.Blockquote, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			text.WriteByte('\n')
		case atom.Td, atom.Th:
			text.WriteByte(' ')
		default:
			if token.Type == html.TextToken && preformatted {
				text.WriteString(token.Data)
			} else if token.Type == html.TextToken {
				text.WriteString(blanks.ReplaceAllString(token.Data, " "))
			}
		}
	}
	return strings.TrimSpace(breaks.ReplaceAllString(text.String(), "\n"))
}
