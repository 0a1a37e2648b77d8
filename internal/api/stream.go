package api

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	streamID = "streamInbox"
	// slowReader is how long a write may wait before its reader is dropped.
	slowReader = 5 * time.Second
)

type streamInput struct {
	LastEventID string `header:"Last-Event-ID" doc:"The id of the last event received; the items since then come first"`
}

func (a *API) streamRoute() {
	handle(a, route{"GET /v1/inbox/stream", streamID, "New items and the unread count, as server-sent events", inboxToken}, a.openStream,
		func(op *huma.Operation) {
			op.Responses = map[string]*huma.Response{"200": {
				Description: "Events item (an Item), unread (a Count; also sent on connect) and end (a Problem that says why the stream ends)",
				Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: &huma.Schema{Type: huma.TypeString}}},
			}}
		})
}

func (a *API) openStream(c call, in *streamInput) (*huma.StreamResponse, error) {
	after, ok := store.ParseID(in.LastEventID)
	if !ok && in.LastEventID != "" {
		return nil, fault.Field("Last-Event-ID", "invalid_value", "must be the id of an event of this stream")
	}
	if err := a.streams.enter(c.user.Recipient); err != nil {
		return nil, err
	}
	// Before any item, a reconnect resumes from when this stream began.
	s := &stream{a: a, call: c, last: after}
	if after == 0 {
		s.last = store.FirstID(a.c.DB.Now()) - 1
	}
	var err error
	if s.feed, err = a.c.Inbox.Follow(c, c.user.Recipient, after); err != nil {
		a.streams.leave(c.user.Recipient)
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer a.streams.leave(c.user.Recipient)
		defer s.feed.Close()
		s.serve(humagin.Unwrap(ctx).Writer)
	}}, nil
}

// stream writes one feed to one connection.
type stream struct {
	a    *API
	call call
	feed *inbox.Feed
	last store.ID // the greatest id that the client has been told
}

func (s *stream) serve(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store, no-cache, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	heartbeat := time.NewTicker(s.a.c.Heartbeat)
	defer heartbeat.Stop()
	expiry := time.NewTimer(s.call.user.ExpiresAt.Sub(s.a.c.DB.Now()))
	defer expiry.Stop()

	for text, end := bytes.NewBufferString("retry: 1000\n\n"), error(nil); ; {
		if end != nil {
			_ = writeEvent(text, "end", 0, s.a.problem(end)) // a Problem always encodes
		}
		if !s.flush(w, text.Bytes()) || end != nil {
			return
		}
		text = new(bytes.Buffer) // an idle stream keeps no buffer
		select {
		case <-s.call.Done():
			return
		case <-s.a.draining.Done():
			end = shuttingDown()
		case <-expiry.C:
			end = auth.TokenExpired()
		case <-heartbeat.C:
			text.WriteString(": keep-alive\n\n")
		case <-s.feed.Ready():
			end = s.next(text)
		}
	}
}

func (s *stream) next(text *bytes.Buffer) error {
	update, err := s.feed.Next(s.call)
	if s.call.user.ExpiresAt.Passed(s.a.c.DB.Now()) {
		return auth.TokenExpired()
	}
	for i := 0; err == nil && i < len(update.Items); i++ {
		s.last = max(s.last, update.Items[i].ID)
		err = writeEvent(text, "item", s.last, &update.Items[i])
	}
	if err == nil && update.Unread != nil {
		err = writeEvent(text, "unread", s.last, update.Unread)
	}
	return err
}

// writeEvent relies on JSON holding no line break, whatever the text in it.
func writeEvent(text *bytes.Buffer, name string, id store.ID, data any) error {
	if id != 0 {
		text.WriteString("id: " + id.String() + "\n")
	}
	text.WriteString("event: " + name + "\ndata: ")
	err := writeJSON(text, data)
	text.WriteByte('\n')
	return err
}

// flush sends text, and reports whether the reader is still there.
func (s *stream) flush(w http.ResponseWriter, text []byte) bool {
	if len(text) == 0 {
		return true
	}
	control := http.NewResponseController(w)
	deadline := time.Now().Add(slowReader)
	err := control.SetWriteDeadline(deadline)
	if err == nil {
		_, err = w.Write(text)
	}
	err = errors.Join(err, control.Flush())
	if !time.Now().Before(deadline) {
		s.a.streams.dropped.Inc()
		return false
	}
	return err == nil
}
