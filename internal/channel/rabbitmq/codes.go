package rabbitmq

import (
	"errors"
	"strconv"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// Our names for what AMQP has no number for, or none of its own. The other codes
// are "amqp_" and the broker's reply code.
const (
	codeUnroutable  = "unroutable"
	codeNack        = "nack"
	codeBlocked     = "broker_blocked"
	codeLogin       = "login_refused"
	codeKeyRefused  = "routing_key_refused"
	codeTooLarge    = "too_large"
	codeInterrupted = "channel_closed"
)

var errBlocked = errors.New("the broker blocks publishers")

var interrupted = channel.Explain(channel.Doubtful,
	"The broker refused a message that was published together with this one.", "Replay it if its attempts have run out.",
	"同一批发布的消息中有一条被 RabbitMQ 拒绝，本条受到牵连。", "如果重试次数已用完，请重发。")

var codes = channel.Codes{
	codeUnroutable: channel.Explain(channel.Rejected,
		"No queue is bound to the exchange for this routing key.", "Bind a queue and replay, or send anew with the right key.",
		"交换机上没有与该路由键绑定的队列。", "请绑定队列后重发，或改用正确的路由键重新发送。"),
	// Other bound queues may have taken it. Later keeps it with this provider, where
	// its id marks the repeat, and does not hold up other routing keys.
	codeNack: channel.Explain(channel.Later,
		"A queue refused the message, most likely because it is full.", "Check the queue's consumers and its length limit; replay if attempts have run out.",
		"队列拒收了这条消息，通常是因为队列已满。", "请检查队列的消费者和长度上限；如果重试次数已用完，请重发。").Wait(5 * time.Second),
	codeBlocked: channel.Explain(channel.Blocked,
		"The broker is short of memory or disk, and has stopped taking messages.", "Clear the broker's alarm. Waiting messages then go by themselves.",
		"RabbitMQ 内存或磁盘不足，已暂停接收消息。", "请解除 RabbitMQ 的资源告警，等待中的消息随后会自动发出。").Wait(5 * time.Second),
	codeLogin: channel.BadCredentials,
	codeKeyRefused: channel.Explain(channel.Unfit,
		"The broker's user may not publish with this routing key.", "Widen the user's topic permissions, then replay.",
		"该 RabbitMQ 用户无权使用这个路由键。", "请调整该用户的 topic 权限后重发。"),
	codeTooLarge: channel.Explain(channel.Unfit,
		"The message is larger than the broker allows.", "Raise the broker's max_message_size and replay, or send less.",
		"消息超过了 RabbitMQ 允许的大小。", "请调高 max_message_size 后重发，或缩减消息内容。"),
	codeInterrupted: interrupted,
	"amqp_403": channel.Explain(channel.Blocked,
		"The broker's user may not publish to the exchange.", "Give it write permission. Waiting messages then go by themselves.",
		"该 RabbitMQ 用户无权向这个交换机发布消息。", "请授予写权限，等待中的消息随后会自动发出。"),
	"amqp_404": channel.Explain(channel.Blocked,
		"The exchange does not exist.", "Declare it, or correct the provider's settings. Waiting messages then go by themselves.",
		"交换机不存在。", "请创建交换机或更正服务商设置，等待中的消息随后会自动发出。"),
	"amqp_530": channel.Explain(channel.Blocked,
		"The virtual host does not exist, is closed to this user, or has all the connections that it allows.", "Check the URL, and the user's permissions and limits.",
		"虚拟主机不存在、该用户无权访问，或连接数已达上限。", "请检查 URL，以及该用户的权限和连接数限制。"),
}.
	Add(channel.BadContent.As(channel.Unfit), "amqp_311", "amqp_406").
	Add(channel.Explain(channel.Doubtful,
		"The broker closed the connection, because it is stopping or has a fault.", "Look in the broker's log; replay if attempts have run out.",
		"RabbitMQ 因停机或故障关闭了连接。", "请查看 RabbitMQ 的日志；如果重试次数已用完，请重发。").With(channel.Unreachable),
		"amqp_320", "amqp_501", "amqp_504", "amqp_506", "amqp_541")

func codeOf(refusal *amqp.Error) string { return "amqp_" + strconv.Itoa(refusal.Code) }

// verdictOn classifies the failure of a connection, given whether the message may
// have left before it.
func verdictOn(err error, left bool) channel.Verdict {
	if errors.Is(err, amqp.ErrCredentials) || errors.Is(err, amqp.ErrSASL) {
		return codes.Verdict(codeLogin, err.Error())
	}
	refusal, ok := errors.AsType[*amqp.Error](err)
	if !ok || !refusal.Server {
		return channel.NetworkVerdict(err, left)
	}
	cause, known := codes[codeOf(refusal)]
	if !known {
		return channel.NetworkVerdict(err, left)
	}
	if left {
		return cause.As(channel.Doubtful).Verdict(codeOf(refusal), refusal.Reason)
	}
	return cause.Verdict(codeOf(refusal), refusal.Reason).Unsent()
}

// refusalOf classifies the reason for which the broker closed a channel, and says
// which messages it applies to, if the text tells that.
func refusalOf(refusal *amqp.Error) (verdict channel.Verdict, guilty func(*message) bool) {
	says := func(words string) bool { return strings.Contains(refusal.Reason, words) }
	switch {
	case says("access to topic '"):
		// The broker cuts its text at 255 bytes, which may be within the key.
		_, quoted, _ := strings.Cut(strings.TrimSuffix(refusal.Reason, "..."), "access to topic '")
		return codes.Verdict(codeKeyRefused, refusal.Reason), func(m *message) bool {
			whole := m.key + "' in exchange"
			return strings.HasPrefix(quoted, whole) || strings.HasPrefix(whole, quoted)
		}
	case says("message size "):
		return codes.Verdict(codeTooLarge, refusal.Reason), func(m *message) bool { return says("message size " + strconv.Itoa(len(m.body)) + " ") }
	default:
		return codes.Verdict(codeOf(refusal), refusal.Reason), nil
	}
}
