// Package fault is the vocabulary of errors that a caller may be shown. It
// knows nothing of HTTP: each way in maps a Kind to its own signal, and treats
// any other error as internal.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind says what a caller can do about an error.
type Kind int

// The kinds of fault.
const (
	Invalid         Kind = iota // well formed, but a value is wrong
	Malformed                   // cannot be parsed
	TooLarge                    // past a size limit
	Unauthenticated             // no usable credential
	Forbidden                   // the credential does not allow this
	NotFound                    // absent, or somebody else's
	Conflict                    // at odds with what is stored
	RateLimited                 // this caller should slow down
	Unavailable                 // nothing is wrong with the request; retry it
)

// Error is a fault with a stable code and a message that says what to fix.
type Error struct {
	Kind    Kind
	Code    string
	Field   string // path of the value at fault, such as "to.recipients[2]"
	Message string
	// RetryAfter is how long to wait before retrying, where a retry can help.
	RetryAfter time.Duration
	// Cause is for the log. It is never shown to the caller.
	Cause error
}

func (e *Error) Error() string {
	text := e.Public()
	if e.Cause != nil {
		text += ": " + e.Cause.Error()
	}
	return text
}

// Public is the text that a caller may see.
func (e *Error) Public() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// New returns a fault that concerns no single field.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Field returns an Invalid fault about one field.
func Field(field, code, format string, args ...any) *Error {
	return &Error{Kind: Invalid, Code: code, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Missing returns the fault for a thing that does not exist. Another's thing
// gets the same answer, so that its existence stays hidden.
func Missing(thing string) *Error {
	return New(NotFound, "not_found", "no such %s", thing)
}

// Overloaded returns the fault for work that was refused to keep memory bounded.
func Overloaded() *Error {
	return &Error{Kind: Unavailable, Code: "overloaded", Message: "the server is busy; retry shortly", RetryAfter: time.Second}
}

// Within returns err, with the field of a fault placed inside the field parent.
func Within(parent string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && e.Field != "" {
		inner := *e
		inner.Field = parent + "." + e.Field
		return &inner
	}
	return err
}

// Is reports whether err is a fault of the given kind.
func Is(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

// First returns the first error that is not nil, so that checks read as a list.
func First(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
