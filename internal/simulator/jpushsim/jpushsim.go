// Package jpushsim plays JPush's REST API v3: cids, pushes by alias, and batch
// single push. Every alias has a device, except those that start with "gone".
//
// Where JPush does not say what it does, this is strict: it refuses a cid that it
// did not issue, and one that comes back with another push. It does assume that
// one cid is known to both ways of pushing.
package jpushsim

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// The application's credentials.
const (
	AppKey       = "0123456789abcdef01234567"
	MasterSecret = "hush-jpush-master-secret" //nolint:gosec // of a simulator
)

const (
	maxEntries = 1000
	cidPrefix  = AppKey + "-7c1e5a52-3f0b-4d8e-9a61-" // and then its number
)

// Simulator is a running JPush, at first with a VIP account and no quota. The ID of
// its messages is the msg_id.
type Simulator struct {
	simulator.Server

	calls, batchCalls atomic.Int64
	free              atomic.Bool

	mu             sync.Mutex
	cids           []cid
	taken, lostIDs int
	countOnly      bool
	failures, code int
	quota, spent   int
	windowEnd      time.Time
}

// Start starts a JPush.
func Start() *Simulator {
	s, mux := &Simulator{}, http.NewServeMux()
	mux.Handle("GET /v3/push/cid", s.endpoint(s.issue))
	push, batch := s.Sending(s.endpoint(s.push)), s.Sending(s.endpoint(s.batch))
	mux.HandleFunc("POST /v3/push", func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		push(w, r)
	})
	mux.HandleFunc("POST /v3/push/batch/alias/single", func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		s.batchCalls.Add(1)
		batch(w, r)
	})
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (*Simulator) Type() string { return "jpush" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{"base_url": s.URL, "app_key": AppKey, "master_secret": MasterSecret}
}

// Address implements simulator.Provider.
func (*Simulator) Address(i int) string { return "user_" + strconv.Itoa(i) }

// Stranger implements simulator.Provider.
func (*Simulator) Stranger() string { return "gone1" }

// Options implements simulator.Provider.
func (*Simulator) Options(_, _ string) map[string]any { return map[string]any{} }

// SetVIP says whether the account may send batches, and keep pushes over three days.
func (s *Simulator) SetVIP(vip bool) { s.free.Store(!vip) }

// SetQuota allows so many sends a minute, starting now. Zero allows any number.
func (s *Simulator) SetQuota(calls int) {
	s.locked(func() { s.quota, s.windowEnd = calls, time.Time{} })
}

// FailNext refuses the next n sends, each as a whole, with a code and its status.
func (s *Simulator) FailNext(n, code int) { s.locked(func() { s.failures, s.code = n, code }) }

// LoseIDs takes the next n pushes, and answers them with an empty msg_id.
func (s *Simulator) LoseIDs(n int) { s.locked(func() { s.lostIDs = n }) }

// CountOnly stops the keeping of messages, for benchmarks. Taken still counts.
func (s *Simulator) CountOnly() { s.locked(func() { s.countOnly = true }) }

// Taken is how many pushes have been taken, without the repeats that were dropped.
func (s *Simulator) Taken() (n int) {
	s.locked(func() { n = s.taken })
	return n
}

// Calls is how many sends, single or batch, have got past Unavailable.
func (s *Simulator) Calls() int { return int(s.calls.Load()) }

// BatchCalls is how many of Calls were batches.
func (s *Simulator) BatchCalls() int { return int(s.batchCalls.Load()) }

func (s *Simulator) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// refusal is JPush's error.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	// reset is the seconds left of the quota's minute.
	reset int
}

func refuse(code int, message string) *refusal { return &refusal{Code: code, Message: message} }

// statuses holds those that are not 400.
var statuses = map[int]int{
	1000: 500, 1001: 405, 1004: 401, 1020: 404, 1030: 503,
	2002: 429, 2003: 403, 2004: 403, 2005: 403, 2006: 403, 2007: 403,
}

// endpoint checks the credentials, and writes handle's answer.
func (s *Simulator) endpoint(handle func(*http.Request) (any, *refusal)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer any
		var no *refusal
		if key, secret, _ := r.BasicAuth(); key != AppKey || secret != MasterSecret || s.Fault() == simulator.Revoked {
			no = refuse(1004, fmt.Sprintf("Authen failed: %s (%s:%s)", r.Header.Get("Authorization"), key, secret))
		} else {
			answer, no = handle(r)
		}
		w.Header().Set("Content-Type", "application/json")
		if no != nil {
			w.Header().Set("X-Rate-Limit-Reset", strconv.Itoa(no.reset))
			w.WriteHeader(cmp.Or(statuses[no.Code], http.StatusBadRequest))
			answer = map[string]any{"error": no}
		}
		_ = json.MarshalWrite(w, answer) // the caller may have left
	}
}

func (s *Simulator) issue(r *http.Request) (any, *refusal) {
	count, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("count"), "1"))
	if err != nil || count < 1 || count > maxEntries {
		return nil, refuse(1003, "count must be from 1 to 1000")
	}
	list, now := make([]string, count), time.Now().Unix()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range list {
		list[i] = cidPrefix + strconv.Itoa(firstCID+len(s.cids))
		s.cids = append(s.cids, cid{issued: now})
	}
	return map[string]any{"cidlist": list}, nil
}

// admit returns why a send is refused before it is read, if it is.
func (s *Simulator) admit() *refusal {
	fault := s.Fault()
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); now.After(s.windowEnd) {
		s.spent, s.windowEnd = 0, now.Add(time.Minute)
	}
	s.spent++
	switch {
	case s.failures > 0:
		s.failures--
		return &refusal{Code: s.code, Message: "refused, as the test asked", reset: 1}
	case fault == simulator.NoBalance:
		return refuse(2005, "the volume sent is beyond what is reasonable")
	case fault == simulator.Throttle:
		return &refusal{Code: 2002, Message: "rate limit exceeded", reset: 2}
	case s.quota > 0 && s.spent > s.quota:
		return &refusal{Code: 2002, Message: "rate limit exceeded", reset: int(time.Until(s.windowEnd).Seconds()) + 1}
	}
	return nil
}
