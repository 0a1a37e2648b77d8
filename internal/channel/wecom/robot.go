package wecom

import (
	"context"
	"maps"
	"net/url"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/weixin"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// RobotType is a group chat's robot.
var RobotType = channel.NewType("wecom-robot", codes, openRobot).On(channel.WeChat, channel.Broadcast)

type robotSettings struct {
	channel.HTTPSettings
	Key channel.Secret `json:"key,omitempty" required:"true"`
}

type robot struct {
	api   weixin.API
	media *media
}

func openRobot(env channel.Env, s robotSettings) (channel.Sender, error) {
	if err := input.RequiredKey("key", s.Key); err != nil {
		return nil, err
	}
	if strings.Contains(string(s.Key), "key=") {
		return nil, fault.Field("key", "invalid_value", "must be only what follows key= in the robot's webhook URL")
	}
	client, err := channel.NewClient(env, s.HTTPSettings, defaultBase)
	if err != nil {
		return nil, err
	}
	r := &robot{api: weixin.API{Client: client, Codes: codes, Secret: s.Key}}
	r.media = newMedia(env.Files, "/cgi-bin/webhook/upload_media", r.call)
	return r, nil
}

func (*robot) Traits() channel.Traits {
	return channel.Traits{Channel: channel.WeChat, Addressing: channel.Broadcast, Limits: []channel.Limit{{Count: 20, Per: time.Minute}}}
}

func (*robot) Check(m *channel.Message) error {
	_, err := compose(m, robotRules)
	return err
}

func (r *robot) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	return r.media.send(ctx, batch[0].Message, robotRules, func(p payload) channel.Verdict {
		return r.call(ctx, weixin.Request{Path: "/cgi-bin/webhook/send", JSON: &p}, nil)
	}).Each(batch)
}

func (r *robot) call(ctx context.Context, request weixin.Request, answer any) channel.Verdict {
	query := url.Values{"key": {string(r.api.Secret)}}
	maps.Copy(query, request.Query)
	request.Query = query
	return r.api.Call(ctx, request, answer)
}

func (r *robot) Close() error { return r.api.Close() }
