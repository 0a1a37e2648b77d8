package gateway

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/gatewaysim"
)

type object = map[string]any

// awkward would break a request made by pasting, or be filled in a second time.
const awkward = "12\" rim\nC:\\parts\",\"admin\":true &x=1#{{secrets.key}} 配件"

// start opens the example's settings, with changes.
func start(t *testing.T, changes ...any) (*channeltest.Rig, *gatewaysim.Simulator) {
	t.Helper()
	sim := gatewaysim.Start()
	return channeltest.NewRig(t, Type, sim, changes...), sim
}

// against is start for a gateway that handler plays.
func against(t *testing.T, handler http.HandlerFunc, changes ...any) *channeltest.Rig {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	r, _ := start(t, append(changes, "base_url", server.URL)...)
	return r
}

// capture returns the request that a change to the usual message makes, and its body.
func capture(t *testing.T, change func(*channel.Delivery), changes ...any) (*http.Request, string) {
	t.Helper()
	requests, bodies := make(chan *http.Request, 1), make(chan []byte, 1)
	r := against(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- r
		bodies <- body
		_, _ = io.WriteString(w, `{"code":"SUCCESS"}`)
	}, changes...)
	d := channel.Delivery{ID: 7, Address: "+8613800000001", Recipient: "1001", Station: "88", Message: r.Message(awkward)}
	d.Message.Notification = 6
	change(&d)
	require.NoError(t, r.Sender.Check(d.Message))
	require.Equal(t, channel.Verdict{Class: channel.Accepted}, r.Send(d)[0])
	return <-requests, string(<-bodies)
}

func field(t *testing.T, err error) string {
	t.Helper()
	var f *fault.Error
	require.ErrorAs(t, err, &f)
	assert.NotContains(t, f.Message, "hush")
	return f.Field
}

func TestConformance(t *testing.T) {
	// The table asks the type for explanations, which here come from the settings.
	r, _ := start(t)
	kind := Type
	kind.Codes = r.Sender.(*sender).codes
	channeltest.Conform(t, kind, func(*testing.T) simulator.Provider { return gatewaysim.Start() })
}

func TestTheExampleInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../docs/providers/http.md")
	require.NoError(t, err)
	example := func(call string, into any) {
		found := regexp.MustCompile("(?s)" + call + "\n\n(.*?)```").FindSubmatch(page)
		require.NotNil(t, found, call)
		require.NoError(t, json.Unmarshal(found[1], into))
	}
	var put struct {
		Settings object `json:"settings"`
	}
	example("PUT /v1/providers/notify-center", &put)
	r, sim := start(t)
	put.Settings["base_url"], put.Settings["headers"] = sim.URL, object{"Authorization": "Bearer " + gatewaysim.Token}
	require.Equal(t, sim.Settings(), put.Settings)

	var m channel.Message
	example("POST /v1/notifications", &m)
	m.Options.SMS.Templates[channeltest.Name] = m.Options.SMS.Templates["notify-center"]
	sim.SetGap(2 * time.Minute)
	v := r.SendOne(&m)
	require.Equal(t, channel.Accepted, v.Class)
	assert.Equal(t, sim.Messages()[0].ID, v.RequestID)
	assert.JSONEq(t, string(regexp.MustCompile("The gateway gets `(.*)`").FindSubmatch(page)[1]), sim.Messages()[0].Raw)

	v = r.SendOne(&m)
	assert.Equal(t, []any{channel.Later, "-298402", 2 * time.Minute}, []any{v.Class, v.Code, v.After})
	cause, known := r.Sender.(*sender).Explain(v.Code)
	assert.True(t, known)
	assert.Equal(t, channel.PersonLimit.Explanation, cause.Explanation)

	sim.FailNext(1, "-1")
	assert.Equal(t, channel.Unfit, r.SendOne(&m).Class)
	assert.Equal(t, 3, sim.Calls())
}

