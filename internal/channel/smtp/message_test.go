package smtp_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/store"
)

// read sends m, and returns it as it arrived. The server refuses a mail that is
// not in ASCII, or has a line that is too long.
func (r rig) read(m *channel.Message) (mail *smtpsim.Mail, raw string) {
	r.T.Helper()
	r.expect(r.SendOne(m), channel.Accepted, "")
	messages := r.sim.Messages()
	raw = messages[len(messages)-1].Raw
	mail, err := smtpsim.Parse(raw)
	require.NoError(r.T, err)
	return mail, raw
}

func (r rig) attach(m *channel.Message, name, kind string, content []byte) {
	id := store.ID(len(r.Files) + 1)
	r.Files[id] = content
	m.Attachments = append(m.Attachments, channel.Attachment{ID: id, Name: name, ContentType: kind, Size: len(content)})
}

func TestChineseHeadersDecodeToTheOriginal(t *testing.T) {
	r := setup(t)
	m := &channel.Message{Title: strings.Repeat("采购单已关闭", 10), Body: "正文"}
	m.Options.Email.ReplyTo = "客服 <help@配件.example>"
	mail, raw := r.read(m)
	assert.Equal(t, m.Title, mail.Subject)
	for header, want := range map[string]string{"From": "配件中心 " + smtpsim.Username, "Reply-To": "客服 help@xn--5nq303n.example"} {
		list, err := mail.Header.AddressList(header)
		require.NoError(t, err)
		require.Len(t, list, 1)
		assert.Equal(t, want, list[0].Name+" "+list[0].Address)
	}
	for line := range strings.SplitSeq(raw, "\r\n") {
		assert.LessOrEqual(t, len(line), 76, line)
	}
}

func TestASubjectStaysText(t *testing.T) {
	r := setup(t)
	for _, title := range []string{"D'Arcy & Sons <b>", "=?UTF-8?B?5YGH?=", strings.Repeat("x", 500), strings.Repeat("word ", 99) + "end", "a" + strings.Repeat("😀", 499)} {
		mail, _ := r.read(&channel.Message{Title: title})
		assert.Equal(t, title, mail.Subject)
	}
	mail, _ := r.read(&channel.Message{Title: "Hi\r\nBcc: spy@shop.example\r\n\r\nforged", Body: "real"})
	assert.Equal(t, "Hi Bcc: spy@shop.example forged", mail.Subject)
	assert.NotContains(t, mail.Header, "Bcc")
	assert.Equal(t, "real", mail.Text)
}

func TestABodyCannotEndTheMail(t *testing.T) {
	r := setup(t)
	mail, _ := r.read(&channel.Message{Body: "a\r\n.\r\nMAIL FROM:<x@shop.example>\n.\nb\r.\r" + strings.Repeat("长", 2000)})
	assert.Equal(t, "a\n.\nMAIL FROM:<x@shop.example>\n.\nb\n.\n"+strings.Repeat("长", 2000), mail.Text)
	assert.Len(t, r.sim.Messages(), 1)
}

func TestBadAddressesNeverReachTheServer(t *testing.T) {
	r := setup(t)
	for _, address := range []string{
		"", "shop", "a@shop.example, b@shop.example", "a@shop.example>\r\nRCPT TO:<b@shop.example", "A <a@shop.example>", `"a> b"@shop.example`,
		"a@shop.example (b)", "张三@shop.example", "a@[127.0.0.1]", strings.Repeat("a", 250) + "@shop.example",
	} {
		r.expect(r.Send(r.Deliveries(r.Message("hello"), address)...)[0], channel.Rejected, channel.CodeBadAddress)
	}
	assert.Zero(t, r.sim.Calls())
	r.Send(r.Deliveries(r.Message("hello"), "o'Neil+100%s@配件.example")...)
	assert.Equal(t, []string{"o'Neil+100%s@xn--5nq303n.example"}, r.reached())
}

