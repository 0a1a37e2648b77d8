package smtp

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gosmtp "github.com/wneessen/go-mail/smtp"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// maxIdle is how long a connection is trusted. One that a firewall has forgotten
// does not fail, but takes up the whole timeout.
const maxIdle = 30 * time.Second

var queuedAs = regexp.MustCompile(`(?i)queued as ([\w.-]{1,64})`)

// session is one connection, which carries one mail at a time.
type session struct {
	socket net.Conn
	client *gosmtp.Client
	// unwatch keeps the context of the current mail from closing the socket. It
	// reports false if it comes too late.
	unwatch func() bool
	// broken says that the dialogue is in no known state.
	broken    bool
	idleSince time.Time
}

// dial returns a new session in which the server has accepted our address.
func (r *relay) dial(ctx context.Context) (*session, *channel.Verdict) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", r.address)
	if err != nil {
		return nil, new(channel.NetworkVerdict(err, false))
	}
	s := &session{socket: socket}
	s.watch(ctx)
	at := atLogin
	if err = s.greet(r); err == nil {
		at, err = atSender, s.client.Mail("<"+r.from.Address+">")
	}
	if err != nil {
		s.unwatch()
		_ = socket.Close()
		return nil, new(verdictOn(ctx, at, err))
	}
	return s, nil
}

func (s *session) watch(ctx context.Context) {
	s.unwatch = context.AfterFunc(ctx, func() { _ = s.socket.Close() })
}

func (s *session) greet(r *relay) (err error) {
	conn := s.socket
	if r.security == implicitTLS {
		conn = tls.Client(conn, r.tls)
	}
	if s.client, err = gosmtp.NewClient(conn, r.tls.ServerName); err != nil {
		return err
	}
	// Our addresses are ASCII, and a mail marked otherwise cannot pass every server.
	s.client.SkipSMTPUTF8(true)
	if err := s.client.Hello(literal(s.socket.LocalAddr())); err != nil {
		return err
	}
	if r.security == startTLS {
		if offered, _ := s.client.Extension("STARTTLS"); !offered {
			return errNoStartTLS
		}
		if err := s.client.StartTLS(r.tls); err != nil {
			return err
		}
	}
	return s.login(r)
}

// literal is how a client without a public name introduces itself.
func literal(addr net.Addr) string {
	host, _, _ := net.SplitHostPort(addr.String())
	if host, _, _ = strings.Cut(host, "%"); strings.Contains(host, ":") {
		host = "IPv6:" + host
	}
	return "[" + host + "]"
}

// login leaves it to a server that offers none to refuse the mail, if it minds.
func (s *session) login(r *relay) error {
	offered, list := s.client.Extension("AUTH")
	switch mechanisms := strings.Fields(strings.ToUpper(list)); {
	case !offered || r.username == "":
		return nil
	case slices.Contains(mechanisms, "PLAIN"):
		return s.client.Auth(gosmtp.PlainAuth("", r.username, r.password, r.tls.ServerName, r.security == noTLS))
	case slices.Contains(mechanisms, "LOGIN"):
		return s.client.Auth(gosmtp.LoginAuth(r.username, r.password, r.tls.ServerName, r.security == noTLS))
	default:
		return fmt.Errorf("%w, only %s", errNoMechanism, list)
	}
}

// resume begins another mail on a kept session.
func (s *session) resume(ctx context.Context, from string) bool {
	s.watch(ctx)
	return time.Since(s.idleSince) < maxIdle && s.client.Mail("<"+from+">") == nil
}

// deliver completes the mail that dial or resume began.
func (s *session) deliver(ctx context.Context, to string, mail []byte) channel.Verdict {
	_, size := s.client.Extension("SIZE")
	if most, _ := strconv.Atoi(size); most > 0 && len(mail) > most {
		s.broken = s.client.Reset() != nil
		return codes.Verdict(codeTooLarge, fmt.Sprintf("the mail has %d bytes; the server's limit is %d", len(mail), most))
	}
	reply, at, err := s.transfer(ctx, to, mail)
	if err != nil {
		_, refused := refusalIn(err)
		s.broken = !refused || s.client.Reset() != nil
		return verdictOn(ctx, at, err)
	}
	verdict := channel.Verdict{Class: channel.Accepted}
	if match := queuedAs.FindStringSubmatch(reply); match != nil {
		verdict.RequestID = match[1]
	}
	return verdict
}

func (s *session) transfer(ctx context.Context, to string, mail []byte) (reply string, at stage, err error) {
	if err := s.client.Rcpt("<" + to + ">"); err != nil {
		return "", atRecipient, err
	}
	data, err := s.client.Data()
	if err != nil {
		return "", atContent, err
	}
	// All but the closing line goes first, so that only its fate can be in doubt.
	_, err = data.Write(mail)
	if err = cmp.Or(err, s.client.Text.W.Flush(), ctx.Err()); err != nil {
		return "", atContent, err
	}
	err = data.Close()
	if closer, ok := data.(*gosmtp.DataCloser); ok {
		reply = closer.ServerResponse()
	}
	return reply, atEnd, err
}

// end reports whether the session can carry another mail, and closes it if not.
func (s *session) end() bool {
	if s.unwatch() && !s.broken {
		s.idleSince = time.Now()
		return true
	}
	_ = s.socket.Close()
	return false
}

// Close says goodbye, and does not wait for the answer.
func (s *session) Close() {
	s.unwatch()
	if s.socket.SetWriteDeadline(time.Now().Add(time.Second)) == nil {
		_ = s.client.Text.PrintfLine("QUIT") // the server may have left
	}
	_ = s.socket.Close()
}
