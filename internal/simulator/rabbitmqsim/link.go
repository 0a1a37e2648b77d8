package rabbitmqsim

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"slices"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// frame is an AMQP frame: type, channel, size, payload and an end mark.
type frame []byte

const (
	headerSize  = 7
	methodFrame = 1
	endMark     = 0xCE
)

// The methods that the link knows, as class and method numbers.
const (
	connectionStartOK   = 10<<16 | 11
	connectionBlocked   = 10<<16 | 60
	connectionUnblocked = 10<<16 | 61
	channelClose        = 20<<16 | 40
	basicPublish        = 60<<16 | 40
	basicAck            = 60<<16 | 80
)

// read replaces the frame with the next one.
func (f *frame) read(r *bufio.Reader) error {
	header, err := r.Peek(headerSize)
	if err != nil {
		return err
	}
	size := headerSize + int(binary.BigEndian.Uint32(header[3:])) + 1
	*f = slices.Grow((*f)[:0], size)[:size]
	_, err = io.ReadFull(r, *f)
	return err
}

func (f frame) is(method uint32) bool {
	return f[0] == methodFrame && binary.BigEndian.Uint32(f[headerSize:]) == method
}

func newFrame(channel uint16, method uint32, arguments ...byte) frame {
	f := binary.BigEndian.AppendUint16(frame{methodFrame}, channel)
	f = binary.BigEndian.AppendUint32(f, uint32(4+len(arguments))) //nolint:gosec // A few bytes.
	return append(append(binary.BigEndian.AppendUint32(f, method), arguments...), endMark)
}

// reason is a short string: its length, then its text.
const reason = "\x09simulated"

// refusal is the frame that closes a publish's channel with a reply code.
func (f frame) refusal(code uint16) frame {
	arguments := append(binary.BigEndian.AppendUint16(nil, code), reason...)
	return newFrame(binary.BigEndian.Uint16(f[1:]), channelClose, binary.BigEndian.AppendUint32(arguments, basicPublish)...)
}

// Calls is how many messages have been published through the link.
func (s *Simulator) Calls() int { return int(s.sends.Load()) }

// FailNext answers the next n batches by closing their channel with an AMQP reply
// code, such as 403. The broker sees nothing more of those connections.
func (s *Simulator) FailNext(n int, code uint16) {
	s.links.Lock()
	defer s.links.Unlock()
	s.refusals, s.refusal = n, code
}

func (s *Simulator) nextRefusal() (code uint16, due bool) {
	s.links.Lock()
	defer s.links.Unlock()
	if due = s.refusals > 0; due {
		s.refusals--
	}
	return s.refusal, due
}

// Alarm tells the open connections that the broker blocks publishers, or no longer does.
func (s *Simulator) Alarm(on bool) {
	notice := newFrame(0, connectionUnblocked)
	if on {
		notice = newFrame(0, connectionBlocked, []byte(reason)...)
	}
	s.links.Lock()
	defer s.links.Unlock()
	for client := range s.clients {
		_, _ = client.Write(notice) // the client may have left
	}
}

// HangUp ends the connections that are open.
func (s *Simulator) HangUp() {
	s.links.Lock()
	defer s.links.Unlock()
	for client := range s.clients {
		_ = client.Close()
	}
}

// Connections is how many connections are open.
func (s *Simulator) Connections() int {
	s.links.Lock()
	defer s.links.Unlock()
	return len(s.clients)
}

func (s *Simulator) accept() {
	for client, err := s.listener.Accept(); err == nil; client, err = s.listener.Accept() {
		s.links.Lock()
		s.clients[client] = true
		s.links.Unlock()
		go func() {
			s.forward(client)
			s.links.Lock()
			defer s.links.Unlock()
			delete(s.clients, client)
		}()
	}
}

func (s *Simulator) forward(client net.Conn) {
	defer client.Close()
	if s.Fault() == simulator.Unavailable {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	broker, err := new(net.Dialer).DialContext(ctx, "tcp", s.broker.Host)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() {
		s.toClient(ctx, broker, client)
		_ = client.Close()
	}()
	s.toBroker(client, broker)
}

func (s *Simulator) toBroker(client, broker net.Conn) {
	const protocolHeader = 8
	_, err := io.CopyN(broker, client, protocolHeader)
	in, out := bufio.NewReaderSize(client, 64<<10), bufio.NewWriterSize(broker, 64<<10)
	for f := frame(nil); err == nil && f.read(in) == nil; {
		switch {
		case f.is(connectionStartOK) && s.Fault() == simulator.Revoked:
			// The broker itself then refuses the login.
			password, _ := s.broker.User.Password()
			f = bytes.ReplaceAll(f, []byte("\x00"+password), append([]byte{0}, bytes.Repeat([]byte("x"), len(password))...))
		case f.is(basicPublish):
			s.sends.Add(1)
			if code, due := s.nextRefusal(); due {
				_, _ = client.Write(f.refusal(code)) // the client may have left
				_, _ = io.Copy(io.Discard, in)
				return
			}
		}
		if _, err = out.Write(f); err == nil && in.Buffered() == 0 {
			err = out.Flush()
		}
	}
}

func (s *Simulator) toClient(ctx context.Context, broker, client net.Conn) {
	in := bufio.NewReader(broker)
	for f := frame(nil); f.read(in) == nil; {
		if f.is(basicAck) {
			if s.Hold(ctx); s.Fault() == simulator.Garbage {
				f = frame("<html>\xff\xfe please sign in")
			}
		}
		if _, err := client.Write(f); err != nil {
			return
		}
	}
}
