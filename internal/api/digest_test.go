package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func digestOf(key string, more ...any) object {
	return testbed.Extend(object{"key": key, "window": "10m"}, more)
}

// digests waits for some notifications, and returns the key and size of each digest in an inbox.
func (h *hub) digests(recipient string, ids ...string) (found []string) {
	h.T.Helper()
	for _, id := range ids {
		h.Await(id, "succeeded")
	}
	for _, item := range h.user(recipient).All("GET /v1/inbox?limit=200") {
		if n := item.Number("data.digest.count"); n >= 0 {
			require.Len(h.T, item.List("data.digest.events"), n)
			found = append(found, fmt.Sprint(item.Text("data.digest.key"), " of ", n))
		} else {
			found = append(found, item.Text("title"))
		}
	}
	return found
}

func TestParallelEventsMakeOneDigest(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		ids := h.inParallel(20, func(i int) object {
			return object{"to": recipients("1"), "title": fmt.Sprint("order ", i), "digest": digestOf("orders"), "channels": channels("inbox", "webhook")}
		})
		h.results(ids[0], "inbox 1 pending digest", "webhook 1 pending digest")
		assert.Zero(t, h.user("1").Unread())

		h.clock.Add(10 * time.Minute)
		late := h.Send("1", "late", "digest", digestOf("orders"))
		assert.Equal(t, []string{"orders of 20"}, h.digests("1", ids...))
		assert.Len(t, hook.Messages(), 1)
		item := h.user("1").OK("GET "+newest(h.user("1")), nil)
		assert.Regexp(t, `^order \d+ \(\+19\)$`, item.Text("title"))
		assert.ElementsMatch(t, ids, item.List("data.digest.events").Texts("notification"))
		target := h.Targets("channel=inbox&notification=" + ids[7])[0]
		assert.Equal(t, item.Text("id"), target.Text("item"))
		assert.Equal(t, 20, h.OK("GET /v1/notifications/"+target.Text("digest"), nil).Number("events"))

		h.clock.Add(10 * time.Minute)
		assert.Equal(t, []string{"late", "orders of 20"}, h.digests("1", late))
		db := h.store.SQL(t)
		assert.Zero(t, testbed.Number(t, db, "SELECT (SELECT COUNT(*) FROM notification_queue) + (SELECT COUNT(*) FROM digest_window)"))
		assert.Zero(t, testbed.Number(t, db, "SELECT SUM(CASE outcome WHEN 'created' THEN total ELSE -total END) FROM notification_total WHERE outcome NOT LIKE '%:%'"))
	})
}

func TestDigestsGroupByRecipientApplicationAndKey(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		var ids []string
		for _, key := range []string{"shopA", "shopB", "shopA"} {
			ids = append(ids, h.Send("", "only "+key, "to", recipients("u1", "u2"), "digest", digestOf(key)))
		}
		ids = append(ids, h.application("another").Send("u1", "another's", "digest", digestOf("shopA")))
		for _, data := range []object{{"order": object{"shop": 7}}, {"order": "flat"}, {"order": object{"shop": "7"}}, nil} {
			ids = append(ids, h.Send("u3", "t", "data", data, "digest", object{"by": "order.shop", "window": "10m"}))
		}
		for range 2 {
			ids = append(ids, h.Send("", "t", "to", recipients(testbed.IDs("m", 1200)...), "digest", digestOf("many")))
			testbed.Until(t, "it is expanded", func() bool { return len(h.Targets("recipient=m999&notification="+ids[len(ids)-1])) == 1 })
		}
		h.clock.Add(10 * time.Minute)
		assert.ElementsMatch(t, []string{"shopA of 2", "only shopB", "another's"}, h.digests("u1", ids...))
		assert.ElementsMatch(t, []string{"shopA of 2", "only shopB"}, h.digests("u2"))
		assert.ElementsMatch(t, []string{"7 of 2", " of 2"}, h.digests("u3"))
		assert.Equal(t, 1200, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM inbox_item WHERE owner LIKE 'r:m%'"))
	})
}

func TestFullWindowIsFollowedByAnother(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		event := object{"to": recipients("1"), "title": "t", "digest": digestOf("k")}
		ids := h.OK("POST /v1/notifications/batch", object{"items": slices.Repeat([]object{event}, 1000)}).List("items").Texts("id")
		last := []string{ids[999], h.Send("1", "t", "digest", digestOf("k")), h.Send("1", "t", "digest", digestOf("k"))}
		h.clock.Add(10 * time.Minute)
		assert.ElementsMatch(t, []string{"k of 1000", "k of 2"}, h.digests("1", last...))
	})
}

