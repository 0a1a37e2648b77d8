package channeltest

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/simulator"
)

// text holds what breaks an adapter that builds its requests by pasting.
const text = `配件12"a\b+c`

// Conform runs the table on an adapter, with a new provider for each row. A row
// that the protocol has no room for, such as an expired token where there are no
// tokens, checks the nearest thing.
func Conform(t *testing.T, kind channel.Type, start func(*testing.T) simulator.Provider) {
	t.Helper()
	for name, row := range map[string]func(*Rig, channel.Type){
		"success": success, "partial failure": partialFailure, "throttling": throttling, "expired token": expiredToken,
		"timeout": timeout, "garbage reply": garbage, "secret leak": secretLeak, "no connection": noConnection, "no balance": noBalance,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			row(NewRig(t, kind, start(t)), kind)
		})
	}
	described(NewRig(t, kind, start(t)), kind)
	for code, cause := range kind.Codes {
		assert.LessOrEqual(t, len(code), 64)
		assert.NotContains(t, []string{cause.EN.Meaning, cause.EN.Remedy, cause.ZH.Meaning, cause.ZH.Remedy}, "", code)
	}
}

// described holds what a type says of itself to what its senders do.
func described(r *Rig, kind channel.Type) {
	require.Equal(r.T, kind.Name, r.Provider.Type())
	if traits := r.Sender.Traits(); kind.Channel != "" {
		assert.Equal(r.T, []any{traits.Channel, traits.Addressing}, []any{kind.Channel, kind.Addressing})
	}
	for _, setting := range kind.Settings {
		if setting.Required {
			settings := maps.Clone(r.Provider.Settings())
			delete(settings, setting.Name)
			text, err := json.Marshal(settings)
			require.NoError(r.T, err)
			_, err = kind.Open(channel.Env{}, input.Object(text))
			assert.ErrorContains(r.T, err, "settings."+setting.Name)
		}
	}
}

func success(r *Rig, _ channel.Type) {
	addresses := []string{r.Provider.Address(0), r.Provider.Address(1), r.Provider.Address(2)}
	for _, v := range r.Send(r.Deliveries(r.Message(text), addresses...)...) {
		require.Equal(r.T, channel.Accepted, v.Class, "%+v", v)
	}
	var reached []string
	for _, m := range r.Provider.Messages() {
		assert.Contains(r.T, m.Text, text)
		reached = append(reached, m.Address)
	}
	assert.ElementsMatch(r.T, addresses, reached)
	if prober, ok := r.Sender.(channel.Prober); ok {
		assert.Nil(r.T, prober.Probe(r.T.Context()))
		assert.Len(r.T, r.Provider.Messages(), len(addresses), "a probe sends nothing")
	}
}

// partialFailure fails the middle one of three. A provider without addresses
// refuses the text "refuse me".
func partialFailure(r *Rig, kind channel.Type) {
	batch := r.Deliveries(r.Message(text), r.Provider.Address(0), r.Provider.Stranger(), r.Provider.Address(1))
	if r.Provider.Stranger() == "" {
		batch[1].Message = r.Message("refuse me")
	}
	verdicts := r.Send(batch...)
	assert.Equal(r.T, channel.Accepted, verdicts[0].Class, "%+v", verdicts[0])
	assert.Equal(r.T, channel.Accepted, verdicts[2].Class, "%+v", verdicts[2])
	explained(r, kind, verdicts[1], channel.Rejected, channel.Unfit)
	assert.Len(r.T, r.Provider.Messages(), 2)
}

func explained(r *Rig, kind channel.Type, v channel.Verdict, classes ...channel.Class) {
	r.T.Helper()
	assert.Contains(r.T, classes, v.Class, "%+v", v)
	_, known := kind.Explain(v.Code)
	assert.True(r.T, known, "no explanation for %+v", v)
}

// refused plays a fault under which nothing is taken, and then sends the same
// delivery again.
func refused(r *Rig, kind channel.Type, fault simulator.Fault, classes ...channel.Class) (v channel.Verdict, played bool) {
	batch := r.Deliveries(r.Message(text), r.Provider.Address(0))
	if played = r.Provider.Set(fault); played {
		v = r.Send(batch...)[0]
		explained(r, kind, v, classes...)
		r.Provider.Set(simulator.Healthy)
		assert.Empty(r.T, r.Provider.Messages())
	}
	again := r.Send(batch...)[0]
	assert.Equal(r.T, channel.Accepted, again.Class, "%+v", again)
	assert.Len(r.T, r.Provider.Messages(), 1)
	return v, played
}

