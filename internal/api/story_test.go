package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func (h *hub) stories(query string) testbed.Values {
	h.T.Helper()
	return h.other.OK("GET /v1/trace?"+query, nil).List("targets")
}

func TestStoryTellsOfAWaitThatIsOver(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("PUT /v1/recipients/a/preferences", quietHours("22:00", "08:00"))
		morning := h.jumpTo("23:00:00").Add(9 * time.Hour)
		send := func(to string, more ...any) string {
			return h.Send("", "t", append([]any{"to", recipients(to), "channels", channels("jpush")}, more...)...)
		}
		held := func(id string) testbed.Value { return h.stories("channel=jpush&notification=" + id)[0] }
		steps := []any{"channels", channels("inbox", "jpush"), "routing", object{"mode": "escalate", "wait": []string{"10m"}}}
		fallback := []any{"channels", channels("inbox", "jpush"), "routing", object{"mode": "first"}}
		h.user("a").OK("PUT /v1/inbox/preferences", testbed.Extend(quietHours("22:00", "08:00"), []any{"muted", []object{{"channel": "inbox", "topic": "promo"}}}))
		h.user("b").OK("PUT /v1/inbox/preferences", object{"muted": []object{{"channel": "inbox", "topic": "promo"}}})
		fallback = append(fallback, "topic", "promo")

		late := send("a", steps...)
		want := map[string]string{
			send("a"): "quiet_hours", late: "quiet_hours", send("a", fallback...): "quiet_hours",
			send("b"): "", send("b", "send_at", h.in(time.Hour)): "", send("b", fallback...): "",
			send("b", steps...): "escalation", send("b", "digest", object{"key": "k", "window": "10m"}): "digest",
		}
		stopped := send("b", steps...)
		h.OK("POST /v1/notifications/"+stopped+"/cancel", nil)
		assert.Nil(t, held(late).At("held"))
		h.clock.Add(20 * time.Minute)
		testbed.Until(t, "quiet hours hold the step", func() bool { return held(late).Text("waiting_for") == "quiet_hours" })

		h.jumpTo("08:00:00")
		for id, why := range want {
			h.Await(id, "succeeded")
			story := held(id)
			assert.Equal(t, why, story.Text("held.for"), story)
			if why == "quiet_hours" {
				until, err := time.Parse(time.RFC3339, story.Text("held.until"))
				require.NoError(t, err)
				assert.WithinDuration(t, morning, until, 0)
			}
		}
		assert.Nil(t, held(stopped).At("held"))
	}, func(s *app.Settings) { s.Timezone = "UTC" })
}

func TestStoryNamesTheReplayThatMadeIt(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start(), "retry", once)
		orders := h.application("orders", "send", "replay")
		sms.FailNext(2, "isv.SMS_TEMPLATE_ILLEGAL")
		id := orders.Send("", "t", "to", phones(1), "channels", channels("sms"), "options", sms.Options("sms", "t"))
		h.Await(id, "failed")
		filter := object{"notification": id}
		assert.NotEmpty(t, h.Targets("notification=" + id)[0].Text("explanation.zh.meaning"))

		first := orders.OK("POST /v1/replays", object{"filter": filter, "reason": "too soon", "by": "day shift"}).Text("id")
		h.Await(id, "failed")
		second := h.replay(filter, "dry_run", true).Text("id")
		unused := h.replay(filter, "dry_run", true).Text("id")
		h.OK("POST /v1/replays/"+second+"/confirm", object{"reason": "approved", "by": "night shift"})
		h.Await(id, "succeeded")

		stories := h.stories("notification=" + id)
		require.Len(t, stories, 3)
		assert.Equal(t, object{"id": second, "reason": "approved", "by": "night shift"}, stories[0].At("replay"))
		assert.Equal(t, object{"id": first, "reason": "too soon", "by": "day shift"}, stories[1].At("replay"))
		assert.Equal(t, []any{nil, nil}, []any{stories[2].At("replay"), stories[0].At("held")})
		assert.Equal(t, []string{"", first, ""}, orders.OK("GET /v1/trace?notification="+id, nil).List("targets").Texts("replay.id"))

		assert.Equal(t, []string{unused, second, first}, h.All("GET /v1/replays?limit=1").Texts("id"))
		assert.Equal(t, []string{second, first}, h.All("GET /v1/replays?limit=1&started=true").Texts("id"))
		orders.Refused(http.StatusNotFound, "not_found", "GET /v1/replays/"+second+"/targets", nil)
	})
}

func TestReplayListsItsNewTargets(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		id := h.Send("", "t", "to", stations("1", "2", "3"))
		h.Await(id, "skipped")
		for _, station := range []string{"1", "2", "3"} {
			h.OK("PUT /v1/recipients/main"+station, object{"station": station, "role": "main"})
		}
		targets := "GET /v1/replays/" + h.replay(object{"notification": id}).Text("id") + "/targets?limit=2"
		assert.ElementsMatch(t, h.Targets("status=succeeded").Texts("id"), h.All(targets).Texts("id"))
		assert.Len(t, h.All(targets+"&status=succeeded"), 3)
		assert.Empty(t, h.All(targets+"&status=failed"))
	})
}

func TestExactCauseSelectsOnlyItsGroup(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.people()
		h.OK("POST /v1/providers/push/pause", nil)
		expiring := []any{"to", recipients("a"), "channels", channels("jpush"), "expires_at", h.in(2 * time.Hour)}
		atProvider, queued := h.Send("", "t", expiring...), h.Send("", "t", append(expiring, "send_at", h.in(time.Hour))...)
		h.clock.Add(3 * time.Hour)
		h.Await(queued, "failed")
		h.hurry(time.Minute, atProvider, "failed")
		require.ElementsMatch(t, []string{"", "push"}, h.OK("GET /v1/failures", nil).List("items").Texts("provider"))

		assert.Len(t, h.Targets("reason=expired"), 2)
		assert.Equal(t, []string{queued}, h.Targets("reason=expired&exact_cause=true").Texts("notification"))
		assert.Equal(t, []string{atProvider}, h.Targets("reason=expired&provider=push&exact_cause=true").Texts("notification"))
		cause := object{"channel": "jpush", "provider": "", "status": "failed", "reason": "expired", "open": true, "exact_cause": true}
		assert.Equal(t, 1, h.OK("POST /v1/failures/dismiss", object{"filter": cause, "reason": "over"}).Number("dismissed"))
		assert.Equal(t, []string{atProvider}, h.Targets("open=true").Texts("notification"))
	})
}

func TestFinishedBySparesAnOlderNotificationThatFailsLater(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		later := h.Send("", "t", "to", stations("88"), "send_at", h.in(time.Hour))
		h.Send("", "t", "to", stations("88"))
		shown := h.OK("GET /v1/failures", nil).Text("items.0.last_at")
		h.clock.Add(time.Hour)
		h.Await(later, "skipped")
		seen := object{"open": true, "finished_by": shown}
		assert.Equal(t, 1, h.OK("POST /v1/failures/dismiss", object{"filter": seen, "reason": "seen"}).Number("dismissed"))
		assert.Equal(t, []string{later}, h.Targets("open=true").Texts("notification"))
	})
}
