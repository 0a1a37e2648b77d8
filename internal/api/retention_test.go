package api_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

const wholeDay = 24 * time.Hour

func defaultRetention(s *app.Settings) { s.Keep = app.Defaults().Keep }

// signedIn is a recipient whose token is made by the hub's clock, however far that has moved.
func (h *hub) signedIn(recipient string) testbed.Actor {
	return h.other.With(h.OK("POST /v1/inbox-tokens", object{"recipient": recipient}).Text("token"))
}

// tables looks at what retention has left.
type tables struct {
	h  *hub
	db *sql.DB
}

func (h *hub) tables() tables { return tables{h, h.store.SQL(h.T)} }

func (d tables) count(from string) int {
	return testbed.Number(d.h.T, d.db, "SELECT COUNT(*) FROM "+from)
}

func (d tables) exec(statement string, args ...any) {
	_, err := d.db.ExecContext(d.h.T.Context(), statement, args...)
	require.NoError(d.h.T, err)
}

// shrinks moves the clock, slowly beside any period, until n rows are left. No reader
// may meet half of something on the way.
func (d tables) shrinks(from string, n int) {
	d.h.T.Helper()
	testbed.Until(d.h.T, fmt.Sprint(n, " are left of ", from), func() bool {
		d.h.clock.Add(10 * time.Second)
		require.Zero(d.h.T, d.count("notification_target WHERE task_id NOT IN (SELECT id FROM notification_task)"))
		require.Zero(d.h.T, d.count("inbox_item WHERE content_id NOT IN (SELECT id FROM inbox_content)"))
		return d.count(from) == n
	})
}

// onlyKeeps waits until just these notifications are left, and then for the end of what the others left behind.
func (d tables) onlyKeeps(ids ...string) {
	d.h.T.Helper()
	list := strings.Join(append(ids, "0"), ",")
	d.shrinks("notification_task WHERE id NOT IN ("+list+")", 0)
	d.h.clock.Add(wholeDay)
	for _, orphans := range []string{
		"notification_purge",
		"notification_attempt WHERE target_id NOT IN (SELECT id FROM notification_target)",
		"notification_early WHERE target_id NOT IN (SELECT id FROM notification_target)",
		"notification_message WHERE task_id NOT IN (" + list + ")",
		"notification_delivery WHERE task_id NOT IN (" + list + ")",
		"colleague_message WHERE task_id NOT IN (" + list + ")",
		"digest_event WHERE digest_id NOT IN (" + list + ")",
		"replay_item WHERE replay_id NOT IN (SELECT id FROM replay)",
		"inbox_content WHERE task_id NOT IN (" + list + ") AND id NOT IN (SELECT content_id FROM inbox_item)",
	} {
		d.shrinks(orphans, 0)
	}
	require.Equal(d.h.T, len(ids), d.count("notification_task WHERE application_id > 0"))
}

