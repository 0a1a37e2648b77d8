package demo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

type object = map[string]any

// patience bounds each wait for the engine.
const patience = time.Minute

// client calls the API. Its first error ends its context, and so every later call and
// wait, which lets a story be told without a check after each line.
type client struct {
	ctx      context.Context //nolint:containedctx // See above.
	fail     context.CancelCauseFunc
	http     *http.Client
	url, key string
}

func newClient(ctx context.Context, url, key string) client {
	c := client{url: url, key: key, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}}
	return c.within(ctx)
}

// within returns a client with errors of its own.
func (c client) within(ctx context.Context) client {
	c.ctx, c.fail = context.WithCancelCause(ctx)
	return c
}

func (c client) with(credential string) client {
	c.key = credential
	return c
}

func (c client) err() error { return context.Cause(c.ctx) }

func (c client) check(err error) {
	if err != nil {
		c.fail(err)
	}
}

// do makes a call such as "PUT /v1/rules".
func (c client) do(route string, body any) { ask[struct{}](c, route, body) }

// ask makes a call and returns its answer, which is zero after an error.
func ask[T any](c client, route string, body any) (answer T) {
	if err := c.call(route, body, &answer); err != nil {
		c.fail(fmt.Errorf("%s: %w", route, err))
	}
	return answer
}

func (c client) call(route string, body, answer any) (err error) {
	var text []byte
	if body != nil {
		if text, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return err
		}
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.ctx, method, c.url+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(response.Body); err != nil || response.StatusCode == http.StatusNoContent {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s: %s", response.Status, text)
	}
	return json.Unmarshal(text, answer)
}

type list[T any] struct {
	Items []T `json:"items"`
}

type identified struct {
	ID string `json:"id"`
}

// batch posts items, all of which must be taken.
func (c client) batch(path string, items []object) {
	for _, item := range ask[list[object]](c, "POST "+path, object{"items": items}).Items {
		if refusal := item["error"]; refusal != nil {
			c.fail(fmt.Errorf("POST %s: %v", path, refusal))
		}
	}
}

// send returns the notification's id.
func (c client) send(notification object) string {
	return ask[identified](c, "POST /v1/notifications", notification).ID
}

func (c client) sendAll(notifications []object) { c.batch("/v1/notifications/batch", notifications) }

// until waits for the engine.
func (c client) until(what string, done func() bool) {
	for began := time.Now(); c.err() == nil && !done(); time.Sleep(2*time.Millisecond + time.Since(began)/10) {
		if time.Since(began) > patience {
			c.fail(fmt.Errorf("gave up waiting until %s", what))
		}
	}
}
