package task

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
)

// isEvent reports whether a hearing is of a target that is to wait for a window.
func (h *hearing) isEvent() bool { return h.task.message.Digest != nil && h.from.window == 0 }

// windowKey is the same for the events that can be one message. That excludes those
// which the rules would treat differently.
func (l *ledger) windowKey(h *hearing) string {
	t, c := h.task, h.channel()
	via, routingKey, topic := t.message.Routes[c], "", ""
	if c == channel.MQ {
		routingKey = t.message.Digest.RoutingKey
	}
	if l.book.SetsApart(c, t.topic) {
		topic = t.topic
	}
	return memoryKey("window", t.message.Digest.Group, string(c), string(h.owner()),
		cmp.Or(via.Group, via.Provider), int(via.Addressing), routingKey, topic, h.urgent() && c.Interrupts())
}

type window struct {
	id       store.ID
	closesAt store.Time
}

// openWindow is what memory holds of a group's latest window.
type openWindow struct {
	window
	events, bytes int64
}

func (m *memory) window(key string) (w openWindow) {
	if n := m.numbers[key]; len(n) > 0 {
		w = openWindow{window{store.ID(n[0]), store.Time(n[1])}, n[2], n[3]}
	}
	return w
}

func (m *memory) setWindow(key string, w openWindow) {
	m.set(key, w.closesAt, int64(w.id), int64(w.closesAt), w.events, w.bytes)
}

// windowWeights is what a transaction adds to windows.
type windowWeights map[window]int

// join puts an event in the open window of its group, or opens one. That stays open
// through quiet hours, so that a night's events make one message.
func (l *ledger) join(h *hearing, m *memory, wishes *rule.Wishes, weights windowWeights) {
	t, w := h.task, m.window(h.windowKey)
	size := t.message.Size + t.message.Load*rowBytes
	if w.id == 0 {
		if w.closesAt = l.now.Add(time.Duration(t.message.Digest.Window)); h.channel().Interrupts() {
			w.closesAt = quietUntil(wishes, t, h.owner())(w.closesAt)
		}
	}
	if t.message.ExpiresAt.Passed(w.closesAt) {
		// It cannot wait that long, and gets a window of its own that closes at once.
		w.window = window{l.tx.NewID(), l.now}
	} else {
		if w.id == 0 || w.events == maxEvents || w.bytes+int64(size) > maxDigestBytes {
			w = openWindow{window: window{l.tx.NewID(), w.closesAt}}
		}
		w.events, w.bytes = w.events+1, w.bytes+int64(size)
		m.setWindow(h.windowKey, w)
	}
	weights[w.window] += 1 + size/rowBytes
	l.enqueue(t, l.person(h, reasonDigest), origin{queued: h.from.queued, due: never, window: w.id})
}

// flush takes each window's row, which keeps it from closing before the commit. If it
// has just closed, the row comes back, and closes again with the latecomers.
func (weights windowWeights) flush(l *ledger) error {
	rows := store.NewRows("digest_window", "id", "closes_at", "weight").OrAdd("id", "weight")
	for _, w := range slices.SortedFunc(maps.Keys(weights), func(a, b window) int { return cmp.Compare(a.id, b.id) }) {
		rows.Add(int64(w.id), int64(w.closesAt), int64(weights[w]))
	}
	return l.tx.Insert(rows)
}

// closeWindows places the events of some due windows, each window's all together.
func (e *Engine) closeWindows(ctx context.Context) (found bool, err error) {
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		var ids []store.ID
		closed, room := map[store.ID]store.Time{}, chunkSize
		query := "SELECT id, closes_at, weight FROM digest_window WHERE closes_at <= ? ORDER BY closes_at LIMIT ?" + tx.SkipLocked()
		err := tx.Query(query, []any{tx.Now(), chunkSize / 2}, func(row store.Row) error {
			var w window
			var weight int
			err := row.Scan(&w.id, &w.closesAt, &weight)
			if room > 0 {
				ids, closed[w.id], room = append(ids, w.id), w.closesAt, room-weight
			}
			return err
		})
		if found = len(ids) > 0; err != nil || !found {
			return err
		}
		list, args := store.In(nil, ids)
		events, err := lockQueued(tx, queueBy(tx, "queue_window")+" WHERE q.window_id IN "+list+tx.ForUpdate(), args...)
		for i := range events {
			events[i].due = closed[events[i].window]
		}
		if err := fault.First(err, laterIn(tx, "DELETE FROM digest_window WHERE id IN ", ids)); err != nil {
			return err
		}
		slices.SortFunc(events, func(a, b queued) int { return cmp.Compare(a.queued, b.queued) })
		return e.placeQueued(tx, events, unlimited)
	})
	return found, err
}

// makeDigests makes a digest of the events of each closed window, and returns the other
// hearings. A lone event without a digest template stays among them, and goes as itself.
func (l *ledger) makeDigests(hearings []*hearing) ([]*hearing, error) {
	windows := map[store.ID][]*hearing{}
	for _, h := range hearings {
		if h.from.window != 0 {
			windows[h.from.window] = append(windows[h.from.window], h)
		}
	}
	maps.DeleteFunc(windows, func(_ store.ID, in []*hearing) bool { return len(in) == 1 && in[0].task.message.Digest.Template == "" })
	if len(windows) == 0 {
		return hearings, nil
	}
	hearings = slices.DeleteFunc(hearings, func(h *hearing) bool {
		if windows[h.from.window] != nil {
			l.texts.expect(h.task, h.owner())
		}
		return windows[h.from.window] != nil
	})
	links := store.NewRows("digest_event", "digest_id", "target_id")
	for _, id := range slices.Sorted(maps.Keys(windows)) {
		l.makeDigest(windows[id], links)
	}
	return hearings, l.tx.Insert(links)
}

func (l *ledger) makeDigest(hearings []*hearing, links *store.Rows) {
	c, owner, closed := hearings[0].channel(), hearings[0].owner(), hearings[0].from.due
	var events []event
	var targets []store.ID
	for _, h := range hearings {
		m, err := l.texts.message(h.task, c, owner)
		if err != nil {
			reason := l.unrendered(h.task, h.from.queued, "", err)
			l.end(h, l.person(h, reason).ends(Failed, reason))
			continue
		}
		events, targets = append(events, event{h.task, m}), append(targets, l.putPending(h.task, l.person(h, reasonDigest), h.from.queued))
		if c != channel.Inbox {
			l.tally(h.task, tally{channel: c, outcome: created}, 1)
		}
	}
	if len(events) == 0 {
		return
	}
	digest, err := digestOf(events, c, l.providers)
	stored, encoding := l.e.encodeMessage(digest)
	l.fail(fault.First(err, encoding))
	digest.sendAt, digest.counts.Pending = closed, 1
	l.addTask(digest, l.encode(&digest.message), stored)
	for _, target := range targets {
		links.Add(int64(digest.id), int64(target))
	}
	l.dequeued = append(l.dequeued, targets...)
	l.foresee(digest, c)
	l.texts.expectInbox(digest, owner)
	l.place(digest, c, owner, origin{})
	l.share(digest) // also if it is held
}
