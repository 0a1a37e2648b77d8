package tencentim

import (
	"bytes"
	"compress/zlib"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// sigLife is how many seconds a UserSig is good for. It is used for half of them.
const sigLife = 24 * 3600

// sigEncoding is Tencent's own, and not base64url.
var sigEncoding = base64.NewEncoding("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789*-").WithPadding('_')

// signer makes and keeps the admin's UserSig.
type signer struct {
	appID      uint64
	admin, key string

	mu         sync.Mutex
	sig        string
	made, life int64
}

// current returns a UserSig other than the one that was refused, if any was.
// Calls that were refused together share its successor.
func (s *signer) current(refused string) (sig string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().Unix()
	if s.sig != "" && s.sig != refused && now >= s.made && now < s.made+sigLife/2 {
		return s.sig, nil
	}
	if now == s.made {
		s.life++ // or it would come out the same
	} else {
		s.made, s.life = now, sigLife
	}
	s.sig, err = s.sign(s.made, s.life)
	return s.sig, err
}

// sign returns a UserSig of version 2.
func (s *signer) sign(made, life int64) (string, error) {
	mac := hmac.New(sha256.New, []byte(s.key))
	mac.Write(fmt.Appendf(nil, "TLS.identifier:%s\nTLS.sdkappid:%d\nTLS.time:%d\nTLS.expire:%d\n", s.admin, s.appID, made, life))
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	if err := json.MarshalWrite(packer, map[string]any{
		"TLS.ver": "2.0", "TLS.identifier": s.admin, "TLS.sdkappid": s.appID, "TLS.time": made, "TLS.expire": life,
		"TLS.sig": base64.StdEncoding.EncodeToString(mac.Sum(nil)),
	}, json.Deterministic(true)); err != nil {
		return "", err
	}
	if err := packer.Close(); err != nil {
		return "", err
	}
	return sigEncoding.EncodeToString(packed.Bytes()), nil
}
