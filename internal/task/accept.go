package task

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// smallAudience is the largest whose targets are made before a send is answered.
	smallAudience = 100
	// MaxCommit bounds one shared transaction, in rows or in rowBytes of text.
	MaxCommit = 2000
	rowBytes  = 2048
	// largeCommit is the number of sends that make a commit's own cost negligible.
	largeCommit = 90
)

// Send is a request under an optional idempotency key.
type Send struct {
	Request
	Key string `json:"idempotency_key,omitzero" doc:"The same key and request give the same notification"`
	// Searchable lets readers find a sensitive item by its title, which is then not secret at rest.
	Searchable bool `json:"-"`
}

// Receipt says that a notification is stored and will not be lost.
type Receipt struct {
	ID     store.ID `json:"id"`
	Status Status   `json:"status"`
}

func (t *record) receipt(now store.Time) Receipt { return Receipt{ID: t.id, Status: t.status(now)} }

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
	who         *auth.Caller
	request     *Request
	task        record
	messageJSON string
	content     inbox.Prepared // unless it is personal
	stored      string         // the message, if anything but shared inbox content needs it
	inboxes     int
	owners      []inbox.Owner // a small audience
	chunks      []string      // or a large one
	result      *Result
}

// Accept stores a caller's sends and returns a result for each. Sends that
// arrive together share a transaction, and none fails because of another. It may
// rewrite the requests.
func (e *Engine) Accept(who *auth.Caller, sends ...*Send) []Result {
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
		in, err := e.prepare(who, send)
		if err != nil {
			results[i] = e.refuse(who, send, err)
			continue
		}
		if weight > 0 && weight+in.weight() > MaxCommit {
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

// Prepared is a send that has been checked, for Store.
type Prepared struct{ in *intent }

// Prepare checks a send and does all that needs no transaction. It may rewrite the request.
func (e *Engine) Prepare(who *auth.Caller, send *Send) (*Prepared, error) {
	in, err := e.prepare(who, send)
	return &Prepared{in}, err
}

// Weight is the send's share of MaxCommit.
func (p *Prepared) Weight() int { return p.in.weight() }

// Store is Accept for a caller whose own changes must commit with the tasks.
func (e *Engine) Store(tx *store.Tx, sends ...*Prepared) ([]Result, error) {
	results, intents := make([]Result, len(sends)), make([]*intent, len(sends))
	for i, p := range sends {
		p.in.result, intents[i] = &results[i], p.in
	}
	return results, e.write(tx, intents, tx.Now(), true, false)
}

// Check returns the fault that Accept would find in a send, and stores nothing.
func (e *Engine) Check(who *auth.Caller, send *Send) error {
	_, err := e.prepare(who, send)
	return err
}

func (in *intent) weight() int {
	size := in.content.Size() + len(in.stored)
	for _, chunk := range in.chunks {
		size += len(chunk)
	}
	return 1 + len(in.owners)*len(in.task.message.Channels)*in.task.targetWeight() + size/rowBytes
}

// refuse answers a send that could not be prepared. It may be the repeat of one that
// was stored before its template or provider changed, and must not look unsent.
func (e *Engine) refuse(who *auth.Caller, send *Send, why error) Result {
	if send.Key == "" || !fault.Is(why, fault.Invalid) || e.normalize(send) != nil {
		return Result{Err: why}
	}
	sum, err := e.fingerprint(&send.Request)
	var earlier []*record
	if err == nil {
		err = e.db.Read(context.Background(), func(s *store.Session) (err error) {
			earlier, err = loadRecords(s, "application_id = ? AND idempotency_key = ?", who.Application, send.Key)
			return err
		})
	}
	if len(earlier) == 0 || !bytes.Equal(sum, earlier[0].fingerprint) {
		return Result{Err: fault.First(err, why)}
	}
	return Result{Receipt: earlier[0].receipt(e.db.Now()), Replayed: true}
}

func (e *Engine) normalize(send *Send) error {
	return fault.First(send.normalize(e.directory), input.Key("idempotency_key", send.Key))
}

// prepare does all that needs no transaction, in the caller's goroutine.
func (e *Engine) prepare(who *auth.Caller, send *Send) (_ *intent, err error) {
	r, asked := &send.Request, send.Channels
	if err := e.normalize(send); err != nil {
		return nil, err
	}
	in := &intent{who: who, request: r, task: record{
		application: who.Application, key: send.Key, topic: string(r.Topic), businessKey: string(r.BusinessKey),
		template: string(r.Template), sendAt: store.At(r.SendAt),
		message: message{
			Channels: r.Channels, Priority: r.Priority, Level: r.Level, Sensitive: r.Sensitive, Routing: r.Routing,
			ExpiresAt: store.At(r.ExpiresAt), PinnedUntil: store.At(r.PinnedUntil),
		},
	}}
	t, shared := &in.task, r.message()
	if len(r.Channels) > 1 || r.Channels[0] != channel.Inbox || r.Template != "" || r.Digest != (Digest{}) {
		if shared, err = e.compose(who, in, asked); err != nil {
			return nil, err
		}
	}
	if err := e.gather(in, &r.To); err != nil {
		return nil, err
	}
	messageJSON, err := json.Marshal(&t.message)
	if err == nil && send.Key != "" {
		t.fingerprint, err = e.fingerprint(r)
	}
	if in.messageJSON = string(messageJSON); err == nil && shared != nil {
		in.content, err = e.inboxContent(t, shared, string(r.Source), string(r.From))
	}
	if send.Searchable {
		in.content.MakeSearchable()
	}
	return in, err
}

func (e *Engine) inboxContent(t *record, m *channel.Message, source, from string) (inbox.Prepared, error) {
	return e.inbox.Prepare(inbox.Content{
		Title: m.Title, Body: m.Body, Format: inbox.Format(m.Format), URL: m.URL, Source: source, From: from, Data: m.Data, Labels: t.labels(),
	}, t.message.Sensitive)
}

// gather lists and counts an intent's audience, and freezes a large one.
func (e *Engine) gather(in *intent, to *Audience) (err error) {
	t := &in.task
	if in.owners, err = to.owners(t); err == nil {
		in.owners, err = e.withoutKnownAddresses(t, to, in.owners)
	}
	t.eachTarget(in.owners, func(c channel.Name, _ inbox.Owner) {
		if t.counts.Pending++; c == channel.Inbox {
			in.inboxes++
		}
	})
	if to.size() > smallAudience {
		in.owners, in.chunks = nil, freeze(in.owners, max(1, chunkSize/(len(t.message.Channels)*t.targetWeight())))
	}
	return err
}

// fingerprint tells a repeat of a normalised request from another request.
func (e *Engine) fingerprint(r *Request) (_ []byte, err error) {
	const size = 16
	if r.Data != "" {
		r = new(*r)
		if r.Data, err = r.Data.Canonical(); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(r, json.Deterministic(true))
	if r.Sensitive {
		// A plain hash would give a short code away to whoever tried them all.
		return secret.Sum(e.fingerprintKey, text)[:size], err
	}
	sum := sha256.Sum256(text)
	return sum[:size], err
}

// contentSum tells identical content from other content, whoever gets it and when.
func (e *Engine) contentSum(r *Request) (string, error) {
	sum, err := e.fingerprint(&Request{
		Title: r.Title, Body: r.Body, Format: r.Format, URL: r.URL, Data: r.Data, Topic: r.Topic, BusinessKey: r.BusinessKey,
		Sensitive: r.Sensitive, Attachments: r.Attachments, Options: r.Options, Template: r.Template,
	})
	return hex.EncodeToString(sum), err
}
