package api_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func (h *hub) replay(filter object, more ...any) testbed.Value {
	h.T.Helper()
	return h.other.OK("POST /v1/replays", testbed.Extend(object{"filter": filter, "reason": "mended"}, more))
}

func TestReplayReadsTheAddressAgain(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("POST /v1/recipients/batch", object{"items": []object{{"id": "good", "phone": phone(1)}, {"id": "typo", "phone": sms.Stranger()}, {"id": "none"}}})
		id := h.Send("", "t", "to", object{"recipients": []string{"good", "typo", "none"}, "stations": []int{88}},
			"channels", []string{"inbox", "sms"}, "options", sms.Options("sms", "t"), "business_key", "PO-7")
		h.Await(id, "partial")

		causes := h.OK("GET /v1/failures", nil).List("items")
		assert.ElementsMatch(t, []string{"isv.MOBILE_NUMBER_ILLEGAL", "no_main_account", "no_main_account"}, causes.Texts("reason"))
		assert.NotContains(t, causes.Texts("explanation.zh.remedy"), "")
		assert.Equal(t, object{"no_main_account": 2.0}, h.replay(object{"notification": id}, "dry_run", true).At("left_out"))

		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "typo", "phone": phone(2)}, {"id": "none", "phone": phone(3)}, {"id": "main", "station": 88, "role": "main", "phone": phone(4)},
		}})
		replay := h.replay(object{"business_key": "PO-7"}, "by", "night shift")
		assert.Equal(t, []any{"done", 3.0}, []any{replay.At("status"), replay.At("replayed")})
		assert.Equal(t, 7, h.Await(id, "succeeded").Number("counts.succeeded"))
		assert.ElementsMatch(t, []string{phone(1), phone(2), phone(4)}, addresses(sms))
		assert.Equal(t, 1, h.user("main").Unread())
		assert.Empty(t, h.OK("GET /v1/failures", nil).List("items"))
		assert.Equal(t, 3, h.OK("GET /v1/replays/"+replay.Text("id"), nil).Number("results.succeeded"))

		typo := h.Targets("recipient=typo&channel=sms")
		assert.Equal(t, []string{"succeeded", "failed"}, typo.Texts("status"))
		assert.Equal(t, []string{typo[1].Text("id"), typo[0].Text("id")}, []string{typo[0].Text("replay_of"), typo[1].Text("superseded_by")})
		entry := h.OK("GET /v1/audit?subject="+replay.Text("id"), nil).List("items")[0]
		assert.Equal(t, []string{"replay.start", "admin", "night shift", "mended"}, []string{entry.Text("action"), entry.Text("application"), entry.Text("by"), entry.Text("reason")})

		assert.Equal(t, object{"already_replayed": 3.0}, h.replay(object{"notification": id}).At("left_out"))
		assert.Equal(t, 1, h.replay(object{"reason": "no_address"}).Number("replayed"))
		assert.Equal(t, 8, h.Await(id, "succeeded").Number("counts.succeeded"))
	})
}

