package wecom

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	typeField     = "options.wechat.type"
	mentionsField = "options.wechat.mentions"

	maxText = 2048
	minFile = 6
	maxFile = 20 << 20
)

// rules is where an application and a robot differ.
type rules struct {
	maxMarkdown     int
	cards, mentions bool
}

var (
	appRules   = rules{maxMarkdown: 2048, cards: true}
	robotRules = rules{maxMarkdown: 4096, mentions: true}
)

// payload is the body of a send. A robot's has no members and no agent.
type payload struct {
	Members  string  `json:"touser,omitzero"`
	AgentID  *uint64 `json:"agentid,omitzero"`
	Type     string  `json:"msgtype"`
	Text     content `json:"text,omitzero"`
	Markdown content `json:"markdown,omitzero"`
	Card     card    `json:"textcard,omitzero"`
	File     struct {
		MediaID string `json:"media_id"`
	} `json:"file,omitzero"`
}

type content struct {
	Content  string   `json:"content"`
	Mentions []string `json:"mentioned_list,omitempty"`
}

type card struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Button      string `json:"btntxt,omitzero"`
}

// compose returns all of a payload that needs no I/O, or a fault. It checks every
// length, since WeCom cuts most excess off without a word.
func compose(m *channel.Message, r rules) (payload, error) {
	kind := m.Options.WeChat.Type
	if kind == "" && len(m.Attachments) > 0 {
		return payload{}, fault.Field(typeField, "required",
			`is required with attachments, as a WeCom message is a file or text, never both: "file" sends the attachment alone, any other type the text alone`)
	}
	var mentions []string
	if r.mentions {
		mentions = m.Options.WeChat.Mentions
	}
	for i, id := range mentions {
		if id != everybody && !isMember(id) {
			return payload{}, fault.Field(fmt.Sprintf("%s[%d]", mentionsField, i), "invalid_value", "must be one member's user id, or @all")
		}
	}
	switch {
	case kind == "markdown", kind == "" && m.Format == "markdown":
		return composeMarkdown(m, mentions, r.maxMarkdown)
	case kind == "text", kind == "":
		text := asText(lines(m.Text(), m.Link()))
		return payload{Type: "text", Text: content{text, mentions}}, checkContent(text, "text", maxText)
	case kind == "card" && r.cards:
		return composeCard(m)
	case kind == "file":
		return payload{Type: "file"}, checkFile(m.Attachments, mentions)
	case r.cards:
		return payload{}, input.OneOf(typeField, kind, "text", "markdown", "card", "file")
	default:
		return payload{}, fault.Field(typeField, "invalid_value", "must be text, markdown or file for a group robot")
	}
}

func composeMarkdown(m *channel.Message, mentions []string, most int) (payload, error) {
	var title, link, tags string
	if words := strings.Fields(m.Title); len(words) > 0 {
		title = "**" + asMarkdown(strings.Join(words, " ")) + "**"
	}
	body := withoutMentions(m.Body)
	if m.Format != "markdown" {
		body = asMarkdown(m.PlainBody())
	}
	if m.Link() != "" {
		// The label is WeCom's own default for a card's button.
		link = markdownLink(cmp.Or(m.Options.WeChat.Button, "详情"), m.Link())
	}
	for _, id := range mentions {
		if id == everybody {
			return payload{}, fault.Field(mentionsField, "invalid_value", `cannot hold @all in a Markdown message; set %s to "text"`, typeField)
		}
		tags += "<@" + id + ">"
	}
	text := lines(title, body, link, tags)
	return payload{Type: "markdown", Markdown: content{Content: text}}, checkContent(text, "Markdown", most)
}

func composeCard(m *channel.Message) (payload, error) {
	c := card{withoutTags(m.Title), withoutTags(m.PlainBody()), m.Link(), m.Options.WeChat.Button}
	if c.URL == "" {
		return payload{}, fault.Field("url", "required", "is required for a WeCom card, and must start with http:// or https://")
	}
	return payload{Type: "textcard", Card: c}, fault.First(
		checkCardText("title", c.Title, 1, 128), checkCardText("body", c.Description, 1, 512),
		checkCardText("options.wechat.button", c.Button, 0, 4), input.Text("url", c.URL, 2048))
}

func checkCardText(field, text string, least, most int) error {
	switch n := utf8.RuneCountInString(text); {
	case n < least:
		return fault.Field(field, "required", "is required for a WeCom card")
	case n > most:
		return fault.Field(field, "too_long", "has %d characters; the limit in a WeCom card is %d", n, most)
	}
	return nil
}

func checkContent(text, kind string, most int) error {
	if len(text) > most {
		return fault.Field("body", "too_long", "comes to %d bytes with the title and url; WeCom's limit for %s is %d", len(text), kind, most)
	}
	return input.Required("body", text)
}

func checkFile(files []channel.Attachment, mentions []string) error {
	switch {
	case len(files) != 1:
		return fault.Field("attachments", "invalid_value", "must hold exactly one file for a WeCom file message; it holds %d", len(files))
	case files[0].Size < minFile || files[0].Size > maxFile:
		return fault.Field("attachments[0]", "out_of_range", "has %d bytes; WeCom takes from %d to %d", files[0].Size, minFile, maxFile)
	case len(mentions) > 0:
		return fault.Field(mentionsField, "invalid_value", "cannot go with a file, which has no text to mention anybody in")
	}
	return nil
}
