package channel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// maxReply bounds what is read of an answer. The largest real one has a result
// for each of 1,000 messages.
const maxReply = 1 << 20

// HTTPSettings is part of the settings of every type that speaks HTTP.
type HTTPSettings struct {
	BaseURL  URL `json:"base_url,omitempty"`
	ProxyURL URL `json:"proxy_url,omitempty"`
}

// Client makes a provider's HTTP calls, and knows whether a failed one had left.
// It follows no redirect and ignores the environment's proxy, so it reaches only
// what an admin has configured.
type Client struct {
	// Base is base_url or the type's default, without a slash at its end.
	Base string
	// Host is that of Base, for a signature that covers it.
	Host      string
	transport *http.Transport
}

// NewClient checks the settings. defaultBase may be empty.
func NewClient(env Env, s HTTPSettings, defaultBase string) (*Client, error) {
	c := &Client{Base: strings.TrimRight(cmp.Or(string(s.BaseURL), defaultBase), "/"), transport: &http.Transport{
		DialContext:         (&net.Dialer{KeepAlive: 15 * time.Second}).DialContext,
		MaxIdleConnsPerHost: env.Concurrency + 1,
		// Below the 5 s after which some servers hang up: a request that crosses
		// with that would be left in doubt.
		IdleConnTimeout:     4 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
		DisableCompression:  true,
	}}
	if s.BaseURL != "" || defaultBase != "" {
		base, err := URL(c.Base).Parse("base_url", "http", "https")
		if err != nil {
			return nil, err
		}
		c.Host = base.Host
	}
	if s.ProxyURL != "" {
		proxy, err := s.ProxyURL.Parse("proxy_url", "http", "https", "socks5")
		if err != nil {
			return nil, err
		}
		c.transport.Proxy = http.ProxyURL(proxy)
	}
	return c, nil
}

// Parse returns a fault, which does not quote the URL, unless it has a host and one of the schemes.
func (u URL) Parse(field string, schemes ...string) (*url.URL, error) {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Hostname() == "" || !slices.Contains(schemes, parsed.Scheme) {
		return nil, fault.Field(field, "invalid_value", "must be a URL that starts with %s://, with special characters percent-encoded", strings.Join(schemes, ":// or "))
	}
	return parsed, nil
}

// Close ends the idle connections.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

// Response is an answer with any status.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do makes one request, which takes header for its own. It returns a verdict,
// which never quotes the URL, if no whole answer came.
func (c *Client) Do(ctx context.Context, method, address string, header http.Header, body []byte) (Response, *Verdict) {
	// The transport tries again by itself only if it has written nothing.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return Response{}, new(Common.Verdict(CodeBadMessage, "the request's URL is not valid"))
	}
	if header != nil {
		request.Header = header
	}
	request.Header["User-Agent"] = userAgent
	if user := request.URL.User; user != nil && request.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return Response{}, new(NetworkVerdict(err, connected.Load()))
	}
	defer response.Body.Close()
	r := Response{Status: response.StatusCode, Header: response.Header}
	if response.ContentLength != 0 {
		if r.Body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
			return r, new(NetworkVerdict(err, true))
		}
	}
	return r, nil
}

var userAgent = []string{"notifyhub"}

// PostJSON sends request as JSON and decodes the answer as Response.Decode does.
func (c *Client) PostJSON(ctx context.Context, address string, header http.Header, request, answer any) (Response, *Verdict) {
	body, err := json.Marshal(request, json.Deterministic(true))
	if err != nil {
		return Response{}, new(Common.Verdict(CodeBadMessage, err.Error()))
	}
	if header == nil {
		header = http.Header{}
	}
	header.Set("Content-Type", "application/json")
	response, failure := c.Do(ctx, http.MethodPost, address, header, body)
	if failure == nil {
		failure = response.Decode(answer)
	}
	return response, failure
}

// NetworkVerdict classifies an error of the network, given whether the message
// may have left before it.
func NetworkVerdict(err error, left bool) Verdict {
	code := CodeCutOff
	if timeout, ok := errors.AsType[net.Error](err); !left {
		code = CodeUnreachable
	} else if ok && timeout.Timeout() {
		code = CodeTimeout
	}
	return Common.Verdict(code, err.Error())
}

// Decode reads the body into answer at any status, since providers explain their
// errors there. If it is not such JSON, the result is Unexpected. The caller must
// still see positive proof of success: {} decodes too.
func (r Response) Decode(answer any) *Verdict {
	if json.Unmarshal(r.Body, answer, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) != nil {
		return new(r.Unexpected())
	}
	return nil
}

// Unexpected is the verdict on an answer that neither proves success nor holds one
// of the provider's codes. It goes by the status, and does not quote the body,
// which may echo the request.
func (r Response) Unexpected() Verdict {
	if r.Status/100 == 2 {
		return Common.Verdict(CodeBadReply, "HTTP "+strconv.Itoa(r.Status)+" with a body of "+strconv.Itoa(len(r.Body))+" bytes that is not the expected answer")
	}
	code, text := "http_"+strconv.Itoa(r.Status), http.StatusText(r.Status)
	v := Common.Verdict(code, text)
	if _, known := Common[code]; !known && r.Status >= 500 {
		v = ProviderFault.Verdict(code, text)
	}
	if after := r.RetryAfter(); after > 0 {
		v.After = after
	}
	return v
}

// RetryAfter reads that header, in seconds or as a date; zero if there is none.
func (r Response) RetryAfter() time.Duration {
	text := strings.TrimSpace(r.Header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(text, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}
