package weixin

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// issuer is a provider in memory, for tests on synctest's clock.
type issuer struct {
	*Session
	fetches int
	// oldest is the first of its tokens that it still honours.
	oldest  int
	refusal *channel.Verdict
}

func newIssuer() *issuer {
	p := &issuer{Session: NewSession(&API{}, Request{})}
	p.fetch = func(context.Context) (*token, *channel.Verdict) {
		time.Sleep(time.Second)
		p.fetches++
		return &token{strconv.Itoa(p.fetches), time.Now().Add(time.Hour)}, p.refusal
	}
	p.call = func(_ context.Context, r Request, _ any) channel.Verdict {
		if n, _ := strconv.Atoi(r.token); n < p.oldest {
			return channel.Verdict{Class: channel.Unfit, Code: "42001"}
		}
		return channel.Verdict{Class: channel.Accepted}
	}
	return p
}

// crowd makes 20 calls at once, which must all end in one class.
func (p *issuer) crowd(t *testing.T, want channel.Class) {
	t.Helper()
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { assert.Equal(t, want, p.Call(t.Context(), Request{}, nil).Class) })
	}
	calls.Wait()
}

func TestCallsShareEachToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newIssuer()
		p.crowd(t, channel.Accepted)
		assert.Equal(t, 1, p.fetches)
		p.oldest = 2
		p.crowd(t, channel.Accepted)
		assert.Equal(t, 2, p.fetches, "revoked")
		time.Sleep(time.Hour)
		p.crowd(t, channel.Accepted)
		assert.Equal(t, 3, p.fetches, "expired")
	})
}

func TestARefusedFetchIsRemembered(t *testing.T) {
	for _, c := range []struct {
		refusal channel.Verdict
		class   channel.Class
		wait    time.Duration
	}{
		{channel.BadCredentials.Verdict("40001", ""), channel.Blocked, refusalWait},
		{channel.Codes{}.Verdict("99999", ""), channel.Blocked, refusalWait},
		{channel.TooFast.Wait(time.Minute).Verdict("45009", ""), channel.Throttled, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := newIssuer()
			p.refusal = &c.refusal
			p.crowd(t, c.class)
			assert.Equal(t, c.wait, p.Renew(t.Context()).After)
			assert.Equal(t, 2, p.fetches)
			time.Sleep(c.wait)
			p.crowd(t, c.class)
			assert.Equal(t, 3, p.fetches)
			p.refusal = nil
			time.Sleep(c.wait)
			p.crowd(t, channel.Accepted)
		})
	}
}

func TestFutileFetchesStopForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newIssuer()
		p.oldest = 3
		assert.Equal(t, channel.TokenRefused.Verdict("42001", ""), p.Call(t.Context(), Request{}, nil))
		p.crowd(t, channel.Retry)
		assert.Equal(t, 2, p.fetches)
		time.Sleep(futileWait)
		p.crowd(t, channel.Accepted)
		assert.Equal(t, 3, p.fetches)
	})
}

func TestWaitingForAFetchEndsAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newIssuer()
		go p.Renew(t.Context())
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		assert.Equal(t, channel.Retry, p.Call(ctx, Request{}, nil).Class)
		p.crowd(t, channel.Accepted)
	})
}

func TestOnlyProofCounts(t *testing.T) {
	for _, c := range []struct {
		status      int
		body        string
		send, fetch channel.Class
	}{
		{200, `{"errcode":0}`, channel.Accepted, channel.Retry},
		{200, `{"access_token":"T"}`, channel.Doubtful, channel.Retry},
		{200, `{"errcode":null}`, channel.Doubtful, channel.Retry},
		{200, `{"errcode":7}`, channel.Unfit, channel.Blocked},
		{500, `{"errcode":0}`, channel.Doubtful, channel.Retry},
		{504, `{"errcode":7}`, channel.Doubtful, channel.Retry},
		{400, `{"errcode":0}`, channel.Rejected, channel.Blocked},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = w.Write([]byte(c.body))
		}))
		client, err := channel.NewClient(channel.Env{}, channel.HTTPSettings{}, server.URL)
		require.NoError(t, err)
		api := &API{Client: client}
		assert.Equal(t, c.send, api.Call(t.Context(), Request{}, nil).Class, "%+v", c)
		assert.Equal(t, c.fetch, NewSession(api, Request{}).Call(t.Context(), Request{}, nil).Class, "%+v", c)
		server.Close()
	}
}
