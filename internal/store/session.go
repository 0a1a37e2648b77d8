package store

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"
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
// Statements take no context. Watching one costs two goroutine switches a
// statement, and canceling one costs the connection; the socket's deadline
// bounds them instead.
type Session struct {
	db   *DB
	conn *sql.Conn
	held heldStatements
}

// Row is the current row of a query.
type Row interface{ Scan(dest ...any) error }

// Read runs f on the read pool. Each statement sees every commit before it. f
// must not start another session.
func (db *DB) Read(ctx context.Context, f func(*Session) error) error {
	conn, err := acquire(ctx, db.reader, readLimit)
	if err == nil {
		defer conn.Close()
		err = f(&Session{db: db, conn: conn})
	}
	return db.translate(err)
}

// acquire goes on if the caller leaves, because others may share its work.
func acquire(ctx context.Context, pool *sql.DB, limit time.Duration) (*sql.Conn, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	return pool.Conn(ctx)
}

// Now is the store's clock.
func (s *Session) Now() Time { return s.db.Now() }

// ORM returns GORM on this session's connection.
func (s *Session) ORM() *gorm.DB {
	orm := s.db.orm.Session(&gorm.Session{NewDB: true, Context: context.Background()})
	orm.Statement.ConnPool, orm.Error = s.conn, s.send()
	return orm
}

// Query calls each for every row. each must not use the session.
func (s *Session) Query(query string, args []any, each func(Row) error) error {
	if err := s.send(); err != nil {
		return err
	}
	rows, err := s.conn.QueryContext(context.Background(), query, args...)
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

// ByKey follows a table's name to make a query walk its primary key, which
// spares MySQL from weighing the other indexes on every call.
func (s *Session) ByKey() string { return s.db.dialect.byKey() }
