package testbed

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Link forwards connections to a server, and can cut one node off from it while
// the others keep theirs.
type Link struct {
	Addr string

	target   string
	listener net.Listener

	mu   sync.Mutex
	cut  bool
	open []net.Conn
}

// NewLink forwards to target until the test ends.
func NewLink(t *testing.T, target string) *Link {
	t.Helper()
	port, err := freePort()
	require.NoError(t, err)
	l := &Link{Addr: "127.0.0.1:" + port, target: target}
	l.Reopen(t)
	t.Cleanup(l.Close)
	return l
}

// Close makes the link refuse connections, where Cut lets them be made.
func (l *Link) Close() {
	_ = l.listener.Close() // it may be closed already
	l.Cut(true)
}

// Reopen reverses Close.
func (l *Link) Reopen(t *testing.T) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", l.Addr)
	require.NoError(t, err)
	l.listener = listener
	l.Cut(false)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.forward(client, l.target)
		}
	}()
}

func (l *Link) forward(client net.Conn, target string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	l.mu.Lock()
	cut := l.cut
	l.open = append(l.open, client, server)
	l.mu.Unlock()
	if !cut {
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

// Cut ends all connections and refuses new ones, or mends the link.
func (l *Link) Cut(cut bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut = cut; cut {
		for _, conn := range l.open {
			_ = conn.Close()
		}
		l.open = nil
	}
}
