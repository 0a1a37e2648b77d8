package wechatofficial_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/wechatofficial"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/wechatofficialsim"
)

func TestConforms(t *testing.T) {
	channeltest.Conform(t, wechatofficial.Type, func(*testing.T) simulator.Provider { return wechatofficialsim.Start() })
}

func newRig(t *testing.T, changes ...any) (*channeltest.Rig, *wechatofficialsim.Simulator) {
	t.Helper()
	sim := wechatofficialsim.Start()
	return channeltest.NewRig(t, wechatofficial.Type, sim, changes...), sim
}

func TestSettingsAreChecked(t *testing.T) {
	for want, settings := range map[string]map[string]any{
		"settings.app_id: is required":           {"secret": "s"},
		"settings.secret: is required":           {"app_id": "wx"},
		"settings.token: is required":            {"app_id": "wx", "secret": "s", "encoding_aes_key": strings.Repeat("a", 43)},
		"settings.encoding_aes_key: is required": {"app_id": "wx", "secret": "s", "token": "t"},
		"settings.encoding_aes_key: must be":     {"app_id": "wx", "secret": "s", "token": "t", "encoding_aes_key": strings.Repeat("a", 32)},
	} {
		_, err := channeltest.Open(wechatofficial.Type, settings, nil)
		require.ErrorContains(t, err, want)
	}
}

func TestTheRequest(t *testing.T) {
	r, sim := newRig(t)
	m := r.Message("")
	m.URL, m.Options.WeChat.Params = "https://shop.example/o?a=1&b=2", `{"thing1":"<已发货>","character_string2":12345678901234567890}`
	m.Options.WeChat.MiniProgram = channel.MiniProgram{AppID: "wx02", Path: "pages/o?id=7"}
	batch := r.Deliveries(m, "oAbc", `o","x`)
	verdicts := r.Send(batch...)
	require.Len(t, sim.Messages(), 1)
	assert.JSONEq(t, `{"touser":"oAbc","client_msg_id":"`+batch[0].ID.String()+`","template_id":"tpl-order","url":"https://shop.example/o?a=1&b=2",
		"miniprogram":{"appid":"wx02","pagepath":"pages/o?id=7"},
		"data":{"thing1":{"value":"<已发货>"},"character_string2":{"value":"12345678901234567890"}}}`, sim.Messages()[0].Raw)
	assert.NotContains(t, sim.Messages()[0].Raw, `\u00`)
	assert.Equal(t, "3900000000000000001", verdicts[0].Reference)
	assert.Equal(t, channel.CodeBadAddress, verdicts[1].Code)
}

func TestValueLimitsCountCharacters(t *testing.T) {
	r, _ := newRig(t)
	for key, most := range map[string]int{"thing12": 20, "const1": 20, "keyword1": 20, "character_string3": 32, "phone_number1": 17, "car_number1": 8, "phrase2": 5} {
		m := r.Message("")
		m.Options.WeChat.Params = input.Object(`{"` + key + `":"` + strings.Repeat("件", most) + `"}`)
		assert.Equal(t, channel.Accepted, r.SendOne(m).Class, key)
		m.Options.WeChat.Params = input.Object(`{"` + key + `":"` + strings.Repeat("x", most+1) + `"}`)
		require.ErrorContains(t, r.Sender.Check(m), "options.wechat.params."+key+": has")
	}
}

func TestCheckNamesTheField(t *testing.T) {
	r, _ := newRig(t)
	for field, spoil := range map[string]func(*channel.WeChatOptions){
		"templates":           func(o *channel.WeChatOptions) { o.Templates = nil },
		"params":              func(o *channel.WeChatOptions) { o.Params = "" },
		"params.thing1":       func(o *channel.WeChatOptions) { o.Params = `{"thing1":""}` },
		"params.time2":        func(o *channel.WeChatOptions) { o.Params = `{"time2":"a\nb"}` },
		"params.amount3":      func(o *channel.WeChatOptions) { o.Params = `{"amount3":{"value":"1"}}` },
		"mini_program.app_id": func(o *channel.WeChatOptions) { o.MiniProgram.Path = "pages/o" },
	} {
		m := r.Message("hi")
		spoil(&m.Options.WeChat)
		require.ErrorContains(t, r.Sender.Check(m), "options.wechat."+field+":")
	}
}

func TestARepeatIsDroppedForAsLongAsPromised(t *testing.T) {
	r, sim := newRig(t)
	batch := r.Deliveries(r.Message("hi"), sim.Address(0))
	sim.SetClock(func() time.Time { return batch[0].Since })
	first := r.Send(batch...)[0]
	sim.SetClock(func() time.Time { return batch[0].Since.Add(r.Sender.Traits().Repeatable) })
	assert.Equal(t, first, r.Send(batch...)[0])
	sim.BareRepeats()
	assert.Equal(t, channel.Verdict{Class: channel.Accepted}, r.Send(batch...)[0])
	assert.Len(t, sim.Messages(), 1)
}

