package smtp

import (
	"encoding/base64"
	"mime"
	"net/mail"
	"net/textproto"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxAddress = 254
	// wordBytes of text make an encoded word that fits on a header's first line.
	wordBytes = 36
)

// mailbox returns an address as every server takes it: bare, and in ASCII.
func mailbox(address string) (string, bool) {
	parsed, err := mail.ParseAddress(address)
	if err != nil || parsed.Address != address {
		return "", false
	}
	local, domain, _ := strings.Cut(address, "@")
	domain, err = idna.Lookup.ToASCII(domain)
	address = local + "@" + domain
	return address, err == nil && len(address) <= maxAddress && !strings.ContainsFunc(address, unprintable)
}

// namedMailbox reads an address that may have a display name.
func namedMailbox(field, text string) (*mail.Address, error) {
	if err := input.Key(field, text); err != nil {
		return nil, err
	}
	if parsed, err := mail.ParseAddress(text); err == nil {
		if address, ok := mailbox(parsed.Address); ok {
			return &mail.Address{Name: oneLine(parsed.Name), Address: address}, nil
		}
	}
	return nil, fault.Field(field, "invalid_value", "must be one address, like help@example.com or Help Desk <help@example.com>")
}

func unprintable(r rune) bool { return r < ' ' || r > '~' }

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }), " ")
}

// needsEncoding is also true of text that looks encoded, which a reader would decode.
func needsEncoding(text string) bool {
	return strings.ContainsFunc(text, unprintable) || strings.Contains(text, "=?")
}

// headerText encodes text by RFC 2047, where it needs that.
func headerText(text string) string {
	if !needsEncoding(text) {
		return text
	}
	var words []string
	for text = strings.ToValidUTF8(text, "\uFFFD"); text != ""; {
		word := channel.Cut(text, wordBytes)
		words, text = append(words, "=?UTF-8?B?"+base64.StdEncoding.EncodeToString([]byte(word))+"?="), text[len(word):]
	}
	return strings.Join(words, " ")
}

// describe gives an attachment its name twice: by RFC 2231, which is the standard,
// and by RFC 2047, which is all that some mail programs read.
func describe(header textproto.MIMEHeader, a channel.Attachment) {
	kind, given, err := mime.ParseMediaType(a.ContentType)
	// The types that hold other parts may not be in base64.
	if major, minor, _ := strings.Cut(kind, "/"); err != nil || minor == "" || major == "multipart" || major == "message" {
		kind = "application/octet-stream"
	}
	params := map[string]string{"name": headerText(a.Name)}
	if charset := given["charset"]; charset != "" {
		params["charset"] = charset
	}
	header.Set("Content-Type", mime.FormatMediaType(kind, params))
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": a.Name})
	if needsEncoding(a.Name) {
		disposition = "attachment; filename*=UTF-8''" + strings.ReplaceAll(url.QueryEscape(a.Name), "+", "%20")
	}
	header.Set("Content-Disposition", disposition)
}
