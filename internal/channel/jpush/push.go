package jpush

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// singlyFor is how long pushes go one by one after a batch was refused.
const singlyFor = 10 * time.Minute

// push is a delivery that can be sent, and the place for its verdict.
type push struct {
	*channel.Delivery
	content []byte
	verdict *channel.Verdict
}

func (s *sender) Send(ctx context.Context, batch []channel.Delivery) []channel.Verdict {
	verdicts := make([]channel.Verdict, len(batch))
	pushes := prepare(batch, verdicts)
	// A batch is keyed by cids, so a push without one cannot be in it.
	batching := len(pushes) > 1 && time.Now().Unix() >= s.singlyUntil.Load() &&
		!slices.ContainsFunc(pushes, func(p push) bool { return p.Token == "" })
	if !batching || !s.pushBatch(ctx, pushes) {
		s.pushEach(ctx, pushes)
	}
	return verdicts
}

// prepare encodes each message once, and gives their verdicts to deliveries that cannot go.
func prepare(batch []channel.Delivery, verdicts []channel.Verdict) []push {
	pushes, contents := make([]push, 0, len(batch)), map[*channel.Message][]byte{}
	for i := range batch {
		d := &batch[i]
		if !validAlias(d.Address) {
			verdicts[i] = channel.Common.Verdict(channel.CodeBadAddress, "an alias is at most 40 bytes of letters, digits, Chinese characters and _@!#$&*+=.|￥")
			continue
		}
		if contents[d.Message] == nil {
			encoded, err := content(d.Message)
			if err != nil {
				verdicts[i] = channel.Common.Verdict(channel.CodeBadMessage, err.Error())
				continue
			}
			contents[d.Message] = encoded
		}
		pushes = append(pushes, push{d, contents[d.Message], &verdicts[i]})
	}
	return pushes
}

// pushBatch reports false, with nothing sent, if the account may not send batches.
func (s *sender) pushBatch(ctx context.Context, pushes []push) bool {
	const overhead = 200 // of an entry beside its content, at most
	size := 0
	for _, p := range pushes {
		size += len(p.content) + overhead
	}
	body := append(make([]byte, 0, size), `{"pushlist":{`...)
	for i, p := range pushes {
		if i > 0 {
			body = append(body, ',')
		}
		body = quote(append(quote(body, p.Token), `:{"target":`...), p.Address)
		body = s.finish(body, p)
	}
	rows := make(map[string]result, len(pushes))
	response, failure := s.call(ctx, http.MethodPost, "/v3/push/batch/alias/single", append(body, "}}"...), &rows)
	switch {
	case failure == nil:
	case failure.Code == codeVIPOnly || failure.Code == codeNotEnabled,
		// A proxy may let only the usual endpoint through.
		slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed}, response.Status):
		s.avoidBatches()
		return false
	case failure.Class == channel.Rejected:
		// One entry may be to blame. Their next attempts give each its own answer.
		s.avoidBatches()
		failure = new(channel.Common.Verdict(channel.CodeBatchRefused, failure.Code+" "+failure.Message))
	}
	for _, p := range pushes {
		switch row, found := rows[p.Token]; {
		case failure != nil:
			*p.verdict = *failure
		case found:
			*p.verdict = s.verdict(response, row)
		default:
			*p.verdict = channel.Common.Verdict(channel.CodeBadReply, "the answer to the batch has no row for this push")
		}
	}
	return true
}

func (s *sender) avoidBatches() { s.singlyUntil.Store(time.Now().Add(singlyFor).Unix()) }

// pushEach makes a call for each push, until time is short or an answer shows that
// the rest would fare no better.
func (s *sender) pushEach(ctx context.Context, pushes []push) {
	// The last quarter of the time is for calls under way, which would be left in doubt.
	left := time.Duration(math.MaxInt64)
	if deadline, bounded := ctx.Deadline(); bounded {
		left = time.Until(deadline)
	}
	starting, cancel := context.WithTimeout(ctx, left/4*3)
	defer cancel()

	var calls sync.WaitGroup
	var obstacle atomic.Pointer[channel.Verdict]
	for _, p := range pushes {
		if !s.acquire(starting) {
			*p.verdict = channel.Common.Verdict(channel.CodeNotCalled, "time ran out before its turn")
			if v := obstacle.Load(); v != nil {
				*p.verdict = *v
			}
			continue
		}
		calls.Go(func() {
			defer func() { <-s.slots }()
			v := s.pushOne(ctx, p)
			*p.verdict = v
			if v.Class == channel.Throttled || v.Class == channel.Blocked || v.Trouble == channel.Unreachable {
				obstacle.Store(new(v.Skipped()))
				cancel()
			}
		})
	}
	calls.Wait()
}

// acquire takes a slot, unless ctx has ended.
func (s *sender) acquire(ctx context.Context) bool {
	select {
	case s.slots <- struct{}{}:
		if ctx.Err() == nil {
			return true
		}
		<-s.slots
	case <-ctx.Done():
	}
	return false
}

func (s *sender) pushOne(ctx context.Context, p push) channel.Verdict {
	body := append(quote([]byte(`{"audience":{"alias":[`), p.Address), "]}"...)
	if p.Token != "" {
		body = quote(append(body, `,"cid":`...), p.Token)
	}
	var answer result
	response, failure := s.call(ctx, http.MethodPost, "/v3/push", s.finish(body, p), &answer)
	if failure != nil {
		return *failure
	}
	return s.verdict(response, answer)
}

// finish writes the rest of a push's object, after whom it is for.
func (s *sender) finish(b []byte, p push) []byte {
	b = append(append(b, ','), p.content...)
	b = strconv.AppendInt(append(b, `,"options":{"time_to_live":`...), int64(s.timeToLive(p.Delivery)), 10)
	b = strconv.AppendBool(append(b, `,"apns_production":`...), s.production)
	return append(b, "}}"...)
}

func quote(b []byte, text string) []byte {
	b, _ = jsontext.AppendQuote(b, text) // it mends invalid UTF-8 as it reports it
	return b
}
