// Package store opens the database and runs transactions. It is the only
// package that knows how SQLite and MySQL differ.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Config says where the data lives.
type Config struct {
	// URL is mysql://user:pass@host:port/name. Empty means SQLite in Dir.
	URL string
	Dir string
	// Lease bounds how long a frozen node can keep rows locked.
	Lease time.Duration
	// Clock is time.Now unless a test replaces it.
	Clock func() time.Time
	// Visit opens an existing database beside the server that may be running on it. It
	// takes no lock and migrates nothing, and is only for rows that no server caches.
	Visit bool
}

// DB is an open, migrated database.
type DB struct {
	dialect dialect
	reader  *sql.DB
	writer  *sql.DB
	orm     *gorm.DB
	ids     ids
	clock   func() time.Time
	// compound says that the server is MariaDB, which can run several statements as
	// one. It then answers once, which saves a fifth of a small commit.
	compound bool
	// turn queues SQLite's writers in arrival order. It is nil on MySQL.
	turn chan struct{}
	log  writeAheadLog // guarded by turn
	// searches holds a token for each Search under way.
	searches chan struct{}
	// migrating calls f with a pool for migrations, while no other node migrates.
	migrating func(ctx context.Context, f func(*sql.DB) error) error
	// release gives up what Open took besides the connections.
	release func() error
}

// dialect is what differs between the two databases.
type dialect interface {
	name() string
	classify(err error) errorClass
	// insertRows says how many of the remaining rows the next INSERT takes.
	insertRows(remaining int) int
	insertInto() string
	upsert(key, assignments string) string
	inserted(column string) string
	locking(skipLocked bool) string
	union(selects []string) string
	using(index string) string
	joinInOrder() string
	deleteFrom(table string) string
}

type errorClass int

const (
	otherError  errorClass = iota
	duplicate              // a unique key was violated
	assumption             // AssumeNone found a row
	deadlock               // rolled back; running it again is safe
	unreachable            // the database cannot serve now
)

// ErrDuplicate reports that a write met an existing unique key.
var ErrDuplicate = errors.New("duplicate key")

// ErrAssumption reports that Tx.AssumeNone was wrong.
var ErrAssumption = errors.New("a row was assumed not to exist")

// Open connects, brings the schema up to date, and refuses one that is newer
// than this program.
func Open(ctx context.Context, config Config) (*DB, error) {
	db := &DB{clock: config.Clock, release: func() error { return nil }}
	if db.clock == nil {
		db.clock = time.Now
	}
	open := db.openSQLite
	if config.URL != "" {
		open = db.openMySQL
	}
	dialector, err := open(config)
	if err != nil {
		return nil, err
	}
	db.searches = make(chan struct{}, db.reader.Stats().MaxOpenConnections/2)
	if config.Visit {
		db.migrating = func(context.Context, func(*sql.DB) error) error { return nil }
	}
	if err := db.prepare(ctx, dialector); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) prepare(ctx context.Context, dialector gorm.Dialector) (err error) {
	if err := db.migrate(ctx); err != nil {
		return err
	}
	if !db.Embedded() {
		if err := db.reader.QueryRowContext(ctx, "SELECT VERSION() LIKE '%MariaDB%'").Scan(&db.compound); err != nil {
			return err
		}
	}
	// GORM's logger would print the values of failed statements.
	db.orm, err = gorm.Open(dialector, &gorm.Config{SkipDefaultTransaction: true, Logger: logger.Discard})
	return err
}

// Close ends every connection.
func (db *DB) Close() error {
	return errors.Join(db.reader.Close(), db.writer.Close(), db.release())
}

// Embedded reports whether this process is the database's only user.
func (db *DB) Embedded() bool { return db.turn != nil }

// Now is the clock by which stored times are written and judged.
func (db *DB) Now() Time { return At(db.clock()) }

// Ping checks that the database answers.
func (db *DB) Ping(ctx context.Context) error {
	return db.Read(ctx, func(s *Session) error {
		var one int
		_, err := s.Get("SELECT 1", nil, &one)
		return err
	})
}

// translate turns a driver's error into one that other packages can act on.
func (db *DB) translate(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known || err == nil {
		return err
	}
	class := db.dialect.classify(err)
	if errors.Is(err, context.DeadlineExceeded) {
		class = unreachable
	}
	switch class {
	case duplicate:
		// The driver's text quotes the key, which is a caller's data.
		return ErrDuplicate
	case assumption:
		return ErrAssumption
	case deadlock, unreachable:
		return &fault.Error{
			Kind: fault.Unavailable, Code: "database_unavailable", RetryAfter: time.Second, Cause: err,
			Message: "the database is not answering; retry, and keep the idempotency key of a send",
		}
	default:
		return fmt.Errorf("database: %w", err)
	}
}