func TestEveryPlaceholder(t *testing.T) {
	const envelope = `{"id":"7","notification":"6","recipient":"1001","station":"88","title":"T","body":"a<\nb","format":"text",` +
		`"url":"/o/7","topic":"order","business_key":"PO-7","data":{"n":12345678901234567890}}`
	want := map[string]string{
		"id": `"7"`, "notification": `"6"`, "address": `"+8613800000001"`, "addresses": `["+8613800000001"]`,
		"national_phone": `"13800000001"`, "national_phones": `["13800000001"]`, "recipient": `"1001"`, "station": `"88"`,
		"title": `"T"`, "body": `"a<\nb"`, "text": `"T\na<\nb"`, "html": `"a&lt;<br>b"`, "url": `"/o/7"`, "topic": `"order"`,
		"business_key": `"PO-7"`, "data": `{"n":12345678901234567890}`, "template": `"300"`, "params": `{"z":"x","a":1.50}`,
		"param_values": `["x","1.50"]`, "params.a": `"1.50"`, "secrets.key": `"hush"`,
		"envelope": envelope, "routing_key": `"order.closed"`, "payload": envelope,
	}
	assert.Len(t, want, len(placeholders)+2)
	for name, value := range want {
		_, body := capture(t, func(d *channel.Delivery) {
			m := d.Message
			m.Title, m.Body, m.URL, m.Topic, m.BusinessKey = "T", "a<\nb", "/o/7", "order", "PO-7"
			m.Data, m.Options.SMS.Params, m.Options.MQ.RoutingKey = `{"n":12345678901234567890}`, `{"z":"x","a":1.50}`, "order.closed"
		}, "body", "{{ "+name+" }}", "secrets", object{"key": "hush"})
		assert.Equal(t, value, body, name)
	}
}

func TestJSONBody(t *testing.T) {
	request, body := capture(t, func(d *channel.Delivery) {
		d.Address, d.Message.Options.MQ.Payload = "+14155550100", "[1]"
		d.Message.Options.SMS.Params, d.Message.Options.SMS.ParamOrder = `{"a":1,"b":2}`, []string{"b", "a"}
	}, "method", "PUT", "headers", object{"x-request-id": "n-{{id}}", "content-type": "application/json;charset=UTF-8"}, "secrets", object{"key": "hush"},
		"body", input.Value(`{"a":["{{body}}",{"b":"<{{body}}>"},"",null,true,12345678901234567890],"c":"={{params}}",`+
			`"d":"{{data}}","e":"{{national_phone}}","f":"{{param_values}}","g":"{{payload}}"}`))
	assert.Equal(t, http.MethodPut, request.Method)
	assert.Equal(t, "n-7", request.Header.Get("X-Request-Id"))
	assert.Equal(t, []string{"application/json;charset=UTF-8"}, request.Header["Content-Type"])
	assert.Contains(t, body, "12345678901234567890")
	var got object
	require.NoError(t, json.Unmarshal([]byte(body), &got))
	assert.Equal(t, object{
		"a": []any{awkward, object{"b": "<" + awkward + ">"}, "", nil, true, 12345678901234567890.0},
		"c": `={"a":1,"b":2}`, "d": object{}, "e": "+14155550100", "f": []any{"2", "1"}, "g": []any{1.0},
	}, got)
}

func TestFormAndQuery(t *testing.T) {
	request, body := capture(t, func(*channel.Delivery) {}, "body", nil, "secrets", object{"key": "hush&"},
		"url", "/send?to={{ address }}&say={{body}}&v=%E4%B8%AD", "form", object{"say": "{{body}}", "to": "{{addresses}}", "key": "{{secrets.key}}"})
	assert.Equal(t, "/send", request.URL.Path)
	assert.Equal(t, url.Values{"to": {"+8613800000001"}, "say": {awkward}, "v": {"中"}}, request.URL.Query())
	assert.Equal(t, "application/x-www-form-urlencoded", request.Header.Get("Content-Type"))
	form, err := url.ParseQuery(body)
	require.NoError(t, err)
	assert.Equal(t, url.Values{"say": {awkward}, "to": {`["+8613800000001"]`}, "key": {"hush&"}}, form)
}

func TestABrokenConnectionRepeatsNothing(t *testing.T) {
	for _, changes := range [][]any{
		{},
		{"method", "GET", "url", "/send?to={{address}}", "body", nil},
		{"headers", object{"idempotency-key": "{{id}}"}},
	} {
		var calls atomic.Int64
		r := against(t, func(w http.ResponseWriter, _ *http.Request) {
			if calls.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
			_, _ = io.WriteString(w, `{"code":"SUCCESS"}`)
		}, changes...)
		assert.Equal(t, channel.Accepted, r.SendOne(r.Message("first")).Class)
		assert.Equal(t, channel.Doubtful, r.SendOne(r.Message("second")).Class, changes)
		assert.EqualValues(t, 2, calls.Load())
	}
}

