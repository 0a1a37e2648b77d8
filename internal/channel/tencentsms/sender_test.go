package tencentsms_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/sms/smstest"
	"github.com/notifyhub/notifyhub/internal/channel/tencentsms"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/store"
)

func setup(t *testing.T, changes ...any) (*channeltest.Rig, *tencentsmssim.Simulator) {
	sim := tencentsmssim.Start()
	return channeltest.NewRig(t, tencentsms.Type, sim, changes...), sim
}

func TestConformance(t *testing.T) {
	channeltest.Conform(t, tencentsms.Type, func(*testing.T) simulator.Provider { return tencentsmssim.Start() })
}

func TestSettings(t *testing.T) {
	r, sim := setup(t, "region", "", "sdk_app_id", 1400000001)
	assert.Equal(t, channel.Accepted, r.SendOne(r.Message("x")).Class)
	channeltest.RefusesEach(t, tencentsms.Type, sim, map[string]string{"secret_id": "", "secret_key": "", "sdk_app_id": "", "sign_name": "", "region": "a\nb", "receipt_token": "short"})
	for _, name := range []string{"secret_id", "secret_key", "sdk_app_id", "sign_name", "region"} {
		r, _ := setup(t, name, "wrong")
		assert.Equal(t, channel.Blocked, r.SendOne(r.Message("x")).Class, name)
	}
}

func TestOrderOfValues(t *testing.T) {
	r, sim := setup(t)
	m := r.Message("")
	for i, row := range []struct {
		params input.Object
		order  []string
		want   string
	}{
		{`{"z":"a","y":12345678901234567890}`, nil, "a|12345678901234567890"},
		{`{"10":"c","2":"b","1":"a"}`, nil, "a|b|c"},
		{`{"2":"a","x":"b","1":"c"}`, nil, "a|b|c"},
		{`{"x":"a","y":"b","unused":"c"}`, []string{"y", "x", "y"}, "b|a|b"},
		{"", nil, ""},
	} {
		m.Options.SMS.Params, m.Options.SMS.ParamOrder = row.params, row.order
		require.Equal(t, channel.Accepted, r.SendOne(m).Class)
		assert.Equal(t, row.want, sim.Messages()[i].Text)
	}
	m.Options.SMS.Params, m.Options.SMS.ParamOrder = `{"x":1}`, []string{"x", "y"}
	require.ErrorContains(t, r.Sender.Check(m), "options.sms.param_order[1]")
	require.ErrorContains(t, r.Sender.Check(&channel.Message{Body: "free text"}), "options.sms.templates")
}

func TestMixedBatch(t *testing.T) {
	r, sim := setup(t)
	verdicts := r.Send(r.Deliveries(r.Message("x"), "+85261234567", sim.Address(0), "138", sim.Stranger(), sim.Address(1), sim.Address(0))...)
	assert.Equal(t, 2, sim.Calls(), "the mainland, and the rest")
	require.Len(t, sim.Messages(), 3)
	serials := map[string]string{}
	for _, m := range sim.Messages() {
		serials[m.Address] = m.ID
	}
	assert.Equal(t, serials["+85261234567"], verdicts[0].Reference)
	assert.Equal(t, serials[sim.Address(0)], verdicts[1].Reference)
	assert.Equal(t, channel.CodeBadAddress, verdicts[2].Code)
	assert.Equal(t, "InvalidParameterValue.IncorrectPhoneNumber", verdicts[3].Code)
	assert.Equal(t, serials[sim.Address(1)], verdicts[4].Reference)
	assert.Equal(t, verdicts[1], verdicts[5])
}

func TestFullBatch(t *testing.T) {
	// Ids that lie far apart need more than one SessionContext.
	for step, calls := range map[store.ID]int{6: 1, 1 << 30: 4} {
		r, sim := setup(t)
		numbers := make([]string, 200)
		for i := range numbers {
			numbers[i] = sim.Address(i)
		}
		batch := r.Deliveries(r.Message("x"), numbers...)
		for i := range batch {
			batch[i].ID = batch[0].ID + store.ID(i)*step
		}
		for _, v := range r.Send(batch...) {
			require.Equal(t, channel.Accepted, v.Class, "%+v", v)
		}
		assert.Equal(t, calls, sim.Calls())
		assert.Len(t, sim.Messages(), 200)
	}
}

