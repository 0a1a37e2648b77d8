package tencentimsim

import (
	"bytes"
	"compress/zlib"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// ExpireTokens ends every UserSig that has been seen.
func (s *Simulator) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sig := range s.sigs {
		s.sigs[sig] = time.Time{}
	}
}

// TokenCalls is how many different UserSigs have been seen, since callers make their own.
func (s *Simulator) TokenCalls() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sigs)
}

// authenticate returns nil or the refusal.
func (s *Simulator) authenticate(query url.Values) answer {
	sig := query.Get("usersig")
	switch _, err := strconv.ParseUint(query.Get("random"), 10, 32); {
	case err != nil, query.Get("contenttype") != "json":
		return refusal(60002, "the URL is malformed")
	case query.Get("sdkappid") != strconv.Itoa(appID):
		return refusal(60006, "no such application")
	case query.Get("identifier") != admin:
		return refusal(60010, "the identifier is not an admin")
	case s.Fault() == simulator.Revoked:
		return refusal(70009, "cannot verify "+sig)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	end, seen := s.sigs[sig]
	if !seen {
		var code int
		if end, code = verify(sig); code != 0 {
			return refusal(code, "cannot verify "+sig)
		}
		s.sigs[sig] = end
	}
	if time.Now().After(end) {
		return refusal(70001, "the UserSig has expired")
	}
	return nil
}

// verify returns when one of the admin's UserSigs ends, or an error code.
func verify(sig string) (end time.Time, code int) {
	var claims struct {
		Version    string `json:"TLS.ver"`
		Identifier string `json:"TLS.identifier"`
		AppID      int    `json:"TLS.sdkappid"`
		Time       int64  `json:"TLS.time"`
		Expire     int64  `json:"TLS.expire"`
		Sig        []byte `json:"TLS.sig"`
	}
	packed, err := base64.StdEncoding.DecodeString(strings.NewReplacer("*", "+", "-", "/", "_", "=").Replace(sig))
	if err != nil || strings.ContainsAny(sig, "+/=") {
		return end, 70003
	}
	unpacked, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil || json.UnmarshalRead(unpacked, &claims) != nil || claims.Version != "2.0" {
		return end, 70003
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(fmt.Appendf(nil, "TLS.identifier:%s\nTLS.sdkappid:%d\nTLS.time:%d\nTLS.expire:%d\n", claims.Identifier, claims.AppID, claims.Time, claims.Expire))
	switch {
	case claims.Identifier != admin:
		return end, 70013
	case claims.AppID != appID:
		return end, 70014
	case !hmac.Equal(claims.Sig, mac.Sum(nil)):
		return end, 70009
	}
	return time.Unix(claims.Time+claims.Expire, 0), 0
}
