package weixin

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

const (
	// margin is how early a token is replaced. An Official Account issues a new one
	// only in the last five minutes.
	margin = 2 * time.Minute
	// refusalWait is how long refused credentials are not tried again: WeCom bans an
	// IP address that keeps trying, and with it every application behind it.
	refusalWait = 5 * time.Minute
	// futileWait is how long no token is asked for once a new one has not helped.
	futileWait = time.Minute
)

// Session makes the calls that need an access token, and keeps that token.
type Session struct {
	call  func(context.Context, Request, any) channel.Verdict
	fetch func(context.Context) (*token, *channel.Verdict)

	current atomic.Pointer[token]
	hold    atomic.Pointer[hold]
	// turn is held for a fetch. Unlike a mutex, it can be waited for with a deadline.
	turn chan struct{}
	// refusals counts the refused fetches since the last good one, under turn.
	refusals int
}

// token is compared by address, since a provider may issue the same text again.
type token struct {
	text  string
	until time.Time
}

// hold is what a fetch would come to, and stands in for one for a while.
type hold struct {
	verdict channel.Verdict
	until   time.Time
}

// NewSession returns a session that gets its tokens with login.
func NewSession(api *API, login Request) *Session {
	fetch := func(ctx context.Context) (*token, *channel.Verdict) {
		asked := time.Now()
		response, s, failure := api.exchange(ctx, login)
		if failure != nil {
			return nil, failure
		}
		if s.Token == "" || s.Seconds <= 0 {
			return nil, new(response.Unexpected())
		}
		life := time.Duration(s.Seconds) * time.Second
		return &token{s.Token, asked.Add(life - min(margin, life/2))}, nil
	}
	return &Session{call: api.Call, fetch: fetch, turn: make(chan struct{}, 1)}
}

// Call is API.Call with a token. If that is refused, it calls once more with a new one.
func (s *Session) Call(ctx context.Context, r Request, answer any) (v channel.Verdict) {
	var refused *token
	for range 2 {
		t, failure := s.token(ctx, refused)
		if failure != nil {
			return *failure
		}
		r.token = t.text
		if v = s.call(ctx, r, answer); !refusesToken(v) {
			if v.Class == channel.Accepted && t == s.current.Load() {
				s.hold.Store(nil)
			}
			return v
		}
		refused = t
	}
	// The token is kept, so later calls go through as soon as it is honoured.
	v = channel.TokenRefused.Verdict(v.Code, v.Message)
	if s.held() == nil {
		s.hold.Store(&hold{v, time.Now().Add(futileWait)})
	}
	return v
}

// refusesToken holds the only codes on which the two products agree.
func refusesToken(v channel.Verdict) bool {
	return v.Code == "40001" || v.Code == "40014" || v.Code == "42001"
}

// Renew asks for a token although it may have one, and returns nil if it is given one.
func (s *Session) Renew(ctx context.Context) *channel.Verdict {
	_, failure := s.token(ctx, s.current.Load())
	return failure
}

// token returns a token other than stale. Callers that share a stale one share its replacement.
func (s *Session) token(ctx context.Context, stale *token) (*token, *channel.Verdict) {
	if t := s.usable(stale); t != nil {
		return t, nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, new(channel.NetworkVerdict(ctx.Err(), false))
	}
	if t := s.usable(stale); t != nil {
		return t, nil
	}
	if v := s.held(); v != nil {
		return nil, v
	}
	s.current.Store(nil)
	t, failure := s.fetch(ctx)
	if failure != nil {
		return nil, new(s.failed(*failure))
	}
	s.refusals = 0
	s.current.Store(t)
	return t, nil
}

func (s *Session) usable(stale *token) *token {
	if t := s.current.Load(); t != nil && t != stale && time.Now().Before(t.until) {
		return t
	}
	return nil
}

func (s *Session) held() *channel.Verdict {
	if h := s.hold.Load(); h != nil && time.Now().Before(h.until) {
		return new(h.verdict)
	}
	return nil
}

// failed turns the verdict on a fetch into that on the call which needed it.
func (s *Session) failed(v channel.Verdict) channel.Verdict {
	switch v = v.Unsent(); v.Class {
	case channel.Retry:
		return v
	case channel.Throttled:
	default:
		// Whatever the code, no message is at fault.
		v.Class, v.After = channel.Blocked, max(v.After, refusalWait)
	}
	// A single refusal may be the provider's slip, and one more try bans nobody.
	if s.refusals++; s.refusals > 1 {
		s.hold.Store(&hold{v, time.Now().Add(v.After)})
	}
	return v
}
