package rabbitmq_test

import (
	"context"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/channeltest"
	"github.com/notifyhub/notifyhub/internal/channel/rabbitmq"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/rabbitmqsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

type rig struct {
	*channeltest.Rig
	sim *rabbitmqsim.Simulator
}

func simulate(t *testing.T, server *testbed.RabbitMQ) *rabbitmqsim.Simulator {
	t.Helper()
	sim, err := rabbitmqsim.Start(server.URL())
	require.NoError(t, err)
	return sim
}

func rigOn(t *testing.T, sim *rabbitmqsim.Simulator, changes ...any) rig {
	t.Helper()
	return rig{channeltest.NewRig(t, rabbitmq.Type, sim, changes...), sim}
}

func setup(t *testing.T, changes ...any) rig {
	t.Helper()
	t.Parallel()
	return rigOn(t, simulate(t, testbed.SharedRabbitMQ(t)), changes...)
}

// batch returns n deliveries that reach the queue.
func (r rig) batch(n int) []channel.Delivery {
	return r.Deliveries(r.Message("routed"), make([]string, n)...)
}

func (r rig) probe() *channel.Verdict {
	prober, ok := r.Sender.(channel.Prober)
	require.True(r.T, ok)
	return prober.Probe(r.T.Context())
}

// queued counts what the queue has had, by message id.
func (r rig) queued() map[string]int {
	ids := map[string]int{}
	for _, m := range r.sim.Messages() {
		ids[m.ID]++
	}
	return ids
}

// truthful checks that the queue holds what was accepted, and nothing that was said not to be sent.
func (r rig) truthful(batch []channel.Delivery, verdicts []channel.Verdict) {
	r.T.Helper()
	queued := r.queued()
	for i, v := range verdicts {
		if v.Class != channel.Doubtful {
			require.Equal(r.T, v.Class == channel.Accepted, queued[batch[i].ID.String()] > 0, "%d: %+v", i, v)
		}
	}
}

func is(t *testing.T, v channel.Verdict, class channel.Class, code string) {
	t.Helper()
	require.Equal(t, class.String()+" "+code, v.Class.String()+" "+v.Code, v.Message)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	server := testbed.SharedRabbitMQ(t)
	channeltest.Conform(t, rabbitmq.Type, func(t *testing.T) simulator.Provider { return simulate(t, server) })
}

func TestWhatAConsumerGets(t *testing.T) {
	r := setup(t, "routing_key", "order.default")
	const payload = `{"z":12345678901234567890,"a":[1.10,"<配件>"]}`
	batch := r.batch(2)
	batch[0].Message = &channel.Message{Options: channel.Options{MQ: channel.MQOptions{RoutingKey: "order.paid", Payload: payload}}}
	batch[1].Message = &channel.Message{Title: "已发货"}
	require.NoError(t, r.Sender.Check(batch[1].Message))
	envelope, err := batch[1].Envelope()
	require.NoError(t, err)
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Accepted, "")
	}

	conn, err := amqp.Dial(testbed.SharedRabbitMQ(t).URL())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	ch, err := conn.Channel()
	require.NoError(t, err)
	for i, want := range []struct{ key, body string }{{"order.paid", payload}, {"order.default", string(envelope)}} {
		got, _, err := ch.Get(r.sim.Queue, true)
		require.NoError(t, err)
		assert.Equal(t, want.key, got.RoutingKey)
		assert.Equal(t, want.body, string(got.Body))
		assert.Equal(t, batch[i].ID.String(), got.MessageId)
		assert.Equal(t, "application/json", got.ContentType)
		assert.Equal(t, amqp.Persistent, got.DeliveryMode)
	}
}

func TestTheDefaultExchangeRoutesByQueueName(t *testing.T) {
	r := setup(t, "exchange", "")
	m := r.Message("direct")
	is(t, r.SendOne(m), channel.Rejected, "unroutable")
	m.Options.MQ.RoutingKey = r.sim.Queue
	is(t, r.SendOne(m), channel.Accepted, "")
	assert.Len(t, r.sim.Messages(), 1)
	assert.Nil(t, r.probe())
}

func TestBadInputIsRefusedByName(t *testing.T) {
	t.Parallel()
	const good = "amqp://user:hush@127.0.0.1:1/" //nolint:gosec // Never dialled.
	field := func(err error) string {
		var f *fault.Error
		require.ErrorAs(t, err, &f)
		assert.NotContains(t, f.Error(), "hush")
		return f.Field
	}
	for _, url := range []string{"", "http://user:hush@127.0.0.1:1/", "amqp://", "amqp://user:hush#1@127.0.0.1:1/", good + "?heartbeat=hush"} {
		_, err := channeltest.Open(rabbitmq.Type, map[string]any{"url": url}, nil)
		assert.Equal(t, "settings.url", field(err), url)
	}
	long := strings.Repeat("键", 85)
	for _, name := range []string{"exchange", "routing_key"} {
		_, err := channeltest.Open(rabbitmq.Type, map[string]any{"url": good, name: long + "x"}, nil)
		assert.Equal(t, "settings."+name, field(err))
	}
	opened, err := channeltest.Open(rabbitmq.Type, map[string]any{"url": good}, nil)
	require.NoError(t, err)
	check := func(key string) error {
		return opened.Sender.Check(&channel.Message{Options: channel.Options{MQ: channel.MQOptions{RoutingKey: key}}})
	}
	require.NoError(t, check(long))
	assert.Equal(t, "options.mq.routing_key", field(check(long+"x")))
	assert.Equal(t, "options.mq.routing_key", field(check("")))
}

