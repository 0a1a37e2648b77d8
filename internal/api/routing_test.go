package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

var firstThatWorks = object{"mode": "first"}

// receipt reports on the i-th message of the provider named sms.
func (h *hub) receipt(sms *aliyunsim.Simulator, i int, delivered bool) {
	h.T.Helper()
	require.NoError(h.T, sms.PostReceipt(h.T.Context(), h.other.URL+"/v1/receipts/sms?token="+aliyunsim.ReceiptToken, sms.Messages()[i], delivered))
}

func escalate(waits ...string) object { return object{"mode": "escalate", "wait": waits} }

func TestFirstChannelThatWorksIsTheOnlyOne(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		gone := []object{{"provider": "push", "value": push.Stranger()}}
		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "uninstalled", "phone": phone(4), "addresses": gone},
			{"id": "one-of-two", "phone": phone(5), "addresses": append(gone, object{"provider": "push", "value": "alive"})},
			{"id": "typo", "phone": sms.Stranger(), "addresses": gone},
			{"id": "left", "active": false},
		}})
		id := h.sms(object{"recipients": []string{"a", "c", "uninstalled", "one-of-two", "typo", "left", "unlisted"}, "phones": []string{phone(9)}}, "t", sims{"sms": sms},
			"title", "t", "channels", channels("jpush", "sms", "inbox"), "routing", firstThatWorks, "sensitive", true)
		h.results(id, "jpush a succeeded", "sms c succeeded", "sms uninstalled succeeded", "jpush one-of-two succeeded", "jpush one-of-two failed 1011",
			"inbox typo succeeded", "jpush left skipped inactive", "inbox unlisted succeeded", "sms succeeded")
		assert.ElementsMatch(t, []string{phone(3), phone(4), phone(9)}, addresses(sms))
		assert.Equal(t, []int{0, 1, 1}, []int{h.user("a").Unread(), h.user("typo").Unread(), h.user("unlisted").Unread()})
		assert.Equal(t, object{"fallback": 2.0}, h.replay(object{"notification": id, "recipient": "typo"}).At("left_out"))
		assert.Len(t, h.Targets("open=true"), 1)

		answer := h.OK("POST /v1/notifications", object{"to": recipients("unlisted"), "title": "t", "channels": channels("jpush", "inbox"), "routing": firstThatWorks})
		assert.Equal(t, "succeeded", answer.Text("status"))

		large := h.Send("", "t", "to", recipients(append(testbed.IDs("u", 1200), "a")...), "channels", channels("jpush", "inbox"), "routing", firstThatWorks)
		assert.Equal(t, []int{1201, 0}, []int{h.Await(large, "succeeded").Number("counts.succeeded"), h.Await(large, "succeeded").Number("counts.skipped")})
	})
}

func TestStationFallsBackOnlyIfNoAccountWasReached(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		send := func(to object) string {
			return h.sms(to, "t", sims{"sms": sms}, "title", "t", "channels", channels("jpush", "sms"), "routing", firstThatWorks)
		}
		h.OK("PUT /v1/recipients/a/preferences", object{"muted": []object{{"channel": "jpush"}}})
		h.results(send(stations("88")), "jpush a skipped opted_out", "jpush b succeeded")
		h.OK("PUT /v1/recipients/b", object{"station": 88, "role": "member", "addresses": []object{{"provider": "push", "value": push.Stranger()}}})
		h.results(send(stations("88")), "sms a succeeded")
		// Somebody who is also named alone, or by their number, goes one way only.
		h.results(send(object{"stations": []int{88}, "recipients": []string{"a"}}), "sms a succeeded", "jpush a skipped duplicate", "jpush b failed 1011")
		h.results(send(object{"recipients": []string{"c"}, "phones": []string{phone(3)}}), "sms c succeeded")
		assert.Equal(t, []string{phone(1), phone(1), phone(3)}, addresses(sms))
	})
}

