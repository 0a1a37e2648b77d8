package api_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func assertJSON(t *testing.T, want string, actor testbed.Actor, route string, body any) {
	t.Helper()
	assert.JSONEq(t, want, string(actor.Do(route, body).Body), route)
}

func TestPreferencesAreKeptApartFromTheProfile(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path, own = " /v1/recipients/contact:1/preferences", " /v1/inbox/preferences"
		const stored = `{"muted": [{"channel": "sms", "topic": "7"}, {}], "quiet_hours": {"from": "22:00", "to": "08:00"}}`
		crm, user := h.application("crm", "directory"), h.user("contact:1")
		assertJSON(t, `{"muted": []}`, user, "GET"+own, nil)
		assertJSON(t, stored, crm, "PUT"+path, `{"muted": [{"channel": "sms", "topic": 7}, {}, {"channel": "sms", "topic": "7"}], "quiet_hours": {"from": "22:00", "to": "08:00"}}`)
		h.Refused(404, "not_found", "GET /v1/recipients/contact:1", nil)
		h.OK("PUT /v1/recipients/contact:1", object{"name": "a"})
		h.OK("DELETE /v1/recipients/contact:1", nil)
		assertJSON(t, stored, user, "GET"+own, nil)
		assertJSON(t, `{"muted": []}`, h.user("contact:2"), "GET"+own, nil)

		crm.OK("PUT"+path, stored)
		const changed = `{"muted": [], "quiet_hours": {"from": "22:00", "to": "08:00", "timezone": "Asia/Tokyo"}}`
		user.OK("PUT"+own, changed)
		assertJSON(t, changed, crm, "GET"+path, nil)
		user.OK("PUT"+own, `{"quiet_hours": null}`)
		assertJSON(t, `{"muted": []}`, crm, "GET"+path, nil)
		assert.Equal(t, []string{"crm"}, h.All("GET /v1/audit?action=preferences.put&subject=contact:1").Texts("application"),
			"only a change that somebody else makes is audited")

		h.OK("PUT /v1/recipients/contact:1", object{"active": false})
		user.Refused(403, "recipient_inactive", "GET"+own, nil)
		user.Refused(403, "recipient_inactive", "PUT"+own, stored)
		user.Refused(403, "recipient_inactive", "GET /v1/inbox/topics", nil)
		assertJSON(t, stored, crm, "PUT"+path, stored)
	})
}

func TestAMandatoryTopicCannotBeNewlyMuted(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const put = "PUT /v1/inbox/preferences"
		user, early, other := h.user("1"), object{"channel": "sms", "topic": "bill"}, object{"topic": "promo"}
		user.OK(put, object{"muted": []object{early}})
		h.OK("PUT /v1/topics/bill", object{"mandatory": true})
		user.OK(put, object{"muted": []object{other, early, {}}})

		problem := user.Refused(422, "mandatory_topic", put, object{"muted": []object{early, early, {"topic": "bill"}}})
		assert.Equal(t, "muted[2].topic", problem.Text("field"))
		assert.Len(t, user.OK("GET /v1/inbox/preferences", nil).List("muted"), 3)
		h.Refused(422, "mandatory_topic", "PUT /v1/recipients/2/preferences", object{"muted": []object{early}})
		h.OK("DELETE /v1/topics/bill", nil)
		h.user("2").OK(put, object{"muted": []object{early}})
	})
}

func TestRulesAreReplacedWhole(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const rules = `{"quiet_hours": {"from": "22:00", "to": "08:00"}, "repeat_window": "10m",
			"caps": [{"channel": "sms", "topic": "promo", "limit": 1, "per": "744h"}, {"limit": 1000, "per": "1s"}]}`
		assertJSON(t, `{"caps": []}`, h.other, "GET /v1/rules", nil)
		assertJSON(t, rules, h.application("policy", "rules"), "PUT /v1/rules", rules)
		assertJSON(t, rules, h.other, "GET /v1/rules", nil)
		assert.JSONEq(t, rules, string(testbed.JSON(h.OK("GET /v1/audit?action=rules.put", nil).At("items.0.detail"))))
		h.other.OK("PUT /v1/rules", `{"repeat_window": "0s"}`)
		assertJSON(t, `{"caps": []}`, h.application("ops", "ops"), "GET /v1/rules", nil)
	})
}

