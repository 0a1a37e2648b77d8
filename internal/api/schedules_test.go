package api_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/simulator/rabbitmqsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// travel sets the hub's clock to a time in UTC, such as "2031-01-06 09:00".
func (h *hub) travel(to string) {
	h.T.Helper()
	when, err := time.Parse("2006-01-02 15:04", to)
	require.NoError(h.T, err)
	h.clock.Add(when.Sub(h.clock.Now()))
}

// schedule is a definition in UTC that sends to recipient 1, with more fields as names and values.
func schedule(cron string, more ...any) object {
	return testbed.Extend(object{"cron": cron, "timezone": "UTC", "notification": object{"to": recipients("1"), "title": "t"}}, more)
}

func toMinute(time string) string { return strings.Replace(time[:16], "T", " ", 1) }

// history waits until a schedule or reminder has some runs, and returns them, oldest first.
func history(who testbed.Actor, path string, n int) (lines []string) {
	who.T.Helper()
	var runs testbed.Values
	testbed.Until(who.T, fmt.Sprintf("%s has %d runs", path, n), func() bool {
		runs = who.All("GET " + path + "/runs?limit=200")
		return len(runs) >= n
	})
	for _, run := range runs {
		line := strings.TrimSpace(toMinute(run.Text("due_at")) + " " + run.Text("outcome") + " " + run.Text("code"))
		if run.Number("missed") > 0 {
			line += fmt.Sprint(" ×", run.Number("missed"))
		}
		if run.At("late") == true {
			line += " late"
		}
		lines = append([]string{line}, lines...)
	}
	return lines
}

// tasksOnceIdle waits until nothing is due, and counts every notification.
func (h *hub) tasksOnceIdle() int {
	h.T.Helper()
	db := h.store.SQL(h.T)
	testbed.Until(h.T, "nothing is due", func() bool {
		return testbed.Number(h.T, db, "SELECT COUNT(*) FROM schedule WHERE next_at <= ?", h.clock.Now().UnixMilli()) == 0
	})
	return testbed.Number(h.T, db, "SELECT COUNT(*) FROM notification_task")
}

func TestThreeTicksMakeThreeTasks(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.travel("2031-01-06 09:00")
		saved := h.OK("PUT /v1/schedules/tick", schedule("* * * * *", "expires_after", "2h", "pinned_for", "1h"))
		assert.Equal(t, "2031-01-06T09:01:00.000Z", saved.Text("next.0"))
		assert.Equal(t, "2031-01-06T09:05:00.000Z", saved.Text("next.4"))
		assert.Zero(t, h.tasksOnceIdle())
		for tick := 1; tick <= 3; tick++ {
			h.travel(fmt.Sprintf("2031-01-06 09:0%d", tick))
			require.Equal(t, tick, h.tasksOnceIdle())
		}
		assert.Equal(t, []string{"2031-01-06 09:01 fired", "2031-01-06 09:02 fired", "2031-01-06 09:03 fired"}, history(h.other, "/v1/schedules/tick", 3))
		assert.Len(t, h.All("GET /v1/schedules/tick/runs?limit=1"), 3)

		run := h.OK("GET /v1/schedules/tick/runs", nil).List("items")[0]
		assert.Equal(t, []any{"succeeded", 1, "2031-01-06 09:03"}, []any{run.Text("status"), run.Number("counts.succeeded"), toMinute(run.Text("fired_at"))})
		assert.Equal(t, "2031-01-06 11:03", toMinute(h.OK("GET /v1/notifications/"+run.Text("notification"), nil).Text("expires_at")))
		user := h.With(h.OK("POST /v1/inbox-tokens", object{"recipient": "1"}).Text("token"))
		assert.Len(t, user.OK("GET /v1/inbox", nil).List("pinned"), 3)
		testbed.Until(t, "they are counted", func() bool { return h.total(`notifyhub_schedule_runs_total{kind="schedule",outcome="fired"}`) == 3 })
	})
}

