package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// console stores ten million targets, and times the calls behind the console's pages as
// a viewer, whose answers take longest. Its figure is the slowest call's median.
func console(s *server) (slowest figure, err error) {
	p := jpush()
	defer p.Close()
	routes, err := s.fillForConsole(p)
	if err != nil {
		return slowest, err
	}
	viewer, err := s.admin.Operator("viewer")
	if err != nil {
		return slowest, err
	}
	for _, route := range routes {
		var t timings
		for range 5 {
			began := time.Now()
			if err := viewer.Call("GET "+route, nil, nil); err != nil {
				return slowest, err
			}
			t.each = append(t.each, time.Since(began))
		}
		first := t.each[0]
		fmt.Printf("    %6.1f ms (first %6.1f)  %s\n", t.percentile(50).Seconds()*1000, first.Seconds()*1000, route)
		slowest.p50 = max(slowest.p50, t.percentile(50))
	}
	return slowest, nil
}

// fillForConsole returns the routes to time. Failures are the oldest targets, so that
// nothing finds them by luck.
func (s *server) fillForConsole(p provider) (routes []string, err error) {
	// Each of these campaigns is of 100,000.
	var expired, waiting, inboxes []string
	campaign := func(into *[]string, sends int, more ...any) func() error {
		return func() error {
			ids, err := s.sendEach(sends, func(i int) testbed.Object {
				to := testbed.Object{"recipients": testbed.IDs("", recipients+1)[1:]}
				return testbed.Extend(testbed.Object{"to": to, "business_key": fmt.Sprint("campaign-", i)}, more)
			})
			*into = append(*into, ids...)
			return err
		}
	}
	call := func(route string, body any) func() error {
		return func() error { return s.admin.Call(route, body, nil) }
	}
	var replay struct{ ID string }
	push := []any{"channels", []string{p.channel}}
	for _, step := range []func() error{
		s.addPastHours,
		func() error { return s.provide(p) },
		call("POST /v1/providers/bench/pause", nil),
		campaign(&expired, 2, append(push, "expires_at", time.Now().Add(30*time.Second))...),
		func() error { return s.awaitStatus(expired, "failed") },
		call("POST /v1/providers/bench/resume", nil),
		func() error {
			request := testbed.Object{"filter": testbed.Object{"notification": expired[1]}, "include_expired": true, "reason": "bench"}
			return errors.Join(s.admin.Call("POST /v1/replays", request, &replay), await(func() (bool, error) { return p.taken() == recipients, nil }))
		},
		campaign(&inboxes, 91),
		func() error { return errors.Join(s.awaitStatus(inboxes, "succeeded"), s.fill(recipients, 5)) },
		call("POST /v1/providers/bench/pause", nil),
		campaign(&waiting, 1, push...),
		func() error { return await(func() (bool, error) { return s.hasMetric("notifyhub_jobs 0") }) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	const targets = "/v1/targets?partial=true&limit=50&"
	return []string{
		"/v1/overview?span=1h", "/v1/overview?span=24h", "/v1/overview?span=30d", "/v1/queues", "/v1/providers",
		"/v1/failures", "/v1/failures?channel=jpush", "/v1/failures?topic=order",
		targets, targets + "open=true", targets + "open=true&channel=jpush&reason=expired", targets + "status=failed", targets + "status=pending&provider=bench",
		targets + "channel=sms", targets + "topic=none", targets + "reason=none", targets + "recipient=7", targets + "station=7",
		targets + "notification=" + waiting[0], targets + "status=pending&notification=" + waiting[0],
		"/v1/trace?limit=50&business_key=campaign-0", "/v1/trace?limit=50&recipient=7", "/v1/trace?limit=50&address=13800000007",
		"/v1/notifications?limit=50", "/v1/notifications/" + inboxes[0], "/v1/replays", "/v1/replays/" + replay.ID,
		"/v1/recipients?q=13800000007", "/v1/recipients?q=nobody", "/v1/audit",
	}, nil
}

// addPastHours stores a month of busy hours' totals, which no run has the time to make.
func (s *server) addPastHours() error {
	db, err := testbed.OpenDatabase(s.databaseURL, filepath.Join(s.node.Dir, "data"))
	if err != nil {
		return err
	}
	defer db.Close()
	outcomes := []string{"created", "succeeded", "failed", "skipped"}
	for bucket := range 8 {
		outcomes = append(outcomes, fmt.Sprint("delay:", 4+bucket))
	}
	for ago := 2; ago < 30*24 && err == nil; ago++ {
		var values []any
		for _, channel := range []string{"inbox", "mq", "jpush", "sms", "im", "wechat", "email", "webhook"} {
			for _, outcome := range outcomes {
				values = append(values, time.Now().Truncate(time.Hour).Add(-time.Duration(ago)*time.Hour).UnixMilli(), channel, outcome, 1000)
			}
		}
		rows := strings.Repeat(", (?, ?, ?, ?)", len(values)/4)[1:]
		_, err = db.ExecContext(context.Background(), "INSERT INTO notification_hour (hour, channel, outcome, total) VALUES"+rows, values...) //nolint:gosec // Only marks are joined.
	}
	return err
}
