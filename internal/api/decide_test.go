package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// jumpTo moves the clock on to the next time of day, in UTC, and returns it.
func (h *hub) jumpTo(timeOfDay string) time.Time {
	h.T.Helper()
	at, err := time.Parse(time.DateTime, h.clock.Now().UTC().Format(time.DateOnly)+" "+timeOfDay)
	require.NoError(h.T, err)
	if at.Before(h.clock.Now()) {
		at = at.Add(24 * time.Hour)
	}
	h.clock.Add(at.Sub(h.clock.Now()))
	return at
}

// results waits until a notification's targets are as given.
func (h *hub) results(id string, want ...string) {
	h.T.Helper()
	var got []string
	defer func() { require.ElementsMatch(h.T, want, got) }()
	testbed.Until(h.T, "the results are as expected", func() bool {
		got = h.other.Results(id)
		return slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	})
	counts := h.OK("GET /v1/notifications/"+id, nil)
	for _, state := range []string{"succeeded", "failed", "skipped", "canceled"} {
		n := len(slices.DeleteFunc(slices.Clone(got), func(result string) bool { return !strings.Contains(result, " "+state) }))
		require.Equal(h.T, n, counts.Number("counts."+state), state)
	}
}

// waitsUntil checks when a notification's newest target will be looked at again.
func (h *hub) waitsUntil(id, why string, until time.Time) {
	h.T.Helper()
	h.only(id, func(story testbed.Value) bool {
		return story.Text("waiting_for") == why && story.Text("next_attempt_at") == until.UTC().Format("2006-01-02T15:04:05.000Z")
	})
}

// people gives the accounts a and b of station 88, and the customer c, a phone each.
func (h *hub) people() {
	h.OK("POST /v1/recipients/batch", object{"items": []object{
		{"id": "a", "station": 88, "role": "main", "phone": phone(1)}, {"id": "b", "station": 88, "role": "member", "phone": phone(2)}, {"id": "c", "phone": phone(3)},
	}})
}

func channels(names ...string) []string { return names }

func quietHours(from, to string) object { return object{"quiet_hours": object{"from": from, "to": to}} }

func TestMutesStopTargetsAtOnceOnEveryNode(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		send := func(topic string, to object, more ...any) string {
			return h.Send("", topic, append([]any{"to", to, "topic", topic, "channels", channels("inbox", "jpush")}, more...)...)
		}
		h.results(send("promo", recipients("b")), "inbox b succeeded", "jpush b succeeded")

		h.user("b").OK("PUT /v1/inbox/preferences", object{"muted": []object{{"channel": "inbox", "topic": "promo"}, {"channel": "jpush"}}})
		h.user("unlisted").OK("PUT /v1/inbox/preferences", object{"muted": []object{{"channel": "inbox"}}})
		assert.Equal(t, "skipped", h.OK("POST /v1/notifications", object{"to": recipients("unlisted"), "title": "t"}).Text("status"))
		muted := send("promo", recipients("a", "b"), "priority", "high")
		h.results(muted, "inbox a succeeded", "jpush a succeeded", "inbox b skipped opted_out", "jpush b skipped opted_out")
		h.results(send("order", recipients("b")), "inbox b succeeded", "jpush b skipped opted_out")
		h.results(send("promo", stations("88")), "inbox succeeded", "jpush a succeeded", "jpush b skipped opted_out")
		assert.Equal(t, object{"opted_out": 2.0}, h.replay(object{"notification": muted, "status": "skipped"}).At("left_out"))

		large := h.Send("", "t", "to", recipients(append(testbed.IDs("u", 1500), "b", "unlisted")...), "topic", "promo")
		assert.Equal(t, 2, h.Await(large, "succeeded").Number("counts.skipped"))

		h.other.OK("PUT /v1/topics/promo", object{"mandatory": true})
		h.results(send("promo", recipients("b")), "inbox b succeeded", "jpush b succeeded")
		assert.ElementsMatch(t, []string{"b", "a", "a", "b"}, addresses(push))
	})
}

