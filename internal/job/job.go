// Package job runs background work that survives a crash. A job advances in
// steps; each step and the record of its progress commit together, so no step is
// skipped or repeated. A worker holds a job by a lease that each step renews.
package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	workers = 2
	// slice is how long a worker stays with one job before it looks for a more
	// urgent one.
	slice      = 250 * time.Millisecond
	maxBackoff = time.Minute
)

// Key names a job: what to do, and to what.
type Key struct {
	Kind    string
	Subject store.ID
}

// A Step does a bounded piece of a job in tx. progress is zero at first, and then
// what the last step returned. A step that fails is tried again later, for ever.
type Step func(tx *store.Tx, subject store.ID, progress int64) (next int64, done bool, err error)

// Runner runs the jobs of every kind that it has a Step for.
type Runner struct {
	db     *store.DB
	lease  time.Duration
	log    *slog.Logger
	steps  map[string]Step
	poller *Poller
}

// NewRunner returns a runner whose jobs go to another node after lease of silence.
func NewRunner(db *store.DB, lease time.Duration, log *slog.Logger) *Runner {
	r := &Runner{db: db, lease: lease, log: log, steps: map[string]Step{}}
	r.poller = NewPoller(db, log, "SELECT MIN(run_at) FROM job", r.work)
	return r
}

// Handle sets the step for a kind. It must be called before Run.
func (r *Runner) Handle(kind string, step Step) { r.steps[kind] = step }

// Add stores a job with tx, unless it exists. Lower priorities run first.
func (r *Runner) Add(tx *store.Tx, key Key, priority int, at store.Time) error {
	tx.After(func(bool) { r.poller.Wake() })
	return insert(tx, key, priority, at, 0)
}

// AddHeld stores a job for the caller to Finish. Workers leave it alone for a lease.
func (r *Runner) AddHeld(tx *store.Tx, key Key) error {
	return insert(tx, key, 0, tx.Now().Add(r.lease), anyHolder)
}

func insert(tx *store.Tx, key Key, priority int, at store.Time, holder store.ID) error {
	rows := store.NewRows("job", "kind", "subject", "priority", "run_at", "holder")
	return tx.Insert(rows.Add(key.Kind, key.Subject, priority, at, holder).OrKeep("kind", "subject"))
}

// Hurry makes a job due now if it exists. It waits for a step under way, and
// keeps further steps waiting until tx ends.
func (r *Runner) Hurry(tx *store.Tx, key Key) error {
	tx.After(func(bool) { r.poller.Wake() })
	_, err := tx.Exec("UPDATE job SET run_at = ?, holder = 0 WHERE kind = ? AND subject = ?", tx.Now(), key.Kind, key.Subject)
	return err
}

// Postpone gives a job another time, and reports whether there was one that has made
// no progress. A worker that has just claimed it will find that it is no longer the holder.
func (r *Runner) Postpone(tx *store.Tx, key Key, at store.Time) (bool, error) {
	tx.After(func(bool) { r.poller.Wake() })
	n, err := tx.Exec("UPDATE job SET run_at = ?, holder = 0 WHERE kind = ? AND subject = ? AND progress = 0", at, key.Kind, key.Subject)
	return n == 1, err
}

// Finish runs what is left of a job in the caller's goroutine, taking it from any
// worker. If it is interrupted, a worker goes on when the lease ends.
func (r *Runner) Finish(ctx context.Context, key Key) error {
	for {
		if more, err := r.step(ctx, key, anyHolder); err != nil || !more {
			return err
		}
	}
}

// Backlog returns how many jobs are due or under way.
func (r *Runner) Backlog(ctx context.Context) (n int, err error) {
	err = r.db.Read(ctx, func(s *store.Session) error {
		_, err := s.Get("SELECT COUNT(*) FROM job WHERE run_at <= ? OR holder <> 0", []any{s.Now()}, &n)
		return err
	})
	return n, err
}

// Stuck returns how many jobs have been due since before a time, or keep failing.
func (r *Runner) Stuck(ctx context.Context, before store.Time) (n int, err error) {
	const failures = 10 // their backoff has reached its longest by then
	err = r.db.Read(ctx, func(s *store.Session) error {
		_, err := s.Get("SELECT COUNT(*) FROM job WHERE run_at < ? OR failures >= ?", []any{before, failures}, &n)
		return err
	})
	return n, err
}