func TestFailureStaysOpenIfNoLaterChannelCanSend(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "push", "value": push.Stranger()}}})
		id := h.sms(recipients("1"), "t", sims{"sms": sms}, "title", "t", "channels", channels("jpush", "sms"), "routing", firstThatWorks)
		h.results(id, "jpush 1 failed 1011", "sms 1 skipped no_address")
		h.Await(id, "failed")

		h.OK("PUT /v1/recipients/1", object{"phone": phone(1), "addresses": []object{{"provider": "push", "value": "alive"}}})
		replay := h.OK("POST /v1/replays", object{"targets": h.Targets("notification=" + id).Texts("id"), "reason": "mended"})
		assert.Equal(t, object{"fallback": 1.0}, replay.At("left_out"))
		h.results(id, "jpush 1 succeeded", "sms 1 skipped no_address")
		assert.Empty(t, sms.Messages())
	})
}

func TestFallbackNeedsASureMiss(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start(), "retry", once)
		h.people()
		send := func(text string) string {
			return h.sms(recipients("c"), text, sims{"sms": sms}, "title", text, "channels", channels("sms", "inbox"), "routing", firstThatWorks)
		}
		undelivered := send("undelivered")
		h.Await(undelivered, "succeeded")
		h.receipt(sms, 0, false)
		h.results(undelivered, "inbox c succeeded")

		h.OK("PUT /v1/rules", object{"repeat_window": "1h"})
		h.Await(send("twice"), "succeeded")
		h.results(send("twice"), "sms c skipped repeated")

		sms.Set(simulator.Garbage)
		doubtful := send("doubtful")
		h.Await(doubtful, "failed")
		assert.Equal(t, []string{"unknown"}, h.Targets("notification="+doubtful).Texts("status"))

		sms.Set(simulator.NoBalance)
		h.results(send("down"), "inbox c succeeded")
		assert.Len(t, h.Targets("reason=provider_down"), 1)
		assert.Equal(t, []string{"down", "undelivered"}, titles(h.user("c"), ""))
	})
}

func TestNoFallbackAfterADoubtACancelOrErasure(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start(), "retry", once)
		h.people()
		send := func(more ...any) string {
			return h.sms(recipients("a"), "t", sims{"sms": sms}, append([]any{"title", "t", "channels", channels("sms", "jpush"), "routing", firstThatWorks}, more...)...)
		}
		canceled := send()
		h.Await(canceled, "succeeded")
		assert.Equal(t, "succeeded", h.OK("POST /v1/notifications/"+canceled+"/cancel", nil).Text("status"))
		erased := send("sensitive", true)
		h.Await(erased, "succeeded")
		for i, id := range []string{canceled, erased} {
			h.receipt(sms, i, false)
			h.results(id, "sms a failed undelivered")
		}

		push.Set(simulator.Garbage)
		h.results(send("channels", channels("jpush", "sms")), "jpush a failed bad_reply")
		assert.Equal(t, []int{1, 2}, []int{len(push.Messages()), len(sms.Messages())})
	})
}

func TestEscalationStopsForThoseWhoHaveRead(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("PUT /v1/recipients/c", object{"role": "main", "station": 99, "phone": phone(3)})
		send := func(to object, more ...any) string {
			return h.sms(to, "t", sims{"sms": sms}, append([]any{"title", "t", "channels", channels("inbox", "jpush", "sms"), "routing", escalate("10m", "20m")}, more...)...)
		}
		id := send(recipients("a", "b", "c"), "send_at", h.in(time.Hour))
		h.OK("POST /v1/notifications/"+id+"/reschedule", object{"send_at": h.in(0)})
		steps := []string{"inbox a succeeded", "inbox b succeeded", "inbox c succeeded"}
		h.results(id, append(steps, "jpush a pending", "jpush b pending", "jpush c pending", "sms a pending", "sms b pending", "sms c pending")...)
		h.user("a").OK("POST "+newest(h.user("a"))+"/read", nil)

		h.clock.Add(10 * time.Minute)
		steps = append(steps, "jpush a skipped already_read", "jpush b succeeded", "jpush c succeeded")
		h.results(id, append(steps, "sms a pending", "sms b pending", "sms c pending")...)
		h.user("b").OK("POST "+newest(h.user("b"))+"/archive", nil)
		h.clock.Add(20 * time.Minute)
		h.results(id, append(steps, "sms a skipped already_read", "sms b skipped already_read", "sms c succeeded")...)
		h.Await(id, "succeeded")

		// One account's read counts for its station.
		id = send(stations("88", "99"), "expires_at", h.in(25*time.Minute))
		h.user("b").OK("POST "+newest(h.user("b"))+"/read", nil)
		h.clock.Add(10 * time.Minute)
		steps = []string{"inbox succeeded", "inbox succeeded", "jpush a skipped already_read", "jpush b skipped already_read", "jpush c succeeded"}
		h.results(id, append(steps, "sms pending", "sms pending")...)
		h.clock.Add(20 * time.Minute)
		h.results(id, append(steps, "sms skipped expired", "sms skipped expired")...)
		assert.ElementsMatch(t, []string{"b", "c", "c"}, addresses(push))

		id = send(recipients(testbed.IDs("u", 1500)...))
		testbed.Until(t, "the items are there", func() bool { return h.OK("GET /v1/notifications/"+id, nil).Number("counts.succeeded") == 1500 })
		assert.Equal(t, 3000, h.OK("POST /v1/notifications/"+id+"/cancel", nil).Number("stopped"))
	})
}

