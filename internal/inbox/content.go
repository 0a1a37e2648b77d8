package inbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/maypok86/otter/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Level is how strongly an item asks for attention.
type Level string

// The levels.
const (
	Normal    Level = "normal"
	Important Level = "important"
	Popup     Level = "popup" // shown until it is read
)

// Levels lists every level. An item stores its level's position here.
func Levels() []Level { return []Level{Normal, Important, Popup} }

func (l Level) stored() int { return max(0, slices.Index(Levels(), l)) }

// Content is what the items of one notification share, as far as their text is the same. It never changes.
type Content struct {
	Title  string       `json:"title" doc:"Always plain text"`
	Body   string       `json:"body"`
	Format Format       `json:"format" doc:"text: show the body as text. html: it is sanitised, and Markdown arrives this way too"`
	URL    string       `json:"url,omitzero"`
	Source string       `json:"source,omitzero"`
	From   string       `json:"from,omitzero"`
	Data   input.Object `json:"data,omitzero"`
	Labels
}

// Labels are the parts of the content that each item repeats, to be found by.
type Labels struct {
	Level       Level      `json:"level"`
	Topic       string     `json:"topic"`
	BusinessKey string     `json:"business_key,omitzero"`
	PinnedUntil store.Time `json:"pinned_until,omitzero"`
	ExpiresAt   store.Time `json:"expires_at,omitzero"`
}

// Prepared is content that is ready to be stored.
type Prepared struct {
	text    string
	search  string
	sealed  bool
	content *Content
}

// Size is the number of bytes that will be stored.
func (p *Prepared) Size() int { return len(p.text) + len(p.search) }

// MakeSearchable stores the title for the readers' search, even beside encrypted content.
func (p *Prepared) MakeSearchable() {
	if p.content != nil {
		p.search = fold(p.content.Title)
	}
}

const sealLabel = "inbox content"

// Prepare sanitises content and, if it is sensitive, encrypts it. This is the
// slow part of storing, so it is done before the transaction.
func (in *Inbox) Prepare(content Content, sensitive bool) (Prepared, error) {
	if content.Format != Text {
		body, err := SafeHTML(content.Body, content.Format)
		if err != nil {
			return Prepared{}, err
		}
		content.Body, content.Format = body, HTML
	}
	text, err := json.Marshal(&content)
	if sensitive {
		return Prepared{text: in.box.Seal(text, sealLabel), sealed: true, content: &content}, err
	}
	return Prepared{text: string(text), search: fold(content.Title), content: &content}, err
}

// fold makes a search blind to case and to full-width forms, on both databases alike.
func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

const contentCacheBytes = 32 << 20

func newContentCache() *otter.Cache[store.ID, *Content] {
	return otter.Must(&otter.Options[store.ID, *Content]{
		MaximumWeight: contentCacheBytes,
		Weigher:       func(_ store.ID, c *Content) uint32 { return uint32(c.size()) }, //nolint:gosec // Far below 4 GB.
	})
}

// size is roughly the bytes that content takes, in memory or in a reply.
func (c *Content) size() int {
	const overhead = 400
	return overhead + len(c.Title) + len(c.Body) + len(c.URL) + len(c.Data)
}

// Titles returns the titles of some contents, by id.
func (in *Inbox) Titles(s *store.Session, contents []store.ID) (map[store.ID]string, error) {
	items, titles := make([]Item, len(contents)), make(map[store.ID]string, len(contents))
	for i, id := range contents {
		items[i].contentID = id
	}
	if err := in.attach(s, items); err != nil {
		return nil, err
	}
	for _, item := range items {
		titles[item.contentID] = item.Title
	}
	return titles, nil
}

// Content returns the content with the given id, decrypted. The caller must not change it.
func (in *Inbox) Content(s *store.Session, id store.ID) (*Content, error) {
	items := []Item{{contentID: id}}
	err := in.attach(s, items)
	return items[0].Content, err
}

// attach gives each item its content, from memory where it can.
func (in *Inbox) attach(s *store.Session, items []Item) error {
	var missing []store.ID
	for i := range items {
		if items[i].Content, _ = in.contents.GetIfPresent(items[i].contentID); items[i].Content == nil {
			missing = append(missing, items[i].contentID)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	loaded := make(map[store.ID]*Content, len(missing))
	list, args := store.In(nil, missing)
	err := s.Query("SELECT id, sealed, content FROM inbox_content WHERE id IN "+list, args, func(row store.Row) (err error) {
		var id int64
		var sealed bool
		var text []byte
		if err := row.Scan(&id, &sealed, &text); err != nil {
			return err
		}
		if sealed {
			if text, err = in.box.Open(string(text), sealLabel); err != nil {
				return err
			}
		}
		content := new(Content)
		if err := json.Unmarshal(text, content); err != nil {
			return fmt.Errorf("content %d: %w", id, err)
		}
		loaded[store.ID(id)] = content
		in.contents.Set(store.ID(id), content)
		return nil
	})
	for i := 0; err == nil && i < len(items); i++ {
		if items[i].Content == nil {
			if items[i].Content = loaded[items[i].contentID]; items[i].Content == nil {
				err = fmt.Errorf("content %s is missing", items[i].contentID)
			}
		}
	}
	return err
}
