package task

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// record is a row of notification_task. The text is not in it: it is stored
// once, as the inbox content that has the task's id.
type record struct {
	id          store.ID
	application int64
	key         string
	fingerprint []byte
	topic       string
	businessKey string
	message     message
	createdAt   store.Time
	sendAt      store.Time
	canceledAt  store.Time
	recalledAt  store.Time
	counts      Counts
}

// message is what delivery needs of a request and no query filters by.
type message struct {
	Channels    []Channel   `json:"channels"`
	Priority    Priority    `json:"priority"`
	Level       inbox.Level `json:"level"`
	ExpiresAt   store.Time  `json:"expires_at,omitzero"`
	PinnedUntil store.Time  `json:"pinned_until,omitzero"`
	Sensitive   bool        `json:"sensitive,omitzero"`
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
}, countColumns)

// values returns the row for recordColumns, given the message as JSON.
func (t *record) values(messageJSON string) []any {
	var key, fingerprint any // NULL keeps a task without a key out of the unique index
	if t.key != "" {
		key, fingerprint = t.key, t.fingerprint
	}
	return append([]any{
		int64(t.id), t.application, key, fingerprint, t.topic, t.businessKey, messageJSON, int64(t.createdAt), int64(t.sendAt),
	}, t.counts.values()...)
}

// loadRecords returns the tasks that match where, which may end in a locking clause.
func loadRecords(s *store.Session, where string, args ...any) (found []*record, err error) {
	query := "SELECT canceled_at, recalled_at, " + strings.Join(recordColumns, ", ") + " FROM notification_task WHERE " + where
	err = s.Query(query, args, func(row store.Row) error {
		var t record
		var key sql.NullString
		var messageJSON []byte
		dest := []any{
			&t.canceledAt, &t.recalledAt, &t.id, &t.application, &key, &t.fingerprint, &t.topic, &t.businessKey,
			&messageJSON, &t.createdAt, &t.sendAt,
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

// AnyApplication stands for a caller who may see every application's tasks.
const AnyApplication = 0

// loadRecord returns an application's task. Another's is reported as missing.
func loadRecord(s *store.Session, application int64, id store.ID, locking string) (*record, error) {
	found, err := loadRecords(s, "id = ?"+locking, id)
	if err != nil || len(found) == 0 || (application != AnyApplication && found[0].application != application) {
		return nil, fault.First(err, fault.Missing("notification"))
	}
	return found[0], nil
}
