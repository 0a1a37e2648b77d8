// Package aliyunsim simulates Aliyun SMS: SendSms, QuerySendDetails and SmsReport.
// Every template whose code starts with SMS_ is approved, with any variables, unless
// SetApproved says otherwise.
package aliyunsim

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/script"
)

const (
	// ReceiptToken is the receipt_token among Settings.
	ReceiptToken = "hush-aliyun-receipts" //nolint:gosec // opens nothing but a test's server
	// CarrierCode is the code of every message that is reported as not delivered.
	CarrierCode = "MOBILE_NOT_ON_SERVICE"

	keyID    = "LTAIsimulated"
	secret   = "hush-aliyun-key" //nolint:gosec // opens nothing but this simulator
	signName = "配件中心"
	stranger = "+8610000000000"
)

var (
	mainland = regexp.MustCompile(`^(?:\+86|0086|86)?(1[3-9]\d{9})$`)
	// abroad leaves out the mainland's code, and a 1 that no North American area code follows.
	abroad = regexp.MustCompile(`^(?:1[2-9]|[2-79]\d|8[0-57-9])\d{5,13}$`)
)

// Simulator is one Aliyun account.
type Simulator struct {
	simulator.Server
	script.Script

	mu        sync.Mutex
	nonces    map[string]bool
	days      map[numberDay][]*record
	records   map[simulator.Message]*record
	perNumber int
	date      time.Time
	withheld  sync.Map // template codes
}

// Start serves on loopback until Close.
func Start() *Simulator {
	s := &Simulator{nonces: map[string]bool{}, days: map[numberDay][]*record{}, records: map[simulator.Message]*record{}}
	actions := map[string]http.HandlerFunc{"SendSms": s.Sending(s.serve(s.send)), "QuerySendDetails": s.serve(s.query)}
	s.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if action, ok := actions[r.Header.Get("x-acs-action")]; ok && r.URL.Path == "/" {
			action(w, r)
			return
		}
		s.write(w, refusal("InvalidAction.NotFound", "Specified api is not found."))
	}))
	return s
}

// Type implements simulator.Provider.
func (s *Simulator) Type() string { return "aliyun-sms" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{"base_url": s.URL, "access_key_id": keyID, "access_key_secret": secret, "sign_name": signName, "receipt_token": ReceiptToken}
}

// Address implements simulator.Provider.
func (s *Simulator) Address(i int) string { return fmt.Sprintf("+86138%08d", i) }

// Stranger implements simulator.Provider.
func (s *Simulator) Stranger() string { return stranger }

// Options implements simulator.Provider.
func (s *Simulator) Options(name, text string) map[string]any {
	return map[string]any{"sms": map[string]any{"templates": map[string]any{name: "SMS_100"}, "params": map[string]any{"text": text}}}
}

// LimitPerNumber lets each number have n messages a day. Zero, the default, is any number of them.
func (s *Simulator) LimitPerNumber(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.perNumber = n
}

// SetApproved withdraws a template's approval, or gives it back.
func (s *Simulator) SetApproved(template string, approved bool) {
	s.withheld.Store(template, !approved)
}

func (s *Simulator) approved(template string) bool {
	withheld, _ := s.withheld.Load(template)
	return strings.HasPrefix(template, "SMS_") && withheld != true
}

// DateAs records the sends that follow as made at t; the zero time is the clock's.
func (s *Simulator) DateAs(t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.date = t
}

type answer map[string]any

func refusal(code, message string) answer { return answer{"Code": code, "Message": message} }

func (s *Simulator) serve(action func(url.Values) answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		a := s.authenticate(r)
		if a == nil {
			a = action(r.URL.Query())
		}
		s.write(w, a)
	}
}

// write gives the gateway's errors a status, and the service's none.
func (s *Simulator) write(w http.ResponseWriter, a answer) {
	status := http.StatusBadRequest
	switch code, _ := a["Code"].(string); {
	case code == "OK", strings.HasPrefix(code, "isv."), strings.HasPrefix(code, "isp."):
		status = http.StatusOK
	case strings.HasSuffix(code, ".NotFound"):
		status = http.StatusNotFound
	}
	a["RequestId"] = "req-" + s.Serial()
	script.Answer(w, status, a)
}

func (s *Simulator) send(query url.Values) answer {
	text, wellFormed := values(query.Get("TemplateParam"))
	numbers := strings.Split(query.Get("PhoneNumbers"), ",")
	switch code, fault := s.NextSend(), s.Fault(); {
	case code != "":
		return refusal(code, "as scripted")
	case fault == simulator.Throttle:
		return refusal("Throttling.User", "Request was denied due to user flow control.")
	case fault == simulator.NoBalance:
		return refusal("isv.AMOUNT_NOT_ENOUGH", "账户余额不足")
	case query.Get("SignName") != signName:
		return refusal("isv.SMS_SIGNATURE_ILLEGAL", "该账号下找不到对应签名")
	case !s.approved(query.Get("TemplateCode")):
		return refusal("isv.SMS_TEMPLATE_ILLEGAL", "该账号下找不到对应模板")
	case !wellFormed:
		return refusal("isv.INVALID_JSON_PARAM", "JSON参数不合法，只接受字符串值")
	case strings.Contains(text, "://"):
		return refusal("isv.PARAM_NOT_SUPPORT_URL", "变量不支持URL")
	case len(numbers) > 1000:
		return refusal("isv.MOBILE_COUNT_OVER_LIMIT", "手机号码数量超过限制")
	}
	for i, number := range numbers {
		if numbers[i] = normal(number); numbers[i] == "" {
			return refusal("isv.MOBILE_NUMBER_ILLEGAL", number+" invalid mobile number")
		}
	}
	bizID, taken := s.Serial()+"^0", false
	for _, number := range numbers {
		m := simulator.Message{Address: number, Text: text, ID: cmp.Or(query.Get("OutId"), bizID), Raw: query.Encode()}
		if s.record(m, &record{number: number, outID: query.Get("OutId"), bizID: bizID}) {
			s.Take(m)
			taken = true
		}
	}
	if !taken {
		return refusal(codeLimit, "触发号码天级流控")
	}
	return answer{"Code": "OK", "Message": "OK", "BizId": bizID}
}

// normal returns a number in E.164, or "".
func normal(number string) string {
	if match := mainland.FindStringSubmatch(number); match != nil {
		return "+86" + match[1]
	}
	if abroad.MatchString(number) {
		return "+" + number
	}
	return ""
}

// values joins the values of TemplateParam, which must be an object of strings.
func values(param string) (text string, ok bool) {
	if param == "" {
		return "", true
	}
	var all []string
	dec := jsontext.NewDecoder(strings.NewReader(param))
	for token, err := dec.ReadToken(); token.Kind() != '}'; token, err = dec.ReadToken() {
		switch kind, n := dec.StackIndex(dec.StackDepth()); {
		case err != nil, kind != '{', dec.StackDepth() != 1, n > 0 && token.Kind() != '"':
			return "", false
		case n > 0 && n%2 == 0:
			all = append(all, token.String())
		}
	}
	return strings.Join(all, "|"), true
}
