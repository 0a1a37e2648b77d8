package api_test

import (
	"bytes"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestProvidersTakeEffectOnEveryNodeAndKeepTheirSecrets(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		old := testbed.Provide(h.Actor, "hook", webhooksim.Start())
		send := func() string { return h.other.Send("1", "t", "channels", []string{"webhook"}) }
		h.Await(send(), "succeeded")
		old.Set(simulator.Revoked)
		held := send()
		h.awaitPause("hook", "blocked")

		// New settings end the pause, and the target that waited goes by them.
		next := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", once, "timeout", "2m")
		h.Await(held, "succeeded")
		assert.Equal(t, []int{1, 1}, []int{len(old.Messages()), len(next.Messages())})
		view := h.other.OK("GET /v1/providers/hook", nil)
		assert.Equal(t, []any{"webhook", []any{}, "2m", object{"url": next.URL + "/hook"}}, []any{view.At("channel"), view.At("retry"), view.At("timeout"), view.At("settings")})

		for _, route := range []string{"GET /v1/providers", "GET /v1/audit", "GET /v1/trace?recipient=1", "GET /metrics"} {
			assert.NotContains(t, string(h.Do(route, nil).Body), "hush", route)
		}
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM provider WHERE definition LIKE '%hush%' OR definition LIKE '%127.0.0.1%'"))

		h.OK("DELETE /v1/providers/hook", nil)
		h.other.Refused(422, "no_provider", "POST /v1/notifications", object{"title": "t", "channels": []string{"webhook"}})
		h.Refused(404, "not_found", "GET /v1/providers/hook", nil)
		assert.Empty(t, h.All("GET /v1/providers?"))

		for field, more := range map[string][]any{
			"type": {"type", "pigeon"}, "settings.secret": {"settings", object{"url": next.URL}}, "settings.uri": {"settings", object{"uri": "x"}},
			"settings.url": {"settings", object{"url": "ftp://x?key=hush", "secret": webhooksim.Secret}}, "timeout": {"timeout", 10},
			"retry[1]": {"retry", []string{"1s", "-1s"}}, "concurrency": {"concurrency", -1}, "status_of": {"status_of", "a", "group", "g"},
		} {
			answer := h.Do("PUT /v1/providers/x", testbed.Definition(next, more...))
			assert.Equal(t, field, testbed.Parse(answer.Body).Text("field"), "%s", answer.Body)
			assert.NotContains(t, string(answer.Body), "hush")
		}
	})
}

func TestTestSendShowsTheProvidersAnswer(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		sms, push := testbed.Provide(h.Actor, "sms", aliyunsim.Start()), testbed.Provide(h.Actor, "push", jpushsim.Start())
		request := object{"address": "13800000001", "options": sms.Options("sms", "t")}
		sms.Set(simulator.Revoked)
		result := h.other.OK("POST /v1/providers/sms/test", request)
		assert.Equal(t, []any{false, "blocked"}, []any{result.At("accepted"), result.At("outcome")})
		assert.NotEmpty(t, result.Text("explanation.zh.remedy"))
		assert.NotContains(t, result.Text("message"), "13800000001")
		sms.Set(simulator.Healthy)
		assert.Equal(t, true, h.OK("POST /v1/providers/sms/test", request).At("accepted"))
		assert.Equal(t, true, h.OK("POST /v1/providers/push/test", object{"address": "user_1"}).At("accepted"))
		assert.Equal(t, []string{phone(1), "user_1"}, append(addresses(sms), addresses(push)...))
		h.Refused(422, "invalid_value", "POST /v1/providers/sms/test", nil)
		assert.Empty(t, h.Targets(""))
	})
}

func TestFileIsUploadedOnceAndAttachedOnAnyNode(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		smtp := testbed.Provide(h.Actor, "mail", smtpsim.Start(), "timeout", "2m")
		content := bytes.Repeat([]byte("%PDF\x00\xff\r\n"), 80_000)
		var form bytes.Buffer
		writer := multipart.NewWriter(&form)
		part, err := writer.CreateFormFile("file", `C:\Users\Public\对账单 1月.pdf`)
		require.NoError(t, err)
		_, err = part.Write(content)
		require.NoError(t, err)
		require.NoError(t, writer.Close())
		orders := h.application("orders")
		file := orders.OK("POST /v1/files", form.String(), "Content-Type", writer.FormDataContentType())
		assert.Equal(t, []any{"对账单 1月.pdf", "application/pdf", float64(len(content))}, []any{file.At("name"), file.At("content_type"), file.At("size")})

		request := object{
			"to": object{"emails": []string{smtp.Address(1)}}, "channels": []string{"email"}, "attachments": []string{file.Text("id")},
			"title": "对账单", "body": "**一月**<script>x</script>\n\n- a & b", "format": "markdown",
		}
		crm := h.application("crm")
		crm.Refused(422, "invalid_value", "POST /v1/notifications", request)
		crm.Refused(404, "not_found", "DELETE /v1/files/"+file.Text("id"), nil)
		h.Await(h.other.With(orders.Credential).OK("POST /v1/notifications", request).Text("id"), "succeeded")
		mail, err := smtpsim.Parse(smtp.Messages()[0].Raw)
		require.NoError(t, err)
		require.Len(t, mail.Attachments, 1)
		assert.True(t, bytes.Equal(content, mail.Attachments[0].Content))
		assert.Equal(t, "一月\na & b", strings.TrimSpace(strings.ReplaceAll(mail.Text, "\r", "")))
		assert.NotContains(t, mail.HTML, "script")

		h.OK("POST /v1/providers/mail/pause", nil)
		id := orders.OK("POST /v1/notifications", request).Text("id")
		orders.OK("DELETE /v1/files/"+file.Text("id"), nil)
		h.OK("POST /v1/providers/mail/resume", nil)
		h.Await(id, "failed")
		assert.Equal(t, []string{"email failed file_deleted"}, h.Results(id))

		assert.Equal(t, "text/plain", orders.OK("POST /v1/files?name=note", "text").Text("content_type"))
		orders.Refused(422, "required", "POST /v1/files", "text")
		orders.Refused(422, "required", "POST /v1/files?name=empty", nil)
		orders.Refused(413, "body_too_large", "POST /v1/files?name=big", strings.Repeat("x", 20<<20+1))
	})
}
