package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// A target that shares its id with its inbox item is found by owner through that
// item. Only the others have indexed_owner, which spares most sends a page.
var (
	directColumns = []string{"task_id", "id", "channel", "owner", "status", "attempts", "item_id", "finished_at"}
	targetColumns = slices.Concat(directColumns, []string{"indexed_owner", "reason", "provider", "station", "address", "replay_of"})
)

// enqueue makes a target that waits for its task's time. Whom it stands for, and
// at which address, is decided then.
func (l *ledger) enqueue(t *record, c channel.Name, owner inbox.Owner) {
	id := l.tx.NewID()
	l.made.Add(t.id, id, string(c), string(owner), string(Pending), int64(0), int64(0), int64(0), string(owner), "", "", "", "", nil)
	l.queue.Add(id, t.id, string(c), t.sendAt)
}

// place makes the targets of an owner who is due on a channel, and for whom the
// task counts one as pending. queued is the id of that one if it has been waiting,
// and its queue row is locked.
func (l *ledger) place(t *record, c channel.Name, owner inbox.Owner, queued store.ID) {
	via, whole := t.message.Routes[c], draft{channel: c, owner: owner}
	drafts := l.drafts[:0]
	switch {
	case t.canceledAt != 0:
		drafts = append(drafts, whole.ends(Canceled, ""))
	case t.expiry(c).Passed(l.now):
		drafts = append(drafts, whole.ends(Failed, reasonExpired))
	default:
		drafts = l.people.resolve(drafts, c, via, owner)
	}
	if t.message.Overlaps && via.addressed() {
		drafts = l.withoutRepeats(t, owner, drafts)
	}
	if queued != 0 {
		if l.dequeued = append(l.dequeued, queued); len(drafts) == 0 {
			drafts = append(drafts, whole.ends(Skipped, reasonDuplicate))
		}
	}
	l.counts(t).Pending += len(drafts) - 1
	if c != channel.Inbox {
		l.tally(t, tally{channel: c, outcome: created}, len(drafts))
	}
	for _, d := range drafts {
		l.add(t, via, d, origin{queued: queued})
		queued = 0
	}
	l.drafts = drafts
}

type placement struct {
	task    store.ID
	channel channel.Name
	owner   inbox.Owner
}

// withoutRepeats drops a station's accounts that the task also names themselves.
// Recipients come first in an audience, so theirs are the targets that exist.
func (l *ledger) withoutRepeats(t *record, owner inbox.Owner, drafts []draft) []draft {
	if owner.Station() == "" {
		l.placed[placement{t.id, drafts[0].channel, owner}] = true
		return drafts
	}
	return slices.DeleteFunc(drafts, func(d draft) bool {
		if placed := l.placed[placement{t.id, d.channel, d.owner}]; placed || t.fresh || d.station == "" {
			return placed
		}
		stored, err := addressesOf(&l.tx.Session, t.id, d.channel, d.owner, 0)
		l.fail(err)
		return len(stored) > 0
	})
}

// origin is what a new target comes from, besides its task.
type origin struct {
	// queued is the waiting target that it takes the place of.
	queued store.ID
	// replayOf is the target that it replays. It then expires at expires, and goes
	// on from progress.
	replayOf store.ID
	expires  store.Time
	progress progress
}

// add writes a draft that its task counts as pending. An inbox gets its item now,
// and a provider a delivery to claim.
func (l *ledger) add(t *record, via route, d draft, from origin) store.ID {
	id := l.tx.NewID()
	var item, attempts, finished int64
	if d.state == Pending && d.channel == channel.Inbox {
		d.state, item, attempts = Succeeded, int64(id), 1
		l.items.AddItem(d.owner, id, t.id, t.labels())
	}
	rows := l.made
	if from.queued != 0 {
		id, rows = from.queued, l.remade
	}
	if d.state == Pending {
		l.send(t, id, via, d, from)
	} else {
		finished, via.Provider = int64(l.now), ""
		l.counts(t).move(Pending, d.state)
		l.announce(t, result{id: id, draft: d, replayOf: from.replayOf, version: 1})
	}
	var indexed, replayOf any
	if item != int64(id) {
		indexed = string(d.owner)
	}
	if from.replayOf != 0 {
		replayOf = int64(from.replayOf)
	}
	if indexed == nil && replayOf == nil {
		l.direct.Add(int64(t.id), int64(id), string(d.channel), string(d.owner), string(d.state), attempts, item, finished)
	} else {
		rows.Add(int64(t.id), int64(id), string(d.channel), string(d.owner), string(d.state), attempts, item, finished,
			indexed, d.reason, via.Provider, d.station, d.address, replayOf)
	}
	return id
}

// send hands a new target to its provider.
func (l *ledger) send(t *record, id store.ID, via route, d draft, from origin) {
	next := delivery{
		id: id, task: t, owner: d.owner, address: d.address, progress: from.progress,
		position: position{taskID: t.id, channel: d.channel, provider: via.Provider, due: l.now, expires: t.expiry(d.channel)},
	}
	if next.Station, next.Pinned = d.station, next.Pinned || d.pinned; from.replayOf != 0 {
		next.ReplayOf, next.expires = from.replayOf, from.expires
	}
	next.lane = next.urgency()
	l.bundles.put(&next)
	if t.message.OrderingKey != "" {
		l.order.join(l, &next, from.replayOf)
	}
}
