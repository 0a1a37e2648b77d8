package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// The limits of one request.
const (
	maxTitle = 500 // characters
	maxBody  = 256 << 10
	maxData  = 64 << 10
	maxURL   = 4096
)

// Channel is a way of reaching somebody.
type Channel string

// Inbox is the channel that needs no provider.
const Inbox Channel = "inbox"

// Channels lists every channel.
func Channels() []Channel {
	return []Channel{Inbox, "mq", "jpush", "sms", "im", "wechat", "email", "webhook"}
}

// Priority decides what goes first when work queues up.
type Priority string

// NormalPriority is the default.
const NormalPriority Priority = "normal"

// Priorities lists every priority, most urgent first.
func Priorities() []Priority { return []Priority{"high", NormalPriority, "bulk"} }

// Audience is who should know. Somebody named twice gets one message.
type Audience struct {
	Recipients input.IDs `json:"recipients,omitempty" doc:"Need not be in the directory"`
	Stations   input.IDs `json:"stations,omitempty" doc:"Each gets one inbox item that its accounts share"`
	Phones     input.IDs `json:"phones,omitempty" doc:"For the sms channel"`
	Emails     input.IDs `json:"emails,omitempty" doc:"For the email channel"`
}

// Request is one notification as a caller asks for it.
//
// Its JSON is what an idempotency key is compared by, across releases: keep the
// order of the fields, and let a new one be omitted when it is not used.
type Request struct {
	To          Audience     `json:"to" doc:"Up to 100,000 in all"`
	Channels    []Channel    `json:"channels,omitempty" doc:"[\"inbox\"] by default"`
	Title       string       `json:"title,omitzero" maxLength:"500" doc:"Plain text. A title or a body is required"`
	Body        string       `json:"body,omitzero" doc:"Up to 256 KiB; 64 KiB of Markdown"`
	Format      inbox.Format `json:"format,omitzero" doc:"Of the body; text by default"`
	URL         string       `json:"url,omitzero" doc:"Where the item leads: a relative, http, https, mailto or tel link"`
	Data        input.Object `json:"data,omitzero" doc:"Up to 64 KiB, handed to the reader unchanged"`
	Topic       input.ID     `json:"topic,omitzero" doc:"What users filter by"`
	Source      input.ID     `json:"source,omitzero" doc:"The part of the business that it comes from"`
	From        input.ID     `json:"from,omitzero" doc:"Who sent it"`
	Level       inbox.Level  `json:"level,omitzero" doc:"normal by default"`
	Priority    Priority     `json:"priority,omitzero" doc:"normal by default"`
	BusinessKey input.ID     `json:"business_key,omitzero" doc:"Such as an order number, to find its targets by"`
	SendAt      time.Time    `json:"send_at,omitzero" doc:"Now by default, and if it has passed"`
	ExpiresAt   time.Time    `json:"expires_at,omitzero" doc:"When it leaves inboxes, and is no longer sent"`
	PinnedUntil time.Time    `json:"pinned_until,omitzero"`
	Sensitive   bool         `json:"sensitive,omitzero" doc:"Store the text encrypted and show it to its recipients only"`
}

// normalize checks the request and rewrites it so that equal requests are equal
// values.
func (r *Request) normalize() error {
	if len(r.Channels) == 0 {
		r.Channels = []Channel{Inbox}
	}
	err := fault.First(
		checkChannels(r.Channels),
		r.To.check(),
		r.checkText(),
		checkLink(r.URL),
		input.Key("topic", r.Topic),
		input.Key("source", r.Source),
		input.Key("from", r.From),
		input.Key("business_key", r.BusinessKey),
		input.OneOf("level", r.Level, inbox.Levels()...),
		input.OneOf("priority", r.Priority, Priorities()...),
		r.checkTimes(),
	)
	if err != nil {
		return err
	}
	r.Channels, r.To.Recipients, r.To.Stations = distinct(r.Channels), distinct(r.To.Recipients), distinct(r.To.Stations)
	r.Format, r.Level, r.Priority = cmp.Or(r.Format, inbox.Text), cmp.Or(r.Level, inbox.Normal), cmp.Or(r.Priority, NormalPriority)
	r.SendAt, r.ExpiresAt, r.PinnedUntil = r.SendAt.UTC(), r.ExpiresAt.UTC(), r.PinnedUntil.UTC()
	return nil
}