func TestQuietHoursFollowTheRecipientsZone(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/recipients/a", object{"phone": phone(1), "timezone": "Asia/Shanghai"})
		h.other.OK("PUT /v1/recipients/a/preferences", quietHours("22:00", "08:00"))
		morning := h.jumpTo("15:00:00").Add(9 * time.Hour)
		through := sims{"sms": sms}

		held := h.sms(recipients("a"), "held", through, "channels", channels("inbox", "sms"), "title", "t")
		h.waitsUntil(held, "quiet_hours", morning)
		h.results(held, "inbox a succeeded", "sms a pending quiet_hours")
		h.Await(h.sms(recipients("a"), "urgent", through, "priority", "high"), "succeeded")
		h.results(h.sms(recipients("a"), "brief", through, "expires_at", h.in(time.Hour)), "sms a skipped quiet_hours")
		canceled := h.sms(recipients("a"), "canceled", through)
		assert.Equal(t, 1, h.other.OK("POST /v1/notifications/"+canceled+"/cancel", nil).Number("stopped"))

		// Its day of life starts in the morning, although that is over a day after the send.
		h.clock.Add(30 * time.Hour)
		h.waitsUntil(held, "quiet_hours", morning.Add(24*time.Hour))
		h.jumpTo("00:00:00")
		h.Await(held, "succeeded")
		assert.Equal(t, []string{"urgent", "held"}, texts(sms))
	}, func(s *app.Settings) { s.Timezone = "America/Chicago" })
}

func TestOvernightQuietHoursHaveNoGap(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("PUT /v1/rules", quietHours("21:30", "06:30"))
		send := func(title string) string {
			return h.other.Send("", title, "to", stations("88"), "channels", channels("jpush"))
		}
		morning := h.jumpTo("23:59:30").Add(6*time.Hour + 30*time.Minute + 30*time.Second)
		first := send("first")
		h.waitsUntil(first, "quiet_hours", morning)
		h.jumpTo("00:00:00")
		second := send("second")
		h.waitsUntil(second, "quiet_hours", morning)
		assert.Empty(t, push.Messages())

		h.OK("PUT /v1/recipients/b", object{"station": 99, "role": "member"})
		h.jumpTo("06:30:00")
		third := send("third")
		assert.NotEqual(t, "quiet_hours", h.Targets("notification=" + third)[0].Text("reason"))
		h.results(third, "jpush a succeeded")
		h.results(first, "jpush a succeeded", "jpush b skipped left_station")
		h.results(second, "jpush a succeeded", "jpush b skipped left_station")
		assert.Equal(t, []string{"88", "88"}, h.Targets("notification="+first).Texts("station"))
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestWhatWaitedOvernightIsJudgedInTheMorning(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		through := sims{"sms": sms}
		h.people()
		h.OK("PUT /v1/recipients/typo", object{"phone": sms.Stranger()})
		h.OK("PUT /v1/rules", testbed.Extend(quietHours("22:00", "08:00"), []any{"caps", []object{{"channel": "sms", "limit": 1, "per": "1h"}}}))
		h.jumpTo("12:00:00")
		failed := h.sms(recipients("typo"), "replayed", through)
		h.Await(failed, "failed")

		morning := h.jumpTo("23:00:00").Add(9 * time.Hour)
		first := h.sms(recipients("a", "b", "c"), "first", through)
		h.clock.Add(2 * time.Hour)
		second := h.sms(recipients("a"), "second", through)
		h.OK("PUT /v1/recipients/b/preferences", object{"muted": []object{{"channel": "sms"}}})
		h.OK("POST /v1/suppressions", object{"items": []object{{"channel": "sms", "address": "138 0000 0003"}}})
		h.OK("PUT /v1/recipients/typo", object{"phone": phone(4)})
		assert.Equal(t, 1, h.replay(object{"notification": failed}).Number("replayed"))
		h.waitsUntil(failed, "quiet_hours", morning)

		h.jumpTo("08:00:00")
		h.results(first, "sms a succeeded", "sms b skipped opted_out", "sms c skipped suppressed")
		h.results(second, "sms a skipped capped")
		h.results(failed, "sms typo succeeded")
		h.results(h.sms(object{"phones": []string{phone(3)}}, "urgent", through, "priority", "high"), "sms skipped suppressed")
		assert.Equal(t, object{"opted_out": 1.0, "suppressed": 1.0}, h.replay(object{"notification": first, "status": "skipped"}).At("left_out"))
		assert.ElementsMatch(t, []string{"first", "replayed"}, texts(sms))
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

// inParallel calls send n times at once, on both nodes in turn, and returns the ids.
func (h *hub) inParallel(n int, request func(i int) object) []string {
	ids := make([]string, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			response, err := []testbed.Actor{h.Actor, h.other}[i%2].Try("POST /v1/notifications", request(i))
			if assert.NoError(h.T, err) && assert.Equal(h.T, 202, response.Status, "%s", response.Body) {
				ids[i] = testbed.Parse(response.Body).Text("id")
			}
		})
	}
	group.Wait()
	return ids
}

