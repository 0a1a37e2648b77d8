// Package tencentimsim simulates Tencent IM: sendmsg, batchsendmsg and
// admin_getroammsg. Every account exists, but for those that start with "ghost".
package tencentimsim

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/script"
)

const (
	appID    = 1400000001
	admin    = "administrator"
	secret   = "hush-tencent-im-key" //nolint:gosec // opens nothing but this simulator
	stranger = "ghost"
)

// Simulator is one application. The codes of FailNext and FailQueries are numbers.
type Simulator struct {
	simulator.Server
	script.Script

	mu      sync.Mutex
	sigs    map[string]time.Time // the good ones seen, with their ends
	history map[conversation][]stored
}

// Start serves on loopback until Close.
func Start() *Simulator {
	s := &Simulator{sigs: map[string]time.Time{}, history: map[conversation][]stored{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v4/openim/sendmsg", s.Sending(s.serve(s.sendOne)))
	mux.Handle("POST /v4/openim/batchsendmsg", s.Sending(s.serve(s.sendBatch)))
	mux.Handle("POST /v4/openim/admin_getroammsg", s.serve(s.roam))
	mux.Handle("/", s.serve(func([]byte) answer { return refusal(60009, "no such resource") }))
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (s *Simulator) Type() string { return "tencent-im" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{"base_url": s.URL, "sdk_app_id": appID, "secret_key": secret, "admin": admin}
}

// Address implements simulator.Provider.
func (s *Simulator) Address(i int) string { return "user" + strconv.Itoa(i) }

// Stranger implements simulator.Provider.
func (s *Simulator) Stranger() string { return stranger }

// Options implements simulator.Provider. The text is the message's body.
func (s *Simulator) Options(string, string) map[string]any { return map[string]any{} }

type answer map[string]any

func refusal(code int, info string) answer {
	return answer{"ActionStatus": "FAIL", "ErrorCode": code, "ErrorInfo": info}
}

func scripted(code string) answer {
	n, _ := strconv.Atoi(code) // anything else gives a failure without a code
	return refusal(n, "as scripted")
}

func success() answer { return answer{"ActionStatus": "OK", "ErrorCode": 0, "ErrorInfo": ""} }

func exists(account string) bool {
	return account != "" && len(account) <= 32 && !strings.HasPrefix(account, stranger)
}

func (s *Simulator) serve(command func(body []byte) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // one that is cut short is not JSON
		a := s.authenticate(r.URL.Query())
		if a == nil {
			a = command(body)
		}
		script.Answer(w, http.StatusOK, a)
	}
}

// message is a send, to one account or to a list of them.
type message[To any] struct {
	Account To `json:"To_Account"`
	content
}

type content struct {
	From                          *string `json:"From_Account"`
	MsgSeq                        uint32
	MsgRandom                     *uint32
	SyncOtherMachine, MsgLifeTime int
	CloudCustomData               string
	MsgBody                       []struct {
		MsgType    string
		MsgContent struct{ Text, Data string }
	}
}

func (s *Simulator) sendOne(body []byte) answer {
	var m message[string]
	err := json.Unmarshal(body, &m)
	return s.send(body, err, m.content, []string{m.Account})
}

func (s *Simulator) sendBatch(body []byte) answer {
	var m message[[]string]
	err := json.Unmarshal(body, &m)
	return s.send(body, err, m.content, m.Account)
}

// check holds a request to the strictest reading of the limit on size.
func (s *Simulator) check(body []byte, malformed error, c content, accounts int) answer {
	switch code, fault := s.NextSend(), s.Fault(); {
	case code != "":
		return scripted(code)
	case fault == simulator.Throttle:
		return refusal(60007, "the call rate is over the limit")
	case fault == simulator.NoBalance:
		return refusal(60020, "the plan has expired")
	case len(body) > 8192:
		return refusal(93000, "the packet is too large")
	case malformed != nil:
		return refusal(90001, "the JSON cannot be parsed")
	case accounts > 500:
		return refusal(90011, "more than 500 accounts")
	case c.MsgRandom == nil:
		return refusal(90005, "no MsgRandom")
	case len(c.MsgBody) == 0:
		return refusal(90007, "no MsgBody")
	case c.MsgLifeTime < 0, c.MsgLifeTime > 604800:
		return refusal(90026, "MsgLifeTime is out of range")
	case c.From != nil && !exists(*c.From):
		return refusal(90008, "no such From_Account")
	}
	return nil
}

func (s *Simulator) send(body []byte, malformed error, c content, accounts []string) answer {
	if a := s.check(body, malformed, c, len(accounts)); a != nil {
		return a
	}
	text, from, raw := "", admin, string(body)
	for _, element := range c.MsgBody {
		switch element.MsgType {
		case "TIMTextElem":
			text += element.MsgContent.Text
		case "TIMCustomElem":
			text += element.MsgContent.Data
		default:
			return refusal(90002, "no such MsgType")
		}
	}
	if c.From != nil {
		from = *c.From
	}
	m := stored{MsgSeq: c.MsgSeq, MsgRandom: *c.MsgRandom, MsgTimeStamp: time.Now().Unix(), CloudCustomData: c.CloudCustomData}
	m.MsgKey = fmt.Sprintf("%d_%d_%d", m.MsgSeq, m.MsgRandom, m.MsgTimeStamp)
	var failures []answer
	for _, account := range accounts {
		if !exists(account) {
			failures = append(failures, answer{"To_Account": account, "ErrorCode": 70107})
		} else if s.store(conversation{account, from}, m) {
			if c.SyncOtherMachine != 2 {
				s.store(conversation{from, account}, m)
			}
			s.Take(simulator.Message{Address: account, Text: text, ID: m.MsgKey, Raw: raw})
		}
	}
	if len(failures) == len(accounts) {
		return refusal(90012, "no valid recipient")
	}
	a := success()
	if a["MsgKey"] = m.MsgKey; failures != nil {
		a["ActionStatus"], a["ErrorList"] = "SomeError", failures
	}
	return a
}
