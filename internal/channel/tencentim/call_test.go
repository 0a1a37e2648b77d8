package tencentim

import (
	"compress/zlib"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// Tencent publishes no vector. This one was computed apart from this code, from the steps of its library.
func TestUserSigVector(t *testing.T) {
	sig, err := (&signer{appID: 1400000001, admin: "administrator", key: "example-secret-key"}).sign(1700000000, 86400)
	require.NoError(t, err)
	standard := strings.NewReplacer("*", "+", "-", "/", "_", "=").Replace(sig)
	unpacker, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(standard)))
	require.NoError(t, err)
	text, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	assert.JSONEq(t, `{"TLS.ver":"2.0","TLS.identifier":"administrator","TLS.sdkappid":1400000001,"TLS.expire":86400,"TLS.time":1700000000,
		"TLS.sig":"n/WYc014rupCL1fzKgTzdNHAm6gsxTCrnJA8fgt1ORQ="}`, string(text))
}

func TestUserSigIsKeptAndRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := new(signer)
		current := func(refused string) string {
			sig, err := s.current(refused)
			require.NoError(t, err)
			return sig
		}
		first := current("")
		second := current(first)
		assert.NotEqual(t, first, second)
		assert.Equal(t, second, current(first))
		time.Sleep(11 * time.Hour)
		assert.Equal(t, second, current(""))
		time.Sleep(time.Hour)
		assert.NotEqual(t, second, current(""))
	})
}

func TestBatchAnswers(t *testing.T) {
	const yes, no, maybe = channel.Accepted, channel.Rejected, channel.Doubtful
	const list = `"ErrorList":[{"To_Account":"a","ErrorCode":70107}]`
	for text, want := range map[string][2]channel.Class{
		`{"ActionStatus":"OK","ErrorCode":0}`:                                             {yes, yes},
		`{"ActionStatus":"SomeError","ErrorCode":0,` + list + `}`:                         {no, yes},
		`{"ActionStatus":"OK",` + list + `}`:                                              {no, yes},
		`{"ActionStatus":"FAIL","ErrorCode":90012}`:                                       {no, no},
		`{"ActionStatus":"FAIL",` + list + `}`:                                            {no, maybe},
		`{"ActionStatus":"FAIL","ErrorCode":91000}`:                                       {maybe, maybe},
		`{"ActionStatus":"OK","ErrorCode":90012}`:                                         {maybe, maybe},
		`{"ActionStatus":"SomeError"}`:                                                    {maybe, maybe},
		`{"ActionStatus":"SomeError","ErrorList":[{"To_Account":"a"}]}`:                   {maybe, yes},
		`{"ActionStatus":"SomeError","ErrorList":[{"To_Account":"A","ErrorCode":70107}]}`: {maybe, maybe},
	} {
		var a answer
		require.NoError(t, json.Unmarshal([]byte(text), &a))
		own, others := a.verdicts([]string{"a", "b"})
		first, listed := own["a"]
		if !listed {
			first = others
		}
		assert.Equal(t, want, [2]channel.Class{first.Class, others.Class}, text)
	}
}

func TestLifeTime(t *testing.T) {
	now := time.Now()
	in := func(d time.Duration) channel.Delivery { return channel.Delivery{Expires: now.Add(d)} }
	for want, deliveries := range map[time.Duration][]channel.Delivery{
		0:           {in(time.Hour), {}},
		time.Hour:   {in(time.Minute), in(time.Hour)},
		minLifeTime: {in(-time.Second)},
		maxLifeTime: {in(1000 * time.Hour)},
	} {
		assert.Equal(t, want, lifeTime(deliveries, now))
	}
}
