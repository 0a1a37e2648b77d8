package api

import (
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
)

const (
	maxCallbacks = 64
	callbackTime = 5 * time.Second
)

// rawReply is an answer that is not JSON.
type rawReply struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// Each provider proves itself in its own way, which its adapter checks.
func (a *API) receiptRoutes() {
	anyQuery := func(op *huma.Operation) { op.SkipValidateParams = true }
	handle(a, route{"POST /v1/receipts/{name}", "postReceipts", "Where a provider posts its receipts", anybody}, a.receive, anyQuery, rawBody(maxBody, "*/*"))
	handle(a, route{"GET /v1/receipts/{name}", "verifyReceipts", "Where WeChat verifies that URL", anybody}, a.receive, anyQuery)
}

func (a *API) receive(c call, in *ByName) (*rawReply, error) {
	p, err := a.c.Tasks.Receiver(c, in.Name)
	if err != nil {
		return nil, err
	}
	// Anybody can get this far, so callbacks have a share of their own, and little time.
	select {
	case a.callbacks <- struct{}{}:
		defer func() { <-a.callbacks }()
	default:
		return nil, fault.Overloaded()
	}
	_ = http.NewResponseController(c.writer).SetReadDeadline(time.Now().Add(callbackTime)) // else the server's holds
	content, err := readAll(c.request.Body, maxBody)
	if err != nil {
		return nil, err
	}
	answer, err := a.c.Tasks.Receive(c, p, channel.Callback{Method: c.request.Method, Query: c.request.URL.Query(), Body: content})
	return &rawReply{ContentType: answer.ContentType, Body: []byte(answer.Body)}, err
}

// rawBody declares a body that the handler reads itself.
func rawBody(limit int64, contentTypes ...string) option {
	return func(op *huma.Operation) {
		op.MaxBodyBytes, op.RequestBody = limit, &huma.RequestBody{Content: map[string]*huma.MediaType{}}
		for _, contentType := range contentTypes {
			op.RequestBody.Content[contentType] = &huma.MediaType{}
		}
	}
}

func readAll(r io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(content)) > limit {
		return nil, tooLarge(limit)
	}
	return content, unreadable(err)
}

// unreadable blames the caller for a body that broke off.
func unreadable(err error) error {
	if err == nil || fault.Is(err, fault.Unavailable) {
		return err
	}
	return &fault.Error{Kind: fault.Malformed, Code: "unreadable_body", Field: "request", Message: "could not be read: " + err.Error()}
}
