package task

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// update is a change to a stored target. Most targets of a batch change alike,
// and then share a statement.
type update struct {
	state                   State
	reason, provider, doubt string
	attempts, revisions     int
	finishedAt, deliveredAt store.Time
}

type targetKey struct{ task, id store.ID }

func (l *ledger) update(task, id store.ID, u update) {
	l.updates[u] = append(l.updates[u], targetKey{task, id})
}

func (l *ledger) flushUpdates() (err error) {
	const worthAStatement = 32
	for u, keys := range l.updates {
		run := func(index, where string, ids []int64, more ...any) {
			args := append([]any{string(u.state), u.reason, u.provider, u.doubt, u.attempts, u.revisions, int64(u.finishedAt), int64(u.deliveredAt)}, more...)
			err = fault.First(err, laterIn(l.tx, "UPDATE notification_target"+l.tx.Using(index)+
				" SET status = ?, reason = ?, provider = ?, doubt = ?, attempts = ?, revisions = ?, finished_at = ?, delivered_at = ? WHERE "+where, ids, args...))
		}
		byTask := map[store.ID][]int64{}
		for _, k := range keys {
			byTask[k.task] = append(byTask[k.task], int64(k.id))
		}
		// One task's targets lie side by side in the key, which saves a look into the index.
		var scattered []int64
		for task, ids := range byTask {
			if len(ids) >= worthAStatement || len(byTask) == 1 {
				run(store.PrimaryKey, "task_id = ? AND id IN ", ids, int64(task))
			} else {
				scattered = append(scattered, ids...)
			}
		}
		run("target_id", "id IN ", scattered)
	}
	return err
}

// requeue puts a locked delivery back in its lane, to be due no later than it expires.
func (l *ledger) requeue(d *delivery, holder store.ID, due store.Time) {
	if d.lane, d.holder, d.due = d.urgency(), holder, due; d.expires != 0 {
		d.due = min(due, d.expires)
	}
	l.bundles.put(d)
}

// retry is requeue for a delivery whose target has news to show.
func (l *ledger) retry(d *delivery, reason string, due store.Time) {
	l.requeue(d, 0, due)
	l.update(d.taskID, d.id, update{state: Pending, reason: reason, provider: d.provider, attempts: d.Attempts})
}

// conclude gives the target of a locked delivery its result.
func (l *ledger) conclude(d *delivery, state State, reason string) {
	u := update{state: state, reason: reason, provider: d.provider, attempts: d.Attempts, finishedAt: l.now}
	if d.DoubtAt != 0 && state != Succeeded {
		// A replay needs it, to be known as a repeat.
		d.MessageID = d.messageID()
		u.doubt = l.encode(&d.identity)
	}
	l.update(d.taskID, d.id, u)
	l.counts(d.task).move(Pending, state)
	if state == Unknown && l.canAsk(d.provider) {
		d.lane, d.holder, d.due = askingLane, 0, l.now.Add(askGaps[0])
		l.bundles.put(d)
	} else {
		l.bundles.drop(d)
	}
	if d.task.message.OrderingKey != "" {
		l.order.leave(l, d, state)
	}
	if state == Succeeded && d.ReplayOf == 0 {
		l.delays = append(l.delays, delay{totalledAs(d.task, d.channel), l.now.Sub(d.task.sendable())})
	}
	ended := draft{channel: d.channel, owner: d.owner, station: d.Station, state: state, reason: reason}
	l.announce(d.task, result{id: d.id, draft: ended, provider: d.provider, replayOf: d.ReplayOf, version: 1})
	l.follow(d.task, ended)
}

// follow notes what may have to happen once a target's new state is written.
func (l *ledger) follow(t *record, d draft) {
	if l.share(t); t.fallsBack() && (d.state == Failed || d.state == Skipped || t.step(d.channel) > 0) {
		l.chains = append(l.chains, link{chainKey{t.id, d.addressee()}, d.owner})
	}
}

func (l *ledger) canAsk(name string) bool {
	if p := l.providers.Get(name); p != nil {
		_, can := p.Sender.(channel.Querier)
		return can
	}
	return false
}

// revise changes the result of a finished target whose row is locked. Whatever
// doubt there was is over.
func (l *ledger) revise(old *storedTarget, state State, reason string, deliveredAt store.Time) {
	l.update(old.taskID, old.id, update{
		state: state, reason: reason, provider: old.provider, attempts: old.attempts, revisions: old.revisions + 1,
		finishedAt: old.finishedAt, deliveredAt: deliveredAt,
	})
	if l.reindex(old.id, &old.draft); old.supersededBy == 0 {
		l.counts(old.task).move(old.state, state)
	}
	if old.task.message.OrderingKey != "" {
		l.order.mark(old.id, state)
	}
	l.announce(old.task, result{
		id: old.id, draft: old.ends(state, reason), provider: old.provider, replayOf: old.replayOf, version: old.revisions + 2, deliveredAt: deliveredAt,
		unchanged: state == old.state,
	})
	l.follow(old.task, old.ends(state, reason))
}

var attemptColumns = []string{"target_id", "id", "provider", "started_at", "duration_ms", "outcome", "code", "message", "request_id", "reference"}

// log adds a line to a target's history. A provider's words may quote the message,
// so those about a sensitive one are not kept.
func (l *ledger) log(t *record, target store.ID, provider string, at store.Time, took time.Duration, outcome string, v *channel.Verdict) {
	message := v.Message
	if t.message.Sensitive && v.Code != reasonMissingVariable {
		message = ""
	}
	l.attempts.Add(int64(target), int64(l.tx.NewID()), provider, int64(at), took.Milliseconds(), outcome, v.Code, message, v.RequestID, v.Reference)
}
