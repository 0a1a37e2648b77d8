package wechatofficial

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// These are ours, for the statuses of a receipt.
const (
	codeUserBlock    = "user_block"
	codeSystemFailed = "system_failed"
)

var (
	awaitingAdmin = channel.Explain(channel.Blocked,
		"Calls from this IP address await the account admin's approval, or the admin has refused them.", "Have the admin approve the call in WeChat, or add the address to the allow list.",
		"来自该 IP 的调用正等待管理员确认，或已被管理员拒绝。", "请让管理员在微信中确认，或把该 IP 加入白名单。")
	capLowered = channel.Explain(channel.Blocked,
		"WeChat has lowered the account's limit for breaking its rules, and that limit is reached.", "Read the notice in the account's console, and stop the messages that it concerns.",
		"账号因违规被下调发送上限，现已达到该上限。", "请在公众平台查看违规通知，并停发相关消息。")
	notFollowing = channel.Explain(channel.Rejected,
		"This person does not follow the account.", "Reach them another way, or replay once they follow it.",
		"该用户没有关注公众号。", "请改用其他方式联系，或在对方关注后重发。")
	repeated = channel.Explain(channel.Rejected,
		"This person was sent the same content a moment ago.", "Replay later, if they need it twice.",
		"短时间内已向该用户发送过相同内容。", "如确需再次发送，请稍后重发。")
)

// A probe cannot see that a quota is spent, so only this wait spaces the attempts.
const quotaWait = 10 * time.Minute

var codes = channel.Codes{}.
	Add(channel.ProviderBusy, "-1").
	Add(channel.TooFast.Wait(time.Minute), "45011").
	Add(channel.QuotaSpent.Wait(quotaWait), "45009").
	Add(capLowered.Wait(quotaWait), "40251").
	Add(channel.TokenRefused, "40014", "42001").
	Add(channel.BadCredentials, "40001", "40125", "40243", "40013", "41001", "41002", "41004").
	Add(channel.BadSettings, "40002", "43002").
	Add(channel.AddressNotAllowed, "40164").
	Add(awaitingAdmin, "89501", "89503", "89506", "89507").
	Add(channel.NotPermitted, "48001", "48004", "50002").
	Add(channel.BadTemplate, "40036", "40037", "43116").
	Add(channel.UnknownAddress, "40003").
	Add(notFollowing, "43004").
	Add(channel.OptedOut, "43019", "48002", "43101", codeUserBlock).
	Add(channel.BadParams, "47003").
	Add(channel.BadContent, "47001", "44002", "40008", "40039", "40250").
	Add(channel.ForbiddenContent, "40249", "40252").
	Add(repeated, "40258").
	Add(channel.Undeliverable, codeSystemFailed)
