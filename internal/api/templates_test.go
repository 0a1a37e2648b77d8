package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTemplateSmoke(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.OK("PUT /v1/templates/a", object{"title": "订单 {{ no }} {{ recipient.name }}", "channels": object{"sms": object{"params": object{"a": "{{ no | plus: 1 }}"}}}})
		v := h.OK("POST /v1/templates/a/preview", object{"data": object{"no": 7}})
		require.Equal(t, "订单 7 [name]", v.Text("channels.inbox.title"))
		require.Equal(t, "8", v.Text("channels.sms.options.sms.params.a"))
	})
}
