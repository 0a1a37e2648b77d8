package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func snooze(user testbed.Actor, item, span string) testbed.Value {
	user.T.Helper()
	return user.OK("POST "+item+"/snooze", object{"for": span})
}

func TestSnoozedItemLeavesEverythingAndComesBackUnread(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.warm()
		h.Send("u", "later", "level", "popup", "topic", "order", "pinned_until", h.in(time.Hour))
		user := h.user("u")
		item := newest(user)
		h.Send("u", "stays")
		tabs := []testbed.Tab{user.Open(), h.User("u").Open()}
		expect := func(unread, shown int) {
			t.Helper()
			for _, tab := range tabs {
				tab.Count(unread)
			}
			assert.Equal(t, unread, h.User("u").Unread())
			assert.Len(t, titles(user, "q=later"), shown)
			assert.Len(t, user.OK("GET /v1/inbox", nil).List("pinned"), shown)
			assert.Len(t, titles(user, "status=snoozed"), 1-shown)
		}
		expect(2, 1)

		until := h.in(10 * time.Minute).UTC().Format("2006-01-02T15:04:05.000Z")
		for range 2 {
			assert.Equal(t, until, user.OK("POST "+item+"/snooze", object{"until": until}).Text("snoozed_until"))
		}
		expect(1, 0)
		assert.Empty(t, user.OK("GET /v1/inbox/popups", nil).List("items"))
		assert.Empty(t, user.OK("GET /v1/inbox?status=snoozed", nil).List("pinned"))
		assert.Equal(t, until, user.OK("GET "+item, nil).Text("snoozed_until"))

		h.clock.Add(10 * time.Minute)
		expect(2, 1)
		back := user.OK("GET /v1/inbox/popups", nil).List("items")[0]
		assert.Equal(t, []any{until, nil}, []any{back.At("woke_at"), back.At("snoozed_until")})

		user.OK("POST "+item+"/read", nil)
		user.OK("POST "+item+"/archive", nil)
		asleep := snooze(user, item, "5m")
		assert.Equal(t, []any{nil, nil, nil}, []any{asleep.At("read_at"), asleep.At("archived_at"), asleep.At("woke_at")})
		expect(1, 0)
		for range 2 {
			assert.Nil(t, user.OK("POST "+item+"/unsnooze", nil).At("snoozed_until"))
		}
		expect(2, 1)
	})
}

func TestOnlyWhatIsStillSnoozedWakes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		user, db := h.user("u"), h.store.SQL(t)
		snoozed := func(title string) (notification, item string) {
			notification = h.Send("u", title, "business_key", title)
			item = newest(user)
			snooze(user, item, "5m")
			return notification, item
		}
		for title, route := range map[string]string{"read": "/read", "archived": "/archive", "marked unread": "/unread"} {
			_, item := snoozed(title)
			changed := user.OK("POST "+item+route, nil)
			assert.Equal(t, route == "/unread", changed.At("snoozed_until") != nil)
			assert.Nil(t, changed.At("woke_at"))
		}
		_, item := snoozed("deleted")
		user.OK("DELETE "+item, nil)
		_, item = snoozed("put off")
		snooze(user, item, "30m")
		recalled, _ := snoozed("recalled")
		assert.Equal(t, 3, testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_wake"), "one for each snoozed item")
		h.OK("POST /v1/notifications/"+recalled+"/recall", nil)
		_, item = snoozed("resolved")
		h.OK("POST /v1/notifications/resolve", object{"business_key": "resolved"})
		handled := user.OK("GET "+item, nil)
		assert.NotEmpty(t, handled.Text("handled_at"))
		assert.Equal(t, []any{handled.At("handled_at"), nil, nil}, []any{handled.At("read_at"), handled.At("read_by"), handled.At("snoozed_until")})
		assert.Equal(t, 0, user.OK("POST /v1/inbox/read-all", nil).Number("changed"))
		assert.Equal(t, 2, user.OK("POST /v1/inbox/delete-all", nil).Number("changed"), "the read and the resolved")

		h.clock.Add(5 * time.Minute)
		testbed.Until(t, "they are due", func() bool { return testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_wake") == 1 })
		assert.Equal(t, []string{"marked unread"}, titles(user, ""))
		assert.Equal(t, []string{"put off"}, titles(user, "status=snoozed"))
		assert.Equal(t, []string{"archived"}, titles(user, "status=archived"))
	})
}

func TestSnoozeIsRefusedWithItsReason(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		user := h.user("main")
		h.Send("main", "t", "expires_at", h.in(time.Hour))
		route := "POST " + newest(user) + "/snooze"
		for _, c := range []struct {
			body        object
			code, field string
		}{
			{object{}, "required", "until"},
			{object{"until": h.in(time.Minute), "for": "1m"}, "invalid_value", "for"},
			{object{"until": h.in(-time.Minute)}, "out_of_range", "until"},
			{object{"until": h.in(2 * time.Hour)}, "out_of_range", "until"},
			{object{"until": "tomorrow"}, "wrong_type", "until"},
			{object{"for": "2h"}, "out_of_range", "for"},
			{object{"for": "0s"}, "out_of_range", "for"},
			{object{"for": "soon"}, "wrong_type", "for"},
		} {
			assert.Equal(t, c.field, user.Refused(422, c.code, route, c.body).Text("field"))
		}
		h.user("member").Refused(404, "not_found", route, object{"for": "1m"})

		h.Send("main", "lasting")
		user.Refused(422, "out_of_range", "POST "+newest(user)+"/snooze", object{"for": "8761h"})
		user.Refused(422, "out_of_range", "POST "+newest(user)+"/snooze", object{"until": h.in(8761 * time.Hour)})
		h.Send("", "shared", "to", stations("88"))
		user.Refused(409, "shared_item", "POST "+newest(user)+"/snooze", object{"for": "1m"})
		require.Equal(t, 3, user.Unread())
	})
}
