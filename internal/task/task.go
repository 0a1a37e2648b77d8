// Package task is the delivery engine. It stores each notification as a task,
// turns it into one target per recipient and channel, and keeps every target's
// result. Every way of sending ends in Engine.Accept.
package task

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/batch"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Engine accepts notifications and sees each target through to its result.
type Engine struct {
	db             *store.DB
	inbox          *inbox.Inbox
	jobs           *job.Runner
	fingerprintKey []byte

	accepting  *batch.Queue[*intent]
	dispatcher *job.Poller
	// waryUntil is the store.Time until which commits look recipients up.
	waryUntil atomic.Int64

	targets *prometheus.CounterVec
	commits prometheus.Histogram
}

// New starts an engine and registers its jobs. The caller must Close it.
func New(db *store.DB, in *inbox.Inbox, jobs *job.Runner, master secret.Master, metrics prometheus.Registerer, log *slog.Logger) *Engine {
	e := &Engine{
		db: db, inbox: in, jobs: jobs, fingerprintKey: master.Derive("request fingerprint"),
		targets: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "notifyhub_targets_total", Help: "Targets that were created, and that reached each result.",
		}, []string{"channel", "outcome"}),
		commits: promauto.With(metrics).NewHistogram(prometheus.HistogramOpts{
			Name: "notifyhub_sends_per_commit", Help: "How many sends shared one transaction.",
			Buckets: prometheus.ExponentialBuckets(1, 4, 6),
		}),
	}
	workers := 2 // one commits while the other waits for Redis
	if db.Embedded() {
		workers = 1
	}
	e.accepting = batch.New(batch.Config{Workers: workers, MaxRun: maxCommit, MaxWait: 16 * maxCommit, Timeout: 5 * time.Second}, e.commit)
	e.dispatcher = job.NewPoller(db, log, "SELECT MIN(due_at) FROM notification_queue WHERE channel = 'inbox'", e.dispatch)
	jobs.Handle(expandJob, e.expandStep)
	jobs.Handle(recallJob, e.recallStep)
	return e
}

// Run delivers queued targets as they fall due, until ctx ends.
func (e *Engine) Run(ctx context.Context) { e.dispatcher.Run(ctx) }

// Close commits the sends that are waiting, and refuses further ones.
func (e *Engine) Close() { e.accepting.Close() }
