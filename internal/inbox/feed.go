package inbox

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	feedPage = 50
	// lateness is how long after its id was made an item may still commit, clock
	// differences included. A feed that was told nothing looks back this far.
	lateness = 15 * time.Second
	// feedMemory is how long a feed remembers that it sent an item. It exceeds
	// lateness plus the time between two of the cache's sweeps.
	feedMemory = 2 * time.Minute
	// maxSeen bounds that memory for an inbox that is flooded.
	maxSeen   = 10_000
	feedRetry = time.Second
	// freshFor is how long an item that was handed over is told without being read back.
	freshFor = 20 * time.Millisecond
)

// Update is what a feed has to tell: new items, oldest first, or else a count.
type Update struct {
	Items  []Item
	Unread *Count
}

// Feed follows one inbox. An announcement only wakes it; what it tells is read
// from the database then, or was committed here an instant before. So it never shows what was recalled or is no longer
// the viewer's, and a reader that lags has no queue building up.
type Feed struct {
	in     *Inbox
	viewer viewer
	watch  *cache.Watch
	timer  *time.Timer

	// Ids are made before their commit, so a lower one can appear later. Instead
	// of a cursor, a feed knows the recent ids that need no telling.
	seen    map[store.ID]struct{}
	floor   store.ID   // ids below this have been forgotten
	checked store.Time // when it last looked back for unannounced items
	told    *Count
	// midRound is set from a round's first page of items until its count.
	midRound bool
	// covered is the Since of an announcement whose only item has been told already.
	covered store.ID

	// During a database outage, news gathers here until the timer fires at retryAt.
	postponed cache.News
	retryAt   time.Time
}

// Follow starts a feed, whose first Update is the count. If after is not zero,
// the items above it come first. The caller must Close the feed.
func (in *Inbox) Follow(ctx context.Context, recipient string, after store.ID) (*Feed, error) {
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return nil, err
	}
	f := &Feed{in: in, viewer: v, watch: in.cache.Watch(v.keys()...), seen: map[store.ID]struct{}{}, checked: in.db.Now()}
	f.timer = time.AfterFunc(0, func() { f.watch.Tell(cache.News{}) })
	f.floor = store.FirstID(f.checked.Add(-lateness))
	known := store.LastID
	if after != 0 && after != store.LastID {
		known = after
		f.watch.Tell(cache.News{Since: after + 1})
	}
	err = in.db.Read(ctx, func(s *store.Session) error {
		for _, owner := range v.owners() {
			ids, err := itemIDs(s, itemsOf(owner, visible, s.Now()).and("id BETWEEN ? AND ?", f.floor, known), maxSeen)
			if err != nil {
				return err
			}
			if f.remember(ids...); len(ids) == maxSeen {
				f.floor = max(f.floor, ids[maxSeen-1])
			}
		}
		return nil
	})
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (v viewer) keys() []string {
	keys := []string{directory.AccessKey(v.recipient)}
	for _, owner := range v.owners() {
		keys = append(keys, string(owner))
	}
	return keys
}

// Close ends the feed.
func (f *Feed) Close() {
	f.timer.Stop()
	f.watch.Close()
}

// Ready receives when Next may have something to tell.
func (f *Feed) Ready() <-chan struct{} { return f.watch.C }

// Next returns what is new, which may be nothing. It rides out a database
// outage; an error ends the feed.
func (f *Feed) Next(ctx context.Context) (Update, error) {
	news := f.postponed.And(f.watch.Take())
	if f.postponed = news; time.Now().Before(f.retryAt) {
		return Update{}, nil
	}
	if item, ok := f.shortcut(ctx, news); ok {
		if f.postponed, news.Offered = (cache.News{}), nil; news.Changed {
			f.watch.Tell(news)
		}
		return Update{Items: []Item{item}}, nil
	}
	if news.Offered != nil && news == (cache.News{Offered: news.Offered}) {
		f.postponed = cache.News{}
		return Update{}, nil
	}
	if news.Offered = nil; news.Announcements == 1 && news.Since == f.covered {
		news.Since, f.covered = 0, 0
	}
	// While announcements go missing, an announced item may follow one that was
	// not, and must not overtake it. A look back waits for a round to end, or a
	// busy inbox would start over for ever.
	if !f.midRound && (news.Unsure || (news.Since != 0 && !f.in.cache.Trusted())) {
		news = news.And(cache.News{Since: max(f.floor, store.FirstID(f.checked.Add(-lateness)))})
		news.Unsure, f.checked = false, f.in.db.Now()
	}
	update, err := f.next(ctx, news)
	if fault.Is(err, fault.Unavailable) {
		f.postponed, f.retryAt = news, time.Now().Add(feedRetry)
		f.timer.Reset(feedRetry)
		return Update{}, nil
	}
	f.postponed = cache.News{}
	return update, err
}

