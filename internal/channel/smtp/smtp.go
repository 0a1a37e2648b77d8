// Package smtp hands mail to a relay, one mail for each recipient. Whatever fails
// before the mail's last line has surely sent nothing.
package smtp

import (
	"context"
	"encoding/base64"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/pool"
)

// Type is the provider type "smtp".
var Type = channel.NewType("smtp", codes, open).On(channel.Email, channel.ByEmail)

type sender struct {
	*relay
	files channel.Files
	idle  pool.Pool[*session]
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	r, err := s.relay()
	if err != nil {
		return nil, err
	}
	return &sender{relay: r, files: env.Files}, nil
}

func (s *sender) Traits() channel.Traits {
	return channel.Traits{Channel: channel.Email, Addressing: channel.ByEmail}
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts := make([]channel.Verdict, len(batch))
	for i, d := range batch {
		verdicts[i] = s.hide(s.send(ctx, d))
	}
	return verdicts
}

func (s *sender) send(ctx context.Context, d channel.Delivery) channel.Verdict {
	to, ok := mailbox(d.Address)
	if !ok {
		return channel.Common.Verdict(channel.CodeBadAddress, "not one plain address with ASCII before the @")
	}
	mail, failure := s.compose(ctx, d, to)
	if failure != nil {
		return *failure
	}
	session, failure := s.begin(ctx)
	if failure != nil {
		return *failure
	}
	verdict := session.deliver(ctx, to, mail)
	if verdict.Class == channel.Accepted {
		verdict.Reference = s.messageID(d)
	}
	if session.end() {
		s.idle.Put(session)
	}
	return verdict
}

// begin returns a session in which the server has accepted our address. A kept
// one that fails at that is replaced, whatever it says: servers hang up on idle
// connections, and limit the mails on each.
func (s *sender) begin(ctx context.Context) (*session, *channel.Verdict) {
	if kept, found := s.idle.Take(); found {
		if kept.resume(ctx, s.from.Address) {
			return kept, nil
		}
		kept.Close()
	}
	return s.dial(ctx)
}

// Probe logs in anew and offers our address, and names no recipient.
func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	session, failure := s.dial(ctx)
	if failure != nil {
		return new(s.hide(*failure))
	}
	session.Close()
	return nil
}

// hide takes out our login in the form that it was sent in, which a server may quote.
func (s *sender) hide(v channel.Verdict) channel.Verdict {
	if v.Message != "" && s.password != "" {
		v.Message = channel.Redact(v.Message, s.password, base64.StdEncoding.EncodeToString([]byte("\x00"+s.username+"\x00"+s.password)))
	}
	return v
}

func (s *sender) Close() error {
	s.idle.Close()
	return nil
}
