// Package webhook posts messages to a program, signed as Standard Webhooks specifies.
package webhook

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Type is the provider type "webhook". A receiver has no codes but its statuses.
var Type = channel.NewType("webhook", nil, open).On(channel.Webhook, channel.Unaddressed)

// minKey is the shortest signing key, in bytes, that cannot be found by trying.
const minKey = 16

type settings struct {
	channel.HTTPSettings
	URL    channel.URL    `json:"url" required:"true"`
	Secret channel.Secret `json:"secret,omitempty" required:"true"`
}

type sender struct {
	*channel.Client
	url    string
	signer *standardwebhooks.Webhook
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	client, err := channel.NewClient(env, s.HTTPSettings, "")
	if err != nil {
		return nil, err
	}
	endpoint, err := Endpoint(s.BaseURL, s.URL)
	if err != nil {
		return nil, err
	}
	signer, err := newSigner(s.Secret)
	if err != nil {
		return nil, err
	}
	return &sender{client, endpoint.String(), signer}, nil
}

// Endpoint reads the setting url, which is a whole URL or a path under base_url.
func Endpoint(base, address channel.URL) (*url.URL, error) {
	if err := input.Required("url", address); err != nil {
		return nil, err
	}
	if base != "" && !strings.Contains(strings.Split(string(address), "?")[0], "://") {
		if strings.ContainsAny(string(base), "?#") {
			return nil, fault.Field("base_url", "invalid_value", "must end with its path; put the query in url")
		}
		address = channel.URL(strings.TrimRight(string(base), "/") + "/" + strings.TrimLeft(string(address), "/"))
	}
	return address.Parse("url", "http", "https")
}

func newSigner(secret channel.Secret) (*standardwebhooks.Webhook, error) {
	if err := input.Required("secret", secret); err != nil {
		return nil, err
	}
	encoded, prefixed := strings.CutPrefix(string(secret), "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < minKey {
		return nil, fault.Field("secret", "invalid_value",
			"must be whsec_ and then at least %d random bytes in base64, as from `openssl rand -base64 32`", minKey)
	}
	return standardwebhooks.NewWebhookRaw(key)
}

func (*sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.Webhook, Addressing: channel.Unaddressed, Repeatable: channel.Forever}
}

func (*sender) Check(*channel.Message) error { return nil }

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts := make([]channel.Verdict, len(batch))
	for i := range batch {
		verdicts[i] = s.post(ctx, &batch[i])
	}
	return verdicts
}

func (s *sender) post(ctx context.Context, d *channel.Delivery) channel.Verdict {
	body, err := d.Envelope()
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error())
	}
	// Each attempt is signed with its own time, since receivers refuse an old one.
	header, err := s.header(d.ID.String(), time.Now(), body)
	if err != nil {
		return channel.Common.Verdict(channel.CodeInternal, err.Error())
	}
	response, failure := s.Do(ctx, http.MethodPost, s.url, header, body)
	switch {
	case response.Status/100 == 2: // the status is the whole answer, even if the body then breaks off
		return channel.Verdict{Class: channel.Accepted}
	case failure != nil:
		return *failure
	default:
		return response.Unexpected()
	}
}

func (s *sender) header(id string, at time.Time, body []byte) (http.Header, error) {
	signature, err := s.signer.Sign(id, at, body)
	return http.Header{
		"Content-Type":      {"application/json"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {strconv.FormatInt(at.Unix(), 10)},
		"Webhook-Signature": {signature},
	}, err
}
