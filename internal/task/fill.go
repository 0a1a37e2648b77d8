package task

import (
	"cmp"
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// filled returns a task's message with its template's result for a channel. That must
// pass the checks that a request's own text does.
func (t *record) filled(base *channel.Message, c channel.Name, rendered *template.Rendered) (_ *channel.Message, err error) {
	m := new(*base)
	m.Title, m.Body, m.Format, m.URL = rendered.Title, rendered.Body, string(cmp.Or(rendered.Format, inbox.Text)), cmp.Or(base.URL, rendered.URL)
	m.Options.Inherit(&rendered.Options)
	if t.message.Events > 0 && !carriesData(c) {
		m.Data = ""
	}
	text := Request{Channels: []channel.Name{c}, Title: m.Title, Body: m.Body, Options: m.Options}
	if m.Data != "" {
		text.Data = "{}" // a digest's may be larger than a request's
	}
	// The inbox sanitises for itself.
	if err = fault.First(text.checkText(), checkLink(m.URL), text.checkOutside()); err == nil && (c != channel.Inbox || t.message.Digest != nil) {
		err = markUp(m)
	}
	if f := invalid(err); f != nil && f.Code == "required" {
		return nil, fault.Field("template", reasonRenderFailed, "gives no text for the %s channel; name the channels that it is for", c)
	} else if f != nil {
		return nil, fault.Field("template", reasonRenderFailed, "on the %s channel, its %s %s", c, f.Field, f.Message)
	}
	return m, err
}

// costOfRow is the rendering, in about microseconds, that weighs as much as writing a row.
const costOfRow = 100

// loadOf is the weight, in rows, of making and holding one rendered message.
func loadOf(r *template.Rendered, base *channel.Message) int {
	return r.Cost/costOfRow + (len(r.Title)+len(r.Body)+len(base.Data))/rowBytes
}

// notRendered is the line that a failed rendering adds to a history.
const notRendered = "not_rendered"

// unrendered returns the reason of a target that has no message, and tells its history why.
func (l *ledger) unrendered(t *record, target store.ID, provider string, err error) (reason string) {
	f := invalid(err)
	if f == nil {
		l.fail(err)
		return ""
	}
	if reason = renderReason(f); reason != reasonErased {
		const maxMessage = 290 // bytes
		l.log(t, target, provider, l.now, 0, notRendered, &channel.Verdict{Code: reason, Message: cut(f.Public(), maxMessage)})
	}
	return reason
}

func renderReason(f *fault.Error) string {
	if f.Code == reasonErased || f.Code == reasonMissingVariable {
		return f.Code
	}
	return reasonRenderFailed
}

// cut shortens text to about some bytes, between two characters.
func cut(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
