package task

import (
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
)

// The reasons why a target did not succeed, where a provider's code is not the reason.
const (
	reasonExpired       = "expired"
	reasonInactive      = "inactive"
	reasonNoMainAccount = "no_main_account"
	reasonNoAddress     = "no_address"
	reasonDuplicate     = "duplicate"
	reasonNoProvider    = "no_provider"
	reasonErased        = "erased"
	reasonInterrupted   = "interrupted"
	reasonInDoubt       = "in_doubt"
	reasonUndelivered   = "undelivered"
	reasonReplayStopped = "replay_stopped"

	reasonOptedOut     = "opted_out"
	reasonSuppressed   = "suppressed"
	reasonQuietHours   = "quiet_hours"
	reasonRepeated     = "repeated"
	reasonCapped       = "capped"
	reasonDigest       = "digest"
	reasonAlreadyRead  = "already_read"
	reasonResolved     = "resolved"
	reasonLeftStation  = "left_station"
	reasonProviderDown = "provider_down"

	reasonMissingVariable = "missing_variable"
	reasonRenderFailed    = "render_failed"
)

func because(meaning, remedy, meaningZH, remedyZH string) channel.Cause {
	return channel.Explain(channel.Rejected, meaning, remedy, meaningZH, remedyZH)
}

var reasons = channel.Codes{
	reasonExpired: because(
		"It expired before it could be sent.", "Its attempts say what held it up. If it is still of use, replay it and include expired ones.",
		"消息在发出前已过期。", "请查看尝试记录了解原因；如果消息仍然有用，请重发并包含已过期的记录。"),
	reasonInactive: because(
		"The recipient is deactivated.", "Activate them in the directory, then replay.",
		"接收人已停用。", "请在通讯录中启用后重发。"),
	reasonNoMainAccount: because(
		"The station has no active main account.", "Give it one in the directory, then replay.",
		"该服务站没有启用的主账号。", "请在通讯录中设置主账号后重发。"),
	reasonNoAddress: because(
		"The directory has no address for the recipient on this channel.", "Add their phone, e-mail or address for the provider, then replay.",
		"通讯录中没有该接收人在此渠道的地址。", "请补充手机号、邮箱或该服务商的地址后重发。"),
	reasonDuplicate: because(
		"Everybody whom this stands for is sent one of their own.", "Nothing.",
		"相关接收人已各有一条发送记录。", "无需处理。"),
	reasonNoProvider: because(
		"Its provider was deleted, or no longer serves this channel.", "Add a provider for the channel, then replay.",
		"服务商已被删除，或不再用于该渠道。", "请为该渠道配置服务商后重发。"),
	reasonErased: because(
		"The message was sensitive, and has been erased.", "Send it anew.",
		"敏感消息的内容已清除。", "请重新发送。"),
	reasonInterrupted: because(
		"A node stopped while it was calling the provider, which may have sent the message.", "Wait for a receipt, or look in the provider's console before you replay it.",
		"节点在调用服务商时停止运行，消息可能已经发出。", "请等待回执，或在重发前先到服务商控制台确认。"),
	reasonInDoubt: because(
		"An earlier attempt may have been taken, and no further one was made.", "Look in the provider's console before you replay it.",
		"之前的一次尝试可能已被受理，此后没有再试。", "重发前请先在服务商控制台确认。"),
	reasonUndelivered: channel.Undeliverable,
	reasonReplayStopped: because(
		"Its replay was stopped before it went out.", "The failure that it replayed is open again.",
		"重发在消息发出前被停止。", "原失败记录已恢复为待处理。"),

	reasonOptedOut: because(
		"The recipient has muted this topic or channel.", "Nothing. If nobody may miss the topic, make it mandatory.",
		"接收人已关闭该主题或渠道的通知。", "无需处理；如果该主题不可错过，请将其设为必达。"),
	reasonSuppressed: because(
		"The address is on the suppression list.", "If it should not be, take it off, then replay.",
		"该地址在屏蔽名单中。", "如属误加，请移出名单后重发。"),
	reasonQuietHours: because(
		"It fell in the recipient's quiet hours. It waits for their end, or is skipped if it expires sooner.", "Send what cannot wait with high priority.",
		"处于接收人的免打扰时段，将在时段结束后发送；若在此之前过期则跳过。", "不能等待的消息请使用高优先级发送。"),
	reasonRepeated: because(
		"The recipient was sent the same content a short time before.", "Nothing. The rules say for how long repeats are dropped.",
		"接收人不久前已收到相同内容。", "无需处理；去重的时间范围由规则决定。"),
	reasonCapped: because(
		"The recipient has had as many messages as a cap allows.", "Replay it if it matters, or raise the cap.",
		"接收人已达到频率上限。", "如确有必要请重发，或调高上限。"),
	reasonDigest: because(
		"It goes out in one message with others, and will share that message's result.", "Nothing.",
		"将与其他消息合并为一条发送，并沿用其结果。", "无需处理。"),
	reasonAlreadyRead: because(
		"The inbox item had been dealt with before this step was due.", "Nothing.",
		"站内信在升级到此渠道前已被处理。", "无需处理。"),
	reasonResolved: because(
		"The sender resolved its business key before it went out.", "Nothing.",
		"发送方已在消息发出前将该业务标记为已处理。", "无需处理。"),
	reasonLeftStation: because(
		"It was for a station's accounts, and the recipient stopped being one while it waited.", "Nothing.",
		"消息发给服务站账号，而接收人在等待期间已不再属于该服务站。", "无需处理。"),
	reasonProviderDown: because(
		"Its provider was down, so the next channel was tried.", "If that reached nobody, replay once the provider is back.",
		"服务商不可用，已改试下一个渠道。", "如果仍未送达，请在服务商恢复后重发。"),
	reasonMissingVariable: because(
		"The template needs a value that is missing; its history names it.", "Add it to the recipient in the directory, then replay.",
		"模板所需的变量缺失，变量名见该记录的历史。", "请在通讯录中补充后重发。"),
	reasonRenderFailed: because(
		"The template could not be rendered for this recipient; its history says why.",
		"Correct the recipient and replay, or correct the template and send anew: a notification keeps its version.",
		"模板无法为该接收人生成内容，原因见该记录的历史。", "请更正接收人信息后重发，或修改模板后重新发送（已受理的通知沿用原版本）。"),
}

// explain returns what a reason or a provider's code means, or nil.
func explain(providers *provider.Set, name, reason string) *channel.Cause {
	cause, known := reasons[reason]
	if !known {
		cause, known = providers.Explain(name, reason)
	}
	if !known {
		return nil
	}
	return &cause
}

func explanation(providers *provider.Set, name, reason string) *channel.Explanation {
	if cause := explain(providers, name, reason); cause != nil {
		return &cause.Explanation
	}
	return nil
}