func TestManagedTopics(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const code = `{"key": "login/code", "name": "验证码", "description": "<b>🔑</b>", "mandatory": true, "repeat_window": "0s"}`
		sender := h.application("orders")
		for _, key := range []string{"promo", "login%2Fcode", "Promo", "bill"} {
			h.OK("PUT /v1/topics/"+key, object{"name": "old"})
		}
		assertJSON(t, code, h.other, "PUT /v1/topics/login%2Fcode", code)
		assertJSON(t, code, sender, "GET /v1/topics/login%2Fcode", nil)
		sender.Refused(403, "missing_scope", "PUT /v1/topics/promo", object{})
		h.OK("DELETE /v1/topics/bill", nil)
		h.other.Refused(404, "not_found", "GET /v1/topics/bill", nil)
		h.other.Refused(404, "not_found", "DELETE /v1/topics/bill", nil)

		keys := []string{"Promo", "login/code", "promo"}
		assert.Equal(t, keys, sender.All("GET /v1/topics?limit=1").Texts("key"))
		assert.Equal(t, keys, h.user("1").All("GET /v1/inbox/topics?limit=2").Texts("key"))
		assert.Equal(t, object{"key": "login/code", "name": "验证码", "description": "<b>🔑</b>", "mandatory": true},
			h.user("1").OK("GET /v1/inbox/topics", nil).At("items.1"))
		assert.Equal(t, []string{"topic.delete", "topic.put"}, h.All("GET /v1/audit?subject=bill").Texts("action"))
	})
}

func TestManagedTopicsAreBounded(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		// All but the last are written directly, at the size that takes most room.
		var topics []object
		for _, key := range slices.Sorted(slices.Values(testbed.IDs(strings.Repeat(`"`, 197), 999))) {
			topics = append(topics, object{"key": key, "name": strings.Repeat("\x01", 100), "description": strings.Repeat("\x01", 500)})
		}
		_, err := h.store.SQL(t).ExecContext(t.Context(), "UPDATE rule_book SET version = 1, contents = ?", string(testbed.JSON(object{"topics": topics})))
		if assert.NoError(t, err) {
			h.OK("PUT /v1/topics/last", object{})
			h.other.Refused(409, "too_many_topics", "PUT /v1/topics/more", object{})
			h.other.OK("PUT /v1/topics/last", object{"name": "replaced"})
			assert.Len(t, h.All("GET /v1/topics?limit=200"), 1000)
		}
	})
}

func TestTheSuppressionList(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		listed := func(query string) (found []string) {
			for _, e := range h.other.All("GET /v1/suppressions?limit=2&" + query) {
				found = append(found, strings.TrimSpace(e.Text("channel")+" "+e.Text("address")+" "+e.Text("reason")))
			}
			return found
		}
		added := h.OK("POST /v1/suppressions", object{"items": []object{
			{"channel": "sms", "address": 13800138000, "reason": "first"},
			{"channel": "sms", "address": "12"},
			{"channel": "email", "address": " Zhang@Example.com"},
			{"channel": "inbox", "address": "1"},
			{"channel": "im", "address": "13800138000"},
			{"channel": "sms", "address": "+86 138 0013 8000", "reason": "13800138000 replied TD"},
			{"address": "1"},
			{"channel": "jpush"},
			{"channel": "jpush", "address": "1", "reason": strings.Repeat("x", 501)},
			{"channel": "jpush", "alias": "1"},
		}}).List("items")
		assert.Equal(t, []string{"", "address", "", "channel", "", "", "channel", "address", "reason", "alias"}, added.Texts("error.field"))
		assert.Equal(t, []string{"+8613800138000", "12", "zhang@example.com"}, added[:3].Texts("address"))
		h.OK("POST /v1/suppressions", object{"items": []object{{"channel": "sms", "address": "+1 415 555 2671"}}})

		const phone, foreign, mail, account = "sms +8613800138000 13800138000 replied TD", "sms +14155552671", "email zhang@example.com", "im 13800138000"
		assert.ElementsMatch(t, []string{phone, foreign, mail, account}, listed(""))
		assert.Equal(t, []string{foreign, phone}, listed("channel=sms"))
		assert.ElementsMatch(t, []string{phone, account}, listed("address=13800138000"))
		assert.Equal(t, []string{phone}, listed("channel=sms&address=138-0013-8000"))
		assert.Equal(t, []string{mail}, listed("address=ZHANG@example.com"))
		assert.Equal(t, []string{foreign}, listed("address=+14155552671"))
		assert.Empty(t, listed("address=%25"))

		page := h.OK("GET /v1/suppressions", nil)
		assert.Zero(t, h.OK("POST /v1/suppressions", object{"items": page.At("items")}).Number("refused"))
		assert.Equal(t, page, h.OK("GET /v1/suppressions", nil), "putting the list back changed it")

		h.OK("DELETE /v1/suppressions/sms/+14155552671", nil)
		h.Refused(404, "not_found", "DELETE /v1/suppressions/sms/+14155552671", nil)
		removed := h.OK("POST /v1/suppressions/remove", object{"items": []object{
			{"channel": "sms", "address": "13800138000", "reason": "asked to"}, {"channel": "jpush", "address": "13800138000"}, {"channel": "email", "address": "x"},
		}})
		assert.Equal(t, []string{"", "not_found", "invalid_value"}, removed.List("items").Texts("error.code"))
		assert.ElementsMatch(t, []string{mail, account}, listed(""))

		removals := h.All("GET /v1/audit?action=suppression.remove")
		assert.Equal(t, []string{"sms:+86138****8000", "sms:+141****2671"}, removals.Texts("subject"))
		assert.Equal(t, "asked to", removals[0].Text("reason"))
		log := string(h.Do("GET /v1/audit?limit=200", nil).Body)
		assert.Contains(t, log, "138****8000 replied TD")
		assert.NotRegexp(t, "13800138000|4155552671|zhang@", log)
	})
}

