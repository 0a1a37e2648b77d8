package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

const send = "POST /v1/notifications"

func TestSendIsInTheInboxWhenAnswered(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		response := h.Do(send, `{"to":{"recipients":[1001,"1001","1002"],"phones":[],"emails":[]},"title":"采购单已关闭 🚗 {{ x }}",
			"body":"a < b; 'c' \\ ?","url":"/orders/PO-7?at=9:00","topic":"order","source":"purchase","from":-1,"level":"important",
			"business_key":"PO-7","data":{"z":12345678901234567890123,"a":1.10}}`)
		require.Equal(t, http.StatusAccepted, response.Status, string(response.Body))
		require.Empty(t, response.Header.Get("Idempotent-Replayed"))

		listed := h.user("1001").Do("GET /v1/inbox", nil)
		assert.Equal(t, "no-store", listed.Header.Get("Cache-Control"))
		assert.Contains(t, string(listed.Body), `"data":{"z":12345678901234567890123,"a":1.10}`)
		items := testbed.Parse(listed.Body).List("items")
		require.Len(t, items, 1, "named twice, told once")
		for field, want := range (object{
			"title": "采购单已关闭 🚗 {{ x }}", "body": `a < b; 'c' \ ?`, "format": "text", "url": "/orders/PO-7?at=9:00",
			"topic": "order", "source": "purchase", "from": "-1", "level": "important", "business_key": "PO-7", "read_at": nil,
		}) {
			assert.Equal(t, want, items[0].At(field), field)
		}

		notification := h.other.OK("GET /v1/notifications/"+testbed.Parse(response.Body).Text("id"), nil)
		assert.Equal(t, "succeeded", notification.Text("status"))
		assert.Equal(t, 2, notification.Number("counts.succeeded"))
		assert.Equal(t, 1, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM inbox_content"), "content is stored once")
		assert.Equal(t, []string{"created", "succeeded"}, h.OK("GET /v1/totals", nil).List("items").Texts("outcome"))
		assert.InDelta(t, 2, h.Metric(`notifyhub_targets_total{channel="inbox",outcome="succeeded"}`), 0)
	})
}

func TestIDsAndKeysAreComparedExactly(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		ids := []string{"a", "A", "a ", "á", "😀", "😁", "1", "01", "a/b+c%", "x'; --"}
		for _, id := range ids {
			h.Send(id, "for "+id, "idempotency_key", id)
			h.OK("PUT /v1/recipients/"+url.PathEscape(id), object{"name": id})
		}
		for _, id := range ids {
			assert.Equal(t, []string{"for " + id}, titles(h.user(id), ""))
			assert.Equal(t, id, h.OK("GET /v1/recipients/"+url.PathEscape(id), nil).Text("name"))
		}
	})
}

func TestIdempotency(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		expires := h.in(time.Hour).Format(time.RFC3339)
		request := `{"to":{"recipients":["1","2"]},"title":"t","data":{"a":1,"b":"é"},"expires_at":"` + expires + `"}`
		id := h.OK(send, request, "Idempotency-Key", "k").Text("id")
		replays := func(body string) {
			t.Helper()
			response := h.other.Do(send, body, "Idempotency-Key", "k")
			assert.Equal(t, http.StatusAccepted, response.Status)
			assert.Equal(t, "true", response.Header.Get("Idempotent-Replayed"))
			assert.Equal(t, id, testbed.Parse(response.Body).Text("id"))
		}
		replays(`{"expires_at":"` + expires + `", "data":{"b":"\u00e9","a":1}, "level":"normal", "title":"t", "to":{"recipients":[2,1]}}`)
		h.Refused(422, "idempotency_conflict", send, strings.Replace(request, `"a":1`, `"a":2`, 1), "Idempotency-Key", "k")
		assert.Equal(t, 1, h.user("1").Unread())
		assert.NotEqual(t, id, h.application("crm").OK(send, request, "Idempotency-Key", "k").Text("id"), "keys are per application")

		h.clock.Add(31 * 24 * time.Hour)
		replays(request) // although it could no longer be sent
		h.Refused(422, "out_of_range", send, request, "Idempotency-Key", "new")
	})
}

func TestRacingSendsMakeOneTaskPerKey(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const keys, racers = 12, 6
		ids := make([]string, keys*racers)
		var group sync.WaitGroup
		for i := range ids {
			group.Go(func() {
				var receipt struct{ ID string }
				node, key := []testbed.Actor{h.Actor, h.other}[i/keys%2], fmt.Sprint("key-", i%keys)
				assert.NoError(t, node.Call(send, object{"to": recipients("1"), "title": key}, &receipt, "Idempotency-Key", key))
				ids[i] = receipt.ID
			})
		}
		group.Wait()
		for i, id := range ids {
			assert.Equal(t, ids[i%keys], id)
		}
		assert.ElementsMatch(t, testbed.IDs("key-", keys), titles(h.user("1"), ""))
	})
}

