package jpush

import (
	"net/http"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	codeQuota      = "2002"
	codeVIPOnly    = "2006"
	codeNotEnabled = "2007"

	codeEmptyID = "empty_msg_id"
)

var codes = channel.Codes{
	"1011": channel.Explain(channel.Rejected,
		"No device has this alias, or its devices have long been inactive.", "Have the person sign in to the app, check that the app sets this alias, then replay.",
		"没有设备绑定该别名，或设备长期未活跃。", "请让用户登录 App，并确认 App 设置了该别名，然后重发。"),
	"1012": channel.Explain(channel.Throttled,
		"Too many paced pushes are under way, or a phone maker's quota is spent.", "Look at the quotas in JPush's console, and replay if attempts have run out.",
		"定速推送过多，或厂商通道额度已用完。", "请在极光控制台查看额度；如果重试次数已用完，请重发。").Wait(time.Minute),
	codeQuota: channel.Explain(channel.Throttled,
		"The application has used up this minute's calls.", "Nothing, if it is rare. Otherwise lower the provider's rate_per_second, or buy a larger quota.",
		"应用本分钟的调用次数已用完。", "偶尔出现无需处理；经常出现请调低 rate_per_second，或购买更高的额度。").Wait(time.Minute),
	"2005": channel.Explain(channel.Blocked,
		"JPush finds that the application sends too much.", "Ask JPush to lift the limit. Waiting messages then go by themselves.",
		"极光认为该应用的发送量超出合理范围。", "请联系极光解除限制，等待中的消息随后会自动发出。"),
	"2008": channel.Explain(channel.Later,
		"The application has used up today's broadcasts.", "Replay tomorrow. Pushes by alias should not count, so ask JPush if it recurs.",
		"应用今日的广播次数已用完。", "请明天重发；按别名推送本不应计入，如再次出现请联系极光。").Wait(time.Hour),
	codeEmptyID: channel.Explain(channel.Doubtful,
		"JPush answered without a message id, so the push may or may not have gone.", "Look in JPush's console before you replay it.",
		"极光的响应没有消息 ID，推送可能已发出，也可能没有。", "重发前请先在极光控制台确认。").With(channel.Failing),
}.
	Add(channel.ProviderFault, "1000", "1030").
	Add(channel.BadContent, "1002", "1003", "1005", "1009").
	Add(channel.BadCredentials, "1004", "1008", "3001", "7001", "7004").
	Add(channel.BadSettings, "1001", "1020").
	Add(channel.NotPermitted, "2003", codeVIPOnly, codeNotEnabled).
	Add(channel.AddressNotAllowed, "2004")

// result is the answer to a push, or one row of the answer to a batch.
type result struct {
	MsgID input.ID `json:"msg_id"`
	Error struct {
		Code    input.ID `json:"code"`
		Message string   `json:"message"`
	} `json:"error"`
}

func (r result) failed() bool { return r.Error.Code != "" && r.Error.Code != "0" }

// verdict looks at the error first, since a refusal can have a msg_id too.
func (s *sender) verdict(response channel.Response, r result) (v channel.Verdict) {
	id := string(r.MsgID)
	if !r.failed() {
		if id == "" || id == "0" {
			return codes.Verdict(codeEmptyID, "HTTP 200 without a msg_id")
		}
		return channel.Verdict{Class: channel.Accepted, RequestID: id, Reference: id}
	}
	code, message := channel.Cut(string(r.Error.Code), 64), channel.Redact(r.Error.Message, s.credentials)
	v = codes.Verdict(code, message)
	// A code that we do not know is a refusal, unless its status says something else.
	if _, known := codes[code]; !known && response.Status > http.StatusBadRequest {
		v = response.Unexpected()
		v.Code, v.Message = code, message
	}
	v.RequestID = id
	return waiting(response, v)
}

// waiting makes a throttled provider wait for the seconds left of JPush's minute.
func waiting(response channel.Response, v channel.Verdict) channel.Verdict {
	v.After = max(v.After, response.RetryAfter())
	if v.Code == codeQuota || response.Status == http.StatusTooManyRequests {
		if seconds, err := strconv.ParseUint(response.Header.Get("X-Rate-Limit-Reset"), 10, 16); err == nil {
			v.After = time.Duration(max(seconds, 1)) * time.Second
		}
	}
	return v
}
