// Package wecom sends through WeCom (企业微信): to members by an application, and to a
// group chat by its robot.
package wecom

import (
	"context"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/weixin"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const defaultBase = "https://qyapi.weixin.qq.com"

// AppType is a self-built application, which sends to members.
var AppType = channel.NewType("wecom-app", codes, openApp).On(channel.WeChat, channel.ByBinding)

type appSettings struct {
	channel.HTTPSettings
	CorpID  input.ID       `json:"corp_id" required:"true"`
	Secret  channel.Secret `json:"secret,omitempty" required:"true"`
	AgentID input.ID       `json:"agent_id" required:"true"`
}

type app struct {
	io.Closer
	session *weixin.Session
	media   *media
	agentID uint64
}

func openApp(env channel.Env, s appSettings) (channel.Sender, error) {
	if err := fault.First(input.RequiredKey("corp_id", s.CorpID), input.RequiredKey("secret", s.Secret), input.Required("agent_id", s.AgentID)); err != nil {
		return nil, err
	}
	agentID, err := strconv.ParseUint(string(s.AgentID), 10, 63)
	if err != nil {
		return nil, fault.Field("agent_id", "invalid_value", "must be a number, such as 1000002")
	}
	client, err := channel.NewClient(env, s.HTTPSettings, defaultBase)
	if err != nil {
		return nil, err
	}
	session := weixin.NewSession(&weixin.API{Client: client, Codes: codes, Secret: s.Secret},
		weixin.Request{Path: "/cgi-bin/gettoken", Query: url.Values{"corpid": {string(s.CorpID)}, "corpsecret": {string(s.Secret)}}})
	return &app{client, session, newMedia(env.Files, "/cgi-bin/media/upload", session.Call), agentID}, nil
}

// Traits leaves Repeatable at zero. WeCom's duplicate check compares content, so it
// would swallow a second notification that says the same, and it stays off.
func (*app) Traits() channel.Traits {
	return channel.Traits{
		Channel: channel.WeChat, Addressing: channel.ByBinding, Batch: 1000,
		Limits: []channel.Limit{{Count: 30, Per: time.Minute}, {Count: 1000, Per: time.Hour}},
	}
}

func (*app) Check(m *channel.Message) error {
	_, err := compose(m, appRules)
	return err
}

// sent is the answer to a send. Its lists are in lower case, joined by "|".
type sent struct {
	ID         string `json:"msgid"`
	Invalid    string `json:"invaliduser"`
	Unlicensed string `json:"unlicenseduser"`
}

func (a *app) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	// Ids ignore case, and a member who is in the batch twice gets the message once.
	var members []string
	asked := make(map[string]bool, len(batch))
	for _, d := range batch {
		if id := strings.ToLower(d.Address); isMember(id) && !asked[id] {
			members, asked[id] = append(members, d.Address), true
		}
	}
	var v channel.Verdict
	var answer sent
	if len(members) > 0 {
		v = a.media.send(ctx, batch[0].Message, appRules, func(p payload) channel.Verdict {
			p.Members, p.AgentID = strings.Join(members, "|"), &a.agentID
			return a.session.Call(ctx, weixin.Request{Path: "/cgi-bin/message/send", JSON: &p}, &answer)
		})
	}
	leftOut, others := answer.divide(v, asked)
	verdicts := others.Each(batch)
	for i, d := range batch {
		id := strings.ToLower(d.Address)
		if own, ok := leftOut[id]; ok {
			verdicts[i] = own
		} else if !asked[id] {
			verdicts[i] = channel.Common.Verdict(channel.CodeBadAddress, "the address is not one member's user id")
		}
	}
	return verdicts
}

// divide splits the verdict on a call into those on the members that the answer
// names, and the one on all the others.
func (s sent) divide(call channel.Verdict, asked map[string]bool) (leftOut map[string]channel.Verdict, others channel.Verdict) {
	leftOut, others = map[string]channel.Verdict{}, call
	invalid := call
	switch {
	case call.Class == channel.Accepted:
		invalid, others.Reference = codes.Verdict(codeInvalidUser, "listed in invaliduser"), s.ID
	case call.Code == codeNobody:
	case codes[call.Code] == unknownMember && len(asked) > 1:
		others = channel.Common.Verdict(channel.CodeBatchRefused, call.Code+": "+call.Message)
	default:
		return nil, call
	}
	note := func(list string, own channel.Verdict) {
		for id := range strings.SplitSeq(strings.ToLower(list), "|") {
			if asked[id] {
				leftOut[id] = own
			} else if id != "" && call.Class == channel.Accepted {
				// Somebody did not get it, and it could be anybody.
				others = channel.Common.Verdict(channel.CodeBadReply, "the answer leaves out a member whom the call did not name")
			}
		}
	}
	note(s.Invalid, invalid)
	note(s.Unlicensed, codes.Verdict(codeUnlicensedUser, "listed in unlicenseduser"))
	return leftOut, others
}

// Recall implements channel.Recaller. It takes the message from all who were in its call.
func (a *app) Recall(ctx context.Context, reference string) channel.Verdict {
	return a.session.Call(ctx, weixin.Request{Path: "/cgi-bin/message/recall", JSON: map[string]string{"msgid": reference}}, nil)
}

// Probe reads the application's details, which tries agent_id and the trusted IP
// list as well as the secret.
func (a *app) Probe(ctx context.Context) *channel.Verdict {
	v := a.session.Call(ctx, weixin.Request{Path: "/cgi-bin/agent/get", Query: url.Values{"agentid": {strconv.FormatUint(a.agentID, 10)}}}, nil)
	switch {
	case v.Class == channel.Accepted:
		return nil
	case v.Code == "http_404" && v.Class != channel.Blocked:
		// A gateway that passes only what sending needs must not keep the provider paused.
		return a.session.Renew(ctx)
	default:
		return &v
	}
}
