package task

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
)

// ledger gathers what one transaction does to targets, and writes it together:
// the targets, their inbox items or deliveries, their tasks' counts, the per-minute
// totals and the status events. Every change to a target goes through it, so these
// cannot disagree. place.go makes targets, decide.go judges them by the rules, and
// result.go moves them on.
type ledger struct {
	e         *Engine
	tx        *store.Tx
	now       store.Time
	providers *provider.Set
	// book is read when the first target is placed. unmuted says that the transaction
	// fails if an inbox that it serves is muted.
	book    *rule.Book
	unmuted bool
	// err is the first failure of a method; flush returns it.
	err error

	sheet

	// reloaded is the tasks that flush has read again, to follow up their results.
	reloaded map[store.ID]*record
	erase    []store.ID
	tallies  map[tally]int
	woken    map[string]bool
	delays   []delay
}

// sheet is the changes that are written in one go. What follows from them, such as
// a fallback, goes on the next sheet of the same transaction.
type sheet struct {
	people roster
	texts  texts

	drafts   []draft
	placed   map[placement]bool
	hearings []*hearing

	fresh                []freshTask
	items                *inbox.Writer
	contents             map[*channel.Message]store.ID
	direct, made, remade *store.Rows
	queue                *store.Rows
	dequeued             []store.ID

	bundles    bundles
	superseded *store.Rows
	updates    map[update][]targetKey
	reindexed  []store.ID
	attempts   *store.Rows
	order      ordering
	moves      map[store.ID]*Counts

	// chains may have to fall back, and digests have a result to share.
	chains  []link
	digests []*record
}

// freshTask is a task that this transaction stores, with its encoded message.
type freshTask struct {
	*record
	messageJSON, stored string
}

func (e *Engine) newLedger(tx *store.Tx) *ledger {
	l := &ledger{e: e, tx: tx, now: tx.Now(), providers: e.providers.Current(), tallies: map[tally]int{}, woken: map[string]bool{}}
	l.turnSheet()
	return l
}

func (l *ledger) turnSheet() {
	l.sheet = sheet{
		texts: texts{e: l.e, s: &l.tx.Session}, items: l.e.inbox.NewWriter(l.tx),
		direct:     store.NewRows("notification_target", directColumns...),
		made:       store.NewRows("notification_target", targetColumns...).Optional(targetColumns[5:]...),
		remade:     store.NewRows("notification_target", targetColumns...).OrSet("task_id, id", targetColumns[3:]...),
		queue:      store.NewRows("notification_queue", "target_id", "task_id", "channel", "due_at", "window_id").OrSet("target_id", "due_at", "window_id"),
		superseded: store.NewRows("notification_target", "task_id", "id", "channel", "owner", "status", "superseded_by").OrSet("task_id, id", "superseded_by"),
		attempts:   store.NewRows("notification_attempt", attemptColumns...).Optional(attemptColumns[6:]...),
		placed:     map[placement]bool{}, updates: map[update][]targetKey{}, moves: map[store.ID]*Counts{},
	}
}

func (l *ledger) fail(err error) { l.err = fault.First(l.err, err) }

func (l *ledger) encode(value any) string {
	text, err := json.Marshal(value)
	l.fail(err)
	return string(text)
}

// addTask gives a task its id. It is stored with the counts that it has at flush.
func (l *ledger) addTask(t *record, messageJSON, stored string) {
	t.id, t.createdAt, t.fresh = l.tx.NewID(), l.now, true
	l.fresh = append(l.fresh, freshTask{t, messageJSON, stored})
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
	if t.message.Sensitive && t.message.Size > 0 {
		l.erase = append(l.erase, t.id)
	}
}

// flush writes all that was gathered, and then what follows from it.
func (l *ledger) flush() error {
	for {
		l.decide()
		if err := l.writeSheet(); err != nil {
			return err
		}
		chains, digests := l.chains, l.digests
		if len(chains)+len(digests) == 0 {
			break
		}
		l.turnSheet()
		l.fail(fault.First(l.followChains(chains), l.shareResults(l.shareNow(digests))))
	}
	l.tx.After(func(committed bool) {
		for name := range l.woken {
			l.e.couriers.wake(name)
		}
		if committed {
			l.e.metrics.record(l)
		}
	})
	// A sensitive message is erased when it has nowhere left to go.
	const erase = "DELETE FROM notification_message WHERE (SELECT n_pending FROM notification_task WHERE id = task_id) = 0 AND task_id IN "
	return fault.First(laterIn(l.tx, erase, l.erase), l.flushTotals())
}

// writeSheet writes in the order in which every transaction locks: deliveries,
// targets, tasks. New tasks go first, so that a used key ends the attempt early.
func (l *ledger) writeSheet() error {
	tasks := store.NewRows("notification_task", recordColumns...).Optional(optionalColumns...).Expect(len(l.fresh))
	messages := store.NewRows("notification_message", "task_id", "content")
	for _, t := range l.fresh {
		if t.addTo(tasks, t.messageJSON); t.stored != "" {
			messages.Add(int64(t.id), t.stored)
		}
		t.fresh = false
	}
	for _, step := range []func() error{
		func() error { return l.err },
		func() error {
			return l.tx.Insert(tasks, messages, l.direct, l.made, l.remade, l.queue, l.superseded, l.attempts)
		},
		func() error { return laterIn(l.tx, "DELETE FROM notification_queue WHERE target_id IN ", l.dequeued) },
		func() error { return l.bundles.flush(l) },
		l.flushUpdates,
		func() error { return reindexFailures(l.tx, l.reindexed) },
		func() error { return l.order.flush(l) },
		l.items.Flush,
		l.flushMoves,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// latest returns a task with the counts that flush has left it, given one that this
// ledger stored or has not changed.
func (l *ledger) latest(t *record) *record { return cmp.Or(l.reloaded[t.id], t) }

// flushMoves needs one statement for all the tasks whose counts change alike.
func (l *ledger) flushMoves() error {
	alike := map[Counts][]store.ID{}
	for task, change := range l.moves {
		if *change != (Counts{}) {
			alike[*change] = append(alike[*change], task)
		}
		if t := l.reloaded[task]; t != nil {
			t.counts.add(change)
		}
	}
	for change, tasks := range alike {
		assignments := make([]string, len(countColumns))
		for i, column := range countColumns {
			assignments[i] = column + " = " + column + " + ?"
		}
		if err := laterIn(l.tx, "UPDATE notification_task SET "+strings.Join(assignments, ", ")+" WHERE id IN ", tasks, change.appendTo(nil)...); err != nil {
			return err
		}
	}
	return nil
}