func throttling(r *Rig, kind channel.Type) {
	v, played := refused(r, kind, simulator.Throttle, channel.Throttled, channel.Later)
	require.True(r.T, played)
	assert.Positive(r.T, v.After)
}

func noBalance(r *Rig, kind channel.Type) { refused(r, kind, simulator.NoBalance, channel.Blocked) }

func expiredToken(r *Rig, kind channel.Type) {
	expirer, ok := r.Provider.(simulator.Expirer)
	if !ok {
		refused(r, kind, simulator.Revoked, channel.Blocked)
		return
	}
	require.Equal(r.T, channel.Accepted, r.SendOne(r.Message("first")).Class)
	require.Equal(r.T, channel.Accepted, r.SendOne(r.Message("second")).Class)
	require.Equal(r.T, 1, expirer.TokenCalls(), "a token is kept")
	expirer.ExpireTokens()
	require.Equal(r.T, channel.Accepted, r.SendOne(r.Message("third")).Class)
	assert.Equal(r.T, 2, expirer.TokenCalls())
	assert.Len(r.T, r.Provider.Messages(), 3)
}

func secretLeak(r *Rig, kind channel.Type) {
	v, played := refused(r, kind, simulator.Revoked, channel.Blocked)
	require.True(r.T, played)
	require.NotEmpty(r.T, strings.Join(r.Secrets, ""))
	stored := fmt.Sprint(r.Public, v.Code, v.RequestID, channel.Redact(v.Message, r.Secrets...))
	for _, secret := range r.Secrets {
		if len(secret) > 8 {
			assert.NotContains(r.T, stored, secret)
		}
	}
	// Every credential that a simulator issues or is configured with holds this word.
	assert.NotContains(r.T, strings.ToLower(stored), "hush")
}

// doubted plays a fault that strikes after the message was taken. Where a repeat
// is said to be harmless, it must be recognisable as one.
func doubted(r *Rig, kind channel.Type, fault simulator.Fault, timeout time.Duration) {
	require.Equal(r.T, channel.Accepted, r.SendOne(r.Message("warm")).Class)
	before, batch := len(r.Provider.Messages()), r.Deliveries(r.Message(text), r.Provider.Address(1))
	if !r.Provider.Set(fault) {
		require.NotEqual(r.T, simulator.Stall, fault, "every provider can stall")
		return
	}
	v := r.SendWithin(timeout, batch...)[0]
	r.Provider.Set(simulator.Healthy)
	explained(r, kind, v, channel.Doubtful)
	if r.Sender.Traits().Repeatable == 0 {
		assert.LessOrEqual(r.T, len(r.Provider.Messages()), before+1, "an adapter never retries")
		return
	}
	require.Equal(r.T, channel.Accepted, r.Send(batch...)[0].Class)
	ids := map[string]bool{}
	for _, m := range r.Provider.Messages()[before:] {
		ids[m.ID] = true
	}
	assert.Len(r.T, ids, 1)
}

func timeout(r *Rig, kind channel.Type) { doubted(r, kind, simulator.Stall, 2*time.Second) }

func garbage(r *Rig, kind channel.Type) {
	doubted(r, kind, simulator.Garbage, time.Minute)
	doubted(r, kind, simulator.EmptyAnswer, time.Minute)
}

func noConnection(r *Rig, kind channel.Type) {
	batch := r.Deliveries(r.Message(text), r.Provider.Address(0))
	// A new adapter has no idle connection, whose end it might not have noticed yet.
	r = NewRig(r.T, kind, r.Provider)
	r.Provider.Close()
	v := r.Send(batch...)[0]
	explained(r, kind, v, channel.Retry)
	assert.Equal(r.T, channel.Unreachable, v.Trouble)
	assert.NotContains(r.T, strings.ToLower(v.Message), "hush")
	if prober, ok := r.Sender.(channel.Prober); ok {
		assert.NotNil(r.T, prober.Probe(r.T.Context()))
	}
}
