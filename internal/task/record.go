package task

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// record is a row of notification_task. The text is not in it: it is the inbox
// content and the message that have the task's id.
type record struct {
	id          store.ID
	application int64
	key         string
	fingerprint []byte
	topic       string
	businessKey string
	template    string
	message     message
	createdAt   store.Time
	sendAt      store.Time
	canceledAt  store.Time
	recalledAt  store.Time
	resolvedAt  store.Time
	counts      Counts
	// fresh says that the transaction at hand is storing it.
	fresh bool
	// said is the message of a fresh task, which cannot be read back yet.
	said *channel.Message
}

// message is what delivery needs of a request and no query filters by.
type message struct {
	Channels    []channel.Name `json:"channels"`
	Priority    Priority       `json:"priority"`
	Level       inbox.Level    `json:"level"`
	ExpiresAt   store.Time     `json:"expires_at,omitzero"`
	PinnedUntil store.Time     `json:"pinned_until,omitzero"`
	Sensitive   bool           `json:"sensitive,omitzero"`

	Routes map[channel.Name]route `json:"routes,omitempty"`
	// Size is the bytes of the message for those routes.
	Size        int    `json:"size,omitzero"`
	OrderingKey string `json:"ordering_key,omitzero"`
	// Overlaps says that somebody may be named both alone and by their station.
	Overlaps bool `json:"overlaps,omitzero"`

	TemplateVersion int `json:"template_version,omitzero"`
	// Personal says that the inbox content is made from the message for each owner.
	// Source and From are then kept for it.
	Personal bool   `json:"personal,omitzero"`
	Source   string `json:"source,omitzero"`
	From     string `json:"from,omitzero"`
	// Load is the weight, in rows, of rendering the template once.
	Load int `json:"load,omitzero"`

	Routing Routing `json:"routing,omitzero"`
	// Sum is the same for identical content. It is set while any rule drops repeats.
	Sum string `json:"sum,omitzero"`
	// Digest is set on an event that waits for others, and Events on the digest of them.
	Digest *digestTerms `json:"digest,omitzero"`
	Events int          `json:"events,omitzero"`
}

// interruptsFor is how long a message that interrupts stays worth sending, unless
// its sender says.
const interruptsFor = 24 * time.Hour

// sendable is when the task's targets could first be sent.
func (t *record) sendable() store.Time { return max(t.createdAt, t.sendAt) }

// expiry is when a target on a channel is no longer sent, or zero. due is when its
// wait ended, if it had one of its own.
func (t *record) expiry(c channel.Name, due store.Time) store.Time {
	if t.message.ExpiresAt == 0 && c.Interrupts() {
		return max(t.sendable(), due).Add(interruptsFor)
	}
	return t.message.ExpiresAt
}

// targetWeight is the work, in rows, of placing one of the task's targets.
func (t *record) targetWeight() int {
	if t.message.Personal {
		return 1 + t.message.Load
	}
	return 1
}

// cancelReason is the reason of the targets that a canceled task stops.
func (t *record) cancelReason() string {
	if t.resolvedAt == t.canceledAt {
		return reasonResolved
	}
	return ""
}

func (t *record) labels() inbox.Labels {
	return inbox.Labels{
		Level: t.message.Level, Topic: t.topic, BusinessKey: t.businessKey,
		PinnedUntil: t.message.PinnedUntil, ExpiresAt: t.message.ExpiresAt,
	}
}

func (t *record) urgency() int { return slices.Index(Priorities(), t.message.Priority) }

var recordColumns = slices.Concat([]string{
	"id", "application_id", "idempotency_key", "fingerprint", "topic", "business_key", "message", "created_at", "send_at",
}, optionalColumns)

var optionalColumns = append([]string{"template"}, countColumns...)

// addTo adds the row for recordColumns, given the message as JSON.
func (t *record) addTo(rows *store.Rows, messageJSON string) {
	var key, fingerprint any // NULL keeps a task without a key out of the unique index
	if t.key != "" {
		key, fingerprint = t.key, t.fingerprint
	}
	row := append(make([]any, 0, 32), int64(t.id), t.application, key, fingerprint, t.topic, t.businessKey, messageJSON, int64(t.createdAt), int64(t.sendAt), t.template)
	rows.Add(t.counts.appendTo(row)...)
}

// loadRecords returns the tasks that match where, which may end in a locking clause.
func loadRecords(s *store.Session, where string, args ...any) (found []*record, err error) {
	query := "SELECT canceled_at, recalled_at, resolved_at, " + strings.Join(recordColumns, ", ") + " FROM notification_task WHERE " + where
	err = s.Query(query, args, func(row store.Row) error {
		var t record
		var key sql.NullString
		var messageJSON []byte
		dest := []any{
			&t.canceledAt, &t.recalledAt, &t.resolvedAt, &t.id, &t.application, &key, &t.fingerprint, &t.topic, &t.businessKey,
			&messageJSON, &t.createdAt, &t.sendAt, &t.template,
		}
		for _, n := range t.counts.fields() {
			dest = append(dest, n)
		}
		if err := row.Scan(dest...); err != nil {
			return err
		}
		if err := json.Unmarshal(messageJSON, &t.message); err != nil {
			return fmt.Errorf("task %s: %w", t.id, err)
		}
		t.key, found = key.String, append(found, &t)
		return nil
	})
	return found, err
}

// loadTasks returns the tasks of some things, by id. more follows the WHERE clause.
func loadTasks[T any](s *store.Session, things []T, task func(T) store.ID, more string) (map[store.ID]*record, error) {
	ids := make([]store.ID, len(things))
	for i, thing := range things {
		ids[i] = task(thing)
	}
	tasks := map[store.ID]*record{}
	for ids := range slices.Chunk(distinct(ids), store.MaxIn) {
		list, args := store.In(nil, ids)
		found, err := loadRecords(s, "id IN "+list+more, args...)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			tasks[t.id] = t
		}
	}
	return tasks, nil
}

// AnyApplication stands for a caller who may see every application's tasks.
const AnyApplication = 0

func (t *record) visibleTo(application int64) bool {
	return application == AnyApplication || t.application == application
}

// loadRecord returns an application's task. Another's is reported as missing.
func loadRecord(s *store.Session, application int64, id store.ID) (*record, error) {
	found, err := loadRecords(s, "id = ?", id)
	if err != nil || len(found) == 0 || !found[0].visibleTo(application) {
		return nil, fault.First(err, fault.Missing("notification"))
	}
	return found[0], nil
}

func lockRecord(tx *store.Tx, id store.ID) (*record, error) {
	found, err := loadRecords(&tx.Session, "id = ?"+tx.ForUpdate(), id)
	if err != nil || len(found) == 0 {
		return nil, fault.First(err, fault.Missing("notification"))
	}
	return found[0], nil
}
