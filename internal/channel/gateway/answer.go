package gateway

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxCode      = 64
	maxRequestID = 128
	// otherCodes is the key of errors that stands for the codes that it does not list.
	otherCodes = "*"
)

type answerSettings struct {
	Success       successSettings         `json:"success" required:"true"`
	CodePath      path                    `json:"code_path,omitempty"`
	MessagePath   path                    `json:"message_path,omitempty"`
	RequestIDPath path                    `json:"request_id_path,omitempty"`
	Errors        map[string]errorSetting `json:"errors,omitempty"`
}

type successSettings struct {
	Statuses []int         `json:"statuses,omitempty"`
	Path     path          `json:"path,omitempty"`
	Values   []input.Value `json:"values,omitempty"`
}

type errorSetting struct {
	Class string `json:"class"`
	After string `json:"after,omitempty"`
}

var classes = map[string]channel.Cause{
	"rejected": channel.Explain(channel.Rejected,
		"The gateway refuses this message for good.", "Read the gateway's message in the attempt, correct the address or request, and replay or send anew.",
		"网关拒绝了这条消息。", "请查看发送记录中的网关提示，更正地址或请求后重发。"),
	"unfit": channel.Explain(channel.Unfit,
		"The gateway cannot send this message.", "Read the gateway's message in the attempt, and replay once that is mended or through another provider.",
		"网关无法发送这条消息。", "请查看发送记录中的网关提示，处理后重发，或改用其他服务商。"),
	"retry":     channel.ProviderBusy,
	"later":     channel.PersonLimit,
	"throttled": channel.TooFast,
	"blocked": channel.Explain(channel.Blocked,
		"The gateway takes nothing until its credentials, settings or balance are mended.", "Read the gateway's message in the attempt. Once that is mended, waiting targets go by themselves.",
		"网关因密钥、配置或余额问题暂不受理消息。", "请按发送记录中的网关提示处理，等待中的消息随后会自动发出。"),
	"doubtful": channel.ProviderFault,
}

// answers judges what the gateway says.
type answers struct {
	answerSettings
	successes []string
	codes     channel.Codes
	secrets   []string
}

func newAnswers(s answerSettings, secrets []string) (*answers, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	a := &answers{answerSettings: s, codes: channel.Codes{}, secrets: secrets}
	a.CodePath = cmp.Or(s.CodePath, s.Success.Path)
	for _, value := range s.Success.Values {
		text := scalar(jsontext.Value(value))
		if text == "" {
			return nil, fault.Field("success.values", "invalid_value", "must hold numbers, true, false or strings that are not empty")
		}
		a.successes = append(a.successes, text)
	}
	for code, e := range s.Errors {
		field, cause := "errors."+input.Excerpt(code), classes[e.Class]
		err := fault.First(input.Required(field, code), input.Text(field, code, maxCode),
			input.Required(field+".class", e.Class), input.OneOf(field+".class", e.Class, slices.Sorted(maps.Keys(classes))...))
		if err == nil && e.After != "" {
			cause.After, err = duration(field+".after", e.After)
		}
		if err != nil {
			return nil, err
		}
		if slices.Contains(a.successes, code) && a.CodePath == s.Success.Path {
			return nil, fault.Field(field, "invalid_value", "is also one of success.values")
		}
		a.codes[code] = cause
	}
	return a, nil
}

func (s answerSettings) check() error {
	switch success := s.Success; {
	case success.Path == "" && len(success.Values) > 0:
		return input.Required("success.path", success.Path)
	case success.Path != "" && len(success.Values) == 0:
		return input.Required("success.values", "")
	case success.Path == "" && len(success.Statuses) == 0:
		return fault.Field("success", "required", "must give a path and its values, or statuses, or both")
	}
	for _, status := range s.Success.Statuses {
		if err := input.Range("success.statuses", status, 200, 499); err != nil {
			return err
		}
	}
	return fault.First(s.Success.Path.check("success.path"), s.CodePath.check("code_path"),
		s.MessagePath.check("message_path"), s.RequestIDPath.check("request_id_path"))
}

