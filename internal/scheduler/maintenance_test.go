package scheduler_test

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/scheduler"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestOneNodeAtATimeIsAtAChore(t *testing.T) {
	t.Parallel()
	cluster := testbed.Cluster(t)
	nodes := []*store.DB{cluster.Open(t, nil), cluster.Open(t, nil)}
	_, err := cluster.SQL(t).ExecContext(t.Context(), "INSERT INTO chore (name) VALUES ('sweep')")
	require.NoError(t, err)
	var looks [2]atomic.Int64
	var atWork, batches atomic.Int64
	release := make(chan struct{})
	ctx, stop := context.WithCancel(t.Context())
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	for node, db := range nodes {
		chore := job.Chore{Name: "sweep", Every: time.Millisecond, Find: func(context.Context) (job.Batch, error) {
			looks[node].Add(1)
			return func(*store.Tx) error {
				assert.EqualValues(t, 1, atWork.Add(1))
				defer atWork.Add(-1)
				if batches.Add(1) == 1 {
					select {
					case <-release:
					case <-ctx.Done():
					}
				}
				return nil
			}, nil
		}}
		maintenance := scheduler.NewMaintenance(db, slog.New(slog.NewTextHandler(t.Output(), nil)), []job.Chore{chore})
		group.Go(func() { maintenance.Run(ctx) })
	}
	testbed.Until(t, "one node has given way to the other", func() bool { return atWork.Load() == 1 && max(looks[0].Load(), looks[1].Load()) > 1 })
	assert.EqualValues(t, 1, batches.Load())
	close(release)
	testbed.Until(t, "the work goes on", func() bool { return batches.Load() > 20 })
}
