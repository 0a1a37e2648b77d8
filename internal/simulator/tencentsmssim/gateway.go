package tencentsmssim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

var authorization = regexp.MustCompile(`^TC3-HMAC-SHA256 Credential=([^/]+)/(\S+), SignedHeaders=(content-type;host\S*), Signature=(\w+)$`)

// authenticate checks the common headers and the TC3 signature, and returns nil or the refusal.
func (s *Simulator) authenticate(r *http.Request, body []byte) answer {
	match := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	seconds, _ := strconv.ParseInt(r.Header.Get("X-TC-Timestamp"), 10, 64)
	switch {
	case match == nil:
		return refusal("AuthFailure.InvalidAuthorization", "the Authorization header is malformed")
	case match[1] != keyID, s.Fault() == simulator.Revoked:
		return refusal("AuthFailure.SecretIdNotFound", "no such key: "+match[0])
	case time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute:
		return refusal("AuthFailure.SignatureExpire", "the timestamp is more than 5 minutes out")
	case r.Header.Get("X-TC-Version") != "2021-01-11":
		return refusal("NoSuchVersion", "no such version")
	case !strings.HasPrefix(r.Header.Get("X-TC-Region"), "ap-"):
		return refusal("UnsupportedRegion", "no such region")
	}
	canonical := fmt.Appendf(nil, "%s\n%s\n%s\n", r.Method, r.URL.Path, r.URL.RawQuery)
	for name := range strings.SplitSeq(match[3], ";") {
		value := r.Header.Get(name)
		if name == "host" {
			value = r.Host
		}
		canonical = fmt.Appendf(canonical, "%s:%s\n", name, strings.ToLower(value))
	}
	canonical = fmt.Appendf(canonical, "\n%s\n%x", match[3], sha256.Sum256(body))
	day := time.Unix(seconds, 0).UTC().Format("2006-01-02")
	key := keyed(keyed(keyed([]byte("TC3"+secret), day), "sms"), "tc3_request")
	signature := keyed(key, fmt.Sprintf("TC3-HMAC-SHA256\n%d\n%s\n%x", seconds, match[2], sha256.Sum256(canonical)))
	if match[2] != day+"/sms/tc3_request" || match[4] != hex.EncodeToString(signature) {
		return refusal("AuthFailure.SignatureFailure", "the signature does not match")
	}
	return nil
}

func keyed(key []byte, text string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}
