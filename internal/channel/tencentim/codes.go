package tencentim

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

const (
	codeSigExpired = "70001"
	codeSigInvalid = "20002"
)

var codes = channel.Codes{
	// It shows only when a new UserSig has been refused too.
	codeSigExpired: channel.WrongClock,
	"70050":        channel.TooFast.Wait(time.Minute),
	"20007":        channel.OptedOut,
	"90008": channel.Explain(channel.Blocked,
		"Tencent IM does not know the sending account.", "Import it, or correct from_account. Waiting messages then go by themselves.",
		"发送方账号在腾讯云 IM 中不存在。", "请导入该账号，或更正 from_account，等待中的消息随后会自动发出。"),
	"20012": channel.Explain(channel.Blocked,
		"The sending account is muted.", "Lift the mute, or change from_account. Waiting messages then go by themselves.",
		"发送方账号已被禁言。", "请解除禁言，或更换 from_account，等待中的消息随后会自动发出。"),
}.
	Add(channel.Explain(channel.Unfit,
		"Tencent IM does not know the recipient's account, or the sender's.", "Import the account, then replay. If every message fails so, check from_account.",
		"接收方或发送方账号在腾讯云 IM 中不存在。", "请导入账号后重发；如果所有消息都这样失败，请检查 from_account。"), "20003", "90048").
	Add(channel.Explain(channel.Rejected,
		"The application's own callback, or a rule on friendship, refused the message.", "Check the callback and the friendship rules in Tencent's console, then replay.",
		"消息被应用的发送前回调或好友关系规则拒绝。", "请在腾讯云控制台检查回调和好友关系设置后重发。"), "20006", "20009", "20010", "20011").
	Add(channel.Explain(channel.Retry,
		"Tencent had a fault before sending, or the application's own callback failed.", "Check the callback that runs before a message; replay if attempts have run out.",
		"腾讯云在发送前出错，或应用的发送前回调失败。", "请检查发送前回调；如果重试次数已用完，请重发。").With(channel.Failing), "90992", "80003").
	Add(channel.ProviderFault, "20004", "20005", "70500", "90994", "90995", "91000", "60008", "60014", "70169", "70202").
	Add(channel.TooFast, "60007", "60011", "60018", "60019").
	Add(channel.UnknownAddress, "70107", "90012").
	Add(channel.ForbiddenContent, "80001", "80004").
	Add(channel.BadContent, "93000", "80002", "90055", "90011", "20001", "60003", "60015",
		"90001", "90002", "90003", "90004", "90005", "90007", "90010", "90026", "90031", "90044").
	Add(channel.BadCredentials, codeSigInvalid, "70002", "70003", "70005", "70009", "70013", "70014", "70016", "60004", "60005").
	Add(channel.Explain(channel.Blocked,
		"The account in the admin setting is not an admin of the application.", "Make it one in Tencent's console, or correct the setting. Waiting messages then go by themselves.",
		"admin 设置中的账号不是该应用的管理员。", "请在腾讯云控制台将其设为管理员，或更正设置，等待中的消息随后会自动发出。"), "60010", "90009", "70403").
	Add(channel.BadSettings, "60006", "60012", "70020", "60002", "60009").
	Add(channel.NotPermitted, "60016", "60017").
	Add(channel.NoBalance, "60020").
	Add(channel.AddressNotAllowed, "60021")
