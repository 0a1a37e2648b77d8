package task

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// maxBundle is the most deliveries in one row. A row for each would take over half
// of the database's time in a campaign; a larger row is slow to take a few out of.
const maxBundle = 100

// bundle is a row of notification_delivery: deliveries that have one position.
// Whoever changes a pending target holds the lock on the row that it is in.
type bundle struct {
	// id is the target's if the row was made for one delivery, and otherwise its own.
	id store.ID
	position
	size    int
	text    []byte
	members []*delivery // once unpacked
	// gone is the members that this transaction has taken out.
	gone map[store.ID]bool
}

// member is a delivery as a bundle stores it.
type member struct {
	ID      int64       `json:"i"`
	Owner   inbox.Owner `json:"o"`
	Address string      `json:"a,omitzero"`
	// Progress is a pointer so that the many without any cost nothing to write.
	Progress *progress `json:"p,omitzero"`
}

func (b *bundle) unpack() error {
	members := make([]member, 0, b.size)
	if err := json.Unmarshal(b.text, &members); err != nil {
		return fmt.Errorf("delivery %s: %w", b.id, err)
	}
	all := make([]delivery, len(members))
	for i, m := range members {
		if all[i] = (delivery{id: store.ID(m.ID), position: b.position, owner: m.Owner, address: m.Address, row: b.id, from: b}); m.Progress != nil {
			all[i].progress = *m.Progress
		}
		b.members = append(b.members, &all[i])
	}
	return nil
}

// bundles is what a ledger does to notification_delivery.
type bundles struct {
	// changed is the locked rows that lose members, or whose members have changed.
	changed map[store.ID]*bundle
	// filling is the new row that each position's next delivery joins.
	filling map[position]*bundle
	made    []*bundle
}

func (q *bundles) touch(b *bundle) {
	if q.changed == nil {
		q.changed = map[store.ID]*bundle{}
	}
	q.changed[b.id] = b
}

// drop takes a locked delivery out of its row.
func (q *bundles) drop(d *delivery) {
	if b := d.from; b != nil {
		if b.gone == nil {
			b.gone = make(map[store.ID]bool, b.size)
		}
		b.gone[d.id] = true
		q.touch(b)
	}
}

// put stores a new or a locked delivery at its position. It must not change after.
func (q *bundles) put(d *delivery) {
	q.drop(d)
	b := q.filling[d.position]
	// One that waits for its turn is found by its id.
	if b == nil || len(b.members) == maxBundle || d.task.message.OrderingKey != "" {
		if b = (&bundle{position: d.position}); q.filling == nil {
			q.filling = map[position]*bundle{}
		}
		q.filling[d.position], q.made = b, append(q.made, b)
	}
	b.members = append(b.members, d)
}

var bundleColumns = []string{"id", "task_id", "lane", "provider", "due_at", "holder", "channel", "expires_at", "yields", "size", "members"}

func (q *bundles) flush(l *ledger) error {
	if len(q.made)+len(q.changed) == 0 {
		return nil
	}
	// Only a row with an id of its own has to be searched for its targets.
	rows := store.NewRows("notification_delivery", append(slices.Clip(bundleColumns), "first_id", "last_id")...).OrSet("id", bundleColumns[2:]...)
	add := func(b *bundle, deliveries []*delivery) {
		members, first, last := make([]member, len(deliveries)), store.LastID, store.ID(0)
		for i, d := range deliveries {
			if members[i] = (member{ID: int64(d.id), Owner: d.owner, Address: d.address}); d.progress != (progress{}) {
				members[i].Progress = &d.progress
			}
			d.row, first, last = b.id, min(first, d.id), max(last, d.id)
		}
		if b.id == last {
			first, last = 0, 0
		}
		var yields int64
		if b.yields {
			yields = 1
		}
		rows.Add(int64(b.id), int64(b.taskID), int64(b.lane), b.provider, int64(b.due), int64(b.holder), string(b.channel), int64(b.expires),
			yields, int64(len(members)), l.encode(members), int64(first), int64(last))
	}
	for _, b := range q.made {
		if b.id = b.members[0].id; len(b.members) > 1 {
			b.id = l.tx.NewID()
		}
		if add(b, b.members); b.holder == 0 {
			l.woken[b.provider] = true
		}
		delete(q.changed, b.id) // it has been overwritten
	}
	var empty []int64
	for _, id := range slices.Sorted(maps.Keys(q.changed)) {
		b := q.changed[id]
		if len(b.gone) == b.size {
			empty = append(empty, int64(id))
		} else {
			add(b, slices.DeleteFunc(slices.Clone(b.members), func(d *delivery) bool { return b.gone[d.id] }))
		}
	}
	return fault.First(l.err, l.tx.Insert(rows), laterIn(l.tx, "DELETE FROM notification_delivery WHERE id IN ", empty))
}

const selectBundles = "SELECT id, task_id, lane, provider, due_at, holder, channel, expires_at, yields, size, members FROM notification_delivery"

