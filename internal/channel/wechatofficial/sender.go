// Package wechatofficial sends the template messages of a WeChat Official Account (服务号).
package wechatofficial

import (
	"context"
	"io"
	"regexp"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/weixin"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Type is a verified Service Account.
var Type = channel.NewType("wechat-official", codes, open).On(channel.WeChat, channel.ByBinding)

type settings struct {
	channel.HTTPSettings
	AppID  input.ID       `json:"app_id" required:"true"`
	Secret channel.Secret `json:"secret,omitempty" required:"true"`
	// Token and Key are for receipts, and come together or not at all.
	Token channel.Secret `json:"token,omitempty"`
	Key   channel.Secret `json:"encoding_aes_key,omitempty"`
}

type sender struct {
	io.Closer
	name    string
	session *weixin.Session
	// cipher is nil if receipts are not set up.
	cipher *weixin.Cipher
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	err := fault.First(input.RequiredKey("app_id", s.AppID), input.RequiredKey("secret", s.Secret))
	var cipher *weixin.Cipher
	if err == nil && (s.Token != "" || s.Key != "") {
		cipher, err = weixin.NewCipher(s.Token, s.Key, string(s.AppID))
	}
	if err != nil {
		return nil, err
	}
	client, err := channel.NewClient(env, s.HTTPSettings, "https://api.weixin.qq.com")
	if err != nil {
		return nil, err
	}
	// Without force_refresh, nodes and other systems do not end each other's tokens.
	login := weixin.Request{Path: "/cgi-bin/stable_token", JSON: map[string]any{"grant_type": "client_credential", "appid": s.AppID, "secret": s.Secret}}
	return &sender{client, env.Name, weixin.NewSession(&weixin.API{Client: client, Codes: codes, Secret: s.Secret}, login), cipher}, nil
}

// Traits leaves a repeat a minute to arrive within the ten for which WeChat drops it.
func (*sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.WeChat, Addressing: channel.ByBinding, Repeatable: 9 * time.Minute, ByReference: true}
}

func (s *sender) Check(m *channel.Message) error {
	_, err := compose(m, s.name)
	return err
}

var openID = regexp.MustCompile(`^[\w-]+$`)

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	return s.send(ctx, batch[0]).Each(batch)
}

func (s *sender) send(ctx context.Context, d channel.Delivery) channel.Verdict {
	if !openID.MatchString(d.Address) {
		return channel.Common.Verdict(channel.CodeBadAddress, "the address is not an openid")
	}
	p, err := compose(d.Message, s.name)
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error())
	}
	p.OpenID, p.ID = d.Address, d.ID.String()
	var answer struct {
		ID input.ID `json:"msgid"`
	}
	v := s.session.Call(ctx, weixin.Request{Path: "/cgi-bin/message/template/send", JSON: &p}, &answer)
	// The answer to a dropped repeat may have no msgid.
	if v.Class == channel.Accepted && answer.ID != "0" {
		v.Reference = string(answer.ID)
	}
	return v
}

// Probe asks for the token, which changes nothing while that is valid.
func (s *sender) Probe(ctx context.Context) *channel.Verdict { return s.session.Renew(ctx) }
