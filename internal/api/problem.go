package api

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
)

const problemType = "application/problem+json"

// Problem is an error as RFC 9457 describes it.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail" doc:"What is wrong, and what to do"`
	Code   string `json:"code" doc:"Stable; for programs to act on"`
	Field  string `json:"field,omitzero" doc:"The value at fault"`

	retryAfter int // seconds
}

func newProblem(status int, code, field, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: code, Field: field}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	header := http.Header{}
	if p.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(p.retryAfter))
	}
	if p.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return header
}

var statuses = map[fault.Kind]int{
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.Malformed:       http.StatusBadRequest,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

func problemOf(f *fault.Error) *Problem {
	p := newProblem(statuses[f.Kind], f.Code, f.Field, f.Public())
	p.retryAfter = int(math.Ceil(f.RetryAfter.Seconds()))
	return p
}

// problem is the one place where an error becomes an answer. What is not a fault
// is logged, and the caller learns nothing of it.
func (a *API) problem(err error) *Problem {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok {
		a.c.Log.Error("request failed", "error", err)
		return newProblem(http.StatusInternalServerError, "internal", "", "the server failed; its log says why")
	}
	if f.Cause != nil {
		a.outageLog.Do(func() { a.c.Log.Error("refusing requests", "code", f.Code, "error", f.Cause) })
	}
	return problemOf(f)
}

func (a *API) refuse(g *gin.Context, err error) { writeProblem(g, a.problem(err)) }

func (a *API) recovered(g *gin.Context, value any) {
	a.refuse(g, fmt.Errorf("panic: %v\n%s", value, debug.Stack()))
}

func writeProblem(g *gin.Context, p *Problem) {
	for name, values := range p.GetHeaders() {
		g.Writer.Header()[name] = values
	}
	g.Header("Content-Type", problemType)
	g.AbortWithStatus(p.Status)
	_ = writeJSON(g.Writer, p) // fails only if the client has gone
}

func init() {
	huma.NewError = func(status int, message string, errs ...error) huma.StatusError {
		return humaProblem(nil, status, message, errs)
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, errs ...error) huma.StatusError {
		p := humaProblem(ctx.Operation(), status, message, errs)
		for name, values := range p.GetHeaders() {
			ctx.SetHeader(name, values[0])
		}
		if p.Status == http.StatusServiceUnavailable {
			// Otherwise net/http would first wait for the rest of the refused body.
			ctx.SetHeader("Connection", "close")
		}
		return p
	}
}

// humaProblem rewords what huma refuses itself: parameters, and unreadable bodies.
func humaProblem(op *huma.Operation, status int, message string, errs []error) *Problem {
	if status == http.StatusRequestEntityTooLarge && op != nil {
		errs = []error{tooLarge(op.MaxBodyBytes)}
	}
	for _, err := range errs {
		if f, ok := errors.AsType[*fault.Error](err); ok {
			return problemOf(f)
		}
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			_, field, _ := strings.Cut(detail.Location, ".")
			code := "invalid_value"
			if strings.HasPrefix(detail.Message, "unknown") {
				code = "unknown_field"
			}
			return problemOf(fault.Field(input.Excerpt(field), code, "%s", strings.ToValidUTF8(detail.Message, "")))
		}
	}
	if status == http.StatusInternalServerError { // the body broke off
		status = http.StatusBadRequest
	}
	return newProblem(status, "unreadable_body", "request", message)
}
