package api

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

const streamID = "streamInbox"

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
	s := &stream{a: a, user: c.user, last: after}
	if after == 0 {
		s.last = store.FirstID(a.c.DB.Now()) - 1
	}
	var err error
	if s.feed, err = a.c.Inbox.Follow(c, c.user.Recipient, after); err != nil {
		a.streams.leave(c.user.Recipient)
		return nil, err
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		g := humagin.Unwrap(ctx)
		var err error
		if s.conn, err = takeOver(g.Writer, g.Request); err != nil {
			s.close()
			return
		}
		go s.serve()
	}}, nil
}

// stream writes one feed to one connection.
type stream struct {
	a    *API
	user auth.User
	feed *inbox.Feed
	conn *eventConn
	last store.ID // the greatest id that the client has been told
}

func (s *stream) close() {
	s.feed.Close()
	s.a.streams.leave(s.user.Recipient)
}

func (s *stream) serve() {
	defer s.close()
	defer s.conn.close()
	heartbeat := time.NewTicker(s.a.c.Heartbeat)
	defer heartbeat.Stop()
	expiry := time.NewTimer(s.user.ExpiresAt.Sub(s.a.c.DB.Now()))
	defer expiry.Stop()

	for open := s.send([]byte("retry: 1000\n\n")); open; {
		select {
		case <-s.conn.gone:
			return
		case <-s.a.draining.Done():
			open = s.end(shuttingDown())
		case <-expiry.C:
			open = s.end(auth.TokenExpired())
		case <-heartbeat.C:
			open = s.send([]byte(": keep-alive\n\n"))
		case <-s.feed.Ready():
			// Queries grow a stack, which this goroutine would keep while it idles.
			var telling sync.WaitGroup
			telling.Go(func() { open = s.tell() })
			telling.Wait()
		}
	}
}

// send, tell and end report whether the stream goes on.
func (s *stream) send(text []byte) bool {
	err := s.conn.write(text)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.a.streams.dropped.Inc()
	}
	return err == nil
}

func (s *stream) tell() bool {
	var text bytes.Buffer
	if err := s.next(&text); err != nil {
		return s.end(err)
	}
	return text.Len() == 0 || s.send(text.Bytes())
}

func (s *stream) end(why error) bool {
	var text bytes.Buffer
	if writeEvent(&text, "end", 0, s.a.problem(why)) == nil {
		s.send(text.Bytes())
	}
	return false
}

func (s *stream) next(text *bytes.Buffer) error {
	update, err := s.feed.Next(context.Background())
	if s.user.ExpiresAt.Passed(s.a.c.DB.Now()) {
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
