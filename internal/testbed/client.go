package testbed

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Client calls a server with one credential. It knows the API only by its JSON,
// as an outside caller does.
type Client struct {
	URL        string
	Credential string
	// Cookie and CSRFToken are an operator's session.
	Cookie, CSRFToken string
}

// Object is a JSON object.
type Object = map[string]any

// Response is an answer, read to its end.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}

// User returns a client with an inbox token that is signed as a host application would.
func (c Client) User(recipient string) Client {
	c.Credential = Sign(jwt.MapClaims{"sub": recipient, "aud": "inbox", "exp": time.Now().Add(1000 * time.Hour).Unix()})
	return c
}

// Sign makes a JWT with InboxSecret.
func Sign(claims jwt.MapClaims) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(InboxSecret))
	if err != nil {
		panic(err)
	}
	return token
}

// Request makes the request for a route such as "GET /v1/inbox". A string body
// goes as it is and any other as JSON. headers alternate names and values.
func (c Client) Request(ctx context.Context, route string, body any, headers ...string) (*http.Request, error) {
	var data []byte
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if c.Credential != "" {
		request.Header.Set("Authorization", "Bearer "+c.Credential)
	}
	if c.Cookie != "" {
		request.Header.Set("Cookie", c.Cookie)
		request.Header.Set("X-CSRF-Token", c.CSRFToken)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request, nil
}

// Try makes a call. Its error is the network's; any status is an answer.
func (c Client) Try(route string, body any, headers ...string) (Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	request, err := c.Request(ctx, route, body, headers...)
	if err != nil {
		return Response{}, err
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return Response{Status: response.StatusCode, Header: response.Header, Body: data}, err
}

// SignIn returns a client with an operator's session.
func (c Client) SignIn(name, password string) (Client, error) {
	response, err := Client{URL: c.URL}.Try("POST /v1/session", Object{"name": name, "password": password}, "X-CSRF-Token", "none")
	if err == nil && response.Status != http.StatusOK {
		err = fmt.Errorf("sign in: %d %s", response.Status, response.Body)
	}
	if err != nil {
		return c, err
	}
	cookie, _, _ := strings.Cut(response.Header.Get("Set-Cookie"), ";")
	return Client{URL: c.URL, Cookie: cookie, CSRFToken: Parse(response.Body).Text("csrf_token")}, nil
}

// Operator makes an account that is named after its role, and signs it in.
func (c Client) Operator(role string) (Client, error) {
	if err := c.Call("POST /v1/operators", Object{"name": role, "role": role, "password": Password}, nil); err != nil {
		return c, err
	}
	return c.SignIn(role, Password)
}

// Call makes a call that must succeed, and decodes its answer into out unless that is nil.
func (c Client) Call(route string, body, out any, headers ...string) error {
	response, err := c.Try(route, body, headers...)
	switch {
	case err != nil:
		return err
	case response.Status/100 != 2:
		return fmt.Errorf("%s: %d %s", route, response.Status, response.Body)
	case out == nil:
		return nil
	}
	return json.Unmarshal(response.Body, out)
}

// Event is a server-sent event. A comment has the name ":".
type Event struct{ ID, Name, Data string }

// Stream opens the inbox stream. Its channel closes when the stream or ctx ends.
func (c Client) Stream(ctx context.Context, headers ...string) (<-chan Event, error) {
	request, err := c.Request(ctx, "GET /v1/inbox/stream", nil, headers...)
	if err != nil {
		return nil, err
	}
	response, err := httpClient.Do(request) //nolint:bodyclose // The goroutine below does.
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("stream: %d %s", response.StatusCode, text)
	}
	events := make(chan Event, 16)
	go func() {
		defer close(events)
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		lines.Buffer(nil, 4<<20)
		for event := (Event{}); lines.Scan(); {
			switch field, value, found := strings.Cut(lines.Text(), ": "); {
			case field == "id":
				event.ID = value
			case field == "event":
				event.Name = value
			case field == "data":
				event.Data = value
			case field == "" && found:
				event.Name = ":"
			case field == "" && event.Name != "":
				select {
				case events <- event:
				case <-ctx.Done():
				}
				event = Event{}
			}
		}
	}()
	return events, nil
}

// CloseIdleConnections hangs up, so that a server that shuts down does not wait
// for connections that were opened and never used.
func CloseIdleConnections() { httpClient.CloseIdleConnections() }
