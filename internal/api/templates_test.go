package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestTemplateVersions(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = " /v1/templates/435"
		shown := func(trial object) string {
			return h.other.OK("POST"+path+"/preview", trial).Text("channels.inbox.title")
		}
		h.other.Refused(404, "not_found", "POST"+path+"/preview", nil)

		assert.Equal(t, 1, h.OK("PUT"+path, `{"title":"一 🚗","description":"甲 🚗","options":{"sms":{"templates":{}}},"locales":{"fr":{},"en":{"body":""}},
			"channels":{"sms":{"templates":{"b":1,"a":"SMS_1"},"params":{"z":12345678901234567890,"a":"x"}}}}`).Number("version"))
		assert.Equal(t, "一 🚗", shown(nil))
		read := string(h.other.Do("GET"+path, nil).Body)
		assert.Contains(t, read, `"params":{"z":12345678901234567890,"a":"x"}`)
		assert.JSONEq(t, read, string(h.Do("PUT"+path, read).Body), "what was read can be put back, and is no new version")

		assert.Equal(t, 2, h.OK("PUT"+path, object{"title": "二"}).Number("version"))
		assert.Equal(t, "二", shown(nil))
		assert.Equal(t, "一 🚗", shown(object{"version": 1}))
		assert.JSONEq(t, read, string(h.other.Do("GET"+path+"/versions/1", nil).Body))

		for range 2 {
			back := h.OK("POST"+path+"/rollback", object{"version": 1, "reason": "typo"})
			assert.Equal(t, []int{3, 1}, []int{back.Number("version"), back.Number("restores")})
		}
		assert.Equal(t, "一 🚗", shown(nil))
		h.Refused(404, "not_found", "POST"+path+"/rollback", object{"version": 9})
		h.Refused(422, "out_of_range", "POST"+path+"/rollback", object{})
		h.Refused(404, "not_found", "GET"+path+"/versions/9", nil)
		h.Refused(404, "not_found", "GET /v1/templates/other/versions", nil)

		h.OK("DELETE"+path, nil)
		for _, route := range []string{"GET" + path, "DELETE" + path, "POST" + path + "/preview"} {
			h.other.Refused(404, "not_found", route, nil)
		}
		assert.Empty(t, h.All("GET /v1/templates?limit=9"))
		assert.Equal(t, "二", shown(object{"version": 2}))
		assert.Equal(t, 4, h.OK("PUT"+path, read).Number("version"), "no number is used twice")
		assert.Equal(t, []string{"甲 🚗", "甲 🚗", "", "甲 🚗"}, h.other.All("GET"+path+"/versions?limit=3").Texts("description"))

		log := h.All("GET /v1/audit?subject=435")
		assert.Equal(t, []string{"template.put", "template.delete", "template.rollback", "template.put", "template.put"}, log.Texts("action"))
		assert.Equal(t, "typo", log[2].Text("reason"))
	})
}

func TestTemplateKeysAreExact(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		for _, key := range []string{"a", "A", "a%20", "a%2Fb", "preview", "%E5%8D%95"} {
			h.OK("PUT /v1/templates/"+key, object{"title": key})
			assert.Equal(t, key, h.OK("POST /v1/templates/"+key+"/preview", nil).Text("channels.inbox.title"))
			assert.Equal(t, 1, h.OK("GET /v1/templates/"+key, nil).Number("version"))
		}
		assert.Equal(t, []string{"A", "a", "a ", "a/b", "preview", "单"}, h.other.All("GET /v1/templates?limit=4").Texts("key"))
	})
}

func TestParallelTemplatePutsGetDistinctVersions(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		versions := make([]int, 12)
		var puts sync.WaitGroup
		for i := range versions {
			puts.Go(func() {
				node := []testbed.Actor{h.Actor, h.other}[i%2]
				versions[i] = node.OK("PUT /v1/templates/a", object{"title": fmt.Sprint(i)}).Number("version")
				assert.GreaterOrEqual(t, h.OK("POST /v1/templates/a/preview", nil).Number("version"), versions[i])
			})
		}
		puts.Wait()
		for i, version := range versions {
			assert.Equal(t, fmt.Sprint(i), h.OK(fmt.Sprint("GET /v1/templates/a/versions/", version), nil).Text("title"))
		}
		assert.Equal(t, len(versions), slices.Max(versions))
		assert.Equal(t, len(versions), h.OK("POST /v1/templates/a/preview", nil).Number("version"))
	})
}

