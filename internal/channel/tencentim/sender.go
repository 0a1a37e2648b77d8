// Package tencentim sends one-to-one messages through Tencent IM (REST API v4).
package tencentim

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/roster"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const (
	maxAccounts = 500
	maxAccount  = 32
	// Tencent's documents allow 8 KB in one place and 12 in another, and do not say
	// whether the accounts count. So a whole request keeps within the lesser, and a
	// message leaves room there for some accounts.
	maxRequest = 8 << 10
	maxBody    = 7 << 10

	maxLifeTime = 7 * 24 * time.Hour
	// minLifeTime is above the 0 and 1 that mean "do not store".
	minLifeTime = 2 * time.Second
)

// Type is the provider type tencent-im.
var Type = channel.NewType("tencent-im", codes, open).On(channel.IM, channel.ByAccount)

type settings struct {
	channel.HTTPSettings
	AppID     input.ID       `json:"sdk_app_id" required:"true"`
	SecretKey channel.Secret `json:"secret_key,omitempty" required:"true"`
	Admin     input.ID       `json:"admin" required:"true"`
	From      input.ID       `json:"from_account,omitempty"`
}

type sender struct {
	*channel.Client
	signer signer
	from   string
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	client, err := channel.NewClient(env, s.HTTPSettings, "https://console.tim.qq.com")
	from := cmp.Or(s.From, s.Admin)
	if err := fault.First(
		input.Required("sdk_app_id", s.AppID),
		input.RequiredKey("secret_key", s.SecretKey),
		checkAccount("admin", s.Admin),
		checkAccount("from_account", from), err,
	); err != nil {
		return nil, err
	}
	appID, err := strconv.ParseUint(string(s.AppID), 10, 64)
	if err != nil {
		return nil, fault.Field("sdk_app_id", "invalid_value", "must be a number, such as 1400000001")
	}
	return &sender{Client: client, from: string(from), signer: signer{appID: appID, admin: string(s.Admin), key: string(s.SecretKey)}}, nil
}

func checkAccount(field string, account input.ID) error {
	if account != "" && !validAccount(string(account)) {
		return fault.Field(field, "invalid_value", "must be at most %d printable ASCII characters", maxAccount)
	}
	return input.Required(field, account)
}

func validAccount(account string) bool {
	return account != "" && len(account) <= maxAccount && !strings.ContainsFunc(account, func(r rune) bool { return r < ' ' || r > '~' })
}

func (s *sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.IM, Addressing: channel.ByAccount, Batch: maxAccounts}
}

func (s *sender) Check(m *channel.Message) error {
	_, err := msgBody(m)
	return err
}

// msgBody returns the message as a list of one element, or a fault.
func msgBody(m *channel.Message) (jsontext.Value, error) {
	var element struct {
		MsgType    string
		MsgContent struct {
			Text, Data, Desc string `json:",omitzero"`
		}
	}
	field, content := "body", &element.MsgContent
	if custom := m.Options.IM.Custom; custom != "" {
		// Without a Desc, a custom element is not pushed to a device that is offline.
		field, element.MsgType, content.Data, content.Desc = "options.im.custom", "TIMCustomElem", string(custom), m.Title
	} else {
		element.MsgType, content.Text = "TIMTextElem", strings.TrimSpace(m.Text()+"\n"+m.Link())
	}
	if content.Text == "" && content.Data == "" {
		return nil, fault.Field(field, "required", "is required for im, unless there is a title or options.im.custom")
	}
	body, err := json.Marshal([]any{element})
	if len(body) > maxBody {
		return nil, fault.Field(field, "too_long", "makes an IM message of %d bytes as JSON, with the title; the limit is %d", len(body), maxBody)
	}
	return body, err
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	body, err := msgBody(batch[0].Message)
	if err != nil {
		return channel.Common.Verdict(channel.CodeBadMessage, err.Error()).Each(batch)
	}
	// One clock reading, so that a request is as long when made as when measured.
	now := time.Now()
	return roster.Provider{
		Valid: validAccount,
		Fits: func(c roster.Call) bool {
			_, request := s.request(c, body, now)
			text, _ := json.Marshal(request) // an error comes again in the call
			return len(text) <= maxRequest
		},
		Call: func(c roster.Call) (map[string]channel.Verdict, channel.Verdict) {
			command, request := s.request(c, body, now)
			a, failure := s.call(ctx, command, request)
			if failure != nil {
				return nil, *failure
			}
			return a.verdicts(c.Addresses)
		},
	}.Send(batch)
}

type sendRequest struct {
	From              string `json:"From_Account"`
	To                any    `json:"To_Account"`
	SyncOtherMachine  int
	MsgSeq, MsgRandom uint32
	MsgLifeTime       int `json:",omitzero"`
	MsgBody           jsontext.Value
	CloudCustomData   string
}

func (s *sender) request(c roster.Call, body jsontext.Value, now time.Time) (command string, r sendRequest) {
	const noCopyToSender = 2
	// Within a second Tencent orders messages by MsgSeq, and drops one that has the
	// MsgRandom of another too. An id's millisecond gives the order, and the rest of it
	// the difference. Bit 30 is part of the millisecond, and keeps MsgRandom from zero.
	id := c.Deliveries[0].ID
	r = sendRequest{
		From: s.from, To: c.Addresses, SyncOtherMachine: noCopyToSender, MsgBody: body, CloudCustomData: c.Tag,
		MsgSeq: uint32(id.Time()), MsgRandom: uint32(id) | 1<<30, //nolint:gosec // the low bits are wanted
		MsgLifeTime: int(lifeTime(c.Deliveries, now) / time.Second),
	}
	if len(c.Addresses) > 1 {
		return "batchsendmsg", r
	}
	r.To = c.Addresses[0]
	return "sendmsg", r
}

// lifeTime lasts until the last of the deliveries expires, so that none is dropped
// early. It is zero, for Tencent's longest, if one of them never does.
func lifeTime(deliveries []channel.Delivery, now time.Time) time.Duration {
	life := minLifeTime
	for _, d := range deliveries {
		if d.Expires.IsZero() {
			return 0
		}
		life = max(life, d.Expires.Sub(now))
	}
	return min(life, maxLifeTime)
}
