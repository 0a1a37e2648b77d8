package tencentim

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/roster"
)

const (
	pageSize = 100
	maxPages = 50
	// slack is how far from Delivery.Since Tencent's clock may have dated a message.
	slack = 15 * time.Minute
)

type historyRequest struct {
	Owner            string `json:"Operator_Account"`
	Peer             string `json:"Peer_Account"`
	MaxCnt           int
	MinTime, MaxTime int64
	LastMsgKey       string `json:",omitzero"`
}

// Query looks in the recipient's history, since the sender keeps no copy, for a
// message whose CloudCustomData lists the delivery.
func (s *sender) Query(ctx context.Context, d channel.Delivery) (channel.Report, bool) {
	request := historyRequest{Owner: d.Address, Peer: s.from, MaxCnt: pageSize, MinTime: d.Since.Add(-slack).Unix(), MaxTime: d.Since.Add(slack).Unix()}
	for range maxPages {
		a, failure := s.call(ctx, "admin_getroammsg", request)
		if failure != nil {
			break
		}
		for _, m := range a.MsgList {
			if roster.Lists(m.CloudCustomData, d.ID) {
				return channel.Report{ID: d.ID, Reference: m.MsgKey, Fate: channel.Taken}, true
			}
		}
		if a.Complete != 0 || a.LastMsgKey == "" {
			break
		}
		request.LastMsgKey, request.MaxTime = a.LastMsgKey, a.LastMsgTime
	}
	return channel.Report{}, false
}

// Probe reads a second of the sender's history. A refusal of that question alone
// comes after the credentials were checked, and so will do.
func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	now := time.Now().Unix()
	a, failure := s.call(ctx, "admin_getroammsg", historyRequest{Owner: s.from, Peer: s.signer.admin, MaxCnt: 1, MinTime: now - 1, MaxTime: now})
	if failure == nil {
		if failure = new(a.verdict()); failure.Class == channel.Accepted || failure.Class == channel.Rejected || failure.Class == channel.Unfit {
			return nil
		}
	}
	return new(failure.Unsent())
}
