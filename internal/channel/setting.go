package channel

import (
	"reflect"
	"strings"

	"github.com/notifyhub/notifyhub/internal/input"
)

// Setting describes one of a type's settings, so that a form can be made for it. It is
// read from the field's Go type, and from its tags required, enum and destination.
type Setting struct {
	Name        string   `json:"name"`
	Kind        string   `json:"kind" enum:"text,url,secret,integer,boolean,texts,secrets,json" doc:"texts and secrets are objects of those, by name"`
	Required    bool     `json:"required"`
	Choices     []string `json:"choices,omitempty"`
	Destination bool     `json:"destination" doc:"It decides where secrets go, so none can be kept when it changes"`
}

const (
	kindURL     = "url"
	kindSecret  = "secret"
	kindSecrets = "secrets"
)

func describe(settings reflect.Type) (described []Setting) {
	for _, field := range reflect.VisibleFields(settings) {
		if field.Anonymous || !field.IsExported() {
			continue
		}
		s := Setting{Kind: kindOf(field.Type), Required: field.Tag.Get("required") == "true"}
		s.Name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
		s.Destination = s.Kind == kindURL || field.Tag.Get("destination") == "true"
		if choices := field.Tag.Get("enum"); choices != "" {
			s.Choices = strings.Split(choices, ",")
		}
		described = append(described, s)
	}
	return described
}

func kindOf(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[URL]():
		return kindURL
	case reflect.TypeFor[Secret]():
		return kindSecret
	case reflect.TypeFor[map[string]Secret]():
		return kindSecrets
	case reflect.TypeFor[map[string]string]():
		return "texts"
	case reflect.TypeFor[int]():
		return "integer"
	case reflect.TypeFor[bool](), reflect.TypeFor[*bool]():
		return "boolean"
	}
	if t.Kind() == reflect.String && t != reflect.TypeFor[input.Value]() && t != reflect.TypeFor[input.Object]() {
		return "text"
	}
	return "json"
}
