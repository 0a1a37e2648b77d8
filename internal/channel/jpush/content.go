package jpush

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	day = 86400 // seconds

	// In bytes.
	maxAlias   = 40
	maxAndroid = 4000
	maxIOS     = 2000
)

var platforms = []string{"android", "ios"}

func validAlias(alias string) bool {
	return alias != "" && len(alias) <= maxAlias && !strings.ContainsFunc(alias, func(r rune) bool {
		allowed := '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' ||
			strings.ContainsRune("_@!#$&*+=.|￥", r) || unicode.Is(unicode.Han, r)
		return !allowed
	})
}

func (s *sender) Check(m *channel.Message) error {
	options := m.Options.JPush
	for i, platform := range options.Platforms {
		field := "options.jpush.platforms[" + strconv.Itoa(i) + "]"
		if err := fault.First(input.Required(field, platform), input.OneOf(field, platform, platforms...)); err != nil {
			return err
		}
	}
	if options.TimeToLive != nil {
		if err := input.Range("options.jpush.time_to_live", *options.TimeToLive, 0, s.maxTimeToLive); err != nil {
			return err
		}
	}
	_, err := content(m)
	return fault.First(input.Key("options.jpush.sound", options.Sound), err)
}

// content returns the members that all pushes of a message share, without braces.
func content(m *channel.Message) ([]byte, error) {
	// An empty alert shows nothing, so a title alone takes its place.
	title, alert := m.Title, m.PlainBody()
	if strings.TrimSpace(alert) == "" {
		title, alert = "", title
	}
	if strings.TrimSpace(alert) == "" {
		return nil, fault.Field("body", "required", "or a title is required for a push")
	}
	extras, err := extrasOf(m)
	if err != nil {
		return nil, err
	}
	type object = map[string]any
	android, iosAlert := object{"alert": alert}, object{"body": alert}
	ios := object{"alert": iosAlert, "sound": cmp.Or(m.Options.JPush.Sound, "default"), "badge": "+1"}
	if title != "" {
		android["title"], iosAlert["title"] = title, title
	}
	if len(extras) > 0 {
		android["extras"], ios["extras"] = extras, extras
	}

	var chosen []string
	notification := map[string]jsontext.Value{}
	for _, p := range []struct {
		name  string
		value object
		most  int
	}{{"android", android, maxAndroid}, {"ios", ios, maxIOS}} {
		if wanted := m.Options.JPush.Platforms; len(wanted) > 0 && !slices.Contains(wanted, p.name) {
			continue
		}
		if p.name == "ios" && extras["aps"] != nil {
			return nil, fault.Field("data.aps", "invalid_value", "is a name that iOS keeps for itself in a push; choose another")
		}
		encoded, err := json.Marshal(p.value, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		if len(encoded) > p.most {
			return nil, fault.Field(longestField(m), "too_long",
				"makes a push of %d bytes for %s, counting title, body, url and data as JSON; the limit is %d", len(encoded), p.name, p.most)
		}
		chosen, notification[p.name] = append(chosen, p.name), encoded
	}
	encoded, err := json.Marshal(object{"platform": chosen, "notification": notification}, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return encoded[1 : len(encoded)-1], nil
}

func extrasOf(m *channel.Message) (extras map[string]jsontext.Value, err error) {
	if err = json.Unmarshal([]byte(cmp.Or(m.Data, "{}")), &extras); err == nil && m.URL != "" {
		extras["url"], err = json.Marshal(m.URL)
	}
	return extras, err
}

func longestField(m *channel.Message) string {
	switch max(len(m.PlainBody()), len(m.Data), len(m.Title), len(m.URL)) {
	case len(m.PlainBody()):
		return "body"
	case len(m.Data):
		return "data"
	case len(m.Title):
		return "title"
	default:
		return "url"
	}
}

// timeToLive is in seconds. It does not read the clock, so a repeat has the same.
func (s *sender) timeToLive(d *channel.Delivery) int {
	seconds := s.maxTimeToLive
	if chosen := d.Message.Options.JPush.TimeToLive; chosen != nil {
		seconds = *chosen
	} else if d.Expires.IsZero() {
		seconds = min(seconds, day)
	}
	if !d.Expires.IsZero() {
		seconds = min(seconds, int(max(0, d.Expires.Unix()-d.Since.Unix())))
	}
	return seconds
}
