package rule

import (
	"cmp"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Wishes is what is stored about some recipients and addresses. It knows no others.
type Wishes struct {
	book        *Book
	preferences map[string]Preferences
	zones       map[string]*time.Location
	suppressed  map[Destination]bool // as they were spelled to Load
}

// Load reads what is needed to judge recipients and addresses. Either list may hold
// repeats and empty strings.
func (b *Book) Load(s *store.Session, recipients, addresses []string) (w *Wishes, err error) {
	w = &Wishes{book: b}
	recipients = named(recipients)
	if used := b.contents.Used; len(used.Muted) > 0 || used.QuietHours {
		if w.preferences, err = readPreferences(s, recipients); err != nil {
			return nil, err
		}
	}
	needZone := slices.DeleteFunc(recipients, func(recipient string) bool {
		hours := w.quietHours(recipient)
		return hours == nil || hours.Timezone != ""
	})
	if w.zones, err = directory.Zones(s, needZone); err != nil {
		return nil, err
	}
	w.suppressed, err = b.suppressedAmong(s, addresses)
	return w, err
}

// Muted reports whether a recipient has opted out of a topic on a channel.
func (w *Wishes) Muted(recipient string, c channel.Name, topic string) bool {
	return !w.book.mandatory[topic] && slices.ContainsFunc(w.preferences[recipient].Muted, func(m Mute) bool {
		return covers(m.Channel, c) && (m.Topic == "" || string(m.Topic) == topic)
	})
}

// Suppressed reports whether an address is on the suppression list, in any spelling.
func (w *Wishes) Suppressed(c channel.Name, address string) bool {
	return w.suppressed[addressOn(c, address)]
}

// QuietUntil returns the end of the quiet hours that a recipient is in at some time,
// or else that time. The empty recipient has the deployment's hours.
func (w *Wishes) QuietUntil(recipient string, at store.Time) store.Time {
	hours := w.quietHours(recipient)
	if hours == nil {
		return at
	}
	zone := cmp.Or(w.zones[recipient], w.book.rules.zone)
	quiet, err := hours.window(zone)
	if err != nil { // the hours were checked when stored, but by a node that may know newer zones
		quiet.zone = zone
	}
	return store.At(quiet.end(at.Time()))
}

func (w *Wishes) quietHours(recipient string) *QuietHours {
	return cmp.Or(w.preferences[recipient].QuietHours, w.book.contents.Settings.QuietHours)
}

// named returns a new list with each key once, and without the empty one.
func named(keys []string) []string {
	return slices.DeleteFunc(distinct(keys), func(key string) bool { return key == "" })
}

// distinct returns a new list with the first of each value.
func distinct[T comparable](values []T) []T {
	seen := make(map[T]bool, len(values))
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
}