func TestOneNumberDoesNotCondemnTheRest(t *testing.T) {
	r, sim := setup(t)
	const code = "FailedOperation.PhoneNumberInBlacklist"
	sim.FailNext(2, code)
	for _, v := range r.Send(r.Deliveries(r.Message("x"), sim.Address(0), sim.Address(1))...) {
		assert.Equal(t, channel.Split, v.Class)
		assert.Contains(t, v.Message, code)
	}
	assert.Equal(t, code, r.SendOne(r.Message("x")).Code)

	sim.LimitPerNumber(1)
	r.SendOne(r.Message("x"))
	verdicts := r.Send(r.Deliveries(r.Message("x"), sim.Address(0), sim.Address(1))...)
	assert.Equal(t, channel.Later, verdicts[0].Class)
	assert.Equal(t, channel.Accepted, verdicts[1].Class)
}

func TestRowsThatProveNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"Response":{"RequestId":"r","SendStatusSet":[{"PhoneNumber":"+8613800000000"},
			{"PhoneNumber":"+8613800000001","Code":"OK","SerialNo":"1"},{"PhoneNumber":"+8613800000009","Code":"Ok","SerialNo":"2"}]}}`)
	}))
	defer server.Close()
	r, sim := setup(t, "base_url", server.URL)
	for _, v := range r.Send(r.Deliveries(r.Message("x"), sim.Address(0), sim.Address(1), sim.Address(2))...) {
		assert.Equal(t, channel.Doubtful, v.Class, "%+v", v)
	}
}

func TestSignatureIsNotQuoted(t *testing.T) {
	r, sim := setup(t)
	sim.Set(simulator.Revoked)
	assert.Contains(t, r.SendOne(r.Message("x")).Message, "Signature=[secret]")
}

func TestProbe(t *testing.T) {
	r, sim := setup(t)
	for code, passes := range map[string]bool{
		"AuthFailure.UnauthorizedOperation": true, "InvalidParameterValue.New": true, "InternalError": false, "AuthFailure.SignatureExpire": false,
	} {
		sim.FailQueries(code)
		assert.Equal(t, passes, r.Sender.(channel.Prober).Probe(t.Context()) == nil, code)
	}
}

func TestQuery(t *testing.T) {
	r, sim := setup(t)
	query, m := r.Sender.(channel.Querier).Query, r.Message("x")
	batch := r.Deliveries(m, sim.Address(0), sim.Address(1))
	replay := r.Deliveries(m, sim.Address(0))[0]
	sim.Set(simulator.Garbage)
	require.Equal(t, channel.Doubtful, r.Send(batch...)[0].Class)
	_, found := query(t.Context(), batch[0])
	require.False(t, found, "there is no row before the carrier reports")

	taken := sim.Messages()
	sim.Report(taken[0], true)
	sim.Report(taken[1], false)
	batch[0].Since = time.Now().AddDate(0, 0, -30)
	report, found := query(t.Context(), batch[0])
	require.True(t, found)
	assert.Equal(t, channel.Delivered, report.Fate)
	assert.WithinDuration(t, time.Now(), report.At, time.Minute)
	report, _ = query(t.Context(), batch[1])
	assert.Equal(t, channel.Report{ID: batch[1].ID, Reference: taken[1].ID, Fate: channel.Undelivered, Code: tencentsmssim.CarrierCode}, report)

	_, found = query(t.Context(), replay)
	assert.False(t, found, "the row has its notification and number and is later than it, but is another delivery's")
	sim.HideContext(true)
	_, found = query(t.Context(), batch[0])
	assert.False(t, found)
}

func TestReceipts(t *testing.T) {
	r, sim := setup(t)
	receipts, serial := smstest.Listen(t, r.Sender, tencentsmssim.ReceiptToken), r.SendOne(r.Message("x")).Reference
	for _, delivered := range []bool{false, true} {
		require.NoError(t, sim.PostReceipt(t.Context(), receipts.URL, sim.Messages()[0], delivered))
	}
	assert.Equal(t, channel.Report{Reference: serial, Fate: channel.Undelivered, Code: tencentsmssim.CarrierCode, Message: "用户停机"}, <-receipts.Reports)
	report := <-receipts.Reports
	assert.Equal(t, channel.Report{Reference: serial, Fate: channel.Delivered, At: report.At}, report)
	assert.WithinDuration(t, time.Now(), report.At, time.Minute)

	receive := r.Sender.(channel.Receiver).Receive
	reports, _, err := receive(smstest.Callback(tencentsmssim.ReceiptToken, `[{"sid":"","report_status":"FAIL"},{"sid":"1","report_status":"?"}]`))
	require.NoError(t, err)
	assert.Empty(t, reports)
	_, _, err = receive(smstest.Callback("wrong", `[]`))
	assert.True(t, fault.Is(err, fault.Unauthenticated))
}