func TestEscalationKeepsItsDistancesAfterQuietHours(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("PUT /v1/rules", quietHours("22:00", "08:00"))
		morning := h.jumpTo("23:00:00").Add(9 * time.Hour)
		id := h.sms(recipients("a"), "t", sims{"sms": sms}, "title", "t", "channels", channels("inbox", "jpush", "sms"), "routing", escalate("10m"))
		h.clock.Add(time.Hour)
		h.waitsUntil(id, "quiet_hours", morning.Add(10*time.Minute))
		h.jumpTo("08:00:00")
		h.results(id, "inbox a succeeded", "jpush a succeeded", "sms a pending quiet_hours")
		h.user("a").OK("POST "+newest(h.user("a"))+"/read", nil)
		h.jumpTo("08:10:00")
		h.results(id, "inbox a succeeded", "jpush a succeeded", "sms a skipped already_read")
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestRoutingAndDigestsThatMakeNoSenseAreRefused(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		testbed.Provide(h.Actor, "robot", wecomsim.StartRobot())
		two, digest := channels("inbox", "sms"), object{"key": "k", "window": "1m"}
		for _, row := range []struct {
			field string
			more  []any
		}{
			{"routing.mode", []any{"routing", object{"mode": "any"}}},
			{"channels", []any{"routing", firstThatWorks}},
			{"channels", []any{"routing", firstThatWorks, "channels", channels("inbox", "sms", "inbox")}},
			{"routing.wait", []any{"routing", object{"mode": "first", "wait": []string{"1m"}}, "channels", two}},
			{"routing.wait", []any{"routing", escalate(), "channels", two}},
			{"routing.wait", []any{"routing", escalate("1m", "2m"), "channels", two}},
			{"routing.wait[0]", []any{"routing", escalate("0s"), "channels", two}},
			{"routing.mode", []any{"routing", firstThatWorks, "channels", channels("inbox", "wechat"), "options", object{"wechat": object{"provider": "robot"}}}},
			{"digest.window", []any{"digest", object{"key": "k"}}},
			{"digest.key", []any{"digest", object{"window": "1m"}}},
			{"digest.by", []any{"digest", object{"by": "order", "window": "1m"}, "data", object{"order": object{"shop": 1}}}},
			{"digest", []any{"digest", digest, "sensitive", true}},
			{"digest.template", []any{"digest", digest, "channels", two, "options", sms.Options("sms", "t")}},
			{"digest.template", []any{"digest", object{"key": "k", "window": "1m", "template": "absent"}}},
		} {
			response := h.Do("POST /v1/notifications", testbed.Extend(object{"to": recipients("1"), "title": "t"}, row.more))
			assert.Equal(t, 422, response.Status, "%v", row.more)
			assert.Equal(t, row.field, testbed.Parse(response.Body).Text("field"), "%s", response.Body)
		}
	})
}
