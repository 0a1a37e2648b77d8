package demo

import (
	_ "embed"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The applications.
const (
	orders    = "orders"
	inventory = "inventory"
	billing   = "billing"
	marketing = "marketing"
)

func (w *world) addApplications() {
	type created struct {
		Key string `json:"key"`
	}
	for _, request := range []struct {
		Application string   `json:"application"`
		Scopes      []string `json:"scopes"`
		Rate        int      `json:"rate_per_second"`
	}{
		{orders, []string{"send", "inbox_tokens", "replay"}, 0},
		{inventory, []string{"send"}, 0},
		{billing, []string{"send", "templates"}, 0},
		{marketing, []string{"send", "rules"}, 1000},
		{"crm", []string{"directory"}, 0},
	} {
		w.apps[request.Application] = w.admin.with(ask[created](w.admin, "POST /v1/api-keys", request).Key)
	}
}

// addRules binds only surveys and a few customers, so that nothing that a visitor tries is held up.
func (w *world) addRules() {
	for key, topic := range map[string]object{
		"order":    {"name": "订单 Orders", "description": "采购单、工单和预约的进展"},
		"stock":    {"name": "库存 Stock", "description": "库存预警和盘点"},
		"billing":  {"name": "账单 Billing", "description": "对账单、发票和收款"},
		"promo":    {"name": "活动 Offers", "description": "优惠活动和保养提醒"},
		"survey":   {"name": "回访 Surveys", "description": "服务满意度回访，每周最多一条短信", "repeat_window": "10m"},
		"security": {"name": "安全 Security", "description": "登录提醒和安全公告，不可退订", "mandatory": true},
	} {
		w.admin.do("PUT /v1/topics/"+key, topic)
	}
	w.admin.do("PUT /v1/rules", object{"caps": []object{{"channel": "sms", "topic": "survey", "limit": 1, "per": "168h"}}})
	for _, id := range regulars[:4] {
		w.reader(id).do("PUT /v1/inbox/preferences", object{"muted": []object{{"channel": "sms", "topic": "promo"}}})
	}
	w.admin.batch("/v1/suppressions", []object{{"channel": "sms", "address": phone(unsubscribed), "reason": "回复 TD 退订"}})
}

//go:embed templates.json
var templateVersions []byte

// addTemplates saves the first versions, and plans the later ones.
func (w *world) addTemplates() {
	var versions []struct {
		Key        string         `json:"key"`
		DaysAgo    int            `json:"days_ago"`
		Definition jsontext.Value `json:"definition"`
	}
	w.admin.check(json.Unmarshal(templateVersions, &versions))
	for i, v := range versions {
		save := func() { w.admin.do("PUT /v1/templates/"+v.Key, v.Definition) }
		if v.DaysAgo == 0 {
			save()
		} else {
			w.at(w.on(-v.DaysAgo, 11, 0).Add(time.Duration(i)*7*time.Minute), save)
		}
	}
}
