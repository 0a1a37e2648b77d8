package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/rabbitmqsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentimsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

type object = testbed.Object

func TestSixChannelsWithOneDownAndAReplay(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		mq, err := rabbitmqsim.Start(testbed.SharedRabbitMQ(t).URL())
		require.NoError(t, err)
		sms := aliyunsim.Start()
		sims := map[string]simulator.Provider{"mq": mq, "push": jpushsim.Start(), "sms": sms, "im": tencentimsim.Start(), "corp": wecomsim.StartApp()}
		_, admin := startNode(t, store)
		for name, sim := range sims {
			testbed.Provide(admin, name, sim, "retry", []string{}, "timeout", "5m")
		}
		admin.OK("PUT /v1/recipients/user1", object{"role": "main", "phone": "13800000001", "addresses": []object{{"provider": "corp", "value": "member1"}}})
		channels := []string{"inbox", "mq", "jpush", "sms", "im", "wechat"}
		send := func() string {
			return admin.Send("user1", "采购单已关闭", "channels", channels, "options", testbed.Options("PO-7", sims))
		}
		results := func(sms string) (want []string) {
			for _, c := range channels {
				want = append(want, c+" user1 "+map[bool]string{true: sms, false: "succeeded"}[c == "sms"])
			}
			return want
		}
		id := send()
		admin.Await(id, "succeeded")
		assert.ElementsMatch(t, results("succeeded"), admin.Results(id))

		sms.Set(simulator.Stall)
		id = send()
		testbed.Until(t, "five have finished", func() bool {
			return admin.OK("GET /v1/notifications/"+id, nil).Number("counts.succeeded") == 5 && sms.Calls() == 2
		})
		assert.ElementsMatch(t, results("processing"), admin.Results(id))
		sms.Set(simulator.Healthy)
		admin.Await(id, "succeeded")

		gone := aliyunsim.Start()
		testbed.Provide(admin, "sms", gone, "retry", []string{})
		gone.Close()
		id = send()
		admin.Await(id, "partial")
		assert.ElementsMatch(t, results("failed unreachable"), admin.Results(id))
		testbed.Provide(admin, "sms", sms)
		assert.Equal(t, 1, admin.OK("POST /v1/replays", object{"filter": object{"notification": id}, "reason": "it is back"}).Number("replayed"))
		admin.Await(id, "succeeded")
		for name, sim := range sims {
			assert.Len(t, sim.Messages(), 3, name)
		}
		assert.Equal(t, 3, admin.User("user1").Unread())

		id = admin.Send("", "refuse me", "to", nil, "channels", []string{"mq"}, "options", mq.Options("mq", "refuse me"))
		admin.Await(id, "failed")
		assert.Equal(t, []string{"mq failed unroutable"}, admin.Results(id))
		require.NoError(t, mq.Bind(rabbitmqsim.UnroutableKey))
		admin.OK("POST /v1/replays", object{"filter": object{"reason": "unroutable"}, "reason": "bound"})
		admin.Await(id, "succeeded")
	})
}

