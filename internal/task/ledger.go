package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// ledger gathers what one transaction does to targets, and writes it together:
// the targets, their inbox items or deliveries, their tasks' counts, the per-minute
// totals and the status events. Every change to a target goes through it, so these
// cannot disagree. place.go makes targets, and result.go moves them on.
type ledger struct {
	e         *Engine
	tx        *store.Tx
	now       store.Time
	providers *provider.Set
	people    roster
	// err is the first failure of a method; flush returns it.
	err error

	drafts []draft
	placed map[placement]bool

	fresh                []freshTask
	items                *inbox.Writer
	direct, made, remade *store.Rows
	queue                *store.Rows
	dequeued             []store.ID

	bundles    bundles
	superseded *store.Rows
	updates    map[update][]targetKey
	attempts   *store.Rows
	order      ordering

	moves   map[store.ID]*Counts
	erase   []store.ID
	tallies map[tally]int
	woken   map[string]bool
	delays  []delay
}

// freshTask is a task that this transaction stores, with what it says on its
// outside channels.
type freshTask struct {
	*record
	messageJSON, outside string
}

func (e *Engine) newLedger(tx *store.Tx) *ledger {
	return &ledger{
		e: e, tx: tx, now: tx.Now(), providers: e.providers.Current(), items: e.inbox.NewWriter(tx),
		direct:     store.NewRows("notification_target", directColumns...),
		made:       store.NewRows("notification_target", targetColumns...).Optional(targetColumns[5:]...),
		remade:     store.NewRows("notification_target", targetColumns...).OrSet("task_id, id", targetColumns[3:]...),
		queue:      store.NewRows("notification_queue", "target_id", "task_id", "channel", "due_at"),
		superseded: store.NewRows("notification_target", "task_id", "id", "channel", "owner", "status", "superseded_by").OrSet("task_id, id", "superseded_by"),
		attempts:   store.NewRows("notification_attempt", attemptColumns...).Optional(attemptColumns[6:]...),
		placed:     map[placement]bool{}, updates: map[update][]targetKey{},
		moves: map[store.ID]*Counts{}, tallies: map[tally]int{}, woken: map[string]bool{},
	}
}

func (l *ledger) fail(err error) { l.err = fault.First(l.err, err) }

func (l *ledger) encode(value any) string {
	text, err := json.Marshal(value)
	l.fail(err)
	return string(text)
}

// addTask gives a task its id. It is stored with the counts that it has at flush.
func (l *ledger) addTask(t *record, messageJSON, outside string) {
	t.id, t.createdAt, t.fresh = l.tx.NewID(), l.now, true
	l.fresh = append(l.fresh, freshTask{t, messageJSON, outside})
	l.mayErase(t)
}

// counts returns where to record changes to a task's counts.
func (l *ledger) counts(t *record) *Counts {
	if t.fresh {
		return &t.counts
	}
	if l.moves[t.id] == nil {
		l.moves[t.id] = &Counts{}
		l.mayErase(t)
	}
	return l.moves[t.id]
}

func (l *ledger) mayErase(t *record) {
	if t.message.Sensitive && len(t.message.Routes) > 0 {
		l.erase = append(l.erase, t.id)
	}
}

// flush writes in the order in which every transaction locks: deliveries, targets,
// tasks, totals. New tasks go first, so that a used key ends the attempt early.
func (l *ledger) flush() error {
	tasks := store.NewRows("notification_task", recordColumns...).Optional(countColumns...)
	messages := store.NewRows("notification_message", "task_id", "content")
	for _, t := range l.fresh {
		if tasks.Add(t.values(t.messageJSON)...); t.outside != "" {
			messages.Add(int64(t.id), t.outside)
		}
	}
	for _, step := range []func() error{
		func() error { return l.err },
		func() error {
			return l.tx.Insert(tasks, messages, l.direct, l.made, l.remade, l.queue, l.superseded, l.attempts)
		},
		func() error { return laterIn(l.tx, "DELETE FROM notification_queue WHERE target_id IN ", l.dequeued) },
		func() error { return l.bundles.flush(l) },
		l.flushUpdates,
		func() error { return l.order.flush(l) },
		l.items.Flush,
		l.flushMoves,
		l.flushTotals,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	l.tx.After(func(committed bool) {
		for name := range l.woken {
			l.e.couriers.wake(name)
		}
		if committed {
			l.e.metrics.record(l)
		}
	})
	return nil
}

// flushMoves needs one statement for all the tasks whose counts change alike. Then
// it erases the sensitive messages that have nowhere left to go.
func (l *ledger) flushMoves() error {
	alike := map[Counts][]store.ID{}
	for task, change := range l.moves {
		if *change != (Counts{}) {
			alike[*change] = append(alike[*change], task)
		}
	}
	for change, tasks := range alike {
		assignments := make([]string, len(countColumns))
		for i, column := range countColumns {
			assignments[i] = column + " = " + column + " + ?"
		}
		if err := laterIn(l.tx, "UPDATE notification_task SET "+strings.Join(assignments, ", ")+" WHERE id IN ", tasks, change.values()...); err != nil {
			return err
		}
	}
	return laterIn(l.tx, "DELETE FROM notification_message WHERE (SELECT n_pending FROM notification_task WHERE id = task_id) = 0 AND task_id IN ", l.erase)
}

// AlertChannel is the channel under which all alerts are totalled.
const AlertChannel = "alert"

// created is the outcome under which new targets are totalled, beside the final states.
const created = "created"

// tally is one kind of thing that happens to targets.
type tally struct {
	channel          channel.Name
	outcome          State
	provider, reason string
	replay           bool
}

// tally counts the server's own tasks apart from any channel, so that an alert
// about failures cannot feed on itself.
func (l *ledger) tally(t *record, what tally, n int) {
	switch t.application {
	case Alerts:
		what.channel = AlertChannel
	case statusEvents:
		what.channel = "status"
	}
	l.tallies[what] += n
}

// flushTotals comes last and in a fixed order, because its rows are the only ones
// that a node's transactions all want. Each node has rows of its own.
func (l *ledger) flushTotals() error {
	totals := make(map[tally]int, len(l.tallies))
	for what, n := range l.tallies {
		totals[tally{channel: what.channel, outcome: what.outcome}] += n
	}
	rows := store.NewRows("notification_total", "minute", "channel", "outcome", "node", "total").
		OrAdd("minute, channel, outcome, node", "total")
	node := l.tx.NewID().Node()
	for _, what := range slices.SortedFunc(maps.Keys(totals), func(a, b tally) int {
		return cmp.Or(cmp.Compare(a.channel, b.channel), cmp.Compare(a.outcome, b.outcome))
	}) {
		rows.Add(int64(minuteOf(l.now)), string(what.channel), string(what.outcome), node, totals[what])
	}
	return l.tx.Insert(rows)
}
