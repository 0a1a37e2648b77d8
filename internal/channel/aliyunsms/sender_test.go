package aliyunsms_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/aliyunsms"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/sms/smstest"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
)

func setup(t *testing.T, changes ...any) (*channeltest.Rig, *aliyunsim.Simulator) {
	sim := aliyunsim.Start()
	return channeltest.NewRig(t, aliyunsms.Type, sim, changes...), sim
}

func TestConformance(t *testing.T) {
	channeltest.Conform(t, aliyunsms.Type, func(*testing.T) simulator.Provider { return aliyunsim.Start() })
}

func TestSettings(t *testing.T) {
	_, sim := setup(t)
	channeltest.RefusesEach(t, aliyunsms.Type, sim, map[string]string{
		"access_key_id": "id\r\nX: y", "access_key_secret": "", "sign_name": "", "receipt_token": "short", "base_url": "nowhere",
	})
}

func TestCheck(t *testing.T) {
	r, _ := setup(t)
	require.ErrorContains(t, r.Sender.Check(&channel.Message{Body: "free text"}), "options.sms.templates")
	require.NoError(t, r.Sender.Check(r.Message(strings.Repeat("长", 1000))))
	require.ErrorContains(t, r.Sender.Check(r.Message(strings.Repeat("长", 1001))), "options.sms.params: has values of 1001 characters")
	m := r.Message("")
	m.Options.SMS.Params = `{"list":[1]}`
	require.ErrorContains(t, r.Sender.Check(m), "options.sms.params.list")
}

func TestValuesGoAsStrings(t *testing.T) {
	r, sim := setup(t)
	m := r.Message("")
	m.Options.SMS.Params = `{"order":12345678901234567890,"note":"a b*~&OutId=1\n"}`
	batch := r.Deliveries(m, sim.Address(0))
	v := r.Send(batch...)[0]
	require.Equal(t, channel.Accepted, v.Class, "%+v", v)
	assert.NotEmpty(t, v.Reference)
	assert.NotEmpty(t, v.RequestID)
	assert.Equal(t, "12345678901234567890|a b*~&OutId=1\n", sim.Messages()[0].Text)
	assert.Equal(t, batch[0].ID.String(), sim.Messages()[0].ID)

	m.Options.SMS.Params = ""
	assert.Equal(t, channel.Accepted, r.SendOne(m).Class)
}

func TestNumbers(t *testing.T) {
	r, sim := setup(t)
	verdicts := r.Send(r.Deliveries(r.Message("x"), "+85261234567", sim.Address(1_000_000), "+8613800000001,13800000002")...)
	assert.Equal(t, channel.CodeBadAddress, verdicts[2].Code)
	assert.Equal(t, 2, sim.Calls())
	require.Len(t, sim.Messages(), 2)
	assert.Contains(t, sim.Messages()[0].Raw, "PhoneNumbers=85261234567&")
	assert.Contains(t, sim.Messages()[1].Raw, "PhoneNumbers=13801000000&")
}

func TestWrongSettingsBlock(t *testing.T) {
	for name, code := range map[string]string{
		"access_key_id": "InvalidAccessKeyId.NotFound", "access_key_secret": "SignatureDoesNotMatch", "sign_name": "isv.SMS_SIGNATURE_ILLEGAL",
	} {
		r, _ := setup(t, name, "wrong")
		v := r.SendOne(r.Message("code4821"))
		assert.Equal(t, channel.Blocked, v.Class)
		assert.Equal(t, code, v.Code)
		assert.NotContains(t, v.Message, "code4821")
	}
}

func TestSignatureIsNotQuoted(t *testing.T) {
	r, sim := setup(t)
	sim.Set(simulator.Revoked)
	assert.Contains(t, r.SendOne(r.Message("x")).Message, "Signature=[secret]")
}

