// Package jpush sends push notifications by alias through JPush's REST API v3.
package jpush

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

// Type is the provider type "jpush".
var Type = channel.NewType("jpush", codes, open).On(channel.JPush, channel.ByAccount)

const (
	// maxBatch is the most entries in a batch, and the most cids in an answer.
	maxBatch = 1000
	// repeatable is the day for which a cid lasts, less a margin.
	repeatable = 23 * time.Hour
)

type settings struct {
	channel.HTTPSettings
	AppKey         input.ID       `json:"app_key" required:"true"`
	MasterSecret   channel.Secret `json:"master_secret,omitempty" required:"true"`
	APNsProduction *bool          `json:"apns_production,omitzero"`
	Batch          *bool          `json:"batch,omitzero"`
	MaxTimeToLive  int            `json:"max_time_to_live,omitzero"`
}

type sender struct {
	*channel.Client
	credentials       string
	production, batch bool
	maxTimeToLive     int
	// slots keeps single pushes within the provider's concurrency.
	slots chan struct{}
	// singlyUntil is the Unix time before which no batch is tried.
	singlyUntil atomic.Int64
}

func open(env channel.Env, s settings) (channel.Sender, error) {
	if s.MaxTimeToLive == 0 {
		s.MaxTimeToLive = 3 * day
	}
	err := fault.First(input.RequiredKey("app_key", s.AppKey), input.RequiredKey("master_secret", s.MasterSecret),
		input.Range("max_time_to_live", s.MaxTimeToLive, 1, 10*day))
	if err != nil {
		return nil, err
	}
	if strings.Contains(string(s.AppKey), ":") {
		return nil, fault.Field("app_key", "invalid_value", "must be the AppKey alone, without a colon")
	}
	client, err := channel.NewClient(env, s.HTTPSettings, "https://api.jpush.cn")
	if err != nil {
		return nil, err
	}
	return &sender{
		Client:        client,
		credentials:   base64.StdEncoding.EncodeToString([]byte(string(s.AppKey) + ":" + string(s.MasterSecret))),
		production:    s.APNsProduction == nil || *s.APNsProduction,
		batch:         s.Batch == nil || *s.Batch,
		maxTimeToLive: s.MaxTimeToLive,
		slots:         make(chan struct{}, max(1, env.Concurrency)),
	}, nil
}

func (s *sender) Traits() channel.Traits {
	t := channel.Traits{Channel: channel.JPush, Addressing: channel.ByAccount, Repeatable: repeatable}
	if s.batch {
		t.Batch, t.Mixed = maxBatch, true
	}
	return t
}

// Tokens returns cids. None is kept for later, since its day may run from its issue.
func (s *sender) Tokens(ctx context.Context, n int) ([]string, *channel.Verdict) {
	cids := make([]string, 0, n)
	for len(cids) < n {
		var answer struct {
			CIDs []string `json:"cidlist"`
		}
		response, failure := s.call(ctx, http.MethodGet, "/v3/push/cid?type=push&count="+strconv.Itoa(min(n-len(cids), maxBatch)), nil, &answer)
		if failure == nil && (len(answer.CIDs) == 0 || slices.Contains(answer.CIDs, "")) {
			failure = new(response.Unexpected())
		}
		if failure != nil {
			if failure.Class == channel.Rejected { // it says nothing of any message
				failure.Class, failure.Trouble = channel.Retry, channel.Failing
			}
			return nil, new(failure.Unsent())
		}
		cids = append(cids, answer.CIDs...)
	}
	return cids[:n], nil
}

func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	_, failure := s.Tokens(ctx, 1)
	return failure
}

// call decodes a 200 into answer, and returns a verdict for anything else.
func (s *sender) call(ctx context.Context, method, path string, body []byte, answer any) (channel.Response, *channel.Verdict) {
	header := http.Header{"Authorization": {"Basic " + s.credentials}, "Content-Type": {"application/json"}}
	response, failure := s.Do(ctx, method, s.Base+path, header, body)
	if failure != nil {
		return response, failure
	}
	if response.Status == http.StatusOK {
		return response, response.Decode(answer)
	}
	var refusal result
	if response.Decode(&refusal) != nil || !refusal.failed() {
		return response, new(waiting(response, response.Unexpected()))
	}
	return response, new(s.verdict(response, refusal))
}
