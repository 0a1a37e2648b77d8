package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// row is one line of the goals.
type row struct {
	name    string
	measure func(*server) (figure, error)
	peer    func() (figure, error)
	goal    goal
	// embedded replaces goal on SQLite, if it is set.
	embedded goal
	// once is for a row that takes minutes to set up, and repeats its calls itself.
	once bool
}

func (r row) goalOn(s store) goal {
	if s.mysql == nil && r.embedded != (goal{}) {
		return r.embedded
	}
	return r.goal
}

func rows() []row {
	const ms = time.Millisecond
	listGoal, embeddedListGoal := goal{figure{rate: 6200}, 2}, goal{figure{rate: 9300}, 3}
	batchGoal, embeddedBatchGoal := goal{figure: figure{rate: 23_400}}, goal{figure: figure{rate: 31_200}}
	return []row{
		{name: "send, 64 connections", measure: send(64), peer: gotifySend(64), goal: goal{figure{rate: 9400, p99: 20 * ms}, 4}},
		{name: "send, 1 connection", measure: send(1), peer: gotifySend(1), goal: goal{figure{rate: 1060}, 1}},
		{name: "send, batches of 100", measure: sendBatches, goal: goal{figure: figure{rate: 20_000}}},
		{name: "list, 1,000 inboxes of 100", measure: list(1000, 100), peer: gotifyList, goal: listGoal, embedded: embeddedListGoal},
		{name: "list, one inbox of 100,000", measure: list(1, 100_000), peer: gotifyList, goal: listGoal, embedded: embeddedListGoal},
		{name: "count, 1,000 inboxes of 100", measure: count, goal: goal{figure: figure{rate: 15_000}}},
		{name: "count, 100,000 unread, after each send", measure: countAfterSend, goal: goal{figure: figure{p50: 20 * ms}}},
		{name: "fan-out to 1,000,000 inboxes", measure: fanOut, goal: goal{figure: figure{rate: 66_000, memory: 250}}},
		{name: "delivery in batches, JPush", measure: deliver(jpush), goal: batchGoal, embedded: embeddedBatchGoal},
		{name: "delivery in batches, Tencent SMS", measure: deliver(tencentSMS), goal: batchGoal, embedded: embeddedBatchGoal},
		{name: "delivery by one call each, webhook", measure: deliver(webhook), goal: goal{figure: figure{rate: 12_000}}},
		{name: "high send behind 1,000,000 bulk", measure: overtake, goal: goal{figure: figure{p99: 100 * ms}}},
		{name: "send to live stream", measure: live, peer: gotifyLive, goal: goal{figure: figure{p50: ms, p99: 10 * ms}}},
		{name: "scheduler, a lone reminder", measure: loneReminder, goal: goal{figure: figure{p99: 250 * ms}}},
		{name: "scheduler, 100,000 reminders due together", measure: dueTogether(remindAt), goal: goal{figure: figure{rate: 10_000}}},
		{name: "scheduler, 100,000 sends with one send_at", measure: dueTogether(sendAt), goal: goal{figure: figure{rate: 10_000}}},
		{name: "5,000 idle streams", measure: idleStreams, goal: goal{figure: figure{memory: 150}}},
		{name: "console, 10,000,000 targets", measure: console, goal: goal{figure: figure{p50: 200 * ms}}, once: true},
	}
}

func (s *server) sendOne(c *conn, recipient string) error {
	_, err := c.do("POST /v1/notifications", bearer(s.sender)+"Idempotency-Key: "+randomKey()+"\r\n", []byte("{"+notification(recipient)+"}"))
	return err
}

// sendLoad measures calls that each send perCall notifications.
func (s *server) sendLoad(connections, perCall int, call func(*conn) error) (figure, error) {
	if err := s.putRecipients(); err != nil {
		return figure{}, err
	}
	t, err := load(s.node.URL, connections, *duration, call)
	if err != nil {
		return figure{}, err
	}
	return t.figure(perCall), s.verify(t.calls()*perCall, t.calls()*perCall)
}

func send(connections int) func(*server) (figure, error) {
	return func(s *server) (figure, error) {
		return s.sendLoad(connections, 1, func(c *conn) error { return s.sendOne(c, randomRecipient()) })
	}
}

func sendBatches(s *server) (figure, error) {
	return s.sendLoad(16, 100, func(c *conn) error {
		_, err := c.do("POST /v1/notifications/batch", bearer(s.sender), batchOf(100, func(int) string { return randomRecipient() }))
		return err
	})
}

