package gateway

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/webhook"
	"github.com/notifyhub/notifyhub/internal/input"
)

type requestSettings struct {
	Method  string                    `json:"method,omitempty" destination:"true" enum:"POST,PUT,PATCH,GET"`
	URL     channel.URL               `json:"url" required:"true"`
	Headers map[string]channel.Secret `json:"headers,omitempty" destination:"true"`
	Secrets map[string]channel.Secret `json:"secrets,omitempty"`
	Body    input.Value               `json:"body,omitzero" destination:"true"`
	Form    map[string]string         `json:"form,omitempty" destination:"true"`
}

// secrets returns what a gateway might echo, such as a token without its "Bearer ".
func (s requestSettings) secrets() (secrets []string) {
	for _, value := range s.Headers {
		secrets = append(secrets, string(value[strings.IndexByte(string(value), ' ')+1:]))
	}
	for _, value := range s.Secrets {
		secrets = append(secrets, string(value))
	}
	return secrets
}

// request is the pattern of every call.
type request struct {
	method, url, contentType string
	query, form              fields
	headers                  map[string]text
	body                     document
	used                     []string
}

// call is a request with its placeholders filled.
type call struct {
	method, url string
	header      http.Header
	body        []byte
}

func newRequest(s settings) (*request, error) {
	if err := input.OneOf("method", s.Method, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodGet); err != nil {
		return nil, err
	}
	c := &compiler{secrets: s.Secrets}
	// A send request must not choose what is called.
	target, _, _ := strings.Cut(string(s.URL), "?")
	c.fixed("url", "its scheme, host or path", target)
	if c.fixed("base_url", "it", string(s.BaseURL)); c.err != nil {
		return nil, c.err
	}
	endpoint, err := webhook.Endpoint(s.BaseURL, s.URL)
	if err != nil {
		return nil, err
	}
	query, err := url.ParseQuery(endpoint.RawQuery)
	if err != nil || endpoint.Fragment != "" {
		c.refuse("url", "must have any %%, ; and # in its query percent-encoded")
	}
	endpoint.RawQuery, endpoint.ForceQuery = "", false

	r := &request{method: cmp.Or(s.Method, http.MethodPost), url: endpoint.String(), query: c.fields("url", query), headers: c.headers(s.Headers)}
	switch {
	case s.Body != "" && len(s.Form) > 0:
		c.refuse("form", "cannot be given with body; keep one")
	case r.method == http.MethodGet && (s.Body != "" || len(s.Form) > 0):
		c.refuse("method", "GET has no body or form; put placeholders in the query of url")
	case s.Body != "":
		r.contentType, r.body = "application/json", c.document("body", s.Body)
	case len(s.Form) > 0:
		form := url.Values{}
		for name, value := range s.Form {
			form.Set(name, value)
		}
		r.contentType, r.form = "application/x-www-form-urlencoded", c.fields("form", form)
	case len(c.used) == 0:
		c.refuse("body", "is required, unless there is a form or the query of url has placeholders")
	}
	r.used = c.used
	return r, c.err
}

var (
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	// ownHeaders are set by the client, whatever it is told.
	ownHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "User-Agent"}
)

func (c *compiler) headers(written map[string]channel.Secret) map[string]text {
	headers := map[string]text{}
	for name, value := range written {
		field, name := "headers."+input.Excerpt(name), http.CanonicalHeaderKey(name)
		switch {
		case !headerName.MatchString(name) || slices.Contains(ownHeaders, name):
			c.refuse(field, "is not a header that can be set")
		case headers[name] != nil:
			c.refuse(field, "is given twice; keep one")
		case value == "" || strings.ContainsFunc(string(value), unicode.IsControl):
			c.refuse(field, "must have a value, without control characters such as line breaks")
		}
		before := len(c.used)
		headers[name] = c.text(field, string(value))
		if slices.ContainsFunc(c.used[before:], func(used string) bool { return used != "id" }) {
			c.refuse(field, "can have no placeholder but {{id}}, since not every text fits in a header")
		}
	}
	return headers
}

func (r *request) uses(placeholder string) bool { return slices.Contains(r.used, placeholder) }

func (r *request) build(s *source) (call, error) {
	c := call{method: r.method, url: r.url, header: http.Header{}}
	if len(r.query) > 0 {
		c.url += "?" + r.query.encode(s)
	}
	if r.body != nil {
		c.body = r.body.encode(s)
	} else if r.form != nil {
		c.body = []byte(r.form.encode(s))
	}
	if r.contentType != "" {
		c.header.Set("Content-Type", r.contentType)
	}
	for name, value := range r.headers {
		c.header.Set(name, value.string(s))
	}
	return c, s.err
}
