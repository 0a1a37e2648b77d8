package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

type sims = map[string]simulator.Provider

var once = []string{} // as a provider's retry

func phone(i int) string { return fmt.Sprintf("+86138%08d", i) }

func phones(n int) object {
	list := make([]string, n)
	for i := range list {
		list[i] = phone(i)
	}
	return object{"phones": list}
}

// hook sends a webhook that has no audience.
func (h *hub) hook(title string, more ...any) string {
	h.T.Helper()
	return h.Send("", title, append([]any{"to", nil, "channels", []string{"webhook"}}, more...)...)
}

// sms sends text to an audience, with a template for each of the providers.
func (h *hub) sms(to object, text string, through sims, more ...any) string {
	h.T.Helper()
	return h.Send("", "", append([]any{"to", to, "channels", []string{"sms"}, "options", testbed.Options(text, through)}, more...)...)
}

// only waits until a notification's newest target satisfies a condition, and returns its story.
func (h *hub) only(id string, holds func(testbed.Value) bool) (story testbed.Value) {
	h.T.Helper()
	target := h.Targets("notification=" + id)[0].Text("id")
	testbed.Until(h.T, "the target is as expected", func() bool {
		story = h.other.OK("GET /v1/targets/"+target, nil)
		return holds(story)
	})
	return story
}

func is(path string, want any) func(testbed.Value) bool {
	return func(v testbed.Value) bool { return fmt.Sprint(v.At(path)) == fmt.Sprint(want) }
}

// awaitPause waits until a provider is paused for a reason, or with "" is not.
func (h *hub) awaitPause(name, why string) (view testbed.Value) {
	h.T.Helper()
	testbed.Until(h.T, name+" has the pause "+why, func() bool {
		view = h.other.OK("GET /v1/providers/"+name, nil)
		return view.Text("state.pause") == why
	})
	return view
}

// hurry moves the clock on until a notification has a status.
func (h *hub) hurry(step time.Duration, id, status string) {
	h.T.Helper()
	testbed.Until(h.T, id+" is "+status, func() bool {
		n := h.OK("GET /v1/notifications/"+id, nil)
		if n.Number("counts.processing") == 0 {
			h.clock.Add(step)
		}
		return n.Text("status") == status
	})
}

func addresses(sim simulator.Provider) (all []string) {
	for _, m := range sim.Messages() {
		all = append(all, m.Address)
	}
	return all
}

func texts(sim simulator.Provider) (all []string) {
	for _, m := range sim.Messages() {
		all = append(all, m.Text)
	}
	return all
}

// gate holds a receiver's calls until it is closed, if held says so.
func gate(t *testing.T, sim *webhooksim.Simulator, held func(simulator.Message) bool) chan struct{} {
	open := make(chan struct{})
	sim.SetHook(func(m simulator.Message) (int, http.Header) {
		if held(m) {
			select {
			case <-open:
			case <-t.Context().Done():
			}
		}
		return 0, nil
	})
	return open
}

func TestEachChannelFindsItsOwnPeople(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		wecom, hook := testbed.Provide(h.Actor, "corp", wecomsim.StartApp()), testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "main", "station": 88, "role": "main", "phone": "13800000001", "addresses": []object{{"provider": "corp", "value": "a"}, {"provider": "corp", "value": "b"}}},
			{"id": "member", "station": 88, "role": "member", "phone": "13800000002"},
			{"id": "left", "station": 88, "role": "member", "active": false},
			{"id": "customer", "station": 88, "phone": "13800000003"},
		}})
		to := object{"recipients": []string{"main", "customer", "left"}, "stations": []int{88, 99}, "phones": []string{"138 0000 0001", "13800000009", "+8613800000009"}}
		want := []string{
			"sms main succeeded", "sms customer succeeded", "sms left skipped inactive", "sms skipped no_main_account", "sms succeeded",
			"jpush main succeeded", "jpush member succeeded", "jpush customer skipped no_address", "jpush left skipped inactive", "jpush skipped no_main_account",
			"wechat main succeeded", "wechat main succeeded", "wechat customer skipped no_address", "wechat left skipped inactive", "wechat skipped no_main_account",
			"webhook main succeeded", "webhook customer succeeded", "webhook left skipped inactive", "webhook succeeded", "webhook succeeded",
		}
		send := func(more ...any) string {
			return h.Send("", "t", append([]any{"to", to, "channels", []string{"sms", "jpush", "wechat", "webhook"}, "options", sms.Options("sms", "t")}, more...)...)
		}
		id := send()
		assert.Equal(t, 11, h.other.Await(id, "succeeded").Number("counts.succeeded"))
		assert.ElementsMatch(t, want, h.Results(id))
		assert.ElementsMatch(t, []string{phone(1), phone(3), phone(9)}, addresses(sms))
		assert.ElementsMatch(t, []string{"main", "member"}, addresses(push))
		assert.ElementsMatch(t, []string{"a", "b"}, addresses(wecom))
		assert.Len(t, hook.Messages(), 4)
		assert.Equal(t, []string{"member"}, h.Targets("station=88&channel=jpush").Texts("recipient"))
		assert.Equal(t, []string{"+86138****0003"}, h.Targets("recipient=customer&channel=sms").Texts("address"))

		// Scheduled, the same people are found when it falls due.
		id = send("send_at", h.in(time.Hour))
		h.clock.Add(time.Hour)
		h.Await(id, "succeeded")
		assert.ElementsMatch(t, append(want, "sms skipped duplicate", "wechat skipped duplicate"), h.Results(id))

		// And in a large audience, where the station comes chunks after its accounts.
		to["recipients"] = append(testbed.IDs("z", 600), "main", "customer", "left")
		assert.Equal(t, 611, h.Await(send(), "succeeded").Number("counts.succeeded"))
		assert.Len(t, sms.Messages(), 9)
		assert.Len(t, push.Messages(), 6)
	})
}

