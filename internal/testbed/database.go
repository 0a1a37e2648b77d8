package testbed

import (
	"database/sql"
	"net/url"
	"path/filepath"

	"github.com/go-sql-driver/mysql"
	_ "modernc.org/sqlite" // The "sqlite" driver.
)

// OpenDatabase looks into a server's database from outside: the MySQL one at
// databaseURL or, if that is empty, the embedded one in the folder data.
func OpenDatabase(databaseURL, data string) (*sql.DB, error) {
	if databaseURL == "" {
		return sql.Open("sqlite", filepath.Join(data, "notifyhub.db")+"?_pragma=busy_timeout(30000)")
	}
	address, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.DBName = "root", "tcp", address.Host, address.Path[1:]
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
