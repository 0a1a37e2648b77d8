package api_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestOverviewSumsMinutesAndHoursAlike(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.travel("2031-03-10 03:30") // 11:30 in Shanghai
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("POST /v1/recipients/batch", object{"items": []object{{"id": "good", "phone": phone(1)}, {"id": "typo", "phone": sms.Stranger()}}})
		h.OK("POST /v1/providers/sms/pause", nil)
		id := h.sms(recipients("good", "typo", "none"), "t", sims{"sms": sms})
		h.Send("1", "later", "send_at", h.in(100*24*time.Hour))
		h.clock.Add(3 * time.Minute)
		queues := h.other.OK("GET /v1/queues", nil)
		assert.Equal(t, []int{2, 1}, []int{queues.Number("providers.0.targets"), queues.Number("held.targets")})
		assert.GreaterOrEqual(t, queues.Number("providers.0.age_seconds"), 180)

		h.OK("POST /v1/providers/sms/resume", nil)
		h.Await(id, "partial")
		h.OK("PUT /v1/recipients/typo", object{"phone": phone(2)})
		h.replay(object{"open": true})
		h.Await(id, "succeeded")
		assert.Zero(t, h.OK("GET /v1/queues", nil).Number("providers.0.targets"))
		assert.NotContains(t, string(h.Do("GET /v1/totals", nil).Body), "delay")

		check := func(span string, steps, busyStep int) {
			t.Helper()
			o := h.other.OK("GET /v1/overview?channel=sms&span="+span, nil)
			require.Len(t, o.List("steps"), steps)
			assert.Equal(t, object{"created": 4.0, "succeeded": 2.0, "failed": 1.0, "skipped": 1.0, "unknown": 0.0, "canceled": 0.0}, o.At("outcomes"), span)
			assert.Equal(t, 1, o.Number("replays.succeeded"))
			assert.InDelta(t, 196_608, o.Number("delay.median_ms"), 65_536, "in the bucket of three minutes")
			assert.Equal(t, []string{"inbox", "sms"}, o.List("channels").Texts("channel"))
			if busyStep >= 0 {
				assert.Equal(t, o.At("outcomes"), o.List("steps")[busyStep].At("outcomes"), span)
			}
		}
		check("1h", 60, -1)
		check("24h", 24, 23)
		h.travel("2031-03-10 16:30") // past midnight there
		db := h.store.SQL(t)
		testbed.Until(t, "the hour is summed", func() bool { return testbed.Number(t, db, "SELECT COUNT(*) FROM notification_hour") > 0 })
		check("24h", 24, 10)
		check("7d", 28, 24)
		check("30d", 30, 28)
		assert.Empty(t, h.OK("GET /v1/overview?span=1h", nil).List("channels"))
		h.Refused(422, "invalid_value", "GET /v1/overview?span=2h", nil)
	})
}

func TestAPartialListGoesOnToFindWhatAWholeOneDoes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.Send("1", "t", "topic", "rare")
		h.OK(send, object{"to": stations("88"), "title": "t", "topic": "rare"})
		h.Await(h.Send("", "t", "to", stations(testbed.IDs("s", 20_001)...)), "skipped")
		h.Send("2", "t", "topic", "rare")

		first := h.OK("GET /v1/targets?partial=true&topic=rare", nil)
		assert.Equal(t, []string{"2"}, first.List("items").Texts("recipient"))
		assert.NotEmpty(t, first.Text("next_cursor"))
		for query, n := range map[string]int{"topic=rare": 3, "topic=rare&status=skipped": 1, "topic=rare&reason=no_main_account": 1, "topic=rare&open=true": 1, "channel=sms": 0} {
			whole := h.All("GET /v1/targets?" + query).Texts("id")
			assert.Len(t, whole, n, query)
			for _, limit := range []string{"1", "20"} {
				assert.Equal(t, whole, h.All("GET /v1/targets?partial=true&limit="+limit+"&"+query).Texts("id"), query)
			}
		}
		for query, n := range map[string]int{"": 20_002, "topic=rare": 1, "station=88": 1} {
			assert.Equal(t, n, h.OK("GET /v1/failures?"+query, nil).Number("items.0.count"), query)
		}
		assert.Empty(t, h.OK("GET /v1/failures?from="+url.QueryEscape(h.in(time.Hour).Format(time.RFC3339)), nil).List("items"))
		assert.Empty(t, h.application("crm").OK("GET /v1/failures", nil).List("items"))
	})
}