func TestCapsHoldUnderRacesAndSlide(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/rules", object{"caps": []object{{"limit": 5, "per": "1h"}, {"channel": "inbox", "topic": "promo", "limit": 3, "per": "24h"}}})
		h.inParallel(20, func(i int) object {
			return object{"to": recipients("1", "2"), "title": fmt.Sprint(i), "topic": "promo"}
		})
		assert.Equal(t, []int{3, 3}, []int{h.user("1").Unread(), h.user("2").Unread()})
		assert.Len(t, h.Targets("reason=capped"), 34)

		h.clock.Add(30 * time.Minute)
		for range 3 { // what was capped has used up nothing
			h.Send("1", "order", "topic", "order")
		}
		assert.Equal(t, 5, h.user("1").Unread())
		h.results(h.Send("1", "code", "priority", "high"), "inbox 1 succeeded")
		capped := h.Send("1", "promo", "topic", "promo", "priority", "high")
		h.results(capped, "inbox 1 skipped capped")

		h.clock.Add(31 * time.Minute)
		for range 4 {
			h.Send("1", "order", "topic", "order")
		}
		assert.Equal(t, 9, h.user("1").Unread())
		assert.Equal(t, 1, h.replay(object{"notification": capped, "reason": "capped"}).Number("replayed"))
		assert.Equal(t, 10, h.user("1").Unread())

		h.OK("PUT /v1/rules", object{"caps": []object{{"topic": "promo", "limit": 4, "per": "2d"}, {"topic": "promo", "limit": 9, "per": "1m"}}})
		h.results(h.Send("2", "fourth", "topic", "promo"), "inbox 2 succeeded")
		h.results(h.Send("2", "fifth", "topic", "promo"), "inbox 2 skipped capped")
	})
}

func TestIdenticalContentIsDroppedWithinItsWindow(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.other.OK("PUT /v1/rules", object{"repeat_window": "10m"})
		ids := h.inParallel(10, func(int) object {
			return object{"to": recipients("1"), "title": "same", "sensitive": true, "channels": channels("inbox", "webhook")}
		})
		for _, id := range ids {
			h.Await(id, "succeeded")
		}
		assert.Equal(t, 1, h.user("1").Unread())
		assert.Len(t, h.Targets("reason=repeated"), 9)
		assert.Len(t, hook.Messages(), 10, "programs get every event")

		h.Send("1", "plain", "data", object{"a": 1, "b": 2})
		h.results(h.Send("", "plain", "to", recipients("1", "2"), "data", jsontext.Value(`{"b":2,"a":1}`)), "inbox 1 skipped repeated", "inbox 2 succeeded")
		h.results(h.Send("1", "plain", "data", object{"a": 1, "b": 3}), "inbox 1 succeeded")
		h.results(h.application("another").Send("1", "plain", "data", object{"a": 1, "b": 2}), "inbox 1 succeeded")
		h.clock.Add(10 * time.Minute)
		h.results(h.Send("1", "plain", "data", object{"a": 1, "b": 2}), "inbox 1 succeeded")

		h.clock.Add(5 * time.Minute)
		h.OK("PUT /v1/rules", object{"repeat_window": "4m"})
		h.results(h.Send("1", "plain", "data", object{"a": 1, "b": 2}), "inbox 1 succeeded")
	})
}

func TestRescheduleMovesWhatHasNotFired(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for _, audience := range [][]string{{"1"}, append(testbed.IDs("u", 500), "1")} {
			before := h.user("1").Unread()
			id := h.Send("", "t", "to", recipients(audience...), "send_at", h.in(time.Hour), "expires_at", h.in(1000*time.Hour))
			route := "POST /v1/notifications/" + id + "/reschedule"
			h.application("another").Refused(404, "not_found", route, object{"send_at": h.in(time.Hour)})
			h.Refused(422, "required", route, object{})
			h.Refused(422, "out_of_range", route, object{"send_at": h.in(1001 * time.Hour)})
			assert.Equal(t, "scheduled", h.other.OK(route, object{"send_at": h.in(3 * time.Hour)}).Text("status"))

			marker := h.Send("", "t", "to", recipients(testbed.IDs("m", len(audience))...), "send_at", h.in(2*time.Hour))
			h.clock.Add(2 * time.Hour)
			h.Await(marker, "succeeded")
			assert.Equal(t, before, h.user("1").Unread())

			h.OK(route, object{"send_at": h.in(-time.Hour)})
			assert.Equal(t, len(audience), h.Await(id, "succeeded").Number("counts.succeeded"))
			assert.Equal(t, before+1, h.user("1").Unread())
			h.Refused(409, "already_fired", route, object{"send_at": h.in(time.Hour)})
		}
		canceled := h.Send("1", "t", "send_at", h.in(time.Hour))
		h.OK("POST /v1/notifications/"+canceled+"/cancel", nil)
		h.Refused(409, "already_fired", "POST /v1/notifications/"+canceled+"/reschedule", object{"send_at": h.in(time.Minute)})
	})
}

