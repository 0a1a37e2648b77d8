package tencentim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/tencentim"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentimsim"
)

func setup(t *testing.T, changes ...any) (*channeltest.Rig, *tencentimsim.Simulator) {
	sim := tencentimsim.Start()
	return channeltest.NewRig(t, tencentim.Type, sim, changes...), sim
}

func TestConformance(t *testing.T) {
	channeltest.Conform(t, tencentim.Type, func(*testing.T) simulator.Provider { return tencentimsim.Start() })
}

func TestSettings(t *testing.T) {
	_, sim := setup(t)
	channeltest.RefusesEach(t, tencentim.Type, sim, map[string]string{"sdk_app_id": "app", "secret_key": "", "admin": "", "from_account": "通知"})
	for name, value := range map[string]any{"sdk_app_id": 7, "secret_key": "wrong", "admin": "a&b", "from_account": sim.Stranger()} {
		r, _ := setup(t, name, value)
		assert.Equal(t, channel.Blocked, r.SendOne(r.Message("x")).Class, name)
		assert.NotNil(t, r.Sender.(channel.Prober).Probe(t.Context()), name)
	}
}

func TestContent(t *testing.T) {
	r, sim := setup(t, "from_account", "notifier")
	m := &channel.Message{Title: "标题", Body: "**正文**", HTML: "<b>正文</b>", Plain: "正文", URL: "https://example.com/a"}
	d := r.Deliveries(m, sim.Address(0))[0]
	d.Expires = time.Now().AddDate(1, 0, 0)
	v := r.Send(d)[0]
	taken := sim.Messages()[0]
	assert.Equal(t, "标题\n正文\nhttps://example.com/a", taken.Text)
	assert.Equal(t, taken.ID, v.Reference)
	for _, part := range []string{`"From_Account":"notifier"`, `"MsgLifeTime":604800`, `"CloudCustomData":"` + d.ID.String() + `"`} {
		assert.Contains(t, taken.Raw, part)
	}

	m.Options.IM.Custom = `{"order":12345678901234567890}`
	r.SendOne(m)
	taken = sim.Messages()[1]
	assert.Equal(t, string(m.Options.IM.Custom), taken.Text)
	assert.Contains(t, taken.Raw, `"Desc":"标题"`)
	assert.NotContains(t, taken.Raw, "MsgLifeTime")
}

func TestCheckCountsBytesOnTheWire(t *testing.T) {
	r, _ := setup(t)
	require.ErrorContains(t, r.Sender.Check(r.Message(" ")), "body: is required")
	require.NoError(t, r.Sender.Check(r.Message(strings.Repeat("长", 2300))))
	for _, text := range []string{strings.Repeat("长", 2400), strings.Repeat(`"`, 3600)} {
		require.ErrorContains(t, r.Sender.Check(r.Message(text)), "the limit is 7168")
	}
	m := r.Message("x")
	m.Options.IM.Custom = input.Object(`{"a":"` + strings.Repeat("x", 7168) + `"}`)
	require.ErrorContains(t, r.Sender.Check(m), "options.im.custom")
}

func TestFullBatch(t *testing.T) {
	for _, row := range []struct {
		account     string
		text, calls int
	}{{"%d", 100, 1}, {"%032d", 100, 4}, {"%032d", 7100, 32}} {
		r, sim := setup(t)
		accounts := make([]string, 500)
		for i := range accounts {
			accounts[i] = fmt.Sprintf(row.account, 100_000+i)
		}
		for _, v := range r.Send(r.Deliveries(r.Message(strings.Repeat("x", row.text)), accounts...)...) {
			require.Equal(t, channel.Accepted, v.Class, "%+v", v)
		}
		assert.Len(t, sim.Messages(), 500)
		assert.Equal(t, row.calls, sim.Calls())
	}
}

func TestAccounts(t *testing.T) {
	r, sim := setup(t)
	var codes []string
	for _, v := range r.Send(r.Deliveries(r.Message("x"), `a","b`, strings.Repeat("x", 33), "张三", sim.Stranger(), "1001", "1001")...) {
		codes = append(codes, v.Code)
	}
	assert.Equal(t, []string{"", channel.CodeBadAddress, channel.CodeBadAddress, "70107", "", ""}, codes)
	assert.Len(t, sim.Messages(), 2)
	assert.Equal(t, "90012", r.Send(r.Deliveries(r.Message("x"), sim.Stranger())...)[0].Code)
}

func TestUserSigIsRenewedOnce(t *testing.T) {
	for _, code := range []string{"70001", "20002"} {
		r, sim := setup(t)
		sim.FailNext(1, code)
		assert.Equal(t, channel.Accepted, r.SendOne(r.Message("x")).Class)
		sim.FailNext(100, code)
		v := r.SendOne(r.Message("x"))
		assert.Equal(t, channel.Blocked, v.Class)
		assert.Equal(t, code, v.Code)
		assert.Equal(t, 4, sim.Calls())
		assert.Len(t, sim.Messages(), 1)
	}
}

func TestUserSigIsNotQuoted(t *testing.T) {
	r, sim := setup(t)
	sim.Set(simulator.Revoked)
	assert.Equal(t, "cannot verify [secret]", r.SendOne(r.Message("x")).Message)
}

func TestProbe(t *testing.T) {
	r, sim := setup(t)
	for code, passes := range map[string]bool{"90001": true, "91000": false, "60020": false} {
		sim.FailQueries(code)
		assert.Equal(t, passes, r.Sender.(channel.Prober).Probe(t.Context()) == nil, code)
	}
}

func TestQuery(t *testing.T) {
	r, sim := setup(t, "from_account", "notifier")
	query, m := r.Sender.(channel.Querier).Query, r.Message("x")
	batch := r.Deliveries(m, sim.Address(0), sim.Address(1), sim.Stranger())
	unsent := r.Deliveries(m, sim.Address(1))[0]
	sim.Set(simulator.Garbage)
	require.Equal(t, channel.Doubtful, r.Send(batch...)[0].Class)
	sim.Set(simulator.Healthy)
	for range 250 {
		r.Send(r.Deliveries(m, sim.Address(1))...)
	}
	require.Len(t, sim.Messages(), 252, "equal messages in one second stay apart")

	for _, d := range batch[:2] {
		report, found := query(t.Context(), d)
		assert.True(t, found)
		assert.Equal(t, channel.Report{ID: d.ID, Reference: sim.Messages()[0].ID, Fate: channel.Taken}, report)
	}
	for _, d := range []channel.Delivery{batch[2], unsent} {
		_, found := query(t.Context(), d)
		assert.False(t, found)
	}
}
