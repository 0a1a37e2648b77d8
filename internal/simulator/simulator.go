// Package simulator stands in for the outside providers, on loopback. Each
// sub-package checks credentials, signatures and limits as its provider's
// documents say that the real one does. They share no code with the adapters.
package simulator

import (
	"context"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
)

// Fault is a way in which a provider misbehaves, until it is set to Healthy.
type Fault string

// The faults. Those that strike after the provider has taken the message say so.
const (
	Healthy     Fault = ""
	Throttle    Fault = "throttle"     // sends get the provider's answer to too many calls
	Revoked     Fault = "revoked"      // every call gets its answer to wrong credentials, quoting all that it was sent of them
	NoBalance   Fault = "no balance"   // sends get its answer to an empty account, or to a spent quota
	Unavailable Fault = "unavailable"  // every call gets a gateway's 503, and nothing is taken
	Stall       Fault = "stall"        // a send is taken, and not answered until the fault ends
	Garbage     Fault = "garbage"      // a send is taken, and answered with something that is not the protocol
	EmptyAnswer Fault = "empty answer" // a send is taken, and answered 200 {}
)

// Message is one message that a provider has taken for one address. A repeat that
// the real provider would drop is not among them.
type Message struct {
	Address string
	// Text is what the person would read; for a template, its values joined by "|".
	Text string
	// ID is the provider's name for the message, or ours where it is given one.
	ID string
	// Raw is the request, or the part of it that is this message.
	Raw string
}

// Provider is a running simulator, or a real server dressed as one.
type Provider interface {
	// Type and Settings configure a provider that reaches it.
	Type() string
	Settings() map[string]any
	// Address returns the i-th of any number of addresses that it knows, and
	// Stranger a well-formed one that it refuses for good. Both are "" if it has none.
	Address(i int) string
	Stranger() string
	// Options returns the "options" of a request that makes a provider of that name send text.
	Options(name, text string) map[string]any
	// Set starts a fault, and reports false if this provider has no such fault.
	Set(Fault) bool
	Messages() []Message
	Close()
}

// Expirer is a Provider that issues tokens, and can end them early.
type Expirer interface {
	ExpireTokens()
	// TokenCalls is how often a token was asked for.
	TokenCalls() int
}

// Log is the state that every simulator has. Its zero value is ready.
type Log struct {
	mu       sync.Mutex
	fault    Fault
	changed  chan struct{}
	messages []Message
	serial   int
}

// Set starts a fault, and ends any stall.
func (l *Log) Set(f Fault) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed != nil {
		close(l.changed)
	}
	l.fault, l.changed = f, make(chan struct{})
	return true
}

// Fault returns the current fault.
func (l *Log) Fault() Fault {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fault
}

// Hold returns once the fault is not Stall, or ctx has ended.
func (l *Log) Hold(ctx context.Context) {
	l.mu.Lock()
	fault, changed := l.fault, l.changed
	l.mu.Unlock()
	if fault == Stall {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Take records messages.
func (l *Log) Take(messages ...Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.messages = append(l.messages, messages...)
}

// Messages returns what has been taken, in order.
func (l *Log) Messages() []Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.messages)
}

// Drain returns what Messages would, and forgets it.
func (l *Log) Drain() (messages []Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	messages, l.messages = l.messages, nil
	return messages
}

// Serial returns a new id of 19 digits, which a float64 cannot hold.
func (l *Log) Serial() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serial++
	return strconv.Itoa(3_900_000_000_000_000_000 + l.serial)
}

// Server is the base of a simulator that speaks HTTP.
type Server struct {
	Log
	URL string

	server *httptest.Server
}

// Start serves handler. It plays Unavailable itself.
func (s *Server) Start(handler http.Handler) {
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Fault() == Unavailable {
			http.Error(w, "<html>503 Service Temporarily Unavailable</html>", http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	s.URL = s.server.URL
}

// Sending wraps the handler of a call that sends. It plays Stall, Garbage and
// EmptyAnswer, each after handler has done its work.
func (s *Server) Sending(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch s.Fault() {
		case Stall:
			answer := httptest.NewRecorder()
			handler(answer, r)
			s.Hold(r.Context())
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w) // the caller may have left
		case Garbage:
			handler(httptest.NewRecorder(), r)
			_, _ = w.Write([]byte("<html>\xff\xfe please sign in"))
		case EmptyAnswer:
			handler(httptest.NewRecorder(), r)
			_, _ = w.Write([]byte("{}"))
		default:
			handler(w, r)
		}
	}
}

// Close stops the server, so that connections to it are refused.
func (s *Server) Close() {
	s.Set(Healthy)
	s.server.Close()
}