func TestDailyScheduleRunsOnceOnBothDaylightSavingDays(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/daily"
		h.travel("2027-03-14 00:00")
		h.OK("PUT "+path, schedule("30 2 * * *", "timezone", "America/New_York"))
		for _, now := range []string{"2027-03-14 07:00", "2027-03-14 07:30", "2027-03-14 23:00"} {
			h.travel(now)
			assert.Equal(t, 1, h.tasksOnceIdle(), now)
		}
		h.OK("POST "+path+"/pause", nil)
		h.travel("2027-11-07 00:00")
		h.OK("PUT "+path, schedule("30 1 * * *", "timezone", "America/New_York", "paused", false))
		for _, now := range []string{"2027-11-07 05:30", "2027-11-07 06:10", "2027-11-07 06:30", "2027-11-07 23:00"} {
			h.travel(now)
			assert.Equal(t, 2, h.tasksOnceIdle(), now)
			h.OK("PUT "+path, schedule("30 1 * * *", "timezone", "America/New_York", "notification", object{"to": recipients("1"), "title": now}))
		}
		assert.Equal(t, []string{"2027-03-14 07:00 fired", "2027-11-07 05:30 fired"}, history(h.Actor, path, 2))
	})
}

func TestPreviewAndSavingRefuseAlike(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const preview = "POST /v1/schedules/preview"
		assert.Equal(t, []any{"2027-03-14T07:00:00.000Z", "2027-03-15T06:30:00.000Z"},
			h.OK(preview, object{"cron": "30 2 * * *", "timezone": "America/New_York", "after": "2027-03-14T00:00:00Z", "count": 2}).At("times"))
		assert.Contains(t, h.OK(preview, object{"cron": "0 9 * * *"}).Text("times.4"), "T03:30:00", "the zone of the settings")
		assert.Equal(t, "Asia/Kolkata", h.OK("PUT /v1/schedules/preview", schedule("@daily", "timezone", "")).Text("timezone"))
		h.OK("POST /v1/schedules/preview/pause", nil)
		h.Refused(422, "out_of_range", preview, object{"cron": "@daily", "count": 1001})

		refused := func(want, route string, body object) {
			field, code, _ := strings.Cut(want, " ")
			assert.Equal(t, field, h.Refused(422, code, route, body).Text("field"), "%v", body)
		}
		for want, bodies := range map[string][]object{
			"cron required":          {{}, {"cron": " "}},
			"cron invalid_value":     {{"cron": "TZ="}, {"cron": "CRON_TZ=UTC"}, {"cron": "TZ=UTC 0 9 * * *"}, {"cron": "* * * * * *"}, {"cron": ", * * * *"}, {"cron": "*/90 * * * *"}, {"cron": "*-5 * * * *"}, {"cron": "0 9 * * 7"}},
			"cron out_of_range":      {{"cron": "@every 10ms"}, {"cron": "@every -5m"}, {"cron": "@every 59s"}, {"cron": "@every"}},
			"cron never_fires":       {{"cron": "0 0 30 2 *"}, {"cron": "0 0 31 4,6 *"}},
			"end_at never_fires":     {{"cron": "@daily", "end_at": "2020-01-01T00:00:00Z"}, {"cron": "0 9 1 1 *", "start_at": "2040-02-01T00:00:00Z", "end_at": "2040-12-01T00:00:00Z"}},
			"end_at out_of_range":    {{"cron": "@daily", "start_at": "2041-01-01T00:00:00Z", "end_at": "2040-01-01T00:00:00Z"}},
			"timezone invalid_value": {{"cron": "@daily", "timezone": "Local"}, {"cron": "@daily", "timezone": "Mars/Olympus"}},
		} {
			for _, body := range bodies {
				refused(want, preview, body)
				body["notification"] = object{"to": recipients("1"), "title": "t"}
				refused(want, "PUT /v1/schedules/bad", body)
			}
		}
		soon := h.in(time.Hour)
		for want, more := range map[string][]any{
			"notification.title required":                {"title", ""},
			"notification.titel unknown_field":           {"titel", "t"},
			"notification.send_at invalid_value":         {"send_at", soon},
			"notification.expires_at invalid_value":      {"expires_at", soon},
			"notification.pinned_until invalid_value":    {"pinned_until", soon},
			"notification.occurred_at invalid_value":     {"occurred_at", soon},
			"notification.idempotency_key invalid_value": {"idempotency_key", "k"},
		} {
			refused(want, "PUT /v1/schedules/bad", schedule("@daily", "notification", testbed.Extend(object{"to": recipients("1"), "title": "t"}, more)))
		}
		refused("notification required", "PUT /v1/schedules/bad", object{"cron": "@daily"})
		refused("missed invalid_value", "PUT /v1/schedules/bad", schedule("@daily", "missed", "all"))
		refused("expires_after out_of_range", "PUT /v1/schedules/bad", schedule("@daily", "expires_after", "-1h"))
		refused("name invalid_value", "PUT /v1/schedules/bad", schedule("@daily", "name", "other"))
		assert.Equal(t, []string{"preview"}, h.All("GET /v1/schedules?").Texts("name"))
	}, func(s *app.Settings) { s.Timezone = "Asia/Kolkata" })
}

