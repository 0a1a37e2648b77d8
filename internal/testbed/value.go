package testbed

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Value is decoded JSON, read by paths such as "items.0.title".
type Value struct{ root any }

// Values is a JSON array.
type Values []Value

// Parse decodes JSON. Anything else is a Value that holds nothing.
func Parse(data []byte) (v Value) {
	_ = json.Unmarshal(data, &v.root)
	return v
}

// JSON encodes a value that a test has made.
func JSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// At returns what is at path, or nil.
func (v Value) At(path string) any {
	at := v.root
	for step := range strings.SplitSeq(path, ".") {
		object, _ := at.(Object)
		list, _ := at.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			at = list[i]
		} else {
			at = object[step]
		}
	}
	return at
}

// Text returns the string at path, or "".
func (v Value) Text(path string) string {
	text, _ := v.At(path).(string)
	return text
}

// Number returns the number at path, or -1.
func (v Value) Number(path string) int {
	if n, ok := v.At(path).(float64); ok {
		return int(n)
	}
	return -1
}

// List returns the array at path.
func (v Value) List(path string) (values Values) {
	list, _ := v.At(path).([]any)
	for _, element := range list {
		values = append(values, Value{element})
	}
	return values
}

// Texts returns the string at path in each element.
func (values Values) Texts(path string) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = v.Text(path)
	}
	return texts
}
