package task

import (
	"math"
	"math/bits"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// delay is how long a target took from being sendable to being accepted.
type delay struct {
	channel channel.Name
	took    time.Duration
}

// histogram counts delays. Bucket i holds those under 2^i ms that no lower one does.
type histogram [32]int

func (d delay) bucket() int {
	return min(bits.Len(uint(max(0, d.took.Milliseconds()))), len(histogram{})-1)
}

// delayOutcomes are the outcomes under which the buckets are totalled.
var delayOutcomes, delayBuckets = func() (names [len(histogram{})]State, buckets map[string]int) {
	buckets = map[string]int{}
	for i := range names {
		names[i] = State("delay:" + strconv.Itoa(i))
		buckets[string(names[i])] = i
	}
	return names, buckets
}()

// Delay is the time from when targets could first be sent until a provider had accepted
// them, estimated from buckets that double in width.
type Delay struct {
	MedianMS int `json:"median_ms"`
	P95MS    int `json:"p95_ms"`
}

// summary is nil if the histogram is empty.
func (h *histogram) summary() *Delay {
	all := 0
	for _, n := range h {
		all += n
	}
	if all == 0 {
		return nil
	}
	return &Delay{h.at(0.5 * float64(all)), h.at(0.95 * float64(all))}
}

// at estimates the delay that has rank others below it.
func (h *histogram) at(rank float64) int {
	i := 0
	for ; float64(h[i]) < rank; i++ {
		rank -= float64(h[i])
	}
	return int(math.Round(math.Exp2(float64(i-1) + rank/float64(h[i]))))
}
