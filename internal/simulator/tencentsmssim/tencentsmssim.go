// Package tencentsmssim simulates Tencent Cloud SMS: SendSms,
// PullSmsSendStatusByPhoneNumber and receipts. Every template whose id is a number
// is approved, with any count of values.
package tencentsmssim

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/script"
)

const (
	// ReceiptToken is the receipt_token among Settings.
	ReceiptToken = "hush-tencent-receipts" //nolint:gosec // opens nothing but a test's server
	// CarrierCode is the code of every message that is reported as not delivered.
	CarrierCode = "MX:0003"

	keyID    = "AKIDsimulated"
	secret   = "hush-tencent-key" //nolint:gosec // opens nothing but this simulator
	appID    = "1400000001"
	signName = "配件中心"
)

var (
	mainland = regexp.MustCompile(`^(?:\+86|0086|86)?(\d{11})$`)
	mobile   = regexp.MustCompile(`^\+(?:861[3-9]\d{9}|(?:[1-79]\d|8[0-57-9])\d{5,13})$`)
	template = regexp.MustCompile(`^\d+$`)
)

// Simulator is one SMS application. The code of FailNext is given for the request as a whole.
type Simulator struct {
	simulator.Server
	script.Script

	mu          sync.Mutex
	contexts    map[string]string // by SerialNo
	sent        map[string]int    // by number
	reports     map[string][]report
	perNumber   int
	hideContext bool
}

// Start serves on loopback until Close.
func Start() *Simulator {
	s := &Simulator{contexts: map[string]string{}, sent: map[string]int{}, reports: map[string][]report{}}
	sending := s.Sending(s.serve)
	s.Start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-TC-Action") == "SendSms" {
			sending(w, r)
		} else {
			s.serve(w, r)
		}
	}))
	return s
}

// Type implements simulator.Provider.
func (s *Simulator) Type() string { return "tencent-sms" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	return map[string]any{
		"base_url": s.URL, "secret_id": keyID, "secret_key": secret, "sdk_app_id": appID,
		"sign_name": signName, "region": "ap-guangzhou", "receipt_token": ReceiptToken,
	}
}

// Address implements simulator.Provider.
func (s *Simulator) Address(i int) string { return fmt.Sprintf("+86138%08d", i) }

// Stranger implements simulator.Provider.
func (s *Simulator) Stranger() string { return "+8610000000000" }

// Options implements simulator.Provider.
func (s *Simulator) Options(name, text string) map[string]any {
	return map[string]any{"sms": map[string]any{"templates": map[string]any{name: "100200"}, "params": map[string]any{"text": text}}}
}

// LimitPerNumber lets each number have n messages, as its daily limit. Zero, the
// default, is an enterprise's account with its limits lifted.
func (s *Simulator) LimitPerNumber(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.perNumber = n
}

type answer map[string]any

func refusal(code, message string) answer {
	return answer{"Error": answer{"Code": code, "Message": message}}
}

// request has the members of both actions.
type request struct {
	AppID                                 string `json:"SmsSdkAppId"`
	TemplateID                            string `json:"TemplateId"`
	PhoneNumberSet, TemplateParamSet      []string
	SignName, SessionContext, PhoneNumber string
	BeginTime, EndTime, Offset, Limit     int64
}

func (s *Simulator) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // one that is cut short fails its signature
	var q request
	a := s.authenticate(r, body)
	switch action := r.Header.Get("X-TC-Action"); {
	case a != nil:
	case json.Unmarshal(body, &q, json.RejectUnknownMembers(true)) != nil:
		a = refusal("FailedOperation.JsonParseFail", "the body cannot be parsed")
	case q.AppID != appID:
		a = refusal("UnauthorizedOperation.SmsSdkAppIdVerifyFail", "no such application")
	case action == "SendSms":
		a = s.send(q, string(body))
	case action == "PullSmsSendStatusByPhoneNumber":
		a = s.pull(q)
	default:
		a = refusal("InvalidAction", "no such action")
	}
	a["RequestId"] = "req-" + s.Serial()
	script.Answer(w, http.StatusOK, answer{"Response": a})
}

func (s *Simulator) send(q request, raw string) answer {
	numbers, home := make([]string, len(q.PhoneNumberSet)), 0
	for i, number := range q.PhoneNumberSet {
		if numbers[i] = mainland.ReplaceAllString(number, "+86$1"); strings.HasPrefix(numbers[i], "+86") {
			home++
		}
	}
	text := strings.Join(q.TemplateParamSet, "|")
	switch code, fault := s.NextSend(), s.Fault(); {
	case code != "":
		return refusal(code, "as scripted")
	case fault == simulator.Throttle:
		return refusal("RequestLimitExceeded", "too many requests")
	case fault == simulator.NoBalance:
		return refusal("FailedOperation.InsufficientBalanceInSmsPackage", "the package is used up")
	case len(numbers) == 0:
		return refusal("MissingParameter.EmptyPhoneNumberSet", "no numbers")
	case len(numbers) > 200:
		return refusal("LimitExceeded.PhoneNumberCountLimit", "more than 200 numbers")
	case home != 0 && home != len(numbers):
		return refusal("UnsupportedOperation.ContainDomesticAndInternationalPhoneNumber", "mixed numbers")
	case len(q.SessionContext) >= 512:
		return refusal("InvalidParameter", "SessionContext is too long")
	case home != 0 && q.SignName != signName:
		return refusal("FailedOperation.SignatureIncorrectOrUnapproved", "no such sign")
	case !template.MatchString(q.TemplateID):
		return refusal("FailedOperation.TemplateIncorrectOrUnapproved", "no such template")
	case strings.Contains(text, "://"):
		return refusal("InvalidParameterValue.ProhibitedUseUrlInTemplateParameter", "a value holds a URL")
	}
	slices.Sort(numbers)
	var rows []answer
	for _, number := range slices.Compact(numbers) {
		serial, code := s.admit(number, q.SessionContext)
		if serial != "" {
			s.Take(simulator.Message{Address: number, Text: text, ID: serial, Raw: raw})
		}
		rows = append(rows, answer{"PhoneNumber": number, "SerialNo": serial, "Code": code, "Message": code, "Fee": min(1, len(serial)), "SessionContext": q.SessionContext})
	}
	slices.Reverse(rows) // no order is promised
	return answer{"SendStatusSet": rows}
}

func (s *Simulator) admit(number, context string) (serial, code string) {
	if !mobile.MatchString(number) {
		return "", "InvalidParameterValue.IncorrectPhoneNumber"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.perNumber > 0 && s.sent[number] >= s.perNumber {
		return "", "LimitExceeded.PhoneNumberDailyLimit"
	}
	serial = "5000:" + s.Serial()
	s.sent[number]++
	s.contexts[serial] = context
	return serial, "Ok"
}
