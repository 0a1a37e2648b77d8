package task

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// maxClaim is the most deliveries in one claim, and maxClaimBytes roughly the
	// most text.
	maxClaim      = 1024
	maxClaimBytes = 8 << 20
	// tokenAge is how long an unused token is kept. Its day is better spent after a call.
	tokenAge = time.Hour
	// stranded is how long a delivery that cannot leave an unavailable provider is
	// put aside, so that those behind it can.
	stranded = 5 * time.Second
)

// call is some leased deliveries that go to their provider together.
type call struct {
	courier    *courier
	provider   *provider.Provider
	deliveries []*delivery
	urgent     bool
	// trial says that it is the probe of a paused provider.
	trial   bool
	claimed time.Time

	// verdicts is nil if the call was never made.
	verdicts []channel.Verdict
	started  store.Time
	took     time.Duration
	// paused says that the provider was paused afterwards, and pausing that this
	// call was among those that did it.
	paused, pausing bool
	// acceptedAt is when the provider last took a message from this node.
	acceptedAt store.Time
	// jitter, from 0 to 1, is shared by its deliveries so that they stay together.
	jitter float64
}

// want is what a courier has room for.
type want struct {
	lanes []lane
	// deliveries bounds the rows that are looked at. urgent bounds all the calls, and
	// rest those below high priority.
	deliveries, urgent, rest int
	trial                    bool
}

// claimed is what a claim came to.
type claimed struct {
	calls []*call
	// seen is the rows that were looked at; of those, leased went into calls and
	// aside were stranded.
	seen, leased, aside int
}

// claim leases due deliveries and packs them into calls. The lease is also the
// durable mark that a delivery may have been sent, so the calls must follow at once.
// On the way it ends, moves or parks those that are not to be sent here and now.
func (e *Engine) claim(ctx context.Context, p *provider.Provider, w want) (got claimed, err error) {
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		var due []*delivery
		for _, in := range w.lanes {
			if len(due) < w.deliveries {
				more, err := lockDue(tx, p.Name, in, w.deliveries-len(due))
				if err != nil {
					return err
				}
				due = append(due, more...)
			}
		}
		if got = (claimed{seen: len(due)}); len(due) == 0 {
			return nil
		}
		l := e.newLedger(tx)
		if err := attachTasks(&tx.Session, due); err != nil {
			return err
		}
		due = slices.DeleteFunc(due, func(d *delivery) bool { return l.lapsed(p, d) })
		due, got.aside = l.sendable(p, l.attachMessages(due), w.trial)
		if got.calls, got.leased, err = l.lease(p, l.inTurn(due), w); err != nil {
			return err
		}
		return l.flush()
	})
	return got, err
}

// lapsed ends a locked delivery that must no longer be sent, and reports whether it did.
func (l *ledger) lapsed(p *provider.Provider, d *delivery) bool {
	switch {
	case d.task.canceledAt != 0:
		l.cancel(d)
	case d.DoubtAt != 0 && !d.repeatable(p, l.now):
		l.conclude(d, Unknown, reasonInDoubt)
	case d.expires.Passed(l.now):
		l.conclude(d, Failed, reasonExpired)
	default:
		return false
	}
	return true
}

func (l *ledger) cancel(d *delivery) {
	if d.DoubtAt != 0 {
		l.conclude(d, Canceled, reasonInDoubt)
	} else {
		l.conclude(d, Canceled, d.task.cancelReason())
	}
}

// attachMessages returns the deliveries that it has given their messages. It fails
// those that have none, and leaves those that would take too much for now.
func (l *ledger) attachMessages(deliveries []*delivery) []*delivery {
	size, wanted := 0, map[*record]bool{}
	deliveries = slices.DeleteFunc(deliveries, func(d *delivery) bool {
		m := &d.task.message
		if known := wanted[d.task]; known && !m.Routes[d.channel].Personal {
			return false
		} else if size >= maxClaimBytes {
			return true
		} else if !known {
			size, wanted[d.task] = size+m.Size, true
		}
		size += m.Load * rowBytes
		l.texts.expect(d.task, d.owner)
		return false
	})
	return slices.DeleteFunc(deliveries, func(d *delivery) bool {
		if l.texts.spent() {
			return true
		}
		var err error
		if d.message, err = l.texts.message(d.task, d.channel, d.owner); err != nil {
			l.conclude(d, Failed, l.unrendered(d.task, d.id, d.provider, err))
		}
		return err != nil
	})
}

