// Package gatewaysim plays a company's SMS gateway in the manner of DGJ2's
// NotifyCenter: a scenario code, args and receivers in, and the code SUCCESS out.
// Only that outline and the code -298402 are known of the real one. The path, the
// credential, the spelling of the fields and the other codes are invented.
package gatewaysim

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

const (
	// Token is the bearer token that calls must carry.
	Token = "hush-gateway-token"
	// TooSoon is the code for a scenario that went to the same receiver a moment ago.
	TooSoon = "-298402"

	stranger = "+8619999999999"
)

var mobile = regexp.MustCompile(`^1[3-9]\d{9}$`)

// Simulator is a running gateway. The Address of its messages is in E.164.
type Simulator struct {
	simulator.Server

	calls atomic.Int64

	mu       sync.Mutex
	failures int
	code     string
	gap      time.Duration
	last     map[[2]string]time.Time // by scenario and receiver
}

// Start starts a gateway.
func Start() *Simulator {
	s := &Simulator{last: map[[2]string]time.Time{}}
	mux := http.NewServeMux()
	mux.Handle("POST /sms/send", s.Sending(s.send))
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (*Simulator) Type() string { return "http" }

// Settings returns the example of docs/providers/http.md.
func (s *Simulator) Settings() map[string]any {
	type object = map[string]any
	return object{
		"channel":         "sms",
		"base_url":        s.URL,
		"url":             "/sms/send",
		"headers":         object{"Authorization": "Bearer " + Token},
		"body":            object{"scenarioCode": "{{template}}", "args": "{{params}}", "receivers": "{{national_phones}}"},
		"success":         object{"path": "code", "values": []any{"SUCCESS"}},
		"message_path":    "message",
		"request_id_path": "requestId",
		"errors": object{
			TooSoon:            object{"class": "later", "after": "2m"},
			"INVALID_RECEIVER": object{"class": "rejected"},
			"NO_BALANCE":       object{"class": "blocked"},
		},
	}
}

// Address implements simulator.Provider.
func (*Simulator) Address(i int) string { return "+86" + strconv.Itoa(13_800_000_000+i) }

// Stranger implements simulator.Provider.
func (*Simulator) Stranger() string { return stranger }

// Options implements simulator.Provider.
func (*Simulator) Options(name, text string) map[string]any {
	return map[string]any{"sms": map[string]any{"templates": map[string]any{name: "300"}, "params": map[string]any{"text": text}}}
}

// FailNext answers the next n well-formed sends with a code, and takes none of them.
func (s *Simulator) FailNext(n int, code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures, s.code = n, code
}

// SetGap answers TooSoon to a scenario for a receiver within gap of the last. At first there is none.
func (s *Simulator) SetGap(gap time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gap = gap
}

// Calls is how many sends have got past Unavailable, whatever their answer.
func (s *Simulator) Calls() int { return int(s.calls.Load()) }

type request struct {
	Scenario  string         `json:"scenarioCode"`
	Args      jsontext.Value `json:"args"`
	Receivers []string       `json:"receivers"`
}

func (s *Simulator) send(w http.ResponseWriter, r *http.Request) {
	s.calls.Add(1)
	id := s.Serial()
	answer := func(status int, code, message string) {
		var spelled any = code
		if number, err := strconv.Atoi(code); err == nil {
			spelled = number
		}
		w.WriteHeader(status)
		_ = json.MarshalWrite(w, map[string]any{"code": spelled, "message": message, "requestId": id}) // the caller may have left
	}
	var q request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &q, json.RejectUnknownMembers(true))
	}
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch fault := s.Fault(); {
	case fault == simulator.Revoked || token != Token:
		answer(http.StatusUnauthorized, "UNAUTHORIZED", "令牌无效: "+token)
	case fault == simulator.Throttle:
		w.Header().Set("Retry-After", "2")
		answer(http.StatusTooManyRequests, "TOO_FAST", "请求过于频繁")
	case fault == simulator.NoBalance:
		answer(http.StatusOK, "NO_BALANCE", "余额不足")
	case err != nil || r.Header.Get("Content-Type") != "application/json" || q.Scenario == "" || q.Args.Kind() != '{' || len(q.Receivers) == 0:
		answer(http.StatusBadRequest, "BAD_REQUEST", "参数错误")
	default:
		if code, message := s.admit(q); code != "" {
			answer(http.StatusOK, code, message)
			return
		}
		for _, receiver := range q.Receivers {
			s.Take(simulator.Message{Address: "+86" + receiver, Text: values(q.Args), ID: id, Raw: string(body)})
		}
		answer(http.StatusOK, "SUCCESS", "成功")
	}
}

// admit returns why a request is refused, if it is.
func (s *Simulator) admit(q request) (code, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failures > 0 {
		s.failures--
		return s.code, "发送失败"
	}
	for _, receiver := range q.Receivers {
		if !mobile.MatchString(receiver) || "+86"+receiver == stranger {
			return "INVALID_RECEIVER", "号码无效: " + receiver
		}
		if time.Since(s.last[[2]string{q.Scenario, receiver}]) < s.gap {
			return TooSoon, "请勿重复发送"
		}
	}
	if s.gap > 0 {
		for _, receiver := range q.Receivers {
			s.last[[2]string{q.Scenario, receiver}] = time.Now()
		}
	}
	return "", ""
}

// values joins an object's values in the order written.
func values(object jsontext.Value) string {
	var list []string
	for dec := jsontext.NewDecoder(bytes.NewBuffer(object)); ; {
		token, err := dec.ReadToken()
		if err != nil || dec.StackDepth() == 0 {
			return strings.Join(list, "|")
		}
		if _, n := dec.StackIndex(1); n > 0 && n%2 == 0 {
			list = append(list, token.String())
		}
	}
}
