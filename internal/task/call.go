package task

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// make calls the provider, unless something has changed since the claim. The
// deliveries then go back to the queue, for the next claim to judge.
func (c *courier) make(ctx context.Context, call *call) {
	now, p := c.e.db.Now(), c.e.providers.Current().Get(c.name)
	if time.Since(call.claimed) > maxWait || p.Version != call.provider.Version || (!call.trial && !p.Available(now)) ||
		slices.ContainsFunc(call.deliveries, func(d *delivery) bool { return d.expires.Passed(now) }) {
		c.abandon(call)
		return
	}
	began := time.Now()
	failure, err := c.addTokens(ctx, call)
	if err != nil {
		c.abandon(call)
		return
	}
	batch := make([]channel.Delivery, len(call.deliveries))
	call.started = c.e.db.Now()
	for i, d := range call.deliveries {
		batch[i] = d.forAdapter(d.claimedAt(call.started))
	}
	if failure != nil {
		call.verdicts = failure.Each(batch)
	} else {
		call.verdicts = c.e.send(ctx, p, batch)
	}
	call.took = time.Since(began)
	c.e.metrics.called(call)
	c.observe(call)
}

func (c *courier) abandon(call *call) {
	if call.trial {
		c.e.providers.ReturnProbe(call.provider)
	}
}

// send makes one call within the provider's timeout, and returns verdicts that are
// fit to be stored.
func (e *Engine) send(ctx context.Context, p *provider.Provider, batch []channel.Delivery) (verdicts []channel.Verdict) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout))
	defer cancel()
	defer func() {
		// One adapter's bug must not take every channel down with it.
		if value := recover(); value != nil || len(verdicts) != len(batch) {
			e.log.Error("an adapter failed", "provider", p.Name, "panic", p.Redact(fmt.Sprint(value)), "stack", string(debug.Stack()))
			verdicts = channel.Verdict{Class: channel.Doubtful, Code: channel.CodeInternal}.Each(batch)
		}
		for i := range verdicts {
			p.Clean(&verdicts[i])
		}
	}()
	return p.Sender.Send(ctx, batch)
}

func fetchTokens(ctx context.Context, p *provider.Provider, source channel.TokenSource, n int) (tokens []string, refusal *channel.Verdict) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.Timeout))
	defer cancel()
	if tokens, refusal = source.Tokens(ctx, n); refusal != nil {
		*refusal = refusal.Unsent()
		p.Clean(refusal)
	}
	return tokens, refusal
}

var errLeaseLost = errors.New("the lease has passed to another worker")

// addTokens gets tokens for the deliveries that need one, and stores them before
// they are used. It returns the provider's refusal, or an error if they were not stored.
func (c *courier) addTokens(ctx context.Context, call *call) (*channel.Verdict, error) {
	source, ok := call.provider.Sender.(channel.TokenSource)
	if !ok {
		return nil, nil //nolint:nilnil // Nothing was refused, and nothing failed.
	}
	lacking := slices.DeleteFunc(slices.Clone(call.deliveries), func(d *delivery) bool { return d.Token != "" })
	if len(lacking) == 0 {
		return nil, nil //nolint:nilnil // As above.
	}
	issued := c.e.db.Now()
	tokens, failure := fetchTokens(ctx, call.provider, source, len(lacking))
	if failure != nil {
		return failure, nil
	}
	return nil, c.e.db.Write(ctx, func(tx *store.Tx) error {
		held, err := lockHeld(tx, call)
		if err != nil {
			return err
		}
		l := c.e.newLedger(tx)
		for i, d := range lacking {
			stored := held[d.lease()]
			if stored == nil {
				return errLeaseLost
			}
			d.Token, d.TokenAt = tokens[i], issued
			stored.identity = d.identity
			l.bundles.touch(stored.from)
		}
		return l.flush()
	})
}
