// Package retention deletes what has been kept long enough. It sets the pace; each
// package says, as passes, what may go from its own tables.
//
// No table has an index by age, which every send would pay for. A pass walks a key
// instead, a page at a time and without locks. Its place is kept only in memory, so
// each node walks by itself, and a restart begins anew.
package retention

import (
	"context"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// Page is the most rows that a batch is meant to deal with.
	Page = 500
	// List is the most values to test with IN on a key that is not unique. From 200 up,
	// MariaDB goes by statistics, and may read the whole table even if told the index.
	List = 128

	lookEvery = 500 * time.Millisecond
	// lookFor is how long pages with nothing to delete are read before a rest.
	lookFor = 20 * time.Millisecond
	// longestPause bounds what one slow batch, as in an outage, delays the next.
	longestPause = time.Second
)

// Pass is one walk through some tables, made again and again.
type Pass struct {
	// Every is the least time from one start to the next, by the store's clock.
	Every time.Duration
	// Start returns the first step.
	Start func(now store.Time) Step
}

// A Step reads one page. It returns what to do about it, if anything, and the step
// after it, or nil at the end. It is called again if its batch was not committed.
type Step func(*store.Session) (_ Batch, next Step, _ error)

// A Batch may come after another node's for the same page, or after a change to it.
type Batch func(*Tx) error

// Tx is a batch's transaction.
type Tx struct {
	*store.Tx
	deleted map[string]int
}

// Delete deletes rows and counts them. It finds them by an index, if one is named.
func (tx *Tx) Delete(table, index, where string, args ...any) error {
	statement := tx.DeleteFrom(table)
	if index != "" {
		statement += tx.Using(index)
	}
	n, err := tx.Exec(statement+" WHERE "+where, args...)
	tx.deleted[table] += n
	return err
}

// InOrder starts each walk when the one before it has ended. It passes over nil.
func InOrder(walks ...Step) Step {
	switch {
	case len(walks) == 0:
		return nil
	case walks[0] == nil:
		return InOrder(walks[1:]...)
	}
	return func(s *store.Session) (Batch, Step, error) {
		batch, next, err := walks[0](s)
		return batch, InOrder(append([]Step{next}, walks[1:]...)...), err
	}
}

// progress is how far this node has got with a pass.
type progress struct {
	Pass
	began store.Time
	step  Step
}

// underWay starts the pass if it is due, as it also is once the clock has gone back.
func (p *progress) underWay(now store.Time) bool {
	if p.step == nil && now.Sub(p.began).Abs() >= p.Every {
		p.began, p.step = now, p.Start(now)
	}
	return p.step != nil
}

type runner struct {
	db      *store.DB
	passes  []*progress
	turn    int
	took    time.Duration // the last batch
	deleted *prometheus.CounterVec
}

// Chores returns one chore for all the passes, so that their batches never overlap,
// and together leave the database alone most of the time.
func Chores(db *store.DB, metrics prometheus.Registerer, passes ...[]Pass) []job.Chore {
	r := &runner{db: db, deleted: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "notifyhub_retention_deleted_rows_total", Help: "Rows that retention has deleted.",
	}, []string{"table"})}
	for _, pass := range slices.Concat(passes...) {
		r.passes = append(r.passes, &progress{Pass: pass})
	}
	return []job.Chore{{Name: "retention", Every: lookEvery, Find: r.find}}
}

// find gives the passes a page each in turn, so that one which is long, or fails,
// holds up no other.
func (r *runner) find(ctx context.Context) (job.Batch, error) {
	for began, idle := time.Now(), 0; idle < len(r.passes) && time.Since(began) < lookFor; {
		p := r.passes[r.turn]
		if r.turn, idle = (r.turn+1)%len(r.passes), idle+1; !p.underWay(r.db.Now()) {
			continue
		}
		var batch Batch
		var next Step
		err := r.db.Read(ctx, func(s *store.Session) (err error) {
			batch, next, err = p.step(s)
			return err
		})
		if err != nil {
			return nil, err
		}
		if batch != nil {
			// Maintenance then rests for as long as this and the batch took together,
			// which leaves the batches about a quarter of the time.
			time.Sleep(min(r.took, longestPause))
			return func(tx *store.Tx) error { return r.run(tx, batch, p, next) }, nil
		}
		p.step, idle = next, 0
	}
	return nil, nil //nolint:nilnil // A nil batch is no work.
}

func (r *runner) run(tx *store.Tx, batch Batch, p *progress, next Step) error {
	began, deleted := time.Now(), map[string]int{}
	tx.After(func(committed bool) {
		if r.took = time.Since(began); !committed {
			return
		}
		p.step = next
		for table, n := range deleted {
			r.deleted.WithLabelValues(table).Add(float64(n))
		}
	})
	return batch(&Tx{tx, deleted})
}
