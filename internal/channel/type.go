package channel

import (
	"cmp"
	"net/url"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Env is what an adapter is given besides its own settings.
type Env struct {
	// Name is the provider's, by which requests name its templates.
	Name string
	// Concurrency is the most Sends at once.
	Concurrency int
	Files       Files
}

// Type is a kind of provider.
type Type struct {
	Name string
	// Channel and Addressing are those of its senders. Without a Channel, the settings decide both.
	Channel    Name
	Addressing Addressing
	Codes      Codes
	Settings   []Setting

	blank func() any
	open  func(Env, any) (Sender, error)
}

// Opened is a provider whose settings have been read.
type Opened struct {
	Sender Sender
	// Public is the settings without their secrets, which are in Secrets. Hidden names
	// the settings that those were taken from.
	Public  input.Object
	Secrets []string
	Hidden  []string
}

// NewType describes a type whose settings decode into S. open checks them and
// does no I/O; its faults name fields without the "settings." before them.
func NewType[S any](name string, codes Codes, open func(Env, S) (Sender, error)) Type {
	return Type{
		Name: name, Codes: codes, Settings: describe(reflect.TypeFor[S]()),
		blank: func() any { return new(S) },
		open:  func(env Env, settings any) (Sender, error) { return open(env, *settings.(*S)) },
	}
}

// On says where a type sends, before any provider of it exists.
func (t Type) On(channel Name, addressing Addressing) Type {
	t.Channel, t.Addressing = channel, addressing
	return t
}

func (t Type) decode(settings input.Object) (any, error) {
	decoded := t.blank()
	return decoded, fault.Within("settings", input.Decode([]byte(cmp.Or(settings, "{}")), decoded))
}

// Open returns a sender for settings, or a fault that names the setting to mend.
func (t Type) Open(env Env, settings input.Object) (o Opened, err error) {
	decoded, err := t.decode(settings)
	if err != nil {
		return o, err
	}
	public, err := json.Marshal(decoded, json.Deterministic(true), json.WithMarshalers(o.hiding()))
	if err != nil {
		return o, err
	}
	r, err := newReading(decoded)
	if err != nil {
		return o, err
	}
	o.Public, o.Hidden = input.Object(public), t.hidden(r)
	o.Sender, err = t.open(env, decoded)
	return o, fault.Within("settings", err)
}

// Explain returns what a code means, if that is known.
func (t Type) Explain(code string) (Cause, bool) {
	if cause, known := t.Codes[code]; known {
		return cause, true
	}
	cause, known := Common[code]
	return cause, known
}

// Secret is a setting that is never shown. Its field must be tagged omitempty.
type Secret string

// URL is a setting that is shown without its user, password and query.
type URL string

// hiding writes settings without their secrets, and gathers those.
func (o *Opened) hiding() *json.Marshalers {
	return json.JoinMarshalers(
		json.MarshalToFunc(func(enc *jsontext.Encoder, s Secret) error {
			o.Secrets = append(o.Secrets, string(s))
			return enc.WriteToken(jsontext.String(""))
		}),
		json.MarshalToFunc(func(enc *jsontext.Encoder, s URL) error {
			u, err := url.Parse(string(s))
			if err != nil {
				u = new(url.URL)
			}
			password, _ := u.User.Password()
			o.Secrets = append(o.Secrets, password, u.RawQuery)
			for _, values := range u.Query() {
				o.Secrets = append(o.Secrets, values...)
			}
			u.User, u.RawQuery, u.Fragment = nil, "", ""
			return enc.WriteToken(jsontext.String(u.String()))
		}),
	)
}

// ChinaTime is the zone of the times that Chinese providers give without one, and
// of their days.
var ChinaTime = time.FixedZone("UTC+8", 8*3600)
