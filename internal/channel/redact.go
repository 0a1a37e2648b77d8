package channel

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxMessage = 300
	// minSecret spares short values, such as a query's "1", which would match anywhere.
	minSecret = 4
)

var (
	phone   = regexp.MustCompile(`\b(\d{0,4}1[3-9]\d|\d{4})\d{4}(\d{4})\b|(\+\d{3})\d{2,8}(\d{2})\b`)
	mailbox = regexp.MustCompile(`([\w.+-])[\w.+-]*(@[\w-]+\.[\w.-]+)`)
)

// Redact returns a provider's text as it may be stored and logged: without
// secrets, with phone numbers and mailboxes masked, on one short line.
func Redact(text string, secrets ...string) string {
	if text == "" {
		return ""
	}
	text = phone.ReplaceAllString(Cut(Hide(text, secrets...), 4*maxMessage), "$1$3****$2$4")
	text = mailbox.ReplaceAllString(text, "$1***$2")
	return Cut(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "), maxMessage)
}

// Hide takes secrets out of text.
func Hide(text string, secrets ...string) string {
	if text == "" {
		return ""
	}
	// A long secret may contain a short one.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(secret) >= minSecret {
			for _, form := range []string{secret, url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
				text = strings.ReplaceAll(text, form, "[secret]")
			}
		}
	}
	return text
}

// Cut returns at most most bytes of text, as valid UTF-8.
func Cut(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
