package task

import (
	"maps"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// created is the outcome under which new targets are totalled, beside the final states.
const created = "created"

// ledger gathers what one transaction does to targets, and writes it together:
// the targets, their inbox items, their tasks' counts and the per-minute totals.
// Accepting, expanding, dispatching and canceling all go through it.
type ledger struct {
	e   *Engine
	tx  *store.Tx
	now store.Time

	inactive, staffed map[string]bool

	items            *inbox.Writer
	targets, settled *store.Rows
	queue            *store.Rows
	dequeued         []store.ID
	moves            map[store.ID]*Counts
	totals           map[string]int
}

// A target that shares its id with its inbox item is found by owner through that
// item. Only the others have indexed_owner, which spares most sends a page.
var targetColumns = []string{"task_id", "id", "channel", "owner", "indexed_owner", "status", "reason", "attempts", "item_id", "finished_at"}

// newLedger reads what the directory says of the owners that may be delivered to.
// A hopeful ledger takes all recipients for active, and fails tx if one is not.
func (e *Engine) newLedger(tx *store.Tx, owners []inbox.Owner, hopeful bool) (l *ledger, err error) {
	l = &ledger{
		e: e, tx: tx, now: tx.Now(), items: e.inbox.NewWriter(tx),
		targets: store.NewRows("notification_target", targetColumns...).Optional("indexed_owner", "reason"),
		settled: store.NewRows("notification_target", targetColumns...).OrSet("task_id, id", targetColumns[5:]...),
		queue:   store.NewRows("notification_queue", "target_id", "task_id", "channel", "due_at"),
		moves:   map[store.ID]*Counts{}, totals: map[string]int{},
	}
	var recipients, stations []string
	for _, owner := range owners {
		if station := owner.Station(); station != "" {
			stations = append(stations, station)
		} else {
			recipients = append(recipients, owner.Recipient())
		}
	}
	if l.staffed, err = directory.WithMainAccount(&tx.Session, stations); err != nil {
		return nil, err
	}
	if hopeful {
		return l, directory.AssumeActive(tx, recipients)
	}
	l.inactive, err = directory.Inactive(&tx.Session, recipients)
	return l, err
}

// decide judges a target that is due.
func (l *ledger) decide(t *record, owner inbox.Owner) (state State, reason string) {
	switch station := owner.Station(); {
	case t.canceledAt != 0:
		return Canceled, ""
	case t.message.ExpiresAt.Passed(l.now):
		return Failed, reasonExpired
	case station != "" && !l.staffed[station]:
		return Skipped, reasonNoMainAccount
	case l.inactive[owner.Recipient()]:
		return Skipped, reasonInactive
	}
	return Succeeded, ""
}

// enqueue makes a target that waits for its task's time.
func (l *ledger) enqueue(t *record, owner inbox.Owner) {
	id := l.tx.NewID()
	l.targets.Add(t.id, id, string(Inbox), string(owner), string(owner), string(Pending), "", 0, 0, 0)
	l.queue.Add(id, t.id, string(Inbox), t.sendAt)
}

// deliver gives a due target its result, and its item if it succeeds. queued is
// the target's id if it has been waiting, and its queue row is locked; with zero
// the target is made here.
func (l *ledger) deliver(t *record, owner inbox.Owner, queued store.ID) State {
	state, reason := l.decide(t, owner)
	id := l.tx.NewID()
	var item, attempts int64
	if state == Succeeded {
		item, attempts = int64(id), 1
		l.items.AddItem(owner, id, t.id, t.labels())
	}
	rows := l.targets
	if queued != 0 {
		id, rows, l.dequeued = queued, l.settled, append(l.dequeued, queued)
	}
	var indexed any
	if item != int64(id) {
		indexed = string(owner)
	}
	rows.Add(int64(t.id), int64(id), string(Inbox), string(owner), indexed, string(state), reason, attempts, item, int64(l.now))
	l.count(string(state), 1)
	return state
}

// move records that a pending target of a stored task has reached state.
func (l *ledger) move(task store.ID, state State) {
	if l.moves[task] == nil {
		l.moves[task] = &Counts{}
	}
	l.moves[task].move(state)
}

func (l *ledger) count(outcome string, n int) { l.totals[outcome] += n }

func (l *ledger) flush() error {
	if err := l.tx.Insert(l.targets, l.settled, l.queue); err != nil {
		return err
	}
	if len(l.dequeued) > 0 {
		list, args := store.In(nil, l.dequeued)
		if _, err := l.tx.Exec("DELETE FROM notification_queue WHERE target_id IN "+list, args...); err != nil {
			return err
		}
	}
	if err := l.items.Flush(); err != nil {
		return err
	}
	if err := l.flushMoves(); err != nil {
		return err
	}
	return l.flushTotals()
}

// flushMoves needs one statement for all the tasks whose counts change alike.
func (l *ledger) flushMoves() error {
	alike := map[Counts][]store.ID{}
	for task, change := range l.moves {
		alike[*change] = append(alike[*change], task)
	}
	for change, tasks := range alike {
		assignments := make([]string, len(countColumns))
		for i, column := range countColumns {
			assignments[i] = column + " = " + column + " + ?"
		}
		list, args := store.In(change.values(), tasks)
		if _, err := l.tx.Exec("UPDATE notification_task SET "+strings.Join(assignments, ", ")+" WHERE id IN "+list, args...); err != nil {
			return err
		}
	}
	return nil
}

// flushTotals comes last and in a fixed order, because its rows are the only ones
// that a node's transactions all want. Each node has rows of its own.
func (l *ledger) flushTotals() error {
	rows := store.NewRows("notification_total", "minute", "channel", "outcome", "node", "total").
		OrAdd("minute, channel, outcome, node", "total")
	node := l.tx.NewID().Node()
	for _, outcome := range slices.Sorted(maps.Keys(l.totals)) {
		rows.Add(int64(minuteOf(l.now)), string(Inbox), outcome, node, l.totals[outcome])
	}
	l.tx.After(func(committed bool) {
		for outcome, n := range l.totals {
			if committed {
				l.e.targets.WithLabelValues(string(Inbox), outcome).Add(float64(n))
			}
		}
	})
	return l.tx.Insert(rows)
}