// scanBundles returns a function that appends each row of selectBundles to found.
func scanBundles(found *[]*bundle) func(store.Row) error {
	// database/sql is several times slower on named types.
	var id, task, in, due, holder, expires, yields, size int64
	var name, c string
	var text []byte
	dest := []any{&id, &task, &in, &name, &due, &holder, &c, &expires, &yields, &size, &text}
	return func(row store.Row) error {
		err := row.Scan(dest...)
		*found = append(*found, &bundle{id: store.ID(id), size: int(size), text: text, position: position{
			taskID: store.ID(task), lane: lane(in), provider: name, due: store.Time(due), holder: store.ID(holder), channel: channel.Name(c),
			expires: store.Time(expires), yields: yields != 0,
		}})
		return err
	}
}

// unpack returns the first deliveries of some rows, at most limit unless that is negative.
func unpack(rows []*bundle, limit int) (deliveries []*delivery, err error) {
	for i := 0; i < len(rows) && err == nil && len(deliveries) != limit; i++ {
		err = rows[i].unpack()
		if deliveries = append(deliveries, rows[i].members...); limit >= 0 {
			deliveries = deliveries[:min(len(deliveries), limit)]
		}
	}
	return deliveries, err
}

// lockDue returns up to limit of a provider's due deliveries that no other
// transaction holds, oldest first and without their tasks.
func lockDue(tx *store.Tx, provider string, in lane, limit int) ([]*delivery, error) {
	query := selectBundles + tx.Using("delivery_due") + " WHERE lane = ? AND provider = ? AND due_at <= ? ORDER BY due_at, id LIMIT ? OFFSET ?" + tx.SkipLocked()
	var rows []*bundle
	locked, now := map[store.ID]bool{}, tx.Now()
	// How many rows that takes shows only on the way.
	for step, size := max(min(limit, 4), (limit+maxBundle-1)/maxBundle), 0; size < limit; step = min(8*step, (limit-size)*len(rows)/size+1) {
		var more []*bundle
		if err := tx.Query(query, []any{int64(in), provider, int64(now), step, len(rows)}, scanBundles(&more)); err != nil {
			return nil, err
		}
		before := len(rows)
		for _, b := range more {
			// A row that another transaction has let go of shifts the others.
			if !locked[b.id] {
				rows, size, locked[b.id] = append(rows, b), size+b.size, true
			}
		}
		if len(rows)-before < step {
			break
		}
	}
	return unpack(rows, limit)
}

// loadBundles returns the deliveries in the rows with some ids, without their tasks.
func loadBundles(s *store.Session, ids []store.ID, locking string) ([]*delivery, error) {
	var rows []*bundle
	if err := store.QueryIn(s, selectBundles+s.Using(store.PrimaryKey)+" WHERE id IN ", distinct(ids), locking, scanBundles(&rows)); err != nil {
		return nil, err
	}
	return unpack(rows, -1)
}

// lockDeliveries is findDeliveries with locks. One that moved to a new row during a
// look is found by the next, and what is locked moves no more.
func lockDeliveries(tx *store.Tx, targets []targetKey) (found map[store.ID]*delivery, err error) {
	for before := -1; err == nil && len(found) > before && len(found) < len(targets); {
		if found != nil {
			before = len(found)
		}
		found, err = findDeliveries(&tx.Session, targets, tx.ForUpdate())
	}
	return found, err
}

// findDeliveries returns the deliveries of those of some targets that have one, by
// id and without their tasks. It may miss one that is being moved.
func findDeliveries(s *store.Session, targets []targetKey, locking string) (map[store.ID]*delivery, error) {
	wanted, found := map[store.ID]bool{}, map[store.ID]*delivery{}
	if len(targets) == 0 {
		return found, nil
	}
	var ids, tasks []store.ID
	for _, t := range targets {
		ids, tasks, wanted[t.id] = append(ids, t.id), append(tasks, t.task), true
	}
	var rows []*bundle
	first, last := slices.Min(ids), slices.Max(ids)
	for tasks := range slices.Chunk(distinct(tasks), store.MaxIn) {
		list, args := store.In([]any{first, last}, tasks)
		if err := s.Query(selectBundles+s.Using("delivery_task")+" WHERE last_id >= ? AND first_id <= ? AND task_id IN "+list+locking, args, scanBundles(&rows)); err != nil {
			return nil, err
		}
	}
	bundled, err := unpack(rows, -1)
	if err != nil {
		return nil, err
	}
	single, err := loadBundles(s, ids, locking)
	for _, d := range append(bundled, single...) {
		if wanted[d.id] {
			found[d.id] = d
		}
	}
	return found, err
}

// leasedTargets returns the ids of the targets that are being sent.
func leasedTargets(s *store.Session) (ids []store.ID, err error) {
	var rows []*bundle
	if err := s.Query(selectBundles+" WHERE lane = ?", []any{leasedLane}, scanBundles(&rows)); err != nil {
		return nil, err
	}
	deliveries, err := unpack(rows, -1)
	for _, d := range deliveries {
		ids = append(ids, d.id)
	}
	return ids, err
}
