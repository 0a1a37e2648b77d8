package api_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/app"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

type object = testbed.Object

// hub is a deployment under test: one node when embedded and two in a cluster,
// so that whatever is written on one is read on the other.
type hub struct {
	testbed.Actor               // the admin, on the first node
	other         testbed.Actor // the admin, on the last node
	store         testbed.Store
	clock         *testbed.Clock
}

func eachHub(t *testing.T, test func(*testing.T, *hub), adjust ...func(*app.Settings)) {
	t.Helper()
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		t.Helper()
		h := &hub{store: store, clock: new(testbed.Clock)}
		h.Actor = h.start(t, adjust...)
		if h.other = h.Actor; store.MySQL != nil {
			h.other = h.start(t, adjust...)
		}
		test(t, h)
		h.checkFailureIndex(t)
	})
}

// checkFailureIndex holds whatever a test has done to the rule that the index of open
// failures says what the targets do.
func (h *hub) checkFailureIndex(t *testing.T) {
	t.Helper()
	const columns = "id, task_id, channel, provider, CAST(status AS CHAR) AS status, reason, finished_at"
	require.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM (SELECT 1 FROM (SELECT "+columns+" FROM notification_failure UNION ALL SELECT "+columns+
		" FROM notification_target WHERE (status IN ('failed', 'unknown') OR reason = 'no_main_account') AND superseded_by IS NULL AND dismissed_at = 0) twice"+
		" GROUP BY id, task_id, channel, provider, status, reason, finished_at HAVING COUNT(*) <> 2) differing"))
}

// start runs one more node until the test ends.
func (h *hub) start(t *testing.T, adjust ...func(*app.Settings)) testbed.Actor {
	t.Helper()
	s := app.Defaults()
	s.Listen, s.Data, s.DatabaseURL, s.RedisURL = "127.0.0.1:0", h.store.Dir, h.store.DatabaseURL, h.store.RedisURL()
	s.Secret, s.InboxSecret, s.AdminKey = testbed.Secret, testbed.InboxSecret, testbed.AdminKey
	s.Clock, s.Log = h.clock.Now, slog.New(slog.NewTextHandler(t.Output(), nil))
	s.Lease = time.Hour      // or moving the clock would end the leases of calls under way
	s.Keep.Notifications = 0 // or moving it far would delete what a test looks for
	for _, f := range adjust {
		f(&s)
	}
	node, err := app.Open(t.Context(), s)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	ended := make(chan error)
	go func() { ended <- node.Run(ctx) }()
	t.Cleanup(func() {
		testbed.CloseIdleConnections()
		stop()
		require.NoError(t, <-ended)
		require.NoError(t, node.Close())
	})
	return testbed.Admin(t, "http://"+node.Addr().String())
}

func briefLease(s *app.Settings) { s.Lease = 8 * time.Second }

// user is a recipient on the last node.
func (h *hub) user(recipient string) testbed.Actor { return h.other.User(recipient) }

// application returns an actor with a new key.
func (h *hub) application(name string, scopes ...string) testbed.Actor {
	request := object{"application": name}
	if scopes != nil {
		request["scopes"] = scopes
	}
	return h.With(h.OK("POST /v1/api-keys", request).Text("key"))
}

// warm waits until counts are cached, so that a missed invalidation shows.
func (h *hub) warm() {
	h.AwaitCache()
	h.other.AwaitCache()
}

// in is a time on the hub's clock.
func (h *hub) in(d time.Duration) time.Time { return h.clock.Now().Add(d) }

// staff gives station 88 a main account, a member and a customer.
func (h *hub) staff() {
	h.OK("POST /v1/recipients/batch", object{"items": []object{
		{"id": "main", "station": 88, "role": "main"}, {"id": "member", "station": "88", "role": "member"}, {"id": "customer", "station": "88"},
	}})
}

func stations(ids ...string) object   { return object{"stations": ids} }
func recipients(ids ...string) object { return object{"recipients": ids} }

func titles(user testbed.Actor, query string) []string {
	user.T.Helper()
	return user.All("GET /v1/inbox?limit=200&" + query).Texts("title")
}

// newest returns the path of a user's newest item.
func newest(user testbed.Actor) string {
	user.T.Helper()
	id := user.OK("GET /v1/inbox", nil).Text("items.0.id")
	require.NotEmpty(user.T, id)
	return "/v1/inbox/" + id
}
