package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestListPagesAcrossPrivateAndSharedItems(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		var want []string
		for i := range 11 {
			to := []object{recipients("member"), stations("88"), stations("88")}[i%3]
			h.Send("", fmt.Sprint(i), "to", to)
			want = append([]string{fmt.Sprint(i)}, want...)
		}
		user := h.user("member")
		first := user.OK("GET /v1/inbox?limit=4", nil)
		h.Send("member", "arrives between pages")
		second := user.OK("GET /v1/inbox?limit=7&cursor="+first.Text("next_cursor"), nil)
		assert.Equal(t, want, append(first.List("items"), second.List("items")...).Texts("title"))
		assert.Empty(t, second.Text("next_cursor"))
		assert.Equal(t, []any{}, first.At("pinned"))
		assert.Nil(t, second.At("pinned"))
	})
}

func TestFiltersAndSearch(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		user := h.user("1")
		h.Send("1", "采购单 ＰＯ-7 Ärger", "topic", "order")
		user.OK("POST "+newest(user)+"/read", nil)
		h.Send("1", `100% a_b \`, "topic", "Order", "level", "important")
		h.Send("1", "popup", "level", "popup", "body", "po-7")
		for query, want := range map[string]int{
			"status=unread": 2, "status=read": 1, "status=archived": 0, "status=all": 3, "topic=order": 1, "topic=order&status=unread": 0,
			"level=important": 1, "level=normal": 1, "q=po-7": 1, "q=%25": 1, "q=_": 1, "q=%5C": 1, "q=a%25b": 0,
			"q=" + url.QueryEscape("采购"): 1, "q=" + url.QueryEscape("ärger"): 1, "q=arger": 0,
		} {
			assert.Len(t, titles(user, query), want, query)
		}
		assert.Equal(t, []string{"popup"}, user.All("GET /v1/inbox/popups?limit=5").Texts("title"))
		user.OK("POST "+newest(user)+"/read", nil)
		assert.Empty(t, user.All("GET /v1/inbox/popups?limit=5"))
	})
}

func TestPinsAndExpiry(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		h.warm()
		user := h.user("member")
		for i := range 4 {
			h.Send("member", fmt.Sprint("pin ", i), "pinned_until", h.in(time.Duration(4-i)*time.Hour))
		}
		h.Send("", "shared pin", "to", stations("88"), "pinned_until", h.in(time.Hour), "topic", "news")
		h.Send("member", "brief", "expires_at", h.in(25*time.Second), "topic", "news")
		brief := newest(user)
		pinned := func(query string) []string {
			return user.OK("GET /v1/inbox?limit=1&"+query, nil).List("pinned").Texts("title")
		}
		assert.Equal(t, []string{"shared pin", "pin 3", "pin 2"}, pinned(""))
		assert.Equal(t, []string{"shared pin"}, pinned("topic=news"))

		assert.Equal(t, 6, user.Unread())
		h.clock.Add(25 * time.Second) // less than a cached count lives
		assert.Equal(t, 5, user.Unread())
		user.Refused(404, "not_found", "GET "+brief, nil)
		h.clock.Add(150 * time.Minute)
		assert.Equal(t, []string{"pin 1", "pin 0"}, pinned(""))
	})
}

func TestEveryChangeKeepsCountAndListTogether(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.warm()
		h.Send("", "first", "to", recipients("1", "2"), "topic", "a")
		writer, reader := h.User("1"), h.user("1")
		item := newest(reader)
		for _, step := range []struct {
			route            string
			unread, archived int
		}{
			{"GET %s", 1, 0},
			{"POST %s/read", 0, 0},
			{"POST %s/read", 0, 0},
			{"POST %s/unread", 1, 0},
			{"POST %s/archive", 0, 1},
			{"POST %s/unarchive", 1, 0},
			{"POST %s/archive", 0, 1},
			{"POST %s/read", 0, 1},
			{"POST %s/unarchive", 0, 0},
			{"POST %s/unread", 1, 0},
			{"DELETE %s", 0, 0},
		} {
			writer.OK(fmt.Sprintf(step.route, item), nil)
			assert.Equal(t, step.unread, reader.Unread(), step.route)
			assert.Len(t, titles(reader, "status=archived"), step.archived, step.route)
			assert.Equal(t, 1, h.user("2").Unread(), "another recipient's item is its own")
		}
		writer.Refused(404, "not_found", "DELETE "+item, nil)
	})
}

func TestReadAllStopsAtWhatWasListed(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.warm()
		items := make([]object, 1000)
		for i := range items {
			items[i] = object{"to": recipients("1"), "title": "old"}
		}
		h.OK(send+"/batch", object{"items": items})
		h.Send("1", "listed", "topic", "a")
		h.Send("1", "listed last")
		user := h.user("1")
		upTo := user.OK("GET /v1/inbox", nil).Text("items.0.id")
		h.Send("1", "arrived after")

		assert.Equal(t, 1, user.OK("POST /v1/inbox/read-all", object{"up_to": upTo, "topic": "a"}).Number("changed"))
		assert.Equal(t, 1002, user.OK("GET /v1/inbox/unread", nil).Number("count"))
		assert.Equal(t, 1001, user.OK("POST /v1/inbox/read-all", object{"up_to": upTo}).Number("changed"))
		assert.Equal(t, []string{"arrived after"}, titles(user, "status=unread"))
		assert.Equal(t, 1, user.Unread())
		assert.Equal(t, 1003, h.User("1").OK("POST /v1/inbox/delete-all", nil).Number("changed"))
		assert.Zero(t, user.Unread())
	})
}

func TestStationsShareOneItem(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		h.warm()
		main, member := h.user("main"), h.user("member")
		h.Send("main", "private")
		private := newest(main)
		h.Send("", "shared", "to", stations("88"))
		shared := newest(member)
		assert.Equal(t, []int{2, 1, 0, 0}, []int{main.Unread(), member.Unread(), h.user("customer").Unread(), h.user("88").Unread()})
		for _, route := range []string{"GET %s", "POST %s/read", "POST %s/unread", "POST %s/archive", "POST %s/unarchive", "DELETE %s"} {
			member.Refused(404, "not_found", fmt.Sprintf(route, private), nil)
			h.user("customer").Refused(404, "not_found", fmt.Sprintf(route, shared), nil)
		}

		member.OK("POST "+shared+"/read", nil)
		assert.Equal(t, 1, main.Unread())
		assert.Equal(t, "member", main.OK("POST "+shared+"/read", nil).Text("read_by"), "the first reader stays")
		member.Refused(403, "main_account_only", "DELETE "+shared, nil)
		assert.Zero(t, member.OK("POST /v1/inbox/delete-all", nil).Number("changed"))
		member.OK("POST "+shared+"/archive", nil)
		assert.Equal(t, "member", main.OK("GET "+shared, nil).Text("archived_by"))
		main.OK("DELETE "+shared, nil)
		assert.Empty(t, titles(member, "status=archived"))
	})
}

func TestMovingOrDeactivatingEndsAccessAtOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		h.warm()
		h.Send("", "before", "to", stations("88"))
		member := h.user("member")
		tab := member.Open()
		tab.Count(1)

		h.OK("PUT /v1/recipients/member", object{"station": "99", "role": "main"})
		assert.Zero(t, member.Unread())
		h.Send("", "old station", "to", stations("88"))
		h.Send("", "new station", "to", stations("99"))
		tab.Item("new station")

		h.OK("PUT /v1/recipients/member", object{"station": "99", "role": "main", "active": false})
		member.Refused(403, "recipient_inactive", "GET /v1/inbox", nil)
		member.Refused(403, "recipient_inactive", "GET /v1/inbox/stream", nil)
		assert.Equal(t, "recipient_inactive", tab.Expect("end").Text("code"))
		h.Await(h.Send("", "nobody left", "to", stations("99")), "skipped")
	})
}

func TestMarkupIsSanitised(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const hostile = `<script>alert(1)</script><img src=x onerror=alert(1)><a href="javascript:alert(1)">a</a>` +
			`<iframe src="/x"></iframe><p style="position:fixed;color:red" onclick="alert(1)">p</p>`
		endless := `<u style="text-decoration:` + strings.Repeat(" none", 60) + ` x">u</u>`
		for format, keeps := range map[string]string{"html": "**b**", "markdown": "<strong>b</strong>"} {
			h.Send(format, "<b>title</b>", "format", format, "body", "**b**\n\n"+hostile+endless)
			item := h.user(format).OK("GET "+newest(h.user(format)), nil)
			assert.Equal(t, []string{"html", "<b>title</b>"}, []string{item.Text("format"), item.Text("title")})
			assert.Contains(t, item.Text("body"), keeps)
			assert.Contains(t, item.Text("body"), "color: red")
			assert.NotRegexp(t, `(?i)script|alert|iframe|fixed`, item.Text("body"))
		}
		h.Send("link", "t", "format", "markdown", "body", "[a](javascript:alert(1)) [b](https://example.com/)")
		body := h.user("link").OK("GET /v1/inbox", nil).Text("items.0.body")
		assert.NotContains(t, body, "javascript")
		assert.Contains(t, body, `href="https://example.com/"`)
	})
}

func TestWrongCountIsRecountedAndSampled(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		user, db := h.user("1"), h.store.SQL(t)
		count := func() int { return user.OK("GET /v1/inbox/unread", nil).Number("count") }
		// Changing the database behind the server's back is what a crash between
		// commit and invalidation does. It is repeated until the cache held the count.
		spoil := func() bool {
			h.warm()
			h.Send("1", "t")
			before := count()
			_, err := db.ExecContext(t.Context(), "UPDATE inbox_item SET state = 1, read_at = 1")
			require.NoError(t, err)
			return before > 0 && count() > 0
		}
		testbed.Until(t, "a recount finds a wrong count", func() bool {
			if !spoil() {
				return false
			}
			recount := h.OK("POST /v1/recipients/1/recount", nil)
			assert.Zero(t, recount.Number("count"))
			assert.Zero(t, user.Unread())
			return recount.Number("previous") == 1
		})

		drift := h.other.Metric("notifyhub_unread_drift_total")
		testbed.Until(t, "sampling finds one", func() bool {
			if count() == 0 {
				spoil()
			}
			return h.other.Metric("notifyhub_unread_drift_total") > drift
		})
	})
}

// A large inbox is counted in two parts, of which the older is kept across sends.
func TestLargeInboxCountsExactly(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		items := make([]object, 1000)
		for i := range items {
			items[i] = object{"to": recipients("1"), "title": "t", "topic": []string{"a", "b", ""}[i%3]}
		}
		h.OK("POST /v1/notifications/batch", object{"items": items})
		h.OK("POST /v1/notifications/batch", object{"items": items})
		recalled := h.Send("1", "recalled")
		h.Send("1", "expires", "expires_at", h.in(20*time.Second))
		h.warm()
		user, want := h.user("1"), 2002
		check := func(change int) {
			t.Helper()
			// The send leaves the older part cached for the next change to deal with.
			for _, want = range []int{want + change, want + change + 1} {
				require.Equal(t, want, user.OK("GET /v1/inbox/unread", nil).Number("count"))
				h.clock.Add(time.Second)
				h.Send("1", "new", "topic", "c")
			}
			want++
			require.Equal(t, want, user.OK("GET /v1/inbox/unread", nil).Number("count"))
		}
		check(0)
		h.OK("POST /v1/notifications/"+recalled+"/recall", nil)
		check(-1)
		user.OK("POST /v1/inbox/"+user.OK("GET /v1/inbox?topic=a", nil).Text("items.0.id")+"/read", nil)
		check(-1)
		h.clock.Add(20 * time.Second)
		check(-1)
		assert.Equal(t, want, user.Unread())
	})
}
