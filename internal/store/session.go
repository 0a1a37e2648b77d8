package store

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"
)

const (
	readLimit  = 5 * time.Second
	writeLimit = 10 * time.Second
	// deadlockTries is generous because each retry follows another's progress.
	deadlockTries = 10
)

// Session runs queries, outside a transaction or as part of a Tx. It is valid
// only inside the function that received it.
type Session struct {
	ctx  context.Context //nolint:containedctx // A session lasts one call, as sql.Tx does.
	db   *DB
	conn gorm.ConnPool
}

// Row is the current row of a query.
type Row interface{ Scan(dest ...any) error }

// Read runs f on the read pool. Each statement sees every commit before it.
func (db *DB) Read(ctx context.Context, f func(*Session) error) error {
	ctx, cancel := db.dialect.bound(ctx, readLimit)
	defer cancel()
	return db.translate(f(&Session{ctx: ctx, db: db, conn: db.reader}))
}

// Now is the store's clock.
func (s *Session) Now() Time { return s.db.Now() }

// ORM returns GORM on this session's connection.
func (s *Session) ORM() *gorm.DB {
	orm := s.db.orm.Session(&gorm.Session{NewDB: true, Context: s.ctx})
	orm.Statement.ConnPool = s.conn
	return orm
}

// Query calls each for every row. each must not use the session.
func (s *Session) Query(query string, args []any, each func(Row) error) error {
	rows, err := s.conn.QueryContext(s.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Get scans the first row of a query into dest, and reports whether there was one.
func (s *Session) Get(query string, args []any, dest ...any) (bool, error) {
	err := s.conn.QueryRowContext(s.ctx, query, args...).Scan(dest...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// Union joins SELECTs, each with its own ORDER BY and LIMIT, into one statement.
func (s *Session) Union(selects []string) string {
	if len(selects) == 1 {
		return selects[0]
	}
	return s.db.dialect.union(selects)
}

// Tx is a write transaction at READ COMMITTED or stronger.
type Tx struct {
	Session
	began Time
	after []func(committed bool)
}

// Write runs f in a transaction and commits it durably. After a deadlock f runs
// again, so it must not leave effects outside the transaction.
//
// A caller that goes away does not interrupt it: what has begun ends cleanly,
// with its After functions. An Unavailable fault leaves the outcome open.
func (db *DB) Write(ctx context.Context, f func(*Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	for try := 1; ; try++ {
		after, err := db.attempt(ctx, f)
		if err != nil && db.dialect.classify(err) == deadlock && try < deadlockTries {
			time.Sleep(rand.N(time.Duration(try) * 5 * time.Millisecond)) //nolint:gosec // Jitter.
			continue
		}
		for _, hook := range after {
			hook(err == nil)
		}
		return db.translate(err)
	}
}

// attempt returns the After functions once a commit has been asked for.
func (db *DB) attempt(ctx context.Context, f func(*Tx) error) ([]func(bool), error) {
	if db.turn != nil {
		db.turn <- struct{}{}
		defer func() { <-db.turn }()
	}
	ctx, cancel := db.dialect.bound(ctx, writeLimit)
	defer cancel()
	if err := db.ids.reserve(&Session{ctx: ctx, db: db, conn: db.writer}); err != nil {
		return nil, err
	}
	inner, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer inner.Rollback() //nolint:errcheck // A failed rollback closes the connection, which also rolls back.
	tx := &Tx{Session: Session{ctx: ctx, db: db, conn: inner}, began: db.Now()}
	if err := f(tx); err != nil {
		return nil, err
	}
	return tx.after, inner.Commit()
}

// After runs f when the commit has returned, before Write does. If committed is
// false the answer was lost or negative, and the changes may have been stored.
func (tx *Tx) After(f func(committed bool)) { tx.after = append(tx.after, f) }

// NewID returns an id greater than every earlier one from this node.
func (tx *Tx) NewID() ID { return tx.db.ids.next(tx.began) }

// Exec runs a statement and returns how many rows it matched.
func (tx *Tx) Exec(query string, args ...any) (int, error) { return tx.exec(query, args...) }

func (s *Session) exec(query string, args ...any) (int, error) {
	result, err := s.conn.ExecContext(s.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// ForUpdate ends a SELECT whose rows stay locked until the commit.
func (tx *Tx) ForUpdate() string { return tx.db.dialect.locking(false) }

// SkipLocked is ForUpdate, but passes over rows that another transaction holds.
func (tx *Tx) SkipLocked() string { return tx.db.dialect.locking(true) }
