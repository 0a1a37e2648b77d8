package task

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// metrics counts what this node does. watch.go has the gauges of the whole cluster.
type metrics struct {
	targets, reasons, replays   *prometheus.CounterVec
	attempts, partial, receipts *prometheus.CounterVec
	repeats                     prometheus.Counter
	commits, acceptDelay        prometheus.Histogram
	deliveryDelay, calls        *prometheus.HistogramVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: "notifyhub_" + name + "_total", Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "notifyhub_" + name + "_seconds", Help: help, Buckets: prometheus.ExponentialBuckets(0.005, 3, 14),
		}, labels)
	}
	return &metrics{
		targets:  counter("targets", "Targets that were created, and that reached each result.", "channel", "outcome"),
		reasons:  counter("target_reasons", "Targets that did not succeed, by why. Reasons without an explanation count as other.", "channel", "provider", "outcome", "reason"),
		replays:  counter("replayed_targets", "Results of the targets that replays made.", "channel", "outcome"),
		attempts: counter("attempts", "Verdicts of providers on single targets.", "provider", "outcome", "code"),
		partial:  counter("partial_batches", "Calls in which a provider accepted some targets and not others.", "provider"),
		receipts: counter("receipts", "Receipts that providers have posted, repeats included.", "provider"),
		repeats:  counter("repeated_sends", "Sends that were answered with the notification that their idempotency key already had.").WithLabelValues(),
		commits: with.NewHistogram(prometheus.HistogramOpts{
			Name: "notifyhub_sends_per_commit", Help: "How many sends shared one transaction.", Buckets: prometheus.ExponentialBuckets(1, 4, 6),
		}),
		acceptDelay: with.NewHistogram(prometheus.HistogramOpts{
			Name: "notifyhub_accept_delay_seconds", Help: "From a send's occurred_at until it arrived.", Buckets: prometheus.ExponentialBuckets(0.005, 3, 14),
		}),
		deliveryDelay: seconds("delivery_delay", "From when a target could first be sent until a provider had accepted it.", "channel"),
		calls:         seconds("provider_call_duration", "How long calls to providers took.", "provider"),
	}
}

func (m *metrics) accepted(intents []*intent, now store.Time) {
	for _, in := range intents {
		if in.result.Replayed {
			m.repeats.Inc()
		} else if at := store.At(in.request.OccurredAt); at != 0 && in.result.Err == nil {
			m.acceptDelay.Observe(max(0, now.Sub(at)).Seconds())
		}
	}
}

// record counts what a ledger has committed.
func (m *metrics) record(l *ledger) {
	for what, n := range l.tallies {
		c, outcome := string(what.channel), string(what.outcome)
		m.targets.WithLabelValues(c, outcome).Add(float64(n))
		if reason := what.reason; reason != "" {
			if explain(l.providers, what.provider, reason) == nil {
				reason = "other"
			}
			m.reasons.WithLabelValues(c, what.provider, outcome, reason).Add(float64(n))
		}
		if what.replay {
			m.replays.WithLabelValues(c, outcome).Add(float64(n))
		}
	}
	var observer prometheus.Observer
	for i, d := range l.delays {
		if i == 0 || d.channel != l.delays[i-1].channel {
			observer = m.deliveryDelay.WithLabelValues(string(d.channel))
		}
		observer.Observe(d.took.Seconds())
	}
}

func (m *metrics) called(c *call) {
	name, accepted := c.provider.Name, 0
	m.calls.WithLabelValues(name).Observe(c.took.Seconds())
	for i := range c.verdicts {
		if v := &c.verdicts[i]; v.Class == channel.Accepted {
			accepted++
		} else if _, known := c.provider.Explain(v.Code); known {
			m.attempts.WithLabelValues(name, v.Class.String(), v.Code).Inc()
		} else {
			m.attempts.WithLabelValues(name, v.Class.String(), "other").Inc()
		}
	}
	if accepted > 0 {
		m.attempts.WithLabelValues(name, channel.Accepted.String(), "").Add(float64(accepted))
	}
	if accepted > 0 && accepted < len(c.verdicts) {
		m.partial.WithLabelValues(name).Inc()
	}
}
