package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// remindSoon saves a reminder for each of some recipients, all due in a few seconds.
func remindSoon(admin testbed.Actor, prefix string, batches int) {
	// With a lead, none is refused as past however slow the machine is.
	moment := time.Now().Add(time.Hour + 3*time.Second).UTC()
	for batch := range batches {
		var items []testbed.Object
		for _, id := range testbed.IDs(fmt.Sprint(prefix, "-", batch, "-"), 1000) {
			items = append(items, testbed.Object{
				"name": id, "date": moment.Format(time.DateOnly), "time": moment.Format(time.TimeOnly), "timezone": "UTC", "repeat": "yearly", "lead": "1h",
				"notification": testbed.Object{"to": testbed.Object{"recipients": []string{id}}, "title": "t"},
			})
		}
		require.Zero(admin.T, admin.OK("POST /v1/reminders/batch", testbed.Object{"items": items}).Number("refused"))
	}
}

func TestEachDueTimeFiresOnceWhileNodesRaceAndDie(t *testing.T) {
	const waves, batches = 3, 5
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		nodes := make([]*testbed.Node, 3)
		if store.MySQL == nil {
			nodes = nodes[:1]
		}
		for i := range nodes {
			nodes[i], _ = startNode(t, store)
		}
		db, total, interrupted := store.SQL(t), 0, false
		fired := func() int { return testbed.Number(t, db, "SELECT COUNT(*) FROM notification_task") }
		for wave := range waves {
			victim := nodes[wave%len(nodes)]
			remindSoon(testbed.Admin(t, victim.URL), fmt.Sprint(wave), batches)
			testbed.Until(t, "they are firing", func() bool { return fired() > total })
			victim.Kill()
			total += 1000 * batches
			interrupted = interrupted || fired() < total
			done := func() bool { return fired() >= total }
			if len(nodes) > 1 {
				testbed.Until(t, "the others have fired the rest", done)
			}
			require.NoError(t, victim.Start())
			testbed.Until(t, "all have fired", done)
		}
		require.True(t, interrupted, "every kill came too late to show anything")

		for _, query := range []string{
			"SELECT COUNT(*) FROM schedule WHERE runs = 1 AND next_at > last_occasion",
			"SELECT COUNT(*) FROM schedule_run r JOIN notification_task t ON t.id = r.task_id WHERE r.fired_at >= r.due_at",
			"SELECT COUNT(*) FROM notification_task",
			"SELECT COUNT(*) FROM inbox_item",
			"SELECT COUNT(DISTINCT owner) FROM inbox_item",
		} {
			assert.Equal(t, total, testbed.Number(t, db, query), query)
		}
	})
}
