package task

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// The targets of one application, ordering key and channel are a sequence. Each has
// a row in notification_order, numbered by the database, because two nodes' ids
// need not be in the order in which they were answered. Only the first open one
// can be claimed. The others are parked, until the one before them leaves.

// The states of a row.
const (
	orderOpen = iota
	orderWent // or may have
	orderDropped
)

// recheck is how long a delivery stays parked should nobody wake it.
const recheck = time.Minute

func sequenceOf(t *record, c channel.Name) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %s", t.application, c, t.message.OrderingKey))
	return hex.EncodeToString(sum[:16])
}

// ordering is what a ledger does to sequences.
type ordering struct {
	joined *store.Rows
	marked [orderDropped + 1][]store.ID
	left   map[string]bool
}

// join puts a new delivery at the end of its sequence, or a replay in the place of
// the target that it replays.
func (o *ordering) join(l *ledger, d *delivery, replayOf store.ID) {
	if replayOf != 0 && o.replace(l, replayOf, d.id) {
		return
	}
	if o.joined == nil {
		o.joined = store.NewRows("notification_order", "target_id", "task_id", "sequence", "state")
	}
	o.joined.Add(d.id, d.task.id, sequenceOf(d.task, d.channel), orderOpen)
}

// replace gives the place of one target to another, and reports whether it had one.
func (*ordering) replace(l *ledger, old, next store.ID) bool {
	n, err := l.tx.Exec("UPDATE notification_order SET target_id = ?, state = ? WHERE target_id = ?", next, orderOpen, old)
	l.fail(err)
	return n == 1
}

func (o *ordering) mark(id store.ID, state State) {
	row := orderDropped
	if state == Succeeded || state == Unknown {
		row = orderWent
	}
	o.marked[row] = append(o.marked[row], id)
}

// leave ends a delivery's turn.
func (o *ordering) leave(l *ledger, d *delivery, state State) {
	if o.mark(d.id, state); o.left == nil {
		o.left = map[string]bool{}
	}
	o.left[sequenceOf(d.task, d.channel)], l.woken[d.provider] = true, true
}

func (o *ordering) flush(l *ledger) error {
	if o.joined != nil {
		if err := l.tx.Insert(o.joined); err != nil {
			return err
		}
	}
	for state, ids := range o.marked {
		if err := laterIn(l.tx, "UPDATE notification_order SET state = ? WHERE target_id IN ", ids, state); err != nil {
			return err
		}
	}
	if len(o.left) == 0 {
		return nil
	}
	next, err := heads(&l.tx.Session, slices.Collect(maps.Keys(o.left)))
	if err != nil {
		return err
	}
	return laterIn(l.tx, "UPDATE notification_delivery SET holder = 0, due_at = ? WHERE holder = ? AND id IN ", slices.Collect(maps.Values(next)), l.now, parked)
}

// heads returns the first open target of each sequence that has one.
func heads(s *store.Session, sequences []string) (map[string]store.ID, error) {
	found := map[string]store.ID{}
	for sequences := range slices.Chunk(sequences, 32) {
		var selects []string
		var args []any
		for _, sequence := range sequences {
			selects = append(selects, "SELECT sequence, target_id FROM notification_order"+s.Using("order_sequence")+" WHERE sequence = ? AND state = ? ORDER BY number LIMIT 1")
			args = append(args, sequence, orderOpen)
		}
		err := s.Query(s.Union(selects), args, func(row store.Row) error {
			var sequence string
			var id store.ID
			err := row.Scan(&sequence, &id)
			found[sequence] = id
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// inTurn returns the locked deliveries whose turn it is, and parks the others.
func (l *ledger) inTurn(deliveries []*delivery) []*delivery {
	sequences := map[*delivery]string{}
	for _, d := range deliveries {
		if d.task.message.OrderingKey != "" {
			sequences[d] = sequenceOf(d.task, d.channel)
		}
	}
	if len(sequences) == 0 {
		return deliveries
	}
	first, err := heads(&l.tx.Session, distinct(slices.Collect(maps.Values(sequences))))
	l.fail(err)
	// A head that another transaction holds may be leaving, and would not see what
	// is parked behind it now. One that this transaction can lock will.
	held := map[store.ID]bool{}
	l.fail(store.QueryIn(&l.tx.Session, "SELECT id FROM notification_delivery WHERE id IN ", slices.Collect(maps.Values(first)), l.tx.SkipLocked(),
		func(row store.Row) error {
			var id store.ID
			err := row.Scan(&id)
			held[id] = true
			return err
		}))
	return slices.DeleteFunc(deliveries, func(d *delivery) bool {
		sequence, ordered := sequences[d]
		switch head := first[sequence]; {
		case !ordered || head == d.id:
			return false
		case held[head]:
			l.requeue(d, parked, l.now.Add(recheck))
		default:
			l.requeue(d, 0, l.now.Add(10*time.Millisecond))
		}
		return true
	})
}

// overtaken reports whether a later notification of a target's sequence has gone
// out, or is on its way.
func overtaken(s *store.Session, t *storedTarget) (bool, error) {
	// One that ended before it was handed to a provider has no row, only its id.
	later, place := "task_id > ?", int64(t.taskID)
	if found, err := s.Get("SELECT number FROM notification_order WHERE target_id = ?", []any{t.id}, &place); err != nil {
		return false, err
	} else if found {
		later = "number > ?"
	}
	return s.Get("SELECT 1 FROM notification_order"+s.Using("order_sequence")+" WHERE sequence = ? AND state IN (?, ?) AND task_id <> ? AND "+later+" LIMIT 1",
		[]any{sequenceOf(t.task, t.channel), orderOpen, orderWent, t.taskID, place}, new(int))
}
