package api

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/operator"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// route names an operation and says who may call it.
type route struct {
	pattern string // method and path
	id      string
	summary string
	access  access
}

// call is a request's context, with whoever made it.
type call struct {
	context.Context //nolint:containedctx // It is the context, with typed values.
	request         *http.Request
	writer          http.ResponseWriter
	key             *auth.Caller
	user            auth.User
	session         *operator.Session
}

type callKey struct{}

// Value returns the call itself for callKey.
func (c call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// sees returns the application whose tasks the caller may look at.
func (c call) sees() int64 { return task.Sees(c.key) }

// reply is an answer that is only a body.
type reply[T any] struct{ Body T }

func answer[T any](body T, err error) (*reply[T], error) { return &reply[T]{body}, err }

// option adjusts an operation.
type option func(*huma.Operation)

func status(code int) option { return func(op *huma.Operation) { op.DefaultStatus = code } }

func largeBody(op *huma.Operation) { op.MaxBodyBytes = maxLargeBody }

// smallBody is for a route that anybody may call, and whose body no budget covers.
func smallBody(op *huma.Operation) { op.MaxBodyBytes = freeBytes }

// handle registers a handler under a route.
func handle[I, O any](a *API, r route, handler func(call, *I) (*O, error), options ...option) {
	method, path, _ := strings.Cut(r.pattern, " ")
	r.access.role = r.access.roleFor(method)
	op := huma.Operation{
		Method: method, Path: path, OperationID: r.id, Summary: r.summary,
		MaxBodyBytes: maxBody, BodyReadTimeout: time.Minute,
		SkipValidateBody: true, // the operations check, for every way in alike
		Middlewares:      huma.Middlewares{a.guard(r)},
	}
	describeAccess(&op, r.access)
	for _, option := range options {
		option(&op)
	}
	huma.Register(a.huma, op, func(ctx context.Context, in *I) (*O, error) {
		c, _ := ctx.Value(callKey{}).(call)
		out, err := handler(c, in)
		if err != nil {
			return nil, a.problem(err)
		}
		return out, nil
	})
}

// guard admits and authorises a request before any of its body is read.
func (a *API) guard(r route) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		g := humagin.Unwrap(ctx)
		if r.id != streamID && r.access.needsCredential() {
			start := time.Now()
			defer func() {
				a.durations.WithLabelValues(r.id, strconv.Itoa(g.Writer.Status())).Observe(time.Since(start).Seconds())
			}()
			leave, err := a.load.admit(g.Request)
			if err != nil {
				a.refuse(g, err)
				return
			}
			defer leave()
		}
		c, err := a.authorise(g, r.access)
		if err == nil {
			err = checkRequest(g, ctx.Operation())
		}
		if err != nil {
			a.refuse(g, err)
			return
		}
		next(huma.WithContext(ctx, c))
	}
}

func checkRequest(g *gin.Context, op *huma.Operation) error {
	for _, param := range g.Params {
		if err := input.RequiredKey(param.Key, param.Value); err != nil {
			return err
		}
	}
	if op.RequestBody == nil {
		return nil
	}
	if g.Request.ContentLength > op.MaxBodyBytes {
		return tooLarge(op.MaxBodyBytes)
	}
	// JSON is JSON, whatever curl -d calls it. Every change needs a header, so a
	// form on another site gains nothing by this.
	if op.RequestBody.Content["application/json"] != nil {
		delete(g.Request.Header, "Content-Type")
	}
	return nil
}

func tooLarge(limit int64) error {
	size := strconv.FormatInt(limit>>20, 10) + " MiB"
	if limit < 1<<20 {
		size = strconv.FormatInt(limit>>10, 10) + " KiB"
	}
	return &fault.Error{Kind: fault.TooLarge, Code: "body_too_large", Field: "request", Message: "is larger than " + size + ", which is the limit of this call"}
}

// ByID is the input of a route whose path holds one of our ids.
type ByID struct {
	ID string `path:"id"`
}

// id is zero, which nothing has, if the path holds no id.
func (p ByID) id() store.ID {
	if id, ok := store.ParseID(p.ID); ok {
		return id
	}
	return 0
}

// Paging is the input of every list.
type Paging struct {
	Limit  int    `query:"limit" default:"20" minimum:"1" maximum:"200"`
	Cursor string `query:"cursor" maxLength:"400" doc:"The next_cursor of the page before"`
}

// cursorID reads a cursor that is an id. Without a cursor it returns first.
func (p Paging) cursorID(first store.ID) (store.ID, error) {
	if p.Cursor == "" {
		return first, nil
	}
	if id, ok := store.ParseID(p.Cursor); ok {
		return id, nil
	}
	return 0, store.BadCursor()
}

// newestFirst answers with the page of a list that lies below the cursor's id.
func newestFirst[R any](p Paging, page func(before store.ID) (R, error)) (*reply[R], error) {
	before, err := p.cursorID(store.LastID)
	if err != nil {
		return nil, err
	}
	return answer(page(before))
}

var noContent = status(http.StatusNoContent)
