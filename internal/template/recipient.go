package template

import (
	"time"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/template/liquid"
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
	fields *liquid.Object
}

// Fields implements liquid.Recipient.
func (r *reader) Fields() *liquid.Object {
	if r.fields != nil {
		return r.fields
	}
	who, o := r.who, liquid.NewObject("recipient")
	o.AddText("id", who.ID)
	o.AddText("name", who.Name)
	o.AddText("phone", who.Phone)
	o.AddText("email", who.Email)
	o.AddText("locale", who.Locale)
	o.AddText("timezone", who.Timezone)
	o.AddText("role", who.Role)
	addAttributes(o, who.Attributes)
	if who.Station != nil {
		station := o.AddObject("station", "")
		station.AddText("id", who.Station.ID)
		station.AddText("name", who.Station.Name)
		addAttributes(station, who.Station.Attributes)
	}
	r.fields = o
	return o
}

func addAttributes(o *liquid.Object, attributes input.Object) {
	if attributes != "" {
		o.AddObject("attributes", attributes)
	}
}

// Zone implements liquid.Recipient.
func (r *reader) Zone() *time.Location {
	if r.who.Timezone == "" {
		return nil
	}
	zone, _ := input.Zone("timezone", r.who.Timezone) // the directory has checked it
	return zone
}
