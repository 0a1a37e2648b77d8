// Package weixin is what WeCom and WeChat Official Accounts have in common: the
// form of a call, access tokens and the callback cipher. Their error codes are not
// among it, as one number means different things to each.
package weixin

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// API is one account's calls.
type API struct {
	*channel.Client
	Codes channel.Codes
	// Secret is kept out of verdicts.
	Secret channel.Secret
}

// Request is a POST of JSON or of Body, or a GET if it has neither.
type Request struct {
	Path  string
	Query url.Values
	JSON  any

	ContentType string
	Body        []byte

	token string
}

// Call returns Accepted for errcode 0. Unless answer is nil, the reply is decoded
// into it, also after a refusal, which may name those it concerns.
func (a *API) Call(ctx context.Context, r Request, answer any) channel.Verdict {
	response, status, failure := a.exchange(ctx, r)
	if failure != nil {
		if answer != nil {
			_ = response.Decode(answer) // the refusal stands without its details
		}
		return *failure
	}
	if status.Code == nil || answer != nil && response.Decode(answer) != nil {
		return response.Unexpected()
	}
	return channel.Verdict{Class: channel.Accepted}
}

// status is the part of an answer that this package reads itself.
type status struct {
	// Code is absent from an Official Account's answer that holds a token.
	Code    *int   `json:"errcode"`
	Message string `json:"errmsg"`

	Token   string `json:"access_token"`
	Seconds int32  `json:"expires_in"`
}

// exchange fails unless the answer is JSON with status 2xx and no error code.
func (a *API) exchange(ctx context.Context, r Request) (response channel.Response, s status, failure *channel.Verdict) {
	switch address := a.address(r); {
	case r.JSON != nil:
		response, failure = a.PostJSON(ctx, address, nil, r.JSON, &s)
	case r.Body != nil:
		response, failure = a.read(ctx, http.MethodPost, address, http.Header{"Content-Type": {r.ContentType}}, r.Body, &s)
	default:
		response, failure = a.read(ctx, http.MethodGet, address, nil, nil, &s)
	}
	switch {
	case failure != nil:
		failure.Message = channel.Hide(failure.Message, r.token)
	// A code under a 5xx is a gateway's, and does not prove that nothing was sent.
	case s.Code != nil && *s.Code != 0 && response.Status < http.StatusInternalServerError:
		failure = new(a.Codes.Verdict(strconv.Itoa(*s.Code), channel.Redact(s.Message, r.token, string(a.Secret))))
		failure.After = max(failure.After, response.RetryAfter())
	case response.Status/100 != 2:
		failure = new(response.Unexpected())
	}
	return response, s, failure
}

func (a *API) read(ctx context.Context, method, address string, header http.Header, body []byte, s *status) (channel.Response, *channel.Verdict) {
	response, failure := a.Do(ctx, method, address, header, body)
	if failure == nil {
		failure = response.Decode(s)
	}
	return response, failure
}

func (a *API) address(r Request) string {
	query := url.Values{}
	maps.Copy(query, r.Query)
	if r.token != "" {
		query.Set("access_token", r.token)
	}
	if len(query) == 0 {
		return a.Base + r.Path
	}
	return a.Base + r.Path + "?" + query.Encode()
}
