package demo

import (
	"slices"
	"strconv"
)

// A station's main account has the station's first id, and its members the next two.
type station struct {
	id, name, city string
	first          int
}

func (s station) main() string { return strconv.Itoa(s.first) }

func (s station) accounts() []string { return ids(s.first, 3) }

const (
	storyMain   = "1001"
	storyMember = "1002"
	onCall      = "ops"
)

var (
	// storyStation gets nothing at random, so that its inboxes are the same in every demo.
	storyStation = station{"88", "杭州西湖店", "杭州", 1001}
	// busyStations get the everyday traffic.
	busyStations = []station{
		{"81", "上海浦东店", "上海", 1011},
		{"82", "北京朝阳店", "北京", 1021},
		{"83", "深圳南山店", "深圳", 1031},
		{"84", "广州天河店", "广州", 1041},
		{"85", "成都高新店", "成都", 1051},
		{"86", "南京江宁店", "南京", 1061},
		{"87", "苏州园区店", "苏州", 1071},
		{"89", "武汉光谷店", "武汉", 1081},
		{"90", "西安雁塔店", "西安", 1091},
		englishStation,
	}
	englishStation = station{"91", "Hongqiao Airport Service", "上海", 1101}
	// newStation has no main account yet.
	newStation  = station{"92", "合肥滨湖店（筹备中）", "合肥", 1111}
	allStations = slices.Concat(busyStations, []station{storyStation, newStation})

	// regulars are the customers who get the everyday traffic. Each of the others has a part to play.
	regulars     = ids(2001, 190)
	outOfService = ids(2191, 5)
	badMailboxes = ids(2196, 3)
	nightWorker  = "2199"
	unsubscribed = "2200"
)

func ids(first, n int) (all []string) {
	for i := range n {
		all = append(all, strconv.Itoa(first+i))
	}
	return all
}

func phone(recipient string) string { return "+861380000" + recipient }

func recipients(ids ...string) object { return object{"recipients": ids} }

func stations(some ...station) object {
	var ids []string
	for _, s := range some {
		ids = append(ids, s.id)
	}
	return object{"stations": ids}
}

func (w *world) addDirectory() {
	var places []object
	people := []object{{"id": onCall, "name": "运维值班 On call"}}
	for _, s := range allStations {
		places = append(places, object{"id": s.id, "name": s.name, "attributes": object{"city": s.city}})
		people = append(people, staff(s)...)
	}
	for i, id := range slices.Concat(regulars, outOfService, badMailboxes, []string{nightWorker, unsubscribed}) {
		people = append(people, w.customer(i, id))
	}
	w.admin.batch("/v1/stations/batch", places)
	w.admin.batch("/v1/recipients/batch", people)
}

func staff(s station) (accounts []object) {
	jobs, locale := []string{"主账号", "前台", "技师"}, "zh-CN"
	if s == englishStation {
		jobs, locale = []string{"main account", "front desk", "technician"}, "en"
	}
	for i, id := range s.accounts() {
		role := "member"
		if id == s.main() {
			if role = "main"; s == newStation {
				continue
			}
		}
		accounts = append(accounts, object{
			"id": id, "name": s.name + " " + jobs[i], "station": s.id, "role": role, "locale": locale,
			"phone": phone(id), "email": "staff" + id + "@shop.example",
			"addresses": []object{{"provider": "wecom", "value": "staff" + id}},
		})
	}
	return accounts
}

func (w *world) customer(i int, id string) object {
	c := object{
		"id": id, "name": "客户 " + id, "station": allStations[i%(len(allStations)-1)].id, "locale": "zh-CN",
		"phone": phone(id), "email": "customer" + id + "@mail.example",
		"addresses":  []object{{"provider": "official-account", "value": w.sims.official.Address(i)}},
		"attributes": object{"tier": pick(w, []string{"普通", "普通", "银卡", "金卡"})},
	}
	switch {
	case slices.Contains(badMailboxes, id):
		c["email"] = w.sims.mail.Stranger()
	case i >= len(regulars):
	case i%31 == 30:
		delete(c, "phone")
	case i%13 == 12:
		delete(c, "addresses")
	case i%12 == 11:
		c["name"], c["locale"] = "Customer "+id, "en"
	}
	return c
}
