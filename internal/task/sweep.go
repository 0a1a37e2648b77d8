package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Chores returns the maintenance of the deliveries that no claim would reach, and of the totals.
func (e *Engine) Chores() []job.Chore {
	return []job.Chore{
		{Name: "leases", Every: 250 * time.Millisecond, Find: e.findLapsedLeases},
		{Name: "expiry", Every: 250 * time.Millisecond, Find: e.findExpired},
		{Name: "hours", Every: 10 * time.Second, Find: e.findUnsummed},
	}
}

func (e *Engine) findLapsedLeases(ctx context.Context) (batch job.Batch, err error) {
	err = e.db.Read(ctx, func(s *store.Session) error {
		query := "SELECT DISTINCT provider FROM notification_delivery" + s.Using("delivery_due") + " WHERE lane = ? AND due_at <= ?"
		return s.Query(query, []any{leasedLane, s.Now()}, func(row store.Row) error {
			var name string
			err := row.Scan(&name)
			// Only a node that can open a provider knows whether it drops repeats.
			if p := e.providers.Current().Get(name); p != nil && (p.Sender != nil || p.Deleted) {
				batch = func(tx *store.Tx) error { return e.reclaim(tx, p) }
			}
			return err
		})
	})
	return batch, err
}

// reclaim deals with deliveries whose worker fell silent, and may have sent them.
func (e *Engine) reclaim(tx *store.Tx, p *provider.Provider) error {
	_, needsToken := p.Sender.(channel.TokenSource)
	lost, err := lockDue(tx, p.Name, leasedLane, maxClaim)
	if err := fault.First(err, attachTasks(&tx.Session, lost)); err != nil {
		return err
	}
	l := e.newLedger(tx)
	var awaited receiptsAwaited
	for _, d := range lost {
		if needsToken && d.Token == "" {
			l.requeue(d, 0, l.now)
			continue
		}
		d.Attempts++
		l.log(d.task, d.id, p.Name, d.holder.Time(), 0, channel.Doubtful.String(), &channel.Verdict{Code: reasonInterrupted})
		if l.doubt(p, d, d.holder.Time(), reasonInterrupted) {
			l.retry(d, reasonInterrupted, l.now)
		}
		awaited.add(p, d.id, &channel.Verdict{})
	}
	if err := l.flush(); err != nil {
		return err
	}
	return e.applyEarly(tx, awaited, nil)
}

// findExpired looks at the providers that are not being called. No index knows of
// expiry, so it reads their whole queues.
func (e *Engine) findExpired(ctx context.Context) (job.Batch, error) {
	set, now := e.providers.Current(), e.db.Now()
	for _, p := range set.All() {
		if p.Deleted || p.Available(now) {
			continue
		}
		// A pause that was asked for is meant to hold messages, not to send them another way.
		down := p.State.Pause != "" && p.State.Pause != provider.Manual && !set.HasStandIn(p, now)
		var rows []store.ID
		err := e.db.Search(ctx, func(s *store.Session) error {
			return s.ORM().Table("notification_delivery"+s.Using("delivery_due")).
				Where("lane IN ? AND provider = ? AND (expires_at BETWEEN 1 AND ? OR (yields = 1 AND ?))", []lane{highLane, normalLane, bulkLane}, p.Name, now, down).
				Limit(bundlesPerStep).Pluck("id", &rows).Error
		})
		if err != nil || len(rows) > 0 {
			return func(tx *store.Tx) error {
				return e.newLedger(tx).changeWaiting(rows, func(l *ledger, d *delivery) {
					if d.provider == p.Name && !l.lapsed(p, d) && d.yields && down {
						l.conclude(d, Failed, reasonProviderDown)
					}
				})
			}, err
		}
	}
	return nil, nil //nolint:nilnil // Nothing to do is not an error.
}
