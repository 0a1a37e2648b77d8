package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wechatofficialsim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// waits returns how long after its latest attempt a target is next due.
func waits(t *testing.T, story testbed.Value) time.Duration {
	t.Helper()
	history := story.List("history")
	last, err := time.Parse(time.RFC3339, history[len(history)-1].Text("at"))
	require.NoError(t, err)
	next, err := time.Parse(time.RFC3339, story.Text("next_attempt_at"))
	require.NoError(t, err)
	return next.Sub(last)
}

func TestRetriesFollowTheGapsAndEnd(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", []string{"1h", "3h"})
		hook.FailNext(3, 500)
		id := h.Send("1", "t", "channels", []string{"inbox", "webhook"})
		for attempt, gap := range []time.Duration{time.Hour, 3 * time.Hour} {
			story := h.only(id, func(v testbed.Value) bool {
				return v.Number("attempts") == attempt+1 && v.Text("waiting_for") == "retry"
			})
			assert.GreaterOrEqual(t, waits(t, story), gap)
			assert.Less(t, waits(t, story), gap+5*time.Minute)
			h.clock.Add(gap + 5*time.Minute)
		}
		h.Await(id, "partial")
		story := h.only(id, is("status", "failed"))
		assert.Equal(t, []string{"http_500", "http_500", "http_500"}, story.List("history").Texts("code"))
		assert.Contains(t, story.Text("explanation.zh.meaning"), "服务商")
		assert.Equal(t, 1, h.user("1").Unread(), "the channel that worked is not repeated")

		h.Await(h.hook("so this is no outage"), "succeeded")
		hook.FailNext(1, 500)
		id = h.hook("t", "expires_at", h.in(time.Minute))
		h.only(id, is("attempts", 1))
		h.clock.Add(time.Minute)
		h.Await(id, "failed")
		assert.Equal(t, []string{"webhook failed expired"}, h.Results(id))
		assert.Equal(t, 5, hook.Calls())
	})
}

func TestRetryAfterHoldsTheWholeProvider(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", []string{"1ms"})
		hook.SetHook(func(simulator.Message) (int, http.Header) { return 429, http.Header{"Retry-After": {"3600"}} })
		first := h.hook("first")
		assert.GreaterOrEqual(t, time.Until(h.heldUntil(first)), 50*time.Minute)
		hook.SetHook(nil)
		second := h.hook("second")
		h.only(second, is("waiting_for", "provider"))
		assert.Equal(t, 1, hook.Calls())
		h.clock.Add(62 * time.Minute)
		h.Await(first, "succeeded")
		h.Await(second, "succeeded")
	})
}

// heldUntil waits until every node knows that the provider of a notification has asked for a rest.
func (h *hub) heldUntil(id string) time.Time {
	name := h.only(id, is("attempts", 1)).Text("provider")
	h.OK("GET /v1/providers/"+name, nil)
	until, err := time.Parse(time.RFC3339, h.other.OK("GET /v1/providers/"+name, nil).Text("state.held_until"))
	require.NoError(h.T, err)
	return until
}

