package wechatofficialsim

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // the protocol signs with it
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// The statuses of a receipt, spaced as WeChat spaces them.
const (
	Success      = "success"
	UserBlock    = "failed:user block"
	SystemFailed = "failed: system failed"
)

// Receipt returns the event that reports on a message, in the clear.
func (s *Simulator) Receipt(m simulator.Message, status string) string {
	return fmt.Sprintf("<xml><ToUserName><![CDATA[gh_01]]></ToUserName><FromUserName><![CDATA[%s]]></FromUserName><CreateTime>%d</CreateTime>"+
		"<MsgType><![CDATA[event]]></MsgType><Event><![CDATA[TEMPLATESENDJOBFINISH]]></Event><MsgID>%s</MsgID><Status><![CDATA[%s]]></Status></xml>",
		m.Address, s.unix(), m.ID, status)
}

// Seal returns the query and the body with which an event is posted in safe mode.
func (s *Simulator) Seal(event string) (url.Values, []byte) {
	text := binary.BigEndian.AppendUint32([]byte(rand.Text()[:16]), uint32(len(event))) //nolint:gosec // events are short
	text = append(text, event+appID...)
	pad := 32 - len(text)%32
	text = append(text, bytes.Repeat([]byte{byte(pad)}, pad)...)
	// The key is a constant of the right form.
	key, _ := base64.StdEncoding.DecodeString(aesKey + "=")
	block, _ := aes.NewCipher(key)
	cipher.NewCBCEncrypter(block, key[:16]).CryptBlocks(text, text)

	sealed, timestamp, nonce := base64.StdEncoding.EncodeToString(text), strconv.FormatInt(s.unix(), 10), s.Serial()
	query := url.Values{
		"timestamp": {timestamp}, "nonce": {nonce}, "encrypt_type": {"aes"},
		"signature": {sign(token, timestamp, nonce)}, "msg_signature": {sign(token, timestamp, nonce, sealed)},
	}
	return query, []byte("<xml><ToUserName><![CDATA[gh_01]]></ToUserName><Encrypt><![CDATA[" + sealed + "]]></Encrypt></xml>")
}

// PostReceipt posts the receipt for a taken message. It fails unless the answer is 200.
func (s *Simulator) PostReceipt(ctx context.Context, address string, m simulator.Message, status string) error {
	query, body := s.Seal(s.Receipt(m, status))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"?"+query.Encode(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "text/xml")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the receipt was answered with %s", response.Status)
	}
	_ = response.Body.Close() // only its status counts
	return err
}

func (s *Simulator) unix() int64 {
	var now time.Time
	s.Locked(func() { now = s.Now() })
	return now.Unix()
}

func sign(parts ...string) string {
	slices.Sort(parts)
	return fmt.Sprintf("%x", sha1.Sum([]byte(strings.Join(parts, "")))) //nolint:gosec // the protocol signs with it
}
