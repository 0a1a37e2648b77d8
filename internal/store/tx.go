package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"math/rand/v2"
	"strings"
	"time"
)

// deadlockTries is generous because each retry follows another's progress.
const deadlockTries = 10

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
			time.Sleep(rand.N(time.Duration(try) * 5 * time.Millisecond))
			continue
		}
		for _, hook := range after {
			hook(err == nil)
		}
		return db.translate(err)
	}
}

func (db *DB) attempt(ctx context.Context, f func(*Tx) error) ([]func(bool), error) {
	if db.turn != nil {
		db.turn <- struct{}{}
		defer func() { <-db.turn }()
	}
	conn, err := acquire(ctx, db.writer, writeLimit)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if db.Embedded() {
		if err := db.log.limit(ctx, conn); err != nil {
			return nil, err
		}
	}
	err = db.ids.reserve(db, func(f func(*Tx) error) error {
		_, err := db.transact(ctx, conn, f)
		return err
	})
	if err != nil {
		return nil, err
	}
	return db.transact(ctx, conn, f)
}

// transact returns the After functions once a commit has been asked for.
func (db *DB) transact(ctx context.Context, conn *sql.Conn, f func(*Tx) error) (_ []func(bool), err error) {
	tx := &Tx{Session: Session{ctx: ctx, db: db, conn: conn}, began: db.Now()}
	committed := false
	defer func() {
		if committed {
			return
		}
		if _, err := conn.ExecContext(ctx, "ROLLBACK"); err != nil {
			// Calling the connection bad closes it, which rolls back too.
			_ = conn.Raw(func(any) error { return driver.ErrBadConn })
		}
	}()
	if db.Embedded() { // on MySQL, autocommit is off and the first statement begins it
		err = tx.hold("BEGIN IMMEDIATE", nil, 0)
	}
	if err == nil {
		err = f(tx)
	}
	if err != nil {
		return nil, err
	}
	if err = tx.hold("COMMIT", nil, 0); err == nil {
		err = tx.send()
	}
	committed = err == nil
	return tx.after, err
}

// heldStatements are those whose results nobody waits for. They go to a server
// together, most often with the COMMIT, since a round trip costs more than a
// small INSERT. The first that fails ends the rest.
type heldStatements struct {
	queries []string
	args    []any
	bytes   int
}

func (s *Session) hold(query string, args []any, bytes int) error {
	if s.db.Embedded() {
		_, err := s.conn.ExecContext(s.ctx, query, args...)
		return err
	}
	h := &s.held
	h.queries, h.args = append(h.queries, query), append(h.args, args...)
	if h.bytes += bytes; h.bytes > maxStatement {
		return s.send()
	}
	return nil
}

// smallStatements is the size below which their answers cost more than their work.
const smallStatements = 16 << 10

func (s *Session) send() error {
	h := s.held
	if len(h.queries) == 0 {
		return nil
	}
	s.held = heldStatements{}
	statements := strings.Join(h.queries, ";")
	if s.db.compound && len(h.queries) > 1 && h.bytes < smallStatements {
		statements = "BEGIN NOT ATOMIC " + statements + ";END"
	}
	_, err := s.conn.ExecContext(s.ctx, statements, h.args...)
	return err
}

// After runs f when the commit has returned, before Write does. If committed is
// false the answer was lost or negative, and the changes may have been stored.
func (tx *Tx) After(f func(committed bool)) { tx.after = append(tx.after, f) }

// NewID returns an id greater than every earlier one from this node.
func (tx *Tx) NewID() ID { return tx.db.ids.next(tx.began) }

// Exec runs a statement and returns how many rows it matched.
func (tx *Tx) Exec(query string, args ...any) (int, error) {
	if err := tx.send(); err != nil {
		return 0, err
	}
	result, err := tx.conn.ExecContext(tx.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	n, err := result.RowsAffected()
	return int(n), err
}

// Later is Exec for a statement whose count nobody needs. As with Insert, its
// error may only surface later.
func (tx *Tx) Later(query string, args ...any) error {
	return tx.hold(query, args, len(args)*smallValue)
}

// AssumeNone makes the transaction fail with ErrAssumption if from, a FROM clause
// with its WHERE, finds a row. Unlike a query, it costs no round trip.
func (tx *Tx) AssumeNone(from string, args ...any) error {
	if !tx.db.Embedded() {
		// The greatest integer overflows if anything is added to it.
		return tx.Later("SELECT ~0 + COUNT(*) INTO @none "+from, args...)
	}
	found, err := tx.Get("SELECT 1 "+from+" LIMIT 1", args, new(int))
	if found {
		return ErrAssumption
	}
	return err
}

// ForUpdate ends a SELECT whose rows stay locked until the commit.
func (tx *Tx) ForUpdate() string { return tx.db.dialect.locking(false) }

// SkipLocked is ForUpdate, but passes over rows that another transaction holds.
func (tx *Tx) SkipLocked() string { return tx.db.dialect.locking(true) }
