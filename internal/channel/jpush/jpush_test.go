package jpush

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func start(t *testing.T, changes ...any) (*channeltest.Rig, *jpushsim.Simulator) {
	t.Helper()
	sim := jpushsim.Start()
	return channeltest.NewRig(t, Type, sim, changes...), sim
}

// answering is start for a JPush that has one answer to everything.
func answering(t *testing.T, status int, body string) *channeltest.Rig {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Rate-Limit-Reset", "17")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	r, _ := start(t, "base_url", server.URL)
	return r
}

func crowd(r *channeltest.Rig, n int) []channel.Delivery {
	aliases := make([]string, n)
	for i := range aliases {
		aliases[i] = r.Provider.Address(i)
	}
	return r.Deliveries(r.Message("hello"), aliases...)
}

func outcome(v channel.Verdict) string { return strings.TrimSpace(v.Class.String() + " " + v.Code) }

func outcomes(verdicts []channel.Verdict) (list []string) {
	for _, v := range verdicts {
		list = append(list, outcome(v))
	}
	return list
}

func tally(verdicts []channel.Verdict) map[string]int {
	counts := map[string]int{}
	for _, v := range verdicts {
		counts[outcome(v)]++
	}
	return counts
}

func TestConformance(t *testing.T) {
	for name, vip := range map[string]bool{"in batches": true, "one by one": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			channeltest.Conform(t, Type, func(*testing.T) simulator.Provider {
				sim := jpushsim.Start()
				sim.SetVIP(vip)
				return sim
			})
		})
	}
}

func TestEachAliasHasItsOwnResult(t *testing.T) {
	for _, batch := range []bool{true, false} {
		r, sim := start(t, "batch", batch)
		verdicts := r.Send(r.Deliveries(r.Message("hello"),
			"live1", "gone1", "contact:5", "a-b", "", `a","b`, strings.Repeat("名", 14), strings.Repeat("名", 13)+"a", "all", "live1")...)
		const bad = "rejected bad_address"
		assert.Equal(t, []string{"accepted", "rejected 1011", bad, bad, bad, bad, bad, "accepted", "accepted", "accepted"}, outcomes(verdicts))
		require.Len(t, sim.Messages(), 4)
		assert.Equal(t, batch, sim.BatchCalls() == 1)
		assert.Equal(t, sim.Messages()[0].ID, verdicts[0].Reference, "every digit of a number")
	}
}

func TestMixedBatchesAndTheirRepeats(t *testing.T) {
	r, sim := start(t)
	batch := crowd(r, 2001)
	batch[1].Message = r.Message("another")
	verdicts := r.Send(batch...)
	assert.Equal(t, map[string]int{"accepted": 2001}, tally(verdicts))
	assert.Equal(t, []int{3, 2}, []int{sim.Calls(), sim.BatchCalls()}, "the last goes alone")
	assert.Equal(t, verdicts, r.Send(batch...))
	assert.Equal(t, verdicts[1:2], r.Send(batch[1]))
	messages := sim.Messages()
	require.Len(t, messages, 2001)
	assert.Equal(t, []string{"hello", "another", "hello"}, []string{messages[0].Text, messages[1].Text, messages[2].Text})
}

func TestAccountWithoutBatches(t *testing.T) {
	for _, code := range []int{2006, 2007} {
		r, sim := start(t)
		sim.FailNext(1, code)
		for range 2 {
			assert.Equal(t, map[string]int{"accepted": 20}, tally(r.Send(crowd(r, 20)...)))
		}
		assert.Equal(t, []int{41, 1, 40}, []int{sim.Calls(), sim.BatchCalls(), sim.Taken()})

		r.Sender.(*sender).singlyUntil.Add(-int64(singlyFor / time.Second))
		r.Send(crowd(r, 20)...)
		assert.Equal(t, 2, sim.BatchCalls(), "a batch is tried again later")
	}
}

func TestPushesNotCalledInTimeAreNotInDoubt(t *testing.T) {
	r, sim := start(t)
	sim.SetVIP(false)
	r.Send(crowd(r, 2)...)
	batch := crowd(r, 20)
	sim.Set(simulator.Stall)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := make(chan []channel.Verdict)
	go func() { done <- r.Sender.Send(ctx, batch) }()
	require.Eventually(t, func() bool { return sim.Taken() == 2+4 }, testbed.Patience, time.Millisecond)
	cancel()
	assert.Equal(t, map[string]int{"doubtful connection_lost": 4, "split not_called": 16}, tally(<-done))

	sim.Set(simulator.Healthy)
	assert.Equal(t, map[string]int{"split not_called": 20}, tally(r.SendWithin(0, batch...)))
	assert.Equal(t, map[string]int{"accepted": 20}, tally(r.Send(batch...)))
	assert.Equal(t, 2+20, sim.Taken())
}

