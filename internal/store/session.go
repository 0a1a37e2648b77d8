package store

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// How long a server may keep a reader or a writer waiting, for a connection or
// for one answer.
const (
	readLimit  = 5 * time.Second
	writeLimit = 10 * time.Second
)

// Session runs queries on one connection, outside a transaction or as part of a
// Tx. It is valid only inside the function that received it.
//
// Outside Search, its context never ends. Watching one costs two goroutine
// switches a statement, and canceling one costs the connection; the socket's
// deadline bounds statements instead.
type Session struct {
	ctx  context.Context //nolint:containedctx // A session lasts one call, as sql.Tx does.
	db   *DB
	conn *sql.Conn
	held heldStatements
}

// Row is the current row of a query.
type Row interface{ Scan(dest ...any) error }

// Read runs f on the read pool. Each statement sees every commit before it. f
// must not start another session.
func (db *DB) Read(ctx context.Context, f func(*Session) error) error {
	// It goes on if the caller leaves, because others may share its result.
	return db.read(context.WithoutCancel(ctx), f)
}

// Search is Read for queries that may scan much. They end at a deadline, and
// together take at most half of the pool.
func (db *DB) Search(ctx context.Context, f func(*Session) error) error {
	// A server would go on scanning for a caller who has left, so its place stays taken.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readLimit)
	defer cancel()
	select {
	case db.searches <- struct{}{}:
		defer func() { <-db.searches }()
	case <-ctx.Done():
		return fault.Overloaded()
	}
	err := db.read(ctx, f)
	if err != nil && ctx.Err() != nil {
		return &fault.Error{Kind: fault.Unavailable, Code: "search_timeout", Message: "the search took too long; narrow it", RetryAfter: readLimit}
	}
	return err
}

func (db *DB) read(ctx context.Context, f func(*Session) error) error {
	conn, err := acquire(ctx, db.reader, readLimit)
	if err == nil {
		defer conn.Close()
		err = f(&Session{ctx: ctx, db: db, conn: conn})
	}
	return db.translate(err)
}

func acquire(ctx context.Context, pool *sql.DB, limit time.Duration) (*sql.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return pool.Conn(ctx)
}

// Now is the store's clock.
func (s *Session) Now() Time { return s.db.Now() }

// ORM returns GORM on this session's connection.
func (s *Session) ORM() *gorm.DB {
	orm := s.db.orm.Session(&gorm.Session{NewDB: true, Context: s.ctx})
	orm.Statement.ConnPool, orm.Error = s.conn, s.send()
	return orm
}

// Query calls each for every row. each must not use the session.
func (s *Session) Query(query string, args []any, each func(Row) error) error {
	if err := s.send(); err != nil {
		return err
	}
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

// QueryOften is Query for one of a few texts that run all the time. MySQL then parses it once.
func (s *Session) QueryOften(query string, args []any, each func(Row) error) error {
	return s.Query(often+query, args, each)
}

// Get scans the one row of a query into dest, and reports whether there was one.
func (s *Session) Get(query string, args []any, dest ...any) (found bool, err error) {
	err = s.Query(query, args, func(row Row) error {
		found = true
		return row.Scan(dest...)
	})
	return found && err == nil, err
}

// Union joins SELECTs, each with its own ORDER BY and LIMIT, into one statement.
func (s *Session) Union(selects []string) string {
	if len(selects) == 1 {
		return selects[0]
	}
	return s.db.dialect.union(selects)
}

// PrimaryKey names a table's primary key to Using.
const PrimaryKey = "PRIMARY"

// Using follows a table's name to make a statement walk one index. Left to
// itself, MySQL prefers any index that gives the order of a short page, even if
// it has to read the whole table for a rare value.
func (s *Session) Using(index string) string { return s.db.dialect.using(index) }

// JoinInOrder is a JOIN that keeps the table before it in the outer loop.
func (s *Session) JoinInOrder() string { return s.db.dialect.joinInOrder() }

// DeleteFrom starts a DELETE that Using may follow. On MySQL, one that scans a small
// table instead waits for the locks on rows that it does not want.
func (s *Session) DeleteFrom(table string) string { return s.db.dialect.deleteFrom(table) }
