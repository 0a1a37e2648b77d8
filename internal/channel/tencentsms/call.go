package tencentsms

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
)

const (
	algorithm     = "TC3-HMAC-SHA256"
	contentType   = "application/json; charset=utf-8"
	signedHeaders = "content-type;host"
)

// answer is what any action returns under "Response".
type answer struct {
	RequestID string `json:"RequestId"`
	Error     struct{ Code, Message string }
	Statuses  []struct{ PhoneNumber, SerialNo, Code, Message string } `json:"SendStatusSet"`
	Pulled    []pulled                                                `json:"PullSmsSendStatusSet"`
}

// call makes one signed request, and returns a verdict if it failed as a whole.
func (s *sender) call(ctx context.Context, action string, request any) (answer, *channel.Verdict) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer{}, new(channel.Common.Verdict(channel.CodeBadMessage, err.Error()))
	}
	now, header := time.Now(), http.Header{}
	scope, signature := sign(string(s.settings.SecretKey), "sms", s.Host, now, body)
	header.Set("Authorization", algorithm+" Credential="+string(s.settings.SecretID)+"/"+scope+", SignedHeaders="+signedHeaders+", Signature="+signature)
	header.Set("Content-Type", contentType)
	header.Set("X-TC-Action", action)
	header.Set("X-TC-Version", "2021-01-11")
	header.Set("X-TC-Region", s.settings.Region)
	header.Set("X-TC-Timestamp", strconv.FormatInt(now.Unix(), 10))
	response, failure := s.Do(ctx, http.MethodPost, s.Base+"/", header, body)
	if failure != nil {
		return answer{}, failure
	}
	var envelope struct{ Response answer }
	switch a := &envelope.Response; {
	case response.Status != http.StatusOK, response.Decode(&envelope) != nil, a.RequestID == "":
		return answer{}, new(response.Unexpected())
	case a.Error.Code != "":
		v := classify(a.Error.Code, channel.Redact(a.Error.Message, signature))
		v.RequestID = a.RequestID
		return answer{}, &v
	default:
		return *a, nil
	}
}

// sign returns the credential scope and the TC3 signature of a POST to /.
func sign(secret, service, host string, at time.Time, body []byte) (scope, signature string) {
	date := at.UTC().Format(time.DateOnly)
	scope = date + "/" + service + "/tc3_request"
	canonical := "POST\n/\n\ncontent-type:" + contentType + "\nhost:" + host + "\n\n" + signedHeaders + "\n" + digest(body)
	toSign := algorithm + "\n" + strconv.FormatInt(at.Unix(), 10) + "\n" + scope + "\n" + digest([]byte(canonical))
	key := []byte("TC3" + secret)
	for _, text := range []string{date, service, "tc3_request", toSign} {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		key = mac.Sum(nil)
	}
	return scope, hex.EncodeToString(key)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
