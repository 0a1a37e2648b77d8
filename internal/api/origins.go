package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rs/cors"
	"golang.org/x/net/idna"
)

// preflightLife is the longest that Chromium keeps the answer to a preflight.
const preflightLife = 2 * time.Hour

// shareInbox lets pages on other origins call the inbox routes. Those take a token and
// never a cookie, so credentials stay off.
func shareInbox(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 { // which the library would take for all
		return next
	}
	shared := cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowedHeaders: []string{"Authorization", "Content-Type", "Last-Event-ID", "Idempotency-Key"},
		ExposedHeaders: []string{"Retry-After", "Idempotent-Replayed"},
		MaxAge:         int(preflightLife.Seconds()),
	}).Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// An answer without Origin needs no Vary, since no answer may be stored.
		if r.Header["Origin"] != nil && strings.HasPrefix(r.URL.EscapedPath()+"/", "/v1/inbox/") {
			shared.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// ParseOrigins reads a comma-separated list, and spells each origin as browsers do.
func ParseOrigins(list string) (origins []string, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		origin, err := parseOrigin(text)
		if err != nil {
			// What comes before an @ may be a password.
			return nil, fmt.Errorf("%q %w", text[strings.LastIndex(text, "@")+1:], err)
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

var (
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	hostName     = regexp.MustCompile(`^([a-z0-9_-]+\.?)+$`)
	errNoOrigin  = errors.New("is not an origin such as https://shop.example.com or http://localhost:3000")
)

func parseOrigin(text string) (string, error) {
	if strings.Contains(text, "*") {
		return "", errors.New("has a wildcard; list each origin in full, such as https://shop.example.com")
	}
	u, err := url.Parse(text)
	if err != nil || defaultPorts[u.Scheme] == "" {
		return "", errNoOrigin
	}
	host, ok := originHost(u)
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPorts[u.Scheme]), 10, 16)
	if !ok || err != nil || port == 0 {
		return "", errNoOrigin
	}
	origin := u.Scheme + "://" + host
	if port := strconv.FormatUint(port, 10); port != defaultPorts[u.Scheme] {
		origin += ":" + port
	}
	if u.User != nil || (u.Path != "" && u.Path != "/") || strings.ContainsAny(text, "?#") {
		return "", fmt.Errorf("is more than an origin, which has no path, query or user; write %s", origin)
	}
	return origin, nil
}

func originHost(u *url.URL) (host string, ok bool) {
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && ip.Is6() {
		return "[" + ip.String() + "]", ip.Zone() == "" && strings.HasPrefix(u.Host, "[")
	}
	host, err := idna.ToASCII(strings.ToLower(u.Hostname()))
	return host, err == nil && hostName.MatchString(host)
}