func TestRetentionDeletesOnlyWhatIsFinishedAndOld(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d, hook := h.tables(), testbed.Provide(h.Actor, "hook", webhooksim.Start())
		failed := func(title string) string {
			hook.FailNext(1, 400)
			id := h.hook(title)
			h.Await(id, "failed")
			return id
		}
		dismiss := func(id string) {
			h.OK("POST /v1/failures/dismiss", object{"filter": object{"notification": id}, "reason": "r"})
		}
		done := h.Send("u", "done", "channels", []string{"inbox", "webhook"}, "idempotency_key", "k", "pinned_until", h.in(time.Hour))
		h.Await(done, "succeeded")
		h.OK("POST /v1/notifications/"+h.Send("u", "never delivered", "send_at", h.in(400*wholeDay))+"/cancel", nil)
		dismiss(failed("dismissed"))
		mended := failed("mended")
		h.replay(object{"notification": mended})
		h.Await(mended, "succeeded")
		open, nobody := failed("open"), h.Send("u", "no main account", "to", object{"recipients": []string{"u"}, "stations": []int{88}})
		replayedLately, dismissedLately, recalledLately := failed("replayed lately"), failed("dismissed lately"), h.Send("u", "recalled lately")
		waiting, late := h.Send("u", "waiting", "send_at", h.in(400*wholeDay)), h.Send("u", "late", "send_at", h.in(60*wholeDay))

		h.clock.Add(60 * wholeDay)
		h.Await(late, "succeeded")
		h.replay(object{"notification": replayedLately})
		h.Await(replayedLately, "succeeded")
		dismiss(dismissedLately)
		h.OK("POST /v1/notifications/"+recalledLately+"/recall", nil)
		young := h.Send("u", "young")
		audited := d.count("audit")

		h.clock.Add(31 * wholeDay)
		d.onlyKeeps(open, nobody, replayedLately, dismissedLately, recalledLately, waiting, late, young)
		h.Refused(404, "not_found", "GET /v1/notifications/"+done, nil)
		assert.Len(t, h.OK("GET /v1/replays", nil).List("items"), 1)
		assert.Len(t, h.Targets("notification="+nobody), 2, "it is kept whole")
		assert.InDelta(t, 4, h.total(`notifyhub_retention_deleted_rows_total{table="notification_task"}`), 0)
		d.shrinks("inbox_pin", 0)

		h.clock.Add(60 * wholeDay)
		d.onlyKeeps(open, nobody, waiting)
		d.shrinks("notification_total", 0)
		assert.Equal(t, []string{"young", "late", "no main account", "done"}, titles(h.signedIn("u"), ""))
		assert.Equal(t, 4, h.signedIn("u").Unread())
		assert.Equal(t, []string{"done"}, titles(h.signedIn("u"), "q=done"))
		assert.Equal(t, audited, d.count("audit"))
		assert.NotEqual(t, done, h.Send("u", "the key is free", "idempotency_key", "k"))
		assert.Equal(t, 1, h.replay(object{"notification": open}).Number("replayed"))
		h.Await(open, "succeeded")
	}, defaultRetention)
}

func TestLargeNotificationGoesInPartsAndCannotBeRevived(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const n = 5_200 // more than are judged in one query
		d, sender := h.tables(), h.application("orders")
		audience := object{"recipients": testbed.IDs("u", n), "stations": []int{88}}
		kept, goes := sender.Send("", "kept", "to", audience), sender.Send("", "goes", "to", audience)
		h.Await(kept, "succeeded")
		h.Await(goes, "succeeded")
		sender.Send("u0", "small")
		failure := h.Targets("open=true&notification=" + goes).Texts("id")
		h.OK("POST /v1/failures/dismiss", object{"targets": failure, "reason": "r"})
		h.staff()

		h.clock.Add(91 * wholeDay)
		testbed.Until(t, "its sender has lost it", func() bool { return sender.Do("GET /v1/notifications/"+goes, nil).Status == 404 })
		sender.Refused(404, "not_found", "POST /v1/notifications/"+goes+"/recall", nil)
		assert.Equal(t, object{"canceled": 1.0}, h.replay(nil, "targets", failure).At("left_out"))
		testbed.Until(t, "its targets are gone", func() bool {
			h.clock.Add(time.Second)
			require.Zero(t, h.replay(nil, "targets", failure).Number("replayed"))
			h.other.OK("GET /v1/targets?notification="+goes, nil)
			return d.count("notification_target WHERE task_id = "+goes) == 0
		})
		assert.Greater(t, d.count("inbox_hold WHERE content_id = "+goes), n/retention.Page, "each part leaves a hold")
		d.onlyKeeps(kept)
		assert.Equal(t, n+1, d.count("notification_target"))
		assert.Equal(t, []string{"small", "goes", "kept"}, titles(h.signedIn("u0"), ""))
		assert.Zero(t, h.signedIn("main").Unread())
	}, defaultRetention)
}