// sendable returns the deliveries that p can send now. The others go to the rest
// of its group if they can, and otherwise wait for p, or fail if that is no use.
func (l *ledger) sendable(p *provider.Provider, deliveries []*delivery, trial bool) (_ []*delivery, aside int) {
	type kind struct {
		message *channel.Message
		channel channel.Name
	}
	misfits := map[kind]string{}
	deliveries = slices.DeleteFunc(deliveries, func(d *delivery) bool {
		reason, known := misfits[kind{d.message, d.channel}]
		if !known {
			reason = misfit(p, d)
			misfits[kind{d.message, d.channel}] = reason
		}
		switch {
		case reason == "" && (trial || p.Available(l.now)):
			return false
		case l.divert(p, d, reason != ""):
		case reason != "":
			l.conclude(d, Failed, reason)
		default:
			l.requeue(d, 0, l.now.Add(stranded))
			aside++
		}
		return true
	})
	return deliveries, aside
}

// misfit says why a provider can never send a delivery, if it has been deleted or
// redefined since the task was accepted.
func misfit(p *provider.Provider, d *delivery) (reason string) {
	switch {
	case p.Deleted || p.Traits.Channel != d.channel || p.Traits.Addressing != d.task.message.Routes[d.channel].Addressing:
		return reasonNoProvider
	case p.Sender.Check(d.message) != nil:
		return channel.CodeBadMessage
	}
	return ""
}

// lease packs as many deliveries as there is room for into calls.
func (l *ledger) lease(p *provider.Provider, deliveries []*delivery, w want) (calls []*call, n int, err error) {
	var addresses []string
	if len(p.Traits.Limits) > 0 {
		for _, d := range deliveries {
			addresses = append(addresses, d.address)
		}
	}
	pace, err := p.Pace(l.tx, addresses)
	if err != nil {
		return nil, 0, err
	}
	type kind struct {
		message        *channel.Message
		urgent, single bool
	}
	filling, holder := map[kind]*call{}, l.tx.NewID()
	for _, d := range deliveries {
		k := kind{urgent: d.lane == highLane, single: d.Single}
		if !p.Traits.Mixed {
			k.message = d.message
		}
		c := filling[k]
		full := c == nil || d.Single || w.trial || len(c.deliveries) >= max(1, p.Traits.Batch)
		if full && (w.urgent == 0 || (!k.urgent && w.rest == 0)) {
			continue
		}
		if until := pace.Take(d.address, l.now); until != 0 {
			l.requeue(d, 0, until)
			continue
		}
		if full {
			c = &call{provider: p, urgent: k.urgent, trial: w.trial, jitter: rand.Float64()}
			if calls, filling[k], w.urgent = append(calls, c), c, w.urgent-1; !k.urgent {
				w.rest--
			}
		}
		if d.DoubtAt == 0 && d.TokenAt.Add(tokenAge) < l.now {
			d.Token = ""
		}
		d.lane, d.holder, d.due = leasedLane, holder, l.now.Add(l.e.lease)
		c.deliveries, n = append(c.deliveries, d), n+1
		l.bundles.put(d)
	}
	return calls, n, pace.Flush()
}

// bundlesPerStep is the most rows whose deliveries one transaction ends.
const bundlesPerStep = 32

// changeWaiting locks some rows, calls change for their deliveries that are not
// being sent, and flushes the ledger.
func (l *ledger) changeWaiting(rows []store.ID, change func(*ledger, *delivery)) error {
	deliveries, err := loadBundles(&l.tx.Session, rows, l.tx.ForUpdate())
	if err := fault.First(err, attachTasks(&l.tx.Session, deliveries)); err != nil {
		return err
	}
	for _, d := range deliveries {
		if d.lane < leasedLane {
			change(l, d)
		}
	}
	return l.flush()
}
