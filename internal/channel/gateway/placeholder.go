package gateway

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// source is what placeholders draw on while one request is built.
type source struct {
	channel.Delivery
	channel  channel.Name
	provider string
	// err is the first thing that a placeholder found missing or wrong.
	err error
}

func (s *source) note(err error) { s.err = fault.First(s.err, err) }

// A placeholder gives a string, or anything else that can be written as JSON.
type placeholder func(*source) any

var placeholders = map[string]placeholder{
	"id":              func(s *source) any { return s.ID.String() },
	"notification":    func(s *source) any { return s.Message.Notification.String() },
	"address":         func(s *source) any { return s.Address },
	"addresses":       func(s *source) any { return []string{s.Address} },
	"national_phone":  func(s *source) any { return s.nationalPhone() },
	"national_phones": func(s *source) any { return []string{s.nationalPhone()} },
	"recipient":       func(s *source) any { return s.Recipient },
	"station":         func(s *source) any { return s.Station },
	"title":           func(s *source) any { return s.Message.Title },
	"body":            func(s *source) any { return s.Message.PlainBody() },
	"text":            func(s *source) any { return s.Message.Text() },
	"html":            (*source).html,
	"url":             func(s *source) any { return s.Message.URL },
	"topic":           func(s *source) any { return s.Message.Topic },
	"business_key":    func(s *source) any { return s.Message.BusinessKey },
	"data":            func(s *source) any { return s.Message.Data },
	"template":        (*source).template,
	"params":          func(s *source) any { s.params(); return s.Message.Options.Choice(s.channel).Params },
	"param_values":    (*source).paramValues,
	"envelope":        (*source).envelope,
	"routing_key":     func(s *source) any { return s.Message.Options.MQ.RoutingKey },
	"payload":         (*source).payload,
}

// nationalPhone leaves another country's number whole, so that it cannot be taken
// for a Chinese one.
func (s *source) nationalPhone() string { return strings.TrimPrefix(s.Address, "+86") }

func (s *source) html() any {
	return cmp.Or(s.Message.HTML, strings.ReplaceAll(html.EscapeString(s.Message.Body), "\n", "<br>"))
}

func (s *source) template() any {
	template, err := s.Message.Template(s.channel, s.provider)
	s.note(err)
	return template
}

func (s *source) params() []channel.Param {
	params, err := s.Message.Params(s.channel)
	s.note(err)
	return params
}

func (s *source) param(params []channel.Param, name string) string {
	i := slices.IndexFunc(params, func(p channel.Param) bool { return p.Name == name })
	if i < 0 {
		s.note(input.Required("options."+string(s.channel)+".params."+input.Excerpt(name), ""))
		return ""
	}
	return params[i].Value
}

func (s *source) paramValues() any {
	params := s.params()
	var order []string
	if s.channel == channel.SMS {
		order = s.Message.Options.SMS.ParamOrder
	}
	for _, p := range params {
		if len(order) > 0 && !slices.Contains(order, p.Name) {
			s.note(fault.Field("options.sms.param_order", "invalid_value", "must name every one of params; it lacks %q", input.Excerpt(p.Name)))
		}
	}
	values, err := channel.Positional(params, order)
	s.note(err)
	return values
}

func (s *source) envelope() any {
	envelope, err := s.Envelope()
	s.note(err)
	return jsontext.Value(envelope)
}

func (s *source) payload() any {
	if payload := s.Message.Options.MQ.Payload; payload != "" {
		return payload
	}
	return s.envelope()
}
