package tencentimsim

import (
	"slices"

	"github.com/go-json-experiment/json"
)

// conversation is one account's side of its messages with another.
type conversation struct{ owner, peer string }

type stored struct {
	MsgSeq, MsgRandom       uint32
	MsgTimeStamp            int64
	MsgKey, CloudCustomData string
}

// store reports false for a repeat: the same MsgSeq and MsgRandom in the same second.
func (s *Simulator) store(c conversation, m stored) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, old := range slices.Backward(s.history[c]) {
		if old.MsgTimeStamp < m.MsgTimeStamp {
			break
		}
		if old.MsgKey == m.MsgKey {
			return false
		}
	}
	s.history[c] = append(s.history[c], m)
	return true
}

// roam pages through a conversation, from its newest message back.
func (s *Simulator) roam(body []byte) answer {
	var q struct {
		Operator         string `json:"Operator_Account"`
		Peer             string `json:"Peer_Account"`
		MaxCnt           int
		MinTime, MaxTime int64
		LastMsgKey       string
	}
	switch code, err := s.NextQuery(), json.Unmarshal(body, &q); {
	case code != "":
		return scripted(code)
	case err != nil, q.MaxCnt < 1:
		return refusal(90001, "the JSON cannot be parsed")
	case !exists(q.Operator):
		return refusal(90008, "no such Operator_Account")
	case !exists(q.Peer):
		return refusal(90003, "no such Peer_Account")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	a, page, skipping := success(), []stored{}, q.LastMsgKey != ""
	a["Complete"] = 1
	for _, m := range slices.Backward(s.history[conversation{q.Operator, q.Peer}]) {
		if skipping || m.MsgTimeStamp > q.MaxTime {
			skipping = skipping && m.MsgKey != q.LastMsgKey
			continue
		}
		if m.MsgTimeStamp < q.MinTime {
			break
		}
		if len(page) == q.MaxCnt {
			a["Complete"] = 0
			break
		}
		page, a["LastMsgKey"], a["LastMsgTime"] = append(page, m), m.MsgKey, m.MsgTimeStamp
	}
	a["MsgList"], a["MsgCnt"] = page, len(page)
	return a
}