func TestAfterDowntime(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.travel("2031-01-06 08:00")
		h.OK("PUT /v1/schedules/latest", schedule("0 9 * * *"))
		h.OK("PUT /v1/schedules/skip", schedule("0 9 * * *", "missed", "skip"))
		h.OK("PUT /v1/schedules/ended", schedule("0 9 * * *", "end_at", "2031-01-07T09:00:00Z"))
		h.OK("PUT /v1/schedules/paused", schedule("0 9 * * *", "paused", true))
		h.travel("2031-01-09 12:00")
		assert.Equal(t, 1, h.tasksOnceIdle())
		assert.Equal(t, "paused", h.OK("PUT /v1/schedules/paused", schedule("0 8,9 * * *")).Text("status"))
		assert.Equal(t, "2031-01-10T08:00:00.000Z", h.other.OK("POST /v1/schedules/paused/resume", nil).Text("next.0"))
		assert.Equal(t, 1, h.tasksOnceIdle())
		assert.Empty(t, h.OK("POST /v1/schedules/paused/pause", nil).List("next"))
		h.travel("2031-01-10 09:04")
		assert.Equal(t, 3, h.tasksOnceIdle())

		for name, want := range map[string][]string{
			"latest": {"2031-01-06 09:00 missed overtaken ×3", "2031-01-09 09:00 fired late", "2031-01-10 09:00 fired"},
			"skip":   {"2031-01-06 09:00 missed skipped ×4", "2031-01-10 09:00 fired"},
			"ended":  {"2031-01-06 09:00 missed ended ×2"},
			"paused": nil,
		} {
			assert.Equal(t, want, history(h.Actor, "/v1/schedules/"+name, 0))
		}
		assert.Equal(t, "finished", h.OK("PUT /v1/schedules/ended", schedule("0 9 * * *", "end_at", "2031-01-07T09:00:00Z", "missed", "skip")).Text("status"))
		assert.Equal(t, []string{"schedule.pause", "schedule.resume", "schedule.put", "schedule.put"}, h.All("GET /v1/audit?subject=paused").Texts("action"))
	})
}

