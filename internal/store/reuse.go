package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
)

// keptStatements bounds the compiled statements of one connection.
const keptStatements = 256

// reusingConnector makes connections that keep their compiled statements.
// Compiling one takes SQLite longer than running most of ours.
type reusingConnector struct{ driver.Connector }

type fullConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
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
	return &reusingConn{fullConn: full, statements: map[string]fullStmt{}}, nil
}

// reusingConn relies on Session running one statement at a time: no rows are
// open when a statement is run again or closed.
type reusingConn struct {
	fullConn
	statements map[string]fullStmt
}

func (c *reusingConn) statement(ctx context.Context, query string) (fullStmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}
	if len(c.statements) >= keptStatements {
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
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, args)
}

func (c *reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	stmt, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args)
}

func (c *reusingConn) Close() error { return errors.Join(c.forget(), c.fullConn.Close()) }
