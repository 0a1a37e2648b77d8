// Package smtpsim is a real SMTP server, with TLS and a login, that keeps what it is given.
package smtpsim

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// The one account, which may send only as itself.
const (
	Username = "notify@parts.example"
	Password = "hush-mail-password" //nolint:gosec // Of a simulator.
)

// Config describes a server. The zero Config wants STARTTLS, and a login by PLAIN.
type Config struct {
	// TLS is "implicit" or "none", if not STARTTLS.
	TLS string
	// Mechanism is the one way of logging in that is offered; PLAIN and LOGIN work.
	Mechanism string
	// Open lets anybody send, and offers no login.
	Open bool
	// MaxBytes is the largest mail; zero is any.
	MaxBytes int64
}

// Stage is a step of the dialogue.
type Stage int

// The stages.
const (
	Hello     Stage = iota // EHLO
	Sender                 // MAIL
	Recipient              // RCPT
	Content                // the mail itself
)

// HangUp is the code by which FailNext closes the connection without a reply.
const HangUp = 0

// Simulator is a running server.
type Simulator struct {
	simulator.Log

	config   Config
	ca       string
	server   *smtp.Server
	listener net.Listener

	calls, logins, mailsEach atomic.Int64

	mu       sync.Mutex
	failures int
	stage    Stage
	reply    smtp.SMTPError
}

// Start starts a server with the zero Config.
func Start() *Simulator { return StartWith(Config{}) }

// StartWith starts a server. Like httptest, it panics if it cannot listen.
func StartWith(config Config) *Simulator {
	s := &Simulator{config: config, listener: must(new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0"))}
	s.server = smtp.NewServer(smtp.BackendFunc(s.newSession))
	s.server.Domain, s.server.ErrorLog = "mail.parts.example", log.New(io.Discard, "", 0)
	s.server.MaxLineLength, s.server.MaxMessageBytes = 1000, config.MaxBytes
	if s.server.AllowInsecureAuth = config.TLS == "none"; !s.server.AllowInsecureAuth {
		s.server.TLSConfig, s.ca = selfSigned()
	}
	if config.TLS == "implicit" {
		s.listener = tls.NewListener(s.listener, s.server.TLSConfig)
	}
	go func() { _ = s.server.Serve(s.listener) }() // until Close
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func selfSigned() (config *tls.Config, ca string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}},
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

// Type implements simulator.Provider.
func (s *Simulator) Type() string { return "smtp" }

// Settings implements simulator.Provider.
func (s *Simulator) Settings() map[string]any {
	host, port, _ := net.SplitHostPort(s.listener.Addr().String())
	return map[string]any{
		"host": host, "port": must(strconv.Atoi(port)), "tls": s.config.TLS, "ca": s.ca,
		"username": Username, "password": Password, "from": "配件中心 <" + Username + ">",
	}
}

// Address implements simulator.Provider.
func (s *Simulator) Address(i int) string { return "user" + strconv.Itoa(i) + "@shop.example" }

// Stranger is the only address that the server refuses.
func (s *Simulator) Stranger() string { return "nobody@shop.example" }

// Options implements simulator.Provider.
func (s *Simulator) Options(string, string) map[string]any { return map[string]any{} }

// FailNext answers the next n times that a stage is reached with a reply, or with
// HangUp, and takes none of those mails. text may start with an enhanced status code.
func (s *Simulator) FailNext(n int, at Stage, code int, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures, s.stage, s.reply = n, at, *reply(code, text)
}

func (s *Simulator) nextFailure(at Stage) (failure smtp.SMTPError, due bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if due = s.failures > 0 && s.stage == at; due {
		s.failures--
	}
	return s.reply, due
}

// HangUpAfter closes each connection once it has taken n mails and said so; zero is never.
func (s *Simulator) HangUpAfter(n int) { s.mailsEach.Store(int64(n)) }

// Calls is how often a recipient has been named, which a probe never does.
func (s *Simulator) Calls() int { return int(s.calls.Load()) }

// Logins is how many logins have been tried: one for each connection.
func (s *Simulator) Logins() int { return int(s.logins.Load()) }

// Close stops the server, so that connections to it are refused.
func (s *Simulator) Close() {
	s.Set(simulator.Healthy)
	_ = s.server.Close()   // it may be closed already
	_ = s.listener.Close() // Serve may not have begun
}