func TestDryRunSaysWhyNotAndConfirmsThatSelection(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start(), "retry", once)
		sms.FailQueries("isp.RAM_PERMISSION_DENY")
		fail := func(code, text string, more ...any) string {
			sms.FailNext(1, code)
			id := h.sms(phones(1), text, sims{"sms": sms}, more...)
			h.Await(id, "failed")
			return id
		}
		const template = "isv.SMS_TEMPLATE_ILLEGAL"
		plain := fail(template, "plain")
		fail("isp.SYSTEM_ERROR", "unknown")
		fail("isv.CUSTOMER_REFUSED", "opted out")
		fail(template, "expired", "expires_at", h.in(time.Hour))
		h.OK("POST /v1/notifications/"+fail(template, "recalled")+"/recall", nil)
		dismissed := fail(template, "dismissed")
		assert.Equal(t, 1, h.OK("POST /v1/failures/dismiss", object{"filter": object{"notification": dismissed}, "reason": "told by phone"}).Number("dismissed"))
		fail(template, "overtaken", "ordering_key", "PO-7")
		h.Await(h.sms(phones(1), "later", sims{"sms": sms}, "ordering_key", "PO-7"), "succeeded")
		h.clock.Add(2 * time.Hour)
		assert.Len(t, h.Targets("open=true"), 6)

		dry := h.OK("POST /v1/replays", object{"filter": object{"channel": "sms"}, "dry_run": true})
		assert.Equal(t, 1, dry.Number("replayed"))
		assert.Equal(t, object{"unknown": 1.0, "opted_out": 1.0, "expired": 1.0, "recalled": 1.0, "dismissed": 1.0, "overtaken": 1.0}, dry.At("left_out"))
		after := fail(template, "after the dry run")
		confirm := "POST /v1/replays/" + dry.Text("id") + "/confirm"
		h.Refused(422, "required", confirm, nil)
		for range 2 {
			assert.Equal(t, 1, h.other.OK(confirm, object{"reason": "approved now"}).Number("replayed"))
		}
		h.Await(plain, "succeeded")
		assert.Equal(t, []string{"later", "plain"}, texts(sms))

		other := testbed.Provide(h.Actor, "other", tencentsmssim.Start())
		assert.Equal(t, object{"no_provider": 1.0}, h.replay(object{"notification": after}, "provider", "other").At("left_out"), "it names no template for that one")
		assert.Equal(t, 3, h.replay(object{"channel": "sms"}, "include_unknown", true, "include_expired", true).Number("replayed"))
		assert.Equal(t, 1, h.replay(nil, "targets", h.Targets("notification="+dismissed).Texts("id")).Number("replayed"))
		testbed.Until(t, "they have gone", func() bool { return len(sms.Messages()) == 6 })
		assert.ElementsMatch(t, []string{"later", "plain", "unknown", "expired", "after the dry run", "dismissed"}, texts(sms))

		sms.FailNext(1, template)
		options := testbed.Options("moved", sims{"sms": sms, "other": other})
		options["sms"].(object)["provider"] = "sms"
		moved := h.sms(phones(1), "", nil, "options", options)
		h.Await(moved, "failed")
		h.replay(object{"notification": moved}, "provider", "other")
		h.Await(moved, "succeeded")
		assert.Equal(t, []string{"moved"}, texts(other))
	})
}

func TestOperatorsAtOnceSendOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const n = 150
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		hook.FailNext(n, 400)
		id := h.hook("t", "to", object{"recipients": testbed.IDs("u", n)})
		h.Await(id, "failed")
		var replayed atomic.Int64
		var group sync.WaitGroup
		for _, operator := range []testbed.Actor{h.Actor, h.other, h.Actor, h.other} {
			group.Go(func() {
				var answer struct{ Replayed int64 }
				err := operator.Call("POST /v1/replays", object{"filter": object{"status": "failed"}, "reason": "r"}, &answer)
				replayed.Add(answer.Replayed)
				assert.NoError(t, err)
			})
		}
		group.Wait()
		assert.EqualValues(t, n, replayed.Load())
		assert.Equal(t, n, h.Await(id, "succeeded").Number("counts.succeeded"))
		assert.Len(t, hook.Messages(), n)
	})
}

