package job

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

const steps = 5

// record is a step that leaves a row, which a repeat would collide with.
func record(tx *store.Tx, subject store.ID, progress int64) (int64, bool, error) {
	rows := store.NewRows("setting", "name", "value").Add(fmt.Sprint(subject, "/", progress), "step")
	return progress + 1, progress+1 == steps, tx.Insert(rows)
}

func setup(t *testing.T, s testbed.Store, clock *testbed.Clock, step Step) (*Runner, func(Key, int)) {
	t.Helper()
	r := NewRunner(s.Open(t, clock.Now), time.Hour, slog.New(slog.DiscardHandler))
	r.Handle("test", step)
	return r, func(key Key, priority int) {
		require.NoError(t, r.db.Write(t.Context(), func(tx *store.Tx) error { return r.Add(tx, key, priority, tx.Now()) }))
	}
}

func TestSilentWorkerLosesItsJobAndCannotStepAgain(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		clock, ctx := new(testbed.Clock), t.Context()
		r, add := setup(t, s, clock, record)
		add(Key{"test", 1}, 0)
		silent, err := r.claim(ctx)
		require.NoError(t, err)
		_, err = r.step(ctx, silent.key, silent.holder)
		require.NoError(t, err)

		early, err := r.claim(ctx)
		require.NoError(t, err)
		assert.Zero(t, early.holder, "the lease holds")
		clock.Add(time.Hour)
		next, err := r.claim(ctx)
		require.NoError(t, err)
		assert.Equal(t, silent.key, next.key)

		more, err := r.step(ctx, silent.key, silent.holder)
		require.NoError(t, err)
		assert.False(t, more)
		assert.Equal(t, 1, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM setting"))
		require.NoError(t, r.Finish(ctx, next.key))
		assert.Equal(t, steps, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM setting"))
	})
}

func TestUrgentJobGoesFirstAndUnknownKindsStay(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		r, add := setup(t, s, new(testbed.Clock), record)
		add(Key{"from a newer node", 1}, 0)
		add(Key{"test", 2}, 2)
		add(Key{"test", 3}, 1)
		for _, want := range []store.ID{3, 2, 0} {
			c, err := r.claim(t.Context())
			require.NoError(t, err)
			assert.Equal(t, want, c.key.Subject)
		}
	})
}

func TestFailedStepIsUndoneAndRetried(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		failures := make(chan error, 1)
		failures <- errors.New("once")
		close(failures)
		r, add := setup(t, s, new(testbed.Clock), func(tx *store.Tx, subject store.ID, progress int64) (int64, bool, error) {
			next, done, err := record(tx, subject, progress)
			if progress == 2 {
				err = errors.Join(err, <-failures)
			}
			return next, done, err
		})
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan struct{})
		go func() { r.Run(ctx); close(ended) }()
		add(Key{"test", 1}, 0)
		db := s.SQL(t)
		testbed.Until(t, "the job is done", func() bool { return testbed.Number(t, db, "SELECT COUNT(*) FROM job") == 0 })
		stop()
		<-ended
		assert.Equal(t, steps, testbed.Number(t, db, "SELECT COUNT(*) FROM setting"))
	})
}
