package task

import (
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/store"
)

// hearing is one person's due targets on one channel, which rules may stop or hold.
// They are judged together when the ledger is flushed, so that a chunk of them takes
// few queries.
type hearing struct {
	task   *record
	drafts []draft // one for each address, all pending
	from   origin

	// These are the rows of memory that it is judged by.
	repeatKey, windowKey string
	caps                 []countedCap
}

// countedCap is a cap with its row, which those that count one topic share.
type countedCap struct {
	rule.Cap
	key string
}

func (h *hearing) channel() channel.Name { return h.drafts[0].channel }
func (h *hearing) owner() inbox.Owner    { return h.drafts[0].owner }
func (h *hearing) urgent() bool          { return h.task.message.Priority == HighPriority }

// ruled reports whether a task's targets on a channel need a hearing. Most do not. An
// ordered one has one so that it cannot overtake an earlier one that has.
func (l *ledger) ruled(t *record, c channel.Name) bool {
	if l.book == nil && l.err == nil {
		l.book, l.err = l.e.rules.Read(&l.tx.Session)
	}
	if l.err != nil {
		return false
	}
	if c == channel.Inbox && (t.message.Personal || (!l.unmuted && l.book.MutesInbox(t.topic))) {
		return true
	}
	return l.book.Concerns(c, t.topic) || t.message.Digest != nil || t.escalatesTo(c) || t.message.OrderingKey != ""
}

// decide ends every hearing. A digest that is made on the way gets one of its own.
func (l *ledger) decide() {
	for len(l.hearings) > 0 && l.err == nil {
		hearings := l.hearings
		l.hearings = nil
		l.fail(l.hear(hearings))
	}
}

// hear asks the rules in their order. Each takes out the hearings that it has ended.
func (l *ledger) hear(hearings []*hearing) error {
	drafts := make([]draft, 0, len(hearings))
	for _, h := range hearings {
		drafts = append(drafts, h.drafts...)
	}
	wishes, err := loadWishes(&l.tx.Session, l.book, drafts)
	if err != nil {
		return err
	}
	escalated, err := loadEscalated(&l.tx.Session, hearings)
	if err != nil {
		return err
	}
	hearings = slices.DeleteFunc(hearings, func(h *hearing) bool {
		return l.skipIf(h, escalated[chainKey{h.task.id, h.drafts[0].addressee()}]) || l.skipIfMuted(h, wishes) || l.skipIfSuppressed(h, wishes)
	})
	if hearings, err = l.makeDigests(hearings); err != nil {
		return err
	}
	hearings = slices.DeleteFunc(hearings, func(h *hearing) bool { return !h.isEvent() && l.holdIfQuiet(h, wishes) })

	remembered, err := lockMemory(l.tx, l.memoryKeys(hearings), l.now)
	if err != nil {
		return err
	}
	windows := windowWeights{}
	for _, h := range hearings {
		if l.holdIfSpent(h) || l.skipIfRepeated(h, remembered) || l.skipIfCapped(h, remembered) {
			continue
		}
		if l.remember(h, remembered); h.isEvent() {
			l.join(h, remembered, wishes, windows)
		} else {
			l.end(h, markSuppressed(h.drafts, wishes)...)
		}
	}
	return fault.First(remembered.flush(l), windows.flush(l))
}

func loadWishes(s *store.Session, book *rule.Book, drafts []draft) (*rule.Wishes, error) {
	recipients, addresses := make([]string, len(drafts)), make([]string, len(drafts))
	for i, d := range drafts {
		recipients[i], addresses[i] = d.owner.Recipient(), d.address
	}
	return book.Load(s, recipients, addresses)
}

// end writes some of a hearing's targets.
func (l *ledger) end(h *hearing, drafts ...draft) {
	for _, d := range drafts {
		l.add(h.task, h.task.message.Routes[d.channel], d, h.from)
		h.from.queued = 0
	}
}

// person returns the one draft that stands for all of a hearing's addresses from now on.
func (l *ledger) person(h *hearing, reason string) draft {
	l.counts(h.task).Pending -= len(h.drafts) - 1
	d := h.drafts[0]
	d.address, d.reason = "", reason
	return d
}

// skipIf ends a hearing if there is a reason to. Like the others of its kind, it reports
// whether it did.
func (l *ledger) skipIf(h *hearing, reason string) bool {
	if reason != "" {
		l.end(h, l.person(h, reason).ends(Skipped, reason))
	}
	return reason != ""
}

// mutedBy reports whether a draft's recipient has opted out of a task. Who gets alerts
// is for an admin to say.
func (t *record) mutedBy(wishes *rule.Wishes, d draft) bool {
	return t.application != Alerts && wishes.Muted(d.owner.Recipient(), d.channel, t.topic)
}

func (l *ledger) skipIfMuted(h *hearing, wishes *rule.Wishes) bool {
	return h.task.mutedBy(wishes, h.drafts[0]) && l.skipIf(h, reasonOptedOut)
}

