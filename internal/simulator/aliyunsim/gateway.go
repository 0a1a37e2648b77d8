package aliyunsim

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// authenticate checks signature V3, and returns nil or the refusal.
func (s *Simulator) authenticate(r *http.Request) answer {
	authorization := r.Header.Get("Authorization")
	if s.Fault() == simulator.Revoked || !strings.HasPrefix(authorization, "ACS3-HMAC-SHA256 Credential="+keyID+",") {
		return refusal("InvalidAccessKeyId.NotFound", "Specified access key is not found: "+authorization)
	}
	if r.Header.Get("x-acs-version") != "2017-05-25" {
		return refusal("InvalidVersion", "Specified parameter Version is not valid.")
	}
	if at, err := time.Parse("2006-01-02T15:04:05Z", r.Header.Get("x-acs-date")); err != nil || time.Since(at).Abs() > 15*time.Minute {
		return refusal("InvalidTimeStamp.Expired", "Specified time stamp or date value is expired.")
	}
	body, err := io.ReadAll(r.Body)
	bodyHash := fmt.Sprintf("%x", sha256.Sum256(body))
	names, block := signedHeaders(r)
	canonical := fmt.Sprintf("%s\n/\n%s\n%s\n%s\n%s", r.Method, sortedQuery(r), block, names, bodyHash)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "ACS3-HMAC-SHA256\n%x", sha256.Sum256([]byte(canonical))))
	if err != nil || r.Header.Get("x-acs-content-sha256") != bodyHash ||
		authorization != fmt.Sprintf("ACS3-HMAC-SHA256 Credential=%s,SignedHeaders=%s,Signature=%x", keyID, names, mac.Sum(nil)) {
		return refusal("SignatureDoesNotMatch", "Specified signature does not match our calculation. server CanonicalRequest is "+canonical)
	}
	nonce := r.Header.Get("x-acs-signature-nonce")
	s.mu.Lock()
	defer s.mu.Unlock()
	if nonce == "" || s.nonces[nonce] {
		return refusal("SignatureNonceUsed", "Specified signature nonce was used already.")
	}
	s.nonces[nonce] = true
	return nil
}

func signedHeaders(r *http.Request) (names, block string) {
	signed := map[string]string{"host": r.Host}
	for name, values := range r.Header {
		if name = strings.ToLower(name); name == "content-type" || strings.HasPrefix(name, "x-acs-") {
			signed[name] = strings.TrimSpace(values[0])
		}
	}
	sorted := slices.Sorted(maps.Keys(signed))
	for _, name := range sorted {
		block += name + ":" + signed[name] + "\n"
	}
	return strings.Join(sorted, ";"), block
}

// sortedQuery encodes what was received afresh, as the gateway does.
func sortedQuery(r *http.Request) string {
	const unreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.~"
	var out []byte
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		out = append(out, "&"+name+"="...)
		for _, b := range []byte(query.Get(name)) {
			if strings.IndexByte(unreserved, b) >= 0 {
				out = append(out, b)
			} else {
				out = fmt.Appendf(out, "%%%02X", b)
			}
		}
	}
	return strings.TrimPrefix(string(out), "&")
}
