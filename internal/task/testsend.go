package task

import (
	"cmp"
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// TestSend is a message that tries one provider.
type TestSend struct {
	Address input.ID        `json:"address,omitzero" doc:"A phone number, e-mail address, alias or account, if the provider needs one"`
	Title   string          `json:"title,omitzero"`
	Body    string          `json:"body,omitzero" doc:"A line that says that it is a test, by default"`
	URL     string          `json:"url,omitzero"`
	Options channel.Options `json:"options,omitzero"`
}

// TestResult is what the provider answered.
type TestResult struct {
	Accepted bool `json:"accepted"`
	Attempt
}

// Test makes one call to a provider, paused or not, and makes no task. If the
// message is accepted, a pause that was not asked for ends.
func (e *Engine) Test(ctx context.Context, who *auth.Caller, name string, test TestSend) (result TestResult, err error) {
	set, err := e.providers.Fresh(ctx)
	p := set.Get(name)
	if err != nil || p == nil || p.Sender == nil {
		return result, fault.First(err, fault.Missing("provider"))
	}
	if p.Traits.Channel == channel.MQ {
		if err := who.RequireRoute(test.Options.MQ.RoutingKey); err != nil {
			return result, err
		}
	}
	r := Request{Title: test.Title, Body: cmp.Or(test.Body, "notifyhub 测试 test"), Format: inbox.Text, URL: test.URL, Options: test.Options}
	d := channel.Delivery{Since: e.db.Now().Time()}
	d.Address, err = e.testAddress(p, test.Address)
	if err = fault.First(err, r.checkText(), checkLink(r.URL)); err == nil {
		d.Message, err = e.outsideMessage(who.Application, &r)
	}
	if err == nil {
		err = p.Sender.Check(d.Message)
	}
	if err != nil {
		return result, err
	}
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		pace, err := p.Pace(tx, []string{d.Address})
		if until := pace.Take(d.Address, tx.Now()); err == nil && until != 0 {
			return &fault.Error{Kind: fault.RateLimited, Code: "rate_limited", Message: "the provider would discard another message to this address", RetryAfter: until.Sub(tx.Now())}
		}
		d.ID = tx.NewID()
		return fault.First(err, pace.Flush(), audit.Add(tx, who, "provider.test", name, audit.Note{}, nil))
	})
	if err != nil {
		return result, err
	}
	began := time.Now()
	v := e.sendTest(ctx, p, d)
	if v.Class == channel.Accepted {
		e.providers.Recovered(p)
	}
	return TestResult{Accepted: v.Class == channel.Accepted, Attempt: Attempt{
		At: store.At(d.Since), DurationMS: int(time.Since(began).Milliseconds()), Provider: name, Outcome: v.Class.String(),
		Code: v.Code, Message: v.Message, RequestID: v.RequestID, Reference: v.Reference, Explanation: explanation(set, name, v.Code),
	}}, nil
}

func (e *Engine) testAddress(p *provider.Provider, text input.ID) (_ string, err error) {
	switch p.Traits.Addressing {
	case channel.ByPhone:
		text, err = e.directory.Phone("address", text)
	case channel.ByEmail:
		text, err = directory.Email("address", text)
	case channel.ByAccount, channel.ByBinding:
		err = input.RequiredKey("address", text)
	default:
		text = ""
	}
	return string(text), err
}

func (e *Engine) sendTest(ctx context.Context, p *provider.Provider, d channel.Delivery) channel.Verdict {
	if source, ok := p.Sender.(channel.TokenSource); ok {
		tokens, refusal := fetchTokens(ctx, p, source, 1)
		if refusal != nil {
			return *refusal
		}
		d.Token = tokens[0]
	}
	return e.send(ctx, p, []channel.Delivery{d})[0]
}
