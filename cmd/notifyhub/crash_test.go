package main

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestKillInMidFanOutLosesAndRepeatsNothing(t *testing.T) {
	const audience, kills = 100_000, 3
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store, "LEASE=1s")
		id := admin.Send("", "fan-out", "to", testbed.Object{"recipients": testbed.IDs("u", audience)}, "topic", "fan-out")
		db := store.SQL(t)
		progress := func() int { return testbed.Number(t, db, "SELECT n_succeeded FROM notification_task WHERE id = "+id) }

		var tr traffic
		for kill := range kills {
			done, sent := progress(), tr.count()
			tr.start(t.Context(), admin.Client, fmt.Sprint(kill))
			testbed.Until(t, "both are under way", func() bool { return progress() > done && tr.count() > sent })
			node.Kill()
			tr.group.Wait()
			if kill == 0 {
				require.Less(t, progress(), audience, "the kill came too late to show anything")
			}
			finished := progress() == audience
			if node, admin = startNode(t, store, "LEASE=1s"); finished {
				break
			}
		}

		assert.Equal(t, audience, admin.Await(id, "succeeded").Number("counts.succeeded"))
		for _, query := range []string{
			"SELECT COUNT(*) FROM inbox_item WHERE topic = 'fan-out'",
			"SELECT COUNT(DISTINCT owner) FROM inbox_item WHERE topic = 'fan-out'",
			"SELECT COUNT(*) FROM notification_target WHERE task_id = " + id,
		} {
			assert.Equal(t, audience, testbed.Number(t, db, query), query)
		}

		inbox := func() []string {
			return slices.Sorted(slices.Values(admin.User("busy").All("GET /v1/inbox?limit=200").Texts("title")))
		}
		assert.Subset(t, inbox(), tr.acknowledged)
		for _, title := range tr.unanswered { // stored or not, a retry leaves one
			require.True(t, sendOnce(admin.Client, title))
		}
		assert.Equal(t, slices.Sorted(slices.Values(append(tr.acknowledged, tr.unanswered...))), inbox())
		assert.Len(t, inbox(), admin.User("busy").Unread())
	})
}

func TestTwoNodesWhileRedisStopsAndReturns(t *testing.T) {
	t.Parallel()
	store := testbed.Cluster(t).WithOwnRedis(t)
	_, a := startNode(t, store)
	_, b := startNode(t, store)
	tabs, unread := []testbed.Tab{a.User("1").Open(), b.User("1").Open()}, 0
	exchange := func(when string) {
		for _, sender := range []testbed.Actor{a, b} {
			sender.Send("1", when)
			unread++
			assert.Equal(t, []int{unread, unread}, []int{a.User("1").Unread(), b.User("1").Unread()}, when)
			for _, tab := range tabs {
				tab.Item(when)
				tab.Count(unread)
			}
		}
	}
	a.AwaitCache()
	b.AwaitCache()
	exchange("with Redis")

	// Redis will come back holding the count as it is now.
	redis := store.Redis.Client()
	defer redis.Close()
	testbed.Until(t, "the count is cached", func() bool { return b.User("1").Unread() > 0 && len(redis.Keys(t.Context(), "*r:1").Val()) == 1 })
	require.NoError(t, redis.Save(t.Context()).Err())
	store.Redis.Kill()
	exchange("without Redis")
	b.OK("GET /readyz", nil)
	_, late := startNode(t, store)
	assert.Equal(t, unread, late.User("1").Unread())

	require.NoError(t, store.Redis.Start())
	for _, node := range []testbed.Actor{a, b, late} {
		node.AwaitCache()
		assert.Equal(t, unread, node.User("1").Unread())
	}
	exchange("with Redis again")
}

func TestNodesStartTogether(t *testing.T) {
	t.Parallel()
	store := testbed.Cluster(t)
	settings := []string{"DATABASE_URL=" + store.DatabaseURL, "REDIS_URL=" + store.RedisURL(), "SECRET=" + testbed.Secret}
	nodes := make([]*testbed.Node, 4)
	var group sync.WaitGroup
	for i := range nodes {
		nodes[i] = newNode(t, t.TempDir(), settings...)
		group.Go(func() { assert.NoError(t, nodes[i].Start()) })
	}
	group.Wait()
	assert.Equal(t, 1, testbed.Number(t, store.SQL(t), "SELECT COUNT(*) FROM api_key"))

	for named, wrong := range map[string]string{
		"NOTIFYHUB_SECRET":    "SECRET=" + testbed.InboxSecret,
		"NOTIFYHUB_REDIS_URL": "REDIS_URL=redis://nobody:wrong@" + store.Redis.Addr,
	} {
		require.ErrorContains(t, newNode(t, t.TempDir(), append(settings, wrong)...).Start(), named)
	}
}

func TestDatabaseCrashLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	store := testbed.Cluster(t)
	server, err := testbed.StartMySQL()
	require.NoError(t, err)
	t.Cleanup(server.Remove)
	store.DatabaseURL, err = server.NewDatabase()
	require.NoError(t, err)
	_, admin := startNode(t, store)

	var tr traffic
	tr.start(t.Context(), admin.Client, "m")
	testbed.Until(t, "sends flow", func() bool { return tr.count() > 50 })
	server.Kill()
	tr.group.Wait()
	admin.Refused(503, "database_unavailable", "GET /readyz", nil)

	require.NoError(t, server.Start())
	for _, title := range tr.unanswered {
		testbed.Until(t, "the retry is accepted", func() bool { return sendOnce(admin.Client, title) })
	}
	assert.ElementsMatch(t, append(tr.acknowledged, tr.unanswered...), admin.User("busy").All("GET /v1/inbox?limit=200").Texts("title"))
}