func TestSendsThatCannotGoAreRefusedAtAccept(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		testbed.Provide(h.Actor, "robot", wecomsim.StartRobot())
		testbed.Provide(h.Actor, "a", webhooksim.Start())
		testbed.Provide(h.Actor, "b", webhooksim.Start())
		h.OK("PUT /v1/providers/mq", object{"type": "rabbitmq", "settings": object{"url": "amqp://u:p@" + strings.TrimPrefix(sms.URL, "http://"), "exchange": "x"}})
		h.OK("POST /v1/providers/mq/pause", nil)
		for field, request := range map[string]object{
			"channels[1]":              {"channels": []string{"sms", "email"}, "options": sms.Options("sms", "t")},
			"options.sms.templates":    {"channels": []string{"sms"}},
			"options.sms.params.a":     {"channels": []string{"sms"}, "options": object{"sms": object{"templates": object{"sms": "T"}, "params": object{"a": true}}}},
			"options.sms.template":     {"options": object{"sms": object{"template": "T"}}},
			"options.webhook.provider": {"channels": []string{"webhook"}},
			"options.wechat.provider":  {"channels": []string{"wechat"}},
			"options.mq.provider":      {"channels": []string{"mq"}, "options": object{"mq": object{"provider": "a"}}},
			"body":                     {"channels": []string{"wechat"}, "body": strings.Repeat("长", 1400), "format": "markdown", "options": object{"wechat": object{"provider": "robot"}}},
			"to":                       {"channels": []string{"inbox", "sms"}, "to": phones(1), "options": sms.Options("sms", "t")},
			"to.phones[0]":             {"channels": []string{"sms"}, "to": object{"phones": []string{"1.38E+10"}}},
			"ordering_key":             {"to": object{"recipients": testbed.IDs("u", 101)}, "ordering_key": "k"},
			"attachments[0]":           {"channels": []string{"wechat"}, "attachments": []string{"1"}},
		} {
			if request["title"] = "t"; request["to"] == nil {
				request["to"] = recipients("1")
			}
			answer := h.other.Do("POST /v1/notifications", request)
			assert.Equal(t, 422, answer.Status, field)
			assert.Equal(t, field, testbed.Parse(answer.Body).Text("field"), "%s", answer.Body)
		}
		assert.Empty(t, h.Targets(""))

		publish := func(key string) object {
			return object{"channels": []string{"mq"}, "options": object{"mq": object{"routing_key": key, "payload": []int{1}}}}
		}
		h.application("plain").Refused(403, "missing_scope", "POST /v1/notifications", publish("order.closed"))
		orders := h.application("orders", "send", "mq:order.*", "mq:coupon")
		orders.OK("POST /v1/notifications", publish("order.closed"))
		orders.OK("POST /v1/notifications", publish("coupon"))
		orders.Refused(403, "missing_scope", "POST /v1/notifications", publish("coupon.used"))
	})
}

