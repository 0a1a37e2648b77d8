package template

import (
	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
)

// The limits of one definition.
const (
	maxDefinition  = 512 << 10
	maxDescription = 500 // characters
	maxLocales     = 50
	maxJSONTexts   = 200 // strings with Liquid, in one params, payload or custom
)

// Definition is a template as its author writes it.
type Definition struct {
	Description string `json:"description,omitzero" maxLength:"500" doc:"For those who manage templates; never sent"`
	Variant
	Locales map[string]Variant `json:"locales,omitempty" doc:"Overrides by language tag, such as en or zh-TW"`
}

// Variant is what a template says in one language.
type Variant struct {
	Wording
	Channels map[channel.Name]Override `json:"channels,omitempty" doc:"Overrides by channel"`
}

// Wording is what every level of a template may set. An empty text overrides too.
type Wording struct {
	Title   *string         `json:"title,omitzero" doc:"Liquid"`
	Body    *string         `json:"body,omitzero" doc:"Liquid"`
	Format  inbox.Format    `json:"format,omitzero" doc:"Of the body; text by default"`
	URL     *string         `json:"url,omitzero" doc:"Liquid"`
	Options channel.Options `json:"options,omitzero" doc:"As in a send. The strings in params, payload and custom are Liquid"`
}

// Override is what a template says on one channel. It takes the channel's commonest
// options directly.
type Override struct {
	Wording
	channel.Choice
	ParamOrder []string `json:"param_order,omitempty" doc:"For sms: the names of params, for a provider that takes them by position"`
}

// stored returns the one text that equal definitions share.
func (d *Definition) stored() (string, error) {
	// Reading it back drops the options that are present but empty.
	var again Definition
	text, err := json.Marshal(d)
	if err == nil {
		err = json.Unmarshal(text, &again)
	}
	if err == nil {
		text, err = json.Marshal(&again, json.Deterministic(true))
	}
	if err != nil {
		return "", err
	}
	return string(text), input.Text("request", string(text), maxDefinition)
}
