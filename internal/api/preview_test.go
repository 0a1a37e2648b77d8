package api_test

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

const previewSend = send + "/preview"

func TestPreviewCountsWhatTheSendDoes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		testbed.Provide(h.Actor, "push", jpushsim.Start())
		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "main", "station": 88, "role": "main", "phone": phone(1)},
			{"id": "member", "station": 88, "role": "member"},
			{"id": "left", "station": 88, "role": "member", "active": false},
			{"id": "customer", "station": 88, "phone": phone(3)},
		}})
		// With the larger audience, the station comes a chunk after its main account.
		for _, strangers := range []int{1, 1030} {
			request := object{
				"to": object{
					"recipients": append(testbed.IDs("z", strangers), "main", "main", "customer", "left"),
					"stations":   []int{88, 99}, "phones": []string{phone(1), phone(9)},
				},
				"title": "t", "channels": []string{"inbox", "sms", "jpush"}, "options": sms.Options("sms", "t"),
			}
			stored := len(h.All("GET /v1/notifications?limit=1"))
			preview := h.other.OK(previewSend, request)
			assert.Len(t, h.All("GET /v1/notifications?limit=1"), stored)
			assert.Equal(t, strangers+3, preview.Number("recipients.count"))
			assert.Equal(t, strangers, preview.Number("recipients.unknown"))
			assert.Len(t, preview.At("recipients.unknown_ids"), min(strangers, 100))
			assert.Equal(t, object{"count": 2.0, "unknown": 1.0, "unknown_ids": []any{"99"}}, preview.At("stations"))

			foreseen, happened := map[string]int{}, map[string]int{}
			for _, c := range preview.List("channels") {
				foreseen[c.Text("channel")+" "] = c.Number("messages")
				for reason := range c.At("skipped").(object) {
					foreseen[c.Text("channel")+" "+reason] = c.Number("skipped." + reason)
				}
			}
			id := h.OK(send, request).Text("id")
			h.Await(id, "succeeded")
			for _, target := range h.Targets("notification=" + id) {
				happened[target.Text("channel")+" "+target.Text("reason")]++
			}
			assert.Equal(t, happened, foreseen)
			assert.Equal(t, 3, foreseen["sms "])
		}
	})
}

func TestPreviewShowsWhatARecipientGets(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/recipients/a", object{"name": "前台"})
		h.OK("PUT /v1/recipients/b", object{"name": "<desk>", "locale": "en"})
		h.OK("PUT /v1/templates/hello", object{
			"title": "{{ recipient.name }}，你好", "body": "**{{ n }}** {{ recipient.name }}", "format": "markdown",
			"locales": object{"en": object{"title": "Hello {{ recipient.name }}"}},
		})
		request := object{"to": recipients("a", "b", "c"), "template": "hello", "data": object{"n": 7}}
		h.OK(send, request)
		for query, recipient := range map[string]string{"": "a", "?recipient=b": "b", "?recipient=nobody": "a"} {
			sample, item := h.OK(previewSend+query, request), h.user(recipient).OK("GET /v1/inbox", nil)
			assert.Equal(t, recipient, sample.Text("channels.0.sample.recipient"))
			assert.Equal(t, item.Text("items.0.title"), sample.Text("channels.0.sample.message.title"))
			assert.Equal(t, item.Text("items.0.body"), sample.Text("channels.0.sample.message.html"))
		}
		nameless := h.OK(previewSend+"?recipient=c", request)
		assert.Equal(t, h.Targets("recipient=c")[0].Text("reason"), nameless.Text("channels.0.sample.reason"))
		assert.Contains(t, nameless.Text("channels.0.sample.detail"), "recipient.name")

		inline := h.OK(previewSend, object{"to": recipients("a"), "body": "<b>x</b><script>1</script>", "format": "html"})
		assert.Equal(t, "<b>x</b>", inline.Text("channels.0.sample.message.html"))
	})
}

func TestPreviewRefusesWhatASendDoesAndNeedsTheDirectory(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/templates/order", object{"title": "{{ order_no }}"})
		for _, request := range []object{
			{"title": "t"},
			{"to": recipients("1")},
			{"to": recipients("1"), "template": "order"},
			{"to": recipients("1"), "title": "t", "channels": []string{"sms"}},
			{"to": recipients("1"), "title": "t", "expires_at": h.in(-time.Hour)},
		} {
			refusal := h.Do(previewSend, request)
			assert.Equal(t, 422, refusal.Status)
			assert.JSONEq(t, string(h.Do(send, request).Body), string(refusal.Body))
		}
		request := object{"to": recipients("1"), "title": "t"}
		h.application("a", "send").Refused(403, "missing_scope", previewSend, request)
		h.application("a", "directory", "ops").Refused(403, "missing_scope", previewSend, request)
		h.application("a", "send", "directory").OK(previewSend, request)
	})
}

func TestNotificationsAreListed(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		testbed.Provide(h.Actor, "hook", webhooksim.Start())
		orders, crm, ops := h.application("orders"), h.application("crm"), h.application("ops", "ops")
		first := orders.Send("1", "first", "business_key", "PO-7")
		h.clock.Add(time.Hour)
		hook := crm.Send("1", "hook", "channels", []string{"webhook"}, "business_key", "PO-7")
		secret := orders.Send("1", "code", "sensitive", true)
		h.Await(hook, "succeeded")

		all := ops.All("GET /v1/notifications?limit=2")
		assert.Equal(t, []string{"orders", "crm", "orders"}, all.Texts("application"))
		assert.Equal(t, []string{"", "hook", "first"}, all.Texts("title"))
		assert.Equal(t, ops.OK("GET /v1/notifications/"+hook, nil).At("counts"), all[1].At("counts"))

		between := url.QueryEscape(h.in(-time.Minute).Format(time.RFC3339))
		for query, want := range map[string][]string{
			"": {secret, hook, first}, "application=orders": {secret, first}, "application=none": {}, "business_key=PO-7": {hook, first},
			"business_key=PO-7&application=crm": {hook}, "from=" + between: {secret, hook}, "to=" + between: {first},
		} {
			assert.ElementsMatch(t, want, ops.All("GET /v1/notifications?limit=1&"+query).Texts("id"), query)
			own := slices.DeleteFunc(want, func(id string) bool { return id == hook })
			assert.ElementsMatch(t, own, orders.All("GET /v1/notifications?limit=1&"+query).Texts("id"), query)
		}
	})
}

func TestTheServersOwnNotificationsAreNamed(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		orders, receiver := h.application("orders"), webhooksim.Start()
		testbed.Provide(h.Actor, "status", receiver, "status_of", "orders")
		orders.OK("PUT /v1/status-webhook", object{"provider": "status"})
		orders.Send("1", "t")
		const events = "GET /v1/notifications?application=notifyhub-status"
		assert.Equal(t, []string{"notifyhub-status"}, h.All(events).Texts("application"))
		assert.Empty(t, orders.All(events))
		h.Refused(422, "invalid_value", "POST /v1/api-keys", object{"application": "notifyhub-status"})
	})
}
