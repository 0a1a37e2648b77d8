// Package roster divides a batch into calls for a provider that takes one message
// for many addresses, and echoes one string for them all. That string, the tag,
// lists every delivery in the call, so that a record found later at an address is
// surely a delivery's own. The notification's id would not do: a replay, or a
// second recipient at the same address, has the same one.
package roster

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Call is a part of a batch.
type Call struct {
	// Addresses has each address once. Deliveries that share one share its message and verdict.
	Addresses  []string
	Deliveries []channel.Delivery
	Tag        string
}

// Provider is how an adapter makes calls.
type Provider struct {
	// Valid refuses an address that is not to be sent to.
	Valid func(address string) bool
	// Apart, if set, picks the addresses that may not share a call with the rest.
	Apart func(address string) bool
	// Fits reports whether a call is small enough. One to a single address is made regardless, without its tag.
	Fits func(Call) bool
	// Call returns the verdict of each address that has its own, and that of the others.
	Call func(Call) (own map[string]channel.Verdict, others channel.Verdict)
}

// Send makes the calls, one after another, and returns a verdict for each delivery.
func (p Provider) Send(batch []channel.Delivery) []channel.Verdict {
	var main, apart []string
	at, verdicts := make(map[string][]channel.Delivery, len(batch)), make(map[string]channel.Verdict, len(batch))
	for _, d := range batch {
		switch at[d.Address] = append(at[d.Address], d); {
		case len(at[d.Address]) > 1:
		case !p.Valid(d.Address):
			verdicts[d.Address] = channel.Common.Verdict(channel.CodeBadAddress, "not an address that this provider takes")
		case p.Apart != nil && p.Apart(d.Address):
			apart = append(apart, d.Address)
		default:
			main = append(main, d.Address)
		}
	}
	var own map[string]channel.Verdict
	var others channel.Verdict
	for _, call := range append(p.divide(main, at), p.divide(apart, at)...) {
		// One more call to a provider in trouble would only leave more in doubt.
		if others.Trouble == channel.NoTrouble && others.Class != channel.Throttled {
			own, others = p.Call(call)
		} else {
			own, others = nil, others.Skipped()
		}
		for _, address := range call.Addresses {
			v, found := own[address]
			if !found {
				v = others
			}
			verdicts[address] = v
		}
	}
	inOrder := make([]channel.Verdict, len(batch))
	for i, d := range batch {
		inOrder[i] = verdicts[d.Address]
	}
	return inOrder
}

// divide halves addresses until each part fits.
func (p Provider) divide(addresses []string, at map[string][]channel.Delivery) []Call {
	if len(addresses) == 0 {
		return nil
	}
	call := Call{Addresses: addresses, Deliveries: make([]channel.Delivery, 0, len(addresses))}
	for _, address := range addresses {
		call.Deliveries = append(call.Deliveries, at[address]...)
	}
	call.Tag = tag(call.Deliveries)
	if p.Fits(call) {
		return []Call{call}
	}
	if half := len(addresses) / 2; half > 0 {
		return append(p.divide(addresses[:half], at), p.divide(addresses[half:], at)...)
	}
	call.Tag = ""
	return []Call{call}
}

// tag writes the least id in decimal and, after a dot, the steps to the others as
// varints in Base64. Ids that were made together take little over a character each.
func tag(deliveries []channel.Delivery) string {
	ids := make([]store.ID, len(deliveries))
	for i, d := range deliveries {
		ids[i] = d.ID
	}
	slices.Sort(ids)
	var steps []byte
	for i := 1; i < len(ids); i++ {
		steps = binary.AppendVarint(steps, int64(ids[i]-ids[i-1]))
	}
	return strings.TrimSuffix(ids[0].String()+"."+base64.RawURLEncoding.EncodeToString(steps), ".")
}

// Lists reports whether text is a tag, and one of a call that had the delivery.
func Lists(text string, delivery store.ID) bool {
	first, rest, _ := strings.Cut(text, ".")
	id, ok := store.ParseID(first)
	steps, err := base64.RawURLEncoding.DecodeString(rest)
	if !ok || err != nil {
		return false
	}
	for id != delivery {
		step, n := binary.Varint(steps)
		if n <= 0 {
			return false
		}
		id, steps = id+store.ID(step), steps[n:]
	}
	return true
}