func TestCodesThatMeanSomethingElseToWeCom(t *testing.T) {
	r, sim := newRig(t)
	for code, class := range map[int]channel.Class{48002: channel.Rejected, 50002: channel.Blocked, 45009: channel.Blocked} {
		sim.FailNext(1, code)
		assert.Equal(t, class, r.SendOne(r.Message("hi")).Class, code)
	}
}

func TestTokensThatAreAllRefusedFailSendsAndProbes(t *testing.T) {
	r, sim := newRig(t)
	sim.RefuseTokens(40001)
	for range 20 {
		v := r.SendOne(r.Message("hi"))
		assert.Equal(t, channel.TokenRefused.Verdict("40001", "access_token [secret] refused"), v)
		assert.Equal(t, &v, r.Sender.(channel.Prober).Probe(t.Context()))
	}
	assert.Equal(t, 2, sim.TokenCalls())
}

func TestAProbeAsksAlthoughItHasAToken(t *testing.T) {
	r, sim := newRig(t)
	require.Nil(t, r.Sender.(channel.Prober).Probe(t.Context()))
	sim.Set(simulator.Unavailable)
	assert.NotNil(t, r.Sender.(channel.Prober).Probe(t.Context()))
}

func receive(r *channeltest.Rig, method string, query url.Values, body []byte) ([]channel.Report, string, error) {
	reports, reply, err := r.Sender.(channel.Receiver).Receive(channel.Callback{Method: method, Query: query, Body: body})
	return reports, reply.Body, err
}

func TestVerificationWithTheOfficialSample(t *testing.T) {
	r, _ := newRig(t, "token", "AAAAA")
	query := url.Values{"timestamp": {"1714036504"}, "nonce": {"1514711492"}, "signature": {"f464b24fc39322e44b38aa78f5edd27bd1441696"}, "echostr": {"437"}}
	_, reply, err := receive(r, http.MethodGet, query, nil)
	require.NoError(t, err)
	assert.Equal(t, "437", reply)

	query.Set("nonce", "1514711493")
	_, reply, err = receive(r, http.MethodGet, query, nil)
	assert.True(t, fault.Is(err, fault.Unauthenticated))
	assert.Empty(t, reply)
}

func TestReceipts(t *testing.T) {
	r, sim := newRig(t)
	now := time.Unix(1_800_000_000, 0)
	sim.SetClock(func() time.Time { return now })
	received := make(chan []channel.Report, 1)
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		reports, _, err := receive(r, request.Method, request.URL.Query(), body)
		assert.NoError(t, err)
		received <- reports
	}))
	defer hub.Close()
	reference := r.SendOne(r.Message("hi")).Reference
	for status, want := range map[string]channel.Report{
		wechatofficialsim.Success:      {Fate: channel.Delivered, At: now},
		wechatofficialsim.UserBlock:    {Fate: channel.Undelivered, Code: "user_block"},
		"Failed: user block":           {Fate: channel.Undelivered, Code: "user_block"},
		wechatofficialsim.SystemFailed: {Fate: channel.Undelivered, Code: "system_failed"},
		"sending":                      {Fate: channel.Taken},
	} {
		if want.Reference = reference; want.Fate == channel.Undelivered {
			want.Message = status
		}
		require.NoError(t, sim.PostReceipt(t.Context(), hub.URL, sim.Messages()[0], status))
		assert.Equal(t, []channel.Report{want}, <-received)
	}
}

func TestOtherEventsAreAnsweredAndIgnored(t *testing.T) {
	r, sim := newRig(t)
	for _, event := range []string{
		"<xml><MsgType>event</MsgType><Event>MASSSENDJOBFINISH</Event><MsgID>1</MsgID><Status>success</Status></xml>",
		"<xml><MsgType>text</MsgType><Content>hello</Content><MsgId>1</MsgId></xml>",
		"<xml><MsgType>text</MsgType><Content>\x14</Content></xml>",
	} {
		query, body := sim.Seal(event)
		reports, reply, err := receive(r, http.MethodPost, query, body)
		require.NoError(t, err)
		assert.Empty(t, reports)
		assert.Equal(t, "success", reply)
	}
}

func TestUnprovenReceiptsAreRefused(t *testing.T) {
	r, sim := newRig(t)
	unprepared, _ := newRig(t, "token", "", "encoding_aes_key", "")
	receipt := sim.Receipt(simulator.Message{ID: "1"}, wechatofficialsim.Success)
	query, body := sim.Seal(receipt)
	_, otherBody := sim.Seal(receipt)
	for want, c := range map[string]struct {
		rig  *channeltest.Rig
		body []byte
	}{"safe mode": {r, []byte(receipt)}, "msg_signature": {r, otherBody}, "takes no receipts": {unprepared, body}} {
		reports, _, err := receive(c.rig, http.MethodPost, query, c.body)
		require.ErrorContains(t, err, want)
		assert.True(t, fault.Is(err, fault.Unauthenticated))
		assert.Empty(t, reports)
	}
}
