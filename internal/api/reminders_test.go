package api_test

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// reminder is a definition for 09:00 UTC that sends to recipient 1, with more fields as names and values.
func reminder(date string, more ...any) object {
	return testbed.Extend(object{"date": date, "timezone": "UTC", "notification": object{"to": recipients("1"), "title": "t"}}, more)
}

func TestBirthdayReachesTheStationADayAhead(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/reminders/birthday:7"
		h.staff()
		h.travel("2031-01-06 00:00")
		saved := h.OK("PUT "+path, object{"date": "2000-02-29", "repeat": "yearly", "lead": "24h", "notification": object{"to": stations("88"), "title": "生日"}})
		assert.Equal(t, "2031-02-28T01:00:00.000Z", saved.Text("next_moment"), "09:00 in Shanghai")
		assert.Equal(t, saved, h.other.OK("PUT "+path, string(h.Do("GET "+path, nil).Body)))
		for i, now := range []string{"2031-02-27 00:00", "2031-02-27 01:00", "2032-02-28 01:00"} {
			h.travel(now)
			require.Equal(t, i, h.tasksOnceIdle())
		}
		assert.Equal(t, []string{"2031-02-27 01:00 fired", "2032-02-28 01:00 fired"}, history(h.Actor, path, 2))
		assert.Equal(t, "2032-02-29T01:00:00.000Z", h.OK("GET "+path+"/runs", nil).Text("items.0.moment"))
		assert.Equal(t, []string{"生日", "生日"}, titles(h.With(h.OK("POST /v1/inbox-tokens", object{"recipient": "member"}).Text("token")), ""))
	})
}

func TestReminderInsideItsLeadFiresAtOnceAndOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = "/v1/reminders/visit"
		visit := func(more ...any) object {
			return reminder("2031-01-06", append([]any{"lead", "24h", "missed", "skip"}, more...)...)
		}
		h.travel("2031-01-06 06:00")
		h.OK("PUT "+path, visit())
		assert.Equal(t, []string{"2031-01-06 06:00 fired"}, history(h.Actor, path, 1))
		for _, again := range []object{visit(), visit("lead", "1h"), visit("notification", object{"to": recipients("1"), "title": "new"})} {
			assert.Equal(t, "finished", h.other.OK("PUT "+path, again).Text("status"))
		}
		h.OK("DELETE "+path, nil)
		assert.Equal(t, "2032-01-06T09:00:00.000Z", h.OK("PUT "+path, visit("repeat", "yearly")).Text("next_moment"))
		assert.Equal(t, 1, h.tasksOnceIdle())

		h.OK("PUT "+path, visit("time", "08:00"))
		assert.Equal(t, 2, h.tasksOnceIdle(), "another moment is reminded of")
		h.OK("PUT "+path, visit())
		assert.Equal(t, 2, h.tasksOnceIdle(), "but not the first one again")

		h.travel("2031-01-06 09:01")
		h.OK("PUT "+path, visit())
		h.Refused(422, "never_fires", "PUT "+path, visit("time", "07:00"))
		h.Refused(422, "never_fires", "PUT /v1/reminders/new", visit())
	})
}

func TestRemindersAfterDowntime(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.travel("2031-01-01 00:00")
		cases := map[string]struct {
			body object
			want []string
		}{
			"ahead":  {reminder("2033-01-07", "lead", "48h"), []string{"2033-01-05 09:00 fired late"}},
			"today":  {reminder("2033-01-06"), []string{"2033-01-06 09:00 fired late"}},
			"skip":   {reminder("2033-01-06", "missed", "skip"), []string{"2033-01-06 09:00 missed skipped ×1"}},
			"old":    {reminder("1990-01-04", "repeat", "yearly"), []string{"2031-01-04 09:00 missed moment_passed ×3"}},
			"yearly": {reminder("1990-01-07", "repeat", "yearly", "lead", "24h"), []string{"2031-01-06 09:00 missed overtaken ×2", "2033-01-06 09:00 fired late"}},
		}
		for name, c := range cases {
			h.OK("PUT /v1/reminders/"+name, c.body)
		}
		h.travel("2033-01-06 12:00")
		assert.Equal(t, 3, h.tasksOnceIdle())
		for name, c := range cases {
			assert.Equal(t, c.want, history(h.Actor, "/v1/reminders/"+name, 0), name)
		}
		assert.Equal(t, "2034-01-04T09:00:00.000Z", h.OK("GET /v1/reminders/old", nil).Text("next.0"))
	})
}

