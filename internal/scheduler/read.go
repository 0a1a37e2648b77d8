package scheduler

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// shownTimes is how many due times an entry shows.
const shownTimes = 5

// Standing is what the server knows of a schedule or a reminder. Put ignores it, so that
// what was read can be put back.
type Standing struct {
	Application string       `json:"application" readOnly:"true"`
	Status      string       `json:"status" readOnly:"true" enum:"active,paused,finished"`
	Next        []store.Time `json:"next" readOnly:"true" doc:"Up to five due times"`
	FailedAt    store.Time   `json:"failed_at,omitzero" readOnly:"true" doc:"Set by a run that fails, until one fires or the definition changes"`
	Sensitive   bool         `json:"sensitive,omitzero" readOnly:"true" doc:"The notification is sensitive, and so not shown"`
	CreatedAt   store.Time   `json:"created_at" readOnly:"true"`
	UpdatedAt   store.Time   `json:"updated_at" readOnly:"true"`
}

// view is all that may be shown of an entry.
type view struct {
	definition
	name         string
	paused       bool
	occasion     store.Time
	notification input.Object
	standing     Standing
}

func newView(e *entry, d definition, c calendar, owner string, notification input.Object) view {
	standing := Standing{Application: owner, Status: "finished", FailedAt: e.failedAt, Sensitive: d.Sensitive, CreatedAt: e.createdAt, UpdatedAt: e.updatedAt}
	if e.paused {
		standing.Status = "paused"
	} else if e.nextAt != 0 {
		standing.Status, standing.Next = "active", []store.Time{e.nextAt}
		for _, occasion := range c.list(e.occasion, shownTimes-1) {
			standing.Next = append(standing.Next, occasion.Add(-c.lead))
		}
	}
	if d.Sensitive {
		notification = ""
	}
	return view{definition: d, name: e.name, paused: e.paused, occasion: e.occasion, notification: notification, standing: standing}
}

// shown returns entries as callers see them.
func (b *Book[T]) shown(s *store.Session, entries ...*entry) ([]T, error) {
	values, owners := make([]T, len(entries)), map[int64]string{}
	for i, e := range entries {
		d, c, err := e.definition()
		if err == nil && owners[e.application] == "" {
			owners[e.application], err = applicationName(s, e.application)
		}
		if err != nil {
			return nil, err
		}
		values[i] = b.show(newView(e, d, c, owners[e.application], input.Object(e.notification)))
	}
	return values, nil
}

func (b *Book[T]) shownOne(s *store.Session, e *entry) (value T, err error) {
	values, err := b.shown(s, e)
	if err != nil {
		return value, err
	}
	return values[0], nil
}

func applicationName(s *store.Session, id int64) (name string, err error) {
	_, err = s.Get("SELECT name FROM application WHERE id = ?", []any{id}, &name)
	return name, err
}

// Owner says whose entries a caller means.
type Owner struct {
	Application string `query:"application" doc:"Another application's name, for a key with ops to read, or with admin to pause or delete"`
}

// nobody is an application that has no entries.
const nobody = -1

// id returns the application that is named, or otherwise if none is. One that the
// caller may not see is nobody.
func (o Owner) id(s *store.Session, who *auth.Caller, otherwise int64) (id int64, err error) {
	if err := input.Key("application", o.Application); err != nil || o.Application == "" {
		return otherwise, err
	}
	found, err := s.Get("SELECT id FROM application WHERE name = ?", []any{o.Application}, &id)
	if !found || (id != who.Application && task.Sees(who) != task.AnyApplication) {
		return nobody, err
	}
	return id, nil
}

func (b *Book[T]) find(s *store.Session, notificationsUpTo int, who *auth.Caller, owner Owner, name string) (*entry, error) {
	application, err := owner.id(s, who, who.Application)
	if err != nil {
		return nil, err
	}
	return loadEntry(s, notificationsUpTo, b.kind, application, name, "")
}

// Get returns one entry.
func (b *Book[T]) Get(ctx context.Context, who *auth.Caller, owner Owner, name string) (value T, err error) {
	err = b.s.db.Read(ctx, func(s *store.Session) error {
		e, err := b.find(s, anyNotification, who, owner, name)
		if err == nil {
			value, err = b.shownOne(s, e)
		}
		return err
	})
	return value, err
}

// Filter narrows a list. Empty fields match all that the caller may see.
type Filter struct {
	Owner
	Prefix  string `query:"prefix" doc:"Of the name"`
	Failing bool   `query:"failing" doc:"Only those with a failed_at"`
}

// List returns entries without their notifications, in order of application and name.
func (b *Book[T]) List(ctx context.Context, who *auth.Caller, filter Filter, cursor string, limit int) (page store.Page[T], err error) {
	from, err := parsePlace(cursor)
	if err := fault.First(err, input.Key("prefix", filter.Prefix)); err != nil {
		return page, err
	}
	err = b.s.db.Search(ctx, func(s *store.Session) error {
		application, err := filter.id(s, who, task.Sees(who))
		if err != nil {
			return err
		}
		if application != task.AnyApplication {
			from.application = application
		}
		// Two queries, because no one condition lets both databases seek to the cursor.
		found, err := b.search(s, filter, limit+1, "application_id = ?", from)
		if err == nil && application == task.AnyApplication && len(found) <= limit {
			var more []*entry
			more, err = b.search(s, filter, limit+1-len(found), "application_id > ?", place{application: from.application})
			found = append(found, more...)
		}
		if err != nil {
			return err
		}
		entries := store.NewPage(found, limit, func(e *entry) string { return place{e.application, e.name}.cursor() })
		page.NextCursor = entries.NextCursor
		page.Items, err = b.shown(s, entries.Items...)
		return err
	})
	return page, err
}

func (b *Book[T]) search(s *store.Session, filter Filter, limit int, applications string, after place) ([]*entry, error) {
	index, condition := "schedule_name", "purge_at IS NULL"
	if filter.Failing {
		index, condition = "schedule_failed", "failed_at > 0"
	}
	args := []any{b.kind, after.application, max(after.name, filter.Prefix), after.name}
	if filter.Prefix != "" {
		condition, args = condition+" AND name < ?", append(args, filter.Prefix+string(unicode.MaxRune))
	}
	return loadEntries(s, noNotification, s.Using(index)+" WHERE kind = ? AND "+applications+" AND name >= ? AND name <> ? AND "+condition+
		" ORDER BY application_id, name LIMIT ?", append(args, limit)...)
}

// place is a position in a list.
type place struct {
	application int64
	name        string
}

func (p place) cursor() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d/%s", p.application, p.name))
}

func parsePlace(cursor string) (p place, err error) {
	if cursor == "" {
		return p, nil
	}
	text, undecodable := base64.RawURLEncoding.DecodeString(cursor)
	number, name, _ := strings.Cut(string(text), "/")
	p.name = name
	if p.application, err = strconv.ParseInt(number, 10, 64); fault.First(undecodable, err, input.RequiredKey("cursor", name)) != nil {
		return p, store.BadCursor()
	}
	return p, nil
}