func TestFailoverOnlyWhenSurelyNotSent(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		first := testbed.Provide(h.Actor, "z-first", aliyunsim.Start(), "group", "sms", "priority", 1, "retry", once)
		second := testbed.Provide(h.Actor, "a-second", tencentsmssim.Start(), "group", "sms", "priority", 2, "retry", once)
		both := sims{"z-first": first, "a-second": second}
		first.FailQueries("isp.RAM_PERMISSION_DENY")
		send := func(text, status string, through sims) testbed.Value {
			id := h.sms(phones(1), text, through)
			h.Await(id, status)
			return h.only(id, is("status", strings.Replace(status, "failed", h.Targets("notification=" + id)[0].Text("status"), 1)))
		}
		assert.Equal(t, "z-first", send("plain", "succeeded", both).Text("provider"))
		assert.Equal(t, "a-second", send("one template", "succeeded", sims{"a-second": second}).Text("provider"))

		first.FailNext(1, "isv.SMS_TEMPLATE_ILLEGAL")
		assert.Equal(t, []string{"z-first", "a-second"}, send("unfit", "succeeded", both).List("history").Texts("provider"))

		first.FailNext(1, "isp.SYSTEM_ERROR")
		assert.Equal(t, "unknown", send("doubt", "failed", both).Text("status"))
		first.FailNext(1, "isv.MOBILE_NUMBER_ILLEGAL")
		assert.Equal(t, "failed", send("bad number", "failed", both).Text("status"))

		first.Set(simulator.NoBalance)
		assert.Equal(t, "a-second", send("no balance", "succeeded", both).Text("provider"))
		h.awaitPause("z-first", "blocked")
		stuck := h.sms(phones(1), "only the first", sims{"z-first": first})
		send("paused", "succeeded", both)

		h.OK("DELETE /v1/providers/z-first", nil)
		h.hurry(10*time.Second, stuck, "failed")
		assert.Equal(t, []string{"sms failed no_provider"}, h.Results(stuck))
		assert.Equal(t, []string{"plain"}, texts(first))
		assert.Equal(t, []string{"one template", "unfit", "no balance", "paused"}, texts(second))
	})
}

func TestRoundsOfAGroupAreBounded(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for _, name := range []string{"a", "b"} {
			testbed.Provide(h.Actor, name, webhooksim.Start(), "group", "g", "retry", []string{"1ms"}).FailNext(2, 408)
		}
		id := h.hook("t")
		assert.Equal(t, []string{"a", "b", "a", "b"}, h.only(id, is("status", "failed")).List("history").Texts("provider"))
	})
}

func TestPauseHoldsTargetsAndAProbeEndsIt(t *testing.T) {
	for fault, pause := range map[simulator.Fault]string{simulator.Revoked: "blocked", simulator.NoBalance: "blocked", simulator.Unavailable: "outage"} {
		t.Run(string(fault), func(t *testing.T) {
			eachHub(t, func(t *testing.T, h *hub) {
				hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", []string{"1h"})
				hook.Set(fault)
				id := h.hook("t", "to", object{"recipients": testbed.IDs("u", 60)})
				brief := h.hook("brief", "expires_at", h.in(time.Hour))
				view := h.awaitPause("hook", pause)
				assert.NotEmpty(t, view.Text("explanation.en.remedy"))
				for range 3 { // a night, with a failed probe every few hours
					probe := view.Text("state.probe_at")
					h.clock.Add(3 * time.Hour)
					testbed.Until(t, "it was probed", func() bool { view = h.awaitPause("hook", pause); return view.Text("state.probe_at") != probe })
				}
				h.Await(brief, "failed")
				assert.Zero(t, h.OK("GET /v1/notifications/"+id, nil).Number("counts.failed"))
				testbed.Until(t, "the gauge shows it", func() bool { return h.Metric(`notifyhub_provider_paused{provider="hook"}`) == 1 })

				hook.Set(simulator.Healthy)
				h.hurry(10*time.Minute, id, "succeeded")
				h.awaitPause("hook", "")
				assert.Len(t, hook.Messages(), 60)
			})
		})
	}
}

func TestQuietProviderOutlastsANightsOutage(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := aliyunsim.Start()
		link := testbed.NewLink(t, strings.TrimPrefix(sms.URL, "http://"))
		settings := sms.Settings()
		settings["proxy_url"] = "http://" + link.Addr
		testbed.Provide(h.Actor, "sms", sms, "settings", settings)
		link.Close()
		id := h.sms(phones(1), "t", sims{"sms": sms})
		testbed.Until(t, "it is paused", func() bool {
			if h.Targets("notification=" + id)[0].Text("waiting_for") == "retry" {
				h.clock.Add(15 * time.Second)
			}
			return h.OK("GET /v1/providers/sms", nil).Text("state.pause") == "outage"
		})
		h.clock.Add(9 * time.Hour)
		link.Reopen(t)
		h.hurry(time.Minute, id, "succeeded")
		assert.Len(t, sms.Messages(), 1)
	})
}

