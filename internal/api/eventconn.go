package api

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// slowReader is how long a write may wait before its reader is dropped.
const slowReader = 5 * time.Second

// eventConn is the connection of an event stream, taken over from net/http, whose
// buffers and deep stack would be most of what an idle stream costs.
type eventConn struct {
	conn    net.Conn
	chunked bool
	broken  bool
	// gone is closed when the client hangs up.
	gone chan struct{}
}

// takeOver answers with the headers of an event stream, and keeps the connection.
func takeOver(w http.ResponseWriter, r *http.Request) (*eventConn, error) {
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store, no-cache, no-transform")
	header.Set("X-Accel-Buffering", "no")
	header.Set("Connection", "close")
	chunked := r.ProtoAtLeast(1, 1) // nginx speaks 1.0 unless told otherwise
	if chunked {
		header.Set("Transfer-Encoding", "chunked")
	}
	head := bytes.NewBufferString("HTTP/1.1 200 OK\r\n")
	_ = header.Write(head) // a buffer takes everything
	head.WriteString("\r\n")

	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	c := &eventConn{conn: conn, gone: make(chan struct{})}
	if err := c.write(head.Bytes()); err != nil {
		c.close()
		return nil, err
	}
	c.chunked = chunked
	go func() {
		defer close(c.gone)
		for ignored, err := make([]byte, 16), error(nil); err == nil; {
			_, err = io.ReadFull(conn, ignored)
		}
	}()
	return c, nil
}

// write sends text at once. Empty text ends the stream.
func (c *eventConn) write(text []byte) error {
	if c.chunked {
		text = fmt.Appendf(nil, "%x\r\n%s\r\n", len(text), text)
	}
	err := c.conn.SetWriteDeadline(time.Now().Add(slowReader))
	if err == nil {
		_, err = c.conn.Write(text)
	}
	c.broken = err != nil
	return err
}

// close has nobody to report an error to.
func (c *eventConn) close() {
	if !c.broken {
		_ = c.write(nil)
	}
	_ = c.conn.Close()
}
