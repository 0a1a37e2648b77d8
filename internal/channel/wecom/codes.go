package wecom

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

const (
	codeBadMedia = "40007"
	codeNobody   = "81013"
	// These are ours, for the members that a successful answer lists as left out.
	codeInvalidUser    = "invalid_user"
	codeUnlicensedUser = "unlicensed_user"
)

var (
	unknownMember = channel.Explain(channel.Rejected,
		"WeCom does not know this member, or the application is not visible to them.", "Correct the user id in the directory or widen the application's visible range, then replay.",
		"企业微信找不到该成员，或该成员不在应用的可见范围内。", "请更正通讯录中的成员账号，或扩大应用的可见范围，然后重发。")
	unlicensed = channel.Explain(channel.Rejected,
		"This member has no valid WeCom API licence.", "Activate a licence for them, then replay.",
		"该成员没有有效的企业微信接口许可。", "请为该成员激活接口许可后重发。")
	badAgent = channel.Explain(channel.Blocked,
		"agent_id is not the application that the secret belongs to.", "Copy both from the same application. Waiting messages then go by themselves.",
		"agent_id 与 secret 不属于同一个应用。", "请从同一个应用复制这两项，等待中的消息随后会自动发出。")
	badRobot = channel.Explain(channel.Blocked,
		"The robot's key is wrong, or the robot was removed or switched off.", "Check the robot in its group chat, and correct the key. Waiting messages then go by themselves.",
		"群机器人的 key 有误，或机器人已被移除、停用。", "请在群聊中检查机器人并更正 key，等待中的消息随后会自动发出。")
	badCustomer = channel.Explain(channel.Rejected,
		"WeCom does not know this customer or tag, or this member may not manage them.", "Check the ids, and that the customer is the member's contact.",
		"客户或标签不存在，或该成员无权管理该客户。", "请核对 ID，并确认该客户是该成员的联系人。")
	badMedia = channel.Explain(channel.Unfit,
		"WeCom refused the file, although it had just been uploaded again.", "Replay it later.",
		"文件已重新上传，但企业微信仍不接受。", "请稍后重发。")
	badFile = channel.Explain(channel.Rejected,
		"WeCom does not take a file of this type or size.", "Send a file of more than 5 bytes and at most 20 MB.",
		"企业微信不支持该文件的类型或大小。", "请改用大于 5 字节且不超过 20 MB 的文件。")
	tooLate = channel.Explain(channel.Rejected,
		"The message is more than 24 hours old, and can no longer be recalled.", "Send a correction instead.",
		"消息发出已超过 24 小时，无法撤回。", "请另发一条更正消息。")
)

var codes = channel.Codes{}.
	Add(channel.ProviderBusy, "-1", "6000").
	// The shortest of WeCom's blocks lasts a minute.
	Add(channel.TooFast.Wait(time.Minute), "45009", "45033").
	Add(channel.TokenRefused, "40014", "42001").
	Add(channel.BadCredentials, "40001", "40013", "40091", "41001", "41002", "41004").
	Add(badAgent, "40056", "41011", "301002").
	Add(channel.NotPermitted, "48002", "50003").
	Add(channel.AddressNotAllowed, "60020").
	Add(badRobot, "93000", "93004").
	Add(unknownMember, codeInvalidUser, codeNobody, "40003", "40031", "60111", "60011", "50002").
	Add(unlicensed, codeUnlicensedUser, "701008").
	Add(badCustomer, "40096", "84061", "84074", "40068").
	Add(badMedia, codeBadMedia).
	Add(channel.BadContent, "40008", "40032", "40058", "44004", "45002", "82001").
	Add(channel.ForbiddenContent, "40201").
	Add(badFile, "40004", "40005", "40006", "44001", "45001").
	Add(tooLate, "42052")
