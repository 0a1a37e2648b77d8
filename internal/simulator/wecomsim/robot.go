package wecomsim

import (
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/weixinsim"
)

const robotKey = "hush0000-0000-4000-8000-000000000001"

// Robot is a group chat's robot. It refuses the text "refuse me" as spam.
type Robot struct {
	weixinsim.Server
	library

	posted    history
	mentioned []string
}

// StartRobot starts a robot.
func StartRobot() *Robot {
	s := &Robot{}
	s.server = &s.Server
	mux := http.NewServeMux()
	mux.Handle("POST /cgi-bin/webhook/send", s.HandleSend(45009, s.keyed(s.send)))
	mux.Handle("POST /cgi-bin/webhook/upload_media", s.Handle(s.keyed(s.upload)))
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (*Robot) Type() string { return "wecom-robot" }

// Settings implements simulator.Provider.
func (s *Robot) Settings() map[string]any { return map[string]any{"base_url": s.URL, "key": robotKey} }

// Address is empty: a robot has none.
func (*Robot) Address(int) string { return "" }

// Stranger is empty too.
func (*Robot) Stranger() string { return "" }

// Options names the robot, as a request must.
func (*Robot) Options(name, _ string) map[string]any {
	return map[string]any{"wechat": map[string]any{"provider": name}}
}

// Set has no NoBalance, for which WeCom has no code.
func (s *Robot) Set(f simulator.Fault) bool { return f != simulator.NoBalance && s.Server.Set(f) }

// Mentioned returns everybody who has been mentioned, by a list or in a text, in order.
func (s *Robot) Mentioned() (ids []string) {
	s.Locked(func() { ids = slices.Clone(s.mentioned) })
	return ids
}

func (s *Robot) keyed(h weixinsim.Handler) weixinsim.Handler {
	return func(r *http.Request, body []byte) weixinsim.Answer {
		if r.URL.Query().Get("key") != robotKey || s.Fault() == simulator.Revoked {
			return weixinsim.Refuse(93000, "invalid webhook url %s", r.URL)
		}
		return h(r, body)
	}
}

func (s *Robot) send(_ *http.Request, body []byte) weixinsim.Answer {
	var m message
	if err := json.Unmarshal(body, &m); err != nil {
		return weixinsim.Refuse(40058, "invalid request: %v", err)
	}
	text, refusal := s.show(m, true)
	switch {
	case refusal != nil:
		return refusal
	case text == "refuse me":
		return weixinsim.Refuse(40201, "blocked as spam")
	case s.posted.holds(20, time.Minute, s.Now()):
		return weixinsim.Refuse(45009, "api freq out of limit")
	}
	s.posted = s.posted.add(s.Now())
	s.mentioned = append(s.mentioned, m.Text.Mentions...)
	for _, match := range mention.FindAllStringSubmatch(m.Text.Content+m.Markdown.Content, -1) {
		s.mentioned = append(s.mentioned, match[1])
	}
	s.Take(simulator.Message{Text: text, Raw: string(body)})
	return weixinsim.OK()
}