func TestTemplateScopes(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		const path = " /v1/templates/a"
		author, sender, stranger := h.application("author", "templates"), h.application("sender"), h.application("stranger", "directory")
		author.OK("PUT"+path, object{"title": "a"})
		for route, body := range map[string]any{"PUT" + path: object{"title": "b"}, "DELETE" + path: nil, "POST" + path + "/rollback": object{"version": 1}} {
			sender.Refused(403, "missing_scope", route, body)
		}
		for route, body := range map[string]any{
			"GET" + path: nil, "GET /v1/templates": nil, "GET" + path + "/versions": nil, "GET" + path + "/versions/1": nil,
			"POST" + path + "/preview": nil, "POST /v1/templates/preview": object{"template": object{"title": "a"}},
		} {
			author.OK(route, body)
			sender.OK(route, body)
			stranger.Refused(403, "missing_scope", route, body)
		}
	})
}

func TestBadTemplateIsRefusedWhenSaved(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		long := strings.Repeat("a", 200<<10)
		for _, c := range []struct{ definition, code, field, detail string }{
			{`{}`, "required", "title", ""},
			{`{"locales":{"en":{"title":"a"}}}`, "required", "title", "outside locales"},
			{`{"subject":"a"}`, "unknown_field", "subject", ""},
			{`{"title":"a","format":"rtf"}`, "invalid_value", "format", ""},
			{`{"title":"a\u0000"}`, "invalid_value", "title", ""},
			{`{"body":"a\n{{ x | shout }}"}`, "invalid_template", "body", `line 2: there is no filter "shout"`},
			{`{"body":"{% include 'a' %}"}`, "invalid_template", "body", "reads no files"},
			{`{"title":"a","locales":{"en":{"channels":{"sms":{"params":{"a":"{{ x"}}}}}}`, "invalid_template", "locales.en.channels.sms.params.a", "line 1"},
			{`{"options":{"mq":{"payload":{"a":[1,{"b":"{% if %}"}]}}}}`, "invalid_template", "options.mq.payload.a[1].b", "line 1"},
			{`{"options":{"sms":{"params":{"a":[]}}}}`, "wrong_type", "options.sms.params", ""},
			{`{"channels":{"fax":{"title":"a"}}}`, "invalid_value", "channels.fax", ""},
			{`{"channels":{"inbox":{"title":"a","provider":"a"}}}`, "invalid_value", "channels.inbox", ""},
			{`{"channels":{"im":{"param_order":["a"]}}}`, "invalid_value", "channels.im.param_order", ""},
			{`{"channels":{"im":{"options":{"sms":{"provider":"a"}}}}}`, "invalid_value", "channels.im.options.sms", ""},
			{`{"title":"a","locales":{"chinese please":{}}}`, "invalid_value", "locales.chinese please", ""},
			{`{"title":"a","locales":{"zh-CN":{},"zh-Hans-CN":{}}}`, "invalid_value", "locales.zh-Hans-CN", "same locale"},
			{`{"options":{"mq":{"payload":[` + strings.Repeat(`"{{a}}",`, 201) + `1]}}}`, "too_many", "options.mq.payload", ""},
			{`{"body":"` + long + long + `"}`, "too_long", "body", ""},
			{`{"title":"` + long + `","body":"` + long + `","url":"` + long + `"}`, "too_long", "request", ""},
		} {
			problem := h.Refused(422, c.code, "PUT /v1/templates/a", c.definition)
			assert.Equal(t, c.field, problem.Text("field"))
			assert.Contains(t, problem.Text("detail"), c.detail)
		}
		h.Refused(404, "not_found", "GET /v1/templates/a/versions", nil)
	})
}