func TestBatchHasAResultPerItem(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		item := func(title, key string) object {
			return object{"to": recipients("1"), "title": title, "idempotency_key": key}
		}
		batch := object{"items": []any{
			item("a", "1"), object{"to": recipients("1"), "titel": "x"}, item("a", "1"), item("b", "1"), object{"title": "x"}, 7, item("c", ""),
		}}
		reply := h.OK(send+"/batch", batch, "Idempotency-Key", "whole")
		results := reply.List("items")
		assert.Equal(t, []string{"", "unknown_field", "", "idempotency_conflict", "empty_audience", "wrong_type", ""}, results.Texts("error.code"))
		assert.Equal(t, 4, reply.Number("refused"))
		assert.Equal(t, results[0].Text("id"), results[2].Text("id"))
		assert.Equal(t, true, results[2].At("replayed"))

		again := h.other.OK(send+"/batch", batch, "Idempotency-Key", "whole")
		assert.Equal(t, results.Texts("id"), again.List("items").Texts("id"))
		assert.Equal(t, []string{"c", "a"}, titles(h.user("1"), ""))
	})
}

func TestSendThatTheDatabaseRefusesSparesItsNeighbours(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		body := "BEGIN SELECT RAISE(ABORT, 'poison') WHERE NEW.topic = 'poison'; END"
		if h.store.MySQL != nil {
			body = "IF NEW.topic = 'poison' THEN SIGNAL SQLSTATE '45000'; END IF"
		}
		_, err := h.store.SQL(t).ExecContext(t.Context(), "CREATE TRIGGER poison BEFORE INSERT ON inbox_item FOR EACH ROW "+body)
		require.NoError(t, err)
		var items []object
		for _, topic := range []string{"a", "poison", "b", "c"} {
			items = append(items, object{"to": recipients("1"), "title": topic, "topic": topic})
		}
		assert.Equal(t, []string{"", "internal", "", ""}, h.OK(send+"/batch", object{"items": items}).List("items").Texts("error.code"))
		assert.Equal(t, []string{"c", "b", "a"}, titles(h.user("1"), ""))
		assert.Equal(t, 3, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM notification_task"))
	})
}

func TestAudiencesAroundEachBoundaryArriveOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		db := h.store.SQL(t)
		h.OK("PUT /v1/recipients/u7", object{"active": false})
		for _, size := range []int{100, 101, 1024, 1025} {
			audience, topic := testbed.IDs("u", size), fmt.Sprint(size)
			receipt := h.OK(send, object{"to": recipients(append(audience, "u3")...), "title": "t", "topic": topic})
			assert.Equal(t, size <= 100, receipt.Text("status") == "succeeded")
			notification := h.other.Await(receipt.Text("id"), "succeeded")
			assert.Equal(t, size-1, notification.Number("counts.succeeded"))
			assert.Equal(t, 1, notification.Number("counts.skipped"))
			assert.Equal(t, size-1, testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_item WHERE topic = ?", topic))
			targets := h.All("GET /v1/targets?limit=200&notification=" + receipt.Text("id")).Texts("recipient")
			assert.Equal(t, slices.Sorted(slices.Values(audience)), slices.Sorted(slices.Values(targets)))
		}
		assert.Equal(t, 4, h.user("u3").Unread())
		assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_audience"))
	})
}

func TestTargetFilters(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/recipients/gone", object{"active": false})
		first := h.Send("1", "t", "topic", "order", "business_key", "PO-7")
		h.clock.Add(time.Hour)
		between := url.QueryEscape(h.in(-time.Minute).In(time.FixedZone("", 8*3600)).Format(time.RFC3339))
		second := h.Send("gone", "t")
		third := h.Send("", "t", "to", stations("1"))
		assert.Equal(t, "skipped", h.OK("GET /v1/notifications/"+third, nil).Text("status"))

		for query, want := range map[string][]string{
			"": {third, second, first}, "notification=" + second: {second}, "status=succeeded": {first}, "status=skipped": {third, second},
			"status=failed": {}, "channel=inbox": {third, second, first}, "channel=sms": {}, "recipient=1": {first}, "station=1": {third},
			"business_key=PO-7": {first}, "topic=order": {first}, "reason=inactive": {second}, "reason=no_main_account": {third},
			"provider=x": {}, "from=" + between: {third, second}, "to=" + between: {first},
		} {
			assert.Equal(t, want, h.All("GET /v1/targets?limit=1&"+query).Texts("notification"), query)
		}
		target := h.OK("GET /v1/targets?recipient=1", nil)
		assert.Equal(t, 1, target.Number("items.0.attempts"))
		assert.Equal(t, newest(h.user("1")), "/v1/inbox/"+target.Text("items.0.item"))
		assert.Contains(t, target.At("items.0"), "superseded_by")
	})
}

func TestTargetsAreFoundBehindManyTasksThatDoNotMatch(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		wanted := h.Send("1", "t", "business_key", "PO-7")
		others := object{"to": recipients("2"), "title": "t", "business_key": "PO-7"}
		h.OK(send+"/batch", object{"items": slices.Repeat([]object{others}, 600)})
		assert.Equal(t, []string{wanted}, h.All("GET /v1/targets?business_key=PO-7&recipient=1").Texts("notification"))
		assert.Len(t, slices.Compact(h.All("GET /v1/targets?limit=200").Texts("id")), 601)
	})
}