func TestContentStaysExactlyAsLongAsAnItemShowsIt(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d := h.tables()
		h.warm()
		h.Await(h.Send("", "wide", "to", recipients(testbed.IDs("u", 300)...), "pinned_until", h.in(999*wholeDay)), "succeeded")
		many := make([]object, 600)
		for i := range many {
			many[i] = object{"to": recipients("u1"), "title": "deep"}
		}
		h.OK("POST /v1/notifications/batch", object{"items": many})
		user := h.signedIn("u1")
		for _, route := range []string{"DELETE %s", "POST %s/archive", "POST %s/read"} {
			user.OK(fmt.Sprintf(route, newest(user)), nil)
		}
		snooze(user, newest(user), "8000h")
		// One task with a content for each of two people, and a third that reached nobody.
		several := h.Send("", "shared", "to", recipients("a", "b"))
		const add = `INSERT INTO inbox_content (id, task_id, search, sealed, content) VALUES (%s, %s, '', 0, '{"title":"own"}')`
		own := h.Targets("notification=" + several).Texts("item")
		d.exec(fmt.Sprintf(add, own[0], several))
		d.exec(fmt.Sprintf(add, own[1], several))
		d.exec("UPDATE inbox_item SET content_id = id WHERE id = " + own[0])
		h.Send("", "never seen to", "to", stations("88"))
		late := h.Send("u1", "late", "send_at", h.in(50*wholeDay))

		h.clock.Add(50 * wholeDay)
		h.Await(late, "succeeded")
		assert.Len(t, h.Targets("open=true"), 1, "an open failure outlasts other notifications")
		h.clock.Add(32 * wholeDay)
		d.onlyKeeps()
		assert.ElementsMatch(t, []string{"shared", "own"}, append(titles(h.signedIn("a"), ""), titles(h.signedIn("b"), "")...))
		assert.Equal(t, 599, h.signedIn("u1").Unread())

		h.clock.Add(20 * wholeDay)
		d.shrinks("inbox_item", 1)
		assert.Equal(t, 1, h.signedIn("u1").Unread())
		for table, n := range map[string]int{"inbox_content": 1, "inbox_hold": 1, "inbox_pin": 0, "inbox_wake": 0} {
			d.shrinks(table, n)
		}
		assert.Equal(t, []string{"late"}, titles(h.signedIn("u1"), ""))
		h.clock.Add(50 * wholeDay)
		d.shrinks("inbox_content", 0)
		assert.Zero(t, h.signedIn("u1").Unread())
	}, func(s *app.Settings) {
		s.Keep = retention.Policy{Notifications: retention.Month, Failures: 70 * retention.Day, Inbox: 100 * retention.Day}
	})
}

func TestKeptFailureStaysOvertaken(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d, hook := h.tables(), testbed.Provide(h.Actor, "hook", webhooksim.Start())
		hook.FailNext(1, 400)
		first := h.hook("paid", "ordering_key", "PO-7")
		h.Await(first, "failed")
		for _, key := range []string{"PO-7", "PO-7", "PO-8"} {
			h.Await(h.hook("shipped", "ordering_key", key), "succeeded")
		}
		h.clock.Add(91 * wholeDay)
		d.onlyKeeps(first)
		d.shrinks("notification_order", 2)
		assert.Equal(t, object{"overtaken": 1.0}, h.replay(object{"notification": first}).At("left_out"))

		h.OK("POST /v1/failures/dismiss", object{"filter": object{"notification": first}, "reason": "r"})
		h.clock.Add(91 * wholeDay)
		d.onlyKeeps()
		d.shrinks("notification_order", 0)
	}, defaultRetention)
}