func TestResolveHandlesItemsAndCancelsTheRest(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.people()
		h.warm()
		escalating := h.sms(stations("88"), "t", sims{"sms": sms}, "title", "approve", "business_key", "PO-7", "topic", "approval",
			"channels", channels("inbox", "sms"), "routing", object{"mode": "escalate", "wait": []string{"10m"}}, "pinned_until", h.in(time.Hour))
		large := h.Send("", "all", "to", recipients(append(testbed.IDs("u", 1500), "b")...), "business_key", "PO-7", "topic", "approval")
		h.Await(large, "succeeded")
		later := h.Send("b", "later", "business_key", "PO-7", "topic", "approval", "send_at", h.in(time.Hour))
		failed := h.sms(object{"phones": []string{sms.Stranger()}}, "t", sims{"sms": sms}, "business_key", "PO-7", "topic", "approval")
		h.Await(failed, "failed")
		h.Send("b", "other topic", "business_key", "PO-7")
		h.Send("b", "other order", "business_key", "PO-8", "topic", "approval")
		h.application("another").Send("b", "other application", "business_key", "PO-7", "topic", "approval")
		require.Equal(t, 5, h.user("b").Unread())

		h.Refused(422, "required", "POST /v1/notifications/resolve", object{})
		resolved := h.OK("POST /v1/notifications/resolve", object{"business_key": "PO-7", "topic": "approval"})
		assert.Equal(t, []int{4, 2}, []int{resolved.Number("notifications"), resolved.Number("stopped")})
		assert.Equal(t, []string{"other application", "other order", "other topic"}, titles(h.user("b"), "status=unread"))
		assert.Equal(t, []int{0, 3, 0}, []int{h.user("a").Unread(), h.user("b").Unread(), h.user("u1499").Unread()})
		shared := h.user("a").OK("GET /v1/inbox", nil)
		assert.NotEmpty(t, shared.Text("items.0.handled_at"))
		assert.Empty(t, shared.List("pinned"))

		h.results(escalating, "inbox succeeded", "sms canceled resolved")
		h.Await(escalating, "succeeded")
		h.Await(later, "canceled")
		assert.Equal(t, object{"resolved": 1.0}, h.replay(object{"notification": failed}).At("left_out"))
		assert.Equal(t, 1, h.OK("POST /v1/notifications/resolve", object{"business_key": "PO-7"}).Number("notifications"))
		h.Send("b", "afterwards", "business_key", "PO-7")
		assert.Equal(t, 3, h.user("b").Unread())
	})
}

func TestHeldTargetIsWrittenOnceAndKeepsItsDay(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		devices := func(last string) object {
			return object{"addresses": []object{{"provider": "push", "value": "listed"}, {"provider": "push", "value": last}}}
		}
		h.OK("PUT /v1/recipients/1", devices(push.Stranger()))
		h.OK("POST /v1/suppressions", object{"items": []object{{"channel": "jpush", "address": "listed"}}})
		h.OK("PUT /v1/rules", quietHours("22:00", "08:00"))
		h.jumpTo("22:00:00")
		id := h.Send("1", "t", "channels", channels("jpush"))
		h.jumpTo("08:00:00")
		h.results(id, "jpush 1 skipped suppressed", "jpush 1 failed 1011")

		h.jumpTo("23:00:00")
		h.OK("PUT /v1/rules", object{})
		h.OK("PUT /v1/recipients/1", devices("alive"))
		assert.Equal(t, 1, h.replay(object{"notification": id}).Number("replayed"))
		h.results(id, "jpush 1 skipped suppressed", "jpush 1 succeeded")
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestRulesDoNotReorder(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("PUT /v1/rules", object{"caps": []object{{"channel": "webhook", "topic": "created", "limit": 100, "per": "1h"}}})
		var items []object
		for _, topic := range []string{"created", "closed"} {
			items = append(items, object{"to": recipients("1"), "title": topic, "topic": topic, "channels": channels("webhook"), "ordering_key": "PO-7"})
		}
		for _, id := range h.OK("POST /v1/notifications/batch", object{"items": items}).List("items").Texts("id") {
			h.Await(id, "succeeded")
		}
		assert.Equal(t, []string{"created", "closed"}, texts(hook))
	})
}