// Explain returns what a code that this provider's settings list means.
func (a *answers) Explain(code string) (channel.Cause, bool) {
	cause, known := a.codes[code]
	return cause, known
}

func (a *answers) judge(r channel.Response) channel.Verdict {
	// PHP passes on the byte order mark of a source file.
	r.Body = bytes.TrimPrefix(r.Body, []byte("\ufeff"))
	expected := slices.Contains(a.Success.Statuses, r.Status) || len(a.Success.Statuses) == 0 && r.Status/100 == 2
	outcome := a.Success.Path.find(r.Body)
	saysSent := slices.Contains(a.successes, outcome)

	var v channel.Verdict
	switch {
	case expected && (saysSent || a.Success.Path == ""):
		v.Class = channel.Accepted
	case saysSent:
		v = channel.Common.Verdict(channel.CodeBadReply, "the body says success, with the status "+strconv.Itoa(r.Status))
	default:
		v = a.failure(r, outcome)
	}
	v.RequestID = a.storable(a.RequestIDPath.find(r.Body), maxRequestID)
	return v
}

// failure goes by the gateway's code if the settings list it, and otherwise by the status.
func (a *answers) failure(r channel.Response, outcome string) channel.Verdict {
	code, message := cmp.Or(a.CodePath.find(r.Body), outcome), a.MessagePath.find(r.Body)
	cause, known := a.codes[code]
	// Without the outcome, a 2xx does not prove that nothing was sent.
	if !known && r.Status/100 == 2 && outcome != "" {
		cause, known = cmp.Or(a.codes[otherCodes], classes["unfit"]), true
	}
	v := cause.Verdict(a.storable(code, maxCode), message)
	if !known {
		v = r.Unexpected()
		status := "http_" + strconv.Itoa(r.Status)
		if cause, known = a.codes[status]; known {
			v = cause.Verdict(status, v.Message)
		}
		v.Message = strings.Join([]string{v.Message, code, message}, " ")
	}
	v.After = cmp.Or(r.RetryAfter(), v.After)
	v.Message = channel.Redact(v.Message, a.secrets...)
	return v
}

// storable makes a code or an id fit to keep. channel.Redact would take its digits
// for a phone number.
func (a *answers) storable(text string, most int) string {
	const minSecret = 8 // a shorter value, such as an application's name, may be part of an honest id
	for _, secret := range a.secrets {
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return channel.Cut(strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", "")), " "), most)
}

// path leads into JSON by names and indexes, as in result.0.code.
type path string

func (p path) check(field string) error {
	if p != "" && (slices.Contains(strings.Split(string(p), "."), "") || strings.ContainsAny(string(p), "[]") || p[0] == '$' || p[0] == '/') {
		return fault.Field(field, "invalid_value", "must be names and indexes joined by dots, such as result.0.code")
	}
	return nil
}

var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// find returns the scalar at the path, or "" if there is none or body is not JSON.
func (p path) find(body jsontext.Value) string {
	if p == "" {
		return ""
	}
	for step := range strings.SplitSeq(string(p), ".") {
		var object map[string]jsontext.Value
		var array []jsontext.Value
		i, err := strconv.Atoi(step)
		switch {
		case json.Unmarshal(body, &object, lenient) == nil:
			body = object[step]
		case err == nil && json.Unmarshal(body, &array, lenient) == nil && i >= 0 && i < len(array):
			body = array[i]
		default:
			return ""
		}
	}
	return scalar(body)
}

// scalar returns a string, number or boolean as text, so that 0 and "0" are one code.
func scalar(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // it mends invalid UTF-8 as it reports it
		return string(text)
	case '0', 't', 'f':
		return string(value)
	default:
		return ""
	}
}
