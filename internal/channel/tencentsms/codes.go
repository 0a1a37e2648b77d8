package tencentsms

import (
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
)

const (
	codeBadNumber     = "InvalidParameterValue.IncorrectPhoneNumber"
	codeBlacklisted   = "FailedOperation.PhoneNumberInBlacklist"
	codeDaily         = "LimitExceeded.PhoneNumberDailyLimit"
	codeSameDaily     = "LimitExceeded.PhoneNumberSameContentDailyLimit"
	codeMarketingTime = "FailedOperation.MarketingSendTimeConstraint"
	codeKeyDenied     = "AuthFailure.UnauthorizedOperation"
	codeRequestDenied = "UnauthorizedOperation.RequestPermissionDeny"
)

// The prefixes of the codes.
const (
	auth         = "AuthFailure."
	failed       = "FailedOperation."
	internal     = "InternalError."
	invalid      = "InvalidParameterValue."
	limit        = "LimitExceeded."
	unauthorized = "UnauthorizedOperation."
	unsupported  = "UnsupportedOperation."
)

// codes has the misspellings of older revisions too.
var codes = channel.Codes{
	codeMarketingTime: channel.Explain(channel.Later,
		"Marketing messages go out only from 08:00 to 22:00, China time.", "Replay within those hours if it has expired.",
		"营销短信只能在北京时间 8:00 至 22:00 发送。", "如果消息已过期，请在该时段内重发。").Wait(time.Minute),
	unauthorized + "IndividualUserMarketingSmsPermissionDeny": channel.Explain(channel.Unfit,
		"An individual's account may not send marketing messages.", "Verify the account as a company and replay, or send anew with a notice template.",
		"个人认证的账号不能发送营销短信。", "请完成企业认证后重发，或改用通知类模板重新发送。"),
}.
	// Pausing the provider for these would hold up the mainland too.
	Add(channel.Explain(channel.Retry,
		"The application has reached a daily limit on messages outside the mainland.", "Raise the limit in Tencent's console, or replay tomorrow.",
		"应用的国际/港澳台短信已达到每日上限。", "请在腾讯云控制台调高上限，或明天重发。").Wait(time.Hour),
		limit+"AppGlobalDailyLimit", limit+"AppCountryOrRegionDailyLimit", limit+"DailyLimit").
	Add(channel.ProviderFault, "InternalError", internal+"Timeout", internal+"SendAndRecvFail", internal+"OtherError", internal+"UnknownError").
	Add(channel.TooFast, "RequestLimitExceeded", limit+"GlobalSmsSendingRateLimit").
	Add(channel.PersonLimit, limit+"DeliveryFrequencyLimit", codeDaily, codeSameDaily).
	Add(channel.PersonLimit.Wait(30*time.Second), limit+"PhoneNumberThirtySecondLimit").
	Add(channel.PersonLimit.Wait(time.Hour), limit+"PhoneNumberOneHourLimit").
	Add(channel.QuotaSpent, limit+"AppDailyLimit", limit+"AppMainlandChinaDailyLimit").
	Add(channel.BadAddress, codeBadNumber).
	Add(channel.OptedOut, codeBlacklisted).
	Add(sms.WrongDestination, limit+"AppCountryOrRegionInBlacklist", unsupported+"UnsupportedRegion", unsupported+"UnsuportedRegion",
		unsupported+"ChineseMainlandTemplateToGlobalPhone", unsupported+"GlobalTemplateToChineseMainlandPhone").
	Add(channel.BadContent.As(channel.Unfit), unsupported+"ContainDomesticAndInternationalPhoneNumber", limit+"PhoneNumberCountLimit",
		"MissingParameter.EmptyPhoneNumberSet", failed+"JsonParseFail", failed+"FailResolvePacket").
	Add(channel.ForbiddenContent, failed+"ContainSensitiveWord").
	Add(channel.BadParams, failed+"TemplateParamSetNotMatchApprovedTemplate", invalid+"TemplateParameterFormatError").
	Add(sms.BadValue, invalid+"ContentLengthLimit", invalid+"TemplateParameterLengthLimit", invalid+"ProhibitedUseUrlInTemplateParameter").
	Add(channel.BadTemplate, failed+"TemplateIncorrectOrUnapproved", failed+"TemplateUnapprovedOrNotExist").
	Add(sms.BadSign, failed+"SignatureIncorrectOrUnapproved").
	Add(channel.NoBalance, failed+"InsufficientBalanceInSmsPackage", unauthorized+"ServiceSuspendDueToArrears", unauthorized+"SerivceSuspendDueToArrears").
	Add(channel.NotPermitted, codeKeyDenied, codeRequestDenied, unauthorized+"SdkAppIdIsDisabled").
	Add(channel.AddressNotAllowed, unauthorized+"RequestIpNotInWhitelist").
	Add(channel.BadSettings, unauthorized+"SmsSdkAppIdVerifyFail", invalid+"SdkAppIdNotExist", "UnsupportedRegion", "UnsuportedRegion", internal+"RestApiInterfaceNotExist").
	Add(channel.BadCredentials, auth+"SignatureFailure", auth+"SecretIdNotFound", auth+"InvalidSecretId", auth+"TokenFailure",
		internal+"SigVerificationFail", internal+"SigFieldMissing").
	Add(channel.WrongClock, auth+"SignatureExpire", internal+"RequestTimeException").
	Add(channel.Undeliverable, sms.CodeUndelivered)

// classify judges a code of the request or of one number. It goes by the prefix
// only where the code is not known, since some prefixes span several classes.
func classify(code, message string) channel.Verdict {
	v := codes.Verdict(code, message)
	switch _, known := codes[code]; {
	case code == codeDaily, code == codeSameDaily:
		v.After = untilHour(time.Now(), 0)
	case code == codeMarketingTime:
		// If by our clock the hours have just begun, Tencent's is about to agree.
		if wait := untilHour(time.Now(), 8); wait < 23*time.Hour {
			v.After = wait
		}
	case known:
	case strings.HasPrefix(code, "RequestLimitExceeded"):
		v = channel.TooFast.Verdict(code, message)
	case strings.HasPrefix(code, auth):
		v = channel.BadCredentials.Verdict(code, message)
	case strings.HasPrefix(code, internal), code == "ServiceUnavailable":
		v = channel.ProviderFault.Verdict(code, message)
	}
	return v
}

// untilHour is the time until China's clocks next strike an hour.
func untilHour(now time.Time, hour int) time.Duration {
	year, month, day := now.In(channel.ChinaTime).Date()
	wait := time.Date(year, month, day, hour, 0, 0, 0, channel.ChinaTime).Sub(now)
	if wait <= 0 {
		wait += 24 * time.Hour
	}
	return wait
}

// aboutOneNumber reports whether a code blames a number. Given for a whole call,
// it must not mark all of them as invalid or opted out.
func aboutOneNumber(code string) bool { return code == codeBadNumber || code == codeBlacklisted }
