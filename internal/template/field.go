package template

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/template/liquid"
)

// field is a part of a message that holds Liquid: one text, or JSON with texts in it.
type field struct {
	texts []text
	// between is the JSON before each text and after the last. It is nil for one text.
	between []string
}

// text is one Liquid source, and where the definition has it.
type text struct {
	path    string
	program *liquid.Program
}

func compileText(path, source string) (text, error) {
	if err := input.Text(path, source, liquid.MaxText); err != nil {
		return text{}, err
	}
	program, err := liquid.Compile(source)
	if err != nil {
		return text{}, fault.Field(path, "invalid_template", "%v", err)
	}
	return text{path, program}, nil
}

func compileField(path, source string) (*field, error) {
	t, err := compileText(path, source)
	return &field{texts: []text{t}}, err
}

// compileJSON compiles each string value by itself, so that no value can alter the
// structure. Names, numbers and order stay as written.
func compileJSON(path, source string) (*field, error) {
	if err := input.Object(source).Check(path, liquid.MaxText); err != nil {
		return nil, err
	}
	f, copied := new(field), 0
	for dec := jsontext.NewDecoder(strings.NewReader(source)); ; {
		before := int(dec.InputOffset())
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			f.between = append(f.between, source[copied:])
			return f, nil
		} else if err != nil {
			return nil, err
		}
		container, read := dec.StackIndex(dec.StackDepth())
		if token.Kind() != '"' || (container == '{' && read%2 == 1) {
			continue
		}
		if value := token.String(); strings.Contains(value, "{{") || strings.Contains(value, "{%") {
			if len(f.texts) == maxJSONTexts {
				return nil, fault.Field(path, "too_many", "has Liquid in more than %d strings", maxJSONTexts)
			}
			t, err := compileText(path+pathOf(dec), value)
			if err != nil {
				return nil, err
			}
			f.texts, f.between = append(f.texts, t), append(f.between, source[copied:before+strings.IndexByte(source[before:], '"')])
			copied = int(dec.InputOffset())
		}
	}
}

// pathOf is where the last value that dec read lies, such as .lines[2].name.
func pathOf(dec *jsontext.Decoder) (path string) {
	depth := 0
	for name := range dec.StackPointer().Tokens() {
		depth++
		if container, read := dec.StackIndex(depth); container == '[' {
			path += "[" + strconv.FormatInt(read-1, 10) + "]"
		} else {
			path += "." + input.Excerpt(name)
		}
	}
	return path
}

func (f *field) personal() bool {
	for _, t := range f.texts {
		if t.program.Personal {
			return true
		}
	}
	return false
}

// render also reports whether the recipient was looked at.
func (f *field) render(r *liquid.Renderer, to liquid.Destination) (_ string, personal bool, _ error) {
	var document []byte
	for i, t := range f.texts {
		result := r.Render(t.program, to)
		if personal = personal || result.Personal; result.Err != nil {
			return "", personal, t.failure(result.Err)
		}
		if f.between == nil {
			return result.Text, personal, nil
		}
		document, _ = jsontext.AppendQuote(append(document, f.between[i]...), result.Text) // it is valid UTF-8
		if len(document) > liquid.MaxText {
			return "", personal, fault.Field("template", RenderFailed, "%s makes JSON of more than %d bytes", t.path, liquid.MaxText)
		}
	}
	if document == nil {
		return f.between[0], false, nil
	}
	return string(append(document, f.between[len(f.texts)]...)), personal, nil
}

func (t text) failure(e *liquid.Error) error {
	if e.Missing != "" {
		return fault.Field(e.Missing, MissingVariable, "is missing or null, and the template needs it (%s, line %d)", t.path, e.Line)
	}
	return fault.Field("template", RenderFailed, "%s, %v", t.path, e)
}
