package api_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestEveryTabOnEveryNodeFollows(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		h.warm()
		h.Send("1", "before")
		tabs, stranger := []testbed.Tab{h.User("1").Open(), h.user("1").Open(), h.user("1").Open()}, h.user("2").Open()
		each := func(f func(testbed.Tab)) {
			for _, tab := range tabs {
				f(tab)
			}
		}
		each(func(tab testbed.Tab) { tab.Count(1) })
		const hostile = "a\n\nevent: end\ndata: {}"
		h.Send("1", hostile)
		recalled := h.Send("1", "third")
		each(func(tab testbed.Tab) { tab.Item(hostile); tab.Item("third"); tab.Count(3) })

		item := "/v1/inbox/" + h.user("1").OK("GET /v1/inbox", nil).Text("items.2.id")
		h.User("1").OK("POST "+item+"/read", nil)
		h.User("1").OK("POST "+item+"/read", nil)
		each(func(tab testbed.Tab) { tab.Count(2) })
		h.OK("POST /v1/notifications/"+recalled+"/recall", nil)
		each(func(tab testbed.Tab) { tab.Count(1) })

		h.Send("", "fan-out", "to", recipients(testbed.IDs("", 150)...))
		each(func(tab testbed.Tab) { tab.Item("fan-out") })
		stranger.Item("fan-out")
	})
}

func TestReconnectBringsWhatWasMissedOnce(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		first := h.user("1").Open()
		first.Count(0)
		h.Send("1", "e0")
		event := first.Next()
		for event.Name != "item" {
			event = first.Next()
		}
		missed := testbed.IDs("missed ", 120) // more than the feed reads at once
		var items []object
		for _, title := range missed {
			items = append(items, object{"to": recipients("1"), "title": title})
		}
		h.OK(send+"/batch", object{"items": items})

		tab := h.user("1").Open("Last-Event-ID", event.ID)
		h.Send("1", "live")
		for _, title := range append(missed, "live") {
			tab.Item(title)
		}
		tab.Count(122)
	})
}

func TestRepeatedSendDoesNotRepeatOnStreams(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		h.Send("1", "once", "idempotency_key", "k")
		h.clock.Add(time.Hour)
		h.Send("1", "recent")
		tab := h.user("1").Open()
		tab.Count(2)
		h.Send("1", "once", "idempotency_key", "k")
		h.Send("1", "next")
		tab.Item("next")
	})
}

func TestStreamFollowsExpiryAndEndsWithItsToken(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.Send("1", "brief", "expires_at", h.in(time.Hour))
		h.clock.Add(time.Hour - 2*time.Second)
		h.User("1").Open().Count(0) // on another node, the announcement might still be on its way

		var token string
		tab := testbed.Tab{T: t}
		testbed.Until(t, "a stream opens within its token's short life", func() bool {
			token = h.OK("POST /v1/inbox-tokens", object{"recipient": 1, "expires_in": 1}).Text("token")
			tab.Events, _ = h.other.With(token).Stream(t.Context())
			return tab.Events != nil
		})
		assert.Equal(t, "token_expired", tab.Expect("end").Text("code"))
		_, open := <-tab.Events
		assert.False(t, open)
		h.clock.Add(time.Second)
		h.With(token).Refused(401, "token_expired", "GET /v1/inbox", nil)
	})
}

func TestStreamPassesThroughProxies(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		target, err := url.Parse(h.other.URL)
		require.NoError(t, err)
		proxy := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
		t.Cleanup(proxy.Close)
		tab := testbed.Admin(t, proxy.URL).User("1").Open()
		for heartbeats := 0; heartbeats < 5; {
			if tab.Next().Name == ":" {
				heartbeats++
			}
		}
		h.Send("1", "after the silence")
		tab.Item("after the silence")

		// nginx asks in HTTP/1.0, which has no chunks.
		response, err := http.ReadResponse(bufio.NewReader(rawRequest(h.user("1"), "GET /v1/inbox/stream HTTP/1.0")), nil)
		require.NoError(t, err)
		assert.Empty(t, response.TransferEncoding)
		assert.Equal(t, "no", response.Header.Get("X-Accel-Buffering"))
		assert.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
		line, err := bufio.NewReader(response.Body).ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, "retry: 1000\n", line)
		require.NoError(t, response.Body.Close())
	}, func(s *app.Settings) { s.StreamHeartbeat = 20 * time.Millisecond })
}

func TestSlowReaderIsDroppedAndDelaysNobody(t *testing.T) {
	t.Parallel()
	h := &hub{store: testbed.Embedded(t), clock: new(testbed.Clock)}
	h.Actor = h.start(t)
	slow := rawRequest(h.User("1"), "GET /v1/inbox/stream HTTP/1.1")
	require.NoError(t, slow.(*net.TCPConn).SetReadBuffer(4096))
	quick := h.User("1").Open()
	testbed.Until(t, "both are open", func() bool { return h.Metric("notifyhub_streams") == 2 })
	for _, title := range testbed.IDs("", 32) { // more than the system buffers
		h.Send("1", title, "body", strings.Repeat("x", 250<<10))
		quick.Item(title)
	}
	testbed.Until(t, "it is dropped", func() bool { return h.Metric("notifyhub_streams") == 1 })
	assert.InDelta(t, 1, h.Metric("notifyhub_streams_dropped_total"), 0)
}

func TestStreamsAreBounded(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		conn := rawRequest(h.User("1"), "GET /v1/inbox/stream HTTP/1.1")
		_, err := io.ReadFull(conn, make([]byte, 1))
		require.NoError(t, err)
		h.User("2").Refused(503, "overloaded", "GET /v1/inbox/stream", nil)
		require.NoError(t, conn.Close())
		testbed.Until(t, "the place is free", func() bool { return h.Metric("notifyhub_streams") == 0 })
		h.User("2").Open().Count(0)
	}, func(s *app.Settings) { s.MaxStreams = 1 })
}
