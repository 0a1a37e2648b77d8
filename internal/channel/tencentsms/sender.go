// Package tencentsms sends SMS through Tencent Cloud (API 2021-01-11).
package tencentsms

import (
	"cmp"
	"context"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/roster"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxNumbers = 200
	maxContext = 511 // bytes of SessionContext
)

// Type is the provider type tencent-sms.
var Type = channel.NewType("tencent-sms", codes, open).On(channel.SMS, channel.ByPhone)

type settings struct {
	channel.HTTPSettings
	sms.ReceiptSettings
	SecretID  input.ID       `json:"secret_id" required:"true"`
	SecretKey channel.Secret `json:"secret_key,omitempty" required:"true"`
	AppID     input.ID       `json:"sdk_app_id" required:"true"`
	SignName  string         `json:"sign_name" required:"true"`
	Region    string         `json:"region,omitempty"`
}

type sender struct {
	*channel.Client
	settings settings
	name     string
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	s.Region = cmp.Or(s.Region, "ap-guangzhou")
	client, err := channel.NewClient(env, s.HTTPSettings, "https://sms.tencentcloudapi.com")
	if err := fault.First(
		input.RequiredKey("secret_id", s.SecretID),
		input.RequiredKey("secret_key", s.SecretKey),
		input.RequiredKey("sdk_app_id", s.AppID),
		input.RequiredKey("sign_name", s.SignName),
		input.Key("region", s.Region),
		s.Check(), err,
	); err != nil {
		return nil, err
	}
	return &sender{Client: client, settings: s, name: env.Name}, nil
}

func (s *sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.SMS, Addressing: channel.ByPhone, Batch: maxNumbers, ByReference: true}
}

func (s *sender) Check(m *channel.Message) error {
	_, err := s.content(m)
	return err
}

type sendRequest struct {
	Numbers        []string `json:"PhoneNumberSet"`
	AppID          input.ID `json:"SmsSdkAppId"`
	SignName       string
	Template       string   `json:"TemplateId"`
	Values         []string `json:"TemplateParamSet"`
	SessionContext string
}

// content returns the part of SendSms that does not depend on the recipients.
func (s *sender) content(m *channel.Message) (sendRequest, error) {
	template, params, err := sms.Content(m, s.name)
	if err != nil {
		return sendRequest{}, err
	}
	values, err := channel.Positional(params, m.Options.SMS.ParamOrder)
	return sendRequest{AppID: s.settings.AppID, SignName: s.settings.SignName, Template: template, Values: values}, err
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	request, err := s.content(batch[0].Message)
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error()).Each(batch)
	}
	return roster.Provider{
		Valid: sms.Valid,
		Apart: func(number string) bool { _, mainland := sms.Mainland(number); return !mainland },
		Fits:  func(c roster.Call) bool { return len(c.Tag) <= maxContext },
		Call: func(c roster.Call) (map[string]channel.Verdict, channel.Verdict) {
			request.Numbers, request.SessionContext = c.Addresses, c.Tag
			return s.send(ctx, request)
		},
	}.Send(batch)
}

// send returns a verdict for each number that has a row, in whatever order those come.
func (s *sender) send(ctx context.Context, request sendRequest) (own map[string]channel.Verdict, others channel.Verdict) {
	a, failure := s.call(ctx, "SendSms", request)
	if failure != nil {
		if len(request.Numbers) > 1 && aboutOneNumber(failure.Code) {
			v := channel.Common.Verdict(channel.CodeBatchRefused, failure.Code+": "+failure.Message)
			v.RequestID = failure.RequestID
			return nil, v
		}
		return nil, *failure
	}
	own = make(map[string]channel.Verdict, len(a.Statuses))
	for _, row := range a.Statuses {
		var v channel.Verdict
		switch {
		case row.Code == "Ok":
			v = channel.Verdict{Class: channel.Accepted, Reference: row.SerialNo}
		case row.Code == "", row.SerialNo != "" && codes[row.Code] == (channel.Cause{}):
			continue // neither taken nor surely refused
		default:
			v = classify(row.Code, row.Message)
		}
		if v.RequestID = a.RequestID; own[row.PhoneNumber].Class != channel.Accepted {
			own[row.PhoneNumber] = v
		}
	}
	others = channel.Common.Verdict(channel.CodeBadReply, "the answer has no result for this number")
	others.RequestID = a.RequestID
	if len(own) > 0 {
		others.Trouble = channel.NoTrouble
	}
	return own, others
}
