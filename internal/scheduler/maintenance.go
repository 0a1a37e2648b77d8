// Package scheduler fires schedules and reminders when they are due, and runs maintenance.
package scheduler

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// giveWay is the rest of a node that finds another at a chore.
	giveWay = time.Second
	// longestRest bounds what a slow look, as at a database that was frozen, adds to Chore.Every.
	longestRest = 10 * time.Second
)

// Maintenance runs chores. There is no leader: a batch's transaction holds its
// chore's row, so one node at a time is at it, and a node that dies holds nothing.
type Maintenance struct {
	db     *store.DB
	log    *slog.Logger
	chores []job.Chore
}

// NewMaintenance returns a runner for some packages' chores.
func NewMaintenance(db *store.DB, log *slog.Logger, chores ...[]job.Chore) *Maintenance {
	return &Maintenance{db: db, log: log, chores: slices.Concat(chores...)}
}

// Run works until ctx ends.
func (m *Maintenance) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, chore := range m.chores {
		group.Go(func() {
			for ctx.Err() == nil {
				rest, err := m.step(ctx, chore)
				if err != nil {
					m.log.Error("maintenance failed and will be retried", "chore", chore.Name, "error", err)
					rest = max(chore.Every, time.Second)
				}
				select {
				case <-ctx.Done():
				case <-time.After(rest):
				}
			}
		})
	}
	group.Wait()
}

// step runs one batch if there is one.
func (m *Maintenance) step(ctx context.Context, chore job.Chore) (rest time.Duration, err error) {
	began := time.Now()
	batch, err := chore.Find(ctx)
	if err != nil || batch == nil {
		return max(chore.Every, min(50*time.Since(began), longestRest)), err
	}
	ours := false
	err = m.db.Write(ctx, func(tx *store.Tx) (err error) {
		if ours, err = take(tx, chore.Name); !ours {
			return err
		}
		return batch(tx)
	})
	if !ours {
		return giveWay, err
	}
	// Sends get the database for at least as long as the batch had it.
	return min(time.Since(began), giveWay), err
}

// take locks a chore's row, unless another node holds it.
func take(tx *store.Tx, name string) (bool, error) {
	const query = "SELECT 1 FROM chore WHERE name = ?"
	if locked, err := tx.Get(query+tx.SkipLocked(), []any{name}, new(int)); locked || err != nil {
		return locked, err
	}
	if held, err := tx.Get(query, []any{name}, new(int)); held || err != nil {
		return false, err
	}
	// The first batch ever makes the row, and so holds it.
	if err := tx.Insert(store.NewRows("chore", "name").Add(name).OrKeep("name")); err != nil {
		return false, err
	}
	return tx.Get(query, []any{name}, new(int))
}