// readLoad measures a route on filled inboxes. Each answer must hold want n times.
func (s *server) readLoad(inboxes, items int, route, want string, n int) (figure, error) {
	if err := errors.Join(s.putRecipients(), s.fill(inboxes, items)); err != nil {
		return figure{}, err
	}
	tokens := make([]string, inboxes)
	for i := range tokens {
		tokens[i] = bearer(s.admin.User(strconv.Itoa(i + 1)))
	}
	t, err := load(s.node.URL, 64, *duration, func(c *conn) error {
		answer, err := c.do(route, tokens[rand.N(inboxes)], nil)
		return holds(answer, want, n, err)
	})
	if err != nil {
		return figure{}, err
	}
	return t.figure(1), nil
}

func holds(answer []byte, want string, n int, err error) error {
	if err == nil && bytes.Count(answer, []byte(want)) != n {
		err = fmt.Errorf("the answer should hold %s %d times: %.300s", want, n, answer)
	}
	return err
}

// listed occurs once in each listed message, ours and the peer's.
const listed = "PO-20270102"

func list(inboxes, items int) func(*server) (figure, error) {
	return func(s *server) (figure, error) {
		return s.readLoad(inboxes, items, "GET /v1/inbox?limit=20", listed, 20)
	}
}

func count(s *server) (figure, error) {
	return s.readLoad(1000, 100, "GET /v1/inbox/unread", `"count":100,`, 1)
}

// countAfterSend is the worst case: each send has just made the cached count useless.
func countAfterSend(s *server) (figure, error) {
	const unread = 100_000
	if err := s.fill(1, unread); err != nil {
		return figure{}, err
	}
	token := bearer(s.admin.User("1"))
	var counts timings
	_, err := load(s.node.URL, 1, *duration, func(c *conn) error {
		if err := s.sendOne(c, "1"); err != nil {
			return err
		}
		start := time.Now()
		answer, err := c.do("GET /v1/inbox/unread", token, nil)
		counts.each = append(counts.each, time.Since(start))
		return holds(answer, fmt.Sprintf(`"count":%d,`, unread+counts.calls()), 1, err)
	})
	if err != nil {
		return figure{}, err
	}
	return counts.delays(), nil
}

// fanOut times ten sends of 100,000, from the first request until all have succeeded.
func fanOut(s *server) (figure, error) {
	const sends, each = 10, 100_000
	if err := s.putRecipients(); err != nil {
		return figure{}, err
	}
	everybody := rand.Perm(sends * each)
	start := time.Now()
	ids, err := s.sendEach(sends, func(i int) testbed.Object {
		return testbed.Object{"to": testbed.Object{"recipients": everybody[i*each : (i+1)*each]}}
	})
	if err = errors.Join(err, s.awaitSucceeded(ids)); err != nil {
		return figure{}, err
	}
	rate := sends * each / time.Since(start).Seconds()
	memory, err := s.peakMemory()
	return figure{rate: rate, memory: memory}, errors.Join(err, s.verify(sends, sends*each))
}

// live times each send from its first byte until its item arrives on a stream.
func live(s *server) (figure, error) {
	ctx, cancel := context.WithTimeout(context.Background(), *duration+time.Minute)
	defer cancel()
	const inboxes = 100
	arrived := make(chan time.Time, inboxes)
	for i := range inboxes {
		events, err := s.admin.User(strconv.Itoa(i)).Stream(ctx)
		if err != nil {
			return figure{}, err
		}
		go func() {
			for event := range events {
				if event.Name == "item" {
					arrived <- time.Now()
				}
			}
		}()
	}
	return delays(s.node.URL, arrived, func(c *conn) error { return s.sendOne(c, strconv.Itoa(rand.N(inboxes))) })
}

// delays sends one message after another, and times each from its first byte until it has arrived.
func delays(url string, arrived <-chan time.Time, send func(*conn) error) (figure, error) {
	var t timings
	if _, err := load(url, 1, *duration, t.until(arrived, send)); err != nil {
		return figure{}, err
	}
	return t.delays(), nil
}

// idleStreams reads the memory of a server with open streams, and then checks that each works.
func idleStreams(s *server) (figure, error) {
	ctx, cancel := context.WithTimeout(context.Background(), *duration+2*time.Minute)
	defer cancel()
	streams, everybody := make([]<-chan testbed.Event, 5000), make([]int, 5000)
	for i := range streams {
		var err error
		if streams[i], err = s.admin.User(strconv.Itoa(i)).Stream(ctx); err != nil {
			return figure{}, err
		}
		everybody[i] = i
	}
	time.Sleep(*duration)
	memory, err := s.peakMemory()
	if err == nil {
		err = s.sender.Call("POST /v1/notifications", testbed.Object{"to": testbed.Object{"recipients": everybody}, "title": title}, nil)
	}
	for i := 0; err == nil && i < len(streams); i++ {
		for event, open := (testbed.Event{}), true; event.Name != "item"; event, open = <-streams[i] {
			if !open {
				return figure{}, fmt.Errorf("stream %d ended without its item", i)
			}
		}
	}
	return figure{memory: memory}, err
}