func TestReplayOfADoubtKeepsItsIdentity(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push, hook := testbed.Provide(h.Actor, "push", jpushsim.Start(), "retry", once), testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", once)
		h.OK("PUT /v1/recipients/1", object{"role": "member"})
		push.Set(simulator.Garbage)
		hook.Set(simulator.Garbage)
		ids := []string{h.Send("1", "t", "channels", []string{"jpush", "webhook"}), h.Send("1", "old", "channels", []string{"jpush"}, "expires_at", h.in(99*time.Hour))}
		h.Await(ids[0], "failed")
		h.Await(ids[1], "failed")
		push.Set(simulator.Healthy)
		hook.Set(simulator.Healthy)
		assert.Equal(t, 2, h.replay(object{"notification": ids[0]}).Number("replayed"))
		h.Await(ids[0], "succeeded")
		assert.Len(t, push.Messages(), 2)
		require.Len(t, hook.Messages(), 2)
		assert.Equal(t, hook.Messages()[0].ID, hook.Messages()[1].ID)

		h.clock.Add(25 * time.Hour) // its cid has lapsed
		assert.Equal(t, object{"unknown": 1.0}, h.replay(object{"notification": ids[1]}).At("left_out"))
	})
}

func TestLargeReplayStartsWithASampleAndCanBeStopped(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const n = 10_050
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("POST /v1/providers/hook/pause", nil)
		id := h.hook("t", "to", object{"recipients": testbed.IDs("u", n)}, "send_at", h.in(time.Hour), "expires_at", h.in(2*time.Hour))
		h.clock.Add(3 * time.Hour)
		h.Await(id, "failed")
		h.OK("POST /v1/providers/hook/resume", nil)

		replay := h.replay(object{"notification": id}, "sample", 5, "include_expired", true)
		path := "/v1/replays/" + replay.Text("id")
		assert.Equal(t, []any{"sampled", 5.0, float64(n)}, []any{replay.At("status"), replay.At("replayed"), replay.At("selected")})
		h.Await(id, "partial")
		assert.Len(t, hook.Messages(), 5)

		h.OK("POST /v1/providers/hook/pause", nil)
		assert.Equal(t, "running", h.OK("POST "+path+"/continue", nil).Text("status"))
		testbed.Until(t, "it is under way", func() bool { return h.OK("GET "+path, nil).Number("replayed") > 5 })
		stopped := h.other.OK("POST "+path+"/stop", object{"reason": "wrong text"})
		assert.Equal(t, []any{"stopped", 5.0}, []any{stopped.At("status"), stopped.At("replayed")})
		assert.Positive(t, stopped.Number("withdrawn"))
		h.OK("POST /v1/providers/hook/resume", nil)
		counts := h.Await(id, "partial")
		assert.Equal(t, []int{5, n - 5, 0}, []int{counts.Number("counts.succeeded"), counts.Number("counts.failed"), counts.Number("counts.canceled")})
		assert.Equal(t, n-5, h.OK("GET /v1/failures", nil).Number("items.0.count"))
		assert.Len(t, hook.Messages(), 5)
		assert.Equal(t, 1, h.replay(object{"recipient": "u999"}, "include_expired", true).Number("replayed"))
		assert.Equal(t, []string{"replay.stop", "replay.continue", "replay.start"}, h.OK("GET /v1/audit?subject="+replay.Text("id"), nil).List("items").Texts("action"))
	})
}

func TestReplayKeepsTheOrderOfFailedEvents(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		hook.SetHook(func(simulator.Message) (int, http.Header) { return 400, nil })
		want := []string{"1", "2", "3", "4", "5"}
		var last string
		for _, text := range want {
			last = h.hook(text, "ordering_key", "PO-7")
		}
		h.Await(last, "failed")
		hook.SetHook(nil)
		assert.Equal(t, 5, h.replay(object{"status": "failed"}).Number("replayed"))
		h.Await(last, "succeeded")
		assert.Equal(t, want, texts(hook))
	})
}

