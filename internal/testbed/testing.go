package testbed

import (
	"database/sql"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Patience is how long a test waits for something that must happen. It measures
// nothing, so it is long enough for the slowest machine.
const Patience = 90 * time.Second

// The tests of one package share one server of each kind, started on first use.
var (
	sharedMySQL    = sync.OnceValues(func() (*MySQL, error) { return started(StartMySQL()) })
	sharedRedis    = sync.OnceValues(func() (*Redis, error) { return started(StartRedis()) })
	sharedRabbitMQ = sync.OnceValues(func() (*RabbitMQ, error) { return started(StartRabbitMQ()) })
	toRemove       sync.Map
)

func started[S interface{ Remove() }](server S, err error) (S, error) {
	if err == nil {
		toRemove.Store(server, server.Remove)
	}
	return server, err
}

// Main runs a package's tests and removes the servers that they shared.
func Main(m *testing.M) {
	m.Run()
	toRemove.Range(func(_, value any) bool {
		if remove, ok := value.(func()); ok {
			remove()
		}
		return true
	})
}

// Need skips the test if err says that a program is missing, unless
// TEST_REQUIRE_SERVERS is set, and fails it on any other error.
func Need(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) && os.Getenv("TEST_REQUIRE_SERVERS") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
}

// SharedRabbitMQ returns the package's broker, which a test must leave running.
func SharedRabbitMQ(t *testing.T) *RabbitMQ {
	t.Helper()
	server, err := sharedRabbitMQ()
	Need(t, err)
	return server
}

// OwnRabbitMQ returns a broker that the test may stop.
func OwnRabbitMQ(t *testing.T, options ...string) *RabbitMQ {
	t.Helper()
	server, err := StartRabbitMQ(options...)
	Need(t, err)
	t.Cleanup(server.Remove)
	return server
}

// Store is an empty place for a deployment's data.
type Store struct {
	Dir         string
	DatabaseURL string // empty for the embedded store
	MySQL       *MySQL
	Redis       *Redis
}

// Embedded returns an empty embedded store.
func Embedded(t *testing.T) Store {
	t.Helper()
	return Store{Dir: t.TempDir()}
}

// Cluster returns an empty database and a Redis on the shared servers.
func Cluster(t *testing.T) Store {
	t.Helper()
	Need(t, Missing())
	s := Embedded(t)
	var err error
	s.MySQL, err = sharedMySQL()
	require.NoError(t, err)
	s.Redis, err = sharedRedis()
	require.NoError(t, err)
	s.DatabaseURL, err = s.MySQL.NewDatabase()
	require.NoError(t, err)
	return s
}

// EachStore runs test on both stores, in parallel with other tests.
func EachStore(t *testing.T, test func(*testing.T, Store)) {
	t.Helper()
	t.Parallel()
	for name, open := range map[string]func(*testing.T) Store{"sqlite": Embedded, "mysql": Cluster} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

// RedisURL is empty for the embedded store.
func (s Store) RedisURL() string {
	if s.Redis == nil {
		return ""
	}
	return s.Redis.URL()
}

// WithOwnRedis returns the store with a Redis that the test may stop.
func (s Store) WithOwnRedis(t *testing.T) Store {
	t.Helper()
	var err error
	s.Redis, err = StartRedis()
	Need(t, err)
	t.Cleanup(s.Redis.Remove)
	return s
}

// Open opens the store as a node does. A nil clock is the real one.
func (s Store) Open(t *testing.T, clock func() time.Time) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), store.Config{URL: s.DatabaseURL, Dir: s.Dir, Lease: time.Minute, Clock: clock})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() }) // the test may have closed it
	return db
}

// SQL looks into the store from outside.
func (s Store) SQL(t *testing.T) *sql.DB {
	t.Helper()
	db, err := OpenDatabase(s.DatabaseURL, s.Dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// Number returns the one number that a query selects.
func Number(t *testing.T, db *sql.DB, query string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, db.QueryRowContext(t.Context(), query, args...).Scan(&n))
	return n
}

// Until waits for a condition.
func Until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// Clock is the real clock plus what a test has added.
type Clock struct{ offset atomic.Int64 }

// Now reads the clock.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Add moves the clock, forwards or back.
func (c *Clock) Add(d time.Duration) { c.offset.Add(int64(d)) }