func TestTextHTMLAndLink(t *testing.T) {
	r := setup(t)
	const link = `https://shop.example/po?a=1&b="><i>`
	mail, raw := r.read(&channel.Message{Body: "**D'Arcy**", Format: "markdown", HTML: "<b>D&#39;Arcy</b>", Plain: "D'Arcy", URL: link})
	assert.Contains(t, raw, "multipart/alternative")
	assert.Equal(t, "D'Arcy\n\n"+link, mail.Text)
	const escaped = "https://shop.example/po?a=1&amp;b=&#34;&gt;&lt;i&gt;"
	assert.Equal(t, `<b>D&#39;Arcy</b><p><a href="`+escaped+`">`+escaped+`</a></p>`, mail.HTML)

	mail, _ = r.read(&channel.Message{Body: "<b>as typed</b>", URL: "/orders/7"})
	assert.Equal(t, "<b>as typed</b>", mail.Text)
	assert.Empty(t, mail.HTML)
	assert.NotContains(t, mail.Header, "Reply-To")
}

func TestARepeatIsTheSameMail(t *testing.T) {
	r := setup(t)
	batch := r.Deliveries(r.Message("hello"), r.addresses(2)...)
	verdicts := r.Send(batch[0], batch[0], batch[1])
	messages := r.sim.Messages()
	require.Len(t, messages, 3)
	assert.Equal(t, "<notifyhub."+batch[0].ID.String()+"@parts.example>", messages[0].ID)
	assert.Equal(t, messages[0].Raw, messages[1].Raw)
	assert.NotEqual(t, messages[0].ID, messages[2].ID)
	assert.Equal(t, messages[0].ID, "<"+verdicts[0].Reference+">")
	assert.Len(t, verdicts[0].RequestID, 19, "the server's queue id")
}

func TestAttachments(t *testing.T) {
	r := setup(t)
	m, content := r.Message("see attached"), []byte("\x00\xff\r\n.\r\n")
	var want []smtpsim.Attachment
	for _, a := range []struct{ name, given, sent string }{
		{"对账单 2026+1.pdf", "application/pdf", "application/pdf"},
		{strings.Repeat("长", 85), "text/csv; charset=gbk", "text/csv"},
		{`a"; filename="b.exe`, "text/plain\r\nX-Forged: 1", "application/octet-stream"},
		{"=?UTF-8?B?YS5leGU=?=", "message/rfc822", "application/octet-stream"},
	} {
		r.attach(m, a.name, a.given, content)
		want = append(want, smtpsim.Attachment{Name: a.name, OldName: a.name, Type: a.sent, Content: content})
	}
	mail, raw := r.read(m)
	assert.Equal(t, want, mail.Attachments)
	assert.Equal(t, "see attached", mail.Text)
	assert.Contains(t, raw, "charset=gbk")
	assert.NotContains(t, raw, "X-Forged")

	delete(r.Files, m.Attachments[1].ID)
	r.expect(r.SendOne(m), channel.Rejected, channel.CodeNoFile)
	assert.Equal(t, 1, r.sim.Calls())
}

func TestAMailPastTheServersSizeIsNotOffered(t *testing.T) {
	r := setupWith(t, smtpsim.Config{MaxBytes: 4096})
	r.expect(r.SendOne(r.Message(strings.Repeat("x", 5000))), channel.Unfit, "too_large")
	assert.Zero(t, r.sim.Calls())
	r.expect(r.SendOne(r.Message("small")), channel.Accepted, "")
	assert.Equal(t, 1, r.sim.Logins())
}

func TestCheck(t *testing.T) {
	r := setup(t)
	attached := func(files ...channel.Attachment) error { return r.Sender.Check(&channel.Message{Attachments: files}) }
	require.NoError(t, attached(channel.Attachment{Size: 20 << 20}))
	r.refused(attached(channel.Attachment{Size: 20 << 20}, channel.Attachment{Size: 1}), "attachments")
	r.refused(attached(channel.Attachment{Name: strings.Repeat("长", 86)}), "attachments[0].name")
	r.refused(attached(), "body")
	for _, replyTo := range []string{"help", "a@shop.example, b@shop.example", "a@shop.example\r\nBcc: b@shop.example"} {
		m := r.Message("hello")
		m.Options.Email.ReplyTo = replyTo
		r.refused(r.Sender.Check(m), "options.email.reply_to")
	}
}
