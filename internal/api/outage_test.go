package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestOneNodeLosingRedisLeavesNoStaleCountOnAnother(t *testing.T) {
	t.Parallel()
	h := &hub{store: testbed.Cluster(t), clock: new(testbed.Clock)}
	link := testbed.NewLink(t, h.store.Redis.Addr)
	h.Actor, h.other = h.start(t, func(s *app.Settings) { s.RedisURL = "redis://" + link.Addr }), h.start(t)
	h.staff()
	h.warm()
	connected, cutOff := h.user("member").Open(), h.User("member").Open()
	assert.Zero(t, h.user("member").Unread())

	link.Cut(true)
	h.Send("", "from the node that is cut off", "to", stations("88"))
	assert.Equal(t, 1, h.user("member").Unread())
	h.other.Send("member", "to it")
	assert.Equal(t, 2, h.User("member").Unread())
	for _, tab := range []testbed.Tab{connected, cutOff} {
		tab.Item("from the node that is cut off")
		tab.Item("to it")
		tab.Count(2)
	}
	h.OK("PUT /v1/recipients/member", object{})
	assert.Equal(t, 1, h.user("member").Unread())

	link.Cut(false)
	h.warm()
	assert.Equal(t, 1, h.user("member").Unread(), "what was cached before is not trusted after")
}

func TestDatabaseOutageGives503AndHeals(t *testing.T) {
	t.Parallel()
	h := &hub{store: testbed.Cluster(t), clock: new(testbed.Clock)}
	link := testbed.NewLink(t, h.store.MySQL.Addr)
	h.Actor = h.start(t, func(s *app.Settings) {
		s.DatabaseURL = strings.Replace(s.DatabaseURL, h.store.MySQL.Addr, link.Addr, 1)
	})
	h.other = h.start(t)
	tab := h.User("1").Open()
	tab.Count(0)
	request := object{"to": recipients("1"), "title": "retried", "idempotency_key": "k"}

	link.Cut(true)
	h.Refused(503, "database_unavailable", send, request)
	h.Refused(503, "database_unavailable", send+"/batch", object{"items": []object{request}})
	h.With("nh_ANY").Refused(503, "database_unavailable", send, request)
	h.User("1").Refused(503, "database_unavailable", "GET /v1/inbox", nil)
	h.Refused(503, "database_unavailable", "GET /readyz", nil)
	h.OK("GET /healthz", nil)
	h.other.Send("1", "meanwhile")

	link.Cut(false)
	testbed.Until(t, "it has recovered", func() bool { return h.Do(send, request).Status == http.StatusAccepted })
	tab.Item("meanwhile")
	tab.Item("retried")
	assert.Equal(t, 2, h.User("1").Unread())
}
