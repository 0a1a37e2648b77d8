package smtp

import (
	"cmp"
	"context"
	"errors"
	"net/textproto"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// stage is how far the dialogue had come. One reply code means different things at each.
type stage int

const (
	atLogin     stage = iota // greeting, TLS and AUTH
	atSender                 // MAIL
	atRecipient              // RCPT
	atContent                // DATA, and the mail without its closing line
	atEnd                    // the closing line may have left
)

const (
	codeNoStartTLS  = "no_starttls"
	codeNoMechanism = "no_login_method"
	codeTooLarge    = "too_large"
)

// A reply's code is "smtp_" and its number. A permanent refusal that is not of the
// recipient's address has one of these after it, so that each code has one cause.
const (
	ofLogin   = "_login"
	ofSender  = "_sender"
	ofPolicy  = "_policy"
	ofContent = "_content"
	ofQuota   = "_quota"
)

var (
	errNoStartTLS  = errors.New("the server does not offer STARTTLS")
	errNoMechanism = errors.New("the server offers neither PLAIN nor LOGIN")
)

var codes = newCodes()

func newCodes() channel.Codes {
	table := channel.Codes{
		codeNoStartTLS: channel.Explain(channel.Blocked,
			"The mail server does not offer STARTTLS, so neither password nor mail was sent.", "Check port and tls in the provider's settings. Use none only on a network that you trust.",
			"邮件服务器不支持 STARTTLS，密码和邮件都没有发出。", "请检查服务商设置中的 port 和 tls；只有在可信网络中才使用 none。"),
		codeNoMechanism: channel.Explain(channel.Blocked,
			"The mail server takes no password by PLAIN or LOGIN.", "Allow one of them on the server, or use another relay.",
			"邮件服务器不支持 PLAIN 或 LOGIN 方式的密码登录。", "请在服务器上启用其中一种，或改用其他发信服务器。"),
		codeTooLarge: channel.Explain(channel.Unfit,
			"The mail is larger than the mail server takes.", "Send anew with smaller attachments, or with a link to them.",
			"邮件超过了邮件服务器的大小上限。", "请缩小附件或改用链接后重新发送。"),
		"smtp_421": channel.ProviderBusy,
		"smtp_552": channel.Explain(channel.Unfit,
			"The mailbox is full, or the mail is too large.", "Replay when there is room, or send anew with smaller attachments.",
			"收件箱已满，或邮件过大。", "请等对方清理邮箱后重发，或缩小附件后重新发送。"),
	}.
		Add(channel.Explain(channel.Later,
			"The mail server has put the mail off for now.", "Nothing, if it is rare. Otherwise read its reply, and lower the provider's rate_per_second if it names a limit.",
			"邮件服务器暂时不受理这封邮件。", "偶尔出现无需处理；经常出现请查看服务器的回复，如果是限流，请调低该服务商的 rate_per_second。").Wait(time.Minute),
			"smtp_432", "smtp_450", "smtp_451", "smtp_452", "smtp_454", "smtp_455", "smtp_4xx").
		Add(channel.Explain(channel.Blocked,
			"The mail server does not accept our login, or wants TLS first.", "Correct username, password and tls in the provider's settings. Many mailboxes need an app password in place of the usual one.",
			"邮件服务器不接受当前的账号密码，或要求先启用 TLS。", "请更正服务商设置中的 username、password 和 tls；很多邮箱需要用授权码代替登录密码。"),
			"smtp_530", "smtp_534", "smtp_535", "smtp_538").
		Add(channel.UnknownAddress, "smtp_550", "smtp_551", "smtp_556").
		Add(channel.BadAddress, "smtp_501", "smtp_553")

	for suffix, cause := range map[string]channel.Cause{
		ofLogin: channel.Explain(channel.Blocked,
			"The mail server refuses our connection or login.", "Read its reply, and check the account and that this server's IP address may connect.",
			"邮件服务器拒绝了连接或登录。", "请查看服务器的回复，检查账号状态，并确认本服务器的 IP 允许连接。"),
		ofSender: channel.Explain(channel.Blocked,
			"The mail server does not let us send from this address.", "Set from to an address that the account owns. Waiting messages then go by themselves.",
			"邮件服务器不允许使用该发件地址。", "请把 from 改为该账号名下的地址，等待中的消息随后会自动发出。"),
		ofPolicy: channel.Explain(channel.Unfit,
			"The mail server will not carry our mail to this address.", "Read its reply, check that the account may send to outside addresses, then replay.",
			"邮件服务器拒绝向该地址投递。", "请查看服务器的回复，确认该账号可以向外部地址发信，然后重发。"),
		ofContent: channel.Explain(channel.Unfit,
			"The mail server refused the mail itself, perhaps as spam or for an attachment.", "Read its reply, then change the mail and send it anew.",
			"邮件服务器拒收了这封邮件，可能是被判为垃圾邮件或附件不合规。", "请查看服务器的回复，修改邮件后重新发送。"),
		ofQuota: channel.QuotaSpent,
	} {
		for _, number := range []string{"500", "501", "502", "503", "504", "521", "550", "551", "553", "554", "555", "5xx"} {
			table["smtp_"+number+suffix] = cause
		}
	}
	return table
}

// refusalIn finds a reply by which the server said no.
func refusalIn(err error) (*textproto.Error, bool) {
	reply, ok := errors.AsType[*textproto.Error](err)
	return reply, ok && reply.Code >= 400 && reply.Code < 600
}

func verdictOn(ctx context.Context, at stage, err error) channel.Verdict {
	reply, refused := refusalIn(err)
	_, garbled := errors.AsType[textproto.ProtocolError](err)
	switch {
	case refused:
		return verdictOnRefusal(at, reply)
	case errors.Is(err, errNoStartTLS):
		return codes.Verdict(codeNoStartTLS, err.Error())
	case errors.Is(err, errNoMechanism):
		return codes.Verdict(codeNoMechanism, err.Error())
	case at == atEnd && (garbled || reply != nil):
		return channel.Common.Verdict(channel.CodeBadReply, err.Error())
	default:
		// The end of ctx shows as a closed socket.
		return channel.NetworkVerdict(cmp.Or(ctx.Err(), err), at == atEnd)
	}
}

func verdictOnRefusal(at stage, reply *textproto.Error) channel.Verdict {
	number, suffix := strconv.Itoa(reply.Code), suffixOf(at, reply)
	code := "smtp_" + number + suffix
	if _, known := codes[code]; !known {
		code = "smtp_" + number[:1] + "xx" + suffix
	}
	verdict := codes.Verdict(code, number+" "+reply.Msg)
	// Before a recipient is named, a delay concerns all our mail.
	if verdict.Class == channel.Later && at == atLogin {
		return channel.ProviderBusy.Verdict(code, verdict.Message)
	}
	if verdict.Class == channel.Later && at == atSender {
		verdict.Class, verdict.After = channel.Throttled, 10*time.Second
	}
	return verdict
}

func suffixOf(at stage, reply *textproto.Error) string {
	cause, plain := codes["smtp_"+strconv.Itoa(reply.Code)]
	// A reply may start with an enhanced status code (RFC 3463), which says more.
	status, _, _ := strings.Cut(reply.Msg, " ")
	switch {
	case reply.Code < 500, plain && cause.Class != channel.Rejected:
		return ""
	case status == "5.4.5":
		return ofQuota
	case at == atLogin:
		return ofLogin
	case at == atSender:
		return ofSender
	case at != atRecipient:
		return ofContent
	case !plain, strings.HasPrefix(status, "5.7."), status == "5.1.7", status == "5.1.8":
		return ofPolicy
	default:
		return ""
	}
}
