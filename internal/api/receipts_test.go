package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentimsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wechatofficialsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// reporter is a provider that posts receipts.
type reporter struct {
	simulator.Provider
	channel string
	post    func(m simulator.Message, delivered bool) error
}

func reporters(t *testing.T, h *hub) map[string]reporter {
	ali, tencent, official := aliyunsim.Start(), tencentsmssim.Start(), wechatofficialsim.Start()
	url := h.other.URL + "/v1/receipts/"
	return map[string]reporter{
		"ali": {ali, "sms", func(m simulator.Message, ok bool) error {
			return ali.PostReceipt(t.Context(), url+"ali?token="+aliyunsim.ReceiptToken, m, ok)
		}},
		"tencent": {tencent, "sms", func(m simulator.Message, ok bool) error {
			return tencent.PostReceipt(t.Context(), url+"tencent?token="+tencentsmssim.ReceiptToken, m, ok)
		}},
		"official": {official, "wechat", func(m simulator.Message, ok bool) error {
			return official.PostReceipt(t.Context(), url+"official", m, map[bool]string{true: wechatofficialsim.Success, false: wechatofficialsim.SystemFailed}[ok])
		}},
	}
}

func TestReceiptsInAnyOrder(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for name, r := range reporters(t, h) {
			testbed.Provide(h.Actor, name, r, "timeout", "5m")
			h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": name, "value": r.Address(1)}}})
			sent := 0
			send := func(text string) (string, simulator.Message) {
				options := testbed.Options(text, sims{name: r})
				options[r.channel].(object)["provider"] = name
				id := h.Send("1", "", "channels", []string{r.channel}, "options", options)
				sent++
				testbed.Until(t, "it is at the provider", func() bool { return len(r.Messages()) == sent })
				return id, r.Messages()[sent-1]
			}

			id, m := send("arrives")
			h.Await(id, "succeeded")
			for _, delivered := range []bool{true, true, false} {
				require.NoError(t, r.post(m, delivered))
			}
			story := h.only(id, is("status", "succeeded"))
			assert.NotEmpty(t, story.Text("delivered_at"), name)
			assert.Equal(t, []string{"accepted", "delivered"}, story.List("history").Texts("outcome"), name)

			id, m = send("lost")
			h.Await(id, "succeeded")
			for range 2 {
				require.NoError(t, r.post(m, false))
				counts := h.OK("GET /v1/notifications/"+id, nil)
				assert.Equal(t, []int{0, 1}, []int{counts.Number("counts.succeeded"), counts.Number("counts.failed")}, name)
			}

			r.Set(simulator.Stall)
			id, m = send("overtaken")
			require.NoError(t, r.post(m, false))
			r.Set(simulator.Healthy)
			story = h.only(id, func(v testbed.Value) bool { return len(v.List("history")) == 2 && v.At("finished_at") != nil })
			assert.Equal(t, []any{"failed", "undelivered", 1.0}, []any{story.At("status"), story.At("reason"), story.At("attempts")}, name)
			assert.Equal(t, 1, h.Await(id, "failed").Number("counts.failed"))

			for _, query := range []string{"", "?token=wrong-wrong-wrong-wrong"} {
				assert.Equal(t, 401, h.With("").Do("POST /v1/receipts/"+name+query, "[]").Status, name)
			}
		}
	})
}

func TestOneReceiptServesRecipientsWhoShareANumber(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		r := testbed.Provide(h.Actor, "tencent", reporters(t, h)["tencent"])
		h.OK("POST /v1/recipients/batch", object{"items": []object{{"id": 1, "phone": phone(1)}, {"id": 2, "phone": phone(1)}}})
		id := h.sms(recipients("1", "2"), "t", sims{"tencent": r})
		h.Await(id, "succeeded")
		require.Len(t, r.Messages(), 1)
		require.NoError(t, r.post(r.Messages()[0], false))
		assert.Equal(t, 2, h.Await(id, "failed").Number("counts.failed"))
	})
}

func TestUnknownIsSettledByAskingAndNeverResent(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, im := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "im", tencentimsim.Start())
		h.OK("PUT /v1/recipients/user1", object{"role": "member", "phone": phone(1)})
		sms.Set(simulator.Garbage)
		im.Set(simulator.Garbage)
		taken := h.Send("user1", "t", "channels", []string{"sms", "im"}, "options", sms.Options("sms", "t"))
		h.hurry(100*time.Millisecond, taken, "succeeded")
		assert.Equal(t, []string{"doubtful", "found"}, h.only(taken, is("status", "succeeded")).List("history").Texts("outcome"))

		sms.Set(simulator.Healthy)
		sms.FailNext(1, "isp.SYSTEM_ERROR")
		lost := h.sms(phones(1), "u", sims{"sms": sms})
		h.Await(lost, "failed")
		db := h.store.SQL(t)
		testbed.Until(t, "the asking ends", func() bool {
			h.clock.Add(6 * time.Hour)
			return testbed.Number(t, db, "SELECT COUNT(*) FROM notification_delivery") == 0
		})
		assert.Equal(t, []string{"sms unknown isp.SYSTEM_ERROR"}, h.Results(lost), "finding nothing settles nothing")
		assert.Equal(t, []int{2, 1}, []int{sms.Calls(), im.Calls()})
	})
}

