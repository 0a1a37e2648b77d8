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
	targetColumns = slices.Concat(directColumns, []string{"indexed_owner", "reason", "provider", "station", "address", "replay_of", "due_at"})
)

// origin is what a new target comes from, besides its task.
type origin struct {
	// queued is the waiting target that it takes the place of, whose queue row is
	// locked, or else an id that was set aside for it.
	queued store.ID
	// due is when that wait ended. station is the one that it was reached through, and
	// window the digest's that it has waited for.
	due     store.Time
	station string
	window  store.ID
	// replayOf is the target that it replays. It then goes on from progress, and
	// expires at expires.
	replayOf store.ID
	expires  store.Time
	progress progress
}

// start makes the targets of owners whom the task counts as pending.
func (l *ledger) start(t *record, owners []inbox.Owner) {
	l.texts.expectInbox(t, owners...)
	t.eachTarget(owners, func(c channel.Name, owner inbox.Owner) {
		if due := t.stepTime(c); due > l.now && t.canceledAt == 0 {
			l.enqueue(t, draft{channel: c, owner: owner}, origin{due: due})
		} else {
			l.place(t, c, owner, origin{due: due})
		}
	})
}

// enqueue makes a target that waits, to be placed as from says. Whom it stands for,
// and at which address, is decided then.
func (l *ledger) enqueue(t *record, d draft, from origin) store.ID {
	id := l.putPending(t, d, from.queued)
	var window any
	if from.window != 0 {
		window = int64(from.window)
	}
	l.queue.Add(int64(id), int64(t.id), string(d.channel), int64(from.due), window)
	return id
}

// foresee totals an inbox target that no request has been counted for. The targets of
// other channels are totalled when they are written.
func (l *ledger) foresee(t *record, c channel.Name) {
	if c == channel.Inbox {
		l.tally(t, tally{channel: c, outcome: created}, 1)
	}
}

// putPending writes a pending target that no provider has, under id unless that is zero.
func (l *ledger) putPending(t *record, d draft, id store.ID) store.ID {
	rows := l.remade
	if id == 0 {
		id, rows = l.tx.NewID(), l.made
	}
	rows.Add(int64(t.id), int64(id), string(d.channel), string(d.owner), string(Pending), int64(0), int64(0), int64(0), string(d.owner), d.reason, "", d.station, "", nil, int64(0))
	return id
}

// place makes the targets of an owner who is due on a channel, and for whom the
// task counts one as pending.
func (l *ledger) place(t *record, c channel.Name, owner inbox.Owner, from origin) {
	drafts := l.draft(t, draft{channel: c, owner: owner, station: from.station}, from)
	l.counts(t).Pending += len(drafts) - 1
	ruled := l.ruled(t, c)
	for rest := drafts; len(rest) > 0; from.queued = 0 {
		n := 1
		if ruled && rest[0].state == Pending {
			for n < len(rest) && rest[n].owner == rest[0].owner {
				n++
			}
			l.hearings = append(l.hearings, &hearing{task: t, drafts: slices.Clone(rest[:n]), from: from})
		} else {
			l.add(t, t.message.Routes[c], rest[0], from)
		}
		rest = rest[n:]
	}
	l.drafts = drafts
}

// draft returns the targets that one stands for, each person's side by side.
func (l *ledger) draft(t *record, whole draft, from origin) []draft {
	c, drafts := whole.channel, l.drafts[:0]
	via, expired := t.message.Routes[c], t.expiry(c, from.due).Passed(l.now)
	switch {
	case t.canceledAt != 0:
		drafts = append(drafts, whole.ends(Canceled, t.cancelReason()))
	case expired && t.escalatesTo(c) && t.message.ExpiresAt.Passed(from.due):
		drafts = append(drafts, whole.ends(Skipped, reasonExpired))
	case expired:
		drafts = append(drafts, whole.ends(Failed, reasonExpired))
	case whole.station != "" && !l.people.belongs(whole.owner, whole.station):
		drafts = append(drafts, whole.ends(Skipped, reasonLeftStation))
	default:
		drafts = l.people.resolve(drafts, c, via, whole.owner)
		for i := 0; whole.station != "" && i < len(drafts); i++ {
			drafts[i].station = whole.station
		}
	}
	if t.message.Overlaps && via.addressed() {
		drafts = l.withoutRepeats(t, whole.owner, drafts, from.queued)
	}
	if from.queued != 0 && len(drafts) == 0 {
		drafts = append(drafts, whole.ends(Skipped, reasonDuplicate))
	}
	return drafts
}

type placement struct {
	task    store.ID
	channel channel.Name
	owner   inbox.Owner
}

