package inbox

import (
	"errors"
	"io"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Format is how a body is written.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// Formats lists every format.
func Formats() []Format { return []Format{Text, Markdown, HTML} }

// maxHTML bounds what a body may grow to: a few kilobytes of Markdown can
// repeat one long link without end.
const maxHTML = 1 << 20

var (
	// Raw HTML passes through Markdown, because all of the result is sanitised.
	markdown = goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify, extension.CJK),
		goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()),
	)
	sanitiser = newSanitiser()
)

func newSanitiser() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowURLSchemes("tel")
	policy.AddTargetBlankToFullyQualifiedLinks(true)
	// What rich-text editors write, short of anything that moves or loads.
	policy.AllowStyles("color", "background-color", "font-weight", "font-style", "text-align", "text-decoration").Globally()
	return policy
}

// safeHTML turns a Markdown or HTML body into HTML that is safe to put in a page.
func safeHTML(body string, format Format) (string, error) {
	var err error
	if format == Markdown {
		var rendered bounded
		err = markdown.Convert([]byte(body), &rendered)
		body = rendered.text.String()
	}
	var safe bounded
	if err == nil {
		err = sanitiser.SanitizeReaderToWriter(strings.NewReader(body), &safe)
	}
	if errors.Is(err, io.ErrShortWrite) {
		return "", fault.Field("body", "too_long", "becomes more than %d bytes of HTML; shorten it", maxHTML)
	}
	return safe.text.String(), err
}

// bounded collects at most maxHTML bytes.
type bounded struct{ text strings.Builder }

func (b *bounded) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxHTML {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