func TestAFullBatchOfSuppressions(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		var items []object
		for _, id := range testbed.IDs(strings.Repeat("x", 230), 1001) {
			items = append(items, object{"channel": "email", "address": id + "@example.com", "reason": strings.Repeat("🚫", 500)})
		}
		h.Refused(422, "too_many", "POST /v1/suppressions", object{"items": items})
		assert.Zero(t, h.OK("POST /v1/suppressions", object{"items": items[1:]}).Number("refused"))
		assert.Len(t, h.other.All("GET /v1/suppressions?limit=200"), 1000)
		assert.Equal(t, 1, h.OK("POST /v1/suppressions/remove", object{"items": items[:1000]}).Number("refused"))
		assert.Len(t, h.other.All("GET /v1/suppressions?limit=200"), 1)
	})
}

func TestBadRulesNameTheirField(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const preferences, rules, topic = "PUT /v1/recipients/1/preferences", "PUT /v1/rules", "PUT /v1/topics/promo"
		hours := func(from, to, zone string) object {
			return object{"quiet_hours": object{"from": from, "to": to, "timezone": zone}}
		}
		for _, c := range []struct {
			route       string
			body        any
			code, field string
		}{
			{preferences, `{"muted": [{}, {"channel": "fax"}]}`, "invalid_value", "muted[1].channel"},
			{preferences, `{"muted": [{"topic": "a\nb"}]}`, "invalid_value", "muted[0].topic"},
			{preferences, `{"muted": [{"topics": ["promo"]}]}`, "unknown_field", "muted[0].topics"},
			{preferences, `{"muted": [null]}`, "wrong_type", "muted[0]"},
			{preferences, object{"muted": slices.Repeat([]object{{}}, 501)}, "too_many", "muted"},
			{preferences, `{"quiet_hours": {}}`, "required", "quiet_hours.from"},
			{preferences, hours("22:00", "", ""), "required", "quiet_hours.to"},
			{preferences, hours("8:00", "09:00", ""), "invalid_value", "quiet_hours.from"},
			{preferences, hours("22:00", "24:00", ""), "invalid_value", "quiet_hours.to"},
			{preferences, hours("22:00", "08:00:00", ""), "invalid_value", "quiet_hours.to"},
			{preferences, hours("22:00", "22:00", ""), "invalid_value", "quiet_hours.to"},
			{preferences, hours("22:00", "08:00", "Local"), "invalid_value", "quiet_hours.timezone"},
			{rules, hours("22:60", "08:00", ""), "invalid_value", "quiet_hours.from"},
			{rules, `{"caps": [{"per": "1h"}]}`, "out_of_range", "caps[0].limit"},
			{rules, `{"caps": [{"limit": 1001, "per": "1h"}]}`, "out_of_range", "caps[0].limit"},
			{rules, `{"caps": [{"limit": 1}]}`, "out_of_range", "caps[0].per"},
			{rules, `{"caps": [{"limit": 1, "per": "745h"}]}`, "out_of_range", "caps[0].per"},
			{rules, `{"caps": [{"limit": 1, "per": 60}]}`, "wrong_type", "caps[0].per"},
			{rules, `{"caps": [{"channel": "fax", "limit": 1, "per": "1h"}]}`, "invalid_value", "caps[0].channel"},
			{rules, object{"caps": slices.Repeat([]object{{"limit": 1, "per": "1h"}}, 101)}, "too_many", "caps"},
			{rules, `{"repeat_window": "-1m"}`, "out_of_range", "repeat_window"},
			{topic, `{"repeat_window": "10ms"}`, "out_of_range", "repeat_window"},
			{topic, `{"key": "other"}`, "invalid_value", "key"},
			{topic, object{"name": strings.Repeat("名", 101)}, "too_long", "name"},
			{topic, object{"description": strings.Repeat("名", 501)}, "too_long", "description"},
			{"GET /v1/suppressions?channel=mq", nil, "invalid_value", "channel"},
			{"GET /v1/suppressions?channel=sms&address=x", nil, "invalid_value", "address"},
			{"GET /v1/suppressions?address=%00", nil, "invalid_value", "address"},
			{"DELETE /v1/suppressions/fax/1", nil, "invalid_value", "channel"},
		} {
			assert.Equal(t, c.field, h.Refused(422, c.code, c.route, c.body).Text("field"), c.body)
		}
		assert.Empty(t, h.All("GET /v1/audit?limit=200"))
	})
}