func TestTemplateEscapingFollowsTheDestination(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const shop, note = "D'Arcy & Sons", "12\" rim\nC:\\parts"
		h.OK("PUT /v1/templates/a", `{"title":"{{ shop }}","body":"**{{ shop }}** {{ mark }}","format":"markdown","url":"/shops/{{ shop }}",
			"options":{"mq":{"routing_key":"{{ shop }}","payload":{"{{ shop }}":["{{ note }}",1.50,null,{"a":"{{ id }}"}]}},"im":{"custom":{"note":"{{ note }}"}}},
			"channels":{"email":{"format":"html","body":"<p onclick=\"a()\">{{ shop }}</p>"},
				"sms":{"body":"{{ shop }}","templates":{"main":"{{ shop }}"},"params":{"z":"{{ shop }}","a":"{{ amount }}"}}}}`)
		answer := h.other.Do("POST /v1/templates/a/preview",
			fmt.Sprintf(`{"data":{"shop":%q,"note":%q,"mark":"*a* <b>","amount":12.50,"id":12345678901234567890}}`, shop, note)).Body
		p := testbed.Parse(answer)
		require.Len(t, p.At("channels"), 5, "%s", answer)
		for path, want := range map[string]string{
			"email.title": shop, "email.html": "<p>D&#39;Arcy &amp; Sons</p>", "email.plain": shop, "sms.body": shop,
			"inbox.html": "<p><strong>D&#39;Arcy &amp; Sons</strong> *a* &lt;b&gt;</p>\n", "inbox.url": "/shops/D%27Arcy%20%26%20Sons",
			"mq.options.mq.payload.{{ shop }}.0": note, "im.options.im.custom.note": note,
			"mq.options.mq.routing_key": "{{ shop }}", "sms.options.sms.templates.main": "{{ shop }}",
		} {
			assert.Equal(t, want, p.Text("channels."+path), path)
		}
		assert.Contains(t, string(answer), `"params":{"z":"D'Arcy & Sons","a":"12.50"}`)
		assert.Contains(t, string(answer), `,1.50,null,{"a":"12345678901234567890"}]`)
	})
}

func TestTemplatePreview(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const route = "POST /v1/templates/preview"
		trial := func(more ...any) object {
			return testbed.Extend(object{"data": object{"at": 1799110800}, "template": object{
				"title":   "{{ recipient.station.name }} {{ recipient.attributes.tier }} {{ at | date: '%H:%M' }}",
				"locales": object{"en": object{"title": "Dear {{ recipient.name }}"}},
			}}, more)
		}
		who := object{"station": object{"name": "城东店"}, "attributes": object{"tier": 3}}
		assert.Equal(t, "[name] [tier] 09:00", h.OK(route, trial()).Text("channels.inbox.title"))
		assert.Equal(t, "城东店 3 09:00", h.OK(route, trial("recipient", who)).Text("channels.inbox.title"), "in the server's zone")
		who["timezone"] = "Europe/London"
		assert.Equal(t, "城东店 3 01:00", h.OK(route, trial("recipient", who, "channels", []string{"sms"})).Text("channels.sms.title"))
		english := h.OK(route, trial("recipient", object{"name": "测试甲", "locale": "en-GB"}))
		assert.Equal(t, []string{"en", "Dear 测试甲"}, []string{english.Text("locale"), english.Text("channels.inbox.title")})

		for _, c := range []struct {
			trial       object
			code, field string
		}{
			{trial("data", object{}), "missing_variable", "data.at"},
			{trial("recipient", who, "locale", "en"), "missing_variable", "recipient.name"},
			{trial("template", object{"body": "{% for i in (1..1000000000) %}{% endfor %}"}), "render_failed", "template"},
			{trial("template", object{"body": "{{"}), "invalid_template", "template.body"},
			{trial("channels", []string{"fax"}), "invalid_value", "channels[0]"},
			{trial("locale", "chinese please"), "invalid_value", "locale"},
			{trial("recipient", object{"timezone": "Local"}), "invalid_value", "recipient.timezone"},
		} {
			assert.Equal(t, c.field, h.Refused(422, c.code, route, c.trial).Text("field"))
		}
		assert.Empty(t, h.All("GET /v1/templates?limit=9"), "a preview saves nothing")

		mapping := h.OK(route, `{"template":{"options":{"sms":{"templates":{"main":435}}}}}`)
		assert.Equal(t, object{"sms": object{"title": "", "body": "", "format": "text", "options": object{"sms": object{"templates": object{"main": "435"}}}}}, mapping.At("channels"))
	})
}
