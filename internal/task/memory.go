package task

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// memory is rows of rule_memory that a transaction holds. They say what has been let
// through to whom, and the locks make two nodes take turns at judging one person.
type memory struct {
	now     store.Time
	numbers map[string][]int64
	changed map[string]store.Time
}

// memoryKey names a row. Hashing keeps it short, and keeps addresses out of the table.
func memoryKey(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return hex.EncodeToString(sum[:16])
}

func memoryRows() *store.Rows { return store.NewRows("rule_memory", "id", "expires_at", "numbers") }

func lockMemory(tx *store.Tx, keys []string, now store.Time) (*memory, error) {
	m := &memory{now: now, numbers: map[string][]int64{}, changed: map[string]store.Time{}}
	// A row that does not exist cannot be locked.
	keys = distinct(keys)
	missing := memoryRows().OrKeep("id")
	for _, key := range keys {
		missing.Add(key, int64(0), "[]")
	}
	if err := tx.Insert(missing); err != nil {
		return nil, err
	}
	return m, store.QueryIn(&tx.Session, "SELECT id, numbers FROM rule_memory WHERE expires_at > ? AND id IN ", keys, tx.ForUpdate(), func(row store.Row) error {
		var key string
		var text []byte
		var numbers []int64
		err := row.Scan(&key, &text)
		err = fault.First(err, json.Unmarshal(text, &numbers))
		m.numbers[key] = numbers
		return err
	}, now)
}

// set keeps numbers under a key until a time.
func (m *memory) set(key string, until store.Time, numbers ...int64) {
	m.numbers[key], m.changed[key] = numbers, until
}

// recent returns the times under a key that lie within a span before now.
func (m *memory) recent(key string, span time.Duration) []int64 {
	return slices.DeleteFunc(slices.Clone(m.numbers[key]), func(at int64) bool { return store.Time(at).Add(span).Passed(m.now) })
}

func (m *memory) flush(l *ledger) error {
	rows := memoryRows().OrSet("id", "expires_at", "numbers")
	for _, key := range slices.Sorted(maps.Keys(m.changed)) {
		rows.Add(key, int64(m.changed[key]), l.encode(m.numbers[key]))
	}
	return l.tx.Insert(rows)
}
