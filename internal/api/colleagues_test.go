package api_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

const (
	writeSent = "POST /v1/inbox/sent"
	listSent  = "GET /v1/inbox/sent?limit=2"
)

// team fills station 88, and gives station 99 one account.
func (h *hub) team() {
	h.OK("PUT /v1/stations/88", object{"name": "城东店"})
	h.OK("POST /v1/recipients/batch", object{"items": []object{
		{"id": "main", "station": "88", "role": "main", "name": "店长", "phone": "13800138000", "email": "main@example.com"},
		{"id": "desk", "station": "88", "role": "member", "name": "前台"},
		{"id": "store", "station": "88", "role": "member"},
		{"id": "left", "station": "88", "role": "member", "active": false},
		{"id": "customer", "station": "88"},
		{"id": "outsider", "station": "99", "role": "main"},
		{"id": "stationless", "role": "main"},
	}})
}

func draft(title string, to ...string) object {
	return object{"title": title, "recipients": to, "everyone": len(to) == 0}
}

func TestOnlyActiveAccountsHaveColleagues(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		me := func(id string) string { return string(h.user(id).Do("GET /v1/inbox/me", nil).Body) }
		assert.JSONEq(t, `{"id":"desk","name":"前台","role":"member","station":"88","station_name":"城东店","can_write":true}`, me("desk"))
		assert.JSONEq(t, `{"id":"unseen","name":"","role":"customer","station":"","station_name":"","can_write":false}`, me("unseen"))
		assert.JSONEq(t, `{"items":[{"id":"main","name":"店长","role":"main"},{"id":"store","name":"","role":"member"}],"next_cursor":""}`,
			string(h.user("desk").Do("GET /v1/inbox/colleagues", nil).Body))
		assert.Equal(t, []string{"desk", "store"}, h.user("main").All("GET /v1/inbox/colleagues?limit=1").Texts("id"))

		for _, id := range []string{"customer", "stationless", "unseen"} {
			assert.Contains(t, me(id), `"can_write":false`)
			h.user(id).Refused(403, "accounts_only", "GET /v1/inbox/colleagues", nil)
			h.user(id).Refused(403, "accounts_only", writeSent, draft("t", "main"))
		}
		for _, route := range []string{"GET /v1/inbox/me", "GET /v1/inbox/colleagues", listSent, "POST /v1/inbox/sent/1/recall"} {
			h.user("left").Refused(403, "recipient_inactive", route, nil)
		}
		h.user("left").Refused(403, "recipient_inactive", writeSent, draft("t", "main"))
	})
}

func TestColleaguesWriteReadAndRecall(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		h.warm()
		main, desk, store := h.User("main"), h.user("desk"), h.user("store")
		tab := desk.Open()
		tab.Count(0)
		id := main.OK(writeSent, object{"everyone": true, "title": "今晚盘点", "body": "<b>18:00</b>", "level": "important"}).Text("id")
		tab.Item("今晚盘点")
		item := desk.OK("POST "+newest(desk)+"/read", nil)
		for field, want := range map[string]string{
			"from": "店长", "data.sender": "main", "topic": "colleague", "level": "important", "format": "text", "body": "<b>18:00</b>", "station": "",
		} {
			assert.Equal(t, want, item.Text(field), field)
		}
		assert.Len(t, titles(desk, "q=%E7%9B%98%E7%82%B9"), 1, "search finds it")
		assert.Equal(t, []int{0, 1, 0, 0}, []int{main.Unread(), store.Unread(), h.user("customer").Unread(), h.user("outsider").Unread()})

		sent := func(recalledAt string) string {
			return fmt.Sprintf(`{"id":%q,"title":"今晚盘点","body":"<b>18:00</b>","format":"text","level":"important","everyone":true,"created_at":%q,"recalled_at":%s,
				"recipients":[{"id":"desk","name":"前台","read_at":%q},{"id":"store","name":"","read_at":null}]}`,
				id, h.OK("GET /v1/notifications/"+id, nil).Text("created_at"), recalledAt, item.Text("read_at"))
		}
		assert.JSONEq(t, `{"next_cursor":"","items":[`+sent("null")+`]}`, string(main.Do(listSent, nil).Body))

		recall := "POST /v1/inbox/sent/" + id + "/recall"
		assert.Empty(t, desk.All(listSent))
		desk.Refused(404, "not_found", recall, nil)
		main.Refused(404, "not_found", "POST /v1/inbox/sent/"+h.Send("customer", "an application's")+"/recall", nil)
		assert.Equal(t, 1, store.Unread())
		recalledAt := main.OK(recall, nil).Text("recalled_at")
		assert.JSONEq(t, sent(`"`+recalledAt+`"`), string(main.Do(recall, nil).Body))
		assert.Zero(t, store.Unread())
		assert.Empty(t, titles(desk, ""))
	})
}

