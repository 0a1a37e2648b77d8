package main

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// stopAfterSteps makes the database refuse a notification's steps once it has taken as
// many as its business key says. Every step writes its job, its counts or a lease.
func stopAfterSteps(t *testing.T, store testbed.Store, db *sql.DB) (undo func()) {
	t.Helper()
	exec := func(statement string) {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
	exec("CREATE TABLE taken (task BIGINT, n INT)")
	triggers := [][3]string{
		{"UPDATE ON job", "NEW.subject", "NEW.failures = OLD.failures"},
		{"DELETE ON job", "OLD.subject", "TRUE"},
		{"UPDATE ON notification_task", "NEW.id", "NEW.n_pending <> OLD.n_pending"},
		{"INSERT ON notification_delivery", "NEW.task_id", "NEW.lane = 3 AND NEW.size < 100"},
	}
	for i, trigger := range triggers {
		event, task, when := trigger[0], trigger[1], trigger[2]
		count := "INSERT INTO taken VALUES (" + task + ", 1);"
		over := "(SELECT COUNT(*) FROM taken WHERE task = " + task + ") > (SELECT business_key + 0 FROM notification_task WHERE id = " + task + ")"
		body := "WHEN " + when + " BEGIN " + count + " SELECT RAISE(ABORT, 'stopped ' || " + task + ") WHERE " + over + "; END"
		if store.MySQL != nil {
			body = "IF " + when + " THEN " + count + " IF " + over + " THEN SET @why = CONCAT('stopped ', " + task + ");" +
				" SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = @why; END IF; END IF"
		}
		exec(fmt.Sprintf("CREATE TRIGGER stop%d BEFORE %s FOR EACH ROW %s", i, event, body))
	}
	return func() {
		for i := range triggers {
			exec(fmt.Sprintf("DROP TRIGGER stop%d", i))
		}
	}
}

// One notification is stopped before its first step, the next before its second, and so
// on, until one is left to finish. Then a single kill is a crash between any two steps.
func TestAudiencesArriveOnceThroughACrashBetweenAnyTwoSteps(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		node, admin := startNode(t, store, "LEASE=2s")
		db, accounts := store.SQL(t), testbed.IDs("user_", 1001)
		for ids := range slices.Chunk(accounts, 1000) {
			var items []testbed.Object
			for _, id := range ids {
				items = append(items, testbed.Object{"id": id, "station": 88, "role": "member"})
			}
			admin.OK("POST /v1/recipients/batch", testbed.Object{"items": items})
		}
		undo := stopAfterSteps(t, store, db)

		type send struct {
			id       string
			audience []string
			push     *jpushsim.Simulator
		}
		var sends []send
		for _, audience := range [][]string{accounts[:501], accounts} {
			stopped := true
			for steps := 0; stopped; steps++ {
				name := fmt.Sprint("push", len(sends))
				s := send{audience: audience, push: testbed.Provide(admin, name, jpushsim.Start())}
				s.id = admin.Send("", "t", "to", testbed.Object{"recipients": audience}, "channels", []string{"inbox", "jpush"}, "topic", name,
					"business_key", steps, "send_at", time.Now(), "options", testbed.Object{"jpush": testbed.Object{"provider": name}})
				testbed.Until(t, "it is stopped or done", func() bool {
					stopped = strings.Contains(node.Output(), "stopped "+s.id)
					return stopped || testbed.Number(t, db, "SELECT n_pending + (SELECT COUNT(*) FROM job WHERE subject = id) FROM notification_task WHERE id = "+s.id) == 0
				})
				require.True(t, stopped || steps > 3, "it has too few steps to show anything")
				sends = append(sends, s)
				// A job that cannot even be claimed would hold up those behind it.
				_, err := db.ExecContext(t.Context(), "UPDATE job SET run_at = run_at + 3600000, failures = failures + 1 WHERE subject = ?", s.id)
				require.NoError(t, err)
			}
		}
		node.Kill()
		undo()
		_, err := db.ExecContext(t.Context(), "UPDATE job SET run_at = 1")
		require.NoError(t, err)
		_, admin = startNode(t, store, "LEASE=2s")

		t.Log(len(sends), "notifications")
		for i, s := range sends {
			assert.Equal(t, 2*len(s.audience), admin.Await(s.id, "succeeded").Number("counts.succeeded"))
			items := fmt.Sprintf(" FROM inbox_item WHERE topic = 'push%d'", i)
			assert.Equal(t, len(s.audience), testbed.Number(t, db, "SELECT COUNT(*)"+items))
			assert.Equal(t, len(s.audience), testbed.Number(t, db, "SELECT COUNT(DISTINCT owner)"+items))
			var pushed []string
			for _, m := range s.push.Messages() {
				pushed = append(pushed, m.Address)
			}
			assert.Equal(t, slices.Sorted(slices.Values(s.audience)), slices.Sorted(slices.Values(pushed)))
		}
	})
}