func TestKillInMidSendLosesNothingAndRepeatsNoSMS(t *testing.T) {
	const people, kills, concurrency = 600, 3, 4
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store, "LEASE=2s")
		sms := testbed.Provide(admin, "sms", aliyunsim.Start(), "concurrency", concurrency, "timeout", "5m")
		push, hook := testbed.Provide(admin, "push", jpushsim.Start()), testbed.Provide(admin, "hook", webhooksim.Start())
		sms.FailQueries("isp.RAM_PERMISSION_DENY")
		items := make([]object, people)
		for i := range items {
			items[i] = object{"id": fmt.Sprint("u", i), "role": "member", "phone": sms.Address(i)}
		}
		admin.OK("POST /v1/recipients/batch", object{"items": items})
		// The first kill surely meets calls that were taken and not answered.
		sms.Set(simulator.Stall)
		push.Set(simulator.Stall)
		id := admin.Send("", "t", "to", object{"recipients": testbed.IDs("u", people)}, "channels", []string{"sms", "jpush", "webhook"}, "options", sms.Options("sms", "t"))
		for range kills {
			before := len(sms.Messages())
			testbed.Until(t, "it is sending", func() bool { return len(sms.Messages()) > min(before, people-50) && len(push.Messages()) > 0 })
			node.Kill()
			sms.Set(simulator.Healthy)
			push.Set(simulator.Healthy)
			node, admin = startNode(t, store, "LEASE=2s")
		}
		counts := admin.Await(id, "partial")
		assert.Equal(t, 3*people, counts.Number("counts.succeeded")+counts.Number("counts.unknown"))
		assert.LessOrEqual(t, counts.Number("counts.unknown"), kills*4*concurrency)

		got := map[string]int{}
		for _, m := range sms.Messages() {
			got[m.Address]++
			require.Equal(t, 1, got[m.Address], "a repeated SMS")
		}
		for _, target := range admin.Targets("channel=sms&status=succeeded") {
			var i int
			_, err := fmt.Sscanf(target.Text("recipient"), "u%d", &i)
			require.NoError(t, err)
			assert.Equal(t, 1, got[sms.Address(i)])
		}
		assert.Len(t, push.Messages(), people)
		ids := map[string]bool{}
		for _, m := range hook.Messages() {
			ids[m.ID] = true
		}
		assert.Len(t, ids, people)
	})
}

func TestTerminateLetsCallsFinish(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store)
		sms := testbed.Provide(admin, "sms", aliyunsim.Start(), "concurrency", 2, "timeout", "5m")
		sms.FailQueries("isp.RAM_PERMISSION_DENY")
		sms.Set(simulator.Stall)
		id := admin.Send("", "", "to", object{"phones": []string{sms.Address(1), sms.Address(2)}}, "channels", []string{"sms"}, "options", sms.Options("sms", "t"))
		testbed.Until(t, "it is sending", func() bool { return len(sms.Messages()) == 1 })
		testbed.CloseIdleConnections()
		ended := make(chan error)
		go func() { ended <- node.Terminate() }()
		testbed.Until(t, "it drains", func() bool { return strings.Contains(node.Output(), "draining") })
		sms.Set(simulator.Healthy)
		require.NoError(t, <-ended)
		_, admin = startNode(t, store)
		admin.Await(id, "succeeded")
		assert.Len(t, sms.Messages(), 2)
	})
}

func TestProvidersFile(t *testing.T) {
	t.Parallel()
	store, hook := testbed.Embedded(t), webhooksim.Start()
	t.Cleanup(hook.Close)
	path := filepath.Join(store.Dir, "providers.json")
	write := func(text string) { require.NoError(t, os.WriteFile(path, []byte(text), 0o600)) }
	write("\ufeff" + string(testbed.JSON(object{"hook": testbed.Definition(hook)})) + "\r\n")
	for range 2 {
		node, admin := startNode(t, store, "PROVIDERS=providers.json")
		admin.Await(admin.Send("1", "t", "channels", []string{"webhook"}), "succeeded")
		assert.Len(t, admin.All("GET /v1/audit?"), 1, "an unchanged file changes nothing")
		node.Kill()
	}
	for text, named := range map[string]string{
		`{"hook": {"type": "webhook", "settings": {"url": "http://127.0.0.1:1"}}}`: "hook.settings.secret",
		`{"hook": {"typ": "webhook"}}`:                                             "hook.typ",
		"hook:\n  type: webhook":                                                   "is not valid JSON",
	} {
		write(text)
		err := newNode(t, store.Dir, append(testbed.Settings("", ""), "DATA=.", "PROVIDERS=providers.json")...).Start()
		require.ErrorContains(t, err, "NOTIFYHUB_PROVIDERS: providers.json")
		require.ErrorContains(t, err, named)
	}
}
