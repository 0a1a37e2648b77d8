// Package pool keeps idle connections for their next use.
package pool

import "sync"

// Pool holds connections that nobody is using. Its zero value is ready. It has no
// bound of its own: it never holds more than were once in use together.
type Pool[C interface{ Close() }] struct {
	mu     sync.Mutex
	idle   []C
	closed bool
}

// Take returns the connection that was used last, which is the likeliest to be alive.
func (p *Pool[C]) Take() (conn C, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return conn, false
	}
	conn, p.idle[last] = p.idle[last], conn
	p.idle = p.idle[:last]
	return conn, true
}

// Put keeps a connection, or closes it if the pool is closed.
func (p *Pool[C]) Put(conn C) {
	p.mu.Lock()
	closed := p.closed
	if !closed {
		p.idle = append(p.idle, conn)
	}
	p.mu.Unlock()
	if closed {
		conn.Close()
	}
}

// Close closes the idle connections.
func (p *Pool[C]) Close() {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.closed = nil, true
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, conn := range idle {
		closing.Go(conn.Close)
	}
	closing.Wait()
}