func TestProbe(t *testing.T) {
	r, sim := setup(t)
	probe := r.Sender.(channel.Prober).Probe
	for code, passes := range map[string]bool{
		"isp.RAM_PERMISSION_DENY": true, "isv.MOBILE_NUMBER_ILLEGAL": true, "isp.SYSTEM_ERROR": false, "InvalidTimeStamp.Expired": false,
	} {
		sim.FailQueries(code)
		assert.Equal(t, passes, probe(t.Context()) == nil, code)
	}
	sim.FailQueries("")
	sim.Set(simulator.Unavailable)
	assert.Equal(t, channel.Retry, probe(t.Context()).Class)
}

func TestQuery(t *testing.T) {
	r, sim := setup(t)
	query, m := r.Sender.(channel.Querier).Query, r.Message("x")
	d := r.Deliveries(m, sim.Address(0))[0]
	for range 120 {
		r.SendOne(m)
	}
	_, found := query(t.Context(), d)
	require.False(t, found, "other messages to the number prove nothing")

	sim.LimitPerNumber(120)
	require.Equal(t, channel.Later, r.Send(d)[0].Class)
	_, found = query(t.Context(), d)
	require.False(t, found, "nor does the refusal of an earlier attempt")

	sim.LimitPerNumber(0)
	sim.Set(simulator.Garbage)
	require.Equal(t, channel.Doubtful, r.Send(d)[0].Class)
	report, _ := query(t.Context(), d)
	assert.Equal(t, channel.Report{ID: d.ID, Fate: channel.Taken}, report)

	sim.Report(sim.Messages()[120], false)
	report, _ = query(t.Context(), d)
	assert.Equal(t, channel.Report{ID: d.ID, Fate: channel.Undelivered, Code: aliyunsim.CarrierCode}, report)

	sim.Report(sim.Messages()[120], true)
	report, found = query(t.Context(), d)
	require.True(t, found)
	assert.Equal(t, channel.Delivered, report.Fate)
	assert.WithinDuration(t, time.Now(), report.At, time.Minute)
}

func TestQueryAcrossMidnight(t *testing.T) {
	r, sim := setup(t)
	year, month, day := time.Now().In(channel.ChinaTime).Date()
	midnight := time.Date(year, month, day-1, 0, 0, 0, 0, channel.ChinaTime)
	for _, offset := range []time.Duration{time.Minute, -time.Minute} {
		d := r.Deliveries(r.Message("x"), sim.Address(0))[0]
		sim.DateAs(midnight.Add(offset))
		r.Send(d)
		d.Since = midnight.Add(-offset).UTC()
		_, found := r.Sender.(channel.Querier).Query(t.Context(), d)
		assert.True(t, found, offset)
	}
}

func TestReceipts(t *testing.T) {
	r, sim := setup(t)
	receipts := smstest.Listen(t, r.Sender, aliyunsim.ReceiptToken)
	d := r.Deliveries(r.Message("x"), sim.Address(0))[0]
	v := r.Send(d)[0]

	require.NoError(t, sim.PostReceipt(t.Context(), receipts.URL, sim.Messages()[0], false))
	assert.Equal(t, channel.Report{ID: d.ID, Reference: v.Reference, Fate: channel.Undelivered, Code: aliyunsim.CarrierCode, Message: "用户停机"}, <-receipts.Reports)
	require.NoError(t, sim.PostReceipt(t.Context(), receipts.URL, sim.Messages()[0], true))
	report := <-receipts.Reports
	assert.Equal(t, channel.Delivered, report.Fate)
	assert.WithinDuration(t, time.Now(), report.At, time.Minute)

	foreign := smstest.Callback(aliyunsim.ReceiptToken,
		`[{"out_id":"d-77","success":true},{"out_id":"007","success":true},{"out_id":null,"success":false},{"out_id":"7"}]`)
	reports, _, err := r.Sender.(channel.Receiver).Receive(foreign)
	require.NoError(t, err)
	assert.Empty(t, reports)

	r, _ = setup(t, "receipt_token", "")
	_, _, err = r.Sender.(channel.Receiver).Receive(foreign)
	assert.True(t, fault.Is(err, fault.Unauthenticated))
}
