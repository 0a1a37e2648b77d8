// Package aliyunsms sends SMS through Aliyun (dysmsapi 2017-05-25).
package aliyunsms

import (
	"context"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Type is the provider type aliyun-sms.
var Type = channel.NewType("aliyun-sms", codes, open).On(channel.SMS, channel.ByPhone)

type settings struct {
	channel.HTTPSettings
	sms.ReceiptSettings
	AccessKeyID     input.ID       `json:"access_key_id" required:"true"`
	AccessKeySecret channel.Secret `json:"access_key_secret,omitempty" required:"true"`
	SignName        string         `json:"sign_name" required:"true"`
}

type sender struct {
	*channel.Client
	settings settings
	name     string
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	client, err := channel.NewClient(env, s.HTTPSettings, "https://dysmsapi.aliyuncs.com")
	if err := fault.First(
		input.RequiredKey("access_key_id", s.AccessKeyID),
		input.RequiredKey("access_key_secret", s.AccessKeySecret),
		input.RequiredKey("sign_name", s.SignName),
		s.Check(), err,
	); err != nil {
		return nil, err
	}
	return &sender{Client: client, settings: s, name: env.Name}, nil
}

// Traits asks for one number a call: Aliyun answers a batch with a single result.
func (s *sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.SMS, Addressing: channel.ByPhone}
}

func (s *sender) Check(m *channel.Message) error {
	_, err := s.content(m)
	return err
}

// content returns the parameters of SendSms that do not depend on the recipient.
func (s *sender) content(m *channel.Message) (url.Values, error) {
	template, params, err := sms.Content(m, s.name)
	query := url.Values{"SignName": {s.settings.SignName}, "TemplateCode": {template}}
	if err != nil || len(params) == 0 {
		return query, err
	}
	// Aliyun refuses a value that is a JSON number.
	var object strings.Builder
	enc := jsontext.NewEncoder(&object)
	err = enc.WriteToken(jsontext.BeginObject)
	for _, p := range params {
		err = fault.First(err, enc.WriteToken(jsontext.String(p.Name)), enc.WriteToken(jsontext.String(p.Value)))
	}
	err = fault.First(err, enc.WriteToken(jsontext.EndObject))
	query.Set("TemplateParam", strings.TrimSpace(object.String()))
	return query, err
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts := make([]channel.Verdict, len(batch))
	for i, d := range batch {
		verdicts[i] = s.send(ctx, d)
	}
	return verdicts
}

func (s *sender) send(ctx context.Context, d channel.Delivery) channel.Verdict {
	if !sms.Valid(d.Address) {
		return channel.Common.Verdict(channel.CodeBadAddress, "not a mobile number in E.164")
	}
	query, err := s.content(d.Message)
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error())
	}
	query.Set("PhoneNumbers", dialled(d.Address))
	query.Set("OutId", d.ID.String())
	_, v := s.call(ctx, "SendSms", query)
	return v
}

// dialled returns a number as Aliyun takes it: without a plus, and on the
// mainland without a country code.
func dialled(number string) string {
	national, _ := sms.Mainland(number)
	return strings.TrimPrefix(national, "+")
}
