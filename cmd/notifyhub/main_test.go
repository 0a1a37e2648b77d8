package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// binary is installed outside the checkout, and each node runs in an empty folder.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "notifyhub-bin-")
	if err == nil {
		defer os.RemoveAll(dir)
		binary, err = testbed.Build(dir)
	}
	if err != nil {
		panic(err)
	}
	testbed.Main(m)
}

func newNode(t *testing.T, dir string, settings ...string) *testbed.Node {
	t.Helper()
	node := testbed.NewNode(binary, dir, settings...)
	t.Cleanup(func() {
		if node.Kill(); t.Failed() {
			t.Log(node.Output())
		}
	})
	return node
}

// startNode serves a store, with the test's secrets.
func startNode(t *testing.T, store testbed.Store, more ...string) (*testbed.Node, testbed.Actor) {
	t.Helper()
	node := newNode(t, store.Dir, append(append(testbed.Settings(store.DatabaseURL, store.RedisURL()), "DATA=."), more...)...)
	require.NoError(t, node.Start())
	return node, testbed.Admin(t, node.URL)
}

func TestFirstStartPrintsWhatItTakes(t *testing.T) {
	t.Parallel()
	node := newNode(t, t.TempDir())
	require.NoError(t, node.Start())
	testbed.Until(t, "all is printed", func() bool { return strings.Contains(node.Output(), "/stream") })
	lines := regexp.MustCompile(`curl (?:-N )?(\S+) -H 'Authorization: Bearer (\S+)'(?:.* -d '(.*)')?`).FindAllStringSubmatch(node.Output(), -1)
	require.Len(t, lines, 3)
	key, token := lines[0][2], lines[1][2]
	anybody := testbed.Admin(t, node.URL).With("")

	tab := anybody.With(token).Open()
	anybody.With(key).OK("POST "+strings.TrimPrefix(lines[0][1], node.URL), lines[0][3])
	tab.Item("Hello from notifyhub")
	testbed.Admin(t, node.URL).Refused(401, "invalid_key", "GET /v1/api-keys", nil)
	for _, name := range []string{"secret", "notifyhub.db", "notifyhub.db-wal"} {
		info, err := os.Stat(filepath.Join(node.Dir, "data", name))
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, "%s is private", name)
	}

	require.NoError(t, node.Terminate())
	assert.Equal(t, "shutting_down", tab.Expect("end").Text("code"))
	require.NoError(t, node.Start())
	again := testbed.Admin(t, node.URL)
	again.With(key).OK("GET /v1/api-keys", nil)
	assert.Equal(t, 1, again.With(token).Unread())
	assert.NotContains(t, node.Output(), "Bearer")

	require.NoError(t, node.Terminate())
	require.NoError(t, os.Remove(filepath.Join(node.Dir, "data", "secret")))
	assert.ErrorContains(t, node.Start(), "NOTIFYHUB_SECRET")
}

func TestWrongSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	const password = "hunter2-password"
	taken, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	running, _ := startNode(t, testbed.Embedded(t))
	cut := testbed.NewLink(t, taken.Addr().String())
	cut.Cut(true)
	cluster := func(url string) []string {
		return []string{"DATABASE_URL=" + url, "REDIS_URL=redis://" + cut.Addr, "SECRET=" + testbed.Secret}
	}
	for _, row := range []struct {
		named    string
		settings []string
	}{
		{"LISTEN", []string{"LISTEN=8080"}},
		{"LISTEN", []string{"LISTEN=" + taken.Addr().String()}},
		{"DATA", []string{"DATA=" + running.Dir}},
		{"DATA", []string{"DATA=" + binary}},
		{"LEASE", []string{"LEASE=30"}},
		{"LEASE", []string{"LEASE=0s"}},
		{"KEEP_NOTIFICATIONS", []string{"KEEP_NOTIFICATIONS=29d"}},
		{"KEEP_INBOX", []string{"KEEP_INBOX=1y"}},
		{"SECRET", []string{"SECRET=" + password}},
		{"INBOX_SECRET", []string{"INBOX_SECRET=" + password}},
		{"ADMIN_KEY", []string{"ADMIN_KEY=" + password}},
		{"PHONE_REGION", []string{"PHONE_REGION=86"}},
		{"ALLOWED_ORIGINS", []string{"ALLOWED_ORIGINS=https://u:" + password + "@shop.example.com/orders"}},
		{"LOG_LEVEL", []string{"LOG_LEVEL=loud"}},
		{"REDIS_URL", []string{"REDIS_URL=redis://" + cut.Addr}},
		{"REDIS_URL", cluster("mysql://u@" + cut.Addr + "/db")[:1]},
		{"SECRET", cluster("mysql://u@" + cut.Addr + "/db")[:2]},
		{"DATABASE_URL", cluster("u:" + password + "@tcp(" + cut.Addr + ")/db")},
		{"DATABASE_URL", cluster("mysql://u:" + password + "@" + cut.Addr + "/db")},
	} {
		err := newNode(t, t.TempDir(), row.settings...).Start()
		require.ErrorContains(t, err, "exit status 1", row.settings)
		require.ErrorContains(t, err, "NOTIFYHUB_"+row.named+":")
		assert.NotContains(t, err.Error(), password)
	}
}

func TestFlagWinsOverItsVariable(t *testing.T) {
	t.Parallel()
	node := newNode(t, t.TempDir(), "DATA=from-variable", "DB_URL=typo")
	node.Args = append(node.Args, "--data", "from flag?")
	require.NoError(t, node.Start())
	assert.FileExists(t, filepath.Join(node.Dir, "from flag?", "notifyhub.db"))
	assert.Contains(t, node.Output(), "NOTIFYHUB_DB_URL")
}

func TestSettingsAreAllInTheManual(t *testing.T) {
	t.Parallel()
	help, err := exec.CommandContext(t.Context(), binary, "serve", "--help").Output()
	require.NoError(t, err)
	manual, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	names := regexp.MustCompile(`(?m)^ +--[a-z-]+|NOTIFYHUB_[A-Z_]+`).FindAllString(string(help), -1)
	require.Greater(t, len(names), 10)
	for _, name := range names {
		assert.Contains(t, string(manual), strings.TrimSpace(name))
	}
}

// traffic sends numbered messages to one recipient until the node stops
// answering, and remembers which were acknowledged.
type traffic struct {
	group        sync.WaitGroup
	mu           sync.Mutex
	acknowledged []string
	unanswered   []string
}

func sendOnce(client testbed.Client, title string) bool {
	request := testbed.Object{"to": testbed.Object{"recipients": []string{"busy"}}, "title": title}
	response, err := client.Try("POST /v1/notifications", request, "Idempotency-Key", title)
	return err == nil && response.Status == http.StatusAccepted
}

func (tr *traffic) start(ctx context.Context, client testbed.Client, name string) {
	for sender := range 4 {
		tr.group.Go(func() {
			for n, ok := 0, true; ok && ctx.Err() == nil; n++ {
				title := fmt.Sprint(name, "-", sender, "-", n)
				ok = sendOnce(client, title)
				tr.mu.Lock()
				if ok {
					tr.acknowledged = append(tr.acknowledged, title)
				} else {
					tr.unanswered = append(tr.unanswered, title)
				}
				tr.mu.Unlock()
			}
		})
	}
}

func (tr *traffic) count() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.acknowledged)
}

func TestSIGTERMAnswersWhatItStores(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store, "LEASE=1h")
		fanOut := admin.Send("", "t", "to", testbed.Object{"recipients": testbed.IDs("u", 50_000)})
		var tr traffic
		tr.start(t.Context(), admin.Client, "m")
		testbed.Until(t, "sends flow", func() bool { return tr.count() > 20 })
		require.NoError(t, node.Terminate())
		tr.group.Wait()

		_, admin = startNode(t, store)
		assert.ElementsMatch(t, tr.acknowledged, admin.User("busy").All("GET /v1/inbox?limit=200").Texts("title"))
		admin.Await(fanOut, "succeeded") // the job was handed back, not left to its lease
	})
}
