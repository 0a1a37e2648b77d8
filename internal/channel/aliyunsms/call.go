package aliyunsms

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

const (
	algorithm = "ACS3-HMAC-SHA256"
	// emptyHash is the SHA-256 of no bytes. Every parameter travels in the query.
	emptyHash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
)

// answer is what any action returns.
type answer struct {
	Code, Message string
	RequestID     string `json:"RequestId"`
	BizID         string `json:"BizId"`
	Details       struct {
		Rows []detail `json:"SmsSendDetailDTO"`
	} `json:"SmsSendDetailDTOs"`
}

// call makes one signed request. Its verdict is Accepted if Aliyun said OK.
func (s *sender) call(ctx context.Context, action string, query url.Values) (a answer, v channel.Verdict) {
	r := request{host: s.Host, action: action, version: "2017-05-25", query: canonicalQuery(query), nonce: rand.Text(), at: time.Now()}
	header, signature := r.sign(string(s.settings.AccessKeyID), string(s.settings.AccessKeySecret))
	header.Set("Accept", "application/json")
	response, failure := s.Do(ctx, http.MethodPost, s.Base+"/?"+r.query, header, nil)
	if failure == nil {
		failure = response.Decode(&a)
	}
	if failure != nil {
		return a, *failure
	}
	v = classify(response, a)
	v.After = max(v.After, response.RetryAfter())
	v.RequestID, v.Message = a.RequestID, channel.Redact(v.Message, signature)
	return a, v
}

// canonicalQuery sorts and encodes by RFC 3986, which has no + for a space.
func canonicalQuery(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }

// request is what signature V3 covers.
type request struct {
	host, action, version, query, nonce string
	at                                  time.Time
}

// sign returns the request's headers, and the signature that is among them.
func (r request) sign(keyID, secret string) (header http.Header, signature string) {
	header = http.Header{}
	names, block := "host", "host:"+r.host+"\n"
	for _, h := range [...]struct{ name, value string }{ // sorted by name
		{"x-acs-action", r.action},
		{"x-acs-content-sha256", emptyHash},
		{"x-acs-date", r.at.UTC().Format(time.RFC3339)},
		{"x-acs-signature-nonce", r.nonce},
		{"x-acs-version", r.version},
	} {
		header.Set(h.name, h.value)
		names += ";" + h.name
		block += h.name + ":" + h.value + "\n"
	}
	canonical := sha256.Sum256([]byte(strings.Join([]string{http.MethodPost, "/", r.query, block, names, emptyHash}, "\n")))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(algorithm + "\n" + hex.EncodeToString(canonical[:])))
	signature = hex.EncodeToString(mac.Sum(nil))
	header.Set("Authorization", algorithm+" Credential="+keyID+",SignedHeaders="+names+",Signature="+signature)
	return header, signature
}
