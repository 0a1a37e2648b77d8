// Package liquid runs one Liquid text, strictly and within fixed limits.
//
// osteele/liquid parses the tags and supplies the plain text filters. Expressions
// are evaluated here, because the library compiles them to closures that cannot
// name a missing variable, keep a decimal's digits or be charged for their work.
package liquid

import (
	"fmt"
	"time"
)

// Program is a compiled text. It is safe for concurrent use.
type Program struct {
	body     []node
	slots    int
	personal bool
}

// Personal reports whether the result may depend on the recipient.
func (p *Program) Personal() bool { return p.personal }

// Error says why a text cannot be compiled or rendered. It quotes no value.
type Error struct {
	Line    int
	Message string
	// Missing is the path of the variable, such as data.order.no, if that is the cause.
	Missing string
	// Limit says that the work, the memory or the size of a text ran out.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Scope is what a program can see.
type Scope struct {
	Data *Object
	// Recipient is nil for a stand-in, of whom nothing is known.
	Recipient Recipient
	// Now is what the date "now" means, in the zone for instants that bring none.
	Now time.Time
}

// Recipient is asked only if a program needs it.
type Recipient interface {
	Fields() *Object
	// Zone is nil if the recipient has none.
	Zone() *time.Location
}

// Result is a rendered text.
type Result struct {
	Text string
	// Personal says that the recipient was looked at. Otherwise everybody gets this result.
	Personal bool
	Err      *Error
}

// Renderer keeps its buffers from one text to the next. It is for one goroutine.
type Renderer struct {
	Scope
	// Used is what the texts of one message have taken so far.
	Used Usage

	to       Destination
	out      buffer
	vars     []any // by slot; nil until assigned
	cycles   map[string]int
	line     int
	personal bool
	// guesses counts the times that a stand-in has influenced the output.
	guesses int
	// err is the first failure. Whatever is computed after it is thrown away.
	err *Error
}

// Render runs a program, and escapes the values in its output for a destination.
func (r *Renderer) Render(p *Program, to Destination) (result Result) {
	defer func() {
		// No template may take the node, or its neighbours' transaction, down.
		if recover() != nil {
			result = Result{Personal: r.personal, Err: &Error{Line: r.line, Message: "cannot be rendered, through a fault of the server"}}
		}
	}()
	r.to, r.line, r.personal, r.err = to, 1, false, nil
	r.vars = append(r.vars[:0], make([]any, p.slots)...)
	r.out.cut(0)
	clear(r.cycles)
	r.run(p.body)
	if r.err == nil {
		result.Text = r.escaped()
	}
	result.Personal, result.Err = r.personal, r.err
	return result
}

func (r *Renderer) fail(format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Line: r.line, Message: fmt.Sprintf(format, args...)}
	}
}

// need fails if v is missing, and reports whether rendering goes on.
func (r *Renderer) need(v any) bool {
	if m, ok := v.(missing); ok && r.err == nil {
		r.err = &Error{Line: r.line, Message: "is missing", Missing: m.at.String()}
	}
	return r.err == nil
}
