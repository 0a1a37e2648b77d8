// Package webhooksim is a receiver of Standard Webhooks, at any path. It keeps a
// repeat as another message with the same ID, so that a test can count repeats.
package webhooksim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// Secret is the one that calls must be signed with.
const Secret = "whsec_hushhushhushhushhushhushhushhush" //nolint:gosec // of a simulator

const tolerance = 5 * time.Minute

// Hook chooses the answer to a call that is well signed. A 2xx takes the message,
// and zero leaves the answer to the simulator. It is called concurrently, and may block.
type Hook func(simulator.Message) (status int, header http.Header)

// Simulator is a running receiver. Its messages have no Address; Raw is the body.
type Simulator struct {
	simulator.Server

	key          []byte
	hook         atomic.Pointer[Hook]
	countOnly    atomic.Bool
	calls, taken atomic.Int64

	mu               sync.Mutex
	failures, status int
}

// Start starts a receiver.
func Start() *Simulator {
	s := &Simulator{}
	s.key, _ = base64.StdEncoding.DecodeString(strings.TrimPrefix(Secret, "whsec_"))
	s.SetHook(nil)
	stalling := s.Sending(s.receive)
	s.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Fault() == simulator.Garbage {
			s.babble(w, r)
		} else {
			stalling(w, r)
		}
	}))
	return s
}

// Type implements simulator.Provider.
func (*Simulator) Type() string { return "webhook" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{"url": s.URL + "/hook", "secret": Secret}
}

// Address implements simulator.Provider.
func (*Simulator) Address(int) string { return "" }

// Stranger implements simulator.Provider.
func (*Simulator) Stranger() string { return "" }

// Options implements simulator.Provider.
func (*Simulator) Options(_, _ string) map[string]any { return map[string]any{} }

// Set starts a fault. EmptyAnswer is not one here, where any 2xx is success.
func (s *Simulator) Set(f simulator.Fault) bool { return f != simulator.EmptyAnswer && s.Server.Set(f) }

// SetHook installs a hook, or with nil removes it.
func (s *Simulator) SetHook(hook Hook) { s.hook.Store(&hook) }

// CountOnly stops the keeping of messages, for benchmarks. Signatures are still
// verified, and Taken still counts.
func (s *Simulator) CountOnly() { s.countOnly.Store(true) }

// FailNext answers the next n well-signed calls with a status, and takes none of them.
func (s *Simulator) FailNext(n, status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures, s.status = n, status
}

// Calls is how many calls have got past Unavailable, whatever their answer.
func (s *Simulator) Calls() int { return int(s.calls.Load()) }

// Taken is how many messages have been taken.
func (s *Simulator) Taken() int { return int(s.taken.Load()) }

func (s *Simulator) receive(w http.ResponseWriter, r *http.Request) {
	s.calls.Add(1)
	body, err := io.ReadAll(r.Body)
	switch fault := s.Fault(); {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case err != nil || r.Header.Get("Content-Type") != "application/json":
		w.WriteHeader(http.StatusUnsupportedMediaType)
	case fault == simulator.Revoked || !s.verify(r.Header, body):
		http.Error(w, fmt.Sprint("not signed with ", Secret, ": ", r.Header), http.StatusUnauthorized)
	case fault == simulator.Throttle:
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	case fault == simulator.NoBalance:
		w.WriteHeader(http.StatusPaymentRequired)
	default:
		status := s.answer(r.Header.Get("Webhook-Id"), body, w.Header())
		if status/100 == 2 {
			s.taken.Add(1)
		}
		w.WriteHeader(status)
	}
}

func (s *Simulator) verify(header http.Header, body []byte) bool {
	id, timestamp := header.Get("Webhook-Id"), header.Get("Webhook-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if id == "" || err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	for signature := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		if signature == want {
			return true
		}
	}
	return false
}

func (s *Simulator) answer(id string, body []byte, header http.Header) (status int) {
	if status = s.nextFailure(); status != 0 {
		return status
	}
	hook, keep := *s.hook.Load(), !s.countOnly.Load()
	if hook == nil && !keep {
		return http.StatusNoContent
	}
	var content struct {
		Title string `json:"title"`
		Body  string `json:"body"`
	}
	if json.Unmarshal(body, &content) != nil {
		return http.StatusBadRequest
	}
	m := simulator.Message{ID: id, Text: strings.TrimSpace(content.Title + "\n" + content.Body), Raw: string(body)}
	if hook != nil {
		var chosen http.Header
		status, chosen = hook(m)
		maps.Copy(header, chosen)
	}
	switch {
	case status != 0:
	case m.Text == "refuse me":
		status = http.StatusUnprocessableEntity
	default:
		status = http.StatusNoContent
	}
	if keep && status/100 == 2 {
		s.Take(m)
	}
	return status
}

func (s *Simulator) nextFailure() (status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures <= 0 {
		return 0
	}
	s.failures--
	return s.status
}

// babble takes a message, and answers with something that is not even HTTP.
func (s *Simulator) babble(w http.ResponseWriter, r *http.Request) {
	s.receive(httptest.NewRecorder(), r)
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		defer conn.Close()
		_, _ = io.WriteString(conn, "220 ready\r\n\r\n") // the caller may have left
	}
}