func TestWorkingRowsGoAndRecentOnesStay(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d := h.tables()
		reporter := testbed.Provide(h.Actor, "tencent", reporters(t, h)["tencent"])
		wecom := testbed.Provide(h.Actor, "corp", wecomsim.StartApp())
		use := func(person int) {
			h.OK("PUT /v1/recipients/1", object{"phone": phone(person), "addresses": []object{{"provider": "corp", "value": wecom.Address(person)}}})
			h.Await(h.Send("1", "t", "channels", []string{"sms", "wechat"}, "options", testbed.Options("t", sims{"tencent": reporter})), "succeeded")
			h.Send("", "t", "to", stations("88"))
			h.OK("POST /v1/replays", object{"filter": object{"status": "skipped"}, "dry_run": true})
			now := store.At(h.in(0))
			d.exec("INSERT INTO rule_memory (id, expires_at, numbers) VALUES (?, ?, '')", fmt.Sprint(person), int64(now.Add(50*wholeDay)))
			d.exec("INSERT INTO alert (id, kind, subject, severity, summary, seen_at, resolved_at, untold) VALUES (?, 'stuck', 's', 'warning', '', 0, ?, 0)",
				person, int64(now))
		}
		use(1)
		// More than a page under one value of the key's first column, and more after it.
		rows := make([]string, 1200)
		for i := range rows {
			rows[i] = fmt.Sprintf("(%d, %d)", 1+i/1100, i)
		}
		d.exec("INSERT INTO replay_item (replay_id, target_id) VALUES " + strings.Join(rows, ","))
		d.exec("INSERT INTO digest_event (digest_id, target_id) VALUES " + strings.Join(rows, ","))
		h.clock.Add(80 * wholeDay)
		use(2)
		h.OK("PUT /v1/alerts/settings", object{})

		h.clock.Add(11 * wholeDay)
		for _, table := range []string{"notification_receipt", "provider_pace", "replay", "rule_memory", "alert WHERE id < 3", "audit"} {
			d.shrinks(table, 1)
		}
		d.shrinks("replay_item", 0)
		d.shrinks("digest_event", 0)
		assert.Equal(t, 1, d.count("rule_memory WHERE id = '2'"))
		assert.Equal(t, 1, d.count("alert WHERE id = 2"))
		assert.Equal(t, []string{"alert_settings.put"}, h.OK("GET /v1/audit", nil).List("items").Texts("action"))
	}, defaultRetention, func(s *app.Settings) { s.Keep.Audit = retention.Month })
}

func TestDigestsAndRenderedTextsOutliveTheirTasks(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d := h.tables()
		h.OK("PUT /v1/templates/hello", object{"title": "for {{ recipient.id }}"})
		h.Send("", "", "to", recipients("a", "b"), "template", "hello")
		var event string
		for _, title := range []string{"one", "two", "three"} {
			event = h.Send("a", title, "digest", object{"key": "k", "window": "10m"})
		}
		h.clock.Add(10 * time.Minute)
		h.Await(event, "succeeded")
		h.OK("POST /v1/notifications/"+event+"/recall", nil)
		before := titles(h.signedIn("a"), "")
		require.Len(t, before, 2)
		require.Contains(t, before[0], "+1", "the recall has rewritten the digest")

		h.clock.Add(91 * wholeDay)
		d.shrinks("notification_task WHERE id <= "+event, 0) // the digest may wait for the next pass
		h.clock.Add(time.Hour)
		d.onlyKeeps()
		assert.Equal(t, before, titles(h.signedIn("a"), ""))
		assert.Equal(t, []string{"for b"}, titles(h.signedIn("b"), ""))
		assert.Equal(t, 3, d.count("inbox_content"))
	}, defaultRetention)
}

func TestDigestStaysAsLongAsItsEventsAndAFinishedReminderGoes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		d, sms := h.tables(), testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/recipients/a", object{"phone": sms.Stranger()})
		h.OK("PUT /v1/templates/k", object{"title": "{{ digest.count }}", "options": sms.Options("sms", "t")})
		event := h.Send("a", "t", "channels", channels("inbox", "sms"), "digest", digestOf("k", "template", "k"))
		date := h.in(2 * wholeDay).Format(time.DateOnly)
		h.OK("PUT /v1/reminders/once", reminder(date, "lead", "7d"))
		h.OK("PUT /v1/reminders/yearly", reminder(date, "lead", "7d", "repeat", "yearly"))
		h.clock.Add(10 * time.Minute)
		h.Await(event, "partial")
		history(h.Actor, "/v1/reminders/once", 1)
		history(h.Actor, "/v1/reminders/yearly", 1)

		h.clock.Add(95 * wholeDay)
		d.onlyKeeps(append(h.Targets("notification="+event).Texts("digest"), event)...)
		d.shrinks("schedule_run", 1)
		assert.Equal(t, []string{"yearly"}, h.All("GET /v1/reminders?limit=200").Texts("name"))
		h.OK("POST /v1/notifications/"+event+"/recall", nil)
		assert.Empty(t, titles(h.signedIn("a"), ""))
	}, defaultRetention)
}