func distinct[L ~[]S, S ~string](values L) L {
	slices.Sort(values)
	return slices.Compact(values)
}

func checkChannels(channels []Channel) error {
	for i, channel := range channels {
		if channel == Inbox {
			continue
		}
		field := fmt.Sprintf("channels[%d]", i)
		return fault.First(
			input.Required(field, channel),
			input.OneOf(field, channel, Channels()...),
			fault.Field(field, "no_provider", "no provider serves the %s channel; leave it out", channel),
		)
	}
	return nil
}

func (a Audience) check() error {
	size := len(a.Recipients) + len(a.Stations)
	switch {
	case len(a.Phones) > 0:
		return fault.Field("to.phones", "invalid_value", "none of the channels reaches a phone number; name recipients instead")
	case len(a.Emails) > 0:
		return fault.Field("to.emails", "invalid_value", "none of the channels reaches an e-mail address; name recipients instead")
	case size == 0:
		return fault.Field("to", "empty_audience", "names nobody; give to.recipients or to.stations")
	}
	return fault.First(input.Count("to", size, input.MaxIDs), checkIDs("to.recipients", a.Recipients), checkIDs("to.stations", a.Stations))
}

func checkIDs(field string, ids []input.ID) error {
	for i, id := range ids {
		if input.RequiredKey(field, id) != nil {
			return input.RequiredKey(fmt.Sprintf("%s[%d]", field, i), id)
		}
	}
	return nil
}

func (r *Request) checkText() error {
	if strings.TrimSpace(r.Title) == "" && strings.TrimSpace(r.Body) == "" {
		return fault.Field("title", "required", "give a title, a body or both")
	}
	return fault.First(
		input.Chars("title", r.Title, maxTitle),
		input.Text("body", r.Body, maxBody),
		input.OneOf("format", r.Format, inbox.Formats()...),
		r.Data.Check("data", maxData),
	)
}

// checkLink allows only links that cannot run code where they are opened.
func checkLink(link string) error {
	if err := input.Text("url", link, maxURL); err != nil || link == "" {
		return err
	}
	// Browsers drop blanks and control characters before they read the scheme.
	// A colon after the start of a path, query or fragment ends no scheme.
	scheme, _, absolute := strings.Cut(strings.ToLower(link), ":")
	safe := !absolute || strings.ContainsAny(scheme, "/?#") || slices.Contains([]string{"http", "https", "mailto", "tel"}, scheme)
	if !safe || link != strings.TrimSpace(link) || strings.ContainsFunc(link, unicode.IsControl) {
		return fault.Field("url", "unsafe_url", "must be a relative, http, https, mailto or tel link, without blanks around it")
	}
	return nil
}

func (r *Request) checkTimes() error {
	err := fault.First(input.Moment("send_at", r.SendAt), input.Moment("expires_at", r.ExpiresAt), input.Moment("pinned_until", r.PinnedUntil))
	if err == nil && store.At(r.ExpiresAt).Passed(store.At(r.SendAt)) {
		return fault.Field("expires_at", "out_of_range", "must be after send_at")
	}
	return err
}

// owners lists the inboxes of a normalised audience, in the order of their keys.
func (a Audience) owners() []inbox.Owner {
	owners := make([]inbox.Owner, 0, len(a.Recipients)+len(a.Stations))
	for _, id := range a.Recipients {
		owners = append(owners, inbox.OfRecipient(string(id)))
	}
	for _, id := range a.Stations {
		owners = append(owners, inbox.OfStation(string(id)))
	}
	return owners
}
