package testbed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// MySQL is a MariaDB or MySQL server.
type MySQL struct {
	Process
	Addr      string
	Version   string
	databases atomic.Int64
}

func mysqlProgram() (string, error) {
	if chosen := os.Getenv("TEST_MYSQLD"); chosen != "" {
		return program(chosen)
	}
	return program("mariadbd", "mysqld")
}

func redisProgram() (string, error) { return program("redis-server", "valkey-server") }

// Missing says which of the cluster's programs are not installed, or returns nil.
func Missing() error {
	_, noMySQL := mysqlProgram()
	_, noRedis := redisProgram()
	return errors.Join(noMySQL, noRedis)
}

// StartMySQL starts the server that TEST_MYSQLD names, or else the one on PATH.
// Its default character set is Latin-1, so that the schema has to bring its own.
func StartMySQL(options ...string) (*MySQL, error) {
	server, err := mysqlProgram()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "notifyhub-mysql-")
	if err != nil {
		return nil, err
	}
	m := &MySQL{Addr: "127.0.0.1:" + port, Process: Process{Path: server, Dir: dir}}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir}
	if os.Geteuid() == 0 {
		common = append(common, "--user=root")
	}
	m.Args = append(append(common[:len(common):len(common)],
		"--bind-address=127.0.0.1", "--port="+port, "--socket="+filepath.Join(dir, "socket"), "--loose-mysqlx=OFF",
		"--skip-log-bin", "--performance-schema=OFF", "--max-connections=1000", "--character-set-server=latin1"), options...)
	m.Ready = func() error { return m.query("SELECT VERSION()", &m.Version) }
	if err = initialise(server, common); err == nil {
		err = m.Start()
	}
	if err != nil {
		m.Remove()
		return nil, err
	}
	return m, nil
}

func initialise(server string, options []string) error {
	ctx := context.Background()
	version, err := exec.CommandContext(ctx, server, "--version").Output()
	if err != nil {
		return err
	}
	installer, more := server, []string{"--initialize-insecure"}
	if strings.Contains(string(version), "MariaDB") {
		if installer, err = program("mariadb-install-db", "mysql_install_db"); err != nil {
			return err
		}
		more = []string{"--auth-root-authentication-method=normal", "--skip-test-db"}
	}
	if output, err := exec.CommandContext(ctx, installer, append(options, more...)...).CombinedOutput(); err != nil { //nolint:gosec // Our own server.
		return fmt.Errorf("%s: %w\n%s", installer, err, output)
	}
	return nil
}

func (m *MySQL) query(query string, dest ...any) error {
	db, err := OpenDatabase("mysql://root@"+m.Addr+"/", "")
	if err != nil {
		return err
	}
	defer db.Close()
	if len(dest) > 0 {
		return db.QueryRowContext(context.Background(), query).Scan(dest...)
	}
	_, err = db.ExecContext(context.Background(), query)
	return err
}

// NewDatabase makes an empty database and returns its URL.
func (m *MySQL) NewDatabase() (string, error) {
	name := fmt.Sprintf("notifyhub_%d", m.databases.Add(1))
	return "mysql://root@" + m.Addr + "/" + name, m.query("CREATE DATABASE " + name)
}

// DropDatabase deletes the database that NewDatabase returned url for.
func (m *MySQL) DropDatabase(url string) error { return m.query("DROP DATABASE " + path.Base(url)) }

// The client would log each dial before the server is up.
func init() { logging.Disable() }

// Redis is a Redis server. It saves only when told to, and loads that on a restart.
type Redis struct {
	Process
	Addr string
}

// StartRedis starts the server on PATH.
func StartRedis() (*Redis, error) {
	server, noProgram := redisProgram()
	port, noPort := freePort()
	if err := cmp.Or(noProgram, noPort); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "notifyhub-redis-")
	if err != nil {
		return nil, err
	}
	r := &Redis{Addr: "127.0.0.1:" + port, Process: Process{Path: server, Dir: dir, Args: []string{"--bind", "127.0.0.1", "--port", port, "--save", ""}}}
	r.Ready = func() error {
		client := r.Client()
		defer client.Close()
		return client.Ping(context.Background()).Err()
	}
	if err := r.Start(); err != nil {
		r.Remove()
		return nil, err
	}
	return r, nil
}

// URL is the server's address as a setting.
func (r *Redis) URL() string { return "redis://" + r.Addr }

// Client returns a new client, which the caller must close.
func (r *Redis) Client() *redis.Client {
	return redis.NewClient(&redis.Options{Addr: r.Addr, MaxRetries: -1, DialerRetries: 1})
}
