package api_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// foundBy pages through a search one entry at a time, and joins the ids.
func (h *hub) foundBy(path, q string) string {
	h.T.Helper()
	return strings.Join(h.other.All("GET "+path+"limit=1&q="+url.QueryEscape(q)).Texts("id"), " ")
}

func TestRecipientsAreFoundByIDNamePhoneOrEmail(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("POST /v1/recipients/batch", object{"items": []object{
			{"id": "a", "name": "城东店 前台", "station": "88", "phone": "138 0013 8000"},
			{"id": "b", "name": "城西店 前台", "email": "Desk@Example.com"},
			{"id": "c", "name": "FRONT Desk Ärger", "station": "88", "phone": "+1 202 555 0100"},
			{"id": "d", "name": `100% a_b \ ?`},
			{"id": "e", "name": "客户 13900139000"},
			{"id": "13800138000"},
			{"id": "X/1"},
		}})
		for q, want := range map[string]string{
			"前台": "a b", " 城东 ": "a", "front desk": "c", "DESK": "c", "Ärger": "c", "客户 13900139000": "e", "nothing": "",
			"%": "d", "_": "d", `\`: "d", "?": "d", "a%b": "", "1_0": "", "@text": "",
			"X/1": "X/1", "x/1": "", "X/": "",
			"desk@example.com": "b", "Desk@Example.com": "b", "example.com": "",
			"13800138000": "13800138000 a", "+86 138-0013-8000": "a", "008613800138000": "a", "+1 (202) 555-0100": "c", "8000": "",
			" ": "13800138000 X/1 a b c d e",
		} {
			assert.Equal(t, want, h.foundBy("/v1/recipients?", q), q)
		}
		assert.Equal(t, "a", h.foundBy("/v1/recipients?station=88&", "前台"))
		assert.Equal(t, "a", h.foundBy("/v1/recipients?station=88&", "13800138000"))
		h.Refused(422, "too_long", "GET /v1/recipients?q="+strings.Repeat("x", 255), nil)
		h.Refused(422, "invalid_utf8", "GET /v1/recipients?q=%FF", nil)
	})
}

func TestStationsAreFoundByIDOrName(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("POST /v1/stations/batch", object{"items": []object{
			{"id": "88", "name": "城东店"}, {"id": "880", "name": "城西店 NORTH"}, {"id": "9", "name": "88% a_b"},
		}})
		for q, want := range map[string]string{"店": "88 880", "north": "880", "88": "88 9", "%": "9", "_": "9", "城_店": "", "": "88 880 9"} {
			assert.Equal(t, want, h.foundBy("/v1/stations?", q), q)
		}
		h.Refused(422, "invalid_utf8", "GET /v1/stations?q=%FF", nil)
	})
}
