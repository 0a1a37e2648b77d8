package task

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// drainLimit is how long a shutdown waits for calls, and then again for their results
// to be stored.
const drainLimit = 15 * time.Second

// couriers keeps a courier running for every provider.
type couriers struct {
	e *Engine
	// missing is sent when a provider has work and no courier yet.
	missing signal

	mu     sync.Mutex
	byName map[string]*courier
}

// wake makes a provider's courier look for work now.
func (cs *couriers) wake(name string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.byName[name]; c != nil {
		c.wake.send()
	} else {
		cs.missing.send()
	}
}

// run delivers until ctx ends. Then it claims no more, lets the calls under way
// finish, and stores their results.
func (cs *couriers) run(ctx context.Context) {
	calls, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	storing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var feeders, keepers sync.WaitGroup
	defer keepers.Wait()
	defer stop()
	keepers.Go(func() { cs.e.settler.run(storing) })
	keepers.Go(func() { cs.renew(storing) })

	for ctx.Err() == nil {
		for _, c := range cs.hire() {
			feeders.Go(func() { (&feeder{courier: c, calls: calls, group: &feeders, appetite: maxClaim}).run(ctx) })
		}
		select {
		case <-ctx.Done():
		case <-cs.missing:
		case <-time.After(pollEvery):
		}
	}
	feeders.Wait()
	for _, c := range cs.byName {
		c.giveBack(time.Now().Add(time.Hour))
	}
	cs.awaitSettled(drainLimit)
	cutOff()
	cs.awaitSettled(drainLimit / 3)
}

// hire returns new couriers for the providers that have none.
func (cs *couriers) hire() (hired []*courier) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, p := range cs.e.providers.Current().All() {
		if cs.byName[p.Name] == nil {
			c := &courier{e: cs.e, name: p.Name, wake: newSignal(), leases: map[store.ID]int{}}
			cs.byName[p.Name], hired = c, append(hired, c)
		}
	}
	return hired
}

func (cs *couriers) holders() (holders []store.ID) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.byName {
		holders = append(holders, c.holders()...)
	}
	return holders
}

func (cs *couriers) awaitSettled(limit time.Duration) {
	for began := time.Now(); len(cs.holders()) > 0 && time.Since(began) < limit; {
		time.Sleep(5 * time.Millisecond)
	}
}

// renew extends the leases of slow calls until ctx ends, so that only a silent node loses any.
func (cs *couriers) renew(ctx context.Context) {
	e := cs.e
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(e.lease / 4):
		}
		young := store.FirstID(e.db.Now().Add(-e.lease / 4))
		if holders := slices.DeleteFunc(cs.holders(), func(id store.ID) bool { return id > young }); len(holders) > 0 {
			// If this fails the leases end, and the results count as late.
			_ = e.db.Write(ctx, func(tx *store.Tx) error {
				return laterIn(tx, "UPDATE notification_delivery"+tx.Using("delivery_due")+" SET due_at = ? WHERE lane = ? AND holder IN ",
					holders, tx.Now().Add(e.lease), leasedLane)
			})
		}
	}
}

// endStaleLeases is for the one process of an embedded store: whoever held a lease
// before it had the database is gone.
func (e *Engine) endStaleLeases(ctx context.Context) {
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Later("UPDATE notification_delivery SET due_at = ? WHERE lane = ?", tx.Now(), leasedLane)
	})
	if err != nil {
		e.log.Warn("interrupted deliveries wait for their leases", "error", err)
	}
}
