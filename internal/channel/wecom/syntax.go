package wecom

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const everybody = "@all"

// isMember reports whether id names one member, in a list of ids and in a mention alike.
func isMember(id string) bool {
	return id != "" && !strings.EqualFold(id, everybody) && !strings.ContainsAny(id, "|<>") &&
		!strings.ContainsFunc(id, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

// gap is a zero-width space. WeCom documents no way to escape its markup, so markup
// is broken with one, which leaves the text looking as it was written.
const gap = "\u200b"

var (
	textTag   = regexp.MustCompile(`<(@|[aA]\s)`)
	anyTag    = regexp.MustCompile(`<([@/a-zA-Z])`)
	lineStart = regexp.MustCompile(`(?m)^[ \t]*[#>]`)
	// A gap cannot break a mark of one character, so those get their full-width twins.
	inlineMarks = strings.NewReplacer("](", "]"+gap+"(", "*", "＊", "`", "｀")
	linkMarks   = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E", " ", "%20", "\n", "%0A", "\r", "%0D", "\t", "%09")
)

// asText keeps text literal in a text message, which has only mentions and links.
func asText(text string) string { return textTag.ReplaceAllString(text, "<"+gap+"$1") }

func withoutTags(text string) string { return anyTag.ReplaceAllString(text, "<"+gap+"$1") }

func withoutMentions(markdown string) string { return strings.ReplaceAll(markdown, "<@", "<"+gap+"@") }

// asMarkdown keeps text literal in a Markdown message.
func asMarkdown(text string) string {
	return lineStart.ReplaceAllString(inlineMarks.Replace(withoutTags(text)), gap+"$0")
}

func markdownLink(label, url string) string {
	return "[" + asMarkdown(label) + "](" + linkMarks.Replace(url) + ")"
}

// lines joins the parts that are not blank.
func lines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), "\n")
}
