package api_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheWebIsServedWithRelativeLinksAndCached(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		nobody := h.With("")
		for _, path := range []string{"/", "/inbox", "/widget.js"} {
			page := nobody.Do("GET "+path, nil)
			require.Equal(t, 200, page.Status, path)
			assert.Equal(t, "no-cache", page.Header.Get("Cache-Control"))
			assert.Equal(t, 304, nobody.Do("GET "+path, nil, "If-None-Match", page.Header.Get("ETag")).Status)
			assert.Equal(t, page.Body, nobody.Do("GET "+path, nil, "Accept-Encoding", "identity").Body)
		}
		page := nobody.Do("GET /", nil)
		assert.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'self'")
		links := regexp.MustCompile(`(?:src|href)="(.)([^"]*)"`).FindAllStringSubmatch(string(page.Body), -1)
		require.NotEmpty(t, links)
		for _, link := range links {
			assert.Equal(t, ".", link[1])
			asset := nobody.Do("GET "+link[2], nil)
			assert.Regexp(t, `^(text/javascript|text/css|image/svg)`, asset.Header.Get("Content-Type"))
			assert.Contains(t, asset.Header.Get("Cache-Control"), "immutable")
		}
		assert.Equal(t, 404, nobody.Do("GET /assets/gone.js", nil).Status)
	})
}
