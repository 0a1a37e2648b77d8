package rule

import (
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// contents is the book as it is stored.
type contents struct {
	Settings Settings `json:"settings"`
	Topics   []Topic  `json:"topics"` // in order of key
	Used     usage    `json:"used"`
}

// usage says what has ever been stored outside the book.
type usage struct {
	Muted      []channel.Name `json:"muted"`
	Suppressed []channel.Name `json:"suppressed"`
	QuietHours bool           `json:"quiet_hours"`
}

func (u *usage) add(more usage) {
	u.Muted, u.Suppressed = union(u.Muted, more.Muted), union(u.Suppressed, more.Suppressed)
	u.QuietHours = u.QuietHours || more.QuietHours
}

func (u *usage) includes(other usage) bool {
	return len(union(u.Muted, other.Muted)) == len(u.Muted) &&
		len(union(u.Suppressed, other.Suppressed)) == len(u.Suppressed) &&
		(u.QuietHours || !other.QuietHours)
}

func union(a, b []channel.Name) []channel.Name {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// reachesPerson reports whether a person reads what goes on a channel, and not a program.
func reachesPerson(c channel.Name) bool { return c != channel.MQ && c != channel.Webhook }

// covers reports whether a rule that names a channel, or none, applies to c.
func covers(named, c channel.Name) bool { return named == c || named == "" && reachesPerson(c) }

// Book is one version of the rules that hold for everybody. It never changes.
type Book struct {
	rules    *Rules
	version  store.ID
	contents contents

	mandatory map[string]bool
	windows   map[string]time.Duration // of the topics that have their own
	repeats   bool
	caps      map[capScope][]Cap
}

// capScope is what a cap counts. An empty topic stands for all together.
type capScope struct {
	channel channel.Name
	topic   string
}

func newBook(r *Rules, version store.ID, c contents) *Book {
	b := &Book{
		rules: r, version: version, contents: c, repeats: c.Settings.RepeatWindow > 0,
		mandatory: map[string]bool{}, windows: map[string]time.Duration{}, caps: map[capScope][]Cap{},
	}
	for _, t := range c.Topics {
		if t.Mandatory {
			b.mandatory[string(t.Key)] = true
		}
		if t.RepeatWindow != nil {
			b.windows[string(t.Key)] = time.Duration(*t.RepeatWindow)
			b.repeats = b.repeats || *t.RepeatWindow > 0
		}
	}
	for _, given := range c.Settings.Caps {
		for _, name := range channel.Names() {
			if covers(given.Channel, name) {
				b.addCap(Cap{Channel: name, Topic: given.Topic, Limit: given.Limit, Per: given.Per})
			}
		}
	}
	return b
}

// addCap keeps the stricter of two caps that count the same over the same span.
func (b *Book) addCap(c Cap) {
	scope := capScope{c.Channel, c.Topic}
	caps := b.caps[scope]
	if i := slices.IndexFunc(caps, func(other Cap) bool { return other.Per == c.Per }); i >= 0 {
		caps[i].Limit = min(caps[i].Limit, c.Limit)
	} else {
		b.caps[scope] = append(caps, c)
	}
}

// Concerns reports whether any rule could apply to a target on c with this topic.
// For the inbox it ignores preferences, for which there is MutesInbox.
func (b *Book) Concerns(c channel.Name, topic string) bool {
	return c != channel.Inbox && b.mayBeMuted(c, topic) ||
		slices.Contains(b.contents.Used.Suppressed, c) ||
		c.Interrupts() && (b.contents.Used.QuietHours || b.contents.Settings.QuietHours != nil) ||
		b.RepeatWindow(c, topic) > 0 ||
		len(b.overallCaps(c, topic))+len(b.topicCaps(c, topic)) > 0
}

// MutesInbox reports whether somebody may have muted the topic in the inbox.
func (b *Book) MutesInbox(topic string) bool { return b.mayBeMuted(channel.Inbox, topic) }

func (b *Book) mayBeMuted(c channel.Name, topic string) bool {
	return slices.Contains(b.contents.Used.Muted, c) && !b.mandatory[topic]
}

// SetsApart reports whether a topic's messages on c are judged otherwise than those
// without a topic would be: it is mandatory, or has caps of its own.
func (b *Book) SetsApart(c channel.Name, topic string) bool {
	return b.mandatory[topic] || len(b.topicCaps(c, topic)) > 0
}

// DropsRepeats reports whether any window for identical content is set.
func (b *Book) DropsRepeats() bool { return b.repeats }

// RepeatWindow returns for how long identical content is dropped, or zero.
func (b *Book) RepeatWindow(c channel.Name, topic string) time.Duration {
	if !reachesPerson(c) {
		return 0
	}
	if own, ok := b.windows[topic]; ok {
		return own
	}
	return time.Duration(b.contents.Settings.RepeatWindow)
}

// Caps returns the caps that bind a target. Each has c for its channel, and no two
// have the same topic and span.
func (b *Book) Caps(c channel.Name, topic string, urgent bool) []Cap {
	if urgent {
		return slices.Clone(b.topicCaps(c, topic))
	}
	return slices.Concat(b.overallCaps(c, topic), b.topicCaps(c, topic))
}

func (b *Book) overallCaps(c channel.Name, topic string) []Cap {
	if b.mandatory[topic] {
		return nil
	}
	return b.caps[capScope{c, ""}]
}

func (b *Book) topicCaps(c channel.Name, topic string) []Cap {
	if topic == "" {
		return nil
	}
	return b.caps[capScope{c, topic}]
}
