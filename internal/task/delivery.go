package task

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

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

// delivery is a row of notification_delivery: a pending target on its way to a
// provider. Whoever changes such a target holds the lock on this row.
type delivery struct {
	id       store.ID
	taskID   store.ID
	lane     lane
	provider string
	due      store.Time
	holder   store.ID
	channel  channel.Name
	owner    inbox.Owner
	address  string
	expires  store.Time
	progress

	task    *record
	message *channel.Message // once claimed
}

// progress is what most deliveries never need, and no query filters by.
type progress struct {
	Station string `json:"station,omitzero"`
	Replay  bool   `json:"replay,omitzero"`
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
	// Pauses is how often it has been the one to pause its provider.
	Pauses int `json:"pauses,omitzero"`
	Asks   int `json:"asks,omitzero"`

	identity
}

// identity is what lets a provider know a repeat.
type identity struct {
	// MessageID is set if it is not the target's own id.
	MessageID store.ID   `json:"message_id,omitzero"`
	Token     string     `json:"token,omitzero"`
	TokenAt   store.Time `json:"token_at,omitzero"`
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
	if d.Replay {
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

var deliveryColumns = []string{"target_id", "task_id", "lane", "provider", "due_at", "channel", "owner", "holder", "address", "expires_at", "progress"}

// write adds a delivery to rows, and has its provider's courier woken if it is waiting.
func (l *ledger) write(rows *store.Rows, d *delivery) {
	text := ""
	if d.progress != (progress{}) {
		text = l.encode(&d.progress)
	}
	rows.Add(int64(d.id), int64(d.task.id), int64(d.lane), d.provider, int64(d.due), string(d.channel), string(d.owner),
		int64(d.holder), d.address, int64(d.expires), text)
	if d.holder == 0 {
		l.woken[d.provider] = true
	}
}

func (l *ledger) encode(value any) string {
	text, err := json.Marshal(value)
	l.fail(err)
	return string(text)
}

var selectDeliveries = "SELECT " + strings.Join(deliveryColumns, ", ") + " FROM notification_delivery"

// scanDeliveries returns a function that appends each row of selectDeliveries to found.
func scanDeliveries(found *[]*delivery) func(store.Row) error {
	// database/sql is several times slower on named types.
	var id, task, laneNumber, due, holder, expires int64
	var name, c, owner, address, text string
	dest := []any{&id, &task, &laneNumber, &name, &due, &c, &owner, &holder, &address, &expires, &text}
	return func(row store.Row) error {
		err := row.Scan(dest...)
		d := &delivery{
			id: store.ID(id), taskID: store.ID(task), lane: lane(laneNumber), provider: name, due: store.Time(due), holder: store.ID(holder),
			channel: channel.Name(c), owner: inbox.Owner(owner), address: address, expires: store.Time(expires),
		}
		if *found = append(*found, d); err == nil && text != "" {
			err = json.Unmarshal([]byte(text), &d.progress)
		}
		return err
	}
}

// lockDue appends up to limit of a provider's due deliveries that no other
// transaction holds, oldest first and without their tasks.
func lockDue(tx *store.Tx, found *[]*delivery, provider string, in lane, limit int) error {
	query := selectDeliveries + tx.Using("delivery_due") + " WHERE lane = ? AND provider = ? AND due_at <= ? ORDER BY due_at, target_id LIMIT ?"
	return tx.Query(query+tx.SkipLocked(), []any{int64(in), provider, int64(tx.Now()), limit}, scanDeliveries(found))
}

// loadDeliveries returns those of the targets that have a delivery, with their tasks.
func loadDeliveries(s *store.Session, ids []store.ID, locking string) (found []*delivery, err error) {
	err = queryIn(s, selectDeliveries+s.Using(store.PrimaryKey)+" WHERE target_id IN ", ids, locking, scanDeliveries(&found))
	if err != nil {
		return nil, err
	}
	return found, attachTasks(s, found)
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
