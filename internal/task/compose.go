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
	"github.com/notifyhub/notifyhub/internal/template"
)

// route is how a task goes out on one channel.
type route struct {
	// Provider is tried first. Group and Addressing are as it had them.
	Provider   string             `json:"provider"`
	Group      string             `json:"group,omitzero"`
	Addressing channel.Addressing `json:"addressing,omitzero"`
	// Alone makes one target that belongs to nobody.
	Alone bool `json:"alone,omitzero"`
	// Personal says that the template may give each recipient another message.
	Personal bool `json:"personal,omitzero"`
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

// compose makes sure that each channel can carry the message, chooses the providers,
// and leaves in the intent what delivery will need. It returns what all inboxes
// show, if there is such a thing. asked is the channels as written.
func (e *Engine) compose(who *auth.Caller, in *intent, asked []channel.Name) (shared *channel.Message, err error) {
	r, t := in.request, &in.task
	c := composition{e: e, who: who, r: r, t: t}
	if c.base, err = e.outsideMessage(who.Application, r); err != nil {
		return nil, err
	}
	if c.providers, err = e.providers.Fresh(context.Background()); err != nil {
		return nil, err
	}
	if err := fault.First(c.bind(), c.setDigestTerms()); err != nil {
		return nil, err
	}
	t.message.Routes = map[channel.Name]route{}
	for _, name := range r.Channels {
		m, err := c.sample(name)
		if name == channel.Inbox && !t.message.Personal {
			shared = m
		}
		if err == nil && t.message.Digest != nil {
			m, err = c.sampleDigest(name, m)
		}
		if err == nil && name != channel.Inbox {
			err = c.route(name, m, fmt.Sprintf("channels[%d]", slices.Index(asked, name)))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(t.message.Routes) > 0 {
		t.message.OrderingKey, t.message.Overlaps = string(r.OrderingKey), len(r.To.Recipients) > 0 && len(r.To.Stations) > 0
	}
	if t.message.Personal || t.message.Digest != nil {
		t.message.Source, t.message.From = string(r.Source), string(r.From)
	} else if len(t.message.Routes) == 0 {
		return shared, nil
	}
	t.said = c.base
	in.stored, err = e.encodeMessage(t)
	return shared, fault.First(t.checkSteps(), err)
}

// composition is a request on its way to being a task.
type composition struct {
	e         *Engine
	who       *auth.Caller
	r         *Request
	t         *record
	providers *provider.Set
	// base is the message before its template, if it has one, is rendered.
	base           *channel.Message
	template       *template.Template
	bound          *template.Bound
	digestTemplate *template.Template
}

func (c *composition) currentTemplate(field string, key input.ID) (*template.Template, error) {
	found, err := c.e.templates.Current(context.Background(), string(key))
	if fault.Is(err, fault.NotFound) {
		err = fault.Field(field, "no_template", "%q is not a template", input.Excerpt(string(key)))
	}
	return found, err
}

// bind fixes the version of the request's template.
func (c *composition) bind() (err error) {
	if c.r.Template == "" {
		return nil
	}
	if c.template, err = c.currentTemplate("template", c.r.Template); err != nil {
		return err
	}
	c.t.message.TemplateVersion = c.template.Version
	c.t.message.Personal = slices.Contains(c.r.Channels, channel.Inbox) && c.template.Personal(channel.Inbox)
	c.bound, err = c.template.Bind(c.r.Data)
	return err
}

// sample returns what a channel will say, as far as that is known without a recipient.
func (c *composition) sample(name channel.Name) (*channel.Message, error) {
	if c.bound == nil {
		return c.base, nil
	}
	rendered, err := c.bound.Sample(name)
	if err != nil {
		return nil, err
	}
	m, err := c.t.filled(c.base, name, rendered)
	c.t.message.Load = max(c.t.message.Load, loadOf(rendered, c.base))
	return m, err
}

func (c *composition) route(name channel.Name, m *channel.Message, field string) error {
	p, err := c.providers.Choose(name, m.Options.Choice(name).Provider, m, field)
	if err == nil && name == channel.MQ {
		err = c.who.RequireRoute(m.Options.MQ.RoutingKey)
	}
	if err != nil {
		return err
	}
	via := routeTo(p, &c.r.To)
	via.Personal = c.template != nil && c.template.Personal(name)
	if c.t.message.Routes[name] = via; name == channel.MQ && c.t.message.Digest != nil {
		c.t.message.Digest.RoutingKey = m.Options.MQ.RoutingKey
	}
	return nil
}

const sealLabel = "message"

// encodeMessage returns a fresh task's message as it is stored, and notes its size.
func (e *Engine) encodeMessage(t *record) (string, error) {
	text, err := json.Marshal(t.said)
	if t.message.Size = len(text); t.message.Sensitive {
		return e.box.Seal(text, sealLabel), err
	}
	return string(text), err
}

func (r *Request) message() *channel.Message {
	return &channel.Message{
		Title: r.Title, Body: r.Body, Format: string(r.Format), URL: r.URL, Data: r.Data,
		Topic: string(r.Topic), BusinessKey: string(r.BusinessKey), Options: r.Options,
	}
}

// markUp gives a message the forms of its body that providers need.
func markUp(m *channel.Message) (err error) {
	if format := inbox.Format(m.Format); format == inbox.Markdown || format == inbox.HTML {
		m.HTML, err = inbox.SafeHTML(m.Body, format)
		m.Plain = inbox.PlainText(m.HTML)
	}
	return err
}

func (e *Engine) outsideMessage(application int64, r *Request) (*channel.Message, error) {
	m := r.message()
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
	return m, markUp(m)
}
