package api_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestRecipientIsNormalisedAndReplaced(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const path = " /v1/recipients/contact:7"
		h.OK("PUT"+path, `{"name":"测试甲 🚗","station":88,"role":"member","phone":"138-0000 0001","email":"a@example.com","locale":"zh_cn",
			"timezone":"Asia/Shanghai","attributes":{"card":12345678901234567890},"addresses":[{"provider":"corp","value":42}]}`)
		const stored = `{"id":"contact:7","name":"测试甲 🚗","station":"88","role":"member","active":true,"phone":"+8613800000001",` +
			`"email":"a@example.com","locale":"zh-CN","timezone":"Asia/Shanghai","attributes":{"card":12345678901234567890},` +
			`"addresses":[{"provider":"corp","value":"42"}]}`
		read := string(h.other.Do("GET"+path, nil).Body)
		assert.JSONEq(t, stored, read)
		assert.Contains(t, read, "12345678901234567890")
		assert.JSONEq(t, stored, string(h.Do("PUT"+path, read).Body), "what was read can be put back")

		for _, bad := range []object{
			{"phone": "1.38E+10"},
			{"phone": "123"},
			{"email": "A <a@example.com>"},
			{"role": "boss"},
			{"timezone": "Local"},
			{"timezone": "Mars/Base"},
			{"locale": "chinese please"},
			{"id": "8"},
		} {
			assert.Contains(t, bad, h.Refused(422, "invalid_value", "PUT"+path, bad).Text("field"))
		}
		h.OK("PUT"+path, object{})
		assert.JSONEq(t, `{"id":"contact:7","role":"customer","active":true}`, string(h.Do("GET"+path, nil).Body))
		h.OK("DELETE"+path, nil)
		h.Refused(404, "not_found", "GET"+path, nil)
	})
}

func TestDirectoryInBulk(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/stations/88", object{"name": "城东店", "attributes": object{"city": "杭州"}})
		reply := h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "b&c", "station": "88", "role": "main"},
			{"id": "a", "station": "99", "active": false},
			{"name": "no id"},
			{"id": "a"},
			{"id": "x", "phone": "x"},
			{"id": "d", "phone": 13800000002},
		}})
		assert.Equal(t, []string{"", "", "required", "duplicate_id", "invalid_value", ""}, reply.List("items").Texts("error.code"))
		for query, want := range map[string][]string{"": {"a", "b&c", "d"}, "station=88": {"b&c"}, "role=customer": {"a", "d"}, "active=false": {"a"}} {
			assert.Equal(t, want, h.All("GET /v1/recipients?limit=1&"+query).Texts("id"), query)
		}
		assert.Equal(t, "杭州", h.OK("GET /v1/stations/88", nil).Text("attributes.city"), "mentioning a station leaves it alone")
		h.OK("POST /v1/stations/batch", object{"items": []object{{"id": 99, "name": "城西店"}, {"id": "100"}}})
		assert.Equal(t, []string{"", "城东店", "城西店"}, h.All("GET /v1/stations?limit=2").Texts("name"))
	})
}

func TestParallelPutsMakeEachRecipientOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		var items []object
		for _, id := range testbed.IDs("u", 60) {
			items = append(items, object{"id": id, "station": id[:2]})
		}
		var group sync.WaitGroup
		for i, node := range slices.Repeat([]testbed.Actor{h.Actor, h.other}, 4) {
			group.Go(func() { assert.NoError(t, node.Call("POST /v1/recipients/batch", object{"items": items[i*5:]}, nil)) })
		}
		group.Wait()
		assert.Len(t, h.All("GET /v1/recipients?limit=200"), 60)
	})
}