func TestAnUnroutableMessageGoesOnceItsKeyIsBound(t *testing.T) {
	r := setup(t)
	batch := r.Deliveries(r.Message("refuse me"), make([]string, r.Sender.Traits().Batch)...)
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Rejected, "unroutable")
	}
	require.NoError(t, r.sim.Bind(rabbitmqsim.UnroutableKey))
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Accepted, "")
	}
	assert.Len(t, r.sim.Messages(), len(batch))
	assert.Equal(t, 1, r.sim.Connections())
}

func TestParallelBatchesGetTheirOwnReturns(t *testing.T) {
	r := setup(t)
	const senders, each = 4, 1500
	unroutable := r.Message("refuse me")
	var batches [senders][]channel.Delivery
	var verdicts [senders][]channel.Verdict
	var sending sync.WaitGroup
	for s := range senders {
		batches[s] = r.batch(each)
		for i := 0; i < each; i += s + 2 {
			batches[s][i].Message = unroutable
		}
		sending.Go(func() { verdicts[s] = r.Send(batches[s]...) })
	}
	sending.Wait()
	for s := range senders {
		for i, v := range verdicts[s] {
			if batches[s][i].Message == unroutable {
				is(t, v, channel.Rejected, "unroutable")
			} else {
				is(t, v, channel.Accepted, "")
			}
		}
		r.truthful(batches[s], verdicts[s])
	}

	closer, ok := r.Sender.(io.Closer)
	require.True(t, ok)
	require.NoError(t, closer.Close())
	testbed.Until(t, "every connection is closed", func() bool { return r.sim.Connections() == 0 })
}

func TestALateReturnIsNotChargedToTheRepeat(t *testing.T) {
	r := setup(t)
	// The link holds up all that follows the first confirm, so the last message's
	// return is still on its way when the Send gives up.
	batch := r.batch(r.Sender.Traits().Batch)
	batch[len(batch)-1].Message = r.Message("refuse me")
	batch[0].Message = r.Message("refuse me")
	r.sim.Set(simulator.Stall)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	first := make(chan []channel.Verdict)
	go func() { first <- r.Sender.Send(ctx, batch) }()
	testbed.Until(t, "the batch is queued", func() bool { return len(r.sim.Messages()) == len(batch)-2 })
	cancel()
	verdicts := <-first
	r.truthful(batch, verdicts)
	assert.Equal(t, channel.Doubtful, verdicts[1].Class)

	r.sim.Set(simulator.Healthy)
	require.NoError(t, r.sim.Bind(rabbitmqsim.UnroutableKey))
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Accepted, "")
	}
}

func TestAMissingExchangeBlocksUntilItIsDeclared(t *testing.T) {
	r := setup(t)
	is(t, r.SendOne(r.Message("before")), channel.Accepted, "")
	require.NoError(t, r.sim.DeleteExchange())
	is(t, r.SendOne(r.Message("on the kept channel")), channel.Blocked, "amqp_404")
	batch := r.batch(200)
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Blocked, "amqp_404")
	}
	is(t, *r.probe(), channel.Blocked, "amqp_404")

	require.NoError(t, r.sim.Declare())
	assert.Nil(t, r.probe())
	for _, v := range r.Send(batch...) {
		is(t, v, channel.Accepted, "")
	}
	assert.Len(t, r.sim.Messages(), 1+len(batch))
}

func TestAWrongVirtualHostBlocks(t *testing.T) {
	r := setup(t, "url", testbed.SharedRabbitMQ(t).URL()+"elsewhere")
	is(t, r.SendOne(r.Message("lost")), channel.Blocked, "amqp_530")
	is(t, *r.probe(), channel.Blocked, "amqp_530")
}

func TestAChannelErrorSpoilsOneSendOnly(t *testing.T) {
	r := setup(t)
	for code, class := range map[uint16]channel.Class{403: channel.Blocked, 406: channel.Unfit, 541: channel.Doubtful} {
		r.sim.FailNext(1, code)
		is(t, r.SendOne(r.Message("refused")), class, "amqp_"+strconv.Itoa(int(code)))
		is(t, r.SendOne(r.Message("taken")), channel.Accepted, "")
	}
	assert.Equal(t, 6, r.sim.Calls())
	assert.Len(t, r.sim.Messages(), 3)
}

func TestAnUnexplainedRefusalCondemnsNoneOfABatch(t *testing.T) {
	r := setup(t)
	r.sim.FailNext(1, amqp.PreconditionFailed)
	for _, v := range r.Send(r.batch(3)...) {
		assert.Contains(t, []channel.Class{channel.Doubtful, channel.Retry}, v.Class)
	}
}

func TestSendingResumesWhenAnAlarmEnds(t *testing.T) {
	r := setup(t)
	is(t, r.SendOne(r.Message("before")), channel.Accepted, "")
	r.sim.Alarm(true)
	testbed.Until(t, "sends are held", func() bool { return r.SendOne(r.Message("during")).Code == "broker_blocked" })
	is(t, r.SendOne(r.Message("held")), channel.Blocked, "broker_blocked")
	is(t, *r.probe(), channel.Blocked, "broker_blocked")
	r.sim.Alarm(false)
	testbed.Until(t, "the probe passes", func() bool { return r.probe() == nil })
	is(t, r.SendOne(r.Message("after")), channel.Accepted, "")
}

func TestSendReturnsFromASilentBroker(t *testing.T) {
	t.Parallel()
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	opened, err := channeltest.Open(rabbitmq.Type, map[string]any{"url": "amqp://user:hush@" + silent.Addr().String(), "routing_key": "k"}, nil)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	is(t, opened.Sender.Send(ctx, []channel.Delivery{{ID: 1, Message: &channel.Message{}}})[0], channel.Retry, channel.CodeUnreachable)
}
