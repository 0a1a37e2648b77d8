// Package smstest takes receipts in place of the server, for the tests of SMS adapters.
package smstest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/notifyhub/notifyhub/internal/channel"
)

// Endpoint is where a simulator can post receipts.
type Endpoint struct {
	// URL holds the token.
	URL     string
	Reports <-chan channel.Report
}

// Listen serves an adapter's Receive on loopback until the test ends.
func Listen(t *testing.T, sender channel.Sender, token string) Endpoint {
	t.Helper()
	receiver, received := sender.(channel.Receiver), make(chan channel.Report, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // Receive refuses one that is cut short
		reports, reply, err := receiver.Receive(channel.Callback{Method: r.Method, Query: r.URL.Query(), Body: body})
		if err != nil || len(reports) == 0 {
			http.Error(w, "no reports", http.StatusBadRequest)
			return
		}
		for _, report := range reports {
			received <- report
		}
		_, _ = io.WriteString(w, reply.Body)
	}))
	t.Cleanup(server.Close)
	return Endpoint{URL: server.URL + "?token=" + url.QueryEscape(token), Reports: received}
}

// Callback returns a posted body with a token.
func Callback(token, body string) channel.Callback {
	return channel.Callback{Method: http.MethodPost, Query: url.Values{"token": {token}}, Body: []byte(body)}
}