func TestSavingNeitherLosesNorRepeatsARun(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/deployed"
		h.travel("2031-01-06 00:30")
		first := h.OK("PUT "+path, schedule("@hourly"))
		assert.Equal(t, first, h.other.OK("PUT "+path, string(h.Do("GET "+path, nil).Body)), "what was read can be put back")
		// Each save races with the firing of a run that has just fallen due.
		for hour := 1; hour <= 12; hour++ {
			h.travel(fmt.Sprintf("2031-01-06 %02d:00", hour))
			h.other.OK("PUT "+path, []object{schedule("@hourly"), schedule("@hourly"), schedule("0 * * * *", "missed", "skip")}[hour%3])
			require.Equal(t, hour, h.tasksOnceIdle())
		}

		for _, change := range []func(){
			func() {},
			func() { h.OK("PUT "+path, schedule("0 */1 * * *")) },
			func() { h.OK("POST "+path+"/pause", nil); h.OK("POST "+path+"/resume", nil) },
			func() { h.OK("DELETE "+path, nil); h.OK("PUT "+path, schedule("@hourly")) },
		} {
			h.travel("2031-01-06 10:30")
			change()
			for _, now := range []string{"2031-01-06 11:00", "2031-01-06 12:00"} {
				h.travel(now)
				require.Equal(t, 12, h.tasksOnceIdle())
			}
		}
		h.travel("2031-01-06 10:10")
		h.OK("PUT "+path, schedule("0,30 * * * *"))
		h.travel("2031-01-06 11:00")
		assert.Equal(t, 12, h.tasksOnceIdle())
		h.travel("2031-01-06 11:30")
		assert.Equal(t, []string{"2031-01-06 10:30 missed overtaken ×1", "2031-01-06 11:30 fired"}, history(h.Actor, path, 2))
		assert.Equal(t, "2031-01-06T12:30:00.000Z", h.OK("GET "+path, nil).Text("next.0"))
	})
}

func TestRunNowIsSafeToRetry(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/report"
		h.travel("2031-01-06 00:30")
		ids := make([]string, 8)
		var group sync.WaitGroup
		for i := range ids {
			group.Go(func() {
				node, run := []testbed.Actor{h.Actor, h.other}[i%2], struct{ Notification string }{}
				assert.NoError(t, node.Call("PUT "+path, schedule("@daily", "expires_after", "1h"), nil))
				assert.NoError(t, node.Call("POST "+path+"/run", nil, &run, "Idempotency-Key", "k"))
				ids[i] = run.Notification
			})
		}
		group.Wait()
		h.clock.Add(time.Minute)
		again := h.Do("POST "+path+"/run", nil, "Idempotency-Key", "k")
		assert.Equal(t, []any{202, "true"}, []any{again.Status, again.Header.Get("Idempotent-Replayed")})
		for _, id := range ids {
			assert.Equal(t, testbed.Parse(again.Body).Text("notification"), id)
		}
		assert.Equal(t, 1, h.tasksOnceIdle())
		assert.Equal(t, "2031-01-07T00:00:00.000Z", h.OK("GET "+path, nil).Text("next.0"))

		h.OK("POST "+path+"/pause", nil)
		run := h.OK("POST "+path+"/run", nil)
		assert.Equal(t, []any{true, "succeeded"}, []any{run.At("manual"), run.Text("status")})
		assert.Equal(t, 2, h.tasksOnceIdle())
		assert.Equal(t, "paused", h.OK("GET "+path, nil).Text("status"))
	})
}

func TestHistoryIsBoundedAndGoesWithItsSchedule(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/busy"
		h.OK("PUT /v1/schedules/other", schedule("@daily", "paused", true))
		h.OK("POST /v1/schedules/other/run", nil)
		h.OK("PUT "+path, schedule("@daily", "paused", true))
		var last string
		for range 1100 {
			last = h.OK("POST "+path+"/run", nil).Text("notification")
		}
		runs := h.All("GET " + path + "/runs?limit=200")
		require.Len(t, runs, 1000)
		assert.Equal(t, last, runs[0].Text("notification"))

		h.OK("DELETE "+path, nil)
		for _, route := range []string{"GET " + path, "GET " + path + "/runs", "DELETE " + path, "POST " + path + "/run", "POST " + path + "/resume"} {
			h.other.Refused(404, "not_found", route, nil)
		}
		assert.Equal(t, []string{"other"}, h.All("GET /v1/schedules?").Texts("name"))
		h.clock.Add(25 * time.Hour)
		db := h.store.SQL(t)
		testbed.Until(t, "only the other's rows are left", func() bool {
			return testbed.Number(t, db, "SELECT (SELECT COUNT(*) FROM schedule) + (SELECT COUNT(*) FROM schedule_run)") == 2
		})
	})
}

