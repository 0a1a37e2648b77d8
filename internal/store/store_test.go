package store_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/testbed"
	"github.com/notifyhub/notifyhub/migrations"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestNewerSchemaIsRefused(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		require.NoError(t, s.Open(t, nil).Close())
		_, err := s.SQL(t).ExecContext(t.Context(), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)")
		require.NoError(t, err)
		_, err = store.Open(t.Context(), store.Config{URL: s.DatabaseURL, Dir: s.Dir})
		assert.ErrorContains(t, err, "version 9999, newer than")
	})
}

func TestInterruptedMySQLMigrationRunsAgain(t *testing.T) {
	t.Parallel()
	s := testbed.Cluster(t)
	require.NoError(t, s.Open(t, nil).Close())
	for _, undo := range []string{"DROP TABLE inbox_pin", "DELETE FROM goose_db_version WHERE version_id > 0"} {
		_, err := s.SQL(t).ExecContext(t.Context(), undo)
		require.NoError(t, err)
	}
	s.Open(t, nil)
	assert.Zero(t, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM inbox_pin"))
}

func TestDialectsHaveTheSameMigrations(t *testing.T) {
	t.Parallel()
	names := func(dialect string) string {
		found, err := fs.Glob(migrations.Files, dialect+"/*")
		require.NoError(t, err)
		return strings.ReplaceAll(strings.Join(found, " "), dialect, "")
	}
	assert.Equal(t, names("sqlite"), names("mysql"))
}

func TestFailedTransactionLeavesNothing(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		db := s.Open(t, nil)
		row := func(name string) *store.Rows { return store.NewRows("setting", "name", "value").Add(name, "") }
		err := db.Write(t.Context(), func(tx *store.Tx) error { return tx.Insert(row("a"), row("a"), row("b")) })
		require.ErrorIs(t, err, store.ErrDuplicate)

		refusal := errors.New("refused")
		err = db.Write(t.Context(), func(tx *store.Tx) error {
			tx.After(func(bool) { t.Error("no commit was asked for") })
			require.NoError(t, tx.Insert(row("c")))
			_, err := tx.Setting("c")
			return errors.Join(err, refusal)
		})
		require.ErrorIs(t, err, refusal)
		assert.Panics(t, func() {
			_ = db.Write(t.Context(), func(tx *store.Tx) error {
				_, _ = tx.Exec("INSERT INTO setting VALUES ('d', '')")
				panic("in mid-transaction")
			})
		})

		require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error { return tx.Insert(row("kept")) }))
		assert.Equal(t, 1, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM setting"))
	})
}

func TestWrongAssumptionFailsItsTransaction(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		db := s.Open(t, nil)
		setUnless := func(name, absent string) error {
			return db.Write(t.Context(), func(tx *store.Tx) error {
				return errors.Join(tx.AssumeNone("FROM setting WHERE name = ?", absent), tx.SetSetting(name, ""))
			})
		}
		require.NoError(t, setUnless("a", "b"))
		require.ErrorIs(t, setUnless("b", "a"), store.ErrAssumption)
		assert.Equal(t, 1, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM setting"))
	})
}

func TestInsertLargerThanAPacket(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, s testbed.Store) {
		text := strings.Repeat("'", 1<<20) // doubled by escaping
		rows := store.NewRows("notification_audience", "task_id", "chunk", "owners")
		for chunk := range 10 {
			rows.Add(1, chunk, text)
		}
		require.NoError(t, s.Open(t, nil).Write(t.Context(), func(tx *store.Tx) error { return tx.Insert(rows) }))
		assert.Equal(t, 10<<20, testbed.Number(t, s.SQL(t), "SELECT SUM(LENGTH(owners)) FROM notification_audience"))
	})
}