func TestColleaguesAreRefusedWhatIsNotTheirs(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		main := h.user("main")
		for _, id := range []string{"outsider", "unseen", "customer", "left", "main", "DESK"} {
			problem := main.Refused(422, "not_a_colleague", writeSent, draft("t", "desk", id))
			assert.Equal(t, `recipients: "`+id+`" is not another active account of your station`, problem.Text("detail"))
		}
		for _, field := range []string{"from", "url", "data", "topic", "format", "channels"} {
			main.Refused(422, "unknown_field", writeSent, testbed.Extend(draft("t", "desk"), []any{field, "x"}))
		}
		for _, row := range []struct {
			code, field string
			value       any
		}{
			{"required", "title", " "},
			{"required", "recipients", []string{}},
			{"invalid_value", "everyone", true},
			{"invalid_value", "level", "loud"},
			{"too_long", "title", strings.Repeat("字", 201)},
			{"too_long", "body", strings.Repeat("字", 5001)},
			{"too_many", "recipients", testbed.IDs("u", 501)},
		} {
			problem := main.Refused(422, row.code, writeSent, testbed.Extend(draft("t", "desk"), []any{row.field, row.value}))
			assert.Equal(t, row.field, problem.Text("field"))
		}
		h.user("outsider").Refused(422, "empty_audience", writeSent, draft("t"))
		assert.Zero(t, h.user("desk").Unread())
		assert.Empty(t, main.All(listSent))
	})
}

func TestColleaguesTextIsKeptFromOperatorsAndApplications(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		id := h.user("main").OK(writeSent, draft("private", "desk")).Text("id")
		for _, path := range []string{"/v1/notifications/" + id, "/v1/targets?notification=" + id, "/v1/notifications"} {
			response := h.Do("GET "+path, nil)
			assert.Contains(t, string(response.Body), id)
			assert.NotContains(t, string(response.Body), "private")
		}
		h.Refused(422, "invalid_value", "POST /v1/api-keys", object{"application": "notifyhub-colleagues"})
		h.Refused(404, "not_found", "POST /v1/notifications/"+id+"/recall", nil)
	})
}

func TestColleaguesAreToldApartWhateverTheirNames(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		h.OK("PUT /v1/rules", object{"repeat_window": "1h"})
		h.OK("PUT /v1/recipients/desk", object{"station": "88", "role": "member", "name": "前台\n" + strings.Repeat("甲", 190)})
		h.user("desk").OK(writeSent, draft("收到", "main"))
		h.user("store").OK(writeSent, draft("收到", "main"))
		assert.Equal(t, []string{"store", "前台 " + strings.Repeat("甲", 64)}, h.user("main").All("GET /v1/inbox?limit=5").Texts("from"))
	})
}

func TestColleaguesKeysAndRatesAreEachSendersOwn(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		main, key := h.user("main"), []string{"Idempotency-Key", "k"}
		// burst writes 30 messages at once, on both nodes, and counts the statuses.
		burst := func(headers ...string) map[int]int {
			statuses := make([]int, 30)
			var group sync.WaitGroup
			for i := range statuses {
				group.Go(func() {
					response, err := []testbed.Actor{h.User("main"), main}[i%2].Try(writeSent, draft("t"), headers...)
					assert.NoError(t, err)
					statuses[i] = response.Status
				})
			}
			group.Wait()
			counts := map[int]int{}
			for _, status := range statuses {
				counts[status]++
			}
			return counts
		}
		require.Equal(t, map[int]int{201: 30}, burst(key...))
		first := main.All(listSent).Texts("id")
		require.Len(t, first, 1)
		main.Refused(422, "idempotency_conflict", writeSent, draft("other"), key...)

		assert.Equal(t, map[int]int{201: 19, 429: 11}, burst())
		main.Refused(429, "rate_limited", writeSent, draft("t"))
		assert.Equal(t, shop, main.Do(writeSent, draft("t"), "Origin", shop).Header.Get(allowOrigin))
		assert.NotEqual(t, first[0], h.user("desk").OK(writeSent, draft("t"), key...).Text("id"))

		h.OK("DELETE /v1/recipients/store", nil)
		repeat := main.Do(writeSent, draft("t"), key...)
		assert.Equal(t, []string{first[0], "true"}, []string{testbed.Parse(repeat.Body).Text("id"), repeat.Header.Get("Idempotent-Replayed")})

		h.clock.Add(time.Minute)
		last := main.OK(writeSent, draft("t")).Text("id")
		ids := main.All(listSent).Texts("id")
		require.Len(t, ids, 21)
		assert.Equal(t, []string{last, first[0]}, []string{ids[0], ids[20]})
	}, allowShop)
}

func TestColleaguesOfALargeStation(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		var accounts []object
		for _, id := range testbed.IDs("u", 501) {
			accounts = append(accounts, object{"id": id, "station": "88", "role": "member"})
		}
		h.OK("POST /v1/recipients/batch", object{"items": accounts})
		sender := h.user("u0")
		for range 5 {
			h.Await(sender.OK(writeSent, draft("t")).Text("id"), "succeeded")
		}
		page := sender.OK("GET /v1/inbox/sent", nil)
		assert.Len(t, page.List("items"), 4, "the page ends early")
		assert.Len(t, page.List("items.0.recipients"), 500)
		assert.Len(t, sender.All("GET /v1/inbox/sent?limit=20"), 5)

		h.OK("PUT /v1/recipients/one-more", object{"station": "88", "role": "member"})
		sender.Refused(422, "too_many", writeSent, draft("t"))
	})
}

func TestColleaguesMessagesGoWithTheirNotifications(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.team()
		h.user("main").OK(writeSent, draft("old", "desk"))
		h.clock.Add(91 * wholeDay)
		h.tables().onlyKeeps()
		assert.Empty(t, h.signedIn("main").All(listSent))
		assert.Equal(t, []string{"old"}, titles(h.signedIn("desk"), ""))
	}, defaultRetention)
}