func TestDigestFitsTheProvidersLimit(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		robot := testbed.Provide(h.Actor, "robot", wecomsim.StartRobot())
		var id string
		for i := range 70 { // 1,400 characters of 3 bytes, and more
			id = h.Send("", fmt.Sprint(i, strings.Repeat("库存不足", 5)), "to", nil, "channels", channels("wechat"), "digest", digestOf("alerts"),
				"options", object{"wechat": object{"provider": "robot", "type": "markdown"}})
		}
		h.clock.Add(10 * time.Minute)
		h.results(id, "wechat succeeded")
		require.Len(t, robot.Messages(), 1)
		text := robot.Messages()[0].Text
		assert.True(t, utf8.ValidString(text))
		assert.InDelta(t, 4096-50, len(text), 50)
		assert.Regexp(t, `库存不足\s+… \S*\+\d+\S*$`, text)
	})
}

func TestEventsShareTheirDigestsFailureAndReplay(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/templates/summary", object{"options": sms.Options("sms", "{{ recipient.name }}: {{ digest.count }}, {{ digest.events[0].data.no }}…")})
		h.OK("PUT /v1/recipients/1", object{"name": "甲", "phone": sms.Stranger()})
		h.OK("PUT /v1/rules", testbed.Extend(quietHours("22:00", "08:00"), []any{"caps", []object{{"limit": 1, "per": "1h"}}}))
		send := func(no string, more ...any) string {
			return h.Send("1", "", append([]any{"channels", channels("sms"), "data", object{"no": no}, "business_key", no, "digest", digestOf("k", "template", "summary")}, more...)...)
		}
		morning := h.jumpTo("23:00:00").Add(9 * time.Hour)
		first := send("PO-1")
		h.waitsUntil(first, "digest", morning)
		h.clock.Add(5 * time.Hour)
		second, canceled, muted := send("PO-2"), send("PO-3"), send("PO-4", "topic", "promo")
		assert.Equal(t, 1, h.OK("POST /v1/notifications/"+canceled+"/cancel", nil).Number("stopped"))
		h.OK("PUT /v1/recipients/1/preferences", object{"muted": []object{{"topic": "promo"}}})

		h.jumpTo("08:00:00")
		h.results(first, "sms 1 failed isv.MOBILE_NUMBER_ILLEGAL")
		h.Await(second, "failed")
		h.results(muted, "sms 1 skipped opted_out")

		h.OK("PUT /v1/recipients/1", object{"name": "甲", "phone": phone(1)})
		replay := h.replay(object{"business_key": "PO-2"})
		assert.Equal(t, []any{1.0, object{"in_digest": 1.0}}, []any{replay.At("replayed"), replay.At("left_out")})
		h.results(first, "sms 1 succeeded")
		h.results(second, "sms 1 succeeded")
		assert.Equal(t, []string{"甲: 2, PO-1…"}, texts(sms))
		assert.Empty(t, h.Targets("open=true"))
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestWithdrawnEventsLeaveTheirDigest(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("POST /v1/providers/hook/pause", nil)
		h.awaitPause("hook", "manual")
		var ids []string
		for _, no := range []string{"PO-1", "PO-2", "PO-3"} {
			ids = append(ids, h.Send("1", no, "business_key", no, "digest", digestOf("k"), "channels", channels("inbox", "webhook")))
		}
		h.clock.Add(10 * time.Minute)
		testbed.Until(t, "both digests are made", func() bool { return !slices.Contains(h.Targets("notification="+ids[0]).Texts("digest"), "") })
		user := h.user("1")
		h.warm()

		recall := h.OK("POST /v1/notifications/"+ids[0]+"/recall", nil)
		assert.Equal(t, []int{1, 1}, []int{recall.Number("gone"), recall.Number("stopped")})
		assert.Equal(t, []string{"PO-2 (+1)"}, titles(user, ""))
		assert.NotContains(t, string(user.Do("GET /v1/inbox", nil).Body), "PO-1")
		h.OK("POST /v1/notifications/resolve", object{"business_key": "PO-2"})
		assert.Equal(t, 1, user.Unread())
		h.OK("POST /v1/notifications/resolve", object{"business_key": "PO-3"})
		assert.Equal(t, 0, user.Unread())
		h.results(ids[2], "inbox 1 succeeded", "webhook 1 canceled resolved")

		h.OK("POST /v1/notifications/"+ids[1]+"/recall", nil)
		h.OK("POST /v1/notifications/"+ids[2]+"/recall", nil)
		assert.Empty(t, titles(user, ""))
		assert.Empty(t, hook.Messages())
	})
}

