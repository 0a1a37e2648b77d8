package demo

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func checkListen(address string) error {
	if host, _, err := net.SplitHostPort(address); err != nil || !isLoopback(host) {
		return fmt.Errorf("--listen %q: a demo publishes its admin's password, so it serves only on a loopback address such as 127.0.0.1:8080", address)
	}
	return nil
}

// onlyLoopbackHosts keeps out a web page whose own name has been pointed at loopback.
func onlyLoopbackHosts(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "a demo answers only as localhost or a loopback address", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}
