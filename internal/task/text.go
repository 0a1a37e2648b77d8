package task

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// texts gives targets their messages within one session. A template is rendered when
// its target is due, so that a campaign stores its data once and not a text for each
// recipient. What is expected is read together when the first message is needed.
type texts struct {
	e *Engine
	s *store.Session

	tasks  []*record
	owners []inbox.Owner

	base     map[store.ID]*channel.Message
	bound    map[store.ID]*template.Bound
	people   map[inbox.Owner]*template.Recipient
	rendered map[rendering]*channel.Message
}

type rendering struct {
	*template.Rendered
	channel channel.Name
}

// errErased is the fault of a task that no longer has its message.
var errErased = fault.New(fault.Invalid, reasonErased, "the message has been erased")

func (x *texts) expect(t *record, owners ...inbox.Owner) {
	if x.base == nil {
		x.base, x.bound = map[store.ID]*channel.Message{}, map[store.ID]*template.Bound{}
		x.people, x.rendered = map[inbox.Owner]*template.Recipient{}, map[rendering]*channel.Message{}
	}
	if _, known := x.base[t.id]; !known {
		if x.base[t.id] = t.said; t.said == nil {
			x.tasks = append(x.tasks, t)
		}
	}
	for i := 0; t.template != "" && i < len(owners); i++ {
		if x.people[owners[i]] == nil {
			x.owners = append(x.owners, owners[i])
		}
	}
}

// expectInbox is expect for inbox targets, most of which need no message.
func (x *texts) expectInbox(t *record, owners ...inbox.Owner) {
	if t.message.Personal {
		x.expect(t, owners...)
	}
}

// message returns what a task says to an owner on a channel. Those who get the same
// get one pointer. An Invalid fault is the target's own; any other error is not.
func (x *texts) message(t *record, c channel.Name, owner inbox.Owner) (*channel.Message, error) {
	if x.expect(t, owner); len(x.tasks) > 0 {
		loaded, err := x.e.loadMessages(x.s, x.tasks...)
		if maps.Copy(x.base, loaded); err != nil {
			return nil, err
		}
		x.tasks = nil
	}
	base := x.base[t.id]
	if base == nil {
		return nil, errErased
	}
	if t.template == "" {
		return base, nil
	}
	rendered, err := x.render(t, c, owner)
	key := rendering{rendered, c}
	if err == nil && x.rendered[key] == nil {
		x.rendered[key], err = t.filled(base, c, rendered)
	}
	return x.rendered[key], err
}

func (x *texts) render(t *record, c channel.Name, owner inbox.Owner) (*template.Rendered, error) {
	version, err := x.e.templates.Version(x.s, t.template, t.message.TemplateVersion)
	if err == nil && x.bound[t.id] == nil {
		x.bound[t.id], err = version.Bind(x.base[t.id].Data)
	}
	if err == nil && version.Personal(c) && x.people[owner] == nil {
		err = x.loadPeople()
	}
	if err != nil {
		return nil, err
	}
	return x.bound[t.id].Render(c, x.people[owner])
}

// loadPeople reads what templates may say of the expected owners.
func (x *texts) loadPeople() error {
	var recipients, stationIDs []string
	for _, owner := range distinct(x.owners) {
		who := &template.Recipient{ID: owner.Recipient() + owner.Station()}
		switch x.people[owner] = who; {
		case owner.Recipient() != "":
			recipients = append(recipients, who.ID)
		case owner.Station() != "":
			who.Station, stationIDs = &template.Station{ID: who.ID}, append(stationIDs, who.ID)
		case strings.HasPrefix(string(owner), phoneKind):
			who.Phone = string(owner[len(phoneKind):])
		case strings.HasPrefix(string(owner), emailKind):
			who.Email = string(owner[len(emailKind):])
		}
	}
	x.owners = nil
	profiles, err := directory.Profiles(x.s, recipients)
	if err != nil {
		return err
	}
	for _, p := range profiles {
		stationIDs = append(stationIDs, string(p.Station))
	}
	found, err := directory.StationProfiles(x.s, distinct(stationIDs))
	stations := make(map[input.ID]*template.Station, len(found))
	for _, s := range found {
		stations[s.ID] = &template.Station{ID: string(s.ID), Name: s.Name, Attributes: s.Attributes}
		if who := x.people[inbox.OfStation(string(s.ID))]; who != nil {
			who.Name, who.Attributes, who.Station = s.Name, s.Attributes, stations[s.ID]
		}
	}
	for _, p := range profiles {
		*x.people[inbox.OfRecipient(string(p.ID))] = template.Recipient{
			ID: string(p.ID), Name: p.Name, Phone: string(p.Phone), Email: p.Email, Locale: p.Locale, Timezone: p.Timezone,
			Role: string(p.Role), Attributes: p.Attributes, Station: stations[p.Station],
		}
	}
	return err
}

// filled returns a task's message with its template's result for a channel. That must
// pass the checks that a request's own text does.
func (t *record) filled(base *channel.Message, c channel.Name, rendered *template.Rendered) (_ *channel.Message, err error) {
	m := new(*base)
	m.Title, m.Body, m.Format, m.URL = rendered.Title, rendered.Body, string(cmp.Or(rendered.Format, inbox.Text)), cmp.Or(base.URL, rendered.URL)
	if m.Options, err = overlaid(&rendered.Options, &base.Options); err != nil {
		return nil, err
	}
	if t.message.Events > 0 && !carriesData(c) {
		m.Data = ""
	}
	text := Request{Channels: []channel.Name{c}, Title: m.Title, Body: m.Body, Options: m.Options, Data: `{}`}
	if m.Data == "" {
		text.Data = ""
	}
	// The inbox sanitises for itself.
	if err = fault.First(text.checkText(), checkLink(m.URL), text.checkOutside()); err == nil && (c != channel.Inbox || t.message.Digest != nil) {
		err = markUp(m)
	}
	if f, ok := errors.AsType[*fault.Error](err); ok && f.Code == "required" {
		return nil, fault.Field("template", reasonRenderFailed, "gives no text for the %s channel; name the channels that it is for", c)
	} else if ok && f.Kind == fault.Invalid {
		return nil, fault.Field("template", reasonRenderFailed, "on the %s channel, its %s %s", c, f.Field, f.Message)
	}
	return m, err
}

// overlaid returns a template's options with those that the request gives in their place.
func overlaid(under, over *channel.Options) (merged channel.Options, err error) {
	if reflect.ValueOf(over).Elem().IsZero() {
		return *under, nil
	}
	for _, options := range []*channel.Options{under, over} {
		text, err := json.Marshal(options)
		if err = fault.First(err, json.Unmarshal(text, &merged)); err != nil {
			return merged, err
		}
	}
	return merged, nil
}

// loadOf is the weight, in rows, of making and holding one rendered message.
func loadOf(r *template.Rendered, base *channel.Message) int {
	const costOfRow = 100
	return r.Cost/costOfRow + (len(r.Title)+len(r.Body)+len(base.Data))/rowBytes
}

// notRendered is the line that a failed rendering adds to a history.
const notRendered = "not_rendered"

// unrendered returns the reason of a target that has no message, and tells its history why.
func (l *ledger) unrendered(t *record, target store.ID, provider string, err error) (reason string) {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || f.Kind != fault.Invalid {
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
