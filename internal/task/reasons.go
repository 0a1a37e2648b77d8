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
)

func because(meaning, remedy, meaningZH, remedyZH string) channel.Cause {
	return channel.Explain(channel.Rejected, meaning, remedy, meaningZH, remedyZH)
}

var reasons = channel.Codes{
	reasonExpired: because(
		"It expired before it could be sent.", "Its attempts say what held it up. Replay with include_expired if it is still of use.",
		"消息在发出前已过期。", "请查看尝试记录了解原因；如果消息仍然有用，请带 include_expired 重发。"),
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
		"Everybody whom this stands for has a target of their own.", "Nothing.",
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
		"Its replay was stopped before it went out.", "The target that it replayed is open again.",
		"重发在消息发出前被停止。", "原失败记录已恢复为待处理。"),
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