func TestStatusWebhookTellsEachVersionOfAResult(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		r := testbed.Provide(h.Actor, "ali", reporters(t, h)["ali"])
		hook := testbed.Provide(h.Actor, "orders-status", webhooksim.Start(), "status_of", "orders", "retry", []string{"1ms"})
		orders, crm := h.application("orders"), h.application("crm")
		crm.Refused(422, "no_provider", "PUT /v1/status-webhook", object{"provider": "orders-status"})
		crm.Refused(422, "no_provider", "POST /v1/notifications", object{"title": "t", "channels": []string{"webhook"}})
		orders.OK("PUT /v1/status-webhook", object{"provider": "orders-status", "channels": []string{"sms"}})
		assert.Equal(t, "orders-status", orders.OK("GET /v1/status-webhook", nil).Text("provider"))

		hook.FailNext(1, 500)
		crm.Await(crm.Send("", "", "to", phones(1), "channels", []string{"sms"}, "options", r.Options("ali", "other")), "succeeded")
		h.OK("PUT /v1/recipients/1", object{"phone": phone(2)})
		id := orders.Send("1", "t", "channels", []string{"inbox", "sms"}, "options", r.Options("ali", "t"), "business_key", "PO-7")
		testbed.Until(t, "it is told", func() bool { return len(hook.Messages()) == 1 })
		require.NoError(t, r.post(r.Messages()[1], false))
		testbed.Until(t, "it is told again", func() bool { return len(hook.Messages()) == 2 })
		for i, status := range []string{"succeeded", "failed"} {
			event := testbed.Parse([]byte(hook.Messages()[i].Raw))
			assert.Equal(t, []any{"target.status", "PO-7", id, "1", status, float64(i + 1)}, []any{
				event.At("topic"), event.At("business_key"), event.At("data.notification"), event.At("data.recipient"), event.At("data.status"), event.At("data.version"),
			})
		}
		assert.Len(t, orders.Targets(""), 2, "events are not among the application's own targets")

		orders.OK("DELETE /v1/status-webhook", nil)
		orders.Await(orders.Send("1", "", "channels", []string{"sms"}, "options", r.Options("ali", "u")), "succeeded")
		assert.Len(t, h.Targets("topic=target.status"), 2)
	})
}

func TestReplayGivesWayWhenTheFirstTurnsOutToHaveArrived(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		r := testbed.Provide(h.Actor, "ali", reporters(t, h)["ali"])
		r.Provider.(*aliyunsim.Simulator).FailQueries("isp.RAM_PERMISSION_DENY")
		r.Set(simulator.Garbage)
		id := h.sms(phones(1), "t", sims{"ali": r})
		h.Await(id, "failed")
		r.Set(simulator.Healthy)
		h.OK("POST /v1/providers/ali/pause", nil)
		assert.Equal(t, 1, h.replay(object{"notification": id}, "include_unknown", true).Number("replayed"))
		require.NoError(t, r.post(r.Messages()[0], true))
		h.OK("POST /v1/providers/ali/resume", nil)
		assert.Equal(t, 1, h.Await(id, "succeeded").Number("counts.succeeded"))
		assert.Equal(t, []string{"sms succeeded"}, h.Results(id))
		assert.Len(t, r.Messages(), 1)
	})
}

func TestOptOutByReceiptIsNotReplayed(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		official := testbed.Provide(h.Actor, "official", wechatofficialsim.Start())
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "official", "value": official.Address(1)}}})
		id := h.Send("1", "", "channels", []string{"wechat"}, "options", official.Options("official", "t"))
		h.Await(id, "succeeded")
		require.NoError(t, official.PostReceipt(t.Context(), h.URL+"/v1/receipts/official", official.Messages()[0], wechatofficialsim.UserBlock))
		assert.Equal(t, object{"opted_out": 1.0}, h.replay(object{"notification": id}).At("left_out"))
	})
}

func TestLateAnswerSparesTheRetry(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "timeout", "5m")
		open := gate(t, hook, func(simulator.Message) bool { return true })
		id := h.hook("t")
		testbed.Until(t, "it is at the provider", func() bool { return hook.Calls() == 1 })
		h.OK("POST /v1/providers/hook/pause", nil)
		h.only(id, func(v testbed.Value) bool {
			h.clock.Add(time.Minute)
			return v.Text("reason") == "interrupted"
		})
		close(open)
		h.Await(id, "succeeded")
		assert.Equal(t, 1, hook.Calls())
	}, briefLease)
}
