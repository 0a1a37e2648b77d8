package inbox

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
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

// A few kilobytes of Markdown can repeat one long link without end, or pad a wide
// table's rows to millions of cells, and some of its parsing is quadratic.
const (
	maxHTML     = 1 << 20
	maxMarkdown = 64 << 10
	maxCells    = 100_000
)

var (
	// Raw HTML passes through Markdown, because all of the result is sanitised.
	markdown = goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Linkify, extension.CJK),
		goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()),
	)
	sanitiser = newSanitiser()
	// rendering bounds the syntax trees in memory, which can be ten thousand
	// times the size of their requests.
	rendering = make(chan struct{}, runtime.GOMAXPROCS(0))
)

func newSanitiser() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowURLSchemes("tel")
	policy.AddTargetBlankToFullyQualifiedLinks(true)
	// What rich-text editors write, short of anything that moves or loads.
	policy.AllowStyles("color", "background-color", "font-weight", "font-style", "text-align").Globally()
	// The library's own check of this one takes time exponential in its words.
	policy.AllowStyles("text-decoration").MatchingEnum("none", "underline", "line-through").Globally()
	return policy
}

// SafeHTML turns a Markdown or HTML body into HTML that is safe to put in a page.
func SafeHTML(body string, format Format) (string, error) {
	var err error
	if format == Markdown {
		body, err = renderMarkdown(body)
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

func renderMarkdown(body string) (string, error) {
	if err := input.Text("body", body, maxMarkdown); err != nil {
		return "", err
	}
	if mostCells(body) > maxCells {
		return "", fault.Field("body", "too_long", "may hold more than %d table cells; shorten it", maxCells)
	}
	select {
	case rendering <- struct{}{}:
		defer func() { <-rendering }()
	case <-time.After(5 * time.Second):
		return "", fault.Overloaded()
	}
	source := []byte(body)
	document := markdown.Parser().Parse(text.NewReader(source))
	// The renderer goes on escaping links after its writer has refused them.
	linked := 0
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			linked += len(link.Destination) + len(link.Title)
		} else if image, ok := node.(*ast.Image); ok && entering {
			linked += len(image.Destination) + len(image.Title)
		}
		if linked > maxHTML {
			return ast.WalkStop, io.ErrShortWrite
		}
		return ast.WalkContinue, nil
	})
	var rendered bounded
	if err == nil {
		err = markdown.Renderer().Render(&rendered, source, document)
	}
	return rendered.text.String(), err
}

// mostCells is what the tables would hold if each line were a row as wide as the
// widest above it in its paragraph.
func mostCells(body string) (cells int) {
	width := 0
	for line := range strings.Lines(body) {
		if strings.Trim(line, " \t\r\n") == "" {
			width = 0
		}
		width = max(width, strings.Count(line, "|"))
		cells += width
	}
	return cells
}

// bounded collects at most maxHTML bytes.
type bounded struct{ text strings.Builder }

func (b *bounded) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxHTML {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(p)
}