func TestSpentQuotaStopsSinglePushes(t *testing.T) {
	r, sim := start(t)
	sim.SetVIP(false)
	sim.SetQuota(10)
	verdicts := r.Send(crowd(r, 100)...)
	assert.Equal(t, map[string]int{"accepted": 10, "throttled 2002": 90}, tally(verdicts))
	assert.LessOrEqual(t, sim.Calls(), 1+10+4)
	assert.Positive(t, verdicts[99].After)
}

func TestRefusedBatchDoesNotSinkItsEntries(t *testing.T) {
	r, sim := start(t)
	batch := r.Deliveries(r.Message("hello"), "live1", "gone1")
	sim.FailNext(1, 1011)
	assert.Equal(t, map[string]int{"split batch_refused": 2}, tally(r.Send(batch...)))
	assert.Equal(t, []string{"accepted", "rejected 1011"}, outcomes(r.Send(batch...)))
	assert.Equal(t, 1, sim.BatchCalls())
}

func TestEmptyMsgIDIsSettledByARepeat(t *testing.T) {
	r, sim := start(t)
	batch := crowd(r, 3)
	sim.LoseIDs(2)
	assert.Equal(t, "doubtful empty_msg_id", outcome(r.Send(batch[0])[0]))
	assert.Equal(t, []string{"doubtful empty_msg_id", "accepted"}, outcomes(r.Send(batch[1:]...)))
	assert.Equal(t, map[string]int{"accepted": 3}, tally(r.Send(batch...)))
	assert.Equal(t, 3, sim.Taken())
}

func TestPushesWithoutCIDs(t *testing.T) {
	r, sim := start(t)
	batch := crowd(r, 2)
	batch[0].Token, batch[1].Token = "", ""
	assert.Equal(t, map[string]int{"accepted": 2}, tally(r.Send(batch...)))
	assert.Equal(t, 2, sim.Taken())
}

func TestAnswers(t *testing.T) {
	for _, row := range []struct {
		status     int
		body, want string
		after      time.Duration
	}{
		{200, `{"sendno":"0","msg_id":"18100000000000001"}`, "accepted", 0},
		{200, `{"msg_id":0}`, "doubtful empty_msg_id", 0},
		{200, `{"msg_id":9,"error":{"code":1011}}`, "rejected 1011", 0},
		{400, `{"msg_id":9}`, "rejected http_400", 0},
		{400, `{"error":{"code":1999}}`, "unfit 1999", 0},
		{500, `{"error":{"code":1999}}`, "doubtful 1999", 0},
		{503, `{"error":{"code":1030}}`, "doubtful 1030", 0},
		{502, `<html>`, "doubtful http_502", 0},
		{403, `{"error":{"code":2004}}`, "blocked 2004", 0},
		{429, `{"error":{"code":2002}}`, "throttled 2002", 17 * time.Second},
		{429, ``, "throttled http_429", 17 * time.Second},
	} {
		r := answering(t, row.status, row.body)
		v := r.Send(channel.Delivery{Address: "a", Token: "c", Message: r.Message("hello")})[0]
		assert.Equal(t, []any{row.want, row.after}, []any{outcome(v), v.After}, row.body)

		_, failure := r.Sender.(channel.TokenSource).Tokens(t.Context(), 1)
		require.NotNil(t, failure)
		assert.NotContains(t, []channel.Class{channel.Doubtful, channel.Rejected, channel.Accepted}, failure.Class, row.body)
	}
}

func TestRowsOfABatch(t *testing.T) {
	r := answering(t, 200, `{"0":{"msg_id":"1"},"1":{"msg_id":2,"error":{"code":1000}},"2":{"error":{"code":2002}},"3":{},"9":{"msg_id":9}}`)
	batch := make([]channel.Delivery, 5)
	for i := range batch {
		batch[i] = channel.Delivery{Address: "a", Token: strconv.Itoa(i), Message: r.Message("hello")}
	}
	assert.Equal(t, []string{"accepted", "doubtful 1000", "throttled 2002", "doubtful empty_msg_id", "doubtful bad_reply"}, outcomes(r.Send(batch...)))
}