func TestEventsThatRulesTreatDifferentlyAreNotMerged(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("PUT /v1/topics/security", object{"mandatory": true})
		h.OK("PUT /v1/rules", testbed.Extend(quietHours("22:00", "08:00"), []any{"caps", []object{{"topic": "promo", "limit": 1, "per": "24h"}}}))
		h.jumpTo("23:00:00")
		h.Send("a", "promo", "topic", "promo")
		var ids []string
		for _, topic := range []string{"promo", "security", "order", "stock"} {
			ids = append(ids, h.Send("a", topic, "topic", topic, "digest", digestOf("k")))
		}
		brief := h.Send("a", "brief", "digest", digestOf("k", "window", "1s"), "expires_at", h.in(time.Minute))
		h.Await(brief, "succeeded")
		pushed := func(priority string) string {
			return h.Send("a", priority, "channels", channels("jpush"), "priority", priority, "digest", digestOf("k"))
		}
		normal, high := pushed("normal"), pushed("high")

		h.clock.Add(10 * time.Minute)
		assert.ElementsMatch(t, []string{"promo", "security", "k of 2"}, h.digests("a", append(ids[1:], high)...))
		h.results(ids[0], "inbox a skipped capped")
		h.results(normal, "jpush a pending digest")
		assert.Equal(t, []string{"high"}, texts(push))
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestResolvedEventLeavesAWaitingDigest(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		wecom := testbed.Provide(h.Actor, "wecom", wecomsim.StartApp())
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "wecom", "value": wecom.Address(1)}}})
		h.OK("POST /v1/providers/wecom/pause", nil)
		h.awaitPause("wecom", "manual")
		var ids []string
		for _, topic := range []string{"gone", "kept", "also"} {
			ids = append(ids, h.Send("1", topic, "topic", topic, "business_key", "PO-7", "digest", digestOf("k"), "channels", channels("wechat")))
		}
		h.clock.Add(10 * time.Minute)
		h.only(ids[0], func(story testbed.Value) bool { return story.Text("digest") != "" })
		assert.Equal(t, 1, h.OK("POST /v1/notifications/resolve", object{"business_key": "PO-7", "topic": "gone"}).Number("stopped"))
		h.OK("POST /v1/providers/wecom/resume", nil)
		h.results(ids[1], "wechat 1 succeeded")
		h.results(ids[0], "wechat 1 canceled resolved")
		assert.Equal(t, []string{"kept (+1)\nkept\n\nalso"}, texts(wecom))

		assert.Nil(t, h.OK("POST /v1/notifications/"+ids[1]+"/recall", nil).At("providers"))
		assert.Equal(t, 1, h.OK("POST /v1/notifications/"+ids[2]+"/recall", nil).Number("providers.recalled"))
		assert.Len(t, wecom.Recalled(), 1)
	})
}

func TestReplayedEventFindsAWindowAndFollowsLateNews(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/templates/summary", object{"title": "{{ digest.count }} new", "options": sms.Options("sms", "{{ digest.count }}")})
		id := h.Send("", "", "to", stations("88"), "channels", channels("inbox", "sms"), "digest", digestOf("k", "template", "summary", "window", "48h"))
		h.results(id, "inbox skipped no_main_account", "sms skipped no_main_account")
		h.people()
		assert.Equal(t, 2, h.replay(object{"notification": id}).Number("replayed"))
		h.results(id, "inbox pending digest", "sms a pending digest")
		h.clock.Add(48 * time.Hour)
		h.results(id, "inbox succeeded", "sms a succeeded")
		assert.Equal(t, []string{"1 new"}, titles(h.user("b"), ""))

		h.receipt(sms, 0, false)
		h.results(id, "inbox succeeded", "sms a failed undelivered")
		h.OK("PUT /v1/recipients/a", object{"station": 88, "role": "main", "phone": sms.Stranger()})
		assert.Equal(t, 1, h.replay(object{"notification": id, "status": "failed"}).Number("replayed"))
		h.results(id, "inbox succeeded", "sms a failed isv.MOBILE_NUMBER_ILLEGAL")
		h.receipt(sms, 0, true)
		h.results(id, "inbox succeeded", "sms a succeeded")
	})
}

// More events than one transaction takes.
func TestManyDigestsShareTheirResults(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("POST /v1/providers/hook/pause", nil)
		h.awaitPause("hook", "manual")
		event := object{"to": recipients(testbed.IDs("u", 10)...), "title": "t", "channels": channels("webhook"), "digest": digestOf("k"), "expires_at": h.in(time.Hour)}
		h.OK("POST /v1/notifications/batch", object{"items": slices.Repeat([]object{event}, 1000)})
		db := h.store.SQL(t)
		h.clock.Add(10 * time.Minute)
		testbed.Until(t, "the windows are closed", func() bool { return testbed.Number(t, db, "SELECT COUNT(*) FROM digest_window") == 0 })
		h.clock.Add(time.Hour)
		testbed.Until(t, "all have expired", func() bool { return testbed.Number(t, db, "SELECT SUM(n_failed) FROM notification_task") == 10_010 })
	})
}