func TestOneMessageCannotKeepAProviderPaused(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		hook.SetHook(func(m simulator.Message) (int, http.Header) { return map[string]int{"forbidden": 403}[m.Text], nil })
		id := h.hook("forbidden", "priority", "high")
		testbed.Until(t, "it has failed", func() bool {
			h.hurry(time.Second, h.hook("fine"), "succeeded")
			return h.OK("GET /v1/notifications/"+id, nil).Text("status") == "failed"
		})
	})
}

func TestRefusedTokenFailsItsTargetAfterFewCalls(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		wecom := testbed.Provide(h.Actor, "corp", wecomsim.StartApp(), "retry", []string{"1ms", "1ms"})
		wecom.RefuseTokens(40014)
		h.OK("PUT /v1/recipients/1", object{"addresses": []object{{"provider": "corp", "value": "ann"}}})
		id := h.Send("1", "t", "channels", []string{"wechat"})
		h.Await(id, "failed")
		assert.Equal(t, []string{"wechat 1 failed 40014"}, h.Results(id))
		assert.Equal(t, 2, wecom.TokenCalls())
	})
}

func TestDoubtIsRepeatedOnlyWhileThatIsHarmless(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start(), "retry", []string{"1h"})
		official := testbed.Provide(h.Actor, "official", wechatofficialsim.Start(), "retry", []string{"1h"})
		h.OK("PUT /v1/recipients/1", object{"role": "member", "addresses": []object{{"provider": "official", "value": official.Address(1)}}})
		push.Set(simulator.Garbage)
		official.Set(simulator.Garbage)
		id := h.Send("1", "t", "channels", []string{"jpush", "wechat"}, "options", official.Options("official", "t"))
		testbed.Until(t, "both wait", func() bool { return len(h.Targets("status=pending&reason=bad_reply")) == 2 })
		push.Set(simulator.Healthy)
		official.Set(simulator.Healthy)
		h.clock.Add(2 * time.Hour)
		h.Await(id, "partial")
		assert.ElementsMatch(t, []string{"jpush 1 succeeded", "wechat 1 unknown in_doubt"}, h.Results(id))
		assert.Equal(t, []int{2, 1}, []int{push.Calls(), len(push.Messages())}, "the second call had the first one's cid")
		assert.Equal(t, 1, official.Calls())
	})
}

func TestOrderHoldsThroughRetriesAndAcrossNodes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", []string{"20ms"})
		var failed sync.Map
		hook.SetHook(func(m simulator.Message) (int, http.Header) {
			if _, again := failed.LoadOrStore(m.ID, true); !again && strings.HasSuffix(m.Text, "3") {
				return 500, nil
			}
			return 0, nil
		})
		var want []string
		for i := range 30 {
			want = append(want, fmt.Sprint(i))
			for _, key := range []string{"a", "b"} {
				[]testbed.Actor{h.Actor, h.other}[i%2].Send("1", fmt.Sprint(key, i), "channels", []string{"webhook"}, "ordering_key", key)
			}
		}
		testbed.Until(t, "all have gone", func() bool { return len(hook.Messages()) == 60 })
		got := map[byte][]string{}
		for _, text := range texts(hook) {
			got[text[0]] = append(got[text[0]], text[1:])
		}
		assert.Equal(t, map[byte][]string{'a': want, 'b': want}, got)

		open := gate(t, hook, func(m simulator.Message) bool { return m.Text == "head" })
		ids := []string{h.hook("head", "ordering_key", "k"), h.hook("canceled", "ordering_key", "k"), h.hook("tail", "ordering_key", "k", "priority", "high")}
		h.only(ids[2], is("waiting_for", "turn"))
		h.Await(h.hook("free"), "succeeded")
		h.OK("POST /v1/notifications/"+ids[1]+"/cancel", nil)
		close(open)
		h.Await(ids[2], "succeeded")
		assert.Equal(t, []string{"free", "head", "tail"}, texts(hook)[60:])
	})
}

