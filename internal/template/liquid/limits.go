package liquid

import "fmt"

// The limits of one message. Work is counted and not timed, so that a template
// succeeds or fails alike on every node.
const (
	MaxWork   = 30_000_000 // about nanoseconds
	MaxText   = 256 << 10  // bytes of one output, and of any text on the way to it
	maxMemory = 16 << 20   // bytes ever allocated, most of them garbage at once
	maxItems  = 100_000    // of a list that a filter makes
	maxDepth  = 32         // of nested tags, and of nested brackets
)

// What things cost, in the unit of MaxWork.
const (
	stepWork   = 40   // a tag, a lookup, a turn of a loop
	filterWork = 150  // a filter, apart from the size of its input
	numberWork = 2000 // a step of decimal arithmetic
	scanWork   = 10   // a byte that is decoded or searched
	regexpWork = 80   // a byte that a regular expression reads
)

// itemBytes is the memory that a list takes for each item.
const itemBytes = 16

// Usage is what rendering has taken.
type Usage struct{ Work, Memory int }

// Add returns the sum.
func (u Usage) Add(v Usage) Usage { return Usage{u.Work + v.Work, u.Memory + v.Memory} }

// Sub returns the difference.
func (u Usage) Sub(v Usage) Usage { return Usage{u.Work - v.Work, u.Memory - v.Memory} }

// Within reports whether one message may take this much.
func (u Usage) Within() bool { return u.Work <= MaxWork && u.Memory <= maxMemory }

// spend is called before the work is done. Like the other checks here, it reports
// whether rendering goes on.
func (r *Renderer) spend(work int) bool {
	if r.Used.Work += work; r.Used.Work > MaxWork {
		r.exceed("takes too many steps; shorten its loops or its data")
	}
	return r.err == nil
}

func (r *Renderer) allocate(bytes int) bool {
	if r.Used.Memory += bytes; r.Used.Memory > maxMemory {
		r.exceed("copies more than %d MiB; print in the loop instead of growing a variable", maxMemory>>20)
	}
	return r.spend(bytes / 2)
}

func (r *Renderer) fits(bytes int) bool {
	if bytes > MaxText {
		r.exceed("makes a text of more than %d bytes", MaxText)
	}
	return r.err == nil
}

func (r *Renderer) allocateList(items int) bool {
	if items > maxItems {
		r.exceed("makes a list of more than %d items", maxItems)
	}
	return r.err == nil && r.allocate(items*itemBytes) && r.spend(items*stepWork)
}

func (r *Renderer) exceed(format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Line: r.line, Message: fmt.Sprintf(format, args...), Limit: true}
	}
}
