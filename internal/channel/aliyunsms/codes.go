package aliyunsms

import (
	"net/http"
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
)

const (
	codeBadSignature = "SignatureDoesNotMatch"
	codeNoPermission = "isp.RAM_PERMISSION_DENY"
)

var codes = channel.Codes{
	"SignatureNonceUsed": channel.Explain(channel.Doubtful,
		"Aliyun got the same request twice, and may have sent the first.", "Stop any proxy from repeating requests, and look in Aliyun's console before you replay it.",
		"阿里云两次收到同一个请求，第一次可能已经发出。", "请确认代理不会重复请求；重发前先在阿里云控制台确认。"),
	"isv.SMS_SIGNATURE_SCENE_ILLEGAL": channel.Explain(channel.Unfit,
		"The sign is not approved for this kind of template.", "Use a general sign and replay, or send anew with a template of the sign's kind.",
		"签名的适用场景与模板类型不一致。", "请改用通用签名后重发，或改用与签名类型一致的模板重新发送。"),
	"isv.SMS_TEST_NUMBER_LIMIT": channel.Explain(channel.Unfit,
		"A trial sign or template reaches only enrolled numbers.", "Enrol the number in Aliyun's console or use an approved sign, then replay.",
		"测试签名和模板只能发给已绑定的号码。", "请在阿里云控制台绑定该号码，或改用正式签名，然后重发。"),
}.
	Add(channel.ProviderFault, "isp.SYSTEM_ERROR", "isp.GATEWAY_ERROR").
	Add(channel.TooFast, "Throttling", "Throttling.User", "Throttling.Api").
	Add(channel.PersonLimit, "isv.BUSINESS_LIMIT_CONTROL").
	Add(channel.QuotaSpent, "isv.DAY_LIMIT_CONTROL", "isv.MONTH_LIMIT_CONTROL").
	Add(channel.BadAddress, "isv.MOBILE_NUMBER_ILLEGAL", "isv.MOBILE_COUNT_OVER_LIMIT").
	Add(channel.OptedOut, "isv.CUSTOMER_REFUSED").
	Add(sms.WrongDestination, "isv.DOMESTIC_NUMBER_NOT_SUPPORTED").
	Add(channel.BadParams, "isv.TEMPLATE_MISSING_PARAMETERS", "isv.TEMPLATE_PARAMS_ILLEGAL", "isv.INVALID_JSON_PARAM", "isv.INVALID_PARAMETERS").
	Add(sms.BadValue, "isv.PARAM_LENGTH_LIMIT", "isv.PARAM_NOT_SUPPORT_URL").
	Add(channel.ForbiddenContent, "isv.BLACK_KEY_CONTROL_LIMIT", "isv.SMS_CONTENT_ILLEGAL").
	Add(channel.BadTemplate, "isv.SMS_TEMPLATE_ILLEGAL").
	Add(sms.BadSign, "isv.SMS_SIGNATURE_ILLEGAL", "isv.SMS_SIGN_ILLEGAL").
	Add(channel.NoBalance, "isv.AMOUNT_NOT_ENOUGH", "isv.OUT_OF_SERVICE").
	Add(channel.NotPermitted, codeNoPermission, "isv.ACCOUNT_NOT_EXISTS", "isv.ACCOUNT_ABNORMAL", "isv.SECURITY_FROZEN_ACCOUNT",
		"isv.PRODUCT_UN_SUBSCRIPT", "isv.PRODUCT_UNSUBSCRIBE").
	Add(channel.AddressNotAllowed, "isv.DENY_IP_RANGE").
	Add(channel.BadCredentials, codeBadSignature, "InvalidAccessKeyId.NotFound", "InvalidAccessKeyId.Inactive").
	Add(channel.WrongClock, "InvalidTimeStamp.Expired").
	Add(channel.BadSettings, "InvalidVersion", "InvalidAction.NotFound").
	Add(channel.Undeliverable, sms.CodeUndelivered)

func classify(r channel.Response, a answer) channel.Verdict {
	_, known := codes[a.Code]
	switch {
	case a.Code == "OK" && r.Status == http.StatusOK:
		return channel.Verdict{Class: channel.Accepted, Reference: a.BizID}
	case a.Code == codeBadSignature:
		// Aliyun's text quotes the request, with the template's values.
		return codes.Verdict(a.Code, "the signature does not match")
	case known:
		return codes.Verdict(a.Code, a.Message)
	case a.Code == "" || a.Code == "OK" || a.RequestID == "":
		return r.Unexpected()
	case strings.HasPrefix(a.Code, "Throttling"):
		return channel.TooFast.Verdict(a.Code, a.Message)
	case strings.HasPrefix(a.Code, "isp.") || r.Status >= http.StatusInternalServerError:
		return channel.ProviderFault.Verdict(a.Code, a.Message)
	default:
		return codes.Verdict(a.Code, a.Message)
	}
}
