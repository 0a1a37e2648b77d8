package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/bits"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
	gormsqlite "github.com/libtnb/sqlite"
	"gorm.io/gorm"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the embedded database's name inside the data folder.
const FileName = "notifyhub.db"

// A send changes a few bytes on each of several pages, which the log holds whole,
// so pages are half the usual size.
var writerOptions = "_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=page_size(2048)&_pragma=synchronous(FULL)" +
	fmt.Sprintf("&_pragma=cache_size(-32768)&_pragma=temp_store(MEMORY)&_pragma=wal_autocheckpoint(%d)&_pragma=journal_size_limit(%d)", logPages, logBytes)

const readerOptions = "_pragma=busy_timeout(5000)&_pragma=query_only(1)&_pragma=cache_size(-8192)&_pragma=temp_store(MEMORY)"

// openSQLite opens one connection that writes and a pool that reads.
func (db *DB) openSQLite(config Config) (gorm.Dialector, error) {
	path, err := filepath.Abs(filepath.Join(config.Dir, FileName))
	if err != nil {
		return nil, err
	}
	if config.Visit {
		_, err = os.Stat(path)
	} else {
		err = db.own(path)
	}
	db.dialect, db.turn, db.log.path = sqliteDialect{}, make(chan struct{}, 1), path+"-wal"
	if err == nil {
		db.writer, err = sqlitePool(path, writerOptions, 1)
	}
	if err == nil {
		db.reader, err = sqlitePool(path, readerOptions, max(4, runtime.GOMAXPROCS(0)))
	}
	if err != nil {
		return nil, errors.Join(err, db.release())
	}
	// The lock on the data folder is all that a migration needs.
	db.migrating = func(ctx context.Context, f func(*sql.DB) error) error {
		// This fixes the page size, so it has to follow the options.
		if _, err := db.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
		return f(db.writer)
	}
	return gormsqlite.New(gormsqlite.Config{Conn: db.reader}), nil
}

// own locks the data folder, and creates the database's file if it is new.
func (db *DB) own(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if held, err := lock.TryLock(); err != nil {
		return err
	} else if !held {
		return fmt.Errorf("another notifyhub is using %s", filepath.Dir(path))
	}
	db.release = lock.Unlock
	// SQLite would create the file readable by everybody, and its log likewise.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600) //nolint:gosec // The operator chose the folder.
	if err != nil {
		return err
	}
	return file.Close()
}

func sqlitePool(path, options string, size int) (*sql.DB, error) {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	connector, err := sqlite.NewConnector(address.String())
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(reusingConnector{Connector: connector, kept: 256})
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}

type sqliteDialect struct{}

func (sqliteDialect) name() string { return "sqlite" }

func (sqliteDialect) classify(err error) errorClass {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return otherError
	}
	switch e.Code() {
	case sqlite3.SQLITE_CONSTRAINT_UNIQUE, sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY:
		return duplicate
	}
	switch e.Code() & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY:
		return unreachable
	}
	return otherError
}

// insertRows takes powers of two, so that few distinct statements are compiled.
func (sqliteDialect) insertRows(remaining int) int {
	return min(64, 1<<(bits.Len(uint(remaining))-1))
}

// insertInto spares SQLite a copy of each page for undoing a failed statement:
// the whole transaction is rolled back anyway.
func (sqliteDialect) insertInto() string { return "INSERT OR FAIL INTO " }

func (sqliteDialect) upsert(key, assignments string) string {
	return " ON CONFLICT (" + key + ") DO UPDATE SET " + assignments
}

func (sqliteDialect) inserted(column string) string { return "excluded." + column }

// locking adds nothing: the one writer holds the whole database.
func (sqliteDialect) locking(bool) string { return "" }

func (sqliteDialect) using(index string) string {
	if index == PrimaryKey {
		return "" // it has no name here
	}
	return " INDEXED BY " + index
}

func (sqliteDialect) joinInOrder() string { return "CROSS JOIN" }

func (sqliteDialect) union(selects []string) string {
	return "SELECT * FROM (" + strings.Join(selects, ") UNION ALL SELECT * FROM (") + ")"
}

func (sqliteDialect) deleteFrom(table string) string { return "DELETE FROM " + table }
