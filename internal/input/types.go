package input

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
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

// MaxIDs is the longest list of ids that a request may hold.
const MaxIDs = 100_000

// IDs is a list of ids. Decoding stops one past MaxIDs, for Count to refuse.
type IDs []ID

// UnmarshalJSONFrom reads an array.
func (ids *IDs) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return ReadList(dec, MaxIDs, func() error {
		*ids = append(*ids, "")
		return json.UnmarshalDecode(dec, &(*ids)[len(*ids)-1])
	})
}

// ReadList calls read for each element of an array, up to one more than most, and
// skips the rest: decoded, tiny elements take many times their size.
func ReadList(dec *jsontext.Decoder, most int, read func() error) error {
	if dec.PeekKind() != '[' {
		return json.UnmarshalDecode(dec, new([]ID)) // null, or the right error
	}
	_, err := dec.ReadToken()
	for n := 0; err == nil && dec.PeekKind() != ']'; n++ {
		if n <= most {
			err = read()
		} else {
			err = dec.SkipValue()
		}
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

// Object is a caller's JSON object, kept as compact text so that numbers keep
// every digit and members keep their order. The empty Object means none.
type Object string

// UnmarshalJSONFrom accepts an object, null, or the [] that PHP writes for an
// empty map.
func (o *Object) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch text, err := readCompact(dec); {
	case err != nil:
		return err
	case text == "null", text == "[]", text == "{}":
		*o = ""
	case text[0] == '{':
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

// Check refuses an object that is too large, or nested so deeply that a reader's
// parser might refuse the reply that holds it.
func (o Object) Check(field string, maxBytes int) error {
	const maxDepth = 32
	if err := Text(field, o, maxBytes); err != nil || strings.Count(string(o), "{")+strings.Count(string(o), "[") <= maxDepth {
		return err
	}
	for dec := jsontext.NewDecoder(strings.NewReader(string(o))); dec.StackDepth() <= maxDepth; {
		if _, err := dec.ReadToken(); err != nil || dec.StackDepth() == 0 {
			return err
		}
	}
	return fault.Field(field, "invalid_value", "is nested more than %d levels deep", maxDepth)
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

// Value is any JSON of a caller's, kept as compact text. The empty Value means none.
type Value string

// UnmarshalJSONFrom takes null for none.
func (v *Value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	text, err := readCompact(dec)
	if *v = Value(text); text == "null" {
		*v = ""
	}
	return err
}

// MarshalJSONTo writes the value as it was received.
func (v Value) MarshalJSONTo(enc *jsontext.Encoder) error {
	return enc.WriteValue(jsontext.Value(cmp.Or(v, "null")))
}

func readCompact(dec *jsontext.Decoder) (string, error) {
	value, err := dec.ReadValue()
	if err != nil {
		return "", err
	}
	value = value.Clone()
	err = value.Compact()
	return string(value), err
}
