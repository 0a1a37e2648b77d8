package scheduler

import (
	"database/sql"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// entry is a row of the table schedule: a schedule or a reminder.
type entry struct {
	id          store.ID
	kind        string
	application int64
	name        string
	// version rises with every change, so that a plan made without a lock can be checked under one.
	version int64
	paused  bool
	progress
	// runs is the number of the latest run. Those up to hiddenRuns are a deleted entry's
	// of the same name.
	runs, hiddenRuns int64
	failedAt         store.Time
	// purgeAt is set once it is deleted. Until then, its runs keep a successor from repeating them.
	purgeAt              store.Time
	createdAt, updatedAt store.Time

	digest         []byte // of the definition and the notification
	size           int    // of notification, loaded or not
	definitionJSON string
	notification   string // the caller's JSON, sealed if it is sensitive

	// handled is the occasions to come that already have a run.
	handled map[store.Time]bool
}

// progress is how far along its calendar an entry is.
type progress struct {
	// occasion is the next one, and nextAt when it is due. Both are zero if there is none.
	occasion, nextAt store.Time
	// lastOccasion is the greatest that has a run.
	lastOccasion store.Time
}

var entryColumns = []string{
	"id", "kind", "application_id", "name", "version", "paused", "occasion", "next_at", "last_occasion", "runs", "hidden_runs",
	"failed_at", "purge_at", "created_at", "updated_at", "digest", "size", "definition", "notification",
}

func (e *entry) values() []any {
	return []any{
		e.id, e.kind, e.application, e.name, e.version, e.paused, e.occasion, orNull(e.nextAt), e.lastOccasion, e.runs, e.hiddenRuns,
		orNull(e.failedAt), orNull(e.purgeAt), e.createdAt, e.updatedAt, e.digest, e.size, e.definitionJSON, e.notification,
	}
}

// orNull keeps "none" out of an index.
func orNull(t store.Time) sql.Null[int64] { return sql.Null[int64]{V: int64(t), Valid: t != 0} }

// The sizes up to which loadEntries reads notifications.
const (
	noNotification    = 0
	smallNotification = 8 << 10
	anyNotification   = 2 * maxNotification
)

// loadEntries returns the entries that rest selects, which follows the table's name.
func loadEntries(s *store.Session, notificationsUpTo int, rest string, args ...any) (found []*entry, err error) {
	query := "SELECT id, kind, application_id, name, version, paused, occasion, COALESCE(next_at, 0), last_occasion, runs, hidden_runs," +
		" COALESCE(failed_at, 0), COALESCE(purge_at, 0), created_at, updated_at, digest, size, definition," +
		" CASE WHEN size <= " + strconv.Itoa(notificationsUpTo) + " THEN notification ELSE '' END FROM schedule"
	err = s.Query(query+rest, args, func(row store.Row) error {
		e := new(entry)
		found = append(found, e)
		return row.Scan(&e.id, &e.kind, &e.application, &e.name, &e.version, &e.paused, (*int64)(&e.occasion), (*int64)(&e.nextAt),
			(*int64)(&e.lastOccasion), &e.runs, &e.hiddenRuns, (*int64)(&e.failedAt), (*int64)(&e.purgeAt), (*int64)(&e.createdAt),
			(*int64)(&e.updatedAt), &e.digest, &e.size, &e.definitionJSON, &e.notification)
	})
	return found, err
}

// loadEntry returns an application's entry. Another's is reported as missing.
func loadEntry(s *store.Session, notificationsUpTo int, kind string, application int64, name, locking string) (*entry, error) {
	found, err := loadEntries(s, notificationsUpTo, " WHERE kind = ? AND application_id = ? AND name = ?"+locking, kind, application, name)
	if err != nil || len(found) == 0 || !found[0].exists() {
		return nil, fault.First(err, fault.Missing(kind))
	}
	return found[0], nil
}

func (e *entry) exists() bool { return e.version > 0 && e.purgeAt == 0 }

// label names the entry in the log, and ties a sealed notification to it.
func (e *entry) label() string { return fmt.Sprintf("%s %d/%s", e.kind, e.application, e.name) }

// definition is decoded when it is needed, so that one which cannot be holds up no other's run.
func (e *entry) definition() (d definition, c calendar, err error) {
	if err = json.Unmarshal([]byte(e.definitionJSON), &d); err == nil {
		c, err = d.calendar()
	}
	if err != nil {
		// It was valid when it was saved, so this is no fault of a caller's.
		return d, c, fmt.Errorf("%s: %s", e.label(), err.Error())
	}
	return d, c, nil
}

// loadHandled reads which occasions from t on have a run. There are any only inside a
// reminder's lead, or after a clock has stepped back.
func (e *entry) loadHandled(s *store.Session, t store.Time) error {
	if e.lastOccasion < t {
		return nil
	}
	e.handled = map[store.Time]bool{}
	return s.Query("SELECT occasion FROM schedule_run WHERE schedule_id = ? AND occasion >= ?", []any{e.id, t}, func(row store.Row) error {
		var occasion store.Time
		err := row.Scan(&occasion)
		e.handled[occasion] = true
		return err
	})
}

// aim points the entry at its first occasion after t that has no run. That is due at notBefore or later.
func (e *entry) aim(c calendar, t, notBefore store.Time) {
	for t = c.next(t); e.handled[t]; {
		t = c.next(t)
	}
	if e.occasion, e.nextAt = 0, 0; t != 0 && !e.paused {
		e.occasion, e.nextAt = t, max(t.Add(-c.lead), notBefore)
	}
}