func TestRefusedRunIsRecordedAndTheScheduleGoesOn(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/hook"
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.travel("2031-01-06 00:30")
		h.OK("PUT "+path, schedule("@hourly", "notification", object{"channels": []string{"webhook"}, "title": "t"}))
		h.OK("PUT /v1/schedules/inbox", schedule("@hourly"))
		h.OK("DELETE /v1/providers/hook", nil)
		h.travel("2031-01-06 01:00")
		assert.Equal(t, 1, h.tasksOnceIdle())
		assert.Contains(t, h.OK("GET "+path+"/runs", nil).Text("items.0.message"), "notification.channels[0]: ")
		assert.Equal(t, []string{"hook"}, h.All("GET /v1/schedules?failing=true").Texts("name"))
		h.Refused(422, "no_provider", "POST "+path+"/run", nil)
		h.alerts("schedule_failed runs")

		h.OK("PUT /v1/providers/hook", testbed.Definition(hook))
		h.travel("2031-01-06 02:00")
		assert.Equal(t, []string{"2031-01-06 01:00 failed no_provider", "2031-01-06 02:00 fired"}, history(h.Actor, path, 2))
		testbed.Until(t, "it arrives", func() bool { return len(hook.Messages()) == 1 })
		assert.Empty(t, h.All("GET /v1/schedules?failing=true"))
	})
}

func TestSchedulesBelongToTheirApplication(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		orders, crm, ops := h.application("orders"), h.application("crm"), h.application("ops", "ops", "send")
		for list, body := range map[string]object{"/v1/schedules": schedule("@yearly"), "/v1/reminders": reminder("2090-01-01")} {
			path := list + "/a"
			for _, name := range []string{"a", "b%2F1", "b%2F2", "c"} {
				orders.OK("PUT "+list+"/"+name, body)
			}
			sent := orders.OK("POST "+path+"/run", nil).Text("notification")
			orders.OK("GET /v1/notifications/"+sent, nil)
			for _, route := range []string{"GET " + path, "GET " + path + "/runs", "DELETE " + path, "POST " + path + "/run"} {
				crm.Refused(404, "not_found", route, nil)
				ops.Refused(404, "not_found", route, nil)
			}
			crm.Refused(404, "not_found", "GET "+path+"?application=orders", nil)
			crm.Refused(404, "not_found", "GET "+path+"/runs?application=orders", nil)
			assert.Empty(t, crm.All("GET "+list+"?application=orders"))
			assert.Empty(t, crm.OK("GET "+list+"?cursor="+orders.OK("GET "+list+"?limit=1", nil).Text("next_cursor"), nil).List("items"))
			crm.Refused(422, "invalid_value", "GET "+list+"?cursor=a", nil)

			crm.OK("PUT "+path, body)
			assert.Empty(t, history(crm, path, 0))
			assert.Equal(t, "t", ops.OK("GET "+path+"?application=orders", nil).Text("notification.title"))
			assert.Equal(t, sent, ops.OK("GET "+path+"/runs?application=orders", nil).Text("items.0.notification"))
			assert.Equal(t, []string{"orders", "orders", "orders", "orders", "crm"}, ops.All("GET "+list+"?limit=3").Texts("application"))
			assert.Equal(t, []string{"a", "b/1", "b/2", "c"}, orders.All("GET "+list+"?limit=1").Texts("name"))
			assert.Equal(t, []string{"b/1", "b/2"}, ops.All("GET "+list+"?limit=1&prefix=b/").Texts("name"))
		}
		crm.Refused(404, "not_found", "POST /v1/schedules/c/pause", nil)
	})
}

