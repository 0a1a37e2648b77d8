package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// conn is a bare HTTP/1.1 client. The load shares its cores with the server, and
// net/http's client would take as much of them as the server's own HTTP does.
type conn struct {
	net.Conn
	reader  *bufio.Reader
	host    string
	request []byte
	body    bytes.Buffer
}

func dial(url string) (*conn, error) {
	host := strings.TrimSuffix(strings.TrimPrefix(url, "http://"), "/")
	c, err := new(net.Dialer).DialContext(context.Background(), "tcp", host)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: c, reader: bufio.NewReaderSize(c, 32<<10), host: host}, nil
}

// do returns the body of a 2xx answer, which is valid until the next call.
// headers is empty or ends in CRLF.
func (c *conn) do(route, headers string, body []byte) ([]byte, error) {
	c.request = append(c.request[:0], route+" HTTP/1.1\r\nHost: "+c.host+"\r\n"+headers...)
	if body != nil {
		c.request = append(c.request, "Content-Type: application/json\r\nContent-Length: "+strconv.Itoa(len(body))+"\r\n"...)
	}
	c.request = append(append(c.request, "\r\n"...), body...)
	if _, err := c.Write(c.request); err != nil {
		return nil, err
	}
	status, length := 0, -1
	for {
		line, err := c.reader.ReadSlice('\n')
		if err != nil {
			return nil, err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			break
		} else if status == 0 && len(line) >= 12 {
			status, _ = strconv.Atoi(string(line[9:12]))
		} else if value, ok := bytes.CutPrefix(line, []byte("Content-Length: ")); ok {
			length, _ = strconv.Atoi(string(value))
		}
	}
	c.body.Reset()
	var err error
	if length >= 0 {
		_, err = io.CopyN(&c.body, c.reader, int64(length))
	} else if _, err = c.body.ReadFrom(httputil.NewChunkedReader(c.reader)); err == nil {
		_, err = c.reader.Discard(2)
	}
	if err == nil && status/100 != 2 {
		err = fmt.Errorf("%s: %d %s", route, status, c.body.Bytes())
	}
	return c.body.Bytes(), err
}

// timings are how long the calls of one run took.
type timings struct {
	each    []time.Duration
	elapsed time.Duration
}

func (t timings) calls() int { return len(t.each) }

func (t timings) perSecond() float64 { return float64(len(t.each)) / t.elapsed.Seconds() }

func (t timings) percentile(p int) time.Duration {
	slices.Sort(t.each)
	return t.each[(len(t.each)-1)*p/100]
}

// until returns a call that sends, and adds the time until its message has arrived.
func (t *timings) until(arrived <-chan time.Time, send func(*conn) error) func(*conn) error {
	return func(c *conn) error {
		start := time.Now()
		if err := send(c); err != nil {
			return err
		}
		select {
		case at := <-arrived:
			t.each = append(t.each, at.Sub(start))
			return nil
		case <-time.After(time.Minute):
			return errors.New("a message never arrived")
		}
	}
}

// load calls call on each of some connections, one call after the other, for a
// time. The first error ends it.
func load(url string, connections int, duration time.Duration, call func(*conn) error) (timings, error) {
	var all timings
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(context.Background())
	start := time.Now()
	for range connections {
		group.Go(func() error {
			c, err := dial(url)
			if err != nil {
				return err
			}
			defer c.Close()
			if err := c.SetDeadline(start.Add(duration + time.Minute)); err != nil {
				return err
			}
			var each []time.Duration
			for began := time.Now(); began.Sub(start) < duration && ctx.Err() == nil; began = time.Now() {
				if err := call(c); err != nil {
					return err
				}
				each = append(each, time.Since(began))
			}
			mu.Lock()
			defer mu.Unlock()
			all.each = append(all.each, each...)
			return nil
		})
	}
	err := group.Wait()
	all.elapsed = time.Since(start)
	return all, err
}
