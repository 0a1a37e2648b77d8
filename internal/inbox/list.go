package inbox

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	maxPinned = 3
	// A page ends early once it holds maxPageBytes, so that a list of the
	// largest bodies cannot take much memory. It is filled loadStep at a time.
	maxPageBytes = 4 << 20
	loadStep     = 32
)

// Item is one notification in one inbox.
type Item struct {
	ID store.ID `json:"id"`
	*Content
	Station      string      `json:"station,omitzero" doc:"Set on an item that a station's accounts share"`
	CreatedAt    store.Time  `json:"created_at"`
	ReadAt       *store.Time `json:"read_at" nullable:"true" doc:"null while unread"`
	ReadBy       string      `json:"read_by,omitzero"`
	ArchivedAt   store.Time  `json:"archived_at,omitzero"`
	ArchivedBy   string      `json:"archived_by,omitzero"`
	HandledAt    store.Time  `json:"handled_at,omitzero" doc:"When the sender resolved its business key"`
	SnoozedUntil store.Time  `json:"snoozed_until,omitzero" doc:"Set while it is snoozed"`
	WokeAt       store.Time  `json:"woke_at,omitzero" doc:"When it came back from its last snooze"`

	owner     Owner
	contentID store.ID
}

// Status selects items by what their owner has done with them.
type Status string

// The statuses. All, the default, leaves out archived and snoozed items.
const (
	All      Status = "all"
	Unread   Status = "unread"
	Read     Status = "read"
	Archived Status = "archived"
	Snoozed  Status = "snoozed"
)

// Statuses lists every status.
func Statuses() []Status { return []Status{All, Unread, Read, Archived, Snoozed} }

// Filter narrows an inbox. Empty fields match all.
type Filter struct {
	Status Status
	Topic  string
	Level  Level
	Search string // part of the title
}

func (f Filter) check() error {
	return fault.First(
		input.OneOf("status", f.Status, Statuses()...),
		input.Key("topic", f.Topic),
		input.OneOf("level", f.Level, Levels()...),
		input.Chars("q", f.Search, 500),
	)
}

func (f Filter) states() states {
	switch f.Status {
	case Unread:
		return unread
	case Read:
		return read
	case Archived:
		return archived
	case Snoozed:
		return snoozed
	default:
		return listed
	}
}

func (f Filter) narrow(c condition) condition {
	if f.Topic != "" {
		c = c.and("topic = ?", f.Topic)
	}
	if f.Level != "" {
		c = c.and("level = ?", f.Level.stored())
	}
	if f.Search != "" {
		// INSTR has no wildcards to escape.
		c = c.and("INSTR((SELECT search FROM inbox_content c WHERE c.id = content_id), ?) > 0", fold(f.Search))
	}
	return c
}

// List is a page of an inbox, newest first.
type List struct {
	store.Page[Item]
	Pinned []Item `json:"pinned,omitzero" doc:"On the first page: the newest three matching items that are pinned now. They keep their place in items too"`
}

// List returns the items below the id before, which is store.LastID for the first page.
func (in *Inbox) List(ctx context.Context, recipient string, filter Filter, before store.ID, limit int) (list List, err error) {
	if err := filter.check(); err != nil {
		return list, err
	}
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return list, err
	}
	read := in.db.Read
	if filter.Search != "" {
		read = in.db.Search
	}
	err = read(ctx, func(s *store.Session) error {
		items, anyPinned, err := v.newest(s, filter, limit+1, before == store.LastID, func(Owner) condition {
			return condition{"id < ?", []any{int64(before)}}
		})
		if before == store.LastID {
			list.Pinned = []Item{}
		}
		if err == nil && anyPinned && filter.Status != Snoozed {
			list.Pinned, _, err = v.newest(s, filter, maxPinned, false, func(owner Owner) condition {
				return condition{"handled_at = 0 AND id IN (SELECT item_id " + fromPins + ")", []any{owner, s.Now()}}
			})
		}
		if err != nil {
			return err
		}
		fitted, err := in.attachWithin(s, items[:min(len(items), limit)])
		list.Page = store.NewPage(items, fitted, func(item Item) string { return item.ID.String() })
		return fault.First(err, in.attach(s, list.Pinned))
	})
	return list, err
}

const fromPins = "FROM inbox_pin p WHERE p.owner = ? AND pinned_until > ?"

// newest returns the first matching items of all the viewer's owners together.
// If asked to look, it also says whether any of them has something pinned: few
// have, and that is cheaper to learn on the way than the pinned items are.
func (v viewer) newest(s *store.Session, filter Filter, limit int, look bool, among func(Owner) condition) (_ []Item, anyPinned bool, _ error) {
	q := itemQuery{s: s, lookForPins: look, byKey: filter.states() == listed || filter.states() == read}
	for _, owner := range v.owners() {
		ids := among(owner)
		q.add(owner, filter.narrow(itemsOf(owner, filter.states(), s.Now())).and(ids.sql, ids.args...), "DESC", limit)
	}
	items, err := q.run()
	slices.Reverse(items)
	return items[:min(len(items), limit)], q.anyPinned, err
}

// attachWithin attaches content to as many leading items as fit a page.
func (in *Inbox) attachWithin(s *store.Session, items []Item) (fitted int, err error) {
	size := 0
	for step := range slices.Chunk(items, loadStep) {
		if err := in.attach(s, step); err != nil {
			return len(items), err
		}
		for _, item := range step {
			fitted++
			if size += item.size(); size > maxPageBytes {
				return fitted, nil
			}
		}
	}
	return fitted, nil
}

// Item returns one item. Looking at it does not mark it read.
func (in *Inbox) Item(ctx context.Context, recipient string, id store.ID) (item Item, err error) {
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return item, err
	}
	err = in.db.Read(ctx, func(s *store.Session) (err error) {
		item, err = in.find(s, v, id)
		return err
	})
	return item, err
}

func (in *Inbox) find(s *store.Session, v viewer, id store.ID) (Item, error) {
	q := itemQuery{s: s, byKey: true}
	for _, owner := range v.owners() {
		q.add(owner, itemsOf(owner, visible, s.Now()).and("id = ?", id), "ASC", 1)
	}
	items, err := q.run()
	if err != nil || len(items) == 0 {
		return Item{}, fault.First(err, fault.Missing("inbox item"))
	}
	err = in.attach(s, items)
	return items[0], err
}
