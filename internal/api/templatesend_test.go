package api_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/gatewaysim"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// fill sends a template.
func (h *hub) fill(key string, to, data object, more ...any) string {
	h.T.Helper()
	return h.Send("", "", append([]any{"to", to, "template", key, "data", data}, more...)...)
}

func TestTemplateValuesAreEscapedForTheirDestination(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, mail := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "mail", smtpsim.Start())
		hook, gateway := testbed.Provide(h.Actor, "hook", webhooksim.Start()), testbed.Provide(h.Actor, "gateway", gatewaysim.Start())
		h.OK("PUT /v1/recipients/1", object{"phone": phone(1), "email": mail.Address(1)})
		h.other.OK("PUT /v1/templates/shop", object{
			"title": "{{ shop }}", "body": "<p>{{ shop }}</p>", "format": "html", "url": "/shops?name={{ shop }}",
			"options":  testbed.Options("{{ shop }}", sims{"sms": sms}),
			"channels": object{"webhook": object{"body": "{{ note }}", "format": "text"}},
		})
		const shop, note = "D'Arcy & Sons", "12\" rim\nC:\\parts"
		h.Await(h.fill("shop", recipients("1"), object{"shop": shop, "note": note}, "channels", channels("inbox", "sms", "email", "webhook"),
			"options", object{"sms": object{"provider": "sms"}}), "succeeded")

		assert.Equal(t, []string{shop}, texts(sms))
		letter, err := smtpsim.Parse(mail.Messages()[0].Raw)
		require.NoError(t, err)
		assert.Equal(t, shop, letter.Subject)
		assert.Contains(t, letter.HTML, "<p>D&#39;Arcy &amp; Sons</p>")
		assert.Equal(t, note, testbed.Parse([]byte(hook.Messages()[0].Raw)).Text("body"))
		item := h.user("1").OK("GET "+newest(h.user("1")), nil)
		assert.Equal(t, []string{shop, "<p>D&#39;Arcy &amp; Sons</p>"}, []string{item.Text("title"), item.Text("body")})
		link, err := url.Parse(item.Text("url"))
		require.NoError(t, err)
		assert.Equal(t, url.Values{"name": {shop}}, link.Query())

		// A scenario code is a key, and a gateway's own JSON stays valid.
		h.OK("PUT /v1/templates/435", object{"options": gateway.Options("gateway", "{{ note }}")})
		h.Await(h.fill("435", recipients("1"), object{"note": note}, "channels", channels("sms"), "options", object{"sms": object{"provider": "gateway"}}), "succeeded")
		assert.Equal(t, []string{note}, texts(gateway))
	})
}

func TestNotificationKeepsTheVersionItWasAcceptedWith(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		h.OK("PUT /v1/templates/k", object{"title": "one {{ no }} {{ recipient.id }}"})
		request := object{"to": recipients("1"), "template": "k", "data": object{"no": 7}, "channels": channels("inbox", "webhook"), "send_at": h.in(time.Hour)}
		id := h.OK("POST /v1/notifications", request, "Idempotency-Key", "key").Text("id")

		h.other.OK("PUT /v1/templates/k", object{"title": "two {{ other }}"})
		assert.Equal(t, "data.other", h.Refused(422, "missing_variable", "POST /v1/notifications", request).Text("field"))
		assert.Equal(t, id, h.OK("POST /v1/notifications", request, "Idempotency-Key", "key").Text("id"), "a retry must not look unsent")
		h.fill("k", recipients("1"), object{"other": "x"})
		h.OK("DELETE /v1/templates/k", nil)
		h.other.Refused(422, "no_template", "POST /v1/notifications", request)

		h.clock.Add(time.Hour)
		assert.Equal(t, 1, h.Await(id, "succeeded").Number("template_version"))
		assert.Equal(t, []string{"one 7 1", "two x"}, titles(h.user("1"), ""))
		assert.Equal(t, "one 7 1", testbed.Parse([]byte(hook.Messages()[0].Raw)).Text("title"))
		h.Send("1", "inline {{ no }}", "data", object{"no": 7})
		assert.Equal(t, "inline {{ no }}", titles(h.user("1"), "")[0])
		assert.Len(t, h.Targets("template=k"), 3)
		assert.Len(t, h.Targets("template=k&recipient=1"), 3)
	})
}

