// Package app assembles the server from its parts, by hand, and runs it.
package app

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/alert"
	"github.com/notifyhub/notifyhub/internal/api"
	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/colleague"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/file"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/operator"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/ratelimit"
	"github.com/notifyhub/notifyhub/internal/redisconn"
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/scheduler"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
	"github.com/notifyhub/notifyhub/internal/template"
)

// drainLimit is how long a shutdown waits for requests. It is under the 30
// seconds after which supervisors usually kill.
const drainLimit = 25 * time.Second

// App is one node, listening but not yet serving.
type App struct {
	Keys      *auth.Keys
	Tokens    *auth.Tokens
	Operators *operator.Operators
	Alerts    *alert.Alerts

	log      *slog.Logger
	listener net.Listener
	api      *api.API
	guard    func(http.Handler) http.Handler
	// cacheLoop outlives the other loops, whose last commits need it.
	cacheLoop func(context.Context)
	loops     []func(context.Context)
	closers   []func() error
}

// Open checks the settings, migrates the database and starts listening. An error
// names the setting at fault. The caller must Close the result.
func Open(ctx context.Context, s Settings) (*App, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	a := &App{log: s.Log, guard: s.Guard}
	if err := a.open(ctx, s); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) open(ctx context.Context, s Settings) (err error) {
	if a.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", s.Listen); err != nil {
		return Wrong("LISTEN", err)
	}
	a.closers = append(a.closers, func() error { _ = a.listener.Close(); return nil }) // Serve closes it too

	db, err := openStore(ctx, s, false)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, db.Close)

	redis, err := a.openRedis(ctx, db, s)
	if err != nil {
		return Wrong("REDIS_URL", err)
	}
	master, err := masterSecret(ctx, db, s)
	if err != nil {
		return Wrong("SECRET", err)
	}
	if a.Keys, err = auth.NewKeys(ctx, db, s.AdminKey); err != nil {
		return err
	}
	a.Operators = operator.New(db, a.Keys)
	a.Tokens = auth.NewTokens(master.Derive("inbox token"), db.Now)
	if s.InboxSecret != "" {
		a.Tokens = auth.NewTokens([]byte(s.InboxSecret), db.Now)
	}

	return a.assemble(ctx, s, db, redis, master)
}

func openStore(ctx context.Context, s Settings, visit bool) (*store.DB, error) {
	db, err := store.Open(ctx, store.Config{URL: s.DatabaseURL, Dir: s.Data, Lease: s.Lease, Clock: s.Clock, Visit: visit})
	if s.DatabaseURL == "" {
		return db, Wrong("DATA", err)
	}
	return db, Wrong("DATABASE_URL", err)
}

// WithOperators calls f with the accounts of a database that a server has made, and may be serving.
func WithOperators(ctx context.Context, s Settings, f func(*operator.Operators) error) error {
	db, err := openStore(ctx, s, true)
	if err != nil {
		return err
	}
	keys, err := auth.NewKeys(ctx, db, "")
	if err == nil {
		err = f(operator.New(db, keys))
	}
	return errors.Join(err, db.Close())
}

