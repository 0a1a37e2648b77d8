package pool_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/pool"
)

type conn struct{ closed bool }

func (c *conn) Close() { c.closed = true }

func TestAConnectionInUseIsClosedWhenItComesBack(t *testing.T) {
	var p pool.Pool[*conn]
	idle, busy := new(conn), new(conn)
	p.Put(idle)
	p.Put(busy)
	taken, _ := p.Take()
	assert.Same(t, busy, taken)

	p.Close()
	assert.True(t, idle.closed)
	assert.False(t, busy.closed)
	p.Put(busy)
	assert.True(t, busy.closed)
	_, found := p.Take()
	assert.False(t, found)
}