func TestLogStaysBoundedWhileReadersOverlap(t *testing.T) {
	t.Parallel()
	s := testbed.Embedded(t)
	db := s.Open(t, nil)
	_, err := db.Setting(t.Context(), "a", "")
	require.NoError(t, err)
	var readers sync.WaitGroup
	defer readers.Wait()
	largest := int64(0)
	for n := range 40 { // of 10 MB each
		// Each reader holds its snapshot until the write after it has ended, or is waiting for it.
		reading, written := make(chan struct{}), make(chan struct{})
		readers.Go(func() {
			assert.NoError(t, db.Read(t.Context(), func(s *store.Session) error {
				return s.Query("SELECT name FROM setting", nil, func(store.Row) error {
					close(reading)
					select {
					case <-written:
					case <-time.After(time.Second):
					}
					return nil
				})
			}))
		})
		<-reading
		require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Exec("INSERT INTO api_key VALUES (?, 0, CAST(? AS BLOB), '', CAST(zeroblob(10000000) AS TEXT), 0, 0, 0, 0)", n, n)
			return err
		}))
		close(written)
		info, err := os.Stat(filepath.Join(s.Dir, store.FileName+"-wal"))
		require.NoError(t, err)
		largest = max(largest, info.Size())
	}
	assert.Less(t, largest, int64(300<<20))
}

func TestDeadlockIsRetried(t *testing.T) {
	t.Parallel()
	s := testbed.Cluster(t)
	db := s.Open(t, nil)
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error { return errors.Join(tx.SetSetting("a", ""), tx.SetSetting("b", "")) }))
	var holding, group sync.WaitGroup
	holding.Add(2)
	for _, order := range [][]string{{"a", "b"}, {"b", "a"}} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		group.Go(func() {
			assert.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
				for _, name := range order {
					if _, err := tx.Exec("UPDATE setting SET value = CONCAT(value, 'x') WHERE name = ?", name); err != nil {
						return err
					}
					meet()
				}
				return nil
			}))
		})
	}
	group.Wait()
	assert.Equal(t, 2, testbed.Number(t, s.SQL(t), "SELECT COUNT(*) FROM setting WHERE value = 'xx'"))
}

func newIDs(t *testing.T, db *store.DB, n int) (ids []store.ID) {
	t.Helper()
	require.NoError(t, db.Write(t.Context(), func(tx *store.Tx) error {
		for range n {
			ids = append(ids, tx.NewID())
		}
		return nil
	}))
	return ids
}

func TestIDsRiseWhateverTheClockDoes(t *testing.T) {
	t.Parallel()
	s, clock := testbed.Embedded(t), new(testbed.Clock)
	var all []store.ID
	for _, atRestart := range []time.Duration{0, -time.Hour, 3 * time.Hour} {
		clock.Add(atRestart)
		db := s.Open(t, clock.Now)
		for _, step := range []time.Duration{0, -time.Second, 10 * time.Minute, -time.Hour} {
			clock.Add(step)
			all = append(all, newIDs(t, db, 5000)...) // more than one millisecond holds
		}
		require.NoError(t, db.Close())
	}
	assert.IsIncreasing(t, all)
}

func TestIDsAreUniqueWhenANodeNumberIsTakenOver(t *testing.T) {
	t.Parallel()
	s, now := testbed.Cluster(t), time.Now()
	at := func(offset *time.Duration) func() time.Time { return func() time.Time { return now.Add(*offset) } }
	var first, second time.Duration
	a, b := s.Open(t, at(&first)), s.Open(t, at(&second))
	ids := newIDs(t, a, 10)

	second = time.Hour // to b, a's reservation has run out
	ids = append(ids, newIDs(t, b, 10)...)
	require.Equal(t, ids[0].Node(), ids[10].Node())
	first = time.Hour // and a wakes up in the very millisecond that b is using
	ids = append(ids, newIDs(t, a, 10)...)

	distinct := map[store.ID]bool{}
	for _, id := range ids {
		distinct[id] = true
	}
	assert.Len(t, distinct, 30)
}
