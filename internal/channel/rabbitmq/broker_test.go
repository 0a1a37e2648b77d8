package rabbitmq_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// These tests each need a broker of their own.

func TestABrokerKilledInMidSend(t *testing.T) {
	t.Parallel()
	server := testbed.OwnRabbitMQ(t)
	sim := simulate(t, server)
	r := rigOn(t, sim, "url", server.URL())

	// Each worker repeats what was not accepted, as the engine does.
	var accepted, failed atomic.Int64
	var stop atomic.Bool
	var doubts [4]map[string]int
	var workers sync.WaitGroup
	for w := range doubts {
		doubts[w] = map[string]int{}
		workers.Go(func() {
			for !stop.Load() {
				for batch := r.batch(100); len(batch) > 0 && t.Context().Err() == nil; {
					var again []channel.Delivery
					for i, v := range r.Send(batch...) {
						switch id := batch[i].ID.String(); v.Class {
						case channel.Accepted:
							accepted.Add(1)
							doubts[w][id] += 0
							continue
						case channel.Doubtful:
							doubts[w][id]++
						default:
							assert.True(t, v.Class == channel.Retry || v.Class == channel.Blocked || v.Code == "unroutable", "%+v", v)
						}
						failed.Add(1)
						again = append(again, batch[i])
					}
					if batch = again; len(again) > 0 {
						time.Sleep(50 * time.Millisecond)
					}
				}
			}
		})
	}
	t.Cleanup(func() { stop.Store(true); workers.Wait() })
	testbed.Until(t, "sending is under way", func() bool { return accepted.Load() >= 2000 })
	server.Kill()
	testbed.Until(t, "sends fail", func() bool { return failed.Load() > 0 })
	require.NoError(t, server.Start())
	require.NoError(t, sim.Declare()) // a killed broker can lose a binding that was made just before
	before := accepted.Load()
	testbed.Until(t, "sending has resumed", func() bool { return accepted.Load() >= before+1000 })
	stop.Store(true)
	workers.Wait()

	queued := r.queued()
	require.Len(t, queued, int(accepted.Load()), "a repeat has the id of the first")
	for _, sent := range doubts {
		for id, doubted := range sent {
			require.Positive(t, queued[id], "%s was accepted, and is lost", id)
			require.LessOrEqual(t, queued[id], 1+doubted, "only a doubt makes a repeat")
		}
	}
}

func TestABrokerShortOfDisk(t *testing.T) {
	t.Parallel()
	server := testbed.OwnRabbitMQ(t, "{disk_free_limit, 1000000000000000000}")
	sim := simulate(t, server)

	// More than the sockets hold, so that the write itself is stuck.
	stuck := rigOn(t, sim, "url", server.URL())
	large := stuck.Message("large")
	large.Options.MQ.Payload = input.Value(`"` + strings.Repeat("x", 15<<20) + `"`)
	verdicts := stuck.SendWithin(2*time.Second, stuck.Deliveries(large, "", "", "", "")...)
	assert.NotEqual(t, channel.Accepted, verdicts[1].Class)
	assert.Contains(t, []channel.Class{channel.Retry, channel.Blocked}, verdicts[3].Class)

	// The broker tells only those who publish. From then on nothing is left in doubt.
	r := rigOn(t, sim)
	testbed.Until(t, "the alarm is known", func() bool { return r.SendWithin(time.Second, r.batch(3)...)[2].Code == "broker_blocked" })
	sends := sim.Calls()
	is(t, r.SendOne(r.Message("held")), channel.Blocked, "broker_blocked")
	is(t, *r.probe(), channel.Blocked, "broker_blocked")
	assert.Equal(t, sends, sim.Calls())

	server.Kill()
	testbed.Until(t, "the alarm is forgotten", func() bool { return r.probe().Code == channel.CodeUnreachable })
}

func TestOneRefusedMessageDoesNotCondemnItsBatch(t *testing.T) {
	t.Parallel()
	definitions := filepath.Join(t.TempDir(), "definitions.json")
	require.NoError(t, os.WriteFile(definitions, fmt.Appendf(nil, `{
		"vhosts": [{"name": "/"}],
		"users": [{"name": %[1]q, "password": %[2]q, "tags": ""}],
		"permissions": [{"user": %[1]q, "vhost": "/", "configure": ".*", "write": "^(notify-.*|amq.topic)$", "read": ".*"}],
		"topic_permissions": [{"user": %[1]q, "vhost": "/", "exchange": "amq.topic", "write": "^order", "read": ".*"}]
	}`, testbed.RabbitMQUser, testbed.RabbitMQPassword), 0o600))
	sim := simulate(t, testbed.OwnRabbitMQ(t, "{max_message_size, 4096}", fmt.Sprintf("{load_definitions, %q}", definitions)))

	r := rigOn(t, sim)
	batch := r.batch(100)
	batch[50].Message = r.Message(strings.Repeat("x", 5000))
	verdicts := r.Send(batch...)
	r.truthful(batch, verdicts)
	for _, v := range verdicts[:50] {
		assert.Contains(t, []channel.Class{channel.Accepted, channel.Doubtful}, v.Class)
	}
	is(t, verdicts[50], channel.Unfit, "too_large")
	for _, v := range verdicts[51:] {
		is(t, v, channel.Retry, "channel_closed")
	}

	r = rigOn(t, sim, "exchange", "amq.topic")
	for _, key := range []string{"salary.paid", strings.Repeat("k", 255)} {
		batch = r.batch(2)
		batch[0].Message = r.Message("forbidden")
		batch[0].Message.Options.MQ.RoutingKey = key
		verdicts = r.Send(batch...)
		is(t, verdicts[0], channel.Unfit, "routing_key_refused")
		is(t, verdicts[1], channel.Retry, "channel_closed")
	}

	r = rigOn(t, sim, "exchange", "amq.direct")
	for _, v := range r.Send(r.batch(3)...) {
		is(t, v, channel.Blocked, "amqp_403")
	}
}
