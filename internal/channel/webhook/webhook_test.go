package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
)

// vectorSecret is that of the vector which the specification's libraries share.
const vectorSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" //nolint:gosec // published

func start(t *testing.T, changes ...any) (*channeltest.Rig, *webhooksim.Simulator) {
	t.Helper()
	sim := webhooksim.Start()
	return channeltest.NewRig(t, Type, sim, changes...), sim
}

func TestConformance(t *testing.T) {
	channeltest.Conform(t, Type, func(*testing.T) simulator.Provider { return webhooksim.Start() })
}

func TestPublishedVector(t *testing.T) {
	r, _ := start(t, "secret", vectorSecret)
	header, err := r.Sender.(*sender).header("msg_p5jXN8AQM9LWM0D4loKWxJek", time.Unix(1614265330, 0), []byte(`{"test": 2432232314}`))
	require.NoError(t, err)
	assert.Equal(t, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", header.Get("webhook-signature"))
	assert.Equal(t, "1614265330", header.Get("webhook-timestamp"))
	assert.Equal(t, "http_401", r.SendOne(r.Message("signed with another secret")).Code)
}

func TestLateRepeatHasTheSameIDAndBodyAndANewTime(t *testing.T) {
	r, sim := start(t)
	m := r.Message("12\" rim\nC:\\parts")
	m.Title, m.Data = "采购单", `{"n":12345678901234567890}`
	d := r.Deliveries(m, "")[0]
	d.Since = d.Since.Add(-time.Hour)
	for _, v := range r.Send(d, d) {
		require.Equal(t, channel.Accepted, v.Class)
	}
	got := sim.Messages()
	assert.Equal(t, got[0], got[1])
	assert.Equal(t, d.ID.String(), got[0].ID)
	assert.Equal(t, "采购单\n12\" rim\nC:\\parts", got[0].Text)
	assert.Contains(t, got[0].Raw, `"data":{"n":12345678901234567890}`)
	assert.Contains(t, got[0].Raw, `{"id":"`+d.ID.String()+`"`)
}

func TestStatuses(t *testing.T) {
	r, sim := start(t)
	for status, class := range map[int]channel.Class{
		200: channel.Accepted, 202: channel.Accepted, 299: channel.Accepted, 302: channel.Doubtful, 307: channel.Unfit,
		400: channel.Rejected, 403: channel.Blocked, 408: channel.Retry, 409: channel.Unfit, 410: channel.Unfit,
		429: channel.Throttled, 500: channel.Doubtful, 503: channel.Doubtful, 599: channel.Doubtful,
	} {
		sim.SetHook(func(simulator.Message) (int, http.Header) {
			return status, http.Header{"Retry-After": {"7"}, "Location": {sim.URL + "/elsewhere"}}
		})
		before := sim.Calls()
		v := r.SendOne(r.Message("hello"))
		assert.Equal(t, class, v.Class, status)
		assert.Equal(t, before+1, sim.Calls(), "no repeat, and no redirect")
		if class != channel.Accepted {
			assert.Equal(t, "http_"+strconv.Itoa(status), v.Code)
			assert.Equal(t, 7*time.Second, v.After)
		}
	}
	assert.Len(t, sim.Messages(), 3)
}

func TestSuccessWithABrokenBody(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "ok")
	}))
	defer server.Close()
	r, _ := start(t, "url", server.URL)
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("hello")).Class)
}

func TestCountOnly(t *testing.T) {
	r, sim := start(t)
	sim.CountOnly()
	sim.FailNext(1, http.StatusBadGateway)
	assert.Equal(t, "http_502", r.SendOne(r.Message("one")).Code)
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("two")).Class)
	assert.Equal(t, 1, sim.Taken())
	assert.Empty(t, sim.Messages())
}

func TestEndpoint(t *testing.T) {
	for _, row := range [][3]channel.URL{
		{"", "http://127.0.0.1/hook?k=1", "http://127.0.0.1/hook?k=1"},
		{"http://127.0.0.1/v1/", "/hook?back=http://x", "http://127.0.0.1/v1/hook?back=http://x"},
		{"http://127.0.0.1/v1", "hook", "http://127.0.0.1/v1/hook"},
		{"http://127.0.0.1", "//localhost/hook", "http://127.0.0.1/localhost/hook"},
		{"http://127.0.0.1", "http://localhost/hook", "http://localhost/hook"},
	} {
		got, err := Endpoint(row[0], row[1])
		require.NoError(t, err)
		assert.EqualValues(t, row[2], got.String())
	}
}

func TestWrongSettings(t *testing.T) {
	const address = "http://127.0.0.1/hook"
	for _, row := range []struct{ field, base, url, secret string }{
		{"url", "", "", vectorSecret},
		{"url", "", "/hook", vectorSecret},
		{"url", "", "ftp://127.0.0.1/hook", vectorSecret},
		{"base_url", address + "?k=1", "/hook", vectorSecret},
		{"secret", "", address, ""},
		{"secret", "", address, "hushhushhushhushhushhushhushhush"},
		{"secret", "", address, "whsec_hush"},
		{"secret", "", address, "whsec_hush hush, and not base64 at all!"},
	} {
		_, err := channeltest.Open(Type, map[string]any{"base_url": row.base, "url": row.url, "secret": row.secret}, nil)
		var f *fault.Error
		require.ErrorAs(t, err, &f, row)
		assert.Equal(t, "settings."+row.field, f.Field)
		assert.NotContains(t, f.Message, "hush")
	}
}
