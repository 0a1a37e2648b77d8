package sms

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
)

const (
	minToken = 16
	maxCode  = 64

	// CodeUndelivered stands in for the carrier's code where a failed receipt has none.
	CodeUndelivered = "undelivered"
)

// ReceiptSettings is part of each vendor's settings. Neither signs its receipts,
// so a secret in the URL is all that tells them from a stranger's.
type ReceiptSettings struct {
	ReceiptToken channel.Secret `json:"receipt_token,omitempty"`
}

// Check refuses a token that is short enough to guess.
func (s ReceiptSettings) Check() error {
	if s.ReceiptToken != "" && utf8.RuneCountInString(string(s.ReceiptToken)) < minToken {
		return fault.Field("receipt_token", "invalid_value", "must have at least %d characters", minToken)
	}
	return nil
}

// Read authenticates a callback and decodes its body into rows. Without a token
// in the settings it refuses every one.
func (s ReceiptSettings) Read(c channel.Callback, rows any) error {
	// Digests have one length, so the token's stays hidden too.
	want, got := sha256.Sum256([]byte(s.ReceiptToken)), sha256.Sum256([]byte(c.Query.Get("token")))
	if subtle.ConstantTimeCompare(want[:], got[:]) != 1 || s.ReceiptToken == "" {
		return fault.New(fault.Unauthenticated, "unauthenticated", "the URL must end in ?token= and the provider's receipt_token setting")
	}
	if json.Unmarshal(c.Body, rows, jsontext.AllowInvalidUTF8(true)) != nil {
		return fault.New(fault.Malformed, "malformed_json", "the body must be a JSON array of receipts")
	}
	return nil
}

// Delivered is the report of a message that arrived at a time written as the
// vendors write it. One that cannot be read is left out.
func Delivered(at string) channel.Report {
	t, _ := time.ParseInLocation(time.DateTime, at, channel.ChinaTime)
	return channel.Report{Fate: channel.Delivered, At: t}
}

// Undelivered is the report of a failure. Carriers' codes are not from any list.
func Undelivered(code, message string) channel.Report {
	return channel.Report{Fate: channel.Undelivered, Code: cmp.Or(channel.Cut(code, maxCode), CodeUndelivered), Message: message}
}
