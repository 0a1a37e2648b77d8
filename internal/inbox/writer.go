package inbox

import (
	"cmp"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Writer gathers content and items for the transaction of whoever sends them.
type Writer struct {
	in                    *Inbox
	tx                    *store.Tx
	contents, items, pins *store.Rows
	owners                []string
	first                 store.ID

	// latest is the content that was added last, and fresh the items that came with theirs.
	latest   *Content
	latestID store.ID
	fresh    []freshItem
}

// freshItem is an item that this node has just committed.
type freshItem struct {
	owner   Owner
	id      store.ID
	content *Content
	at      time.Time
	// covers is the id that its commit's announcement will name, if that has nothing else for the owner.
	covers store.ID
}

func (w *Writer) offer(f freshItem) freshItem {
	const worthSearching = 256
	if f.at = time.Now(); len(w.owners) <= worthSearching && !slices.Contains(w.owners[slices.Index(w.owners, string(f.owner))+1:], string(f.owner)) {
		f.covers = w.first
	}
	return f
}

// NewWriter returns a writer for tx. Nothing is written before Flush.
func (in *Inbox) NewWriter(tx *store.Tx) *Writer {
	return &Writer{
		in: in, tx: tx,
		contents: store.NewRows("inbox_content", "id", "task_id", "search", "sealed", "content"),
		items: store.NewRows("inbox_item", "owner", "id", "content_id", "topic", "level", "expires_at", "business_key").
			Optional("topic", "level", "expires_at", "business_key"),
		pins: store.NewRows("inbox_pin", "owner", "pinned_until", "item_id"),
	}
}

// AddContent stores content under id.
func (w *Writer) AddContent(id, task store.ID, content Prepared) {
	w.contents.Add(int64(id), int64(task), content.search, content.sealed, content.text)
	w.latest, w.latestID = content.content, id
}

// AddItem gives owner an unread item. Inboxes sort by id, so it must be a new
// one, and above those added before.
func (w *Writer) AddItem(owner Owner, id, content store.ID, labels Labels) {
	w.items.Add(string(owner), int64(id), int64(content), labels.Topic, int64(labels.Level.stored()), int64(labels.ExpiresAt), labels.BusinessKey)
	if content == w.latestID {
		w.fresh = append(w.fresh, freshItem{owner: owner, id: id, content: w.latest})
	}
	if labels.PinnedUntil != 0 {
		w.pins.Add(string(owner), int64(labels.PinnedUntil), int64(id))
	}
	w.owners, w.first = append(w.owners, string(owner)), cmp.Or(w.first, id)
}

// Recount has the owners' counts made afresh.
func (w *Writer) Recount(owners []Owner) {
	for _, owner := range owners {
		w.owners = append(w.owners, string(owner))
	}
}

// Flush writes what was added. Counts and feeds follow when the transaction commits.
func (w *Writer) Flush() error {
	w.tx.After(func(committed bool) {
		for i := 0; committed && i < len(w.fresh); i++ {
			w.in.cache.Offer(string(w.fresh[i].owner), func() any { return w.offer(w.fresh[i]) })
		}
	})
	w.in.cache.Changes(w.tx, w.first, w.owners...)
	return w.tx.Insert(w.contents, w.items, w.pins)
}