func TestBody(t *testing.T) {
	sent := func(message string, changes ...any) string {
		r, sim := start(t, changes...)
		var m channel.Message
		require.NoError(t, input.Decode([]byte(message), &m))
		d := r.Deliveries(&m, "1001")[0]
		require.Equal(t, "accepted", outcome(r.Send(d)[0]))
		return strings.Replace(sim.Messages()[0].Raw, d.Token, "CID", 1)
	}
	body := sent(`{"title":"订单","body":"**已发货**","html":"<b>已发货</b>","plain":"已发货","url":"/o/7","data":{"n":12345678901234567890,"url":"old"}}`)
	assert.JSONEq(t, `{"cid":"CID","audience":{"alias":["1001"]},"platform":["android","ios"],"notification":{
		"android":{"title":"订单","alert":"已发货","extras":{"n":12345678901234567890,"url":"/o/7"}},
		"ios":{"alert":{"title":"订单","body":"已发货"},"sound":"default","badge":"+1","extras":{"n":12345678901234567890,"url":"/o/7"}}},
		"options":{"time_to_live":86400,"apns_production":true}}`, body)
	assert.Contains(t, body, "12345678901234567890")

	assert.JSONEq(t, `{"cid":"CID","audience":{"alias":["1001"]},"platform":["ios"],
		"notification":{"ios":{"alert":{"body":"订单"},"sound":"bell.caf","badge":"+1"}},"options":{"time_to_live":0,"apns_production":false}}`,
		sent(`{"title":"订单","options":{"jpush":{"platforms":["ios","ios"],"sound":"bell.caf","time_to_live":0}}}`, "apns_production", false))
}

func TestTimeToLive(t *testing.T) {
	r, _ := start(t)
	since := time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)
	for _, row := range []struct {
		chosen  *int
		expires time.Time
		want    int
	}{
		{nil, time.Time{}, day},
		{nil, since.Add(time.Hour), 3600},
		{nil, since.AddDate(1000, 0, 0), 3 * day},
		{nil, since.Add(-time.Hour), 0},
		{new(2 * day), time.Time{}, 2 * day},
		{new(60), since.Add(time.Hour), 60},
		{new(day), since.Add(time.Hour), 3600},
	} {
		d := channel.Delivery{Since: since, Expires: row.expires, Message: r.Message("hello")}
		d.Message.Options.JPush.TimeToLive = row.chosen
		assert.Equal(t, row.want, r.Sender.(*sender).timeToLive(&d))
	}
}

func field(t *testing.T, err error) string {
	t.Helper()
	var f *fault.Error
	require.ErrorAs(t, err, &f)
	return f.Field
}

func TestLimitsAreInBytes(t *testing.T) {
	r, _ := start(t)
	for platform, room := range map[string]int{
		"android": maxAndroid - len(`{"alert":""}`), "ios": maxIOS - len(`{"alert":{"body":""},"badge":"+1","sound":"default"}`),
	} {
		m := r.Message(strings.Repeat("配", room/3) + strings.Repeat("a", room%3))
		m.Options.JPush.Platforms = []string{platform}
		assert.Equal(t, "accepted", outcome(r.SendOne(m)))
		m.Body += "a"
		assert.Equal(t, "body", field(t, r.Sender.Check(m)))
	}
}

func TestCheck(t *testing.T) {
	r, _ := start(t)
	vip, _ := start(t, "max_time_to_live", 10*day)
	for message, want := range map[string]string{
		`{"body":" "}`: "body",
		`{"body":"a","data":{"a":"` + strings.Repeat("a", maxIOS) + `"}}`: "data",
		`{"body":"a","data":{"aps":{}}}`:                                  "data.aps",
		`{"body":"a","options":{"jpush":{"platforms":["ios","all"]}}}`:    "options.jpush.platforms[1]",
		`{"body":"a","options":{"jpush":{"time_to_live":-1}}}`:            "options.jpush.time_to_live",
		`{"body":"a","options":{"jpush":{"time_to_live":259201}}}`:        "options.jpush.time_to_live",
	} {
		var m channel.Message
		require.NoError(t, input.Decode([]byte(message), &m))
		assert.Equal(t, want, field(t, r.Sender.Check(&m)))
	}
	m := vip.Message("hello")
	m.Options.JPush.TimeToLive = new(10 * day)
	assert.Equal(t, "accepted", outcome(vip.SendOne(m)))
}

func TestWrongSettings(t *testing.T) {
	r, sim := start(t, "master_secret", "hush-but-wrong")
	failure := r.Sender.(channel.Prober).Probe(t.Context())
	require.NotNil(t, failure)
	assert.Equal(t, "blocked 1004", outcome(*failure))
	assert.NotContains(t, failure.Message, r.Sender.(*sender).credentials)

	for _, row := range [][2]any{{"app_key", nil}, {"app_key", "key:secret"}, {"master_secret", ""}, {"apns_production", "yes"}, {"max_time_to_live", 11 * day}} {
		settings, name := sim.Settings(), row[0].(string)
		settings[name] = row[1]
		_, err := channeltest.Open(Type, settings, nil)
		assert.Equal(t, "settings."+name, field(t, err))
	}
}
