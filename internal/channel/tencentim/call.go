package tencentim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// answer is what any command returns.
type answer struct {
	ActionStatus, ErrorInfo, MsgKey string
	ErrorCode                       int
	ErrorList                       []struct {
		Account   string `json:"To_Account"`
		ErrorCode int
	}

	// A page of history:
	MsgList     []struct{ MsgKey, CloudCustomData string }
	Complete    int
	LastMsgKey  string
	LastMsgTime int64
}

// call runs a command of openim, and once more if its UserSig is refused as
// expired. It returns a verdict only if no answer of Tencent's came.
func (s *sender) call(ctx context.Context, command string, request any) (a answer, failure *channel.Verdict) {
	var sig string
	for range 2 {
		var err error
		if sig, err = s.signer.current(sig); err != nil {
			return a, new(channel.Common.Verdict(channel.CodeInternal, err.Error()))
		}
		a, failure = s.post(ctx, command, sig, request)
		if code := strconv.Itoa(a.ErrorCode); failure != nil || a.ActionStatus != "FAIL" || code != codeSigExpired && code != codeSigInvalid {
			break
		}
	}
	return a, failure
}

func (s *sender) post(ctx context.Context, command, sig string, request any) (a answer, failure *channel.Verdict) {
	address := fmt.Sprintf("%s/v4/openim/%s?sdkappid=%d&identifier=%s&usersig=%s&random=%d&contenttype=json",
		s.Base, command, s.signer.appID, url.QueryEscape(s.signer.admin), sig, rand.Uint32())
	response, failure := s.PostJSON(ctx, address, nil, request, &a)
	if failure == nil && (response.Status != http.StatusOK || a.ActionStatus == "") {
		failure = new(response.Unexpected())
	}
	if a.ErrorInfo = channel.Redact(a.ErrorInfo, sig); failure != nil {
		failure.Message = channel.Hide(failure.Message, sig)
	}
	return a, failure
}

// verdict judges the answer as a whole.
func (a answer) verdict() channel.Verdict {
	switch {
	case a.ActionStatus == "FAIL" && a.ErrorCode != 0:
		return codes.Verdict(strconv.Itoa(a.ErrorCode), a.ErrorInfo)
	case a.ErrorCode == 0 && (a.ActionStatus == "OK" || a.ActionStatus == "SomeError" && len(a.ErrorList) > 0):
		return channel.Verdict{Class: channel.Accepted, Reference: a.MsgKey}
	default:
		return channel.Common.Verdict(channel.CodeBadReply, fmt.Sprintf("ActionStatus %q with ErrorCode %d", a.ActionStatus, a.ErrorCode))
	}
}

// verdicts returns those of the accounts that a send lists as failed, and that of the others.
func (a answer) verdicts(accounts []string) (own map[string]channel.Verdict, others channel.Verdict) {
	own, others = make(map[string]channel.Verdict, len(a.ErrorList)), a.verdict()
	// These blame the form of an account, and do not say which.
	if len(accounts) > 1 && (others.Code == "90003" || others.Code == "60015") {
		others = channel.Common.Verdict(channel.CodeBatchRefused, others.Code+": "+others.Message)
	}
	for _, row := range a.ErrorList {
		switch {
		case !slices.Contains(accounts, row.Account):
			// One of the others has failed, under a name that we do not know it by.
			others = channel.Common.Verdict(channel.CodeBadReply, "the answer lists an account that was not sent to")
		case row.ErrorCode == 0:
			own[row.Account] = channel.Common.Verdict(channel.CodeBadReply, "the answer lists this account without a code")
		default:
			own[row.Account] = codes.Verdict(strconv.Itoa(row.ErrorCode), "")
		}
	}
	return own, others
}
