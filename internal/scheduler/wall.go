package scheduler

import (
	"sort"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

const day = 24 * time.Hour

// wallClock converts between instants and what the clocks of a zone show. A reading
// is a time.Time in UTC, where no day is short, long or absent.
type wallClock struct{ zone *time.Location }

func (w wallClock) offset(t store.Time) time.Duration {
	_, seconds := time.UnixMilli(int64(t)).In(w.zone).Zone()
	return time.Duration(seconds) * time.Second
}

func (w wallClock) reading(t store.Time) time.Time {
	return time.UnixMilli(int64(t.Add(w.offset(t)))).UTC()
}

// instant returns when the clocks first reach a reading: the first time for one that
// they show twice, and the end of the gap for one that they skip. time.Date promises neither.
func (w wallClock) instant(reading time.Time) store.Time {
	asUTC := store.Time(reading.UnixMilli())
	before, after := w.offset(asUTC.Add(-day)), w.offset(asUTC.Add(day))
	byOld, byNew := asUTC.Add(-before), asUTC.Add(-after)
	switch {
	case w.offset(byOld) == before:
		return byOld
	case w.offset(byNew) == after:
		return byNew
	}
	return byNew + store.Time(sort.Search(int(byOld-byNew), func(ms int) bool { return w.offset(byNew+store.Time(ms)) == after }))
}
