package channel

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Message is what a notification says, on every outside channel. It is stored as
// this JSON, and is read-only.
type Message struct {
	// Notification is zero in Check and in a test send.
	Notification store.ID `json:"-"`

	Title string `json:"title,omitzero"`
	// Body is as the caller wrote it, in Format: text, markdown or html.
	Body   string `json:"body,omitzero"`
	Format string `json:"format,omitzero"`
	// HTML and Plain are the body, sanitised and without markup, unless it is text.
	HTML  string `json:"html,omitzero"`
	Plain string `json:"plain,omitzero"`

	// URL may be relative, which is of no use outside the application.
	URL         string       `json:"url,omitzero"`
	Data        input.Object `json:"data,omitzero"`
	Topic       string       `json:"topic,omitzero"`
	BusinessKey string       `json:"business_key,omitzero"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Options     Options      `json:"options,omitzero"`
}

// PlainBody is the body for a place that shows no markup.
func (m *Message) PlainBody() string {
	if m.HTML != "" {
		return m.Plain
	}
	return m.Body
}

// Text is title and body on lines of their own, for a place that has no title.
func (m *Message) Text() string { return strings.TrimSpace(m.Title + "\n" + m.PlainBody()) }

// Link is URL if it can be opened from outside the application, or else "".
func (m *Message) Link() string {
	if scheme, _, _ := strings.Cut(strings.ToLower(m.URL), "://"); scheme != "http" && scheme != "https" {
		return ""
	}
	return m.URL
}

// Attachment is an uploaded file. Its name holds no path and no control character.
type Attachment struct {
	ID          store.ID `json:"id"`
	Name        string   `json:"name"`
	ContentType string   `json:"content_type"`
	Size        int      `json:"size"`
}

// Files reads attachments. A file that was deleted is a NotFound fault.
type Files interface {
	Content(ctx context.Context, id store.ID) ([]byte, error)
}

// Options is what a request says for single channels.
type Options struct {
	MQ      MQOptions      `json:"mq,omitzero"`
	JPush   JPushOptions   `json:"jpush,omitzero"`
	SMS     SMSOptions     `json:"sms,omitzero"`
	IM      IMOptions      `json:"im,omitzero"`
	WeChat  WeChatOptions  `json:"wechat,omitzero"`
	Email   EmailOptions   `json:"email,omitzero"`
	Webhook WebhookOptions `json:"webhook,omitzero"`
}

// Choice is what the options of every channel hold.
type Choice struct {
	Provider string `json:"provider,omitzero" doc:"A provider or a group. Needed where the channel has several that are not one group, and for a group robot"`
	// Templates is sorted when a request is fingerprinted.
	Templates map[string]input.ID `json:"templates,omitempty" doc:"The approved template, or a gateway's scenario, by the name of each provider that may send"`
	Params    input.Object        `json:"params,omitzero" doc:"The template's values: strings or numbers"`
}

// Choice returns the common options of a channel.
func (o *Options) Choice(n Name) *Choice {
	switch n {
	case MQ:
		return &o.MQ.Choice
	case JPush:
		return &o.JPush.Choice
	case SMS:
		return &o.SMS.Choice
	case IM:
		return &o.IM.Choice
	case WeChat:
		return &o.WeChat.Choice
	case Email:
		return &o.Email.Choice
	case Webhook:
		return &o.Webhook.Choice
	default:
		return &Choice{}
	}
}

// Template returns the template that a message names for a provider, or a fault.
func (m *Message) Template(n Name, provider string) (string, error) {
	templates := m.Options.Choice(n).Templates
	if template := templates[provider]; template != "" {
		return string(template), nil
	}
	return "", fault.Field("options."+string(n)+".templates", "required", "must name the approved template under the provider's name, %q; it has %q",
		provider, slices.Sorted(maps.Keys(templates)))
}

// Param is one of a template's values. A number keeps every digit.
type Param struct{ Name, Value string }

// Params returns a channel's params in the order written, or a fault.
func (m *Message) Params(n Name) (params []Param, err error) {
	text := m.Options.Choice(n).Params
	if text == "" {
		return nil, nil
	}
	dec := jsontext.NewDecoder(strings.NewReader(string(text)))
	_, err = dec.ReadToken()
	for err == nil && dec.PeekKind() == '"' {
		var token jsontext.Token
		if token, err = dec.ReadToken(); err != nil {
			break
		}
		name := token.String()
		if kind := dec.PeekKind(); kind != '"' && kind != '0' {
			return nil, fault.Field("options."+string(n)+".params."+input.Excerpt(name), "wrong_type", "must be a string or a number")
		}
		token, err = dec.ReadToken()
		params = append(params, Param{name, token.String()})
	}
	return params, err
}

// Positional returns the values that order names. Without one it returns them all:
// by number if every name is one, as in a template's {1}, and otherwise as written.
func Positional(params []Param, order []string) (values []string, err error) {
	const field, maxOrder = "options.sms.param_order", 100
	if err := input.Count(field, len(order), maxOrder); err != nil {
		return nil, err
	}
	for i, name := range order {
		at := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if at < 0 {
			return nil, fault.Field(field+"["+strconv.Itoa(i)+"]", "invalid_value", "%q is not among options.sms.params", input.Excerpt(name))
		}
		values = append(values, params[at].Value)
	}
	if len(order) > 0 {
		return values, nil
	}
	if !slices.ContainsFunc(params, func(p Param) bool { return position(p) < 0 }) {
		slices.SortStableFunc(params, func(a, b Param) int { return cmp.Compare(position(a), position(b)) })
	}
	for _, p := range params {
		values = append(values, p.Value)
	}
	return values, nil
}

// position is the number that a param is named by, or else negative.
func position(p Param) int {
	if n, err := strconv.Atoi(p.Name); err == nil {
		return n
	}
	return -1
}

// MQOptions is options.mq.
type MQOptions struct {
	Choice
	RoutingKey string      `json:"routing_key,omitzero" doc:"The API key needs the scope mq:<routing key>"`
	Payload    input.Value `json:"payload,omitzero" doc:"The message's body, any JSON, unchanged. By default the body that a webhook gets"`
}

// JPushOptions is options.jpush.
type JPushOptions struct {
	Choice
	Platforms  []string `json:"platforms,omitempty" enum:"android,ios" doc:"Both by default"`
	TimeToLive *int     `json:"time_to_live,omitzero" doc:"Seconds for which an offline device still gets it; 0 reaches online devices only. By default until it expires"`
	Sound      string   `json:"sound,omitzero" doc:"On iOS; default by default"`
}

// SMSOptions is options.sms.
type SMSOptions struct {
	Choice
	ParamOrder []string `json:"param_order,omitempty" doc:"The names of params, for a provider that takes them by position. By default the order written"`
}

// IMOptions is options.im.
type IMOptions struct {
	Choice
	Custom input.Object `json:"custom,omitzero" doc:"Sent as a custom element, in place of the text"`
}

// WeChatOptions is options.wechat.
type WeChatOptions struct {
	Choice
	Type        string      `json:"type,omitzero" enum:"text,markdown,card,file" doc:"WeCom's kind of message. By default markdown for a Markdown body, and otherwise text"`
	Button      string      `json:"button,omitzero" doc:"A card's button"`
	Mentions    []string    `json:"mentions,omitempty" doc:"User ids that a group robot mentions; @all for everybody"`
	MiniProgram MiniProgram `json:"mini_program,omitzero" doc:"What an Official Account's message opens, in place of the url"`
}

// MiniProgram is a page of a WeChat mini program.
type MiniProgram struct {
	AppID string `json:"app_id"`
	Path  string `json:"path,omitzero"`
}

// EmailOptions is options.email.
type EmailOptions struct {
	Choice
	ReplyTo string `json:"reply_to,omitzero"`
}

// WebhookOptions is options.webhook.
type WebhookOptions struct{ Choice }
