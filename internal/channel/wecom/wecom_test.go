package wecom_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/wecom"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
)

func TestAppConforms(t *testing.T) {
	channeltest.Conform(t, wecom.AppType, func(*testing.T) simulator.Provider { return wecomsim.StartApp() })
}

func TestRobotConforms(t *testing.T) {
	channeltest.Conform(t, wecom.RobotType, func(*testing.T) simulator.Provider { return wecomsim.StartRobot() })
}

func newApp(t *testing.T, changes ...any) (*channeltest.Rig, *wecomsim.App) {
	t.Helper()
	sim := wecomsim.StartApp()
	return channeltest.NewRig(t, wecom.AppType, sim, changes...), sim
}

func newRobot(t *testing.T) (*channeltest.Rig, *wecomsim.Robot) {
	t.Helper()
	sim := wecomsim.StartRobot()
	return channeltest.NewRig(t, wecom.RobotType, sim), sim
}

// stopClock returns a function that moves the simulator's clock on.
func stopClock(sim interface{ SetClock(func() time.Time) }) func(time.Duration) {
	var passed atomic.Int64
	start := time.Now()
	sim.SetClock(func() time.Time { return start.Add(time.Duration(passed.Load())) })
	return func(d time.Duration) { passed.Add(int64(d)) }
}

func outcomes(verdicts ...channel.Verdict) (list []string) {
	for _, v := range verdicts {
		list = append(list, strings.TrimSpace(v.Class.String()+" "+v.Code))
	}
	return list
}

func fieldOf(err error) string {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f.Field
	}
	return ""
}

func TestSettingsAreChecked(t *testing.T) {
	for _, c := range []struct {
		kind     channel.Type
		settings map[string]any
		field    string
	}{
		{wecom.AppType, map[string]any{"secret": "s", "agent_id": 1}, "corp_id"},
		{wecom.AppType, map[string]any{"corp_id": "ww", "agent_id": 1}, "secret"},
		{wecom.AppType, map[string]any{"corp_id": "ww", "secret": "s"}, "agent_id"},
		{wecom.AppType, map[string]any{"corp_id": "ww", "secret": "s", "agent_id": "one"}, "agent_id"},
		{wecom.RobotType, map[string]any{}, "key"},
		{wecom.RobotType, map[string]any{"key": "http://127.0.0.1/cgi-bin/webhook/send?key=k"}, "key"},
	} {
		_, err := channeltest.Open(c.kind, c.settings, nil)
		assert.Equal(t, "settings."+c.field, fieldOf(err))
	}
}

func TestEachMemberOfABatchHasAResult(t *testing.T) {
	r, sim := newApp(t, "agent_id", "1000002")
	verdicts := r.Send(r.Deliveries(r.Message("hi"), "Ann", "Stranger", wecomsim.Unlicensed, "ann", "@all", "@ALL", "bob|cy", " @all", "")...)
	bad := "rejected bad_address"
	assert.Equal(t, []string{"accepted", "rejected invalid_user", "rejected unlicensed_user", "accepted", bad, bad, bad, bad, bad}, outcomes(verdicts...))
	require.Len(t, sim.Messages(), 1)
	assert.Equal(t, "Ann", sim.Messages()[0].Address)
	assert.Equal(t, sim.Messages()[0].ID, verdicts[0].Reference)
	assert.Empty(t, verdicts[1].Reference)

	verdicts = r.Send(r.Deliveries(r.Message("hi"), "Stranger", wecomsim.Unlicensed, "stranger2")...)
	assert.Equal(t, []string{"rejected 81013", "rejected unlicensed_user", "rejected 81013"}, outcomes(verdicts...))

	assert.Equal(t, []string{bad}, outcomes(r.Send(r.Deliveries(r.Message("hi"), "@all")...)...))
	assert.Equal(t, 2, sim.Calls())
}

func TestAThousandMembersTakeOneCall(t *testing.T) {
	r, sim := newApp(t)
	members := make([]string, 1001)
	for i := range members {
		members[i] = sim.Address(i)
	}
	r.Send(r.Deliveries(r.Message("hi"), members...)...)
	assert.Len(t, sim.Messages(), 1001)
	assert.Equal(t, 2, sim.Calls())
}

func TestARefusedBatchBlamesNobodyInParticular(t *testing.T) {
	r, sim := newApp(t)
	sim.FailNext(2, 40003)
	assert.Equal(t, []string{"split batch_refused", "split batch_refused"}, outcomes(r.Send(r.Deliveries(r.Message("hi"), "ann", "bob")...)...))
	assert.Equal(t, []string{"rejected 40003"}, outcomes(r.SendOne(r.Message("hi"))))
}

