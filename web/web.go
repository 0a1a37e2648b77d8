// Package web serves the console, the inbox page and the widget. They are built from
// src into dist, which is committed so that Go alone builds the product.
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

//go:embed dist
var dist embed.FS

// policy lets a page load nothing from other hosts, and run no script but its own.
const policy = "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; object-src 'none'; "

// Handler serves /, /inbox, /widget.js and /assets/. Every link in them is relative, so
// they work under any path prefix.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/{$}", file("index.html", "Content-Security-Policy", policy+"img-src 'self' data:; frame-ancestors 'none'"))
	// A host application may frame the inbox, which shows a message's images when asked to.
	mux.Handle("/inbox", file("inbox.html", "Content-Security-Policy", policy+"img-src * data:"))
	mux.Handle("/widget.js", file("widget.js", "Access-Control-Allow-Origin", "*"))
	assets, _ := fs.Glob(dist, "dist/assets/*") // the pattern is well formed
	for _, asset := range assets {
		name := strings.TrimPrefix(asset, "dist/")
		mux.Handle("/"+name, file(name, "Cache-Control", "public, max-age=31536000, immutable")) // its name holds its hash
	}
	return mux
}

// Not the host's table of types: Windows may call JavaScript plain text, and browsers refuse that.
var types = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml",
}

// form is a file as it is sent.
type form struct {
	content []byte
	tag     string
}

func newForm(content []byte) form {
	return form{content, fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))}
}

// file serves one file with one more header. It is read, and compressed, when first asked for.
func file(name, key, value string) http.HandlerFunc {
	plain := sync.OnceValue(func() form {
		content, err := dist.ReadFile("dist/" + name)
		if err != nil {
			panic(err)
		}
		return newForm(content)
	})
	compressed := sync.OnceValue(func() form {
		var out bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
		_, _ = zip.Write(plain().content) // a buffer takes all
		_ = zip.Close()
		return newForm(out.Bytes())
	})
	return func(w http.ResponseWriter, r *http.Request) {
		header, chosen := w.Header(), plain
		header.Set("Content-Type", types[path.Ext(name)])
		header.Set("Cache-Control", "no-cache")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Vary", "Accept-Encoding")
		header.Set(key, value)
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			header.Set("Content-Encoding", "gzip")
			chosen = compressed
		}
		header.Set("ETag", chosen().tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(chosen().content))
	}
}
