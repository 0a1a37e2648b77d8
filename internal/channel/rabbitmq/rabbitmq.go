// Package rabbitmq publishes to an exchange. A message counts as sent once the
// broker has confirmed it and has not returned it as unroutable.
package rabbitmq

import (
	"cmp"
	"context"
	"errors"
	"sync"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/notifyhub/notifyhub/internal/broker"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/pool"
)

const (
	maxBatch = 500
	// maxName is AMQP's limit on an exchange's name and on a routing key, in bytes.
	maxName = 255
)

// Type is the provider type "rabbitmq".
var Type = channel.NewType("rabbitmq", codes, open).On(channel.MQ, channel.Unaddressed)

type settings struct {
	URL        channel.URL `json:"url" required:"true"`
	Exchange   string      `json:"exchange"`
	RoutingKey string      `json:"routing_key,omitempty"`
}

// sender gives each Send a connection to itself, so that one Send's timeout or
// error touches no other's messages.
type sender struct {
	settings
	name string
	idle pool.Pool[*publisher]

	mu sync.Mutex
	// witness is a connection that the broker has blocked, kept only to hear when
	// the alarm ends. A new one would have to leave messages in doubt to find out.
	witness *broker.Conn
	closed  bool
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	err := fault.First(input.Required("url", s.URL), broker.CheckURL("url", string(s.URL)),
		input.Text("exchange", s.Exchange, maxName), input.Text("routing_key", s.RoutingKey, maxName))
	if err != nil {
		return nil, err
	}
	return &sender{settings: s, name: "notifyhub provider " + env.Name}, nil
}

func (s *sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.MQ, Addressing: channel.Unaddressed, Batch: maxBatch, Mixed: true, Repeatable: channel.Forever}
}

func (s *sender) Check(m *channel.Message) error {
	const field = "options.mq.routing_key"
	if s.key(m) == "" {
		return fault.Field(field, "required", "is required, since the provider has no routing_key of its own")
	}
	return input.Text(field, s.key(m), maxName)
}

func (s *sender) key(m *channel.Message) string { return cmp.Or(m.Options.MQ.RoutingKey, s.RoutingKey) }

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts, messages := make([]channel.Verdict, len(batch)), make([]message, 0, len(batch))
	p, failure := s.take(ctx)
	if failure != nil {
		return failure.Each(batch)
	}
	defer s.release(p)
	for i, d := range batch {
		body, err := bodyOf(d)
		if err != nil {
			verdicts[i] = channel.Common.Verdict(channel.CodeBadMessage, err.Error())
			continue
		}
		messages = append(messages, message{id: d.ID.String(), key: s.key(d.Message), body: body, since: d.Since, verdict: &verdicts[i]})
	}
	p.publish(ctx, s.Exchange, messages)
	return verdicts
}

func bodyOf(d channel.Delivery) ([]byte, error) {
	if payload := d.Message.Options.MQ.Payload; payload != "" {
		return []byte(payload), nil
	}
	return d.Envelope()
}

// Probe logs in anew and looks for the exchange.
func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	if failure := s.alarm(); failure != nil {
		return failure
	}
	p, err := dial(ctx, string(s.URL), s.name)
	if err != nil {
		return new(verdictOn(err, false))
	}
	stop := p.Watch(ctx)
	defer stop()
	defer p.Close()
	err = p.channel.ExchangeDeclarePassive(s.Exchange, amqp.ExchangeDirect, true, false, false, false, nil)
	// Not being allowed to look, as at the default exchange, says nothing of publishing.
	if refusal, ok := errors.AsType[*amqp.Error](err); err == nil || ok && refusal.Code == amqp.AccessRefused {
		return nil
	}
	return new(verdictOn(err, false))
}

// take returns a publisher that was alive when last heard from.
func (s *sender) take(ctx context.Context) (*publisher, *channel.Verdict) {
	if failure := s.alarm(); failure != nil {
		return nil, failure
	}
	for p, found := s.idle.Take(); found; p, found = s.idle.Take() {
		if !p.channel.IsClosed() {
			return p, nil
		}
		p.Abort()
	}
	p, err := dial(ctx, string(s.URL), s.name)
	if err != nil {
		return nil, new(verdictOn(err, false))
	}
	return p, nil
}

func (s *sender) release(p *publisher) {
	switch _, blocked := p.Blocked(); {
	case blocked:
		s.keepWitness(p.Conn)
	case p.spent:
		go p.Close()
	default:
		s.idle.Put(p)
	}
}

func (s *sender) keepWitness(conn *broker.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.witness != nil || s.closed {
		conn.Abort()
		return
	}
	s.witness = conn
}

// alarm returns a verdict while the broker is known to block publishers.
func (s *sender) alarm() *channel.Verdict {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.witness == nil {
		return nil
	}
	if reason, blocked := s.witness.Blocked(); blocked {
		return new(codes.Verdict(codeBlocked, reason))
	}
	go s.witness.Close()
	s.witness = nil
	return nil
}

func (s *sender) Close() error {
	s.idle.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.witness != nil {
		s.witness.Abort()
	}
	return nil
}
