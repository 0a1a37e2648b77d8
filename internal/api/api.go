// Package api is the HTTP interface. A handler decodes, calls one operation and
// answers; who may call it stands in its route, and OpenAPI is made from both.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/time/rate"

	"github.com/notifyhub/notifyhub/internal/alert"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/colleague"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/file"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/operator"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/ratelimit"
	"github.com/notifyhub/notifyhub/internal/rule"
	"github.com/notifyhub/notifyhub/internal/scheduler"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
	"github.com/notifyhub/notifyhub/internal/template"
)

// Config is what the API serves, and how.
type Config struct {
	DB        *store.DB
	Keys      *auth.Keys
	Tokens    *auth.Tokens
	Operators *operator.Operators
	Limiter   *ratelimit.Limiter
	Directory *directory.Directory
	Rules     *rule.Rules
	Inbox     *inbox.Inbox
	Tasks     *task.Engine
	Providers *provider.Pool
	Files     *file.Files
	Templates *template.Templates
	Alerts    *alert.Alerts
	Scheduler *scheduler.Scheduler
	Cursors   *secret.Box
	Metrics   *prometheus.Registry
	Log       *slog.Logger

	Colleagues *colleague.Colleagues
	Origins    []string // whose pages may call the inbox routes, from ParseOrigins

	About      About
	Zone       *time.Location
	Heartbeat  time.Duration // between the comments that keep a stream open
	MaxStreams int
}

// API is an http.Handler.
type API struct {
	http.Handler
	c    Config
	huma huma.API

	load      load
	callbacks chan struct{}
	streams   *streams
	durations *prometheus.HistogramVec
	outageLog rate.Sometimes

	draining context.Context //nolint:containedctx // It belongs to the server, not to a request.
	drain    context.CancelFunc
}

func init() { gin.SetMode(gin.ReleaseMode) }

// New returns the handler for every route.
func New(c Config) *API {
	router := gin.New()
	a := &API{Handler: shareInbox(c.Origins, router), c: c, callbacks: make(chan struct{}, maxCallbacks), outageLog: rate.Sometimes{Interval: time.Second}}
	a.draining, a.drain = context.WithCancel(context.Background())
	a.streams = newStreams(c.MaxStreams, c.Metrics)
	a.durations = promauto.With(c.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "notifyhub_http_request_duration_seconds", Help: "Time to answer API calls, streams aside.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 3, 10),
	}, []string{"operation", "status"})

	// Routing by the escaped path lets an id contain a slash. Gin's own
	// unescaping would turn a plus into a blank, so checkURL does that.
	router.UseEscapedPath, router.UnescapePathValues = true, false
	router.HandleMethodNotAllowed, router.RedirectTrailingSlash = true, false
	router.Use(gin.CustomRecoveryWithWriter(nil, a.recovered), a.checkURL)
	router.NoRoute(func(g *gin.Context) {
		a.refuse(g, fault.New(fault.NotFound, "no_such_route", "no such route; /openapi.json lists them"))
	})
	router.NoMethod(func(g *gin.Context) {
		writeProblem(g, newProblem(http.StatusMethodNotAllowed, "method_not_allowed", "", "this route takes "+g.Writer.Header().Get("Allow")))
	})
	router.GET("/metrics", gin.WrapH(promhttp.HandlerFor(c.Metrics, promhttp.HandlerOpts{})))

	a.huma = humagin.New(router, openAPIConfig(c.About.Version))
	a.siteRoutes(router)
	a.healthRoutes()
	a.notificationRoutes()
	a.inboxRoutes()
	a.streamRoute()
	a.colleagueRoutes()
	a.directoryRoutes()
	a.ruleRoutes()
	a.keyRoutes()
	a.sessionRoutes()
	a.operatorRoutes()
	a.providerRoutes()
	a.receiptRoutes()
	a.fileRoutes()
	a.templateRoutes()
	a.failureRoutes()
	a.replayRoutes()
	a.scheduleRoutes()
	a.watchRoutes()
	return a
}

// Drain makes /readyz fail, and returns when the open streams have ended. Other
// requests go on.
func (a *API) Drain() {
	a.drain()
	a.streams.close()
}

// checkURL refuses a query that Go would read by dropping part of it, which
// would widen a filter.
func (a *API) checkURL(g *gin.Context) {
	header := g.Writer.Header()
	header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
	if query := g.Request.URL.RawQuery; query != "" {
		if _, err := url.ParseQuery(query); err != nil {
			a.refuse(g, &fault.Error{Kind: fault.Malformed, Code: "malformed_query", Field: "query", Message: "must be percent-encoded: " + err.Error()})
		}
	}
	for i, param := range g.Params {
		g.Params[i].Value, _ = url.PathUnescape(param.Value) // net/http has checked it
	}
}

var (
	noStore = []string{"no-store"}
	noSniff = []string{"nosniff"}
)

type health struct {
	Status string `json:"status"`
}

func (a *API) healthRoutes() {
	handle(a, route{"GET /healthz", "alive", "Whether the process runs", anybody},
		func(call, *struct{}) (*reply[health], error) { return answer(health{"ok"}, nil) })
	handle(a, route{"GET /readyz", "ready", "Whether it can serve: the database answers, and it is not shutting down", anybody},
		func(c call, _ *struct{}) (*reply[health], error) {
			if a.draining.Err() != nil {
				return nil, shuttingDown()
			}
			return answer(health{"ok"}, a.c.DB.Ping(c))
		})
}

func shuttingDown() error {
	return &fault.Error{Kind: fault.Unavailable, Code: "shutting_down", Message: "this node is shutting down; retry", RetryAfter: time.Second}
}