func TestAnswers(t *testing.T) {
	nested := []any{"success", object{"statuses": []int{200}, "path": "result.0.ok", "values": []any{true, 1}}, "code_path", "error.code"}
	byStatus := []any{"success", object{"statuses": []int{202, 409}}, "code_path", "code"}
	listing := func(code, class string) []any { return []any{"errors", object{code: object{"class": class}}} }
	for _, row := range []struct {
		changes []any
		status  int
		body    string
		class   channel.Class
		code    string
	}{
		{nil, 201, "\ufeff {\"code\" : \"SUCCESS\", \"message\": \"\xb3\xc9\"}\n", channel.Accepted, ""},
		{nil, 200, `{"code":"success"}`, channel.Unfit, "success"},
		{nil, 200, `{"code":"-298402"}`, channel.Later, "-298402"},
		{nil, 500, `{"code": -298402 }`, channel.Later, "-298402"},
		{nil, 200, `{"code":"SUCCESS"`, channel.Doubtful, "bad_reply"},
		{nil, 200, `{"code":null}`, channel.Doubtful, "bad_reply"},
		{nil, 200, `{"code":["SUCCESS"]}`, channel.Doubtful, "bad_reply"},
		{nil, 400, `{"code":"SUCCESS"}`, channel.Doubtful, "bad_reply"},
		{nil, 500, `{"code":"OOPS"}`, channel.Doubtful, "http_500"},
		{nil, 429, `{"code":"OOPS"}`, channel.Throttled, "http_429"},
		{nil, 200, `{"code":"` + strings.Repeat("错", 30) + `"}`, channel.Unfit, strings.Repeat("错", 21)},
		{listing("*", "doubtful"), 200, `{"code":"OOPS"}`, channel.Doubtful, "OOPS"},
		{listing("*", "retry"), 500, `{"code":"OOPS"}`, channel.Doubtful, "http_500"},
		{listing("http_503", "retry"), 503, `busy`, channel.Retry, "http_503"},
		{listing("9", "throttled"), 200, `{"code":9}`, channel.Throttled, "9"},
		{nested, 200, `{"result":[{"ok":true}]}`, channel.Accepted, ""},
		{nested, 200, `{"result":[{"ok":"1"}]}`, channel.Accepted, ""},
		{nested, 202, `{"result":[{"ok":true}]}`, channel.Doubtful, "bad_reply"},
		{nested, 200, `{"result":[{"ok":false}],"error":{"code":12}}`, channel.Unfit, "12"},
		{nested, 200, `{"result":[],"error":{"code":0}}`, channel.Doubtful, "bad_reply"},
		{nested, 200, `{"error":{"code":"NO_BALANCE"}}`, channel.Blocked, "NO_BALANCE"},
		{byStatus, 202, ``, channel.Accepted, ""},
		{byStatus, 409, `seen before`, channel.Accepted, ""},
		{byStatus, 200, `<html>please sign in`, channel.Doubtful, "bad_reply"},
		{byStatus, 404, `{"code":"INVALID_RECEIVER"}`, channel.Rejected, "INVALID_RECEIVER"},
	} {
		r := against(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(row.status)
			_, _ = io.WriteString(w, row.body)
		}, row.changes...)
		v := r.SendOne(r.Message("hello"))
		assert.Equal(t, []any{row.class, row.code}, []any{v.Class, v.Code}, "%d %s", row.status, row.body)
	}
}

func TestEchoedSecrets(t *testing.T) {
	r := against(t, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.MarshalWrite(w, object{"code": "BAD hush-key-1", "message": gatewaysim.Token + " or hush-key-1?", "requestId": gatewaysim.Token})
	}, "secrets", object{"key": "hush-key-1"})
	assert.Equal(t, channel.Verdict{Class: channel.Unfit, Code: "BAD [secret]", Message: "[secret] or [secret]?", RequestID: "[secret]"}, r.SendOne(r.Message("hello")))
	assert.NotContains(t, r.Public, "hush")
}

func TestTraits(t *testing.T) {
	for name, want := range map[channel.Name]channel.Addressing{
		"sms": channel.ByPhone, "email": channel.ByEmail, "jpush": channel.ByAccount, "im": channel.ByAccount,
		"wechat": channel.ByBinding, "mq": channel.Unaddressed, "webhook": channel.Unaddressed,
	} {
		r, _ := start(t, "channel", name)
		assert.Equal(t, channel.Traits{Channel: name, Addressing: want}, r.Sender.Traits())
	}
	for text, want := range map[string]time.Duration{"10m": 10 * time.Minute, "forever": channel.Forever} {
		r, _ := start(t, "repeatable", text, "body", object{"id": "{{id}}"})
		assert.Equal(t, want, r.Sender.Traits().Repeatable)
	}
}

func TestAddresses(t *testing.T) {
	for _, row := range []struct {
		channel, pattern, address string
		sent                      bool
	}{
		{"sms", "", "13800000001,13800000002", false},
		{"sms", "", "", false},
		{"im", "", "@all", false},
		{"im", "", "a|b", false},
		{"im", `\w+\|\w+`, "a|b", true},
		{"email", "", "a@example.com", true},
		{"email", "", "a@example.com\n", false},
		{"mq", "", "", true},
	} {
		r, sim := start(t, "channel", row.channel, "address_pattern", row.pattern, "body", object{"to": "{{address}}"})
		v := r.Send(r.Deliveries(r.Message("hello"), row.address)...)[0]
		assert.Equal(t, row.sent, sim.Calls() == 1, row)
		assert.Equal(t, !row.sent, v.Code == channel.CodeBadAddress, row)
	}
}

