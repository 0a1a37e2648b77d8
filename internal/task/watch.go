package task

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Backlog is what waits for one provider. Alerts are not counted, so that they
// cannot raise one about themselves.
type Backlog struct {
	Provider string
	// Age is how long the oldest delivery has been due.
	Age time.Duration
}

// Backlogs returns every provider's backlog.
func (e *Engine) Backlogs(ctx context.Context) (backlogs []Backlog, err error) {
	err = e.db.Search(ctx, func(s *store.Session) error {
		// With a join, MariaDB would sort the whole lane.
		query := "SELECT due_at FROM notification_delivery" + s.Using("delivery_due") + " WHERE lane = ? AND provider = ? AND due_at <= ?" +
			" AND (SELECT application_id FROM notification_task k WHERE k.id = task_id) <> ? ORDER BY due_at LIMIT 1"
		for _, p := range e.providers.Current().All() {
			now := s.Now()
			oldest := now
			for in := range leasedLane {
				due := now
				if _, err := s.Get(query, []any{in, p.Name, now, Alerts}, &due); err != nil {
					return err
				}
				oldest = min(oldest, due)
			}
			if !p.Deleted {
				backlogs = append(backlogs, Backlog{p.Name, now.Sub(oldest)})
			}
		}
		return nil
	})
	return backlogs, err
}

// Stuck is work that should have been taken up some time ago, and that no provider holds up.
type Stuck struct {
	// Scheduled is queued targets and digests whose time has come.
	Scheduled int
	// Processing is targets whose lease has ended.
	Processing int
	// Jobs is background jobs that are overdue, or keep failing.
	Jobs int
}

// Stuck counts the work that is overdue by more than after.
func (e *Engine) Stuck(ctx context.Context, after time.Duration) (stuck Stuck, err error) {
	before := e.db.Now().Add(-after)
	err = e.db.Search(ctx, func(s *store.Session) error {
		_, err := s.Get("SELECT (SELECT COUNT(*) FROM notification_queue WHERE due_at < ?) + (SELECT COUNT(*) FROM digest_window WHERE closes_at < ?),"+
			" (SELECT COALESCE(SUM(size), 0) FROM notification_delivery d JOIN notification_task k ON k.id = d.task_id WHERE lane = ? AND due_at < ? AND application_id <> ?)",
			[]any{before, before, leasedLane, before, Alerts}, &stuck.Scheduled, &stuck.Processing)
		return err
	})
	if err == nil {
		stuck.Jobs, err = e.jobs.Stuck(ctx, before)
	}
	return stuck, err
}

// stuckAfter is how overdue work must be for the gauge.
const stuckAfter = time.Minute

var (
	pausedGauge  = gauge("provider_paused", "1 while a provider is paused.", "provider")
	waitingGauge = gauge("provider_waiting_targets", "Targets that are due and wait for a provider.", "provider")
	backlogGauge = gauge("provider_backlog_age_seconds", "How long the oldest of those has been due.", "provider")
	stuckGauge   = gauge("stuck_work", "Scheduled targets, leased targets and jobs that are over a minute overdue.", "kind")
	repeatGauge  = gauge("business_key_repeats", "Notifications that have the application, topic and business key of an earlier one, among the last hour's newest 10,000.")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("notifyhub_"+name, help, labels, nil)
}

// gauges reads the state of the whole cluster when it is scraped. Anybody may
// scrape, so it rests for twenty times as long as that took.
type gauges struct {
	e *Engine

	mu     sync.Mutex
	latest []prometheus.Metric
	until  time.Time
}

// Describe implements prometheus.Collector.
func (*gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{pausedGauge, waitingGauge, backlogGauge, stuckGauge, repeatGauge} {
		out <- desc
	}
}

// Collect implements prometheus.Collector. What cannot be read is left out.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if began := time.Now(); began.After(g.until) {
		g.latest = nil
		if err := g.read(context.Background()); !fault.Is(err, fault.Unavailable) && err != nil {
			g.e.log.Error("gauges could not be read", "error", err)
		}
		g.until = time.Now().Add(min(20*time.Since(began), 30*time.Second))
	}
	for _, metric := range g.latest {
		out <- metric
	}
}

func (g *gauges) set(desc *prometheus.Desc, value float64, labels ...string) {
	g.latest = append(g.latest, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...))
}

func (g *gauges) read(ctx context.Context) error {
	backlogs, err := g.e.Backlogs(ctx)
	if err != nil {
		return err
	}
	stuck, err := g.e.Stuck(ctx, stuckAfter)
	if err != nil {
		return err
	}
	g.set(stuckGauge, float64(stuck.Scheduled), "scheduled")
	g.set(stuckGauge, float64(stuck.Processing), "processing")
	g.set(stuckGauge, float64(stuck.Jobs), "job")
	return g.e.db.Search(ctx, func(s *store.Session) error {
		var n float64
		for _, b := range backlogs {
			_, err := s.Get("SELECT COALESCE(SUM(size), 0) FROM notification_delivery WHERE lane IN (?, ?, ?) AND provider = ? AND due_at <= ?",
				[]any{highLane, normalLane, bulkLane, b.Provider, s.Now()}, &n)
			if err != nil {
				return err
			}
			g.set(waitingGauge, n, b.Provider)
			g.set(backlogGauge, b.Age.Seconds(), b.Provider)
			if n = 0; g.e.providers.Current().Get(b.Provider).State.Pause != "" {
				n = 1
			}
			g.set(pausedGauge, n, b.Provider)
		}
		_, err := s.Get("SELECT COALESCE(SUM(n - 1), 0) FROM (SELECT COUNT(*) AS n FROM"+
			" (SELECT application_id, topic, business_key FROM notification_task WHERE id >= ? ORDER BY id DESC LIMIT 10000) recent"+
			" WHERE business_key <> '' AND application_id > 0 GROUP BY application_id, topic, business_key) repeats",
			[]any{store.FirstID(s.Now().Add(-time.Hour))}, &n)
		if err == nil {
			g.set(repeatGauge, n)
		}
		return err
	})
}