func TestScheduledSendsWaitAndCanBeCanceled(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for _, size := range []int{2, 150} {
			prefix := fmt.Sprint(size, "-")
			schedule := func(title string, more ...any) string {
				return h.Send("", title, append(more, "to", recipients(testbed.IDs(prefix, size)...), "send_at", h.in(time.Hour))...)
			}
			canceled, kept, late := schedule("canceled"), schedule("kept"), schedule("late", "expires_at", h.in(90*time.Minute))
			assert.Equal(t, size, h.Await(kept, "scheduled").Number("counts.pending"))
			for range 2 {
				result := h.other.OK("POST /v1/notifications/"+canceled+"/cancel", nil)
				assert.Equal(t, []int{size, 0}, []int{result.Number("stopped"), result.Number("gone")})
			}
			assert.Len(t, h.All("GET /v1/targets?limit=200&status=canceled&notification="+canceled), size)
			h.Send(prefix+"1", "now")
			assert.Equal(t, []string{"now"}, titles(h.user(prefix+"1"), ""))

			h.clock.Add(2 * time.Hour)
			assert.Equal(t, size, h.Await(kept, "succeeded").Number("counts.succeeded"))
			assert.Equal(t, size, h.Await(late, "failed").Number("counts.failed"))
			assert.Equal(t, "expired", h.OK("GET /v1/targets?notification="+late, nil).Text("items.0.reason"))
			assert.Equal(t, size, h.Await(canceled, "canceled").Number("counts.canceled"))
			assert.Equal(t, []string{"kept", "now"}, titles(h.user(prefix+"1"), ""))

			assert.Equal(t, []string{"succeeded", "failed", "succeeded", "canceled"}, h.All("GET /v1/targets?limit=1&recipient="+prefix+"1").Texts("status"))

			result := h.OK("POST /v1/notifications/"+kept+"/cancel", nil)
			assert.Equal(t, []any{0, size, "succeeded"}, []any{result.Number("stopped"), result.Number("gone"), result.Text("status")})
			h.OK("POST /v1/notifications/"+kept+"/recall", nil)
			assert.Equal(t, 1, h.user(prefix+"1").Unread())
		}
	})
}

func TestRecallSaysWhoHadRead(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		h.warm()
		h.Send("unread", "stays")
		id := h.Send("", "wrong", "to", object{"recipients": []string{"unread", "read", "undone", "deleted"}, "stations": []string{"88"}})
		for recipient, routes := range map[string][]string{
			"read": {"POST %s/read"}, "member": {"POST %s/read"}, "undone": {"POST %s/read", "POST %s/unread"}, "deleted": {"POST %s/read", "DELETE %s"},
		} {
			item := newest(h.user(recipient))
			for _, route := range routes {
				h.user(recipient).OK(fmt.Sprintf(route, item), nil)
			}
		}
		item := newest(h.user("unread"))
		require.Equal(t, 2, h.user("unread").Unread())

		recall := h.OK("POST /v1/notifications/"+id+"/recall", nil)
		assert.Equal(t, []int{0, 5, 4}, []int{recall.Number("stopped"), recall.Number("gone"), recall.Number("read")})
		readers := []string{"read", "member", "undone", "deleted"}
		assert.ElementsMatch(t, readers, recall.List("readers").Texts("recipient"))
		assert.ElementsMatch(t, readers, h.All("GET /v1/notifications/"+id+"/readers?limit=3").Texts("recipient"))
		assert.Equal(t, 1, h.user("unread").Unread())
		assert.Empty(t, titles(h.user("main"), ""))
		h.user("unread").Refused(404, "not_found", "POST "+item+"/unread", nil)
		assert.NotEmpty(t, h.OK("GET /v1/notifications/"+id, nil).Text("recalled_at"))
	})
}

func TestRecallDuringFanOutLeavesNothing(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const size = 4000
		id := h.Send("", "t", "to", recipients(testbed.IDs("u", size)...))
		testbed.Until(t, "the fan-out has begun", func() bool { return h.OK("GET /v1/notifications/"+id, nil).Number("counts.succeeded") > 0 })
		recall := h.other.OK("POST /v1/notifications/"+id+"/recall", nil)
		assert.Equal(t, size, recall.Number("stopped")+recall.Number("gone"))
		db := h.store.SQL(t)
		assert.Equal(t, recall.Number("gone"), testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_item"))
		assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM inbox_item WHERE state <> 4"))
		assert.Equal(t, size, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_target"))
		assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM job"))
	})
}

func TestSensitiveTextIsShownToItsRecipientOnly(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		id := h.Send("1", "code-48211", "body", "code-48211", "data", object{"c": "code-48211"}, "sensitive", true, "idempotency_key", "k")
		assert.Equal(t, []string{"code-48211"}, titles(h.user("1"), ""))
		assert.NotContains(t, string(h.Do("GET /v1/notifications/"+id, nil).Body), "code-48211")
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), `SELECT COUNT(*) FROM inbox_content, notification_task
			WHERE content LIKE '%code-48211%' OR search LIKE '%code-48211%' OR message LIKE '%code-48211%'`))
	})
}
