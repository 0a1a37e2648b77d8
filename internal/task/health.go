package task

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// A run of failed calls is an outage once it is outageCalls long. A quiet provider
// might not see that many before a target's attempts ran out, so quietCalls over
// quietSpan are enough too.
const (
	outageCalls = 5
	quietCalls  = 3
	quietSpan   = 20 * time.Second
)

// health is a node's current run of failed calls to a provider.
type health struct {
	version store.ID
	calls   int
	since   store.Time
	first   store.ID
	// general says that the run cannot be the fault of one message.
	general bool
}

// add records a failed call, and reports whether the run is now an outage.
func (h *health) add(c *call, v *channel.Verdict) bool {
	if h.calls == 0 || h.version != c.provider.Version {
		*h = health{version: c.provider.Version, since: c.started, first: c.deliveries[0].id}
	}
	h.calls++
	h.general = h.general || v.Trouble == channel.Unreachable || c.deliveries[0].id != h.first
	return h.general && (h.calls >= outageCalls || (h.calls >= quietCalls && c.started.Sub(h.since) >= quietSpan))
}

// observe pauses, holds or resumes a provider by what a call says of it.
func (c *courier) observe(call *call) {
	var blocked, trouble *channel.Verdict
	var rest time.Duration
	accepted, answered := false, false
	for i := range call.verdicts {
		switch v := &call.verdicts[i]; {
		case v.Class == channel.Accepted:
			accepted = true
		case v.Class == channel.Blocked:
			blocked = v
		case v.Class == channel.Throttled:
			rest = max(rest, v.After)
		case v.Trouble != channel.NoTrouble:
			trouble = v
		default:
			_, ours := channel.Common[v.Code] // no call need have been made
			answered = answered || !ours || strings.HasPrefix(v.Code, "http_")
		}
	}
	if accepted {
		trouble = nil
	}
	c.mu.Lock()
	outage := trouble != nil && c.health.add(call, trouble)
	if trouble == nil || outage {
		c.health = health{}
	}
	if accepted {
		c.acceptedAt = call.started
	}
	call.acceptedAt = c.acceptedAt
	c.mu.Unlock()

	pool := c.e.providers
	p := pool.Current().Get(c.name)
	if p.Version != call.provider.Version {
		return
	}
	if rest > 0 {
		pool.Hold(p, rest)
	}
	why, cause := provider.Blocked, blocked
	if blocked == nil {
		why, cause = provider.Outage, trouble
	}
	switch {
	case cause == nil && call.trial && (accepted || (p.State.Pause == provider.Outage && (answered || rest > 0))):
		pool.Recovered(p)
		c.wake.send()
	case cause == nil && call.trial:
		pool.ReturnProbe(p)
	case cause == nil:
	case call.trial:
		pool.ProbeFailed(call.provider, call.failure(cause))
		call.paused = true
	case p.State.Pause != "":
		call.paused = true
	case blocked != nil || outage:
		pool.Pause(p, why, call.failure(cause))
		call.paused, call.pausing = true, true
	}
}

func (c *call) failure(v *channel.Verdict) provider.Failure {
	f := provider.Failure{
		Verdict: *v, Costly: v.Class == channel.Doubtful && c.provider.Traits.Repeatable == 0,
		Alert: !slices.ContainsFunc(c.deliveries, func(d *delivery) bool { return d.task.application != Alerts }),
	}
	if slices.ContainsFunc(c.deliveries, func(d *delivery) bool { return d.task.message.Sensitive }) {
		f.Message = ""
	}
	return f
}

// probe tries a paused provider whose time has come. The proof is a real message.
// Where one could be left in doubt by an outage, a harmless call goes first.
func (f *feeder) probe(ctx context.Context, p *provider.Provider, due []lane) error {
	pool := f.e.providers
	prober, harmless := p.Sender.(channel.Prober)
	if harmless = harmless && p.State.Pause == provider.Outage; (len(due) == 0 && !harmless) || !pool.TakeProbe(p) {
		return nil
	}
	if harmless {
		probing, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout))
		v := prober.Probe(probing)
		cancel()
		// Any other answer may concern only that call, as from a gateway that lets
		// nothing but sends through.
		if v != nil && (v.Trouble == channel.Unreachable || (v.Trouble == channel.Failing && v.Class != channel.Unfit && v.Code != channel.CodeBadReply)) {
			p.Clean(v)
			pool.ProbeFailed(p, provider.Failure{Verdict: *v, Alert: true})
			return nil
		}
		if len(due) == 0 {
			pool.Recovered(p)
			return nil
		}
	}
	// Lanes take turns, or one bad message in the first would be every probe. Some of
	// those in front may have expired, or be waiting for their turn.
	first := p.State.Probes % len(due)
	for look := 1; ; look = maxClaim {
		got, err := f.claim(ctx, p, want{lanes: slices.Concat(due[first:], due[:first]), deliveries: look, urgent: 1, rest: 1, trial: true})
		if got.leased > 0 {
			return err
		}
		if err != nil || got.seen == 0 || ctx.Err() != nil {
			pool.ReturnProbe(p)
			return err
		}
	}
}
