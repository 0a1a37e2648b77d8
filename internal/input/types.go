package input

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var errWrongType = errors.New("wrong type")

// ID is a caller's own identifier. It arrives as a string or an integer, is
// compared byte for byte, and is returned as a string.
type ID string

// UnmarshalJSONFrom accepts a string, or an integer of any length.
func (id *ID) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch text := token.String(); {
	case token.Kind() == 'n':
		*id = ""
	case token.Kind() == '"', token.Kind() == '0' && isDigits(strings.TrimPrefix(text, "-")):
		*id = ID(text)
	default:
		return errWrongType
	}
	return nil
}

// Object is a caller's JSON object, kept as compact text so that numbers keep
// every digit and members keep their order. The empty Object means none.
type Object string

// UnmarshalJSONFrom accepts an object, null, or the [] that PHP writes for an
// empty map.
func (o *Object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	if err != nil {
		return err
	}
	value = value.Clone()
	if err := value.Compact(); err != nil {
		return err
	}
	switch text := string(value); {
	case text == "null", text == "[]", text == "{}":
		*o = ""
	case value.Kind() == '{':
		*o = Object(text)
	default:
		return errWrongType
	}
	return nil
}

// MarshalJSONTo writes the object as it was received.
func (o Object) MarshalJSONTo(enc *jsontext.Encoder) error {
	if o == "" {
		o = "{}"
	}
	return enc.WriteValue(jsontext.Value(o))
}

// Canonical returns the object with its members sorted and its strings spelled
// one way, for comparing two objects. Numbers are left as written.
func (o Object) Canonical() (Object, error) {
	if o == "" {
		return "", nil
	}
	value := jsontext.Value(o)
	err := value.Format(jsontext.ReorderRawObjects(true))
	return Object(value), err
}
