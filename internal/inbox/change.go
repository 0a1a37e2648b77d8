package inbox

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Change is something that a user does to an item. Doing it twice is doing it once.
type Change struct {
	from states // the states that it applies to
	only string // a further condition
	set  string
	// timed says that set takes the time, and signed that it then takes the recipient.
	timed, signed bool
	// mainOnly keeps it, on shared items, to the station's main account.
	mainOnly bool
}

// The changes. Marking unread keeps read_by, so that a recall still reports the reader.
var (
	MarkRead = Change{
		from: visible, only: "read_at = 0", timed: true, signed: true,
		set: "read_at = ?, read_by = ?, " + endSnooze + ", state = CASE state WHEN 2 THEN 2 ELSE 1 END",
	}
	MarkUnread = Change{from: visible, only: "read_at <> 0", set: "read_at = 0, state = CASE state WHEN 1 THEN 0 ELSE state END"}
	Archive    = Change{from: unarchived, timed: true, signed: true, set: "archived_at = ?, archived_by = ?, " + endSnooze + ", state = 2"}
	Unarchive  = Change{from: archived, set: "archived_at = 0, archived_by = '', state = CASE read_at WHEN 0 THEN 0 ELSE 1 END"}
	Unsnooze   = Change{from: snoozed, timed: true, set: "wake_at = ?, state = 0"}
	Delete     = Change{from: visible, mainOnly: true, set: "state = 3"}
)

func (c Change) allowed(v viewer, owner Owner) bool {
	return !c.mainOnly || owner.Station() == "" || v.access.Main
}

// updateItems starts an UPDATE that walks the key. In MySQL's index on the state,
// an item that is being changed could move behind the scan.
func updateItems(tx *store.Tx) string {
	return "UPDATE inbox_item" + tx.Using(store.PrimaryKey) + " SET "
}

// apply changes those of an owner's items that match ids, a condition on their id.
func (in *Inbox) apply(tx *store.Tx, c Change, v viewer, owner Owner, ids condition) (int, error) {
	where := itemsOf(owner, c.from, tx.Now()).and(ids.sql, ids.args...)
	if c.only != "" {
		where = where.and(c.only)
	}
	var args []any
	if c.timed {
		args = append(args, tx.Now())
	}
	if c.signed {
		args = append(args, v.recipient)
	}
	return in.update(tx, owner, c.set, args, where)
}

func (in *Inbox) update(tx *store.Tx, owner Owner, set string, args []any, where condition) (int, error) {
	// Also when nothing changed: an equal change may have committed without
	// having reached the cache yet, and this answer must not overtake it.
	in.cache.Changes(tx, 0, string(owner))
	return tx.Exec(updateItems(tx)+set+" WHERE "+where.sql, append(args, where.args...)...)
}

// Change applies c to one item and returns it as it then is, unless it is deleted.
func (in *Inbox) Change(ctx context.Context, recipient string, id store.ID, c Change) (Item, error) {
	return in.changeItem(ctx, recipient, id, c == Delete, func(tx *store.Tx, v viewer, item Item) (int, error) {
		if !c.allowed(v, item.owner) {
			return 0, fault.New(fault.Forbidden, "main_account_only", "only the station's main account deletes a shared item; archive it instead")
		}
		return in.apply(tx, c, v, item.owner, condition{"id = ?", []any{id}})
	})
}

// changeItem runs change, which returns how many rows it has changed, on an item
// that the recipient sees.
func (in *Inbox) changeItem(ctx context.Context, recipient string, id store.ID, deletes bool, change func(*store.Tx, viewer, Item) (int, error)) (after Item, err error) {
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return after, err
	}
	err = in.db.Write(ctx, func(tx *store.Tx) error {
		before, err := in.find(&tx.Session, v, id)
		if err != nil {
			return err
		}
		changed, err := change(tx, v, before)
		if err == nil && !deletes {
			after, err = in.find(&tx.Session, v, id)
		}
		// Only a change has locked the item, so that nobody can be snoozing it anew.
		if err == nil && changed > 0 && before.SnoozedUntil != 0 && before.SnoozedUntil != after.SnoozedUntil {
			return forgetWake(tx, before.SnoozedUntil, id)
		}
		return err
	})
	return after, err
}

// Span selects the items that a user has seen listed.
type Span struct {
	UpTo  input.ID `json:"up_to,omitzero" doc:"The newest item to include, so that later arrivals are left alone. Without it, everything there now"`
	Topic string   `json:"topic,omitzero"`
}

// ReadAll marks the unread items of a span read, and returns how many.
func (in *Inbox) ReadAll(ctx context.Context, recipient string, span Span) (int, error) {
	return in.changeAll(ctx, recipient, span, unread, MarkRead)
}

// DeleteAll deletes those of a span's listed items that the recipient may, and returns how many.
func (in *Inbox) DeleteAll(ctx context.Context, recipient string, span Span) (int, error) {
	return in.changeAll(ctx, recipient, span, listed, Delete)
}

func (in *Inbox) changeAll(ctx context.Context, recipient string, span Span, from states, c Change) (total int, err error) {
	upTo, ok := store.ParseID(string(span.UpTo))
	if span.UpTo == "" {
		upTo = store.LastID
	} else if !ok {
		return 0, fault.Field("up_to", "invalid_value", "must be the id of an inbox item")
	}
	filter := Filter{Topic: span.Topic}
	if err := filter.check(); err != nil {
		return 0, err
	}
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return 0, err
	}
	// Each transaction takes one page, newest first, so that a huge inbox does not
	// hold up other writers.
	const page = 1000
	c.from = from // an item may be snoozed or archived after its page was read
	for _, owner := range v.owners() {
		for last := upTo; last > 0 && c.allowed(v, owner); {
			var changed int
			var ids []store.ID
			err := in.db.Write(ctx, func(tx *store.Tx) (err error) {
				ids, err = itemIDs(&tx.Session, filter.narrow(itemsOf(owner, from, tx.Now())).and("id <= ?", last), page)
				if err == nil {
					list, args := store.In(nil, append(ids, 0))
					changed, err = in.apply(tx, c, v, owner, condition{"id IN " + list, args})
				}
				return err
			})
			if err != nil {
				return total, err
			}
			if total, last = total+changed, 0; len(ids) == page {
				last = ids[page-1] - 1
			}
		}
	}
	return total, nil
}

// itemIDs returns the ids of the newest items that match.
func itemIDs(s *store.Session, where condition, limit int) (ids []store.ID, err error) {
	err = s.Query("SELECT id FROM inbox_item WHERE "+where.sql+" ORDER BY id DESC LIMIT ?", append(where.args, limit), func(row store.Row) error {
		var id int64
		err := row.Scan(&id)
		ids = append(ids, store.ID(id))
		return err
	})
	return ids, err
}
