package inbox

import (
	"maps"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Nothing leads from a content to its items, because every send would pay for that
// index. So a content stays as long as its task, and the task's targets, as they are
// deleted, leave rows in inbox_hold: each says that items up to some id may point to a
// content. A hold goes once every item that old has, and a content with its last hold.

func newHolds() *store.Rows {
	return store.NewRows("inbox_hold", "content_id", "last_item").OrKeep("content_id", "last_item")
}

// HoldContent keeps the content of some targets' items, before the targets are deleted.
func HoldContent(tx *store.Tx, targets []store.ID) error {
	holds := newHolds()
	list, args := store.In(nil, targets)
	err := tx.Query("SELECT i.content_id, MAX(i.id) FROM notification_target t"+tx.Using("target_id")+" "+tx.JoinInOrder()+
		" inbox_item i"+tx.Using(store.PrimaryKey)+" ON "+itemOfTarget+" WHERE t.id IN "+list+" GROUP BY i.content_id", args,
		func(row store.Row) error {
			var content, last int64
			err := row.Scan(&content, &last)
			holds.Add(content, last)
			return err
		})
	if err != nil {
		return err
	}
	return tx.Insert(holds)
}

// Retention deletes old items, and the pins and contents that nothing needs any more.
func (in *Inbox) Retention(keep retention.Policy) []retention.Pass {
	return []retention.Pass{{Every: 24 * time.Hour, Start: func(now store.Time) retention.Step {
		below := keep.Inbox.CutoffID(now)
		var items retention.Step
		if below != 0 {
			items = retention.InOrder(
				in.deleteItems("", below),
				retention.Rows{Table: "inbox_wake", Key: []string{"wake_at", "item_id"}, Whole: true, When: "item_id < ?", Args: []any{below}}.Walk(),
				retention.Rows{
					Table: "inbox_hold", Key: []string{"content_id", "last_item"}, Whole: true, When: "last_item < ?", Args: []any{below},
				}.Walk(),
			)
		}
		return retention.InOrder(
			items,
			retention.Rows{
				Table: "inbox_pin", Key: []string{"owner", "pinned_until", "item_id"}, Whole: true,
				When: "pinned_until <= ? OR item_id < ?", Args: []any{now, below},
			}.Walk(),
			retention.Rows{
				Table: "inbox_content", Key: []string{"id"}, Below: int64(max(below, keep.Notifications.CutoffID(now))),
				When: "NOT EXISTS (SELECT 1 FROM inbox_hold h WHERE h.content_id = inbox_content.id) AND " +
					retention.Orphaned("inbox_content.task_id", "notification_task"),
				Final: true,
			}.Walk(),
		)
	}}}
}

// deleteItems deletes the items below an id, of the owners above after. It goes by
// owner and not by key, in which on SQLite an item moves when its state changes.
func (in *Inbox) deleteItems(after string, below store.ID) retention.Step {
	return func(s *store.Session) (batch retention.Batch, next retention.Step, err error) {
		var owners []string
		err = s.Query("SELECT DISTINCT owner FROM inbox_item WHERE owner > ? ORDER BY owner LIMIT ?", []any{after, retention.List}, func(row store.Row) error {
			owners = append(owners, "")
			return row.Scan(&owners[len(owners)-1])
		})
		if err != nil || len(owners) == 0 {
			return nil, nil, err
		}
		old, found := map[string][]store.ID{}, 0
		list, args := store.In([]any{below}, owners)
		query := "SELECT owner, id FROM inbox_item" + s.Using(store.PrimaryKey) + " WHERE id < ? AND " + string(anyState) + " AND owner IN " + list + " LIMIT ?"
		err = s.Query(query, append(args, retention.Page), func(row store.Row) error {
			var owner string
			var id store.ID
			err := row.Scan(&owner, &id)
			old[owner], found = append(old[owner], id), found+1
			return err
		})
		if next = in.deleteItems(owners[len(owners)-1], below); found == retention.Page {
			next = in.deleteItems(after, below)
		}
		if found > 0 {
			batch = func(tx *retention.Tx) error { return in.deleteOf(tx, old) }
		}
		return batch, next, err
	}
}

func (in *Inbox) deleteOf(tx *retention.Tx, items map[string][]store.ID) error {
	owners := slices.Sorted(maps.Keys(items))
	in.cache.Changes(tx.Tx, 0, owners...)
	for _, owner := range owners {
		list, args := store.In([]any{owner}, items[owner])
		if err := tx.Delete("inbox_item", store.PrimaryKey, "owner = ? AND "+string(anyState)+" AND id IN "+list, args...); err != nil {
			return err
		}
	}
	return nil
}
