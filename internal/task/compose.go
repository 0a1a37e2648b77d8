package task

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// route is how a task goes out on one channel.
type route struct {
	// Provider is tried first. Group and Addressing are as it had them.
	Provider   string             `json:"provider"`
	Group      string             `json:"group,omitzero"`
	Addressing channel.Addressing `json:"addressing,omitzero"`
	// Alone makes one target that belongs to nobody.
	Alone bool `json:"alone,omitzero"`
}

func routeTo(p *provider.Provider, a *Audience) route {
	r := route{Provider: p.Name, Group: p.Group, Addressing: p.Traits.Addressing}
	r.Alone = r.Addressing == channel.Broadcast || (r.Addressing == channel.Unaddressed && a.named() == 0)
	return r
}

// addressed reports whether a route needs anything from the directory but who is active.
func (r route) addressed() bool {
	return r.Addressing != channel.Unaddressed && r.Addressing != channel.Broadcast
}

// compose chooses a provider for each outside channel, which must be able to send
// the message, and returns that as it is stored. asked is the channels as written.
func (e *Engine) compose(who *auth.Caller, r *Request, asked []channel.Name, t *record) (string, error) {
	set, err := e.providers.Fresh(context.Background())
	if err != nil {
		return "", err
	}
	m, err := e.outsideMessage(who.Application, r)
	if err != nil {
		return "", err
	}
	t.message.Routes = map[channel.Name]route{}
	for i, c := range asked {
		if c == channel.Inbox {
			continue
		}
		p, err := set.Choose(c, r.Options.Choice(c).Provider, m, fmt.Sprintf("channels[%d]", i))
		if err == nil && c == channel.MQ {
			err = who.RequireRoute(r.Options.MQ.RoutingKey)
		}
		if err != nil {
			return "", err
		}
		t.message.Routes[c] = routeTo(p, &r.To)
	}
	text, err := json.Marshal(m)
	if t.message.Size = len(text); r.Sensitive {
		return e.box.Seal(text, sealLabel), err
	}
	return string(text), err
}

const sealLabel = "message"

func (e *Engine) outsideMessage(application int64, r *Request) (m *channel.Message, err error) {
	m = &channel.Message{
		Title: r.Title, Body: r.Body, Format: string(r.Format), URL: r.URL, Data: r.Data,
		Topic: string(r.Topic), BusinessKey: string(r.BusinessKey), Options: r.Options,
	}
	if r.Format != inbox.Text {
		if m.HTML, err = inbox.SafeHTML(r.Body, r.Format); err != nil {
			return nil, err
		}
		m.Plain = inbox.PlainText(m.HTML)
	}
	for i, text := range r.Attachments {
		id, _ := store.ParseID(string(text))
		attachment, err := e.files.Describe(context.Background(), application, id)
		if fault.Is(err, fault.NotFound) {
			err = fault.Field(fmt.Sprintf("attachments[%d]", i), "invalid_value", "%q is not a file that this application has uploaded", input.Excerpt(string(text)))
		}
		if err != nil {
			return nil, err
		}
		m.Attachments = append(m.Attachments, attachment)
	}
	return m, nil
}

// loadMessages returns what tasks say on their outside channels. A sensitive one
// that has been erased is missing.
func (e *Engine) loadMessages(s *store.Session, tasks ...*record) (map[store.ID]*channel.Message, error) {
	messages := make(map[store.ID]*channel.Message, len(tasks))
	ids, sealed := make([]store.ID, 0, len(tasks)), map[store.ID]bool{}
	for _, t := range tasks {
		if ids = append(ids, t.id); t.message.Sensitive {
			sealed[t.id] = true
		}
	}
	return messages, queryIn(s, "SELECT task_id, content FROM notification_message WHERE task_id IN ", ids, "", func(row store.Row) (err error) {
		m := new(channel.Message)
		var text []byte
		if err := row.Scan(&m.Notification, &text); err != nil {
			return err
		}
		if sealed[m.Notification] {
			if text, err = e.box.Open(string(text), sealLabel); err != nil {
				return nil //nolint:nilerr // Under a lost master secret it is as good as erased.
			}
		}
		messages[m.Notification] = m
		return json.Unmarshal(text, m)
	})
}

// maxIn is the longest list that one statement tests against.
const maxIn = 1024

// queryIn runs a query that has an IN test between before and after.
func queryIn[T any](s *store.Session, before string, values []T, after string, each func(store.Row) error) error {
	for values := range slices.Chunk(values, maxIn) {
		list, args := store.In(nil, values)
		if err := s.Query(before+list+after, args, each); err != nil {
			return err
		}
	}
	return nil
}

// laterIn has tx run a statement that ends in an IN test.
func laterIn[T any](tx *store.Tx, before string, values []T, args ...any) error {
	for values := range slices.Chunk(values, maxIn) {
		list, args := store.In(slices.Clip(args), values)
		if err := tx.Later(before+list, args...); err != nil {
			return err
		}
	}
	return nil
}
