package testbed

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Actor is a Client whose failures fail a test.
type Actor struct {
	Client
	T *testing.T
}

// Admin returns an actor with the admin key.
func Admin(t *testing.T, url string) Actor {
	t.Helper()
	return Actor{Client{URL: url, Credential: AdminKey}, t}
}

// User returns an actor with a recipient's inbox token.
func (a Actor) User(recipient string) Actor { return Actor{a.Client.User(recipient), a.T} }

// With returns an actor with another credential.
func (a Actor) With(credential string) Actor {
	return Actor{Client{URL: a.URL, Credential: credential}, a.T}
}

// Operator returns an actor with the session of a new account, which is named after its role.
func (a Actor) Operator(role string) Actor {
	a.T.Helper()
	client, err := a.Client.Operator(role)
	require.NoError(a.T, err)
	return Actor{client, a.T}
}

// Do makes a call that must be answered, with any status.
func (a Actor) Do(route string, body any, headers ...string) Response {
	a.T.Helper()
	response, err := a.Try(route, body, headers...)
	require.NoError(a.T, err)
	return response
}

// OK makes a call that must succeed, and returns its answer.
func (a Actor) OK(route string, body any, headers ...string) Value {
	a.T.Helper()
	response := a.Do(route, body, headers...)
	require.Equal(a.T, 2, response.Status/100, "%s: %d %s", route, response.Status, response.Body)
	return Parse(response.Body)
}

// Refused makes a call that must fail with a status and a code, and returns the problem.
func (a Actor) Refused(status int, code, route string, body any, headers ...string) Value {
	a.T.Helper()
	response := a.Do(route, body, headers...)
	require.Equal(a.T, status, response.Status, "%s: %.300s", route, response.Body)
	require.Equal(a.T, "application/problem+json", response.Header.Get("Content-Type"))
	problem := Parse(response.Body)
	require.Equal(a.T, code, problem.Text("code"), "%s: %.300s", route, response.Body)
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		require.NotEmpty(a.T, response.Header.Get("Retry-After"))
	}
	return problem
}

// Send sends a title to one recipient, with more fields given as names and
// values, and returns the notification's id.
func (a Actor) Send(recipient, title string, more ...any) string {
	a.T.Helper()
	return a.OK("POST /v1/notifications", Extend(Object{"to": Object{"recipients": []string{recipient}}, "title": title}, more)).Text("id")
}

// Await waits until a notification has a status, and returns it.
func (a Actor) Await(id, status string) (notification Value) {
	a.T.Helper()
	Until(a.T, id+" is "+status, func() bool {
		notification = a.OK("GET /v1/notifications/"+id, nil)
		return notification.Text("status") == status
	})
	return notification
}

// All follows a list through its pages. The route must have a query.
func (a Actor) All(route string) (items Values) {
	a.T.Helper()
	for cursor := ""; ; {
		page := a.OK(route+"&cursor="+cursor, nil)
		if items, cursor = append(items, page.List("items")...), page.Text("next_cursor"); cursor == "" {
			return items
		}
	}
}

// Unread returns a user's unread count, having checked it against the unread list.
func (a Actor) Unread() int {
	a.T.Helper()
	count := a.OK("GET /v1/inbox/unread", nil)
	items := a.All("GET /v1/inbox?status=unread&limit=200")
	require.Len(a.T, items, count.Number("count"), "the count differs from the list")
	byTopic := Object{}
	for _, topic := range items.Texts("topic") {
		if n, _ := byTopic[topic].(float64); topic != "" {
			byTopic[topic] = n + 1
		}
	}
	require.Equal(a.T, byTopic, count.At("by_topic"))
	return len(items)
}

// Metric returns the value of one series, or zero if there is none.
func (a Actor) Metric(series string) float64 {
	a.T.Helper()
	_, rest, _ := strings.Cut(string(a.Do("GET /metrics", nil).Body), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// AwaitCache waits until the node serves counts from its cache.
func (a Actor) AwaitCache() {
	a.T.Helper()
	Until(a.T, "the cache is trusted", func() bool { return a.Metric("notifyhub_cache_trusted") == 1 })
}

// IDs returns the ids prefix0, prefix1, … of an audience of n.
func IDs(prefix string, n int) []string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = prefix + strconv.Itoa(i)
	}
	return ids
}
