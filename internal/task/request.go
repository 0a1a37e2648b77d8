package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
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

	maxOptions     = 256 << 10
	maxAttachments = 10
)

// Priority decides what goes first when work queues up.
type Priority string

// The priorities.
const (
	HighPriority   Priority = "high"
	NormalPriority Priority = "normal"
	BulkPriority   Priority = "bulk"
)

// Priorities lists every priority, most urgent first.
func Priorities() []Priority { return []Priority{HighPriority, NormalPriority, BulkPriority} }

// Request is one notification as a caller asks for it.
//
// Its JSON is what an idempotency key is compared by, across releases: keep the
// order of the fields, and let a new one be omitted when it is not used.
type Request struct {
	To          Audience       `json:"to" required:"false" doc:"Up to 100,000 in all. mq and webhook need none"`
	Channels    []channel.Name `json:"channels,omitempty" doc:"[\"inbox\"] by default"`
	Title       string         `json:"title,omitzero" maxLength:"500" doc:"Plain text. A title or a body is required, unless there is a template, or every channel has an approved template or a payload"`
	Body        string         `json:"body,omitzero" doc:"Up to 256 KiB; 64 KiB of Markdown"`
	Format      inbox.Format   `json:"format,omitzero" doc:"Of the body; text by default"`
	URL         string         `json:"url,omitzero" doc:"Where the item leads: a relative, http, https, mailto or tel link"`
	Data        input.Object   `json:"data,omitzero" doc:"Up to 64 KiB, handed to the reader unchanged"`
	Topic       input.ID       `json:"topic,omitzero" doc:"What users filter by"`
	Source      input.ID       `json:"source,omitzero" doc:"The part of the business that it comes from"`
	From        input.ID       `json:"from,omitzero" doc:"Who sent it"`
	Level       inbox.Level    `json:"level,omitzero" doc:"normal by default"`
	Priority    Priority       `json:"priority,omitzero" doc:"normal by default"`
	BusinessKey input.ID       `json:"business_key,omitzero" doc:"Such as an order number, to find its targets by"`
	SendAt      time.Time      `json:"send_at,omitzero" doc:"Now by default, and if it has passed"`
	ExpiresAt   time.Time      `json:"expires_at,omitzero" doc:"When it leaves inboxes, and is no longer sent"`
	PinnedUntil time.Time      `json:"pinned_until,omitzero"`
	Sensitive   bool           `json:"sensitive,omitzero" doc:"Store the text encrypted and show it to its recipients only. What went to providers is erased when done"`

	OrderingKey input.ID        `json:"ordering_key,omitzero" doc:"On each channel, an application's notifications with one key go out one after the other"`
	OccurredAt  time.Time       `json:"occurred_at,omitzero" doc:"When the business event happened, for the metric of delay"`
	Attachments []input.ID      `json:"attachments,omitempty" maxItems:"10" doc:"Ids of uploaded files, for e-mail and WeCom"`
	Options     channel.Options `json:"options,omitzero"`

	Template input.ID `json:"template,omitzero" doc:"The key of a template, in place of title and body. data holds its variables"`
	Routing  Routing  `json:"routing,omitzero"`
	Digest   Digest   `json:"digest,omitzero"`
}

// normalize checks the request and rewrites it so that equal requests are equal
// values.
func (r *Request) normalize(d *directory.Directory) error {
	if len(r.Channels) == 0 {
		r.Channels = []channel.Name{channel.Inbox}
	}
	err := fault.First(
		checkChannels(r.Channels),
		r.To.normalize(d),
		r.checkText(),
		checkLink(r.URL),
		input.Key("topic", r.Topic),
		input.Key("source", r.Source),
		input.Key("from", r.From),
		input.Key("business_key", r.BusinessKey),
		input.OneOf("level", r.Level, inbox.Levels()...),
		input.OneOf("priority", r.Priority, Priorities()...),
		r.checkTimes(),
		input.Key("ordering_key", r.OrderingKey),
		r.checkOutside(),
		r.checkTemplate(),
		r.checkRouting(),
		r.checkDigest(),
	)
	if err != nil {
		return err
	}
	if r.Routing.Mode == RouteAll {
		r.Routing.Mode = ""
	}
	if len(r.Channels) > 1 && r.Routing.Mode == "" {
		r.Channels = distinct(slices.Clone(r.Channels)) // the caller may want the order written
	}
	if r.Template == "" {
		r.Format = cmp.Or(r.Format, inbox.Text)
	}
	r.Level, r.Priority = cmp.Or(r.Level, inbox.Normal), cmp.Or(r.Priority, NormalPriority)
	r.SendAt, r.ExpiresAt, r.PinnedUntil, r.OccurredAt = r.SendAt.UTC(), r.ExpiresAt.UTC(), r.PinnedUntil.UTC(), r.OccurredAt.UTC()
	return nil
}

