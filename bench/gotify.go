package main

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

var gotifyMessage = []byte(`{"title":"` + title + `","message":"` + body + `","priority":5}`)

// gotifyThing is an application, which stands for an inbox, or a client.
type gotifyThing struct {
	ID    int
	Token string
}

func (t gotifyThing) header() string { return "X-Gotify-Key: " + t.Token + "\r\n" }

// withGotify makes a client and some applications for f, and deletes them and
// their messages afterwards.
func withGotify(applications int, f func(client gotifyThing, applications []gotifyThing) (figure, error)) (figure, error) {
	gotify := testbed.Client{URL: *gotifyURL}
	password := "Basic " + base64.StdEncoding.EncodeToString([]byte(*gotifyUser))
	made := make([]gotifyThing, 1+applications)
	kind := func(i int) string { return []string{"/client", "/application"}[min(i, 1)] }
	if err := gotify.Call("POST /client", testbed.Object{"name": "bench"}, &made[0], "Authorization", password, "Content-Type", "application/json"); err != nil {
		return figure{}, err
	}
	for i := 1; i < len(made); i++ {
		err := gotify.Call("POST /application", testbed.Object{"name": "bench"}, &made[i], "X-Gotify-Key", made[0].Token, "Content-Type", "application/json")
		if err != nil {
			return figure{}, err
		}
	}
	result, err := f(made[0], made[1:])
	for i := 0; err == nil && i < len(made); i++ {
		err = gotify.Call(fmt.Sprintf("DELETE %s/%d", kind(i), made[i].ID), nil, nil, "Authorization", password)
	}
	return result, err
}

func gotifyLoad(connections int, duration time.Duration, call func(*conn) error) (figure, error) {
	t, err := load(*gotifyURL, connections, duration, call)
	if err != nil {
		return figure{}, err
	}
	return t.figure(1), nil
}

func gotifySend(connections int) func() (figure, error) {
	return func() (figure, error) {
		return withGotify(1, func(_ gotifyThing, applications []gotifyThing) (figure, error) {
			return gotifyLoad(connections, *duration, func(c *conn) error {
				_, err := c.do("POST /message", applications[0].header(), gotifyMessage)
				return err
			})
		})
	}
}

func gotifyList(inboxes, items int) func() (figure, error) {
	return func() (figure, error) {
		return withGotify(inboxes, func(client gotifyThing, applications []gotifyThing) (figure, error) {
			if err := gotifyFill(applications, items); err != nil {
				return figure{}, err
			}
			return gotifyLoad(64, *duration, func(c *conn) error {
				answer, err := c.do(fmt.Sprintf("GET /application/%d/message?limit=20", applications[rand.N(inboxes)].ID), client.header(), nil)
				return holds(answer, listed, 20, err)
			})
		})
	}
}

func gotifyFill(applications []gotifyThing, items int) error {
	var sent atomic.Int64
	var group errgroup.Group
	for range 8 {
		group.Go(func() error {
			c, err := dial(*gotifyURL)
			if err != nil {
				return err
			}
			defer c.Close()
			for n := int(sent.Add(1)); err == nil && n <= len(applications)*items; n = int(sent.Add(1)) {
				_, err = c.do("POST /message", applications[n%len(applications)].header(), gotifyMessage)
			}
			return err
		})
	}
	return group.Wait()
}
