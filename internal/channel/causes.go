package channel

import "time"

// The causes that several providers share.
var (
	BadCredentials = Explain(Blocked,
		"The provider does not accept our credentials.", "Correct them in the provider's settings. Waiting messages then go by themselves.",
		"服务商不接受当前的密钥。", "请在服务商设置中更正密钥，等待中的消息随后会自动发出。")
	BadSettings = Explain(Blocked,
		"The provider does not accept our settings.", "Compare the provider's settings with its console. Waiting messages then go by themselves.",
		"服务商不接受当前的配置。", "请对照服务商控制台核对配置，等待中的消息随后会自动发出。")
	NotPermitted = Explain(Blocked,
		"The account is suspended, or may not make this call.", "Check the account's state and permissions in the provider's console.",
		"账号已停用，或没有调用该接口的权限。", "请在服务商控制台检查账号状态和权限。")
	AddressNotAllowed = Explain(Blocked,
		"The provider does not allow calls from this server's IP address.", "Add the address of every node, or of the proxy, to its allow list.",
		"服务商不允许本服务器的 IP 调用。", "请把每个节点（或代理）的出口 IP 加入服务商的白名单。")
	WrongClock = Explain(Blocked,
		"The provider finds this server's clock wrong.", "Set the clock right on every node.",
		"服务商认为本服务器的时间不准。", "请校准每个节点的系统时间。")
	NoBalance = Explain(Blocked,
		"The account has run out of credit.", "Top it up. Waiting messages then go by themselves.",
		"账户余额或套餐已用完。", "请充值，等待中的消息随后会自动发出。")
	QuotaSpent = Explain(Blocked,
		"The account has reached its daily or monthly limit.", "Raise the limit in the provider's console, or wait for it to start again.",
		"账号已达到每日或每月的发送上限。", "请在服务商控制台调高上限，或等待额度恢复。")

	TooFast = Explain(Throttled,
		"The provider asks us to call less often.", "Nothing, if it is rare. Otherwise lower the provider's rate_per_second.",
		"调用过于频繁，被服务商限流。", "偶尔出现无需处理；经常出现请调低该服务商的 rate_per_second。").Wait(time.Second)
	PersonLimit = Explain(Later,
		"This person has had as many messages as the provider allows for now.", "Replay later, and send them fewer.",
		"该用户收到的消息已达到服务商的频率上限。", "请稍后重发，并减少对该用户的发送。").Wait(time.Minute)

	ProviderFault = Explain(Doubtful,
		"The provider had a fault of its own, and may or may not have sent the message.", "Look in the provider's console before you replay it.",
		"服务商内部出错，消息可能已发出，也可能没有。", "重发前请先在服务商控制台确认。").With(Failing)
	ProviderBusy = Explain(Retry,
		"The provider is busy, and did not take the message.", "Replay it if its attempts have run out.",
		"服务商繁忙，没有受理这条消息。", "如果重试次数已用完，请重发。").With(Failing)
	TokenRefused = Explain(Retry,
		"The provider refused a token that it had only just issued.", "Check that the secret belongs to this application, then replay.",
		"服务商拒绝了刚刚签发的令牌。", "请确认密钥属于该应用，然后重发。").With(Failing)

	BadAddress = Explain(Rejected,
		"The number or address is not valid.", "Correct it in the directory, then replay.",
		"号码或地址无效。", "请在通讯录中更正后重发。")
	UnknownAddress = Explain(Rejected,
		"The provider does not know this recipient.", "Correct the address in the directory or register it with the provider, then replay.",
		"服务商找不到该接收人。", "请更正通讯录中的地址，或先在服务商处注册，然后重发。")
	OptedOut = Explain(Rejected,
		"This person has refused such messages, or is on a block list.", "Reach them another way. A replay leaves them out.",
		"该用户已退订此类消息，或在黑名单中。", "请改用其他方式联系；重发不会包含该用户。").Refusal()
	BadContent = Explain(Rejected,
		"The provider finds the message malformed or too long.", "Correct the request and send it anew.",
		"服务商认为消息格式有误或过长。", "请修改请求后重新发送。")
	ForbiddenContent = Explain(Rejected,
		"The provider does not allow this content.", "Reword it and send it anew.",
		"消息内容未通过服务商审核。", "请修改内容后重新发送。")
	BadTemplate = Explain(Unfit,
		"The template is unknown to the provider, or not approved.", "Have it approved, then replay; or send anew with the right one.",
		"模板不存在或未通过审核。", "请在模板审核通过后重发，或改用正确的模板重新发送。")
	BadParams = Explain(Unfit,
		"The values do not fit the template.", "Compare their names, order and length with the template, and send anew.",
		"参数与模板不匹配。", "请核对参数的名称、顺序和长度后重新发送。")
	Undeliverable = Explain(Rejected,
		"The provider took the message, and reports that it did not arrive.", "Check that the number or account is in use, then replay.",
		"服务商已受理，但回执显示未送达。", "请确认号码或账号状态正常后重发。")
)