func TestReplaysStayWithinWhatAKeySees(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		testbed.Provide(h.Actor, "hook", webhooksim.Start())
		orders, crm := h.application("orders", "send", "replay"), h.application("crm", "send", "replay")
		id := orders.Send("1", "refuse me", "channels", []string{"webhook"})
		orders.Await(id, "failed")
		targets := orders.Targets("").Texts("id")
		assert.Equal(t, object{"not_found": 1.0}, crm.OK("POST /v1/replays", object{"targets": targets, "reason": "r"}).At("left_out"))
		assert.Zero(t, crm.OK("POST /v1/replays", object{"filter": object{"status": "failed"}, "reason": "r"}).Number("replayed"))
		assert.Zero(t, crm.OK("POST /v1/failures/dismiss", object{"targets": targets, "reason": "r"}).Number("dismissed"))
		assert.Empty(t, crm.OK("GET /v1/failures", nil).List("items"))
		assert.Empty(t, crm.OK("GET /v1/trace?recipient=1", nil).List("targets"))
		crm.Refused(404, "not_found", "GET /v1/targets/"+targets[0], nil)
		dry := orders.OK("POST /v1/replays", object{"targets": targets, "dry_run": true}).Text("id")
		crm.Refused(404, "not_found", "POST /v1/replays/"+dry+"/confirm", object{"reason": "r"})
		assert.NotContains(t, crm.All("GET /v1/replays?").Texts("id"), dry)

		for field, request := range map[string]object{
			"filter": {"reason": "r"}, "reason": {"targets": targets}, "filter.status": {"filter": object{"status": "lost"}, "reason": "r"},
			"targets[0]": {"targets": []string{"x"}, "reason": "r"}, "provider": {"targets": targets, "reason": "r", "provider": "none"},
		} {
			assert.Equal(t, field, testbed.Parse(orders.Do("POST /v1/replays", request).Body).Text("field"))
		}
	})
}

func TestTraceSaysWhyTheyDidNotGetIt(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/recipients/1001", object{"station": 88, "role": "main", "phone": phone(1)})
		sms.Set(simulator.NoBalance)
		id := h.Send("", "closed", "to", stations("88"), "channels", []string{"inbox", "sms"}, "options", sms.Options("sms", "t"), "business_key", "PO-7")
		h.awaitPause("sms", "blocked")
		h.user("1001").OK("POST "+newest(h.user("1001"))+"/read", nil)
		for _, query := range []string{"business_key=PO-7", "recipient=1001", "station=88"} {
			var trace testbed.Value
			testbed.Until(t, "it waits", func() bool {
				trace = h.other.OK("GET /v1/trace?"+query, nil)
				return trace.Text("targets.0.waiting_for") == "provider"
			})
			assert.Equal(t, []string{id}, trace.List("notifications").Texts("id"))
			assert.Contains(t, trace.Text("targets.0.explanation.zh.remedy"), "充值")
			assert.Equal(t, "isv.AMOUNT_NOT_ENOUGH", trace.Text("targets.0.history.0.code"))
			assert.NotEmpty(t, trace.Text("targets.0.history.0.request_id"))
			assert.NotEmpty(t, trace.Text("targets.1.read_at"), query)
		}
		assert.Contains(t, h.OK("GET /v1/trace?business_key=PO-8", nil).Text("finding.en.meaning"), "No notification")
		assert.Contains(t, h.OK("GET /v1/trace?business_key=PO-7&recipient=1002", nil).Text("finding.en.remedy"), "did not name")
	})
}

func TestStopTakesBackEveryAccountOfAStation(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		id := h.Send("", "t", "to", stations("88"), "channels", []string{"jpush"})
		h.Await(id, "skipped")
		h.staff()
		h.OK("POST /v1/providers/push/pause", nil)
		assert.Equal(t, 2, h.OK("POST /v1/replays/"+h.replay(object{"notification": id}).Text("id")+"/stop", nil).Number("withdrawn"))
		assert.Equal(t, 1, h.Await(id, "skipped").Number("counts.skipped"))
		h.OK("POST /v1/providers/push/resume", nil)
		h.replay(object{"notification": id})
		assert.Equal(t, 2, h.Await(id, "succeeded").Number("counts.succeeded"))
		assert.ElementsMatch(t, []string{"main", "member"}, addresses(push))
	})
}
