package main

import (
	"errors"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// newDemo prepares a demo whose working and temporary folder are both dir.
func newDemo(t *testing.T, dir, listen string, settings ...string) *testbed.Node {
	t.Helper()
	node := newNode(t, dir, settings...)
	node.Args, node.Env = []string{"demo", "--listen", listen}, append(node.Env, "TMPDIR="+dir)
	return node
}

func entries(t *testing.T, dir string) []os.DirEntry {
	t.Helper()
	found, err := os.ReadDir(dir)
	require.NoError(t, err)
	return found
}

func TestDemo(t *testing.T) {
	t.Parallel()
	dir, deployment := t.TempDir(), t.TempDir()
	// serve would start with none of the last three.
	node := newDemo(t, dir, "127.0.0.1:0", "DATA="+deployment, "ADMIN_KEY="+testbed.AdminKey,
		"DATABASE_URL=not a URL", "REDIS_URL=not a URL", "PROVIDERS=missing.json")
	require.NoError(t, node.Start())
	testbed.Until(t, "all is printed", func() bool { return strings.Contains(node.Output(), "Ctrl-C") })
	testbed.Admin(t, node.URL).Refused(401, "invalid_key", "GET /v1/api-keys", nil)
	admin := testbed.Admin(t, node.URL).With(regexp.MustCompile(`nh_\w+`).FindString(node.Output()))

	demoOpensItself(t, admin)
	demoHasAWeek(t, admin)
	demoTellsItsStory(t, admin)

	assert.Len(t, entries(t, dir), 1)
	testbed.CloseIdleConnections()
	require.NoError(t, node.Terminate())
	assert.Empty(t, entries(t, dir))
	assert.Empty(t, entries(t, deployment))
	assert.NotContains(t, node.Output(), "level=ERROR")
}

func demoOpensItself(t *testing.T, admin testbed.Actor) {
	t.Helper()
	anybody := admin.With("")
	about := anybody.OK("GET /about", nil)
	for _, role := range []string{"viewer", "operator", "admin"} {
		credentials := testbed.Object{"name": about.Text("demo.operators." + role), "password": about.Text("demo.password")}
		assert.Equal(t, role, anybody.OK("POST /v1/session", credentials, "X-CSRF-Token", "none").Text("role"))
	}
	require.Len(t, about.List("demo.inboxes"), 2)
	for _, token := range about.List("demo.inboxes").Texts("token") {
		assert.Len(t, anybody.With(token).OK("GET /v1/inbox", nil).List("pinned"), 1)
		assert.Len(t, anybody.With(token).OK("GET /v1/inbox/popups", nil).List("items"), 1)
	}

	for host, status := range map[string]int{"localhost:8080": 200, "[::1]": 200, "rebound.example:8080": 421} {
		request, err := anybody.Request(t.Context(), "GET /about", nil)
		require.NoError(t, err)
		request.Host, request.Close = host, true
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, status, response.StatusCode, host)
	}
}

func demoHasAWeek(t *testing.T, admin testbed.Actor) {
	t.Helper()
	for days := range 7 {
		to := time.Now().UTC().AddDate(0, 0, -days)
		span := "from=" + to.AddDate(0, 0, -1).Format(time.RFC3339) + "&to=" + to.Format(time.RFC3339)
		for _, channel := range []string{"inbox", "sms", "jpush", "im", "wechat", "email", "webhook"} {
			assert.NotEmpty(t, admin.OK("GET /v1/targets?status=succeeded&channel="+channel+"&"+span, nil).List("items"), "%s, %d days ago", channel, days)
		}
	}
	assert.Subset(t, admin.Targets("status=skipped").Texts("reason"), []string{"no_address", "opted_out", "suppressed", "capped", "already_read"})
	assert.Subset(t, admin.Targets("status=pending").Texts("waiting_for"), []string{"provider", "quiet_hours", "time"})
	assert.NotEmpty(t, admin.Targets("provider=tencent&status=succeeded"))
	assert.ElementsMatch(t, []string{"tencent-im", "tencent-im"}, admin.All("GET /v1/alerts?open=true").Texts("subject"))
	assert.Subset(t, admin.All("GET /v1/alerts?limit=200").Texts("subject"), []string{"aliyun", "jpush", "webhook"})
}

func demoTellsItsStory(t *testing.T, admin testbed.Actor) {
	t.Helper()
	const cause = "isv.SMS_TEMPLATE_ILLEGAL"
	causes := admin.OK("GET /v1/failures", nil).List("items").Texts("reason")
	require.ElementsMatch(t, []string{cause, "expired", "undelivered", "bad_reply", "smtp_550", "no_main_account", "no_main_account"}, causes)
	assert.Equal(t, cause, causes[0])
	assert.NotEmpty(t, admin.OK("GET /v1/trace?business_key=PO-7&channel=inbox", nil).Text("targets.0.read_at"))
	id := admin.Targets("business_key=PO-7")[0].Text("notification")
	assert.ElementsMatch(t, []string{"inbox 1001 succeeded", "sms 1001 failed " + cause}, admin.Results(id))

	replay := admin.OK("POST /v1/replays", testbed.Object{"filter": testbed.Object{"reason": cause, "open": true}, "reason": "approved"})
	testbed.Until(t, "the whole group has succeeded", func() bool {
		return admin.OK("GET /v1/replays/"+replay.Text("id"), nil).Number("results.succeeded") == 36
	})
	admin.Await(id, "succeeded")
	testbed.Until(t, "PO-7 has its receipt", func() bool {
		return admin.Targets("business_key=PO-7&channel=sms")[0].Text("delivered_at") != ""
	})
}

func TestDemoStoppedWhileSeedingLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	node := newDemo(t, dir, "127.0.0.1:0")
	node.Ready = func() error {
		if len(entries(t, dir)) == 0 {
			return errors.New("it has made no folder")
		}
		return nil
	}
	require.NoError(t, node.Start())
	require.NoError(t, node.Terminate())
	assert.Empty(t, entries(t, dir))
	assert.NotContains(t, node.Output(), "serving on")
}

func TestDemoRefusesToListenBeyondLoopback(t *testing.T) {
	t.Parallel()
	for _, listen := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		assert.ErrorContains(t, newDemo(t, t.TempDir(), listen).Start(), "serves only on a loopback address", listen)
	}
}

func TestServeIsNoDemo(t *testing.T) {
	t.Parallel()
	_, admin := startNode(t, testbed.Embedded(t))
	assert.Nil(t, admin.OK("GET /about", nil).At("demo"))
	assert.Empty(t, admin.OK("GET /v1/providers", nil).List("items"))
}
