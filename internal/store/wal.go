package store

import (
	"context"
	"database/sql"
	"os"
)

const (
	// SQLite folds its log into the database every logPages pages. Seldom is
	// better: writers wait meanwhile, and a page that many commits changed is
	// copied once.
	logPages = 96_000
	// logBytes is what the file is cut back to then; a little more than logPages take.
	logBytes = 208 << 20
	// logExcess is how far past that it grows before readers are waited for.
	logExcess = 32 << 20
)

// writeAheadLog keeps SQLite's log from growing without end. SQLite starts it
// afresh only at a moment when nobody is reading from it, and on a busy server
// that moment never comes by itself.
type writeAheadLog struct {
	path string
	// triedAt is the size at the last try. A reader that outlasted it, such as
	// another program, then does not hold up every write.
	triedAt int64
}

// limit runs on the writer's connection, between transactions.
func (l *writeAheadLog) limit(ctx context.Context, conn *sql.Conn) error {
	var size int64
	if info, err := os.Stat(l.path); err == nil {
		size = info.Size()
	}
	if l.triedAt = min(l.triedAt, size); size < max(l.triedAt, logBytes)+logExcess {
		return nil
	}
	l.triedAt = size
	_, err := conn.ExecContext(ctx, "PRAGMA wal_checkpoint(RESTART)")
	return err
}
