// Package input decodes and checks what callers send. Every way in uses it, so
// the same mistake gets the same message everywhere.
package input

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// Decode reads one JSON document into v. Unknown or repeated names and invalid
// UTF-8 are errors, which name the field at fault.
func Decode(data []byte, v any) error {
	// Windows editors start a UTF-8 file with a byte order mark.
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	err := json.Unmarshal(data, v, json.RejectUnknownMembers(true))
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return syntaxFault(e, data)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return valueFault(e)
	}
	return err
}

func syntaxFault(e *jsontext.SyntacticError, data []byte) error {
	f := fault.New(fault.Malformed, "malformed_json", "is not valid JSON at byte %d: %v", e.ByteOffset, e.Err)
	switch {
	case !utf8.Valid(data):
		f = fault.New(fault.Malformed, "invalid_utf8", "is not valid UTF-8; convert the request to UTF-8")
	case errors.Is(e, jsontext.ErrDuplicateName):
		f = fault.New(fault.Malformed, "duplicate_field", "is given twice; keep one")
	}
	f.Field = fieldPath(e.JSONPointer)
	return f
}

func valueFault(e *json.SemanticError) error {
	field := fieldPath(e.JSONPointer)
	if errors.Is(e, json.ErrUnknownName) {
		return fault.Field(field, "unknown_field", "is not a known field; remove it or check its spelling")
	}
	return fault.Field(field, "wrong_type", "must be %s", expected(e.GoType))
}

func expected(t reflect.Type) string {
	switch t {
	case nil:
		return "another kind of value"
	case reflect.TypeFor[ID]():
		return "a string or an integer"
	case reflect.TypeFor[Object]():
		return "an object"
	case reflect.TypeFor[Duration]():
		return `a duration with its unit, such as "30s", "2m" or "7d"`
	case reflect.TypeFor[time.Time]():
		return "an RFC 3339 time with a zone, such as 2027-01-05T09:00:00+08:00"
	}
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

// fieldPath turns /to/recipients/2 into to.recipients[2].
func fieldPath(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		switch {
		case isDigits(token):
			path.WriteString("[" + token + "]")
		case path.Len() > 0:
			path.WriteString("." + token)
		default:
			path.WriteString(token)
		}
	}
	if path.Len() == 0 {
		return "request"
	}
	return Excerpt(path.String())
}

func isDigits(s string) bool {
	return s != "" && strings.Trim(s, "0123456789") == ""
}

// Excerpt shortens a caller's text for use in an error message.
func Excerpt(s string) string {
	const most = 80
	if len(s) > most {
		s = s[:most] + "…"
	}
	return strings.ToValidUTF8(s, "")
}