func distinct[L ~[]S, S cmp.Ordered](values L) L {
	slices.Sort(values)
	return slices.Compact(values)
}

func checkChannels(channels []channel.Name) error {
	if err := input.Count("channels", len(channels), 100); err != nil {
		return err
	}
	for i, c := range channels {
		if c != channel.Inbox && !slices.Contains(channel.Names(), c) {
			field := fmt.Sprintf("channels[%d]", i)
			return fault.First(input.Required(field, c), input.OneOf(field, c, channel.Names()...))
		}
	}
	return nil
}

// needsText reports whether a channel would have nothing to send without a title or a body.
func (r *Request) needsText(c channel.Name) bool {
	o := &r.Options
	switch c {
	case channel.Inbox:
		return true
	case channel.MQ, channel.Webhook:
		if r.Data != "" || (c == channel.MQ && o.MQ.Payload != "") {
			return false
		}
	default:
		if (c == channel.IM && o.IM.Custom != "") || (c == channel.WeChat && o.WeChat.Type == "file") {
			return false
		}
	}
	return len(o.Choice(c).Templates) == 0
}

func (r *Request) checkText() error {
	if strings.TrimSpace(r.Title) == "" && strings.TrimSpace(r.Body) == "" && r.Template == "" && r.Digest.Template == "" &&
		slices.ContainsFunc(r.Channels, r.needsText) {
		return fault.Field("title", "required", "give a title, a body or both")
	}
	return fault.First(
		input.Chars("title", r.Title, maxTitle),
		input.Text("body", r.Body, maxBody),
		input.OneOf("format", r.Format, inbox.Formats()...),
		r.Data.Check("data", maxData),
	)
}

func (r *Request) checkTemplate() error {
	if r.Template != "" && (r.Title != "" || r.Body != "" || r.Format != "") {
		return fault.Field("template", "invalid_value", "takes the place of title, body and format; give one or the other")
	}
	return input.Key("template", r.Template)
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
	err := fault.First(input.Moment("send_at", r.SendAt), input.Moment("expires_at", r.ExpiresAt),
		input.Moment("pinned_until", r.PinnedUntil), input.Moment("occurred_at", r.OccurredAt))
	if err == nil && store.At(r.ExpiresAt).Passed(store.At(r.SendAt)) {
		return fault.Field("expires_at", "out_of_range", "must be after send_at")
	}
	return err
}

func (r *Request) checkOutside() error {
	size := len(r.Options.MQ.Payload) + len(r.Options.IM.Custom)
	for _, c := range r.Channels {
		size += len(r.Options.Choice(c).Params)
	}
	switch {
	case size > maxOptions:
		return fault.Field("options", "too_long", "has %d bytes of payloads and params; the limit is %d", size, maxOptions)
	case r.OrderingKey != "" && r.To.size() > smallAudience:
		return fault.Field("ordering_key", "invalid_value", "is for an audience of up to %d, since its targets go one at a time", smallAudience)
	case len(r.Attachments) > 0 && !slices.Contains(r.Channels, channel.Email) && !slices.Contains(r.Channels, channel.WeChat):
		return fault.Field("attachments", "invalid_value", "none of the channels carries files; add email or wechat")
	}
	return input.Count("attachments", len(r.Attachments), maxAttachments)
}
