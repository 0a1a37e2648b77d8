package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/api"
	"github.com/notifyhub/notifyhub/internal/app"
)

const (
	shop        = "https://shop.example.com"
	allowOrigin = "Access-Control-Allow-Origin"
)

func allowShop(s *app.Settings) {
	s.AllowedOrigins = "http://localhost:3000, HTTPS://Shop.Example.com:443/"
}

func TestOriginsAreSpelledAsBrowsersDo(t *testing.T) {
	origins, err := api.ParseOrigins(" HTTP://A_b.example:80/ ,https://a.example:80,http://[0:0::1]:03000,https://例子.example,")
	require.NoError(t, err)
	assert.Equal(t, []string{"http://a_b.example", "https://a.example:80", "http://[::1]:3000", "https://xn--fsqu00a.example"}, origins)

	for text, advice := range map[string]string{
		"*": "wildcard", "https://*.example.com": "wildcard",
		shop + "/orders": "write " + shop, shop + "?": "write " + shop, shop + "/#a": "write " + shop, "https://u@shop.example.com": "write " + shop,
		"null": "not an origin", "shop.example.com": "not an origin", "localhost:3000": "not an origin", "ftp://a.example": "not an origin",
		"https://": "not an origin", shop + ":0": "not an origin", shop + ":70000": "not an origin", shop + " " + shop: "not an origin",
		shop + ";a.example": "not an origin", "https://a..example": "not an origin",
	} {
		_, err := api.ParseOrigins(shop + "," + text)
		assert.ErrorContains(t, err, advice, text)
	}
}

func TestOnlyInboxRoutesAnswerAllowedOrigins(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		user := h.user("1")
		preflight := func(path, origin, headers string) http.Header {
			return h.With("").Do("OPTIONS "+path, nil, "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", headers).Header
		}
		allowed := preflight("/v1/inbox/sent", shop, "authorization,content-type,idempotency-key,last-event-id")
		assert.Equal(t, shop, allowed.Get(allowOrigin))
		assert.Equal(t, "7200", allowed.Get("Access-Control-Max-Age"))
		assert.Empty(t, allowed.Get("Access-Control-Allow-Credentials"))
		assert.Empty(t, preflight("/v1/inbox/sent", shop, "x-csrf-token").Get(allowOrigin))

		for _, origin := range []string{"null", "http://shop.example.com", shop + ":8443", shop + ".example.org"} {
			assert.Empty(t, preflight("/v1/inbox", origin, "authorization").Get(allowOrigin), origin)
			assert.Empty(t, user.Do("GET /v1/inbox", nil, "Origin", origin).Header.Get(allowOrigin), origin)
		}
		for _, path := range []string{"/v1/inbox-tokens", "/v1/inbox%2Funread", "/v1/recipients", "/v1/session", "/metrics"} {
			assert.Empty(t, preflight(path, shop, "authorization").Get(allowOrigin), path)
			assert.Empty(t, h.Do("GET "+path, nil, "Origin", shop).Header.Get(allowOrigin), path)
		}

		for route, status := range map[string]int{"GET /v1/inbox": 200, "DELETE /v1/inbox/1": 404, "PUT /v1/inbox/preferences": 400, "GET /v1/inbox/a/b/c": 404} {
			response := user.Do(route, nil, "Origin", shop)
			assert.Equal(t, status, response.Status, route)
			assert.Equal(t, shop, response.Header.Get(allowOrigin), route)
			assert.Contains(t, response.Header.Get("Access-Control-Expose-Headers"), "Retry-After")
		}
		refused := h.With("wrong").Do("GET /v1/inbox/stream", nil, "Origin", shop)
		assert.Equal(t, []any{401, shop}, []any{refused.Status, refused.Header.Get(allowOrigin)})

		request, err := user.Request(t.Context(), "GET /v1/inbox/stream", nil, "Origin", shop)
		require.NoError(t, err)
		stream, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer stream.Body.Close()
		assert.Equal(t, []string{"text/event-stream", shop}, []string{stream.Header.Get("Content-Type"), stream.Header.Get(allowOrigin)})
	}, allowShop)
}

func TestNoOriginIsAllowedByDefault(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		assert.Empty(t, h.user("1").Do("GET /v1/inbox", nil, "Origin", shop).Header.Get(allowOrigin))
	})
}