func TestEachRecipientGetsTheirOwnText(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/stations/88", object{"name": "东站"})
		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "zh", "name": "甲", "phone": phone(1), "station": 88, "role": "main"},
			{"id": "en", "name": "B", "phone": phone(2), "locale": "en-GB"},
			{"id": "nameless", "phone": phone(3)},
		}})
		h.OK("PUT /v1/templates/k", object{
			"title": "{{ recipient.name }}，您好", "options": sms.Options("sms", "{{ recipient.name }}：{{ no }}"),
			"locales": object{"en": object{"title": "Hello {{ recipient.name }}"}},
		})
		id := h.fill("k", object{"recipients": []string{"zh", "en", "nameless"}, "stations": []int{88}}, object{"no": "PO-7"}, "channels", channels("inbox", "sms"))
		assert.ElementsMatch(t, []string{"甲，您好", "东站，您好"}, titles(h.user("zh"), ""))
		assert.Equal(t, []string{"Hello B"}, titles(h.user("en"), ""))
		h.results(id, "inbox zh succeeded", "inbox en succeeded", "inbox succeeded", "inbox nameless failed missing_variable",
			"sms zh succeeded", "sms en succeeded", "sms nameless failed missing_variable")
		for _, target := range h.Targets("open=true") {
			assert.Contains(t, h.OK("GET /v1/targets/"+target.Text("id"), nil).Text("history.0.message"), "recipient.name")
		}
		assert.Equal(t, object{"missing_variable": 2.0}, h.replay(object{"template": "k"}).At("left_out"))

		h.OK("PUT /v1/recipients/nameless", object{"name": "丙", "phone": phone(3)})
		assert.Equal(t, 2, h.replay(object{"template": "k"}).Number("replayed"))
		h.Await(id, "succeeded")
		assert.Equal(t, []string{"丙，您好"}, titles(h.user("nameless"), ""))
		assert.ElementsMatch(t, []string{"甲：PO-7", "B：PO-7", "丙：PO-7"}, texts(sms))
		h.OK("POST /v1/notifications/"+id+"/recall", nil)
		assert.Empty(t, slices.Concat(titles(h.user("zh"), ""), titles(h.user("nameless"), "")))

		h.OK("PUT /v1/templates/code", object{"title": "{{ recipient.id }} {{ code }}"})
		h.Await(h.fill("code", recipients(testbed.IDs("u", 1500)...), object{"code": "s3cret"}, "sensitive", true), "succeeded")
		assert.Equal(t, []string{"u1234 s3cret"}, titles(h.user("u1234"), ""))
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT (SELECT COUNT(*) FROM inbox_content WHERE content LIKE '%s3cret%' OR search LIKE '%s3cret%')"+
			" + (SELECT COUNT(*) FROM notification_message WHERE task_id <> "+id+")"))
	})
}

func TestTemplateCannotSendWhatARequestCouldNot(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		h.OK("PUT /v1/providers/mq", object{"type": "rabbitmq", "settings": object{"url": "amqp://127.0.0.1:1/", "exchange": "x"}})
		h.OK("PUT /v1/templates/link", object{"title": "{{ title }}", "url": "{{ link }}"})
		h.OK("PUT /v1/templates/sms", object{"options": sms.Options("sms", "t")})
		h.OK("PUT /v1/templates/event", object{"title": "t", "options": object{"mq": object{"routing_key": "order.closed"}}})
		refused := func(code string, more ...any) {
			t.Helper()
			h.Refused(422, code, "POST /v1/notifications", testbed.Extend(object{"to": recipients("1")}, more))
		}
		refused("render_failed", "template", "link", "data", object{"title": "t", "link": "javascript:alert(1)"})
		refused("render_failed", "template", "link", "data", object{"title": strings.Repeat("长", 501), "link": "/"})
		refused("render_failed", "template", "sms")
		refused("invalid_value", "template", "event", "title", "t")
		h.application("shop").Refused(403, "missing_scope", "POST /v1/notifications", object{"template": "event", "channels": channels("mq")})
	})
}
