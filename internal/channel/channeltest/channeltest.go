// Package channeltest holds the conformance table that every adapter passes, and
// the means to drive an adapter without the engine.
package channeltest

import (
	"context"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// Name is the provider's name in these tests.
const Name = "tested"

// Files is a set of attachments in memory.
type Files map[store.ID][]byte

// Content implements channel.Files.
func (f Files) Content(_ context.Context, id store.ID) ([]byte, error) {
	if content, ok := f[id]; ok {
		return content, nil
	}
	return nil, fault.Missing("file")
}

// Rig is an adapter with the provider that it reaches.
type Rig struct {
	channel.Opened
	T        *testing.T
	Provider simulator.Provider
	Files    Files
}

// NewRig opens an adapter on a provider's settings, with changes given as names
// and values. Both are closed when the test ends.
func NewRig(t *testing.T, kind channel.Type, provider simulator.Provider, changes ...any) *Rig {
	t.Helper()
	t.Cleanup(provider.Close)
	r, settings := &Rig{T: t, Provider: provider, Files: Files{}}, provider.Settings()
	for i := 0; i+1 < len(changes); i += 2 {
		name, _ := changes[i].(string)
		settings[name] = changes[i+1]
	}
	var err error
	r.Opened, err = Open(kind, settings, r.Files)
	require.NoError(t, err)
	if closer, ok := r.Sender.(io.Closer); ok {
		t.Cleanup(func() { require.NoError(t, closer.Close()) })
	}
	return r
}

// Open opens an adapter as the server would.
func Open(kind channel.Type, settings map[string]any, files channel.Files) (channel.Opened, error) {
	text, err := json.Marshal(settings)
	if err != nil {
		return channel.Opened{}, err
	}
	return kind.Open(channel.Env{Name: Name, Concurrency: 4, Files: files}, input.Object(text))
}

// RefusesEach checks that each wrong value, among settings that are otherwise right,
// is refused under its own name.
func RefusesEach(t *testing.T, kind channel.Type, provider simulator.Provider, wrong map[string]string) {
	t.Helper()
	for name, value := range wrong {
		settings := provider.Settings()
		settings[name] = value
		_, err := Open(kind, settings, nil)
		require.ErrorContains(t, err, "settings."+name+":")
	}
}

// Message returns a message that makes the provider send text.
func (r *Rig) Message(text string) *channel.Message {
	r.T.Helper()
	m := &channel.Message{Notification: newID(), Body: text, Format: "text"}
	options, err := json.Marshal(r.Provider.Options(Name, text), json.Deterministic(true))
	require.NoError(r.T, err)
	require.NoError(r.T, input.Decode(options, &m.Options))
	return m
}

var ids atomic.Int64

func newID() store.ID { return store.FirstID(store.At(time.Now())) + store.ID(ids.Add(1)) }

// Deliveries returns a delivery of m to each address, with a token if the adapter wants one.
func (r *Rig) Deliveries(m *channel.Message, addresses ...string) []channel.Delivery {
	r.T.Helper()
	require.NoError(r.T, r.Sender.Check(m))
	batch, tokens := make([]channel.Delivery, len(addresses)), make([]string, len(addresses))
	if source, ok := r.Sender.(channel.TokenSource); ok {
		var failure *channel.Verdict
		tokens, failure = source.Tokens(r.T.Context(), len(addresses))
		require.Nil(r.T, failure)
	}
	for i, address := range addresses {
		batch[i] = channel.Delivery{ID: newID(), Address: address, Recipient: "1001", Token: tokens[i], Since: time.Now(), Message: m}
	}
	return batch
}

// Send makes as many calls as the adapter's batch size asks for.
func (r *Rig) Send(deliveries ...channel.Delivery) []channel.Verdict {
	r.T.Helper()
	return r.SendWithin(testbed.Patience, deliveries...)
}

// SendWithin is Send with a timeout for each call.
func (r *Rig) SendWithin(timeout time.Duration, deliveries ...channel.Delivery) (verdicts []channel.Verdict) {
	r.T.Helper()
	for size := max(1, r.Sender.Traits().Batch); len(deliveries) > 0; {
		batch := deliveries[:min(size, len(deliveries))]
		ctx, cancel := context.WithTimeout(r.T.Context(), timeout)
		more := r.Sender.Send(ctx, batch)
		cancel()
		require.Len(r.T, more, len(batch))
		verdicts, deliveries = append(verdicts, more...), deliveries[len(batch):]
	}
	return verdicts
}

// SendOne sends m to the provider's first address.
func (r *Rig) SendOne(m *channel.Message) channel.Verdict {
	r.T.Helper()
	return r.Send(r.Deliveries(m, r.Provider.Address(0))...)[0]
}
