package task

import (
	"fmt"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// lane is the part of a provider's queue that a delivery is in. The first three
// are the priorities. Rows store these numbers.
type lane int

const (
	highLane lane = iota
	normalLane
	bulkLane
	// leasedLane holds what a worker has claimed. due is the end of its lease.
	leasedLane
	// askingLane holds unknown targets that the provider is still being asked about.
	askingLane
	lanes
)

// parked is the holder of a delivery that waits for its turn in an order.
const parked = store.ID(-1)

// position is where deliveries stand in a provider's queue.
type position struct {
	taskID   store.ID
	channel  channel.Name
	provider string
	lane     lane
	due      store.Time
	holder   store.ID
	expires  store.Time
	// yields says that another channel takes over if the provider is down.
	yields bool
}

// delivery is a pending target on its way to a provider.
type delivery struct {
	id store.ID
	position
	owner   inbox.Owner
	address string
	progress

	// row is the bundle that it is stored in, and from that bundle as this transaction locked it.
	row     store.ID
	from    *bundle
	task    *record
	message *channel.Message // once claimed
}

// progress is what most deliveries never need, and no query filters by.
type progress struct {
	Station  string   `json:"station,omitzero"`
	ReplayOf store.ID `json:"replay_of,omitzero"`
	// Pinned keeps it from failing over, and Single out of batches.
	Pinned bool `json:"pinned,omitzero"`
	Single bool `json:"single,omitzero"`

	// Attempts is the calls that counted. A round tries each provider of a group
	// once: Retries is the rounds behind it, Tried the providers passed in this one,
	// and Hope says that one of those may yet take it.
	Attempts int  `json:"attempts,omitzero"`
	Retries  int  `json:"retries,omitzero"`
	Tried    int  `json:"tried,omitzero"`
	Hope     bool `json:"hope,omitzero"`
	// Pauses is how often it has paused a provider that was taking others, and
	// PausedAt when it last paused one.
	Pauses   int        `json:"pauses,omitzero"`
	PausedAt store.Time `json:"paused_at,omitzero"`
	Asks     int        `json:"asks,omitzero"`

	identity
}

// identity is what lets a provider know a repeat.
type identity struct {
	// MessageID is set if it is not the target's own id.
	MessageID store.ID   `json:"message_id,omitzero"`
	Token     string     `json:"t,omitzero"`
	TokenAt   store.Time `json:"ta,omitzero"`
	// DoubtAt is the first call that may have been taken, or zero.
	DoubtAt store.Time `json:"doubt_at,omitzero"`
}

// repeatable reports whether a provider would still drop a repeat.
func (i identity) repeatable(p *provider.Provider, now store.Time) bool {
	since := i.DoubtAt
	if i.Token != "" {
		since = min(since, i.TokenAt)
	}
	return p.Traits.Repeatable > 0 && now.Add(time.Duration(p.Timeout)).Sub(since) < p.Traits.Repeatable
}

func (d *delivery) urgency() lane {
	if d.ReplayOf != 0 {
		return bulkLane
	}
	return lane(d.task.urgency())
}

// movable reports whether another provider may take over.
func (d *delivery) movable() bool { return d.DoubtAt == 0 && !d.Pinned }

func (d *delivery) messageID() store.ID {
	if d.MessageID != 0 {
		return d.MessageID
	}
	return d.id
}

// claimedAt is the time that stands for a leased delivery's call, which starts at now.
// It is the lease's, because that is all that a node which takes over can know of it.
func (d *delivery) claimedAt(now store.Time) store.Time { return min(d.holder.Time(), now) }

// forAdapter is the delivery as a call at now sends it.
func (d *delivery) forAdapter(now store.Time) channel.Delivery {
	out := channel.Delivery{
		ID: d.messageID(), Address: d.address, Recipient: d.owner.Recipient(), Station: d.owner.Station() + d.Station,
		Token: d.Token, Since: now.Time(), Expires: d.expires.Time(), Message: d.message,
	}
	if d.DoubtAt != 0 {
		out.Since = d.DoubtAt.Time()
	}
	return out
}

func attachTasks(s *store.Session, deliveries []*delivery) error {
	tasks, err := loadTasks(s, deliveries, func(d *delivery) store.ID { return d.taskID }, "")
	for _, d := range deliveries {
		if d.task = tasks[d.taskID]; d.task == nil {
			return fault.First(err, fmt.Errorf("task %s is missing", d.taskID))
		}
	}
	return err
}

// nextDue returns when the first delivery in each of a provider's lanes is due, or zero.
func nextDue(s *store.Session, provider string) (due [lanes]store.Time, err error) {
	var selects []string
	var args []any
	for in := range lanes {
		selects = append(selects, "SELECT lane, due_at FROM notification_delivery WHERE lane = ? AND provider = ? ORDER BY due_at LIMIT 1")
		args = append(args, int64(in), provider)
	}
	err = s.Query(s.Union(selects), args, func(row store.Row) error {
		var in, at int64
		err := row.Scan(&in, &at)
		due[in] = store.Time(at)
		return err
	})
	return due, err
}
