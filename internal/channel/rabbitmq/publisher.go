package rabbitmq

import (
	"context"
	"errors"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/notifyhub/notifyhub/internal/broker"
	"github.com/notifyhub/notifyhub/internal/channel"
)

// message is a delivery on its way through a publisher.
type message struct {
	id, key string
	body    []byte
	since   time.Time
	verdict *channel.Verdict

	// left says that the broker may have read all of it.
	left    bool
	confirm *amqp.DeferredConfirmation
}

// publisher is a connection with one channel, which carries one batch at a time.
type publisher struct {
	*broker.Conn
	channel *amqp.Channel
	// returns has room for a whole batch: the library drops what does not fit, and
	// a dropped return looks like success.
	returns chan amqp.Return
	ended   chan *amqp.Error
	// proven says that the broker has confirmed a message on the channel.
	proven bool
	// spent says that answers may be outstanding, which another batch must not get.
	spent bool
}

func dial(ctx context.Context, address, name string) (*publisher, error) {
	conn, err := broker.Dial(ctx, address, name)
	if err != nil {
		return nil, err
	}
	p, stop := &publisher{Conn: conn}, conn.Watch(ctx)
	if p.channel, err = conn.Channel(); err == nil {
		err = p.channel.Confirm(false)
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Abort()
		return nil, err
	}
	p.returns = p.channel.NotifyReturn(make(chan amqp.Return, maxBatch))
	p.ended = p.channel.NotifyClose(make(chan *amqp.Error, 1))
	return p, nil
}

// publish gives every message its verdict, by ctx's deadline.
func (p *publisher) publish(ctx context.Context, exchange string, messages []message) {
	halt := p.write(ctx, exchange, messages)
	for _, m := range messages {
		if m.confirm != nil {
			select {
			case <-m.confirm.Done():
			case <-ctx.Done():
			}
		}
	}
	if unanswered := p.settle(messages); len(unanswered) > 0 {
		p.spent = true
		p.abandon(ctx, unanswered, halt)
	}
}

// write publishes the messages in order, and returns why it stopped short, if it did.
func (p *publisher) write(ctx context.Context, exchange string, messages []message) (err error) {
	// Nothing else interrupts a write that the broker does not read.
	stop := p.Watch(ctx)
	defer func() { p.spent = !stop() }()
	for i := range messages {
		if _, blocked := p.Blocked(); blocked {
			return errBlocked
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		m := &messages[i]
		m.confirm, err = p.channel.PublishWithDeferredConfirm(exchange, m.key, true, false, amqp.Publishing{
			MessageId: m.id, Timestamp: m.since, AppId: "notifyhub", ContentType: "application/json", DeliveryMode: amqp.Persistent, Body: m.body,
		})
		if m.left = !errors.Is(err, amqp.ErrClosed); err != nil {
			return err
		}
	}
	return nil
}

// settle gives a verdict to each message that the broker has answered, and returns the others.
func (p *publisher) settle(messages []message) (unanswered []*message) {
	// The order of these three looks matters. The library fails the outstanding
	// confirms after it marks the channel closed, and it passes on a return before
	// the confirm that follows it.
	done := make([]bool, len(messages))
	for i, m := range messages {
		if m.confirm != nil {
			select {
			case <-m.confirm.Done():
				done[i] = true
			default:
			}
		}
	}
	closed := p.channel.IsClosed()
	returned := map[string]bool{}
	for range len(p.returns) {
		returned[(<-p.returns).MessageId] = true
	}

	for i := range messages {
		switch m := &messages[i]; {
		case returned[m.id]:
			*m.verdict = codes.Verdict(codeUnroutable, "no queue is bound for the routing key "+m.key)
		case done[i] && m.confirm.Acked():
			*m.verdict, p.proven = channel.Verdict{Class: channel.Accepted, Reference: m.id}, true
		case done[i] && !closed:
			*m.verdict = codes.Verdict(codeNack, "a queue refused the message")
		default:
			unanswered = append(unanswered, m)
		}
	}
	return unanswered
}

// abandon gives verdicts to messages that the broker will not answer in time.
func (p *publisher) abandon(ctx context.Context, messages []*message, halt error) {
	alarm, blocked := p.Blocked()
	cause := halt
	if !errors.Is(halt, errBlocked) {
		cause = p.whyEnded(ctx)
	}
	if refusal, ok := errors.AsType[*amqp.Error](cause); ok && refusal.Server && refusal.Recover {
		p.blame(refusal, messages)
		return
	}
	for _, m := range messages {
		if !blocked && !errors.Is(cause, errBlocked) {
			*m.verdict = verdictOn(cause, m.left)
		} else if *m.verdict = codes.Verdict(codeBlocked, alarm); m.left {
			m.verdict.Class = channel.Doubtful // the broker reads on when the alarm ends
		}
	}
}

// whyEnded waits for the channel or ctx to end, one of which has begun to.
func (p *publisher) whyEnded(ctx context.Context) error {
	select {
	case err := <-p.ended:
		if err != nil && (err.Server || ctx.Err() == nil) {
			return err
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return amqp.ErrClosed
}

// blame handles a channel that the broker closed over one message. It has dropped
// that one and all after it, and may have queued those before it without confirming them.
func (p *publisher) blame(refusal *amqp.Error, messages []*message) {
	verdict, guilty := refusalOf(refusal)
	if guilty == nil {
		guilty = func(*message) bool { return verdict.Class == channel.Blocked || len(messages) == 1 }
	}
	first := slices.IndexFunc(messages, guilty)
	if verdict.Class == channel.Blocked && p.proven || first < 0 {
		// The culprit may be any message up to the last that left. Only a channel that
		// never worked is known to have failed at its first.
		first = len(messages) - 1
		for first > 0 && !messages[first].left {
			first--
		}
	}
	for i, m := range messages {
		switch {
		case i < first && m.left:
			*m.verdict = interrupted.Verdict(codeInterrupted, "the broker closed the channel before it confirmed the message")
		case guilty(m):
			*m.verdict = verdict
		default:
			*m.verdict = interrupted.As(channel.Retry).Verdict(codeInterrupted, "the broker closed the channel before it read the message")
		}
	}
}