// The codes that are ours, for what no provider has a code for.
const (
	CodeUnreachable = "unreachable"
	CodeTimeout     = "timeout"
	CodeCutOff      = "connection_lost"
	CodeBadReply    = "bad_reply"
	CodeBadAddress  = "bad_address"
	CodeBadMessage  = "bad_message"
	CodeNoFile      = "file_deleted"
	CodeInternal    = "internal"
	// These two are only for a batch of several.
	CodeNotCalled    = "not_called"
	CodeBatchRefused = "batch_refused"
)

// Common holds our own codes, and "http_" with each status that has a meaning.
var Common = Codes{
	CodeUnreachable: Explain(Retry,
		"No connection to the provider could be made, so nothing was sent.", "Check its address, the network and its certificate; replay if attempts have run out.",
		"无法连接服务商，消息没有发出。", "请检查地址、网络和证书；如果重试次数已用完，请重发。").With(Unreachable),
	CodeTimeout: Explain(Doubtful,
		"The provider did not answer in time, and may have sent the message.", "Look in the provider's console before you replay it.",
		"服务商没有按时响应，消息可能已经发出。", "重发前请先在服务商控制台确认。").With(Unreachable),
	CodeCutOff: Explain(Doubtful,
		"The connection broke before the answer came, and the message may have been sent.", "Look in the provider's console before you replay it.",
		"收到响应前连接中断，消息可能已经发出。", "重发前请先在服务商控制台确认。").With(Unreachable),
	CodeBadReply: Explain(Doubtful,
		"The answer was not one that this provider gives, and the message may have been sent.", "Check base_url and any proxy, and look in the provider's console before you replay it.",
		"响应不符合该服务商的格式，消息可能已经发出。", "请检查 base_url 和代理；重发前先在服务商控制台确认。").With(Failing),
	CodeBadAddress: BadAddress,
	CodeBadMessage: BadContent.As(Unfit),
	CodeNoFile: Explain(Rejected,
		"An attachment was deleted before the message went.", "Upload it again and send anew.",
		"附件在消息发出前已被删除。", "请重新上传附件后再发送。"),
	CodeBatchRefused: Explain(Split,
		"The provider refused a whole batch because of one of its messages, and did not say which.", "Nothing. Each goes again by itself.",
		"服务商因其中某条消息拒绝了整批请求，但没有指明是哪一条。", "无需处理，每条消息会单独重试。"),
	CodeNotCalled: Explain(Split,
		"Its batch took several calls, and time ran out or the provider stopped answering before this one's.", "Nothing. It goes again by itself.",
		"同批消息分多次调用，轮到这条之前已超时或服务商无响应。", "无需处理，这条消息会单独重试。"),
	CodeInternal: Explain(Retry,
		"This server could not prepare the message.", "Look in its log, then replay.",
		"本服务器未能生成这条消息。", "请查看日志后重发。"),
}.
	Add(BadCredentials, "http_401", "http_407").
	Add(NotPermitted, "http_403").
	Add(NoBalance, "http_402").
	Add(TooFast, "http_429").
	Add(ProviderBusy, "http_408", "http_425").
	Add(BadContent, "http_400", "http_413", "http_415", "http_422").
	Add(ProviderFault, "http_500").
	Add(ProviderFault.With(Unreachable), "http_502", "http_503", "http_504").
	Add(Explain(Unfit,
		"Nothing takes messages at the provider's URL. Redirects are not followed.", "Correct the URL in the provider's settings, then replay.",
		"服务商的 URL 不接收消息（不会跟随重定向）。", "请更正服务商设置中的 URL 后重发。").With(Failing),
		"http_301", "http_307", "http_308", "http_404", "http_405", "http_410").
	Add(Explain(Doubtful,
		"The provider's URL answers with a redirect, which may come after it has taken the message. Redirects are not followed.",
		"Correct the URL in the provider's settings, and look at the receiver before you replay.",
		"服务商的 URL 返回了重定向（不会跟随），消息可能已被受理。", "请更正服务商设置中的 URL；重发前先在接收方确认。").With(Failing), "http_302", "http_303")
