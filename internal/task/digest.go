package task

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
)

// An event's target waits in the queue for its window, which one owner has on one
// channel. When that closes, its events become a task of their own, the digest, and
// share the result of that task's targets.

// Digest asks for a notification to be sent together with others.
type Digest struct {
	Key      input.ID       `json:"key,omitzero" doc:"An application's notifications with one key become one message for each recipient and channel"`
	By       string         `json:"by,omitzero" doc:"A path into data, such as order.shop, whose value is part of the key. Those that lack it are a group of their own"`
	Window   input.Duration `json:"window,omitzero" doc:"How long the first waits for others"`
	Template input.ID       `json:"template,omitzero" doc:"Renders the one message from digest.key, digest.count and digest.events. By default the events are listed"`
}

const (
	maxWindow = 7 * 24 * time.Hour
	// A window that holds maxEvents, or maxDigestBytes of them, is followed by another.
	maxEvents      = 1000
	maxDigestBytes = 512 << 10

	// never is the time of a queued target that waits for its window.
	never = store.Time(math.MaxInt64)
)

func (r *Request) checkDigest() error {
	d := r.Digest
	if d == (Digest{}) {
		return nil
	}
	for field, set := range map[string]bool{
		"sensitive": r.Sensitive, "ordering_key": r.OrderingKey != "", "attachments": len(r.Attachments) > 0,
		"routing": r.Routing.Mode != "" && r.Routing.Mode != RouteAll,
	} {
		if set {
			return fault.Field("digest", "invalid_value", "cannot be combined with %s", field)
		}
	}
	if d.Key == "" && d.By == "" {
		return fault.Field("digest.key", "required", "give a key, or by with a path into data, or both")
	}
	return fault.First(input.Key("digest.key", d.Key), input.Key("digest.by", d.By), input.Key("digest.template", d.Template),
		d.Window.Check("digest.window", time.Second, maxWindow))
}

// digestTerms is a Digest as a task keeps it.
type digestTerms struct {
	// Group is the same for the events that belong together. Key is what it is called.
	Group           string         `json:"group"`
	Key             string         `json:"key,omitzero"`
	Window          input.Duration `json:"window"`
	Template        string         `json:"template,omitzero"`
	TemplateVersion int            `json:"template_version,omitzero"`
	RoutingKey      string         `json:"routing_key,omitzero"`
}

func (c *composition) setDigestTerms() (err error) {
	d := c.r.Digest
	if d == (Digest{}) {
		return nil
	}
	value, err := valueAt(c.r.Data, d.By)
	terms := &digestTerms{
		Group: memoryKey(c.t.application, string(d.Key), d.By, value, string(d.Template)), Key: cmp.Or(value, string(d.Key)),
		Window: d.Window, Template: string(d.Template),
	}
	if c.t.message.Digest = terms; err == nil && d.Template != "" {
		if c.digestTemplate, err = c.currentTemplate("digest.template", d.Template); err == nil {
			terms.TemplateVersion = c.digestTemplate.Version
		}
	}
	return err
}

// valueAt returns the string, number or boolean at a dotted path, or "" if there is none.
func valueAt(data input.Object, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	value := jsontext.Value(data)
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]jsontext.Value
		if value.Kind() != '{' || json.Unmarshal(value, &members) != nil {
			return "", nil //nolint:nilerr // Nothing lies below what is not an object.
		}
		value = members[name]
	}
	text := string(value)
	switch value.Kind() {
	case '{', '[':
		return "", fault.Field("digest.by", "invalid_value", "leads to an object or a list in data; name one value in it")
	case 'n':
		return "", nil
	case '"':
		if err := json.Unmarshal(value, &text); err != nil {
			return "", err
		}
	}
	return text, input.Text("data."+path, text, input.MaxKey)
}

// closesAt is when a window that an event opens now would close. It stays open through
// quiet hours, so that a night's events make one message.
func (l *ledger) closesAt(h *hearing, wishes *rule.Wishes) store.Time {
	at := l.now.Add(time.Duration(h.task.message.Digest.Window))
	if h.channel().Interrupts() {
		return quietUntil(wishes, h.task, h.owner())(at)
	}
	return at
}

// joins reports whether a hearing is of an event that is to wait for a window. One
// that would expire meanwhile goes by itself if it can.
func (l *ledger) joins(h *hearing, wishes *rule.Wishes) bool {
	t, c := h.task, h.channel()
	terms := t.message.Digest
	if terms == nil || h.from.window != 0 || (terms.Template == "" && t.message.ExpiresAt.Passed(l.closesAt(h, wishes))) {
		return false
	}
	via, routingKey := t.message.Routes[c], ""
	if c == channel.MQ {
		routingKey = terms.RoutingKey
	}
	h.windowKey = memoryKey("window", terms.Group, string(c), string(h.owner()), cmp.Or(via.Group, via.Provider), int(via.Addressing), routingKey)
	return true
}

type window struct {
	id       store.ID
	closesAt store.Time
}

// windowWeights is what a transaction adds to windows.
type windowWeights map[window]int

// join puts an event in the open window of its group, or opens one.
func (l *ledger) join(h *hearing, m *memory, wishes *rule.Wishes, weights windowWeights) {
	t := h.task
	size := t.message.Size + t.message.Load*rowBytes
	w, events, bytes := window{closesAt: l.closesAt(h, wishes)}, int64(1), int64(size)
	if open := m.numbers[h.windowKey]; len(open) > 0 {
		if w.closesAt = store.Time(open[1]); open[2] < maxEvents && open[3]+bytes <= maxDigestBytes {
			w.id, events, bytes = store.ID(open[0]), open[2]+events, open[3]+bytes
		}
	}
	if w.id == 0 {
		w.id = l.tx.NewID()
	}
	m.set(h.windowKey, w.closesAt, int64(w.id), int64(w.closesAt), events, bytes)
	weights[w] += 1 + size/rowBytes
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
		events, err := lockQueued(tx, "q.window_id IN "+list+tx.ForUpdate(), args...)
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
	if l.dequeued = append(l.dequeued, targets...); c == channel.Inbox {
		l.tally(digest, tally{channel: c, outcome: created}, 1)
	}
	l.texts.expectInbox(digest, owner)
	l.place(digest, c, owner, origin{})
	l.digests = append(l.digests, digest.id) // also if it is held
}
