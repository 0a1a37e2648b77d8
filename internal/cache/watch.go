package cache

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// sweepPace spreads a sweep over time, since each watcher then reads the database.
const sweepPace = time.Millisecond

// News is what a watcher has not looked at yet. Many changes fold into one News,
// so a slow watcher holds no queue and delays nobody.
type News struct {
	// Changed says that a write touched one of the keys.
	Changed bool
	// Since is the least id that those writes added, or zero.
	Since store.ID
	// Announcements is how many writes, and other news of a Since, were folded into this.
	Announcements int
	// Unsure says that changes may have gone unannounced.
	Unsure bool
	// Offered is what a commit on this node has just added, so that it need not be
	// read back.
	Offered any
}

// And folds two pieces of news into one.
func (n News) And(other News) News {
	if n.Since == 0 || (other.Since != 0 && other.Since < n.Since) {
		n.Since = other.Since
	}
	return News{
		Changed: n.Changed || other.Changed, Since: n.Since, Announcements: n.Announcements + other.Announcements,
		Unsure: n.Unsure || other.Unsure, Offered: cmp.Or(other.Offered, n.Offered),
	}
}

// Watch follows some keys on every node.
type Watch struct {
	// C receives when Take has something to return.
	C chan struct{}

	all  *watchers
	keys []string
	// offered is set from an offer until the next change is announced. A second offer
	// could overtake what came between the two.
	offered atomic.Bool

	mu   sync.Mutex
	news News
}

type watchers struct {
	mu    sync.RWMutex
	byKey map[string]map[*Watch]struct{}
}

// Watch starts following keys. The caller must Close it.
func (c *Cache) Watch(keys ...string) *Watch {
	w := &Watch{C: make(chan struct{}, 1), all: &c.watchers}
	w.Follow(keys...)
	return w
}

// Follow replaces the keys.
func (w *Watch) Follow(keys ...string) {
	all := w.all
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byKey == nil {
		all.byKey = map[string]map[*Watch]struct{}{}
	}
	for _, key := range w.keys {
		if delete(all.byKey[key], w); len(all.byKey[key]) == 0 {
			delete(all.byKey, key)
		}
	}
	for _, key := range keys {
		if all.byKey[key] == nil {
			all.byKey[key] = map[*Watch]struct{}{}
		}
		all.byKey[key][w] = struct{}{}
	}
	w.keys = keys
}

// Close stops following.
func (w *Watch) Close() { w.Follow() }

// Take returns the news since the last call.
func (w *Watch) Take() News {
	w.mu.Lock()
	defer w.mu.Unlock()
	news := w.news
	w.news = News{}
	return news
}

// Tell adds to the news.
func (w *Watch) Tell(news News) {
	if news.Since != 0 {
		news.Announcements = max(news.Announcements, 1)
	}
	w.mu.Lock()
	w.news = w.news.And(news)
	w.mu.Unlock()
	select {
	case w.C <- struct{}{}:
	default:
	}
}

// Offer hands a value to this node's watchers of a key. It does not take the place of
// Drop. value is called only if there are any.
func (c *Cache) Offer(key string, value func() any) {
	c.watchers.mu.RLock()
	defer c.watchers.mu.RUnlock()
	for w := range c.watchers.byKey[key] {
		if w.offered.CompareAndSwap(false, true) {
			w.Tell(News{Offered: value()})
		}
	}
}

func (all *watchers) wake(keys []string, since store.ID) {
	all.mu.RLock()
	defer all.mu.RUnlock()
	for _, key := range keys {
		for w := range all.byKey[key] {
			w.Tell(News{Changed: true, Since: since, Announcements: 1})
			w.offered.Store(false)
		}
	}
}

// sweep tells every watcher to look for itself.
func (all *watchers) sweep(ctx context.Context) {
	distinct := map[*Watch]struct{}{}
	all.mu.RLock()
	for _, watching := range all.byKey {
		for w := range watching {
			distinct[w] = struct{}{}
		}
	}
	all.mu.RUnlock()
	for w := range distinct {
		if ctx.Err() != nil {
			return
		}
		w.Tell(News{Unsure: true})
		time.Sleep(sweepPace)
	}
}
