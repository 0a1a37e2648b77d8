package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// alerts returns the open alerts once one with a kind and a subject is among them.
func (h *hub) alerts(want string) (open []string) {
	h.T.Helper()
	testbed.Until(h.T, "there is the alert "+want, func() bool {
		open = nil
		for _, alert := range h.All("GET /v1/alerts?open=true") {
			open = append(open, alert.Text("kind")+" "+alert.Text("subject"))
		}
		return strings.Contains(strings.Join(open, ","), want)
	})
	return open
}

func TestAlertAboutAProviderDoesNotDependOnIt(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, robot := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "robot", wecomsim.StartRobot())
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		bySMS := object{"to": phones(1), "channels": []string{"sms"}, "options": sms.Options("sms", "{{subject}} {{state}}")}
		h.Refused(422, "single_way", "PUT /v1/alerts/settings", object{"routes": []object{bySMS}})
		assert.Equal(t, "routes[0].options.wechat.provider",
			h.Refused(422, "required", "PUT /v1/alerts/settings", object{"routes": []object{{"channels": []string{"wechat"}}}}).Text("field"))
		h.OK("PUT /v1/alerts/settings", object{"backlog_age": "24h", "routes": []object{
			bySMS, {"to": recipients("ops"), "channels": []string{"wechat", "webhook"}, "options": robot.Options("robot", "")},
		}})

		// The webhook fails only for the alert, and must raise none of its own.
		hook.Set(simulator.Revoked)
		sms.Set(simulator.NoBalance)
		id := h.sms(phones(1), "t", sims{"sms": sms})
		h.alerts("provider_paused sms")
		h.awaitPause("hook", "blocked")
		testbed.Until(t, "ops are told", func() bool { return len(robot.Messages()) == 1 })
		assert.Contains(t, robot.Messages()[0].Text, "请充值")
		assert.Equal(t, []string{"[critical] 服务商已暂停 Provider paused: sms"}, titles(h.user("ops"), ""))

		sms.Set(simulator.Healthy)
		h.hurry(time.Second, id, "succeeded")
		testbed.Until(t, "it is resolved", func() bool { h.clock.Add(time.Second); return len(robot.Messages()) == 2 && len(sms.Messages()) == 3 })
		assert.ElementsMatch(t, []string{"t", "sms raised", "sms resolved"}, texts(sms))
		all := h.All("GET /v1/alerts?")
		require.Len(t, all, 1)
		assert.NotEmpty(t, all[0].Text("resolved_at"))
		assert.Equal(t, 2, h.user("ops").Unread())
	})
}

func TestAlertsForFailuresBacklogAndStuckWork(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("PUT /v1/alerts/settings", object{"routes": []object{{"to": recipients("all")}, {"to": recipients("on call"), "severity": "critical"}}})
		hook.FailNext(10, 400)
		h.Await(h.hook("t", "to", object{"recipients": testbed.IDs("u", 20)}, "business_key", "PO-7", "occurred_at", h.in(-time.Minute)), "partial")
		assert.Equal(t, []string{"failure_rate webhook"}, h.alerts("failure_rate"))

		h.OK("POST /v1/providers/hook/pause", nil)
		h.hook("waits", "business_key", "PO-7")
		_, err := h.store.SQL(t).ExecContext(t.Context(), "INSERT INTO job (kind, subject, priority, run_at) VALUES ('unheard of', 1, 0, ?)", h.clock.Now().UnixMilli())
		require.NoError(t, err)
		h.clock.Add(11 * time.Minute)
		h.alerts("backlog hook")
		h.alerts("stuck job")
		testbed.Until(t, "each is told of what is theirs", func() bool { return h.user("all").OK("GET /v1/inbox/unread", nil).Number("count") == 4 })
		assert.Equal(t, []string{"[critical] 任务停滞 Stuck work: job"}, titles(h.user("on call"), ""))

		testbed.Until(t, "the gauges show it", func() bool { return h.Metric(`notifyhub_stuck_work{kind="job"}`) == 1 })
		assert.InDelta(t, 1, h.Metric(`notifyhub_provider_waiting_targets{provider="hook"}`), 0)
		assert.Greater(t, h.Metric(`notifyhub_provider_backlog_age_seconds{provider="hook"}`), 600.0)
		assert.InDelta(t, 1, h.Metric("notifyhub_business_key_repeats"), 0)
		assert.GreaterOrEqual(t, h.total("notifyhub_accept_delay_seconds_sum"), 59.0)
		assert.InDelta(t, 10, h.total(`notifyhub_delivery_delay_seconds_count{channel="webhook"}`), 0)
		assert.InDelta(t, 21, h.total(`notifyhub_targets_total{channel="webhook",outcome="created"}`), 0)
	})
}
