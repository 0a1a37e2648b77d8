// Package rabbitmqsim dresses a real RabbitMQ as a simulator: an exchange and a
// queue of its own, reached through a link that can misbehave.
package rabbitmqsim

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// The routing keys that Options gives. Every key that starts with "order." reaches
// the queue; others do once they are bound.
const (
	RoutedKey     = "order.closed"
	UnroutableKey = "nobody.listens"
)

// Simulator is a topic exchange with a durable queue.
type Simulator struct {
	simulator.Log
	Exchange, Queue string

	broker   *url.URL
	listener net.Listener
	sends    atomic.Int64

	// admin guards the simulator's own connection, and the bindings.
	admin    sync.Mutex
	conn     *amqp.Connection
	patterns []string
	// bound is Queue or, under Throttle, a queue that is always full.
	bound, full string
	closed      bool

	links    sync.Mutex
	clients  map[net.Conn]bool
	refusals int
	refusal  uint16
}

// Start declares the exchange and the queue on the broker at brokerURL.
func Start(brokerURL string) (*Simulator, error) {
	broker, err := url.Parse(brokerURL)
	if err != nil {
		return nil, err
	}
	name := "notify-" + strings.ToLower(rand.Text()[:12])
	s := &Simulator{Exchange: name, Queue: name, broker: broker, patterns: []string{"order.#"}, bound: name, full: name + "-full", clients: map[net.Conn]bool{}}
	if s.listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	go s.accept()
	if err := s.Declare(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// manage runs work on a connection that bypasses the link, and is made again
// after the broker has restarted.
func (s *Simulator) manage(work func(*amqp.Channel) error) (err error) {
	s.admin.Lock()
	defer s.admin.Unlock()
	if s.closed {
		return net.ErrClosed
	}
	if s.conn == nil || s.conn.IsClosed() {
		conn, err := amqp.Dial(s.broker.String())
		if err != nil {
			return err
		}
		s.conn = conn
	}
	ch, err := s.conn.Channel()
	if err != nil {
		return err
	}
	return errors.Join(work(ch), ch.Close())
}

// Declare makes the exchange, the queues and the bindings, where they are missing.
func (s *Simulator) Declare() error {
	return s.manage(func(ch *amqp.Channel) error {
		_, noQueue := ch.QueueDeclare(s.Queue, true, false, false, false, nil)
		_, noFull := ch.QueueDeclare(s.full, true, false, false, false, amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
		return errors.Join(noQueue, noFull, ch.ExchangeDeclare(s.Exchange, amqp.ExchangeTopic, true, false, false, false, nil), s.route(ch, s.bound))
	})
}

// DeleteExchange removes the exchange until the next Declare.
func (s *Simulator) DeleteExchange() error {
	return s.manage(func(ch *amqp.Channel) error { return ch.ExchangeDelete(s.Exchange, false, false) })
}

// Bind lets the routing keys that match a topic pattern reach the queue too.
func (s *Simulator) Bind(pattern string) error {
	return s.manage(func(ch *amqp.Channel) error {
		s.patterns = append(s.patterns, pattern)
		return s.route(ch, s.bound)
	})
}

// route moves the bindings to a queue. No key is unroutable in between.
func (s *Simulator) route(ch *amqp.Channel, queue string) (err error) {
	for _, pattern := range s.patterns {
		err = errors.Join(err, ch.QueueBind(queue, pattern, s.Exchange, false, nil))
		if queue != s.bound {
			err = errors.Join(err, ch.QueueUnbind(s.bound, pattern, s.Exchange, nil))
		}
	}
	s.bound = queue
	return err
}

// Type implements simulator.Provider.
func (s *Simulator) Type() string { return "rabbitmq" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	link := *s.broker
	link.Host = s.listener.Addr().String()
	return map[string]any{"url": link.String(), "exchange": s.Exchange}
}

// Address implements simulator.Provider.
func (s *Simulator) Address(int) string { return "" }

// Stranger implements simulator.Provider.
func (s *Simulator) Stranger() string { return "" }

// Options gives the text "refuse me" a key that reaches no queue.
func (s *Simulator) Options(_, text string) map[string]any {
	key := RoutedKey
	if text == "refuse me" {
		key = UnroutableKey
	}
	return map[string]any{"mq": map[string]any{"routing_key": key}}
}

// Set plays Throttle with a full queue, and the other faults on the link.
func (s *Simulator) Set(f simulator.Fault) bool {
	if f == simulator.NoBalance || f == simulator.EmptyAnswer {
		return false
	}
	if throttle := f == simulator.Throttle; throttle != (s.Fault() == simulator.Throttle) {
		queue := s.Queue
		if throttle {
			queue = s.full
		}
		if s.manage(func(ch *amqp.Channel) error { return s.route(ch, queue) }) != nil {
			return false
		}
	}
	s.Log.Set(f)
	if f == simulator.Revoked || f == simulator.Unavailable {
		s.HangUp()
	}
	return true
}

// Messages empties the queue, and returns all that it has ever held, repeats
// included. Text is the envelope's title and body, or else the whole body.
func (s *Simulator) Messages() []simulator.Message {
	_ = s.manage(s.drain) // while the broker is down, there is only what was read before
	return s.Log.Messages()
}

func (s *Simulator) drain(ch *amqp.Channel) error {
	queue, err := ch.QueueDeclarePassive(s.Queue, true, false, false, false, nil)
	if err != nil || queue.Messages == 0 {
		return err
	}
	const consumer = "simulator"
	deliveries, err := ch.Consume(s.Queue, consumer, true, false, false, false, nil)
	if err != nil {
		return err
	}
	for d := range deliveries {
		var envelope struct {
			ID    string `json:"id"`
			Title string `json:"title"`
			Body  string `json:"body"`
		}
		m := simulator.Message{ID: d.MessageId, Text: string(d.Body), Raw: string(d.Body)}
		if json.Unmarshal(d.Body, &envelope) == nil && envelope.ID == d.MessageId {
			m.Text = strings.TrimSpace(envelope.Title + "\n" + envelope.Body)
		}
		s.Take(m)
		// What is on its way by then still comes.
		if queue.Messages--; queue.Messages == 0 {
			err = ch.Cancel(consumer, false)
		}
	}
	return err
}

// Close ends the link, so that connections are refused, and deletes what was declared.
func (s *Simulator) Close() {
	_ = s.listener.Close()
	s.HangUp()
	s.Log.Set(simulator.Healthy)
	_ = s.manage(func(ch *amqp.Channel) error { // the broker may be gone
		_, noQueue := ch.QueueDelete(s.Queue, false, false, false)
		_, noFull := ch.QueueDelete(s.full, false, false, false)
		return errors.Join(noQueue, noFull, ch.ExchangeDelete(s.Exchange, false, false))
	})
	s.admin.Lock()
	defer s.admin.Unlock()
	if s.closed = true; s.conn != nil {
		_ = s.conn.Close()
	}
}
