package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestBadSendsNameTheirFieldAndStoreNothing(t *testing.T) {
	with := func(members string) string { return `{"to":{"recipients":["1"]},"title":"t",` + members + `}` }
	markdown := func(body string) object { return object{"to": recipients("1"), "format": "markdown", "body": body} }
	rows := []struct {
		body        any
		status      int
		code, field string
	}{
		{"", 400, "unreadable_body", "request"},
		{`{"title":`, 400, "malformed_json", "title"},
		{with(`"body":"b"`) + "x", 400, "malformed_json", "request"},
		{`[]`, 422, "wrong_type", "request"},
		{with("\"body\":\"\xb2\xe2\""), 400, "invalid_utf8", "body"},
		{with(`"body":"\ud800"`), 400, "malformed_json", "body"},
		{with(`"title":"again"`), 400, "duplicate_field", "title"},
		{with(`"Body":"b"`), 422, "unknown_field", "Body"},
		{with(`"body":7`), 422, "wrong_type", "body"},
		{with(`"body":"a\u0000b"`), 422, "invalid_value", "body"},
		{with(`"channels":["inbox","pigeon"]`), 422, "invalid_value", "channels[1]"},
		{with(`"channels":["sms"]`), 422, "no_provider", "channels[0]"},
		{with(`"level":"loud"`), 422, "invalid_value", "level"},
		{with(`"format":"rtf"`), 422, "invalid_value", "format"},
		{with(`"priority":"now"`), 422, "invalid_value", "priority"},
		{with(`"topic":"a\nb"`), 422, "invalid_value", "topic"},
		{with(`"data":[1]`), 422, "wrong_type", "data"},
		{with(`"data":{"a":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`), 422, "invalid_value", "data"},
		{with(`"data":{"a":"` + strings.Repeat("x", 64<<10) + `"}`), 422, "too_long", "data"},
		{with(`"url":"javascript:alert(1)"`), 422, "unsafe_url", "url"},
		{with(`"url":" JaVaScRiPt:alert(1)"`), 422, "unsafe_url", "url"},
		{with(`"url":"java\tscript:alert(1)"`), 422, "unsafe_url", "url"},
		{with(`"url":"data:text/html,x"`), 422, "unsafe_url", "url"},
		{with(`"send_at":"2027-01-05 09:00"`), 422, "wrong_type", "send_at"},
		{with(`"expires_at":"2020-01-01T00:00:00Z"`), 422, "out_of_range", "expires_at"},
		{with(`"expires_at":"1970-01-01T00:00:00Z"`), 422, "out_of_range", "expires_at"},
		{with(`"send_at":"2999-01-02T00:00:00Z","expires_at":"2999-01-01T00:00:00Z"`), 422, "out_of_range", "expires_at"},
		{with(`"idempotency_key":"` + strings.Repeat("k", 201) + `"`), 422, "too_long", "idempotency_key"},
		{`{"title":"t"}`, 422, "empty_audience", "to"},
		{`{"to":{"recipients":[]},"title":"t"}`, 422, "empty_audience", "to"},
		{`{"to":{"recipients":["1",""]},"title":"t"}`, 422, "required", "to.recipients[1]"},
		{`{"to":{"recipients":["1",1.5]},"title":"t"}`, 422, "wrong_type", "to.recipients[1]"},
		{`{"to":{"stations":[{}]},"title":"t"}`, 422, "wrong_type", "to.stations[0]"},
		{`{"to":{"recipients":"1"},"title":"t"}`, 422, "wrong_type", "to.recipients"},
		{`{"to":{"recipients":["1"],"phones":["13800000001"]},"title":"t"}`, 422, "invalid_value", "to.phones"},
		{`{"to":{"recipients":["1"]},"title":" "}`, 422, "required", "title"},
		{object{"to": recipients(testbed.IDs("", 100_002)...), "title": "t"}, 422, "too_many", "to"},
		{object{"to": recipients("1"), "title": strings.Repeat("字", 501)}, 422, "too_long", "title"},
		{object{"to": recipients("1"), "body": strings.Repeat("x", 256<<10+1)}, 422, "too_long", "body"},
		{markdown(strings.Repeat("|a", 5000) + "\n" + strings.Repeat("|-", 5000) + "\n" + strings.Repeat("a\n", 20_000)), 422, "too_long", "body"},
		{markdown("[a]: /" + strings.Repeat("x", 30_000) + "\n\n" + strings.Repeat("[a]\n\n", 5000)), 422, "too_long", "body"},
	}
	eachHub(t, func(t *testing.T, h *hub) {
		for _, row := range rows {
			problem := h.Refused(row.status, row.code, send, row.body)
			assert.Equal(t, row.field, problem.Text("field"), "%.100v", row.body)
			assert.Less(t, len(problem.Text("detail")), 300)
		}
		h.Refused(422, "required", send+"/batch", `{"items":[]}`)
		h.Refused(422, "too_many", send+"/batch", `{"items":[`+strings.Repeat(with(`"body":"b"`)+",", 1000)+`{}]}`)
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM notification_task"))
	})
}

