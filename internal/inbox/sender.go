package inbox

import (
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Withdraw takes back the owners' items of one task, whose ids lie from first
// to last. There must be at least one owner.
func (in *Inbox) Withdraw(tx *store.Tx, task store.ID, owners []string, first, last store.ID) error {
	where := itemsOfTask(task, owners, first, last)
	in.cache.Changes(tx, 0, owners...)
	_, err := tx.Exec(updateItems(tx)+"state = 4 WHERE "+where.sql, where.args...)
	return err
}

// Handle marks the same items as needing nobody any more. They become read
// without gaining a reader, and are no longer pinned or snoozed.
func (in *Inbox) Handle(tx *store.Tx, task store.ID, owners []string, first, last store.ID) error {
	where, now := itemsOfTask(task, owners, first, last).and("handled_at = 0"), tx.Now()
	in.cache.Changes(tx, 0, owners...)
	const set = "handled_at = ?, read_at = CASE read_at WHEN 0 THEN ? ELSE read_at END, " + endSnooze + ", state = CASE state WHEN 2 THEN 2 ELSE 1 END"
	_, err := tx.Exec(updateItems(tx)+set+" WHERE "+where.sql, append([]any{now, now}, where.args...)...)
	return err
}

// itemsOfTask looks up no content for an item of the shared one, which has the task's id.
func itemsOfTask(task store.ID, owners []string, first, last store.ID) condition {
	list, args := store.In([]any{first, last}, owners)
	return condition{"id BETWEEN ? AND ? AND " + string(visible) + " AND owner IN " + list, args}.
		and("(content_id = ? OR (SELECT c.task_id FROM inbox_content c WHERE c.id = content_id) = ?)", task, task)
}

// Rewrite points an item at other content, which the same transaction must store
// if it is new. The item keeps its state and labels.
func (in *Inbox) Rewrite(tx *store.Tx, owner Owner, item, content store.ID) error {
	in.cache.Changes(tx, 0, string(owner))
	return fault.First(
		tx.Later(updateItems(tx)+"content_id = ? WHERE owner = ? AND "+string(anyState)+" AND id = ?", content, string(owner), item),
		// The content may be of a task that has no target for this item.
		tx.Insert(newHolds().Add(content, item)),
	)
}

// ItemsOfOwner is a condition for every item i that an owner has ever had.
const ItemsOfOwner = "i.owner = ? AND i." + string(anyState)

const itemOfTarget = "i.owner = t.owner AND i." + string(anyState) + " AND i.id = t.item_id"

// EverRead is a join condition for the item i of a target t, if somebody has
// read it, whatever became of it afterwards.
const EverRead = itemOfTarget + " AND i.read_by <> ''"

// Seen is like EverRead, but also holds for an item that is no longer unread, or
// is so only because it was marked unread or has come back from a snooze.
const Seen = itemOfTarget + " AND (i.state <> 0 OR i.read_by <> '' OR i.handled_at <> 0 OR i.wake_at <> 0)"