func TestRunsMayDoWhatTheirApplicationMay(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		broker, err := rabbitmqsim.Start(testbed.SharedRabbitMQ(t).URL())
		require.NoError(t, err)
		testbed.Provide(h.Actor, "mq", broker)
		h.travel("2031-01-06 00:30")
		body := schedule("@hourly", "notification", object{"channels": []string{"mq"}, "title": "t", "options": object{"mq": object{"routing_key": "order.report"}}})
		narrow := h.application("orders")
		narrow.Refused(403, "missing_scope", "PUT /v1/schedules/mq", body)
		key := h.OK("POST /v1/api-keys", object{"application": "orders", "scopes": []string{"send", "mq:order.*"}})
		h.With(key.Text("key")).OK("PUT /v1/schedules/mq", body)
		rotated := "/v1/api-keys/" + h.OK("POST /v1/api-keys/"+key.Text("id")+"/rotate", object{"grace_seconds": 0}).Text("id")
		h.travel("2031-01-06 01:00")
		testbed.Until(t, "it is published", func() bool { return len(broker.Messages()) == 1 })
		narrow.Refused(403, "missing_scope", "POST /v1/schedules/mq/run", nil)

		h.OK("DELETE "+rotated, nil)
		h.travel("2031-01-06 02:00")
		assert.Equal(t, "2031-01-06 02:00 failed missing_scope", history(narrow, "/v1/schedules/mq", 2)[1])
		for _, key := range h.All("GET /v1/api-keys?limit=200") {
			h.OK("DELETE /v1/api-keys/"+key.Text("id"), nil)
		}
		h.travel("2031-01-06 03:00")
		testbed.Until(t, "the run has failed", func() bool {
			return h.OK("GET /v1/schedules/mq/runs?application=orders", nil).Text("items.0.code") == "no_key"
		})
		assert.Len(t, broker.Messages(), 1)

		h.application("watch", "ops", "send").Refused(403, "missing_scope", "DELETE /v1/schedules/mq?application=orders", nil)
		h.application("crm").Refused(404, "not_found", "DELETE /v1/schedules/mq?application=orders", nil)
		assert.Equal(t, "paused", h.OK("POST /v1/schedules/mq/pause?application=orders", nil).Text("status"))
		h.OK("DELETE /v1/schedules/mq?application=orders", nil)
	})
}

func TestSensitiveScheduleIsSealed(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path, code = "/v1/schedules/secret", "code-471100"
		h.travel("2031-01-06 00:30")
		assert.Equal(t, "sensitive", h.Refused(422, "invalid_value", "PUT "+path, schedule("@hourly", "sensitive", true)).Text("field"))
		put := h.Do("PUT "+path, schedule("@hourly", "notification", object{"to": recipients("1"), "title": code, "sensitive": true}))
		assert.Equal(t, true, testbed.Parse(put.Body).At("sensitive"))
		h.travel("2031-01-06 01:00")
		history(h.Actor, path, 1)
		for _, answer := range []testbed.Response{put, h.Do("GET "+path, nil), h.Do("GET "+path+"/runs", nil), h.Do("GET /v1/schedules", nil)} {
			assert.Equal(t, 200, answer.Status)
			assert.NotContains(t, string(answer.Body), code)
		}
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM schedule WHERE INSTR(notification, ?) OR INSTR(definition, ?)", code, code))
		assert.Equal(t, []string{code}, titles(h.With(h.OK("POST /v1/inbox-tokens", object{"recipient": "1"}).Text("token")), ""))
	})
}

func TestEachRunUsesTheTemplateOfItsTime(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/schedules/stock"
		using := func(data object) object {
			return schedule("@hourly", "notification", object{"to": recipients("1"), "template": "stock", "data": data})
		}
		h.travel("2031-01-06 00:30")
		h.OK("PUT /v1/templates/stock", object{"title": "old {{ part }}"})
		assert.Equal(t, "notification.data.part", h.Refused(422, "missing_variable", "PUT "+path, using(nil)).Text("field"))
		h.OK("PUT "+path, using(object{"part": "rim"}))
		h.OK("PUT /v1/templates/stock", object{"title": "new {{ part }}"})
		h.travel("2031-01-06 01:00")
		assert.Equal(t, 1, h.tasksOnceIdle())
		h.OK("DELETE /v1/templates/stock", nil)
		h.travel("2031-01-06 02:00")
		assert.Equal(t, []string{"2031-01-06 01:00 fired", "2031-01-06 02:00 failed no_template"}, history(h.Actor, path, 2))
		assert.Equal(t, []string{"new rim"}, titles(h.With(h.OK("POST /v1/inbox-tokens", object{"recipient": "1"}).Text("token")), ""))
	})
}
