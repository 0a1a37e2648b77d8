package roster_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/roster"
	"github.com/notifyhub/notifyhub/internal/store"
)

// send gives every call the same verdict, and lets most deliveries fit in one.
func send(batch []channel.Delivery, most int, v channel.Verdict) (calls []roster.Call, classes []channel.Class) {
	for _, v := range (roster.Provider{
		Valid: func(address string) bool { return address != "bad" },
		Apart: func(address string) bool { return address == "far" },
		Fits:  func(c roster.Call) bool { return len(c.Deliveries) <= most },
		Call: func(c roster.Call) (map[string]channel.Verdict, channel.Verdict) {
			calls = append(calls, c)
			return map[string]channel.Verdict{"gone": {Class: channel.Rejected}}, v
		},
	}).Send(batch) {
		classes = append(classes, v.Class)
	}
	return calls, classes
}

func to(addresses string) (batch []channel.Delivery) {
	for i, address := range strings.Fields(addresses) {
		batch = append(batch, channel.Delivery{ID: store.ID(i + 1), Address: address})
	}
	return batch
}

var accepted = channel.Verdict{Class: channel.Accepted}

func TestDividing(t *testing.T) {
	calls, classes := send(to("far a bad b a gone c"), 3, accepted)
	var parts [][]string
	for _, c := range calls {
		parts = append(parts, c.Addresses)
	}
	assert.Equal(t, [][]string{{"a", "b"}, {"gone", "c"}, {"far"}}, parts)
	const yes, no = channel.Accepted, channel.Rejected
	assert.Equal(t, []channel.Class{yes, yes, no, yes, yes, no, yes}, classes)
	assert.Equal(t, "1", calls[2].Tag, "one delivery's tag is its id")

	calls, _ = send(to("a a"), 1, accepted)
	require.Len(t, calls, 1)
	assert.Empty(t, calls[0].Tag)
}

func TestTroubleEndsTheBatch(t *testing.T) {
	calls, classes := send(to("a b c"), 1, channel.Common.Verdict(channel.CodeTimeout, ""))
	assert.Len(t, calls, 1)
	assert.Equal(t, []channel.Class{channel.Doubtful, channel.Split, channel.Split}, classes)
}

func TestTagListsExactlyItsDeliveries(t *testing.T) {
	ids, batch := []store.ID{1 << 40, 5, store.LastID, 7, 1<<40 + 300}, to("a b c a d")
	for i, id := range ids {
		batch[i].ID = id
	}
	calls, _ := send(batch, 5, accepted)
	for _, id := range ids {
		assert.True(t, roster.Lists(calls[0].Tag, id))
		assert.False(t, roster.Lists(calls[0].Tag, id-1))
	}
	for _, foreign := range []string{"", "d-7", "77", "7.!", "5.gA", `{"id":7}`} {
		assert.False(t, roster.Lists(foreign, 7), foreign)
	}
}
