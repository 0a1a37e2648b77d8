package cache

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// A node that cannot reach Redis cannot delete keys, while other nodes may still
// read them. It tells them through the database, by changing the generation.
//
// Every node polls the generation, and trusts Redis only while its last poll is
// younger than pollLife and the generation has stood for quietFor. So pollLife
// after a change nobody trusts the old values, and until quietFor after it
// nobody stores new ones. A node that is cut off repeats the change every
// renewEvery, and only its first write has to wait. No two clocks are compared.
const (
	pollEvery  = 100 * time.Millisecond
	pollLife   = 400 * time.Millisecond
	renewEvery = 400 * time.Millisecond
	quietFor   = 1500 * time.Millisecond

	generationSetting = "cache_generation"
)

type trust struct {
	db   *store.DB
	seen atomic.Pointer[sighting]

	mu       sync.Mutex
	changed  time.Time // when this node last began a change that succeeded
	settled  time.Time // when every node must have stopped trusting Redis
	owesSwap atomic.Bool
}

type sighting struct {
	name   string
	first  time.Time // end of the first poll that returned name
	latest time.Time // start of the latest
}

func (t *trust) poll(ctx context.Context) {
	next := sighting{latest: time.Now()}
	err := t.db.Read(ctx, func(s *store.Session) (err error) {
		next.name, err = s.Setting(generationSetting)
		return err
	})
	if err != nil {
		return // the last sighting runs out by itself
	}
	next.first = time.Now()
	if last := t.seen.Load(); last != nil && last.name == next.name {
		next.first = last.first
	}
	t.seen.Store(&next)
}

// calm reports that no node has lost Redis lately, as far as this one knows.
func (t *trust) calm() bool { return t.seen.Load().calm() }

func (s *sighting) calm() bool { return s != nil && s.latest.Sub(s.first) > quietFor }

func (t *trust) current() (string, bool) {
	seen := t.seen.Load()
	if !seen.calm() || time.Since(seen.latest) > pollLife || t.owed() {
		return "", false
	}
	return seen.name, true
}

// owed reports that a change of generation is needed and has failed so far.
func (t *trust) owed() bool { return t.owesSwap.Load() }

// revoke ends trust in everything that was cached until now.
func (t *trust) revoke() error {
	_, err := t.change()
	return err
}

// revokeAndWait returns when no node trusts what was cached until now. If the
// database fails too, the change is made as soon as it returns.
func (t *trust) revokeAndWait() {
	if settled, err := t.change(); err == nil {
		time.Sleep(time.Until(settled))
	}
}

func (t *trust) change() (settled time.Time, err error) {
	asked := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	if asked.Sub(t.changed) < renewEvery && !t.owed() {
		return t.settled, nil
	}
	began := time.Now()
	err = t.db.Write(context.Background(), func(tx *store.Tx) error {
		return tx.SetSetting(generationSetting, rand.Text()[:10])
	})
	if t.owesSwap.Store(err != nil); err != nil {
		return settled, err
	}
	// If the last change's quiet outlasts the news of this one, trust never resumed.
	if noticed := time.Now().Add(pollLife); noticed.After(t.changed.Add(quietFor)) {
		t.settled = noticed
	}
	t.changed = began
	return t.settled, nil
}
