package inbox

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/store"
)

// driftGap is the least time between two samples. It is also how long a
// difference must last, since every write has one for a moment after its commit.
const driftGap = time.Second

// drift compares a sample of the counts that are served with the database.
type drift struct {
	next           chan Owner
	checked, wrong prometheus.Counter
}

func newDrift(metrics prometheus.Registerer) drift {
	return drift{
		next: make(chan Owner, 1),
		checked: promauto.With(metrics).NewCounter(prometheus.CounterOpts{
			Name: "notifyhub_unread_samples_total", Help: "Cached unread counts that were compared with the database.",
		}),
		wrong: promauto.With(metrics).NewCounter(prometheus.CounterOpts{
			Name: "notifyhub_unread_drift_total", Help: "Sampled unread counts that differed from the database, and were dropped.",
		}),
	}
}

// offer makes owner the next sample, unless there is one.
func (d drift) offer(owner Owner) {
	select {
	case d.next <- owner:
	default:
	}
}

func (in *Inbox) sample(ctx context.Context) {
	for {
		var owner Owner
		select {
		case <-ctx.Done():
			return
		case owner = <-in.drift.next:
		}
		cached, compared, differs := in.compare(ctx, owner)
		select {
		case <-ctx.Done():
			return
		case <-time.After(driftGap):
		}
		if differs {
			if again, _, differs := in.compare(ctx, owner); differs && again.equal(cached) {
				in.log.Warn("a cached unread count was wrong and has been dropped", "owner", owner)
				in.cache.Drop(0, string(owner))
				in.drift.wrong.Inc()
			}
		}
		if compared {
			in.drift.checked.Inc()
		}
	}
}

func (in *Inbox) compare(ctx context.Context, owner Owner) (cached Count, compared, differs bool) {
	held, ok := cache.Peek[tally](in.cache, string(owner))
	if !ok {
		return cached, false, false
	}
	stored, err := in.count(ctx, owner, store.LastID)
	return held.Unread, err == nil, err == nil && !stored.Unread.equal(held.Unread)
}
