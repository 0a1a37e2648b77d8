package template

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/notifyhub/notifyhub/internal/input"
)

// Recipient is the variable recipient. An empty field counts as missing.
type Recipient struct {
	ID, Name, Phone, Email, Locale, Timezone, Role string

	Attributes input.Object
	Station    *Station
}

// Station is the variable recipient.station.
type Station struct {
	ID, Name   string
	Attributes input.Object
}

// reader shows a recipient to Liquid, and does no work for a text that does not look.
type reader struct {
	who    *Recipient
	fields map[string]any
}

// Fields implements liquid.Recipient.
func (r *reader) Fields() map[string]any {
	if who := r.who; r.fields == nil {
		r.fields = filled(map[string]any{
			"id": who.ID, "name": who.Name, "phone": who.Phone, "email": who.Email,
			"locale": who.Locale, "timezone": who.Timezone, "role": who.Role,
		}, who.Attributes)
		if s := who.Station; s != nil {
			r.fields["station"] = filled(map[string]any{"id": s.ID, "name": s.Name}, s.Attributes)
		}
	}
	return r.fields
}

// filled leaves out what is empty, so that it is missing.
func filled(fields map[string]any, attributes input.Object) map[string]any {
	maps.DeleteFunc(fields, func(_ string, v any) bool { return v == "" })
	if attributes != "" {
		fields["attributes"] = json.RawMessage(attributes)
	}
	return fields
}

// Zone implements liquid.Recipient.
func (r *reader) Zone() *time.Location {
	if r.who.Timezone == "" {
		return nil
	}
	zone, _ := input.Zone("timezone", r.who.Timezone) // the directory has checked it
	return zone
}
