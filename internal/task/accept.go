package task

import (
	"crypto/sha256"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// smallAudience is the most inboxes that are filled before a send is answered.
	smallAudience = 100
	// maxCommit bounds one shared transaction, in rows or in rowBytes of text.
	maxCommit = 2000
	rowBytes  = 2048
	// largeCommit is the number of sends that make a commit's own cost negligible.
	largeCommit = 90
)

// Send is a request under an optional idempotency key.
type Send struct {
	Request
	Key string `json:"idempotency_key,omitzero" doc:"The same key and request give the same notification"`
}

// Receipt says that a notification is stored and will not be lost.
type Receipt struct {
	ID     store.ID `json:"id"`
	Status Status   `json:"status"`
}

// Result is the answer to one send.
type Result struct {
	Receipt
	// Replayed says that the key had been used for this request before.
	Replayed bool
	// Err is a fault if the send was refused. After an Unavailable fault the send
	// may be stored or not, and is safe to repeat under its key.
	Err error
}

// intent is a send that has been checked and is waiting for its commit.
type intent struct {
	task        record
	messageJSON string
	content     inbox.Prepared
	owners      []inbox.Owner // a small audience
	chunks      []string      // or a large one
	result      *Result
}

// Accept stores an application's sends and returns a result for each. Sends that
// arrive together share a transaction, and none fails because of another. It may
// rewrite the requests.
func (e *Engine) Accept(application int64, sends ...*Send) []Result {
	results := make([]Result, len(sends))
	var gathered []*intent
	weight := 0
	submit := func() {
		if err := e.accepting.Do(weight, gathered...); err != nil {
			for _, in := range gathered {
				in.result.Err = err
			}
		}
		gathered, weight = nil, 0
	}
	for i, send := range sends {
		in, err := e.prepare(application, send)
		if err != nil {
			results[i].Err = err
			continue
		}
		if weight > 0 && weight+in.weight() > maxCommit {
			submit()
		}
		in.result = &results[i]
		gathered, weight = append(gathered, in), weight+in.weight()
	}
	if weight > 0 {
		submit()
	}
	return results
}

func (in *intent) weight() int {
	size := in.content.Size()
	for _, chunk := range in.chunks {
		size += len(chunk)
	}
	return 1 + len(in.owners) + size/rowBytes
}

// prepare does all that needs no database, in the caller's goroutine.
func (e *Engine) prepare(application int64, send *Send) (*intent, error) {
	r := &send.Request
	if err := fault.First(r.normalize(), input.Key("idempotency_key", send.Key)); err != nil {
		return nil, err
	}
	in := &intent{owners: r.To.owners(), task: record{
		application: application, key: send.Key, topic: string(r.Topic), businessKey: string(r.BusinessKey), sendAt: store.At(r.SendAt),
		message: message{
			Channels: r.Channels, Priority: r.Priority, Level: r.Level, Sensitive: r.Sensitive,
			ExpiresAt: store.At(r.ExpiresAt), PinnedUntil: store.At(r.PinnedUntil),
		},
	}}
	in.task.counts.Pending = len(in.owners)
	if len(in.owners) > smallAudience {
		in.owners, in.chunks = nil, freeze(in.owners)
	}
	messageJSON, err := json.Marshal(&in.task.message)
	if err == nil && send.Key != "" {
		in.task.fingerprint, err = e.fingerprint(*r)
	}
	if err != nil {
		return nil, err
	}
	in.messageJSON = string(messageJSON)
	in.content, err = e.inbox.Prepare(inbox.Content{
		Title: r.Title, Body: r.Body, Format: r.Format, URL: r.URL, Source: string(r.Source), From: string(r.From),
		Data: r.Data, Labels: in.task.labels(),
	}, r.Sensitive)
	return in, err
}

// fingerprint tells a repeat of a normalised request from another request.
func (e *Engine) fingerprint(r Request) (_ []byte, err error) {
	const size = 16
	if r.Data, err = r.Data.Canonical(); err != nil {
		return nil, err
	}
	text, err := json.Marshal(&r)
	if r.Sensitive {
		// A plain hash would give a short code away to whoever tried them all.
		return secret.Sum(e.fingerprintKey, text)[:size], err
	}
	sum := sha256.Sum256(text)
	return sum[:size], err
}
