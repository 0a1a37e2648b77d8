package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
)

// reusingConnector makes connections that keep the statements that they have prepared.
// That takes SQLite longer than running most of ours, and MySQL a fifth of a list.
type reusingConnector struct {
	driver.Connector
	// Only the statements that start with prefix are prepared, and up to kept of them are kept.
	prefix string
	kept   int
}

// often marks a query for Session.QueryOften.
const often = "/*often*/"

type fullConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type fullStmt interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c reusingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	full, ok := conn.(fullConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%T does not take contexts", conn), conn.Close())
	}
	return &reusingConn{fullConn: full, prefix: c.prefix, kept: c.kept, statements: map[string]fullStmt{}}, nil
}

// reusingConn relies on Session running one statement at a time: no rows are
// open when a statement is run again or closed.
type reusingConn struct {
	fullConn
	prefix     string
	kept       int
	statements map[string]fullStmt
}

func (c *reusingConn) statement(ctx context.Context, query string) (fullStmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	if len(c.statements) >= c.kept {
		if err := c.forget(); err != nil {
			return nil, err
		}
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	stmt, ok := prepared.(fullStmt)
	if !ok {
		return nil, errors.Join(fmt.Errorf("%T does not take contexts", prepared), prepared.Close())
	}
	c.statements[query] = stmt
	return stmt, nil
}

func (c *reusingConn) forget() (err error) {
	for _, stmt := range c.statements {
		err = errors.Join(err, stmt.Close())
	}
	clear(c.statements)
	return err
}

func (c *reusingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !strings.HasPrefix(query, c.prefix) {
		return c.fullConn.ExecContext(ctx, query, args)
	}
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args)
}

func (c *reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !strings.HasPrefix(query, c.prefix) {
		return c.fullConn.QueryContext(ctx, query, args)
	}
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args)
}

func (c *reusingConn) Close() error { return errors.Join(c.forget(), c.fullConn.Close()) }
