package task

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// maxPauses is how often one delivery may pause a provider that then works for
// others, before the fault is taken to be the delivery's own.
const maxPauses = 3

// judge decides what follows from the verdict on a delivery whose lease is still held.
func (l *ledger) judge(c *call, d *delivery, v *channel.Verdict) {
	p := c.provider
	if v.Class == channel.Blocked && c.pausing {
		if c.acceptedAt >= d.PausedAt {
			d.Pauses++
		}
		d.PausedAt = l.now
	}
	// A pause is the provider's affair, and costs its targets no attempts.
	spared := (v.Class == channel.Blocked && d.Pauses <= maxPauses) || (v.Trouble != channel.NoTrouble && c.paused)
	if d.Attempts++; v.Class == channel.Doubtful && !l.doubt(p, d, d.claimedAt(c.started), v.Code) {
		return
	}
	switch {
	case v.Class == channel.Accepted:
		l.conclude(d, Succeeded, "")
	case v.Class == channel.Split && len(c.deliveries) > 1:
		d.Attempts, d.Single = d.Attempts-1, true
		l.requeue(d, 0, l.now)
	case spared:
		d.Attempts--
		l.retry(d, v.Code, l.now)
	case v.Class == channel.Rejected || v.Class == channel.Blocked:
		l.conclude(d, Failed, v.Code)
	case d.task.canceledAt != 0:
		l.cancel(d)
	default:
		l.tryAgain(c, d, v)
	}
}

// doubt notes that a call at a time may have been taken. If the provider would
// not drop a repeat, the target becomes unknown and doubt reports false.
func (l *ledger) doubt(p *provider.Provider, d *delivery, at store.Time, reason string) bool {
	if d.DoubtAt == 0 {
		d.DoubtAt, d.yields = at, false
	}
	if !d.repeatable(p, l.now) {
		l.conclude(d, Unknown, reason)
		return false
	}
	return true
}

// ring returns the providers that could take a delivery over from p, in order.
func (l *ledger) ring(p *provider.Provider, d *delivery) []*provider.Provider {
	if !d.movable() {
		return nil
	}
	return l.providers.Ring(p, d.channel, d.task.message.Routes[d.channel].Addressing, d.message)
}

// tryAgain moves a delivery to the next provider of its round. After the last it
// waits, and starts the next round with the first.
func (l *ledger) tryAgain(c *call, d *delivery, v *channel.Verdict) {
	p := c.provider
	var ring []*provider.Provider
	// A limit on one person is not something to get round.
	if v.Class != channel.Later {
		ring = l.ring(p, d)
	}
	d.Hope = d.Hope || v.Class != channel.Unfit
	left := max(0, len(ring)-d.Tried)
	for i, next := range ring[:left] {
		if next.Available(l.now) {
			d.moveTo(next, d.Tried+i+1)
			l.retry(d, v.Code, l.now)
			return
		}
		d.Hope = true
	}
	first := p
	if left < len(ring) {
		first = ring[left]
	}
	if !d.Hope || d.Retries >= len(first.Retry) {
		l.conclude(d, Failed, v.Code)
		return
	}
	gap := time.Duration(first.Retry[d.Retries])
	gap = max(gap, v.After)
	// Jitter only ever adds, so that what a provider asks for is honoured.
	gap += time.Duration(c.jitter*float64(min(gap/5, time.Minute))) + time.Millisecond
	d.Retries, d.Hope = d.Retries+1, false
	d.moveTo(first, 0)
	l.retry(d, v.Code, l.now.Add(gap))
}

// divert moves a delivery from a provider that cannot be called to one of its group
// that can, or for good to any. It reports whether there was one.
func (l *ledger) divert(p *provider.Provider, d *delivery, forGood bool) bool {
	ring := l.ring(p, d)
	for i, next := range ring {
		if next.Available(l.now) || forGood {
			d.Hope = d.Hope || !forGood
			d.moveTo(next, (d.Tried+i+1)%(len(ring)+1))
			l.retry(d, p.State.Code, l.now)
			return true
		}
	}
	return false
}

func (d *delivery) moveTo(p *provider.Provider, tried int) {
	if d.Tried = tried; d.provider != p.Name {
		d.provider, d.identity = p.Name, identity{}
	}
}
