// Package wechatofficialsim simulates the template messages of a WeChat Official Account.
package wechatofficialsim

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/weixinsim"
)

const (
	appID  = "wx0123456789abcdef"
	secret = "hush0official0secret000000000001"
	token  = "hushCallbackToken"
	aesKey = "hushEncodingKey0123456789abcdefghijklmnopqr"

	// Template is the account's one template. It takes any keys, each under its type's rule.
	Template = "tpl-order"
)

// Simulator is an account, which every openid but Stranger follows.
type Simulator struct {
	weixinsim.Issuer

	firsts      map[[2]string]first // by openid and client_msg_id
	bareRepeats bool
}

type first struct {
	id string
	at time.Time
}

// Start starts an account.
func Start() *Simulator {
	s := &Simulator{firsts: map[[2]string]first{}}
	mux := http.NewServeMux()
	mux.Handle("/cgi-bin/stable_token", s.HandleLogin(5*time.Minute, s.login))
	mux.Handle("POST /cgi-bin/message/template/send", s.HandleSend(45011, s.Authorized(s.send)))
	s.Start(mux)
	return s
}

// Type implements simulator.Provider.
func (*Simulator) Type() string { return "wechat-official" }

// Settings include those for receipts.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{"base_url": s.URL, "app_id": appID, "secret": secret, "token": token, "encoding_aes_key": aesKey}
}

// Address implements simulator.Provider.
func (*Simulator) Address(i int) string { return fmt.Sprintf("oFollower_%018d", i) }

// Stranger does not follow the account.
func (*Simulator) Stranger() string { return "oStranger_000000000000000000" }

// Options puts text in a value that holds 20 characters.
func (*Simulator) Options(name, text string) map[string]any {
	return map[string]any{"wechat": map[string]any{"templates": map[string]any{name: Template}, "params": map[string]any{"thing1": text}}}
}

// BareRepeats answers a dropped repeat without a msgid, in place of the first
// one's. WeChat does not document which it does.
func (s *Simulator) BareRepeats() { s.Locked(func() { s.bareRepeats = true }) }

func (s *Simulator) login(r *http.Request, body []byte) weixinsim.Answer {
	var l struct {
		Grant  string `json:"grant_type"`
		AppID  string `json:"appid"`
		Secret string `json:"secret"`
		Force  bool   `json:"force_refresh"`
	}
	switch {
	case r.Method != http.MethodPost:
		return weixinsim.Refuse(43002, "require POST method")
	case json.Unmarshal(body, &l) != nil:
		return weixinsim.Refuse(47001, "data format error")
	case l.Grant != "client_credential":
		return weixinsim.Refuse(40002, "invalid grant_type")
	case l.AppID != appID:
		return weixinsim.Refuse(40013, "invalid appid")
	case l.Secret != secret || s.Fault() == simulator.Revoked:
		return weixinsim.Refuse(40125, "invalid appsecret %s", l.Secret)
	case l.Force:
		// As once the day's twenty are spent, so that nothing comes to rely on it.
		return weixinsim.Refuse(45009, "reach max api daily quota limit")
	}
	return weixinsim.Answer{}
}

var (
	typedKey = regexp.MustCompile(`^([a-z_]+)\d+$`)
	limits   = map[string]int{"car_number": 8, "character_string": 32, "const": 20, "phone_number": 17, "phrase": 5, "thing": 20}
)

func fits(key, value string) bool {
	if match := typedKey.FindStringSubmatch(key); match != nil && limits[match[1]] > 0 && utf8.RuneCountInString(value) > limits[match[1]] {
		return false
	}
	return value != "" && !strings.Contains(value, "\n")
}

func (s *Simulator) send(_ *http.Request, body []byte) weixinsim.Answer {
	var m struct {
		OpenID   string `json:"touser"`
		Template string `json:"template_id"`
		ClientID string `json:"client_msg_id"`
		Data     map[string]struct {
			Value string `json:"value"`
		} `json:"data"`
	}
	switch {
	case s.Fault() == simulator.NoBalance:
		return weixinsim.Refuse(45009, "reach max api daily quota limit")
	case json.Unmarshal(body, &m) != nil || len(m.Data) == 0:
		return weixinsim.Refuse(47001, "data format error")
	case !strings.HasPrefix(m.OpenID, "o"):
		return weixinsim.Refuse(40003, "invalid openid")
	case m.OpenID == s.Stranger():
		return weixinsim.Refuse(43004, "require subscribe")
	case m.Template != Template:
		return weixinsim.Refuse(40037, "invalid template_id")
	}
	var values []string
	for _, key := range slices.Sorted(maps.Keys(m.Data)) {
		if !fits(key, m.Data[key].Value) {
			return weixinsim.Refuse(47003, "argument invalid! data.%s.value invalid", key)
		}
		values = append(values, m.Data[key].Value)
	}
	key, answer := [2]string{m.OpenID, m.ClientID}, weixinsim.OK()
	if m.ClientID == "" || s.Now().Sub(s.firsts[key].at) >= 10*time.Minute {
		s.firsts[key] = first{s.Serial(), s.Now()}
		s.Take(simulator.Message{Address: m.OpenID, Text: strings.Join(values, "|"), ID: s.firsts[key].id, Raw: string(body)})
	} else if s.bareRepeats {
		return answer
	}
	answer["msgid"] = jsontext.Value(s.firsts[key].id)
	return answer
}
