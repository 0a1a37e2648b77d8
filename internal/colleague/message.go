package colleague

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	defaultTopic  = "colleague"
	maxTitle      = 200 // characters
	maxBody       = 5000
	maxRecipients = 500
)

// Draft is what a user may choose about a message.
type Draft struct {
	Recipients input.IDs   `json:"recipients,omitempty" maxItems:"500" doc:"Ids of colleagues. Give these or everyone"`
	Everyone   bool        `json:"everyone,omitzero" doc:"Every other active account of the station, as of now"`
	Title      string      `json:"title,omitzero" maxLength:"200" doc:"A title or a body is required"`
	Body       string      `json:"body,omitzero" maxLength:"5000" doc:"Plain text"`
	Level      inbox.Level `json:"level,omitzero" doc:"normal by default"`
}

// Message is a draft with what its way in may choose.
//
// Its JSON is what an idempotency key is compared by, across releases.
type Message struct {
	Draft
	Format inbox.Format `json:"format"` // text by default
	Topic  input.ID     `json:"topic"`  // colleague by default
}

// normalize checks what the engine would let pass, and makes equal messages equal values.
func (m *Message) normalize() error {
	switch {
	case m.Everyone && len(m.Recipients) > 0:
		return fault.Field("everyone", "invalid_value", "takes the place of recipients; give one or the other")
	case !m.Everyone && len(m.Recipients) == 0:
		return fault.Field("recipients", "required", "name some colleagues, or give everyone: true")
	}
	err := fault.First(
		input.Count("recipients", len(m.Recipients), maxRecipients),
		input.Chars("title", m.Title, maxTitle),
		input.Chars("body", m.Body, maxBody),
	)
	for i := 0; err == nil && i < len(m.Recipients); i++ {
		err = input.RequiredKey(fmt.Sprintf("recipients[%d]", i), m.Recipients[i])
	}
	m.Recipients = slices.Compact(slices.Sorted(slices.Values(m.Recipients)))
	m.Level, m.Format, m.Topic = cmp.Or(m.Level, inbox.Normal), cmp.Or(m.Format, inbox.Text), cmp.Or(m.Topic, defaultTopic)
	return err
}

// send is the notification that a message becomes. Being sensitive keeps its text from
// operators. The sender's id in its data lets a reader reply, and keeps the rule on
// identical content from taking two people's "OK" for one.
func (m *Message) send(sender Colleague, to []Colleague) (*task.Send, error) {
	data, err := json.Marshal(map[string]string{"sender": sender.ID})
	send := &task.Send{Searchable: true, Request: task.Request{
		Title: m.Title, Body: m.Body, Format: m.Format, Level: m.Level, Topic: m.Topic,
		From: sender.label(), Data: input.Object(data), Sensitive: true,
	}}
	for _, colleague := range to {
		send.To.Recipients = append(send.To.Recipients, input.ID(colleague.ID))
	}
	return send, err
}

// label is a name cut to what from can hold, or else the id.
func (c Colleague) label() input.ID {
	words := strings.FieldsFunc(c.Name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name := strings.Join(words, " ")
	return input.ID(cmp.Or(strings.ToValidUTF8(name[:min(len(name), input.MaxKey)], ""), c.ID))
}