func TestValuesAtTheLimitsComeBackWhole(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		key, title, body := strings.Repeat("k", 200), strings.Repeat("ﷺ", 500), strings.Repeat("\\'", 128<<10)
		for range 20 {
			h.Send(key, title, "body", body, "topic", key, "business_key", key, "url", "/"+strings.Repeat("u", 4095))
		}
		page := h.user(key).OK("GET /v1/inbox", nil)
		assert.Equal(t, []any{title, body, key}, []any{page.At("items.0.title"), page.At("items.0.body"), page.At("items.0.topic")})
		assert.Less(t, len(page.List("items")), 20, "a page of large items ends early")
		assert.Len(t, titles(h.user(key), ""), 20)
	})
}

func TestRequestsAsToolsReallyWriteThem(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK(send, "\ufeff{\r\n\"to\":{\"recipients\":[1]},\r\n\"title\":\"t\",\"data\":[],\"topic\":null}\r\n",
			"Content-Type", "application/x-www-form-urlencoded", "Accept", "text/html")
		assert.Equal(t, 1, h.user("1").Unread())
	})
}

func TestBadQueries(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for query, field := range map[string]string{
			"limit=0": "limit", "limit=201": "limit", "limit=x": "limit", "cursor=x": "cursor", "cursor=-1": "cursor", "status=new": "status", "level=x": "level",
		} {
			assert.Equal(t, field, h.user("1").Refused(422, "invalid_value", "GET /v1/inbox?"+query, nil).Text("field"))
		}
		h.user("1").Refused(422, "unknown_field", "GET /v1/inbox?staus=unread", nil)
		h.user("1").Refused(422, "invalid_utf8", "GET /v1/inbox?q=%B2%E2", nil)
		h.user("1").Refused(400, "malformed_query", "GET /v1/inbox?q=100%", nil)
		h.user("1").Refused(422, "invalid_value", "POST /v1/inbox/read-all", object{"up_to": "newest"})
		h.user("1").Refused(404, "not_found", "GET /v1/inbox/x", nil)
		h.Refused(422, "invalid_value", "GET /v1/targets?cursor=1", nil)
		h.Refused(422, "invalid_value", "GET /v1/targets?from=yesterday", nil)
		h.Refused(422, "invalid_utf8", "GET /v1/recipients/%FF", nil)
		h.Refused(404, "no_such_route", "GET /v2/inbox", nil)
		h.Refused(405, "method_not_allowed", "PUT /v1/notifications", nil)
	})
}

// rawRequest writes the head of a request, and leaves the rest to the test.
func rawRequest(a testbed.Actor, head string) net.Conn {
	conn, err := new(net.Dialer).DialContext(a.T.Context(), "tcp", strings.TrimPrefix(a.URL, "http://"))
	require.NoError(a.T, err)
	a.T.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "%s\r\nHost: test\r\nAuthorization: Bearer %s\r\n\r\n", head, a.Credential)
	require.NoError(a.T, err)
	return conn
}

func TestOverloadIsRefusedAndPasses(t *testing.T) {
	t.Parallel()
	h := &hub{store: testbed.Embedded(t), clock: new(testbed.Clock)}
	h.Actor = h.start(t)

	// A body that is too large is refused before it is sent.
	response, err := http.ReadResponse(bufio.NewReader(rawRequest(h.Actor, send+" HTTP/1.1\r\nContent-Length: 999000000")), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode)

	// Four uploads that stall before their end do not all fit.
	var stalled []net.Conn
	answers := make(chan string, 4)
	for range cap(answers) {
		conn := rawRequest(h.Actor, fmt.Sprint(send, " HTTP/1.1\r\nContent-Length: ", 16<<20))
		stalled = append(stalled, conn)
		go func() { _, _ = conn.Write(make([]byte, 16<<20-1)) }() // fails once it is refused
		go func() {
			answer, _ := bufio.NewReader(conn).ReadString('}')
			answers <- answer
		}()
	}
	assert.Regexp(t, `(?s)^HTTP/1.1 503 .*Retry-After: 1.*"overloaded"`, <-answers)
	h.Send("1", "small")

	for _, conn := range stalled {
		require.NoError(t, conn.Close())
	}
	large := object{"to": recipients("1"), "body": strings.Repeat("x", 200<<10)}
	testbed.Until(t, "there is room again", func() bool { return h.Do(send, large).Status == http.StatusAccepted })
}
