// Package task is the delivery engine. It stores each notification as a task,
// turns it into one target per recipient and channel, and keeps every target's
// result. Every way of sending ends in Engine.Accept.
package task

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/notifyhub/notifyhub/internal/batch"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/file"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/ratelimit"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// Config is what an engine works with.
type Config struct {
	DB        *store.DB
	Directory *directory.Directory
	Inbox     *inbox.Inbox
	Providers *provider.Pool
	Files     *file.Files
	Templates *template.Templates
	Rules     *rule.Rules
	Jobs      *job.Runner
	Limiter   *ratelimit.Limiter
	Master    secret.Master
	// Lease is how long a silent node keeps the targets that it has claimed.
	Lease   time.Duration
	Metrics prometheus.Registerer
	Log     *slog.Logger
}

// Engine accepts notifications and sees each target through to its result.
type Engine struct {
	db        *store.DB
	directory *directory.Directory
	inbox     *inbox.Inbox
	providers *provider.Pool
	files     *file.Files
	templates *template.Templates
	rules     *rule.Rules
	jobs      *job.Runner
	limiter   *ratelimit.Limiter
	lease     time.Duration
	metrics   *metrics
	log       *slog.Logger

	fingerprintKey []byte
	box            *secret.Box

	accepting *batch.Queue[*intent]
	// waryUntil is the store.Time until which commits look recipients up.
	waryUntil  atomic.Int64
	steps      map[string]job.Step
	dispatcher *job.Poller
	digester   *job.Poller
	couriers   *couriers
	settler    *settler
}

// New starts an engine and registers its jobs. The caller must Close it.
func New(c Config) *Engine {
	e := &Engine{
		db: c.DB, directory: c.Directory, inbox: c.Inbox, providers: c.Providers, files: c.Files, jobs: c.Jobs, limiter: c.Limiter,
		templates: c.Templates, rules: c.Rules, lease: c.Lease, metrics: newMetrics(c.Metrics), log: c.Log, fingerprintKey: c.Master.Derive("request fingerprint"),
		box: c.Master.Box("sensitive message"),
	}
	workers := 2 // one commits while the other waits for Redis
	if c.DB.Embedded() {
		workers = 1
	}
	e.accepting = batch.New(batch.Config{Workers: workers, MaxRun: MaxCommit, MaxWait: 16 * MaxCommit, Timeout: 5 * time.Second}, e.commit)
	e.dispatcher = job.NewPoller(c.DB, c.Log, "SELECT MIN(due_at) FROM notification_queue", e.dispatch)
	e.digester = job.NewPoller(c.DB, c.Log, "SELECT MIN(closes_at) FROM digest_window", e.closeWindows)
	e.couriers = &couriers{e: e, missing: newSignal(), byName: map[string]*courier{}}
	e.settler = &settler{e: e, wake: newSignal()}
	e.steps = map[string]job.Step{
		expandJob: e.expandStep, cancelJob: e.cancelStep, recallJob: itemsStep(c.Inbox.Withdraw), resolveJob: itemsStep(c.Inbox.Handle),
		redigestJob: e.redigestStep, shareJob: e.shareStep, replayJob: e.replayStep,
	}
	for kind, step := range e.steps {
		c.Jobs.Handle(kind, step)
	}
	c.Metrics.MustRegister(&gauges{e: e})
	return e
}

// Run delivers targets as they fall due. When ctx ends it finishes the calls under way.
func (e *Engine) Run(ctx context.Context) {
	if e.db.Embedded() {
		e.endStaleLeases(ctx)
	}
	var group sync.WaitGroup
	group.Go(func() { e.dispatcher.Run(ctx) })
	group.Go(func() { e.digester.Run(ctx) })
	e.couriers.run(ctx)
	group.Wait()
}

// Close commits the sends that are waiting, and refuses further ones.
func (e *Engine) Close() { e.accepting.Close() }
