package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/websocket"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

var gotifyMessage = []byte(`{"title":"` + title + `","message":"` + body + `","priority":5}`)

// gotifyThing is an application, which stands for an inbox, or a client.
type gotifyThing struct {
	ID    int
	Token string
}

func (t gotifyThing) header() string { return "X-Gotify-Key: " + t.Token + "\r\n" }

// withGotify makes a client and an application for f, and deletes them and their
// messages afterwards.
func withGotify(f func(client, application gotifyThing) (figure, error)) (figure, error) {
	gotify := testbed.Client{URL: *gotifyURL}
	headers := []string{
		"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(*gotifyUser)), "Content-Type", "application/json",
	}
	var client, application gotifyThing
	err := errors.Join(
		gotify.Call("POST /client", `{"name":"bench"}`, &client, headers...),
		gotify.Call("POST /application", `{"name":"bench"}`, &application, headers...),
	)
	if err != nil {
		return figure{}, err
	}
	result, err := f(client, application)
	return result, errors.Join(err,
		gotify.Call(fmt.Sprint("DELETE /client/", client.ID), nil, nil, headers...),
		gotify.Call(fmt.Sprint("DELETE /application/", application.ID), nil, nil, headers...),
	)
}

func gotifyLoad(connections int, call func(*conn) error) (figure, error) {
	t, err := load(*gotifyURL, connections, *duration, call)
	if err != nil {
		return figure{}, err
	}
	return t.figure(1), nil
}

func (t gotifyThing) send(c *conn) error {
	_, err := c.do("POST /message", t.header(), gotifyMessage)
	return err
}

func gotifySend(connections int) func() (figure, error) {
	return func() (figure, error) {
		return withGotify(func(_, application gotifyThing) (figure, error) { return gotifyLoad(connections, application.send) })
	}
}

// gotifyLive is live on the peer's WebSocket, with one stream open.
func gotifyLive() (figure, error) {
	return withGotify(func(client, application gotifyThing) (figure, error) {
		stream, err := websocket.Dial("ws"+strings.TrimPrefix(*gotifyURL, "http")+"/stream?token="+url.QueryEscape(client.Token), "", *gotifyURL)
		if err != nil {
			return figure{}, err
		}
		arrived := make(chan time.Time, 1)
		go func() {
			for message := []byte(nil); websocket.Message.Receive(stream, &message) == nil; {
				arrived <- time.Now()
			}
		}()
		f, err := delays(*gotifyURL, arrived, application.send)
		return f, errors.Join(err, stream.Close())
	})
}

// gotifyList measures the peer's best case: its only inbox, of 100 messages.
// Among 1,000 inboxes it is more than ten times slower.
func gotifyList() (figure, error) {
	return withGotify(func(client, application gotifyThing) (figure, error) {
		c, err := dial(*gotifyURL)
		if err != nil {
			return figure{}, err
		}
		defer c.Close()
		for range 100 {
			if err := application.send(c); err != nil {
				return figure{}, err
			}
		}
		return gotifyLoad(64, func(c *conn) error {
			answer, err := c.do(fmt.Sprintf("GET /application/%d/message?limit=20", application.ID), client.header(), nil)
			return holds(answer, listed, 20, err)
		})
	})
}