func TestReminderBatchHasAResultEach(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const batch = "POST /v1/reminders/batch"
		named := func(name any, date string, more ...any) object { return reminder(date, append(more, "name", name)...) }
		answer := h.OK(batch, object{"items": []object{
			named(7, "2090-01-01"), named(7, "2091-01-01"), reminder("2090-01-01"), named("a", "2020-01-01"), named("b", "2091-02-29"),
			named("c", "2090-01-01", "time", "24:00"), named("d", "2090-01-01", "time", "09:00:00.5"), named("e", "2090-01-01", "repeat", "daily"),
			named("f", "2090-01-01", "lead", "-1h"), named("g", "2090-01-01", "lead", 24), named("h", "2090-01-01", "notification", object{"title": "t"}),
		}})
		assert.Equal(t, []string{"", "", "name", "date", "date", "time", "time", "repeat", "lead", "lead", "notification.to"}, answer.List("items").Texts("error.field"))
		assert.Equal(t, []any{9, "7"}, []any{answer.Number("refused"), answer.Text("items.1.name")})
		assert.Equal(t, []string{"2091-01-01"}, h.other.All("GET /v1/reminders?").Texts("date"))
		h.Refused(422, "too_many", batch, object{"items": slices.Repeat([]object{named(1, "2090-01-01")}, 1001)})
	})
}

func TestBadAndLockedRemindersHoldUpNoOthers(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.travel("2031-01-06 08:00")
		put := func(names []string) {
			var items []object
			for _, name := range names {
				items = append(items, reminder("2031-01-06", "name", name))
			}
			require.Zero(t, h.OK("POST /v1/reminders/batch", object{"items": items}).Number("refused"))
		}
		put(testbed.IDs("held", 600)) // more than are read at once
		put(append(testbed.IDs("good", 600), "garbled", "unstorable"))
		for _, n := range []int{501, 1001, 3000} {
			h.OK(fmt.Sprint("PUT /v1/reminders/large", n), reminder("2031-01-06", "notification", object{"to": object{"recipients": testbed.IDs("u", n)}, "title": "t"}))
		}
		db := h.store.SQL(t)
		exec := func(query string) {
			_, err := db.ExecContext(t.Context(), query)
			require.NoError(t, err)
		}
		exec("UPDATE schedule SET notification = '{' WHERE name = 'garbled'")
		exec(`UPDATE schedule SET notification = '{"to":{"recipients":["1"]},"title":"t","topic":"unstorable"}' WHERE name = 'unstorable'`)
		var release func()
		if h.store.MySQL == nil {
			exec("CREATE TRIGGER refuse BEFORE INSERT ON notification_task WHEN NEW.topic = 'unstorable' BEGIN SELECT RAISE(ABORT, 'no'); END")
			exec("UPDATE schedule SET definition = '!' || definition WHERE name LIKE 'held%'")
			release = func() { exec("UPDATE schedule SET definition = SUBSTR(definition, 2) WHERE name LIKE 'held%'") }
		} else {
			exec("ALTER TABLE notification_task ADD CHECK (topic <> 'unstorable')")
			frozen, err := db.BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
			require.NoError(t, err)
			_, err = frozen.ExecContext(t.Context(), "UPDATE schedule SET paused = 0 WHERE name LIKE 'held%'")
			require.NoError(t, err)
			release = func() { require.NoError(t, frozen.Rollback()) }
		}

		h.travel("2031-01-06 09:00")
		testbed.Until(t, "the others have arrived", func() bool { return testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_item") == 600+501+1001+3000 })
		assert.Equal(t, []string{"2031-01-06 09:00 failed malformed_json"}, history(h.Actor, "/v1/reminders/garbled", 1))
		assert.Equal(t, []string{"2031-01-06 09:00 failed internal"}, history(h.Actor, "/v1/reminders/unstorable", 1))
		h.travel("2031-01-06 09:06")
		h.alerts("stuck schedule")
		release()
		assert.Equal(t, 1203, h.tasksOnceIdle())
	})
}
