package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
)

// Reads and writes have their own pools, so that a crowd of readers cannot
// keep a send waiting for a connection.
const (
	mysqlReaders = 12
	mysqlWriters = 12
)

func (db *DB) openMySQL(config Config) (gorm.Dialector, error) {
	settings, err := mysqlSettings(config.URL)
	if err != nil {
		return nil, err
	}
	// The server ends a silent connection, and with it the row locks of a node
	// that froze in mid-transaction.
	silence := max(config.Lease, writeLimit)
	settings.Params["wait_timeout"] = strconv.Itoa(int(silence.Seconds()))
	pool := func(size int, adjust func(*mysql.Config)) *sql.DB {
		own := settings.Clone()
		adjust(own)
		// A server allows 16,382 prepared statements in all, by default.
		pool := sql.OpenDB(reusingConnector{Connector: readCommitted{own}, prefix: often, kept: 16})
		pool.SetMaxOpenConns(size)
		pool.SetMaxIdleConns(size)
		pool.SetConnMaxIdleTime(silence / 3)
		return pool
	}
	db.dialect = mysqlDialect{}
	db.reader = pool(mysqlReaders, func(c *mysql.Config) {
		c.ReadTimeout, c.WriteTimeout = readLimit, readLimit
		// The server stops what we have stopped waiting for. Each kind of server
		// has its own name for that, and reads only its own comment.
		c.Params["autocommit"] = fmt.Sprintf("1 /*M!100100 , max_statement_time = %d */ /*!80000 , max_execution_time = %d */",
			int(readLimit.Seconds()), readLimit.Milliseconds())
	})
	db.writer = pool(mysqlWriters, func(c *mysql.Config) {
		c.ReadTimeout, c.WriteTimeout, c.MultiStatements, c.Params["autocommit"] = writeLimit, writeLimit, true, "0"
	})
	db.migrating = func(ctx context.Context, f func(*sql.DB) error) error {
		patient := pool(2, func(c *mysql.Config) { c.Params["wait_timeout"] = "86400" })
		defer patient.Close()
		return withMigrationLock(ctx, patient, f)
	}
	// Without a version, GORM takes the same paths on MariaDB as on MySQL.
	return gormmysql.New(gormmysql.Config{Conn: db.reader, SkipInitializeWithVersion: true}), nil
}

// mysqlSettings reads a URL. Its errors never quote the URL, which holds a password.
func mysqlSettings(address string) (*mysql.Config, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "mysql" || u.Hostname() == "" || len(u.Path) < 2 {
		return nil, errors.New("must look like mysql://user:password@host:3306/database, with special characters percent-encoded")
	}
	settings := mysql.NewConfig()
	for name, values := range u.Query() {
		if name != "tls" {
			return nil, fmt.Errorf("has the unknown option %q; the only option is tls", name)
		}
		settings.TLSConfig = values[0]
	}
	settings.Net, settings.Addr, settings.DBName = "tcp", u.Host, u.Path[1:]
	if u.Port() == "" {
		settings.Addr = net.JoinHostPort(u.Hostname(), "3306")
	}
	settings.User = u.User.Username()
	settings.Passwd, _ = u.User.Password()
	settings.Timeout = 3 * time.Second
	settings.InterpolateParams = true // one round trip a statement
	settings.ClientFoundRows = true   // count matched rows, as SQLite does
	settings.Logger = &mysql.NopLogger{}
	settings.Params = map[string]string{
		"sql_mode":   "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
		"autocommit": "1",
		// MariaDB would turn a long IN list into a join, and may then scan the table for it.
		"innodb_lock_wait_timeout": "5 /*M!100318 , in_predicate_conversion_threshold = 0 */",
	}
	return settings, settings.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin"))
}

// readCommitted sets the isolation level once a connection rather than once a
// transaction. REPEATABLE READ's gap locks would make claims block inserts.
type readCommitted struct{ settings *mysql.Config }

func (readCommitted) Driver() driver.Driver { return mysql.MySQLDriver{} }

func (c readCommitted) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	connector, err := mysql.NewConnector(c.settings)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, connectError{err}
	}
	if execer, ok := conn.(driver.ExecerContext); ok {
		_, err = execer.ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", nil)
	} else {
		err = fmt.Errorf("%T does not take contexts", conn)
	}
	if err != nil {
		return nil, connectError{errors.Join(err, conn.Close())}
	}
	return conn, nil
}

// connectError marks a failure to connect, which is an outage whatever its cause.
type connectError struct{ error }

func (e connectError) Unwrap() error { return e.error }

// withMigrationLock holds a lock that belongs to one connection, and so ends
// when the pool is closed or this node dies.
func withMigrationLock(ctx context.Context, pool *sql.DB, f func(*sql.DB) error) error {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return fmt.Errorf("connect: %w", err)
	}
	defer conn.Close()
	for held := (sql.NullBool{}); !held.Bool; {
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(LEFT(CONCAT('notifyhub:', DATABASE()), 64), 10)").Scan(&held); err != nil {
			return fmt.Errorf("wait for another node's migration: %w", err)
		}
	}
	return f(pool)
}

type mysqlDialect struct{}

func (mysqlDialect) name() string { return "mysql" }

func (mysqlDialect) classify(err error) errorClass {
	if _, ok := errors.AsType[connectError](err); ok {
		return unreachable
	}
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch e.Number {
		case 1062:
			return duplicate
		case 1690: // out of range
			return assumption
		case 1213, 1020: // deadlock; record changed since last read
			return deadlock
		case 1205, 1969, 3024, // lock wait or statement timed out
			1021, 1114, 1180, 1030, // disk or table full, error from the engine
			1040, 1203, 1226, // too many connections
			1053, 1317, 1927, 4031, // shutting down, killed, disconnected
			1290, 1792, 1836: // read-only, as during a failover
			return unreachable
		}
		return otherError
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return unreachable
	}
	for _, lost := range []error{driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, io.EOF, io.ErrUnexpectedEOF} {
		if errors.Is(err, lost) {
			return unreachable
		}
	}
	return otherError
}

func (mysqlDialect) insertRows(remaining int) int { return remaining }

func (mysqlDialect) insertInto() string { return "INSERT INTO " }

func (mysqlDialect) upsert(_, assignments string) string {
	return " ON DUPLICATE KEY UPDATE " + assignments
}

// inserted uses VALUES(), the one spelling that MySQL and MariaDB share.
func (mysqlDialect) inserted(column string) string { return "VALUES(" + column + ")" }

func (mysqlDialect) locking(skipLocked bool) string {
	if skipLocked {
		return " FOR UPDATE SKIP LOCKED"
	}
	return " FOR UPDATE"
}

func (mysqlDialect) using(index string) string { return " FORCE INDEX (" + index + ")" }

// deleteFrom is the form for several tables, since only that one takes an index hint.
func (mysqlDialect) deleteFrom(table string) string { return "DELETE " + table + " FROM " + table }

func (mysqlDialect) joinInOrder() string { return "STRAIGHT_JOIN" }

func (mysqlDialect) union(selects []string) string {
	return "(" + strings.Join(selects, ") UNION ALL (") + ")"
}