func TestHighPriorityHasWorkersOfItsOwn(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "concurrency", 4, "timeout", "5m")
		var held atomic.Int64
		open := gate(t, hook, func(m simulator.Message) bool { return m.Text == "campaign" && held.Add(1) > 0 })
		campaign := h.hook("campaign", "to", object{"recipients": testbed.IDs("u", 300)}, "priority", "bulk")
		most := int64(3)
		if h.store.MySQL != nil {
			most = 6
		}
		testbed.Until(t, "the campaign has all that it may", func() bool { return held.Load() == most })
		h.Await(h.hook("code", "priority", "high"), "succeeded")
		assert.Equal(t, most, held.Load())
		close(open)
		h.Await(campaign, "succeeded")
		assert.Len(t, hook.Messages(), 301)
	})
}

func TestRateIsSharedByTheNodes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const rate, n = 40, 60
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "rate_per_second", rate)
		h.warm()
		began := time.Now()
		h.Await(h.hook("t", "to", object{"recipients": testbed.IDs("u", n)}), "succeeded")
		// A slow machine only makes this more true.
		assert.Greater(t, time.Since(began), time.Second*(n-5)/rate)
		assert.Len(t, hook.Messages(), n)
	})
}

func TestSlowCallKeepsItsLeaseAndALateResultEndsTheDoubt(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start(), "timeout", "5m")
		sms.FailQueries("isp.RAM_PERMISSION_DENY")
		sms.Set(simulator.Stall)
		id := h.sms(phones(1), "t", sims{"sms": sms})
		db := h.store.SQL(t)
		leaseEnd := func() int { return testbed.Number(t, db, "SELECT due_at FROM notification_delivery") }
		testbed.Until(t, "it is at the provider", func() bool { return len(sms.Messages()) == 1 })
		first := leaseEnd()
		testbed.Until(t, "the lease is renewed", func() bool { return leaseEnd() > first })
		assert.Equal(t, 1, h.OK("GET /v1/notifications/"+id, nil).Number("counts.processing"))

		// To everybody else, the node has been silent for too long.
		testbed.Until(t, "the lease is lost", func() bool {
			h.clock.Add(time.Minute)
			return slices.Equal(h.Results(id), []string{"sms unknown interrupted"})
		})
		sms.Set(simulator.Healthy)
		h.Await(id, "succeeded")
		assert.Len(t, sms.Messages(), 1)
	}, briefLease)
}

func TestWrongCredentialsNeverFailWhatWaits(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", once)
		hook.Set(simulator.Revoked)
		id := h.hook("t")
		for range 6 {
			h.awaitPause("hook", "blocked")
			h.OK("POST /v1/providers/hook/resume", nil)
		}
		hook.Set(simulator.Healthy)
		h.hurry(time.Second, id, "succeeded")
		assert.Len(t, hook.Messages(), 1)
	})
}

// JPush refuses a cid that comes back with another body, and the body holds a time to live.
func TestRepeatAfterALostLeaseIsTheSameRequest(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		var racing atomic.Bool
		h := &hub{store: store, clock: new(testbed.Clock)}
		h.Actor = h.start(t, func(s *app.Settings) {
			s.Clock = func() time.Time {
				if racing.Load() { // so that the call is seconds after its claim
					h.clock.Add(time.Second)
				}
				return h.clock.Now()
			}
		})
		h.other = h.Actor
		push := testbed.Provide(h.Actor, "push", jpushsim.Start(), "timeout", "5m")
		h.people()
		push.Set(simulator.Stall)
		racing.Store(true)
		id := h.Send("a", "t", "channels", []string{"jpush"})
		testbed.Until(t, "it is at the provider", func() bool { return len(push.Messages()) == 1 })
		racing.Store(false)
		h.clock.Add(2 * time.Hour)
		testbed.Until(t, "it is repeated", func() bool { return push.Calls() == 2 })
		push.Set(simulator.Healthy)
		story := h.only(id, func(story testbed.Value) bool { return len(story.List("history")) == 3 })
		assert.ElementsMatch(t, []string{"doubtful", "accepted", "accepted"}, story.List("history").Texts("outcome"))
		assert.Len(t, push.Messages(), 1)
	})
}
