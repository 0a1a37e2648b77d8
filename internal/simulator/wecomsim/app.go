// Package wecomsim simulates WeCom's application messages and group robots.
package wecomsim

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/weixinsim"
)

const (
	corpID  = "ww0123456789abcdef"
	secret  = "hush-wecom/secret+1" //nolint:gosec // it opens only this simulator
	agentID = 1000002

	// Unlicensed is a member without an API licence.
	Unlicensed = "Unlicensed"
	// wrongSecrets is how many bring a ban. WeCom does not publish its number.
	wrongSecrets = 10
)

// App is an application. It knows every member whose id does not start with "stranger".
type App struct {
	weixinsim.Issuer
	library

	received   map[string]history
	discarded  int
	checked    map[string]time.Time // by request, for the duplicate check
	sent       map[string]time.Time // by msgid
	recalled   []string
	badSecrets history
}

// StartApp starts an application.
func StartApp() *App {
	s := &App{received: map[string]history{}, checked: map[string]time.Time{}, sent: map[string]time.Time{}}
	s.server = &s.Server
	mux := http.NewServeMux()
	mux.Handle("GET /cgi-bin/gettoken", s.HandleLogin(time.Second, s.login))
	mux.Handle("GET /cgi-bin/agent/get", s.Handle(s.Authorized(describe)))
	mux.Handle("POST /cgi-bin/media/upload", s.Handle(s.Authorized(s.upload)))
	mux.Handle("POST /cgi-bin/message/send", s.HandleSend(45009, s.Authorized(s.send)))
	mux.Handle("POST /cgi-bin/message/recall", s.Handle(s.Authorized(s.recall)))
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (*App) Type() string { return "wecom-app" }

// Settings implements simulator.Provider.
func (s *App) Settings() map[string]any {
	return map[string]any{"base_url": s.URL, "corp_id": corpID, "secret": secret, "agent_id": agentID}
}

// Address has a capital, which WeCom's answers do not keep.
func (*App) Address(i int) string { return "Member" + strconv.Itoa(i) }

// Stranger implements simulator.Provider.
func (*App) Stranger() string { return "Stranger" }

// Options implements simulator.Provider.
func (*App) Options(_, _ string) map[string]any { return map[string]any{} }

// Set has no NoBalance, for which WeCom has no code.
func (s *App) Set(f simulator.Fault) bool { return f != simulator.NoBalance && s.Server.Set(f) }

// Discarded is how many messages were answered as sent and dropped: those past a
// member's limits, and those that the duplicate check caught.
func (s *App) Discarded() (n int) {
	s.Locked(func() { n = s.discarded })
	return n
}

// Recalled returns the ids of the messages that were taken back. They stay in Messages.
func (s *App) Recalled() (ids []string) {
	s.Locked(func() { ids = slices.Clone(s.recalled) })
	return ids
}

func (s *App) login(r *http.Request, _ []byte) weixinsim.Answer {
	switch query := r.URL.Query(); {
	case s.badSecrets.holds(wrongSecrets, time.Hour, s.Now()):
		return weixinsim.Refuse(45009, "api freq out of limit: this IP address is banned")
	case query.Get("corpid") != corpID:
		return weixinsim.Refuse(40013, "invalid corpid")
	case query.Get("corpsecret") != secret || s.Fault() == simulator.Revoked:
		s.badSecrets = s.badSecrets.add(s.Now())
		return weixinsim.Refuse(40001, "invalid credential %s", r.URL.RawQuery)
	}
	return weixinsim.OK()
}

func describe(r *http.Request, _ []byte) weixinsim.Answer {
	if r.URL.Query().Get("agentid") != strconv.Itoa(agentID) {
		return weixinsim.Refuse(301002, "not allow operate another agent with this accesstoken")
	}
	return weixinsim.OK()
}

func (s *App) send(_ *http.Request, body []byte) weixinsim.Answer {
	var m struct {
		message
		Members string `json:"touser"`
		AgentID int    `json:"agentid"`
		Check   int    `json:"enable_duplicate_check"`
		Seconds int    `json:"duplicate_check_interval"`
	}
	err := json.Unmarshal(body, &m)
	members := strings.Split(m.Members, "|")
	switch {
	case err != nil:
		return weixinsim.Refuse(40058, "invalid request: %v", err)
	case m.AgentID != agentID:
		return weixinsim.Refuse(40056, "invalid agentid")
	case m.Members == "":
		return weixinsim.Refuse(82001, "no recipient")
	case len(members) > 1000:
		return weixinsim.Refuse(40032, "invalid userid list size")
	}
	text, refusal := s.show(m.message, false)
	if refusal != nil {
		return refusal
	}
	valid, invalid, unlicensed := classify(members)
	answer := weixinsim.Refuse(81013, "user & party & tag all invalid")
	if len(valid) > 0 {
		taken := simulator.Message{Text: text, ID: "msg-" + s.Serial(), Raw: string(body)}
		if m.Check == 1 && s.repeats(taken.Raw, time.Duration(cmp.Or(m.Seconds, 1800))*time.Second) {
			s.discarded += len(valid)
		} else {
			s.deliver(taken, valid)
		}
		answer = weixinsim.OK()
		answer["msgid"] = taken.ID
	}
	answer["invaliduser"], answer["unlicenseduser"] = strings.Join(invalid, "|"), strings.Join(unlicensed, "|")
	return answer
}

func classify(members []string) (valid, invalid, unlicensed []string) {
	for _, member := range members {
		switch id := strings.ToLower(member); {
		case id == "" || strings.HasPrefix(id, "stranger"):
			invalid = append(invalid, id)
		case strings.EqualFold(id, Unlicensed):
			unlicensed = append(unlicensed, id)
		default:
			valid = append(valid, member)
		}
	}
	return valid, invalid, unlicensed
}

func (s *App) repeats(request string, window time.Duration) bool {
	if s.Now().Sub(s.checked[request]) < window {
		return true
	}
	s.checked[request] = s.Now()
	return false
}

func (s *App) deliver(m simulator.Message, members []string) {
	now := s.Now()
	s.sent[m.ID] = now
	for _, m.Address = range members {
		id := strings.ToLower(m.Address)
		if past := s.received[id]; past.holds(30, time.Minute, now) || past.holds(1000, time.Hour, now) {
			s.discarded++
		} else {
			s.received[id] = past.add(now)
			s.Take(m)
		}
	}
}

func (s *App) recall(_ *http.Request, body []byte) weixinsim.Answer {
	var m struct {
		ID string `json:"msgid"`
	}
	if json.Unmarshal(body, &m) != nil || s.sent[m.ID].IsZero() {
		return weixinsim.Refuse(40058, "invalid msgid")
	}
	if s.Now().Sub(s.sent[m.ID]) > 24*time.Hour {
		return weixinsim.Refuse(42052, "msgid expired")
	}
	s.recalled = append(s.recalled, m.ID)
	return weixinsim.OK()
}

// history is the times of the last thousand events, oldest first.
type history []time.Time

func (h history) add(now time.Time) history { return append(h[max(0, len(h)-999):], now) }

// holds reports whether n of them fell in the last span.
func (h history) holds(n int, span time.Duration, now time.Time) bool {
	return len(h) >= n && now.Sub(h[len(h)-n]) < span
}
