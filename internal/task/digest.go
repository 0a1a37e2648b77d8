package task

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// An event's target waits in the queue for its window, which one owner has on one
// channel. When that closes, its events become a task of their own, the digest, and
// share the result of that task's targets.

// Digest asks for a notification to be sent together with others.
type Digest struct {
	Key      input.ID       `json:"key,omitzero" doc:"An application's notifications with one key become one message for each recipient and channel"`
	By       string         `json:"by,omitzero" doc:"A path into data, such as order.shop, whose value is part of the key. Those that lack it are a group of their own"`
	Window   input.Duration `json:"window,omitzero" doc:"How long the first waits for others"`
	Template input.ID       `json:"template,omitzero" doc:"Renders the one message from digest.key, digest.count and digest.events. By default the events are listed"`
}

const (
	maxWindow = 7 * 24 * time.Hour
	// A window that holds maxEvents, or maxDigestBytes of them, is followed by another.
	maxEvents      = 1000
	maxDigestBytes = 512 << 10

	// never is the time of a queued target that waits for its window.
	never = store.Time(math.MaxInt64)
)

func (r *Request) checkDigest() error {
	d := r.Digest
	if d == (Digest{}) {
		return nil
	}
	for field, set := range map[string]bool{
		"sensitive": r.Sensitive, "ordering_key": r.OrderingKey != "", "attachments": len(r.Attachments) > 0,
		"routing": r.Routing.Mode != "" && r.Routing.Mode != RouteAll,
	} {
		if set {
			return fault.Field("digest", "invalid_value", "cannot be combined with %s", field)
		}
	}
	if d.Key == "" && d.By == "" {
		return fault.Field("digest.key", "required", "give a key, or by with a path into data, or both")
	}
	return fault.First(input.Key("digest.key", d.Key), input.Key("digest.by", d.By), input.Key("digest.template", d.Template),
		d.Window.Check("digest.window", time.Second, maxWindow))
}

// digestTerms is a Digest as a task keeps it.
type digestTerms struct {
	// Group is the same for the events that belong together. Key is what it is called.
	Group           string         `json:"group"`
	Key             string         `json:"key,omitzero"`
	Window          input.Duration `json:"window"`
	Template        string         `json:"template,omitzero"`
	TemplateVersion int            `json:"template_version,omitzero"`
	RoutingKey      string         `json:"routing_key,omitzero"`
}

func (c *composition) setDigestTerms() (err error) {
	d := c.r.Digest
	if d == (Digest{}) {
		return nil
	}
	value, err := valueAt(c.r.Data, d.By)
	terms := &digestTerms{
		Group: memoryKey(c.t.application, string(d.Key), d.By, value, string(d.Template)), Key: cmp.Or(value, string(d.Key)),
		Window: d.Window, Template: string(d.Template),
	}
	if c.t.message.Digest = terms; err == nil && d.Template != "" {
		if c.digestTemplate, err = c.currentTemplate("digest.template", d.Template); err == nil {
			terms.TemplateVersion = c.digestTemplate.Version
		}
	}
	return err
}

// valueAt returns the string, number or boolean at a dotted path, or "" if there is none.
func valueAt(data input.Object, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	value := jsontext.Value(data)
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]jsontext.Value
		if value.Kind() != '{' || json.Unmarshal(value, &members) != nil {
			return "", nil
		}
		value = members[name]
	}
	text := string(value)
	switch value.Kind() {
	case '{', '[':
		return "", fault.Field("digest.by", "invalid_value", "leads to an object or a list in data; name one value in it")
	case 'n':
		return "", nil
	case '"':
		if err := json.Unmarshal(value, &text); err != nil {
			return "", err
		}
	default: // a number or a boolean as written, or nothing
	}
	return text, input.Text("data."+path, text, input.MaxKey)
}