// newGateway is an application behind a gateway that gives every send one answer,
// and passes no other call but that for a token.
func newGateway(t *testing.T, answer string) *channeltest.Rig {
	t.Helper()
	mux := http.NewServeMux()
	serve := func(path, body string) {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) })
	}
	serve("/cgi-bin/gettoken", `{"errcode":0,"access_token":"T","expires_in":7200}`)
	serve("/cgi-bin/message/send", answer)
	gateway := httptest.NewServer(mux)
	t.Cleanup(gateway.Close)
	r, _ := newApp(t, "base_url", gateway.URL)
	return r
}

func TestAnUnknownIDInTheAnswerLeavesTheRestInDoubt(t *testing.T) {
	r := newGateway(t, `{"errcode":0,"msgid":"m","invaliduser":"ann|somebody"}`)
	assert.Equal(t, []string{"rejected invalid_user", "doubtful bad_reply"}, outcomes(r.Send(r.Deliveries(r.Message("hi"), "ann", "bob")...)...))
}

func TestProbe(t *testing.T) {
	r, _ := newApp(t, "agent_id", 7)
	assert.Equal(t, []string{"blocked 301002"}, outcomes(*r.Sender.(channel.Prober).Probe(t.Context())))
	assert.Nil(t, newGateway(t, "").Sender.(channel.Prober).Probe(t.Context()))
}

func TestARefusedTokenIsReplacedOnce(t *testing.T) {
	for _, code := range []int{40014, 42001, 40001} {
		r, sim := newApp(t)
		sim.FailNext(1, code)
		assert.Equal(t, channel.Accepted, r.SendOne(r.Message("hi")).Class)
		assert.Equal(t, []int{2, 2, 1}, []int{sim.TokenCalls(), sim.Calls(), len(sim.Messages())}, code)
	}
}

func TestTokensThatAreAllRefusedCauseNoLoop(t *testing.T) {
	r, sim := newApp(t)
	sim.RefuseTokens(40014)
	for range 50 {
		assert.Equal(t, channel.TokenRefused.Verdict("40014", "access_token [secret] refused"), r.SendOne(r.Message("hi")))
	}
	assert.Equal(t, 2, sim.TokenCalls())

	sim.RefuseTokens(0)
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("hi")).Class)
	sim.ExpireTokens()
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("hi")).Class)
}

func TestAWrongSecretDoesNotGetTheAddressBanned(t *testing.T) {
	r, sim := newApp(t, "secret", "hush-wrong")
	for range 20 {
		for _, v := range []channel.Verdict{r.SendOne(r.Message("hi")), *r.Sender.(channel.Prober).Probe(t.Context())} {
			assert.Equal(t, []string{"blocked 40001"}, outcomes(v))
			assert.Equal(t, 5*time.Minute, v.After)
			assert.NotContains(t, v.Message, "hush")
		}
	}
	assert.Equal(t, 2, sim.TokenCalls())
}

func TestTheMemberLimitsAreThoseAtWhichWeComDiscards(t *testing.T) {
	r, sim := newApp(t)
	wait, limits := stopClock(sim), r.Sender.Traits().Limits
	send := func(n int) {
		for range n {
			// Equal texts also show that the duplicate check is off.
			require.Equal(t, channel.Accepted, r.SendOne(r.Message("the same")).Class)
		}
	}
	send(limits[0].Count + 1)
	assert.Equal(t, 1, sim.Discarded())
	for left := limits[1].Count - limits[0].Count; left > 0; left -= limits[0].Count {
		wait(limits[0].Per)
		send(min(left, limits[0].Count))
	}
	assert.Equal(t, 1, sim.Discarded())
	send(1)
	assert.Equal(t, 2, sim.Discarded())
	wait(limits[1].Per)
	send(1)
	assert.Len(t, sim.Messages(), limits[1].Count+1)
}

func TestTheRobotLimitIsThatAtWhichWeComRefuses(t *testing.T) {
	r, sim := newRobot(t)
	wait, limit := stopClock(sim), r.Sender.Traits().Limits[0]
	for i := range limit.Count {
		require.Equal(t, channel.Accepted, r.SendOne(r.Message(strconv.Itoa(i))).Class)
	}
	v := r.SendOne(r.Message("more"))
	assert.Equal(t, []string{"throttled 45009"}, outcomes(v))
	wait(v.After)
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("more")).Class)
}

func TestRecall(t *testing.T) {
	r, sim := newApp(t)
	wait, recaller := stopClock(sim), r.Sender.(channel.Recaller)
	first, second := r.SendOne(r.Message("first")), r.SendOne(r.Message("second"))
	assert.Equal(t, channel.Accepted, recaller.Recall(t.Context(), first.Reference).Class)
	wait(25 * time.Hour)
	assert.Equal(t, []string{"rejected 42052"}, outcomes(recaller.Recall(t.Context(), second.Reference)))
	assert.Equal(t, []string{first.Reference}, sim.Recalled())
}
