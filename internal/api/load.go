package api

import (
	"io"
	"net/http"
	"sync/atomic"

	"github.com/notifyhub/notifyhub/internal/fault"
)

const (
	maxBody      = 1 << 20
	maxLargeBody = 16 << 20

	maxRequests = 2048
	// Bodies share a budget for what they hold beyond freeBytes each. It is
	// charged as bytes arrive, so a client cannot take it with a header alone.
	bodyBudget = 48 << 20
	freeBytes  = 16 << 10
)

// load bounds the requests that a node works on at once, and their memory.
type load struct{ requests, bytes atomic.Int64 }

// admit takes a request in, unless the node is full. leave gives its share back.
func (l *load) admit(r *http.Request) (leave func(), err error) {
	if l.requests.Add(1) > maxRequests {
		l.requests.Add(-1)
		return nil, fault.Overloaded()
	}
	if r.ContentLength >= 0 && r.ContentLength <= freeBytes {
		return l.leave, nil
	}
	body := &meteredBody{ReadCloser: r.Body, load: l}
	r.Body = body
	return func() {
		// net/http looks at the body's own type to decide how to end the connection.
		r.Body = body.ReadCloser
		l.bytes.Add(-body.charged)
		l.leave()
	}, nil
}

func (l *load) leave() { l.requests.Add(-1) }

type meteredBody struct {
	io.ReadCloser
	load          *load
	read, charged int64
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += int64(n); b.read > freeBytes {
		due := b.read - freeBytes - b.charged
		if b.charged += due; b.load.bytes.Add(due) > bodyBudget {
			// Freeing the share now lets one of several large bodies through.
			b.load.bytes.Add(-b.charged)
			b.charged = 0
			return n, fault.Overloaded()
		}
	}
	return n, err
}

// Close leaves the body to net/http: closing it here would read the rest first.
func (*meteredBody) Close() error { return nil }
