package testbed

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Tab is an open stream.
type Tab struct {
	T      *testing.T
	Events <-chan Event
}

// Open opens a user's stream until the test ends.
func (a Actor) Open(headers ...string) Tab {
	a.T.Helper()
	events, err := a.Stream(a.T.Context(), headers...)
	require.NoError(a.T, err)
	return Tab{a.T, events}
}

// Next returns the next event, comments included.
func (tab Tab) Next() Event {
	tab.T.Helper()
	select {
	case event, open := <-tab.Events:
		require.True(tab.T, open, "the stream ended")
		return event
	case <-time.After(Patience):
		require.FailNow(tab.T, "no event came")
		return Event{}
	}
}

// Expect returns the data of the next item or end event, which must have the name.
func (tab Tab) Expect(name string) Value {
	tab.T.Helper()
	event := tab.Next()
	for deadline := time.Now().Add(Patience); event.Name == ":" || event.Name == "unread"; event = tab.Next() {
		require.True(tab.T, time.Now().Before(deadline), "no %s event came", name)
	}
	require.Equal(tab.T, name, event.Name, event.Data)
	return Parse([]byte(event.Data))
}

// Item checks that the next item has the title.
func (tab Tab) Item(title string) {
	tab.T.Helper()
	require.Equal(tab.T, title, tab.Expect("item").Text("title"))
}

// Count waits for the unread count n. No item may come before it.
func (tab Tab) Count(n int) {
	tab.T.Helper()
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); {
		event := tab.Next()
		require.Contains(tab.T, []string{":", "unread"}, event.Name, event.Data)
		if event.Name == "unread" && Parse([]byte(event.Data)).Number("count") == n {
			return
		}
	}
	require.FailNow(tab.T, "the count never came", "%d", n)
}
