package task

import (
	"errors"
	"maps"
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
	cost     int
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

// unfilled returns a task's message as it is stored.
func (x *texts) unfilled(t *record) (*channel.Message, error) {
	if x.expect(t); len(x.tasks) > 0 {
		loaded, err := x.e.loadMessages(x.s, x.tasks...)
		if maps.Copy(x.base, loaded); err != nil {
			return nil, err
		}
		x.tasks = nil
	}
	if x.base[t.id] == nil {
		return nil, errErased
	}
	return x.base[t.id], nil
}

// message returns what a task says to an owner on a channel. Those who get the same
// get one pointer. An Invalid fault is the target's own; any other error is not.
func (x *texts) message(t *record, c channel.Name, owner inbox.Owner) (*channel.Message, error) {
	x.expect(t, owner)
	base, err := x.unfilled(t)
	if err != nil || t.template == "" {
		return base, err
	}
	rendered, err := x.render(t, c, owner)
	if f := invalid(err); f != nil && f.Code != reasonMissingVariable {
		x.cost += template.MaxCost
	}
	key := rendering{rendered, c}
	if err == nil && x.rendered[key] == nil {
		x.cost += costOfRow * loadOf(rendered, base)
		x.rendered[key], err = t.filled(base, c, rendered)
	}
	return x.rendered[key], err
}

// spent reports whether rendering has taken all that one transaction may. A trial at
// accept sizes the chunks, but cannot know what a recipient's own fields will cost.
func (x *texts) spent() bool { return x.cost > 4*MaxCommit*costOfRow }

func (x *texts) render(t *record, c channel.Name, owner inbox.Owner) (*template.Rendered, error) {
	version, err := x.e.templates.Version(x.s, t.template, t.message.TemplateVersion)
	if errors.Is(err, template.ErrUnusable) {
		err = fault.Field("template", reasonRenderFailed, "%v", err)
	}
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

// invalid returns err if it is an Invalid fault, and otherwise nil.
func invalid(err error) *fault.Error {
	if f, ok := errors.AsType[*fault.Error](err); ok && f.Kind == fault.Invalid {
		return f
	}
	return nil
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
	return messages, store.QueryIn(s, "SELECT task_id, content FROM notification_message WHERE task_id IN ", ids, "", func(row store.Row) (err error) {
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
