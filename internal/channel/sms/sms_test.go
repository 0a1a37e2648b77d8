package sms_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
	"github.com/notifyhub/notifyhub/internal/fault"
)

func TestValid(t *testing.T) {
	for _, number := range []string{"+8613800000001", "+85261234567", "+12025550123"} {
		assert.True(t, sms.Valid(number), number)
	}
	for _, number := range []string{
		"", "+86", "13800000001", "+861380000000", "+862012345678", "+0123456789", "+8613800000001\n", "+12025550123,+12025550124",
	} {
		assert.False(t, sms.Valid(number), number)
	}
}

func TestReceiptsNeedTheToken(t *testing.T) {
	const token = "0123456789abcdef"
	read := func(setting channel.Secret, given, body string) error {
		return sms.ReceiptSettings{ReceiptToken: setting}.Read(channel.Callback{Query: url.Values{"token": {given}}, Body: []byte(body)}, new([]struct{}))
	}
	require.NoError(t, read(token, token, "[{}]"))
	for _, given := range []string{"", token[:15], token + "0", strings.ToUpper(token)} {
		assert.True(t, fault.Is(read(token, given, "[]"), fault.Unauthenticated), given)
	}
	assert.True(t, fault.Is(read("", "", "[]"), fault.Unauthenticated), "no setting opens nothing")
	for _, body := range []string{"", "{}", "[1]", "[{"} {
		assert.True(t, fault.Is(read(token, token, body), fault.Malformed), body)
	}

	require.NoError(t, sms.ReceiptSettings{}.Check())
	require.NoError(t, sms.ReceiptSettings{ReceiptToken: token}.Check())
	require.ErrorContains(t, sms.ReceiptSettings{ReceiptToken: channel.Secret(token[:15])}.Check(), "receipt_token")
}

func TestReports(t *testing.T) {
	assert.Equal(t, time.Date(2026, 1, 5, 2, 0, 4, 0, time.UTC), sms.Delivered("2026-01-05 10:00:04").At.UTC())
	assert.Zero(t, sms.Delivered("soon").At)
	assert.Equal(t, sms.CodeUndelivered, sms.Undelivered("", "").Code)
	assert.Equal(t, strings.Repeat("停", 21), sms.Undelivered(strings.Repeat("停", 30), "").Code)
}
