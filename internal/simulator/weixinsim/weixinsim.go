// Package weixinsim is what the simulators of WeCom and of an Official Account share.
package weixinsim

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// Answer is the JSON of a reply. Refusals, too, have status 200.
type Answer map[string]any

// OK returns an answer with errcode 0, for more members to be added.
func OK() Answer { return Answer{"errcode": 0, "errmsg": "ok"} }

// Refuse returns an answer with an error code.
func Refuse(code int, format string, args ...any) Answer {
	return Answer{"errcode": code, "errmsg": fmt.Sprintf(format, args...)}
}

// Handler answers a request whose body has been read.
type Handler func(r *http.Request, body []byte) Answer

// Server adds a clock, and controls for sends. Its handlers run one at a time.
type Server struct {
	simulator.Server

	mu                 sync.Mutex
	clock              func() time.Time
	calls              int
	failures, failCode int
}

// Locked calls f while no handler runs.
func (s *Server) Locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// SetClock replaces the clock by which limits, tokens and files are judged.
func (s *Server) SetClock(now func() time.Time) { s.Locked(func() { s.clock = now }) }

// Now is for handlers.
func (s *Server) Now() time.Time {
	if s.clock != nil {
		return s.clock()
	}
	return time.Now()
}

// FailNext refuses the next n sends with an errcode.
func (s *Server) FailNext(n, code int) { s.Locked(func() { s.failures, s.failCode = n, code }) }

// Calls is how often a send was called for, whatever the answer.
func (s *Server) Calls() (n int) {
	s.Locked(func() { n = s.calls })
	return n
}

// Handle serves a call that sends nothing.
func (s *Server) Handle(h Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		var answer Answer
		s.Locked(func() { answer = h(r, body) })
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
		_ = json.MarshalWrite(w, answer) // the caller may have left
	}
}

// HandleSend serves a call that sends, which gets throttleCode under simulator.Throttle.
func (s *Server) HandleSend(throttleCode int, h Handler) http.HandlerFunc {
	return s.Sending(s.Handle(func(r *http.Request, body []byte) Answer {
		s.calls++
		if s.failures > 0 {
			s.failures--
			return Refuse(s.failCode, "refused on request")
		}
		if s.Fault() == simulator.Throttle {
			return Refuse(throttleCode, "api freq out of limit")
		}
		return h(r, body)
	}))
}

const tokenLife = 2 * time.Hour

// Issuer is a Server with access tokens. It implements simulator.Expirer.
type Issuer struct {
	Server

	expiry      map[string]time.Time
	newest      string
	tokenCalls  int
	refusalCode int
}

// HandleLogin serves the call for a token, which is issued unless check refuses.
// The same one is given again until it has less than overlap left.
func (s *Issuer) HandleLogin(overlap time.Duration, check Handler) http.HandlerFunc {
	s.expiry = map[string]time.Time{}
	return s.Handle(func(r *http.Request, body []byte) Answer {
		s.tokenCalls++
		answer := check(r, body)
		if code, _ := answer["errcode"].(int); code != 0 {
			return answer
		}
		now := s.Now()
		if s.expiry[s.newest].Sub(now) < overlap {
			s.newest = "hush-token+" + rand.Text()
			s.expiry[s.newest] = now.Add(tokenLife)
		}
		answer["access_token"], answer["expires_in"] = s.newest, int(s.expiry[s.newest].Sub(now).Seconds())
		return answer
	})
}

// Authorized lets only calls with a valid token reach h.
func (s *Issuer) Authorized(h Handler) Handler {
	return func(r *http.Request, body []byte) Answer {
		token := r.URL.Query().Get("access_token")
		switch expiry, issued := s.expiry[token]; {
		case token == "":
			return Refuse(41001, "access_token missing")
		case s.refusalCode != 0:
			return Refuse(s.refusalCode, "access_token %s refused", token)
		case !issued || s.Fault() == simulator.Revoked:
			return Refuse(40014, "invalid access_token %s", token)
		case !s.Now().Before(expiry):
			return Refuse(42001, "access_token %s expired", token)
		}
		return h(r, body)
	}
}

// RefuseTokens goes on issuing tokens, and refuses each with an errcode. Zero ends that.
func (s *Issuer) RefuseTokens(code int) { s.Locked(func() { s.refusalCode = code }) }

// ExpireTokens ends every token issued so far.
func (s *Issuer) ExpireTokens() {
	s.Locked(func() {
		for token := range s.expiry {
			s.expiry[token] = time.Time{}
		}
	})
}

// TokenCalls is how often a token was asked for.
func (s *Issuer) TokenCalls() (n int) {
	s.Locked(func() { n = s.tokenCalls })
	return n
}
