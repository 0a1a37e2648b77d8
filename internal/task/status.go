package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/store"
)

// State is where a target stands.
type State string

// The states of a target. A receipt or a query can still turn Succeeded, Failed
// and Unknown into one another.
const (
	// Pending waits for its time, its turn, its provider or its next attempt.
	Pending State = "pending"
	// Processing is leased to a worker that is calling a provider. It is stored as
	// Pending, and told by its delivery's lease, so that a claim writes one row.
	Processing State = "processing"
	// Succeeded is stored in the inbox, or accepted by the provider.
	Succeeded State = "succeeded"
	// Failed was refused for good, ran out of attempts, or expired.
	Failed State = "failed"
	// Skipped had nobody or nothing to send; its reason says which.
	Skipped State = "skipped"
	// Unknown may have been taken by a provider that cannot drop a repeat.
	Unknown State = "unknown"
	// Canceled was withdrawn before it went out.
	Canceled State = "canceled"
)

// States lists every state.
func States() []State {
	return []State{Pending, Processing, Succeeded, Failed, Skipped, Unknown, Canceled}
}

// Counts is how many of a task's targets are in each state. Targets that a large
// audience has not been turned into yet count as pending.
type Counts struct {
	Pending    int `json:"pending"`
	Processing int `json:"processing"`
	Succeeded  int `json:"succeeded"`
	Failed     int `json:"failed"`
	Skipped    int `json:"skipped"`
	Unknown    int `json:"unknown"`
	Canceled   int `json:"canceled"`
}

// countColumns stores Counts, in the order of States and of fields.
var countColumns = []string{"n_pending", "n_processing", "n_succeeded", "n_failed", "n_skipped", "n_unknown", "n_canceled"}

func (c *Counts) fields() [7]*int {
	return [...]*int{&c.Pending, &c.Processing, &c.Succeeded, &c.Failed, &c.Skipped, &c.Unknown, &c.Canceled}
}

func (c *Counts) appendTo(values []any) []any {
	for _, n := range c.fields() {
		values = append(values, int64(*n))
	}
	return values
}

func (c *Counts) of(state State) *int { return c.fields()[slices.Index(States(), state)] }

func (c *Counts) add(other *Counts) {
	for i, n := range other.fields() {
		*c.fields()[i] += *n
	}
}

// move takes one target from one state to another.
func (c *Counts) move(from, to State) {
	*c.of(from)--
	*c.of(to)++
}

// Status sums up a task.
type Status string

// The statuses of a task.
const (
	StatusScheduled  Status = "scheduled"
	StatusProcessing Status = "processing"
	StatusSucceeded  Status = "succeeded" // all that were to get it did
	StatusPartial    Status = "partial"   // some succeeded, some failed or are unknown
	StatusFailed     Status = "failed"
	StatusSkipped    Status = "skipped"
	StatusCanceled   Status = "canceled" // stopped early; the counts say how far it got
)

// Statuses lists every status.
func Statuses() []Status {
	return []Status{StatusScheduled, StatusProcessing, StatusSucceeded, StatusPartial, StatusFailed, StatusSkipped, StatusCanceled}
}

// status follows from the counts, so the two cannot disagree.
func (t *record) status(now store.Time) Status {
	c := t.counts
	open, bad := c.Pending+c.Processing > 0, c.Failed+c.Unknown > 0
	switch {
	case t.canceledAt != 0 && t.canceledAt != t.resolvedAt && (open || c.Canceled > 0 || !t.fallsBack()):
		return StatusCanceled
	case open && t.sendAt > now:
		return StatusScheduled
	case open:
		return StatusProcessing
	case bad && c.Succeeded > 0:
		return StatusPartial
	case bad:
		return StatusFailed
	case c.Succeeded > 0:
		return StatusSucceeded
	case c.Canceled > 0:
		return StatusCanceled
	default:
		return StatusSkipped
	}
}