// Run works until ctx ends, and then hands back the jobs that it holds.
func (r *Runner) Run(ctx context.Context) {
	if r.db.Embedded() {
		// Whoever held a job before this process had the database is gone.
		err := r.db.Write(ctx, func(tx *store.Tx) error {
			_, err := tx.Exec("UPDATE job SET run_at = ?, holder = 0 WHERE holder <> 0", tx.Now())
			return err
		})
		if err != nil {
			r.log.Warn("interrupted jobs wait for their leases", "error", err)
		}
	}
	var group sync.WaitGroup
	for range workers {
		group.Go(func() { r.poller.Run(ctx) })
	}
	group.Wait()
}

// anyHolder holds the jobs that Finish runs. Real holders are ids.
const anyHolder = store.ID(-1)

type claim struct {
	key      Key
	holder   store.ID
	failures int
}

// work gives one slice of time to the most urgent due job.
func (r *Runner) work(ctx context.Context) (found bool, err error) {
	c, err := r.claim(ctx)
	if err != nil || c.holder == 0 {
		return false, err
	}
	more := true
	for start := time.Now(); more && err == nil && ctx.Err() == nil && time.Since(start) < slice; {
		more, err = r.step(ctx, c.key, c.holder)
	}
	switch {
	case err != nil:
		wait := min(100*time.Millisecond<<min(c.failures, 10), maxBackoff)
		err = fmt.Errorf("job %s of %s: %w", c.key.Kind, c.key.Subject, err)
		return true, errors.Join(err, r.release(ctx, c, c.failures+1, wait))
	case more:
		return true, r.release(ctx, c, 0, 0)
	}
	return true, nil
}

// claim leases a due job. While a job is held, run_at is the end of its lease.
func (r *Runner) claim(ctx context.Context) (c claim, err error) {
	kinds := make([]string, 0, len(r.steps))
	for kind := range r.steps {
		kinds = append(kinds, kind)
	}
	err = r.db.Write(ctx, func(tx *store.Tx) error {
		c = claim{}
		// During an upgrade, a kind that only newer nodes know is left to them.
		known, args := store.In([]any{tx.Now()}, kinds)
		found, err := tx.Get("SELECT kind, subject, failures FROM job WHERE run_at <= ? AND kind IN "+known+
			" ORDER BY priority, run_at LIMIT 1"+tx.SkipLocked(), args, &c.key.Kind, &c.key.Subject, &c.failures)
		if !found {
			return err
		}
		c.holder = tx.NewID()
		_, err = tx.Exec("UPDATE job SET holder = ?, run_at = ? WHERE kind = ? AND subject = ?",
			c.holder, tx.Now().Add(r.lease), c.key.Kind, c.key.Subject)
		return err
	})
	return c, err
}

// step runs one step, unless the job is done or has passed to another holder.
func (r *Runner) step(ctx context.Context, key Key, holder store.ID) (more bool, err error) {
	err = r.db.Write(ctx, func(tx *store.Tx) error {
		more = false
		var current store.ID
		var progress int64
		found, err := tx.Get("SELECT holder, progress FROM job WHERE kind = ? AND subject = ?"+tx.ForUpdate(),
			[]any{key.Kind, key.Subject}, &current, &progress)
		if !found || (current != holder && holder != anyHolder) {
			return err
		}
		progress, done, err := r.steps[key.Kind](tx, key.Subject, progress)
		if err != nil {
			return err
		}
		if more = !done; done {
			_, err = tx.Exec("DELETE FROM job WHERE kind = ? AND subject = ?", key.Kind, key.Subject)
			return err
		}
		_, err = tx.Exec("UPDATE job SET progress = ?, holder = ?, run_at = ? WHERE kind = ? AND subject = ?",
			progress, holder, tx.Now().Add(r.lease), key.Kind, key.Subject)
		return err
	})
	return more, err
}

func (r *Runner) release(ctx context.Context, c claim, failures int, wait time.Duration) error {
	return r.db.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec("UPDATE job SET holder = 0, failures = ?, run_at = ? WHERE kind = ? AND subject = ? AND holder = ?",
			failures, tx.Now().Add(wait), c.key.Kind, c.key.Subject, c.holder)
		return err
	})
}
