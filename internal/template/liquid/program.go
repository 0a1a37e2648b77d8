// Package liquid runs one Liquid text on osteele/liquid, strictly and within fixed limits.
//
// The library parses and evaluates expressions, runs the tags and supplies most filters.
// It has no hooks for naming what is missing or counting work, so Compile rewrites a
// source until every operand, filter and output passes through this package.
package liquid

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/osteele/liquid/render"

	"github.com/notifyhub/notifyhub/internal/input"
)

// Work is counted and not timed, so that a template succeeds or fails alike on every
// node. Whatever allocates is charged by the byte, so this bounds memory too.
const (
	MaxWork  = 75_000_000 // of one message, in about nanoseconds
	MaxText  = 256 << 10  // bytes of one output, and of any text on the way to it
	stepWork = 250        // a tag, an operand, a turn of a loop
	byteWork = 10
)

// Program is a compiled text. It is safe for concurrent use.
type Program struct {
	// Personal says that the result may depend on the recipient.
	Personal bool

	root     render.Node
	operands []operand
}

// Error says why a text cannot be compiled or rendered. It quotes no value.
type Error struct {
	Line    int
	Message string
	// Missing is the path of the variable, such as data.order.no, if that is the cause.
	Missing string
	// Limit says that the work or the size of a text ran out.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Recipient is asked only if a program needs it.
type Recipient interface {
	// Fields holds strings, maps like itself, and objects as json.RawMessage, which are read when used.
	Fields() map[string]any
	// Zone is nil if the recipient has none.
	Zone() *time.Location
}

// ParseObject reads JSON, and keeps the digits of its numbers.
func ParseObject(source input.Object) (members map[string]any, err error) {
	if source != "" {
		dec := json.NewDecoder(strings.NewReader(string(source)))
		dec.UseNumber()
		err = dec.Decode(&members)
	}
	return members, err
}

// Result is a rendered text.
type Result struct {
	Text string
	// Personal says that the recipient was looked at. Otherwise everybody gets this result.
	Personal bool
	Err      *Error
}

// Renderer holds what programs can see. It is for one goroutine.
type Renderer struct {
	Data map[string]any
	// Recipient is nil for a stand-in, of whom nothing is known.
	Recipient Recipient
	// Now is what the date "now" means, in the zone for instants that bring none.
	Now time.Time
	// Work is what the texts of one message have taken so far.
	Work int

	program  *Program
	to       Destination
	bindings map[string]any
	line     int
	personal bool
	// doubt says that a stand-in led here, so a real recipient may never come this way.
	doubt bool
}

// Render runs a program, and escapes the values in its output for a destination.
func (r *Renderer) Render(p *Program, to Destination) (result Result) {
	r.program, r.to, r.line, r.personal, r.doubt = p, to, 1, false, false
	result.Err = attempt(&r.line, "cannot be rendered", func() {
		var out strings.Builder
		if err := render.Render(p.root, &out, map[string]any{"_": &value{r: r, v: p}}, config); err != nil {
			panic(err)
		}
		result.Text = r.escaped(markup(out.String()))
		if r.personal && r.Recipient == nil && to != URL && strings.TrimSpace(result.Text) == "" {
			result.Text = placeholder // a real recipient may well get text
		}
	})
	result.Personal = r.personal
	return result
}

// attempt returns the failure of f. Failures are panics, as nothing else leaves the library's
// expressions. The library's own get the given message, because theirs quote values.
func attempt(line *int, message string, f func()) (err *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			e, ours := cause.(Error)
			if !ours {
				e.Message = message
			}
			e.Line, err = *line, &e
		}
	}()
	f()
	return nil
}

func check(ok bool, message string) {
	if !ok {
		panic(Error{Message: message})
	}
}

// try runs f, and reports whether it failed in a way that is excused by then.
func (r *Renderer) try(message string, excused *bool, f func()) (failed bool) {
	err := attempt(&r.line, message, f)
	if err != nil && (err.Limit || !*excused) {
		panic(*err)
	} else if err != nil {
		r.spend(40 * stepWork)
	}
	return err != nil
}

// spend is called before the work is done.
func (r *Renderer) spend(work int) {
	if r.Work += min(work, MaxWork+1); r.Work > MaxWork {
		panic(Error{Message: "takes too much work; shorten its loops or its data", Limit: true})
	}
}

func fits(bytes int) {
	if bytes > MaxText {
		panic(Error{Message: fmt.Sprintf("makes a text of more than %d bytes", MaxText), Limit: true})
	}
}
