package inbox

import (
	"cmp"
	"context"
	"slices"
	"strconv"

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
	Station    string      `json:"station,omitzero" doc:"Set on an item that a station's accounts share"`
	CreatedAt  store.Time  `json:"created_at"`
	ReadAt     *store.Time `json:"read_at" nullable:"true" doc:"null while unread"`
	ReadBy     string      `json:"read_by,omitzero"`
	ArchivedAt store.Time  `json:"archived_at,omitzero"`
	ArchivedBy string      `json:"archived_by,omitzero"`

	owner     Owner
	contentID store.ID
}

// Status selects items by what their owner has done with them.
type Status string

// The statuses. All, the default, leaves out archived items.
const (
	All      Status = "all"
	Unread   Status = "unread"
	Read     Status = "read"
	Archived Status = "archived"
)

// Statuses lists every status.
func Statuses() []Status { return []Status{All, Unread, Read, Archived} }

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
	err = in.db.Read(ctx, func(s *store.Session) error {
		var q itemQuery
		now := s.Now()
		for _, owner := range v.owners() {
			matching := filter.narrow(itemsOf(owner, filter.states(), now))
			q.add(owner, false, matching.and("id < ?", int64(before)), "DESC", limit+1)
			if before == store.LastID {
				pinned := matching.and("id IN (SELECT item_id FROM inbox_pin p WHERE p.owner = ? AND pinned_until > ?)", string(owner), int64(now))
				q.add(owner, true, pinned, "DESC", maxPinned)
			}
		}
		items, pinned, err := q.run(s)
		if err != nil {
			return err
		}
		slices.Reverse(items)
		slices.Reverse(pinned)
		if before == store.LastID {
			list.Pinned = append([]Item{}, pinned[:min(len(pinned), maxPinned)]...)
		}
		fitted, err := in.attachWithin(s, items[:min(len(items), limit)])
		list.Page = store.NewPage(items, fitted, func(item Item) string { return item.ID.String() })
		return fault.First(err, in.attach(s, list.Pinned))
	})
	return list, err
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
	var q itemQuery
	for _, owner := range v.owners() {
		q.add(owner, false, itemsOf(owner, visible, s.Now()).and("id = ?", id), "ASC", 1)
	}
	items, _, err := q.run(s)
	if err != nil || len(items) == 0 {
		return Item{}, fault.First(err, fault.Missing("inbox item"))
	}
	err = in.attach(s, items)
	return items[0], err
}

// itemQuery reads several ranges of items in one round trip. Each owner gets a
// SELECT of its own, which walks the key and stops at its limit.
type itemQuery struct {
	selects []string
	args    []any
	parts   []itemPart
}

type itemPart struct {
	owner  Owner
	pinned bool
}

func (q *itemQuery) add(owner Owner, pinned bool, where condition, order string, limit int) {
	q.selects = append(q.selects, "SELECT "+strconv.Itoa(len(q.parts))+" AS part, id, content_id, read_at, read_by, archived_at, archived_by"+
		" FROM inbox_item WHERE "+where.sql+" ORDER BY id "+order+" LIMIT "+strconv.Itoa(limit))
	q.args = append(q.args, where.args...)
	q.parts = append(q.parts, itemPart{owner, pinned})
}

// run returns the items without their content, oldest first.
func (q *itemQuery) run(s *store.Session) (items, pinned []Item, err error) {
	var part, id, content, readAt, archivedAt int64
	var readBy, archivedBy string
	dest := []any{&part, &id, &content, &readAt, &readBy, &archivedAt, &archivedBy}
	err = s.Query(s.Union(q.selects), q.args, func(row store.Row) error {
		if err := row.Scan(dest...); err != nil {
			return err
		}
		from := q.parts[part]
		item := Item{
			ID: store.ID(id), Station: from.owner.Station(), CreatedAt: store.ID(id).Time(),
			ArchivedAt: store.Time(archivedAt), ArchivedBy: archivedBy, owner: from.owner, contentID: store.ID(content),
		}
		if readAt != 0 {
			item.ReadAt, item.ReadBy = new(store.Time(readAt)), readBy
		}
		if from.pinned {
			pinned = append(pinned, item)
		} else {
			items = append(items, item)
		}
		return nil
	})
	byID := func(a, b Item) int { return cmp.Compare(a.ID, b.ID) }
	slices.SortFunc(items, byID)
	slices.SortFunc(pinned, byID)
	return items, pinned, err
}
