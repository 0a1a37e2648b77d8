// Package gateway sends through a company's own HTTP gateway, on any channel. The
// request, the test for success and the error classes are all settings.
package gateway

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Type is the provider type "http". Its codes are each provider's own, so it is the
// sender that explains them.
var Type = channel.NewType("http", nil, open)

type settings struct {
	channel.HTTPSettings
	requestSettings
	answerSettings
	Channel        channel.Name `json:"channel" required:"true" enum:"sms,email,jpush,im,wechat,mq,webhook"`
	AddressPattern string       `json:"address_pattern,omitempty"`
	Repeatable     string       `json:"repeatable,omitempty"`
}

var addressing = map[channel.Name]channel.Addressing{
	channel.SMS: channel.ByPhone, channel.Email: channel.ByEmail, channel.JPush: channel.ByAccount, channel.IM: channel.ByAccount,
	channel.WeChat: channel.ByBinding, channel.MQ: channel.Unaddressed, channel.Webhook: channel.Unaddressed,
}

// By default an address holds nothing that gateways commonly read as a list, or as everybody.
const (
	phonePattern   = `\+?[0-9]{3,20}`
	addressPattern = `[^@,;|\s][^,;|\s]*`
)

type sender struct {
	*channel.Client
	*answers
	env     channel.Env
	network channel.HTTPSettings
	traits  channel.Traits
	address *regexp.Regexp
	request *request
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	outside := slices.DeleteFunc(channel.Names(), func(n channel.Name) bool { return n == channel.Inbox })
	if err := fault.First(input.Required("channel", s.Channel), input.OneOf("channel", s.Channel, outside...)); err != nil {
		return nil, err
	}
	g := &sender{env: env, network: s.HTTPSettings, traits: channel.Traits{Channel: s.Channel, Addressing: addressing[s.Channel]}}
	var err error
	if g.Client, err = channel.NewClient(env, s.HTTPSettings, ""); err != nil {
		return nil, err
	}
	if g.request, err = newRequest(s); err != nil {
		return nil, err
	}
	if g.answers, err = newAnswers(s.answerSettings, s.secrets()); err != nil {
		return nil, err
	}
	if g.address, err = s.address(); err != nil {
		return nil, err
	}
	if g.traits.Repeatable, err = s.repeatable(g.request); err != nil {
		return nil, err
	}
	return g, nil
}

func (s settings) address() (*regexp.Regexp, error) {
	usual := addressPattern
	if s.Channel == channel.SMS {
		usual = phonePattern
	}
	pattern, err := regexp.Compile(`^(?:` + cmp.Or(s.AddressPattern, usual) + `)$`)
	if err != nil {
		return nil, fault.Field("address_pattern", "invalid_value", "must be a regular expression: %v", err)
	}
	return pattern, nil
}

func (s settings) repeatable(r *request) (time.Duration, error) {
	switch {
	case s.Repeatable == "":
		return 0, nil
	case !r.uses("id") && !r.uses("envelope"):
		return 0, fault.Field("repeatable", "invalid_value", "needs {{id}} in the request, by which the gateway knows a repeat")
	case s.Repeatable == "forever":
		return channel.Forever, nil
	}
	return duration("repeatable", s.Repeatable)
}

func duration(field, text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, fault.Field(field, "invalid_value", "must be a duration above zero, such as 90s or 24h")
	}
	return d, nil
}

func (s *sender) Traits() channel.Traits { return s.traits }

// Check builds the request, so that it asks for only what the placeholders use.
func (s *sender) Check(m *channel.Message) error {
	if s.traits.Channel == channel.Email && len(m.Attachments) > 0 {
		return fault.Field("attachments", "invalid_value", "cannot be sent by %q, an http provider", s.env.Name)
	}
	_, err := s.request.build(s.source(channel.Delivery{Message: m}))
	return err
}

func (s *sender) source(d channel.Delivery) *source {
	return &source{Delivery: d, channel: s.traits.Channel, provider: s.env.Name}
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts := make([]channel.Verdict, len(batch))
	for i, d := range batch {
		verdicts[i] = s.send(ctx, d)
	}
	return verdicts
}

func (s *sender) send(ctx context.Context, d channel.Delivery) channel.Verdict {
	if s.traits.Addressing != channel.Unaddressed && !s.address.MatchString(d.Address) {
		return channel.Common.Verdict(channel.CodeBadAddress, "the address does not match address_pattern")
	}
	c, err := s.request.build(s.source(d))
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error())
	}
	client := s.Client
	// net/http takes such a request for harmless, and silently repeats it if a
	// connection that was used before breaks. On a new connection it never does.
	if c.method == http.MethodGet || c.header["Idempotency-Key"] != nil || c.header["X-Idempotency-Key"] != nil {
		if client, err = channel.NewClient(s.env, s.network, ""); err != nil {
			return channel.Common.Verdict(channel.CodeInternal, err.Error())
		}
		defer func() { _ = client.Close() }() // it cannot fail
	}
	response, failure := client.Do(ctx, c.method, c.url, c.header, c.body)
	if failure != nil {
		return *failure
	}
	return s.judge(response)
}
