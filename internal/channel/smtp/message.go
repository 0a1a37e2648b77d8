package smtp

import (
	"bytes"
	"context"
	"fmt"
	"html"
	"net/mail"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	// maxAttached bounds a mail's attachments together, before they grow by a third in base64.
	maxAttached = 20 << 20
	// maxFileName keeps an encoded name within SMTP's longest line.
	maxFileName = 255

	replyToField = "options.email.reply_to"
)

func (s *sender) Check(m *channel.Message) error {
	if m.Text() == "" && m.HTML == "" && len(m.Attachments) == 0 {
		return fault.Field("body", "required", "is required for a mail that has no title and no attachment")
	}
	attached := 0
	for i, a := range m.Attachments {
		if err := input.Text(fmt.Sprintf("attachments[%d].name", i), a.Name, maxFileName); err != nil {
			return err
		}
		attached += a.Size
	}
	if attached > maxAttached {
		return fault.Field("attachments", "too_long", "have %d bytes together; the limit for a mail is %d", attached, maxAttached)
	}
	_, err := replyTo(m)
	return err
}

// replyTo returns one address or none.
func replyTo(m *channel.Message) ([]*mail.Address, error) {
	if m.Options.Email.ReplyTo == "" {
		return nil, nil
	}
	address, err := namedMailbox(replyToField, m.Options.Email.ReplyTo)
	return []*mail.Address{address}, err
}

// messageID is the same for every attempt at a delivery.
func (r *relay) messageID(d channel.Delivery) string {
	_, domain, _ := strings.Cut(r.from.Address, "@")
	return "notifyhub." + d.ID.String() + "@" + domain
}

func (s *sender) compose(ctx context.Context, d channel.Delivery, to string) ([]byte, *channel.Verdict) {
	m, msg := d.Message, gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	answerTo, err := replyTo(m)
	if err != nil {
		return nil, new(channel.Common.Verdict(channel.CodeBadMessage, err.Error()))
	}
	msg.FromMailAddress(s.from)
	msg.ToMailAddress(&mail.Address{Address: to})
	msg.ReplyToMailAddress(answerTo...)
	msg.Subject(headerText(oneLine(m.Title)))
	msg.SetMessageIDWithValue(s.messageID(d))
	msg.SetDateWithValue(d.Since)
	msg.SetGenHeader("Auto-Submitted", "auto-generated") // so that no out-of-office reply comes

	text, page := m.PlainBody(), m.HTML
	if link := m.Link(); link != "" {
		text = strings.TrimLeft(text+"\n\n"+link, "\n")
		page += fmt.Sprintf(`<p><a href="%[1]s">%[1]s</a></p>`, html.EscapeString(link))
	}
	msg.SetBodyString(gomail.TypeTextPlain, text)
	if m.HTML != "" {
		msg.AddAlternativeString(gomail.TypeTextHTML, page)
	}

	for _, a := range m.Attachments {
		content, err := s.files.Content(ctx, a.ID)
		if fault.Is(err, fault.NotFound) {
			return nil, new(channel.Common.Verdict(channel.CodeNoFile, "file "+a.ID.String()+" no longer exists"))
		} else if err != nil {
			return nil, new(channel.Common.Verdict(channel.CodeInternal, err.Error()))
		}
		msg.AttachReadSeeker(a.Name, bytes.NewReader(content), func(f *gomail.File) { describe(f.Header, a) })
	}
	var out bytes.Buffer
	if _, err := msg.WriteTo(&out); err != nil {
		return nil, new(channel.Common.Verdict(channel.CodeInternal, err.Error()))
	}
	return out.Bytes(), nil
}