func (f *Feed) next(ctx context.Context, news cache.News) (update Update, err error) {
	var more store.ID
	if news.Since != 0 {
		update.Items, more, err = f.unseen(ctx, news.Since)
	}
	var sum tally
	counting := err == nil && len(update.Items) == 0 && more == 0
	if counting {
		sum, err = f.in.tally(ctx, f.viewer)
	}
	if err != nil {
		return Update{}, err
	}

	// Access is checked after reading, so that nothing is told that arrived
	// after the access ended.
	v, err := f.in.viewer(ctx, f.viewer.recipient)
	if err != nil {
		return Update{}, err
	}
	if v != f.viewer {
		f.viewer, f.checked, f.midRound = v, f.in.db.Now(), false
		f.watch.Follow(v.keys()...)
		f.watch.Tell(cache.News{Changed: true, Since: news.Since, Unsure: true})
		return Update{}, nil
	}

	if f.midRound = !counting; f.midRound {
		for _, item := range update.Items {
			f.remember(item.ID)
			f.told = nil
		}
		// Items go out at once; the rest of them, and then the count, follow.
		f.watch.Tell(cache.News{Changed: news.Changed, Since: more, Unsure: news.Unsure})
		return update, nil
	}
	if news.Unsure {
		f.watch.Tell(cache.News{Unsure: true})
	}
	if sum.Changes != 0 {
		f.timer.Reset(sum.Changes.Sub(f.in.db.Now()))
	}
	if news.Changed || f.told == nil || !f.told.equal(sum.Unread) {
		update.Unread, f.told = &sum.Unread, &sum.Unread
	}
	return update, nil
}

// shortcut returns an item that this node has just committed, without reading it back,
// if there is no news but its own. Its announcement brings the count, and the item
// too if it is passed over here.
func (f *Feed) shortcut(ctx context.Context, news cache.News) (Item, bool) {
	fresh, offered := news.Offered.(freshItem)
	early := cache.News{Offered: news.Offered}
	announced := early.And(cache.News{Changed: true, Since: fresh.covers, Announcements: 1})
	if !offered || (news != early && (news != announced || fresh.covers == 0)) {
		return Item{}, false
	}
	_, seen := f.seen[fresh.id]
	if seen || !f.in.cache.Trusted() || !slices.Contains(f.viewer.owners(), fresh.owner) || fresh.content.ExpiresAt.Passed(f.in.db.Now()) {
		return Item{}, false
	}
	// A private item was delivered because its owner is active, which is all the access that it needs.
	if fresh.owner.Station() != "" {
		if v, err := f.in.viewer(ctx, f.viewer.recipient); err != nil || v != f.viewer {
			return Item{}, false
		}
	}
	if time.Since(fresh.at) > freshFor {
		return Item{}, false
	}
	f.remember(fresh.id)
	f.covered = fresh.covers
	return Item{ID: fresh.id, Content: fresh.content, Station: fresh.owner.Station(), CreatedAt: fresh.id.Time(), owner: fresh.owner}, true
}

// unseen reads a page of items from the id since upwards, and returns those not
// told yet, with the id at which the next page starts if there is one.
func (f *Feed) unseen(ctx context.Context, since store.ID) (items []Item, more store.ID, err error) {
	err = f.in.db.Read(ctx, func(s *store.Session) error {
		q := itemQuery{s: s, byKey: true}
		for _, owner := range f.viewer.owners() {
			q.add(owner, itemsOf(owner, listed, s.Now()).and("id >= ?", int64(since)), "ASC", feedPage+1)
		}
		if items, err = q.run(); err != nil {
			return err
		}
		if len(items) > feedPage {
			items, more = items[:feedPage], items[feedPage].ID
		}
		items = slices.DeleteFunc(items, func(item Item) bool { _, seen := f.seen[item.ID]; return seen })
		fitted, err := f.in.attachWithin(s, items)
		if fitted < len(items) {
			items, more = items[:fitted], items[fitted].ID
		}
		return err
	})
	return items, more, err
}

func (f *Feed) remember(ids ...store.ID) {
	for _, id := range ids {
		f.seen[id] = struct{}{}
	}
	floor := store.FirstID(f.in.db.Now().Add(-feedMemory))
	if len(f.seen) > 2*maxSeen {
		floor = max(floor, slices.Sorted(maps.Keys(f.seen))[maxSeen])
	} else if floor.Time() < f.floor.Time().Add(lateness) {
		return // too little to forget
	}
	f.floor = max(f.floor, floor)
	maps.DeleteFunc(f.seen, func(id store.ID, _ struct{}) bool { return id < f.floor })
}