// assemble makes the services, each from those before it.
func (a *App) assemble(ctx context.Context, s Settings, db *store.DB, redis *redisconn.Conn, master secret.Master) error {
	var values *cache.Cache
	if redis == nil {
		values = cache.NewLocal(db)
	} else {
		values = cache.NewRedis(db, redis)
	}
	jobs, limiter := job.NewRunner(db, s.Lease, s.Log), ratelimit.New(redis, time.Now)
	metrics := newMetrics(values, jobs)
	people := directory.New(db, values, s.PhoneRegion)
	zone, err := input.Zone("", s.Timezone)
	if err != nil {
		return Wrong("TIMEZONE", err)
	}
	origins, err := api.ParseOrigins(s.AllowedOrigins)
	if err != nil {
		return Wrong("ALLOWED_ORIGINS", err)
	}
	rules := rule.New(db, people, zone)
	inboxes := inbox.New(db, values, people, master.Box("inbox content"), metrics, s.Log)
	files := file.New(db, master.Box("file"))

	providers, err := provider.Open(ctx, db, master.Box("provider"), providerTypes, files, s.Log)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, func() error { providers.Close(); return nil })
	if s.Providers != "" {
		if err := providers.PutFile(ctx, s.Providers); err != nil {
			return Wrong("PROVIDERS", err)
		}
	}
	templates := template.New(db)
	templates.Zone = zone
	tasks := task.New(task.Config{
		DB: db, Directory: people, Inbox: inboxes, Providers: providers, Files: files, Jobs: jobs, Limiter: limiter,
		Templates: templates, Rules: rules, Master: master, Lease: s.Lease, Metrics: metrics, Log: s.Log,
	})
	a.closers = append(a.closers, func() error { tasks.Close(); return nil })
	schedules := scheduler.New(scheduler.Config{DB: db, Tasks: tasks, Keys: a.Keys, Master: master, Timezone: s.Timezone, Metrics: metrics, Log: s.Log})
	a.Alerts = alert.New(db, tasks, providers, schedules, s.Log)
	upkeep := retention.Chores(db, metrics, task.Retention(s.Keep), inboxes.Retention(s.Keep),
		scheduler.Retention(s.Keep), provider.Retention(), alert.Retention(s.Keep), audit.Retention(s.Keep))
	maintenance := scheduler.NewMaintenance(db, s.Log, upkeep, tasks.Chores(), schedules.Chores())

	a.cacheLoop, a.loops = values.Run, []func(context.Context){jobs.Run, providers.Run, tasks.Run, inboxes.Run, a.Alerts.Run, schedules.Run, maintenance.Run}
	a.api = api.New(api.Config{
		DB: db, Keys: a.Keys, Tokens: a.Tokens, Operators: a.Operators, Limiter: limiter, Metrics: metrics, Log: s.Log,
		Directory: people, Rules: rules, Inbox: inboxes, Tasks: tasks, Providers: providers, Files: files, Alerts: a.Alerts, Templates: templates,
		Scheduler: schedules, About: api.About{Version: s.Version, Timezone: s.Timezone, Demo: s.Demo},
		Cursors: master.Box("cursor"), Zone: zone, Heartbeat: s.StreamHeartbeat, MaxStreams: s.MaxStreams,
		Colleagues: colleague.New(db, people, tasks, a.Keys, master), Origins: origins,
	})
	return nil
}

// openRedis returns nil for an embedded server.
func (a *App) openRedis(ctx context.Context, db *store.DB, s Settings) (*redisconn.Conn, error) {
	if db.Embedded() {
		return nil, nil //nolint:nilnil // No Redis is not an error.
	}
	// Deployments that share a Redis must not share keys.
	deployment, err := db.Setting(ctx, "deployment", rand.Text()[:8])
	if err != nil {
		return nil, err
	}
	conn, err := redisconn.Open(ctx, s.RedisURL, "notifyhub:"+deployment+":", s.Log)
	if err == nil {
		a.closers = append(a.closers, conn.Close)
	}
	return conn, err
}

func newMetrics(values *cache.Cache, jobs *job.Runner) *prometheus.Registry {
	metrics := prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, value func() float64) {
		promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	gauge("notifyhub_cache_trusted", "1 while counts come from the cache, 0 while they come from the database.", func() float64 {
		if values.Trusted() {
			return 1
		}
		return 0
	})
	gauge("notifyhub_jobs", "Background jobs that are due or under way, on all nodes.", func() float64 {
		n, err := jobs.Backlog(context.Background())
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	})
	return metrics
}

// Addr is the address that the node listens on.
func (a *App) Addr() net.Addr { return a.listener.Addr() }

// Run serves until ctx ends. Then it takes no more connections, finishes the
// requests under way, and hands its background work back.
func (a *App) Run(ctx context.Context) error {
	defer start(ctx, a.cacheLoop)()
	// Calls to providers drain beside the requests. What is accepted meanwhile is left
	// to other nodes, or to the next start.
	stopLoops := sync.OnceFunc(start(ctx, a.loops...))
	defer stopLoops()
	server := &http.Server{
		Handler: a.api, ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
	}
	if a.guard != nil {
		server.Handler = a.guard(server.Handler)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(a.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	a.log.Info("draining")
	go stopLoops()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	a.api.Drain()
	if err := server.Shutdown(ctx); err != nil {
		a.log.Warn("cutting off requests that did not end in time")
		return server.Close()
	}
	return nil
}

// start runs loops until the function that it returns is called, which waits for them.
func start(ctx context.Context, loops ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var group sync.WaitGroup
	for _, loop := range loops {
		group.Go(func() { loop(ctx) })
	}
	return func() {
		cancel()
		group.Wait()
	}
}

// Close releases what Open took, once Run has returned.
func (a *App) Close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
