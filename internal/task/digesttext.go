package task

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// event is a notification in a digest, with what it says to the digest's owner.
type event struct {
	task    *record
	message *channel.Message
}

// carriesData reports whether a channel's readers get a digest's events as data. On the
// others they would only use up a small limit.
func carriesData(c channel.Name) bool {
	return c == channel.Inbox || c == channel.MQ || c == channel.Webhook
}

// digestOf returns the task, not yet stored, that says on a channel what some events
// do. They come oldest first.
func digestOf(events []event, c channel.Name, providers *provider.Set) (*record, error) {
	first := events[0].task
	terms := events[len(events)-1].task.message.Digest
	t := &record{
		application: first.application, template: terms.Template,
		topic:       common(events, func(e event) string { return e.task.topic }),
		businessKey: common(events, func(e event) string { return e.task.businessKey }),
		message: message{
			Channels: []channel.Name{c}, Priority: BulkPriority, Level: inbox.Normal, ExpiresAt: first.message.ExpiresAt,
			Events: len(events), TemplateVersion: terms.TemplateVersion, Personal: c == channel.Inbox,
			Source: common(events, func(e event) string { return e.task.message.Source }),
			From:   common(events, func(e event) string { return e.task.message.From }),
		},
	}
	m := &t.message
	for _, e := range events {
		of := &e.task.message
		m.Priority, m.PinnedUntil = Priorities()[min(t.urgency(), e.task.urgency())], max(m.PinnedUntil, of.PinnedUntil)
		if slices.Index(inbox.Levels(), of.Level) > slices.Index(inbox.Levels(), m.Level) {
			m.Level = of.Level
		}
		if m.ExpiresAt != 0 && (of.ExpiresAt == 0 || of.ExpiresAt > m.ExpiresAt) {
			m.ExpiresAt = of.ExpiresAt
		}
	}
	if c != channel.Inbox {
		m.Routes = map[channel.Name]route{c: first.message.Routes[c]}
	}
	t.said = &channel.Message{
		Format: string(inbox.Text), Topic: t.topic, BusinessKey: t.businessKey, Options: settingsOf(events[0].message.Options, c),
		URL: common(events, func(e event) string { return e.message.URL }),
	}
	var err error
	if terms.Template != "" || carriesData(c) {
		t.said.Data, err = digestData(terms.Key, events)
	}
	if m.Load = len(events) / 8; terms.Template == "" {
		p := providers.Get(m.Routes[c].Provider)
		list(t.said, events, func() bool {
			return len(t.said.Body) <= maxBody && (p == nil || p.Sender == nil || p.Sender.Check(t.said) == nil)
		})
	}
	return t, err
}

// common returns the value that all events have, or "".
func common(events []event, value func(event) string) string {
	if slices.ContainsFunc(events, func(e event) bool { return value(e) != value(events[0]) }) {
		return ""
	}
	return value(events[0])
}

// settingsOf returns an event's options without what it says in them.
func settingsOf(o channel.Options, c channel.Name) channel.Options {
	choice := o.Choice(c)
	choice.Templates, choice.Params, o.SMS.ParamOrder, o.MQ.Payload, o.IM.Custom = nil, "", nil, "", ""
	return o
}

func digestData(key string, events []event) (input.Object, error) {
	type entry struct {
		Notification store.ID     `json:"notification"`
		CreatedAt    store.Time   `json:"created_at"`
		Title        string       `json:"title"`
		Body         string       `json:"body"`
		URL          string       `json:"url"`
		Topic        string       `json:"topic"`
		BusinessKey  string       `json:"business_key"`
		Data         input.Object `json:"data"`
		Payload      input.Value  `json:"payload,omitzero"`
	}
	var data struct {
		Digest struct {
			Key    string  `json:"key"`
			Count  int     `json:"count"`
			Events []entry `json:"events"`
		} `json:"digest"`
	}
	data.Digest.Key, data.Digest.Count = key, len(events)
	for _, e := range events {
		m := e.message
		data.Digest.Events = append(data.Digest.Events, entry{
			e.task.id, e.task.createdAt, m.Title, m.PlainBody(), m.URL, m.Topic, m.BusinessKey, m.Data, m.Options.MQ.Payload,
		})
	}
	text, err := json.Marshal(&data)
	return input.Object(text), err
}

// list writes events into a message, as fully as fits: their texts, or else their
// headlines, or else the first of those. It uses no word of any language.
func list(m *channel.Message, events []event, fits func() bool) {
	const maxHeadline = 120 // bytes
	full, brief := make([]string, len(events)), make([]string, len(events))
	for i, e := range events {
		full[i] = e.message.Text()
		brief[i] = cut(strings.Join(strings.Fields(cmp.Or(e.message.Title, e.message.PlainBody())), " "), maxHeadline)
	}
	if m.Title = brief[0]; len(events) > 1 {
		m.Title = strings.TrimSpace(fmt.Sprintf("%s (+%d)", brief[0], len(events)-1))
	}
	if m.Body = strings.TrimSpace(strings.Join(full, "\n\n")); fits() {
		return
	}
	show := func(n int) bool {
		if m.Body = strings.Join(brief[:n], "\n"); n < len(brief) {
			m.Body = strings.TrimSpace(fmt.Sprintf("%s\n… (+%d)", m.Body, len(brief)-n))
		}
		return fits()
	}
	if !show(len(brief)) {
		show(max(0, sort.Search(len(brief), func(n int) bool { return !show(n) })-1))
	}
}

// sampleDigest returns the message that a channel's provider must be able to send, given
// an event's own.
func (c *composition) sampleDigest(name channel.Name, own *channel.Message) (*channel.Message, error) {
	if c.digestTemplate == nil {
		if len(own.Options.Choice(name).Templates) > 0 || (name == channel.IM && own.Options.IM.Custom != "") {
			return nil, fault.Field("digest.template", "required", "is needed on the %s channel, where the message is not text that could be listed", name)
		}
		return own, nil
	}
	digest, err := digestOf([]event{{c.t, own}}, name, c.providers)
	var bound *template.Bound
	var rendered *template.Rendered
	if err == nil {
		bound, err = c.digestTemplate.Bind(digest.said.Data)
	}
	if err == nil {
		rendered, err = bound.Sample(name)
	}
	if err == nil {
		own, err = digest.filled(digest.said, name, rendered)
	}
	if f := invalid(err); f != nil {
		err = fault.Field("digest.template", f.Code, "%s", f.Public())
	}
	return own, err
}
