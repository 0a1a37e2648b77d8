package wecomsim

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator/weixinsim"
)

type message struct {
	Type string `json:"msgtype"`
	Text struct {
		Content  string   `json:"content"`
		Mentions []string `json:"mentioned_list"`
	} `json:"text"`
	Markdown struct {
		Content string `json:"content"`
	} `json:"markdown"`
	Card struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		URL         string `json:"url"`
	} `json:"textcard"`
	File struct {
		MediaID string `json:"media_id"`
	} `json:"file"`
}

// Each pattern's first group is what is left to read of its markup.
var (
	mention  = regexp.MustCompile(`<@([^<>\s]+)>`)
	anchor   = regexp.MustCompile(`(?is)<a\s[^>]*>(.*?)</a>`)
	tag      = regexp.MustCompile(`(?i)</?(?:br|div|font)\b[^>]*>()`)
	link     = regexp.MustCompile(`\[([^\]]*)\]\([^)\s]*\)`)
	bold     = regexp.MustCompile(`\*\*(.+?)\*\*`)
	code     = regexp.MustCompile("`(.+?)`")
	lineMark = regexp.MustCompile(`(?m)^[ \t]*(?:#+ |> ?)()`)
)

// render returns what a person sees of text: neither markup nor zero-width spaces.
func render(text string, markup ...*regexp.Regexp) string {
	for _, pattern := range markup {
		text = pattern.ReplaceAllString(text, "$1")
	}
	return strings.ReplaceAll(text, "\u200b", "")
}

func firstBytes(text string, n int) string { return strings.ToValidUTF8(text[:min(n, len(text))], "") }

func firstChars(text string, n int) string {
	chars := []rune(text)
	return string(chars[:min(n, len(chars))])
}

// show returns what a message looks like; a file looks like its name. An application
// cuts what is too long without saying so, where a robot refuses it.
func (l *library) show(m message, robot bool) (text string, refusal weixinsim.Answer) {
	markdownLimit := 2048
	if robot {
		markdownLimit = 4096
	}
	switch card := m.Card; {
	case robot && (len(m.Text.Content) > 2048 || len(m.Markdown.Content) > markdownLimit):
		return "", weixinsim.Refuse(40058, "content exceed max length")
	case m.Type == "text":
		text = render(firstBytes(m.Text.Content, 2048), mention, anchor)
	case m.Type == "markdown":
		text = render(firstBytes(m.Markdown.Content, markdownLimit), mention, anchor, tag, link, bold, code, lineMark)
	case m.Type == "textcard" && !robot:
		if card.Title == "" || card.Description == "" || !strings.Contains(card.URL, "://") || len(card.URL) > 2048 {
			return "", weixinsim.Refuse(40058, "invalid textcard")
		}
		text = render(firstChars(card.Title, 128)+"\n"+firstChars(card.Description, 512), anchor, tag)
	case m.Type == "file":
		file := l.files[m.File.MediaID]
		if l.server.Now().Sub(file.at) > 3*24*time.Hour {
			return "", weixinsim.Refuse(40007, "invalid media_id")
		}
		text = file.Name
	default:
		return "", weixinsim.Refuse(40008, "invalid message type")
	}
	if text == "" {
		return "", weixinsim.Refuse(44004, "empty content")
	}
	return text, nil
}

// Upload is a file that was uploaded.
type Upload struct {
	Name    string
	Content []byte
	at      time.Time
}

// library holds the uploads of an application or a robot.
type library struct {
	server  *weixinsim.Server
	files   map[string]Upload
	uploads []Upload
}

// Uploads returns the uploads, in order.
func (l *library) Uploads() (uploads []Upload) {
	l.server.Locked(func() { uploads = slices.Clone(l.uploads) })
	return uploads
}

// ExpireMedia forgets every media id issued so far.
func (l *library) ExpireMedia() { l.server.Locked(func() { l.files = nil }) }

func (l *library) upload(r *http.Request, body []byte) weixinsim.Answer {
	if r.URL.Query().Get("type") != "file" {
		return weixinsim.Refuse(40004, "invalid media type")
	}
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	part, err := multipart.NewReader(bytes.NewReader(body), params["boundary"]).NextPart()
	if err != nil || part.FormName() != "media" || part.FileName() == "" || part.Header.Get("Content-Type") == "" {
		return weixinsim.Refuse(44001, "empty media data")
	}
	_, params, _ = mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	content, err := io.ReadAll(part)
	if err != nil || len(content) <= 5 || len(content) > 20<<20 || params["filelength"] != strconv.Itoa(len(content)) {
		return weixinsim.Refuse(40006, "invalid media size")
	}
	if l.files == nil {
		l.files = map[string]Upload{}
	}
	id, file := "media-"+l.server.Serial(), Upload{part.FileName(), content, l.server.Now()}
	l.files[id], l.uploads = file, append(l.uploads, file)
	return weixinsim.Answer{"errcode": 0, "errmsg": "", "type": "file", "media_id": id, "created_at": strconv.FormatInt(file.at.Unix(), 10)}
}
