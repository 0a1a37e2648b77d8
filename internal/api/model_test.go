package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// model is what one worker knows of its own notifications. Workers share the
// users and the station, so their writes race on the same counts, but each acts
// only on its own items and under its own topic, so it knows the right answer.
type model struct {
	t      *testing.T
	random *rand.Rand
	nodes  []testbed.Actor
	topic  string
	items  []*modelItem
}

type modelItem struct {
	notification, id string
	viewers          []string // the first may delete it
	read, archived   bool
	snoozed, gone    bool
}

var modelUsers = []string{"main", "member", "customer"}

func pick[T any](m *model, values []T) T { return values[m.random.IntN(len(values))] }

func (m *model) node() testbed.Actor {
	node := pick(m, m.nodes)
	node.T = m.t
	return node
}

func (m *model) send() {
	to := object{"recipients": []string{pick(m, modelUsers), pick(m, modelUsers)}, "stations": []string{"88"}[:m.random.IntN(2)]}
	id := m.node().Send("", "t", "to", to, "topic", m.topic)
	for _, target := range m.node().All("GET /v1/targets?notification=" + id) {
		item := &modelItem{notification: id, id: target.Text("item"), viewers: []string{target.Text("recipient")}}
		if target.Text("station") != "" {
			item.viewers = modelUsers[:2]
		}
		m.items = append(m.items, item)
	}
}

func (m *model) step() {
	if len(m.items) == 0 || m.random.IntN(3) == 0 {
		m.send()
		return
	}
	item := pick(m, m.items)
	user, path, wasGone := pick(m, item.viewers), "/v1/inbox/"+item.id, item.gone
	var route string
	var body any
	switch action := pick(m, []string{"read", "read", "unread", "archive", "unarchive", "delete", "recall", "read-all", "snooze", "snooze", "unsnooze"}); action {
	case "recall":
		m.node().OK("POST /v1/notifications/"+item.notification+"/recall", nil)
		for _, other := range m.items {
			other.gone = other.gone || other.notification == item.notification
		}
		return
	case "read-all":
		m.node().User(user).OK("POST /v1/inbox/read-all", object{"topic": m.topic})
		for _, other := range m.items {
			other.read = other.read || (slices.Contains(other.viewers, user) && !other.archived && !other.snoozed)
		}
		return
	case "delete":
		user, route, item.gone = item.viewers[0], "DELETE "+path, true
	case "read", "unread":
		route, item.read = "POST "+path+"/"+action, action == "read"
		item.snoozed = item.snoozed && !item.read
	case "snooze":
		route, body = "POST "+path+"/snooze", object{"for": "30m"}
		if len(item.viewers) == 1 {
			item.snoozed, item.read, item.archived = true, false, false
		}
	case "unsnooze":
		route, item.snoozed = "POST "+path+"/unsnooze", false
	default:
		route, item.archived = "POST "+path+"/"+action, action == "archive"
		item.snoozed = item.snoozed && !item.archived
	}
	status := m.node().User(user).Do(route, body).Status
	require.Equal(m.t, wasGone, status == http.StatusNotFound, "%s: %d", route, status)
	require.Less(m.t, status, 500)
}

// check compares count and list with the model, right after a write was answered.
func (m *model) check(user string) {
	var want, snoozed []string
	for _, item := range m.items {
		switch {
		case !slices.Contains(item.viewers, user) || item.read || item.archived || item.gone:
		case item.snoozed:
			snoozed = append(snoozed, item.id)
		default:
			want = append(want, item.id)
		}
	}
	require.ElementsMatch(m.t, snoozed, m.node().User(user).All("GET /v1/inbox?status=snoozed&limit=200&topic="+m.topic).Texts("id"))
	count := max(0, m.node().User(user).OK("GET /v1/inbox/unread", nil).Number("by_topic."+m.topic))
	require.Len(m.t, want, count, "%s's count", user)
	require.ElementsMatch(m.t, want, m.node().User(user).All("GET /v1/inbox?status=unread&limit=200&topic="+m.topic).Texts("id"))
}

func TestCountAlwaysEqualsListUnderRandomParallelUse(t *testing.T) {
	const seed, workers, steps = 20270102, 6, 60
	eachHub(t, func(t *testing.T, h *hub) {
		h.staff()
		h.warm()
		tab := h.user("member").Open()
		var group sync.WaitGroup
		for worker := range uint64(workers) {
			group.Go(func() {
				t.Run(fmt.Sprint("worker ", worker), func(t *testing.T) {
					m := &model{t: t, random: rand.New(rand.NewPCG(seed, worker)), nodes: []testbed.Actor{h.Actor, h.other}, topic: fmt.Sprint("w", worker)}
					for range steps {
						m.step()
						m.check(pick(m, modelUsers))
					}
					for _, user := range modelUsers {
						m.check(user)
					}
				})
			})
		}
		group.Wait()

		wantBack, asleep := map[string]int{}, 0
		for _, user := range modelUsers {
			snoozed := len(titles(h.user(user), "status=snoozed"))
			wantBack[user], asleep = h.user(user).Unread()+snoozed, asleep+snoozed
		}
		require.Positive(t, asleep)
		h.clock.Add(30 * time.Minute)
		for user, want := range wantBack {
			testbed.Until(t, "all have woken", func() bool { return h.user(user).OK("GET /v1/inbox/unread", nil).Number("count") == want })
		}

		h.Send("member", "last")
		told := map[string]bool{}
		for title := ""; title != "last"; {
			item := tab.Expect("item")
			require.False(t, told[item.Text("id")], "the stream repeated an item")
			told[item.Text("id")], title = true, item.Text("title")
		}
		for _, user := range modelUsers {
			h.User(user).Unread() // checks the whole count against the whole list
			h.user(user).Unread()
		}
	})
}