// skipIfSuppressed leaves a person who has another address. Their listed ones are
// written with the rest, since a hearing that is held starts again from the directory.
func (l *ledger) skipIfSuppressed(h *hearing, wishes *rule.Wishes) bool {
	if slices.ContainsFunc(h.drafts, func(d draft) bool { return !wishes.Suppressed(d.channel, d.address) }) {
		return false
	}
	l.end(h, markSuppressed(h.drafts, wishes)...)
	return true
}

func markSuppressed(drafts []draft, wishes *rule.Wishes) []draft {
	for i, d := range drafts {
		if wishes.Suppressed(d.channel, d.address) {
			drafts[i] = d.ends(Skipped, reasonSuppressed)
		}
	}
	return drafts
}

// quietUntil returns a function that puts a time off until the end of the quiet hours
// that bind a task's messages to an owner.
func quietUntil(wishes *rule.Wishes, t *record, owner inbox.Owner) func(store.Time) store.Time {
	return func(at store.Time) store.Time {
		if t.message.Priority == HighPriority || owner == nobody {
			return at
		}
		return wishes.QuietUntil(owner.Recipient(), at)
	}
}

// holdIfQuiet puts a hearing back in the queue until morning, when it is heard afresh.
func (l *ledger) holdIfQuiet(h *hearing, wishes *rule.Wishes) bool {
	t, until := h.task, l.now
	morning := quietUntil(wishes, t, h.owner())
	if t.escalatesTo(h.channel()) {
		until = max(until, t.escalation(h.channel(), morning))
	}
	if h.channel().Interrupts() {
		until = morning(until)
	}
	switch {
	case until == l.now:
		return false
	case t.message.ExpiresAt.Passed(until):
		return l.skipIf(h, reasonQuietHours)
	}
	l.enqueue(t, l.person(h, reasonQuietHours), origin{queued: h.from.queued, due: until})
	return true
}

// holdIfSpent leaves an item that has yet to be rendered to another transaction, if
// this one has rendered enough.
func (l *ledger) holdIfSpent(h *hearing) bool {
	spent := h.channel() == channel.Inbox && h.task.message.Personal && !h.isEvent() && l.texts.spent()
	if spent {
		l.enqueue(h.task, l.person(h, ""), origin{queued: h.from.queued, due: l.now})
	}
	return spent
}

// memoryKeys tells each hearing which rows it is judged by, and returns them all.
func (l *ledger) memoryKeys(hearings []*hearing) (keys []string) {
	for _, h := range hearings {
		t, c, owner := h.task, h.channel(), h.owner()
		if t.message.Sum != "" && l.book.RepeatWindow(c, t.topic) > 0 {
			h.repeatKey = memoryKey("repeat", t.application, string(c), string(owner), t.message.Sum)
			keys = append(keys, h.repeatKey)
		}
		// Caps count the digest, not its events, and people, not group chats.
		if h.isEvent() {
			h.windowKey = l.windowKey(h)
			keys = append(keys, h.windowKey)
		} else if owner != nobody {
			for _, limit := range l.book.Caps(c, t.topic, h.urgent()) {
				key := memoryKey("cap", string(c), string(owner), limit.Topic)
				h.caps, keys = append(h.caps, countedCap{limit, key}), append(keys, key)
			}
		}
	}
	return keys
}

// skipIfRepeated goes by the window as it is now, which may have been shortened.
func (l *ledger) skipIfRepeated(h *hearing, m *memory) bool {
	if h.repeatKey == "" || len(m.numbers[h.repeatKey]) == 0 {
		return false
	}
	task, at := store.ID(m.numbers[h.repeatKey][0]), store.Time(m.numbers[h.repeatKey][1])
	return task != h.task.id && l.now.Sub(at) < l.book.RepeatWindow(h.channel(), h.task.topic) && l.skipIf(h, reasonRepeated)
}

func (l *ledger) skipIfCapped(h *hearing, m *memory) bool {
	full := func(c countedCap) bool { return len(m.recent(c.key, time.Duration(c.Per))) >= c.Limit }
	return slices.ContainsFunc(h.caps, full) && l.skipIf(h, reasonCapped)
}

// remember notes a hearing that every rule has let through.
func (l *ledger) remember(h *hearing, m *memory) {
	if h.repeatKey != "" {
		m.set(h.repeatKey, l.now.Add(l.book.RepeatWindow(h.channel(), h.task.topic)), int64(h.task.id), int64(l.now))
	}
	for _, c := range h.caps {
		// Of the caps that share a row, the longest needs the most of it.
		if !slices.ContainsFunc(h.caps, func(other countedCap) bool { return other.key == c.key && other.Per > c.Per }) {
			m.set(c.key, l.now.Add(time.Duration(c.Per)), append(m.recent(c.key, time.Duration(c.Per)), int64(l.now))...)
		}
	}
}
