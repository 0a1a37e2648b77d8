package inbox

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/notifyhub/notifyhub/internal/store"
)

// itemQuery reads several owners' items in one round trip. Each owner gets a
// SELECT of its own, which walks the key and stops at its limit.
type itemQuery struct {
	s *store.Session
	// byKey is for a query that wants most of the items that it passes.
	byKey bool
	// lookForPins makes run set anyPinned if an owner with a matching item has a pin that has not run out.
	lookForPins bool

	selects   []string
	args      []any
	owners    []Owner
	most      int
	anyPinned bool
}

func (q *itemQuery) add(owner Owner, where condition, order string, limit int) {
	table := "inbox_item"
	if q.byKey {
		table += q.s.Using(store.PrimaryKey)
	}
	pinned := "0"
	if q.lookForPins {
		// It is evaluated once. A SELECT of its own would make a union of the commonest query.
		pinned, q.args = "EXISTS (SELECT 1 "+fromPins+")", append(q.args, string(owner), int64(q.s.Now()))
	}
	q.selects = append(q.selects, "SELECT "+strconv.Itoa(len(q.owners))+" AS part, id, content_id, read_at, read_by, archived_at, archived_by, handled_at, wake_at, "+
		string(snoozed)+" AS asleep, "+pinned+" AS pinned FROM "+table+" WHERE "+where.sql+" ORDER BY id "+order+" LIMIT "+strconv.Itoa(limit))
	q.args, q.owners, q.most = append(q.args, where.args...), append(q.owners, owner), max(q.most, limit)
}

// run returns the items without their content, oldest first.
func (q *itemQuery) run() ([]Item, error) {
	items := make([]Item, 0, min(q.most, loadStep))
	var part, id, content, readAt, archivedAt, handledAt, wakeAt, asleep, pinned int64
	var readBy, archivedBy string
	dest := []any{&part, &id, &content, &readAt, &readBy, &archivedAt, &archivedBy, &handledAt, &wakeAt, &asleep, &pinned}
	err := q.s.QueryOften(q.s.Union(q.selects), q.args, func(row store.Row) error {
		if err := row.Scan(dest...); err != nil {
			return err
		}
		q.anyPinned = q.anyPinned || pinned != 0
		owner := q.owners[part]
		item := Item{
			ID: store.ID(id), Station: owner.Station(), CreatedAt: store.ID(id).Time(),
			ArchivedAt: store.Time(archivedAt), ArchivedBy: archivedBy, HandledAt: store.Time(handledAt),
			owner: owner, contentID: store.ID(content),
		}
		if readAt != 0 {
			item.ReadAt, item.ReadBy = new(store.Time(readAt)), readBy
		}
		if asleep != 0 {
			item.SnoozedUntil = store.Time(wakeAt)
		} else {
			item.WokeAt = store.Time(wakeAt)
		}
		items = append(items, item)
		return nil
	})
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(a.ID, b.ID) })
	return items, err
}