// withoutRepeats drops a station's accounts that the task also names themselves.
// Recipients come first in an audience, so theirs are the targets that exist, unless
// the station fell back on the channel before they did.
func (l *ledger) withoutRepeats(t *record, owner inbox.Owner, drafts []draft, own store.ID) []draft {
	key := placement{t.id, drafts[0].channel, owner}
	if owner.Station() == "" && !t.fallsBack() {
		l.placed[key] = true
		return drafts
	}
	kept := drafts[:0]
	for _, d := range drafts {
		key.owner = d.owner
		taken := l.placed[key]
		if !taken && !t.fresh && d.owner.Station() == "" {
			stored, err := addressesOf(&l.tx.Session, t.id, d.channel, d.owner, own)
			taken = len(stored) > 0
			l.fail(err)
		}
		if !taken {
			kept = append(kept, d)
		} else if t.fallsBack() {
			// It shows that somebody is looked after, so that the station does not fall back.
			kept = append(kept, d.ends(Skipped, reasonDuplicate))
		}
	}
	for _, d := range kept {
		key.owner = d.owner
		l.placed[key] = true
	}
	return kept
}

// add writes a draft that its task counts as pending. An inbox gets its item now,
// and a provider a delivery to claim.
func (l *ledger) add(t *record, via route, d draft, from origin) store.ID {
	fresh := l.tx.NewID()
	id, rows := fresh, l.made
	if from.queued != 0 {
		id, rows, l.dequeued = from.queued, l.remade, append(l.dequeued, from.queued)
	}
	// A request's inbox targets are counted when it is accepted.
	if d.channel != channel.Inbox || from.replayOf != 0 {
		l.tally(t, tally{channel: d.channel, outcome: created}, 1)
	}
	var item, attempts, finished int64
	if d.state == Pending && d.channel == channel.Inbox {
		if content, err := l.content(t, d.owner); err != nil {
			d = d.ends(Failed, l.unrendered(t, id, "", err))
		} else {
			d.state, item, attempts = Succeeded, int64(fresh), 1
			l.items.AddItem(d.owner, fresh, content, t.labels())
		}
	}
	if l.follow(t, d); d.state == Pending {
		d.reason = l.send(t, id, via, d, from)
	} else {
		finished, via.Provider = int64(l.now), ""
		l.counts(t).move(Pending, d.state)
		l.announce(t, result{id: id, draft: d, replayOf: from.replayOf, version: 1})
	}
	var due store.Time // kept only if a replay could not tell it from the task
	if from.due > t.sendable() && d.channel.Interrupts() {
		due = from.due
	}
	var indexed, replayOf any
	if item != int64(id) || t.message.Personal || t.message.Routing.Mode != "" {
		indexed = string(d.owner)
	}
	if from.replayOf != 0 {
		replayOf = int64(from.replayOf)
	}
	if indexed == nil && replayOf == nil {
		l.direct.Add(int64(t.id), int64(id), string(d.channel), string(d.owner), string(d.state), attempts, item, finished)
	} else {
		rows.Add(int64(t.id), int64(id), string(d.channel), string(d.owner), string(d.state), attempts, item, finished,
			indexed, d.reason, via.Provider, d.station, d.address, replayOf, int64(due))
	}
	return id
}

// content returns the id of what a task shows in an owner's inbox.
func (l *ledger) content(t *record, owner inbox.Owner) (store.ID, error) {
	if !t.message.Personal {
		return t.id, nil
	}
	m, err := l.texts.message(t, channel.Inbox, owner)
	if err != nil || l.contents[m] != 0 {
		return l.contents[m], err
	}
	content, err := l.e.inboxContent(t, m, t.message.Source, t.message.From)
	if err != nil {
		return 0, err
	}
	if l.contents == nil {
		l.contents = map[*channel.Message]store.ID{}
	}
	l.contents[m] = l.tx.NewID()
	l.items.AddContent(l.contents[m], t.id, content)
	return l.contents[m], nil
}

// send hands a new target to its provider, and returns why it has to wait, if it has.
func (l *ledger) send(t *record, id store.ID, via route, d draft, from origin) (reason string) {
	next := delivery{
		id: id, task: t, owner: d.owner, address: d.address, progress: from.progress,
		position: position{taskID: t.id, channel: d.channel, provider: via.Provider, due: l.now, expires: t.expiry(d.channel, from.due)},
	}
	if next.Station, next.Pinned = d.station, next.Pinned || d.pinned; from.replayOf != 0 {
		next.ReplayOf, next.expires = from.replayOf, from.expires
	} else if t.fallsBack() {
		next.yields = t.nextChannel(t.step(d.channel), d.addressee()) != ""
	}
	// A replay has been judged already, so it spends the night in its provider's queue.
	if from.replayOf != 0 && from.due > l.now {
		next.due, reason = from.due, reasonQuietHours
	}
	next.lane = next.urgency()
	l.bundles.put(&next)
	if t.message.OrderingKey != "" {
		l.order.join(l, &next, from.replayOf)
	}
	return reason
}
