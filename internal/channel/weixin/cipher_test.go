package weixin

import (
	"bytes"
	"crypto/cipher"
	"encoding/base64"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
)

// The values of Tencent's WXBizMsgCrypt samples.
const (
	sampleToken = "QDG6eK"
	sampleKey   = "jWmYm7qr5nMoAUwZRjGtBxmz3KA1tkAj3ykkR6q2B2C"
	sampleCorp  = "wx5823bf96d3bd56c7"
	sampleEcho  = "P9nAzCzyDtyTWESHep1vC5X9xho/qYX3Zpb4yKa9SKld1DsH3Iyt3tP3zNdtp+4RPcs8TgAE7OaBO+FZXvnaqQ=="
	sampleEvent = "RypEvHKD8QQKFhvQ6QleEB4J58tiPdvo+rtK1I9qca6aM/wvqnLSV5zEPeusUiX5L5X/0lWfrf0QADHHhGd3QczcdCUpj911L3vg3W/sYYvuJTs3TUUkSUXxaccAS0qhxchrRYt66wiSpGLYL42aM6A8dTT+6k4aSknmPj48kzJs8qLjvd4Xgpue06DOdnLxAUHzM6+kDZ+HMZfJYuR+LtwGc2hgf5gsijff0ekUNXZiqATP7PF5mZxZ3Izoun1s4zG4LUMnvw2r+KqCKIw+3IQH03v+BCA9nMELNqbSf6tiWSrXJB3LAVGUcallcrw8V2t9EL4EhzJWrQUax5wLVMNS0+rUPA3k22Ncx4XXZS9o0MBH27Bo6BpNelZpS+/uh9KsNlY6bHCmJU9p8g7m3fVKn28H3KDYA5Pl/T8Z1ptDAVe0lXdQ2YoyyH2uyPIGHBZZIs2pDBS8R07+qN+E7Q=="
)

var echoQuery = url.Values{"timestamp": {"1409659589"}, "nonce": {"263014780"}, "msg_signature": {"5c45ff5e21c57e6ad56bac8758b79b1d9ac89fd3"}}

func newCipher(t *testing.T, token, key channel.Secret, receiver string) *Cipher {
	t.Helper()
	c, err := NewCipher(token, key, receiver)
	require.NoError(t, err)
	return c
}

func TestCipherOpensTheOfficialSamples(t *testing.T) {
	c := newCipher(t, sampleToken, sampleKey, sampleCorp)
	echo, err := c.Open(echoQuery, sampleEcho)
	require.NoError(t, err)
	assert.Equal(t, "1616140317555161061", string(echo))

	event, err := c.Event(channel.Callback{
		Query: url.Values{"timestamp": {"1409659813"}, "nonce": {"1372623149"}, "msg_signature": {"477715d11cdb4164915debcba66cb864d751f3e6"}},
		Body:  []byte("<xml><ToUserName>" + sampleCorp + "</ToUserName><Encrypt><![CDATA[" + sampleEvent + "]]></Encrypt></xml>"),
	})
	require.NoError(t, err)
	assert.Len(t, event, 284)
	assert.Contains(t, string(event), "<MsgId>4561255354251345929</MsgId>")
}

func TestCipherNamesTheSettingThatDiffers(t *testing.T) {
	for want, c := range map[string]*Cipher{
		"token":            newCipher(t, "other", sampleKey, sampleCorp),
		"encoding_aes_key": newCipher(t, sampleToken, "A"+channel.Secret(sampleKey[1:]), sampleCorp),
		"another account":  newCipher(t, sampleToken, sampleKey, "wx01"),
	} {
		_, err := c.Open(echoQuery, sampleEcho)
		require.ErrorContains(t, err, want)
		assert.True(t, fault.Is(err, fault.Unauthenticated))
	}
}

func TestCipherChecksEveryLength(t *testing.T) {
	c := newCipher(t, sampleToken, sampleKey, sampleCorp)
	filled := func(size int, b byte) string {
		text := bytes.Repeat([]byte{b}, size)
		cipher.NewCBCEncrypter(c.block, c.iv).CryptBlocks(text, text)
		return base64.StdEncoding.EncodeToString(text)
	}
	for name, ciphertext := range map[string]string{
		"empty": "", "not base64": "!", "part of a block": "AAAA",
		"no pad": filled(64, 0), "pad too long": filled(64, 33), "all pad": filled(32, 32), "message past the end": filled(64, 1),
	} {
		_, _, ok := c.decrypt(ciphertext)
		assert.False(t, ok, name)
	}
}
