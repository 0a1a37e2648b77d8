package task

import (
	"context"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// askGaps are the waits before each question about an unknown target. Providers
// take a while to list a message, and longer to hear from a carrier.
var askGaps = []time.Duration{2 * time.Second, 10 * time.Second, time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, 24 * time.Hour}

// ask starts asking the provider about unknown targets, unless that is under way.
func (f *feeder) ask(ctx context.Context, p *provider.Provider) {
	if f.asking.CompareAndSwap(false, true) {
		f.group.Go(func() {
			defer f.asking.Store(false)
			if err := f.e.ask(ctx, p); err != nil {
				f.e.log.Error("unknown targets could not be looked up", "provider", p.Name, "error", err)
			}
		})
	}
}

func (e *Engine) ask(ctx context.Context, p *provider.Provider) error {
	querier, canAsk := p.Sender.(channel.Querier)
	var unknown []*delivery
	err := e.db.Write(ctx, func(tx *store.Tx) (err error) {
		unknown, err = e.nextQuestions(tx, p.Name, canAsk)
		return err
	})
	for i := 0; i < len(unknown) && err == nil && ctx.Err() == nil; i++ {
		d := unknown[i]
		d.message = &channel.Message{Notification: d.taskID}
		asking, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout))
		answer, found := querier.Query(asking, d.forAdapter(e.db.Now()))
		cancel()
		if answer.ID = d.id; found {
			err = e.db.Write(ctx, func(tx *store.Tx) error { return e.amend(tx, []report{newReport(p, answer)}) })
		}
	}
	return err
}

// nextQuestions returns some deliveries whose targets are still unknown. Asking twice
// is harmless, so their next time is set beforehand and there is no lease.
func (e *Engine) nextQuestions(tx *store.Tx, name string, canAsk bool) ([]*delivery, error) {
	const step = 16
	due, err := lockDue(tx, name, askingLane, step)
	if err != nil {
		return nil, err
	}
	ids := make([]store.ID, len(due))
	for i, d := range due {
		ids[i] = d.id
	}
	targets, err := loadTargets(&tx.Session, ids, "")
	if err != nil {
		return nil, err
	}
	l := e.newLedger(tx)
	due = slices.DeleteFunc(due, func(d *delivery) bool {
		l.bundles.drop(d)
		at := slices.IndexFunc(targets, func(t *storedTarget) bool { return t.id == d.id && t.state == Unknown })
		if at < 0 || !canAsk {
			return true
		}
		if d.task, d.Asks = targets[at].task, d.Asks+1; d.Asks < len(askGaps) {
			d.due = l.now.Add(askGaps[d.Asks])
			l.bundles.put(d)
		}
		return false
	})
	return due, l.flush()
}