func TestBatchesKeepAResultEach(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", tencentsmssim.Start(), "retry", once)
		h.OK("POST /v1/providers/sms/pause", nil)
		id := h.sms(phones(450), "t", sims{"sms": sms})
		testbed.Until(t, "all wait", func() bool { return len(h.Targets("notification="+id)) == 450 })
		h.OK("POST /v1/providers/sms/resume", nil)
		assert.Equal(t, 450, h.Await(id, "succeeded").Number("counts.succeeded"))
		assert.Len(t, sms.Messages(), 450)
		assert.LessOrEqual(t, sms.Calls(), 6)

		// A batch that is refused for one number costs the others nothing.
		sms.FailNext(2, "InvalidParameterValue.IncorrectPhoneNumber")
		assert.Equal(t, 2, h.Await(h.sms(phones(3), "u", sims{"sms": sms}), "partial").Number("counts.succeeded"))

		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.OK("POST /v1/recipients/batch", object{"items": []object{{"id": "live1", "role": "member"}, {"id": "gone1", "role": "member"}}})
		id = h.Send("", "t", "to", recipients("live1", "gone1"), "channels", []string{"jpush"})
		h.Await(id, "partial")
		assert.ElementsMatch(t, []string{"jpush live1 succeeded", "jpush gone1 failed 1011"}, h.Results(id))
		assert.Equal(t, 1, push.Calls())
		testbed.Until(t, "it is counted", func() bool {
			return h.total(`notifyhub_partial_batches_total{provider="push"}`) == 1 &&
				h.total(`notifyhub_target_reasons_total{channel="jpush",outcome="failed",provider="push",reason="1011"}`) == 1
		})
	})
}

// total adds a series up over the nodes.
func (h *hub) total(series string) float64 {
	if h.other.URL == h.URL {
		return h.Metric(series)
	}
	return h.Metric(series) + h.other.Metric(series)
}

func TestPerPersonLimitIsKeptBeforeWeComDiscards(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		wecom := wecomsim.StartApp()
		wecom.SetClock(h.clock.Now)
		testbed.Provide(h.Actor, "corp", wecom)
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "corp", "value": "Ann"}}})
		h.OK("PUT /v1/recipients/2", object{"addresses": []object{{"provider": "corp", "value": "ann"}}})
		for i := range 34 {
			[]testbed.Actor{h.Actor, h.other}[i%2].Send(fmt.Sprint(1+i%2), fmt.Sprint(i), "channels", []string{"wechat"})
		}
		testbed.Until(t, "the rest wait", func() bool {
			return len(h.Targets("status=succeeded")) == 30 && strings.Join(h.Targets("status=pending").Texts("waiting_for"), "") == strings.Repeat("retry", 4)
		})
		h.clock.Add(2 * time.Minute)
		testbed.Until(t, "all have gone", func() bool { return len(wecom.Messages()) == 34 })
		assert.Zero(t, wecom.Discarded())
	})
}

func TestCancelStopsWhatWaitsAndRecallAsksWeCom(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "concurrency", 1)
		open := gate(t, hook, func(simulator.Message) bool { return true })
		id := h.hook("t", "to", object{"recipients": testbed.IDs("u", 2500)})
		nodes := 1
		if h.store.MySQL != nil {
			nodes = 2
		}
		testbed.Until(t, "each node is in a call", func() bool { return hook.Calls() == nodes })
		assert.Len(t, h.Targets("status=processing"), nodes)
		answer := h.other.OK("POST /v1/notifications/"+id+"/cancel", nil)
		assert.Equal(t, []int{2500 - nodes, nodes}, []int{answer.Number("stopped"), answer.Number("gone")})
		close(open)
		testbed.Until(t, "those calls are settled", func() bool { return h.OK("GET /v1/notifications/"+id, nil).Number("counts.succeeded") == nodes })
		assert.Len(t, hook.Messages(), nodes)

		wecom := testbed.Provide(h.Actor, "corp", wecomsim.StartApp())
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "wechat", "value": "ann"}, {"provider": "wechat", "value": "bob"}}})
		id = h.Send("1", "t", "channels", []string{"inbox", "wechat"})
		h.Await(id, "succeeded")
		for range 2 {
			assert.Equal(t, object{"recalled": 2.0, "failed": 0.0}, h.OK("POST /v1/notifications/"+id+"/recall", nil).At("providers"))
		}
		assert.Equal(t, []string{wecom.Messages()[0].ID}, wecom.Recalled())
		assert.Zero(t, h.user("1").Unread())
	})
}

func TestSensitiveMessageIsSealedAndThenErased(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("POST /v1/providers/sms/pause", nil)
		id := h.sms(object{"phones": []string{phone(1), sms.Stranger()}}, "code4821", sims{"sms": sms}, "sensitive", true)
		db := h.store.SQL(t)
		require.Equal(t, 1, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_message WHERE content NOT LIKE '%code4821%'"))
		h.OK("POST /v1/providers/sms/resume", nil)
		h.Await(id, "partial")
		assert.Equal(t, []string{"code4821"}, texts(sms))
		assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_message"))
		assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_attempt WHERE message <> ''"))
		assert.Equal(t, object{"erased": 1.0}, h.replay(object{"notification": id}).At("left_out"))
	})
}