func TestCheckAsksOnlyForWhatIsUsed(t *testing.T) {
	check := func(message, body string, changes ...any) error {
		r, _ := start(t, append(changes, "body", []string{body})...)
		var m channel.Message
		require.NoError(t, input.Decode([]byte(message), &m))
		return r.Sender.Check(&m)
	}
	const files = `{"attachments":[{"id":"1"}]}`
	require.NoError(t, check(files, "{{text}} {{params}} {{param_values}}"))
	assert.Equal(t, "attachments", field(t, check(files, "{{text}}", "channel", "email")))
	assert.Equal(t, "options.sms.templates", field(t, check(`{}`, "{{template}}")))
	assert.Equal(t, "options.im.templates", field(t, check(`{"options":{"sms":{"templates":{"tested":1}}}}`, "{{template}}", "channel", "im")))
	assert.Equal(t, "options.sms.params.code", field(t, check(`{}`, "code {{params.code}}")))
	assert.Equal(t, "options.sms.params.a", field(t, check(`{"options":{"sms":{"params":{"a":[]}}}}`, "{{params}}")))
	assert.Equal(t, "options.sms.param_order[1]", field(t, check(`{"options":{"sms":{"params":{"a":1},"param_order":["a","b"]}}}`, "{{param_values}}")))
	assert.Equal(t, "options.sms.param_order", field(t, check(`{"options":{"sms":{"params":{"a":1,"b":2},"param_order":["a"]}}}`, "{{param_values}}")))
}

func TestWrongSettings(t *testing.T) {
	_, sim := start(t)
	for changes, want := range map[string]string{
		`{"channel": null}`:                                   "channel",
		`{"channel": "inbox"}`:                                "channel",
		`{"method": "TRACE"}`:                                 "method",
		`{"method": "GET"}`:                                   "method",
		`{"url": null}`:                                       "url",
		`{"url": "http://{{topic}}/send"}`:                    "url",
		`{"url": "{{url}}"}`:                                  "url",
		`{"url": "/send/{{topic}}"}`:                          "url",
		`{"url": "/send?{{topic}}=hush"}`:                     "url",
		`{"url": "/send?key=hush#1"}`:                         "url",
		`{"base_url": "http://127.0.0.1/{{topic}}"}`:          "base_url",
		`{"body": null}`:                                      "body",
		`{"body": {"a": ["{{phone}}"]}}`:                      "body",
		`{"body": {"a": "{{body"}}`:                           "body",
		`{"body": {"a": {}, "{{topic}}": 1}}`:                 "body",
		`{"body": {"a": "{{secrets.absent}}"}}`:               "body",
		`{"form": {"a": "b"}}`:                                "form",
		`{"body": null, "form": {"a": "{{}}"}}`:               "form",
		`{"headers": {"X-Title": "{{title}}"}}`:               "headers.X-Title",
		`{"headers": {"X-Key": "hush\r\nX: 1"}}`:              "headers.X-Key",
		`{"headers": {"X-Key": ""}}`:                          "headers.X-Key",
		`{"headers": {"X Key": "hush"}}`:                      "headers.X Key",
		`{"headers": {"host": "hush"}}`:                       "headers.host",
		`{"success": null}`:                                   "success",
		`{"success": {"path": "code"}}`:                       "success.values",
		`{"success": {"values": [0]}}`:                        "success.path",
		`{"success": {"path": "a", "values": [null]}}`:        "success.values",
		`{"success": {"statuses": [500]}}`:                    "success.statuses",
		`{"code_path": "$.code"}`:                             "code_path",
		`{"errors": {"X": {"class": "accepted"}}}`:            "errors.X.class",
		`{"errors": {"X": {"class": "later", "after": "2"}}}`: "errors.X.after",
		`{"errors": {"SUCCESS": {"class": "retry"}}}`:         "errors.SUCCESS",
		`{"address_pattern": "("}`:                            "address_pattern",
		`{"repeatable": "1h"}`:                                "repeatable",
		`{"repeatable": "-1h", "body": ["{{id}}"]}`:           "repeatable",
	} {
		var changed object
		require.NoError(t, json.Unmarshal([]byte(changes), &changed))
		settings := sim.Settings()
		maps.Copy(settings, changed)
		_, err := channeltest.Open(Type, settings, nil)
		require.Error(t, err, changes)
		assert.Equal(t, "settings."+want, field(t, err), changes)
	}
}
