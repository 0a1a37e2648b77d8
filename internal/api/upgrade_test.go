package api_test

import (
	"io/fs"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
	"github.com/notifyhub/notifyhub/migrations"
)

// The rows are as the first schema's program wrote them: one delivered, one
// skipped, one scheduled and one not yet expanded.
var firstSchemaRows = []string{
	`INSERT INTO notification_task (id, application_id, topic, business_key, message, created_at, send_at, n_pending, n_succeeded, n_skipped) VALUES
		(10, 1, '', 'PO-7', '{"channels":["inbox"],"priority":"normal","level":"normal"}', 1, 0, 0, 1, 1),
		(20, 1, '', '', '{"channels":["inbox"],"priority":"normal","level":"normal"}', 1, 2, 1, 0, 0),
		(30, 1, '', '', '{"channels":["inbox"],"priority":"bulk","level":"normal"}', 1, 0, 1, 0, 0)`,
	`INSERT INTO inbox_content (id, task_id, search, sealed, content) VALUES
		(10, 10, 'a', 0, '{"title":"delivered"}'), (20, 20, 'b', 0, '{"title":"scheduled"}'), (30, 30, 'c', 0, '{"title":"frozen"}')`,
	`INSERT INTO notification_target (task_id, id, channel, owner, indexed_owner, status, reason, attempts, item_id, finished_at) VALUES
		(10, 11, 'inbox', 'r:main', NULL, 'succeeded', '', 1, 11, 1), (10, 12, 'inbox', 's:88', 's:88', 'skipped', 'no_main_account', 0, 0, 1),
		(20, 21, 'inbox', 'r:main', 'r:main', 'pending', '', 0, 0, 0)`,
	`INSERT INTO inbox_item (owner, id, content_id) VALUES ('r:main', 11, 10)`,
	`INSERT INTO notification_queue (target_id, task_id, channel, due_at) VALUES (21, 20, 'inbox', 2)`,
	"INSERT INTO notification_audience (task_id, chunk, owners) VALUES (30, 0, 'r:main\n')",
	`INSERT INTO job (kind, subject, priority, run_at) VALUES ('expand', 30, 2, 1)`,
}

func TestDataOfTheFirstSchemaOpensWhole(t *testing.T) {
	testbed.EachStore(t, func(t *testing.T, store testbed.Store) {
		folder, dialect := "sqlite", goose.DialectSQLite3
		if store.MySQL != nil {
			folder, dialect = "mysql", goose.DialectMySQL
		}
		files, err := fs.Sub(migrations.Files, folder)
		require.NoError(t, err)
		db := store.SQL(t)
		migrator, err := goose.NewProvider(dialect, db, files)
		require.NoError(t, err)
		_, err = migrator.UpTo(t.Context(), 1)
		require.NoError(t, err)
		for _, statement := range firstSchemaRows {
			_, err := db.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}

		h := &hub{store: store, clock: new(testbed.Clock)}
		h.Actor = h.start(t)
		h.other = h.Actor
		h.Await("20", "succeeded")
		h.Await("30", "succeeded")
		assert.ElementsMatch(t, []string{"delivered", "scheduled", "frozen"}, titles(h.user("main"), ""))
		assert.Equal(t, []string{"inbox skipped no_main_account", "inbox main succeeded"}, h.Results("10"))
		assert.Equal(t, []string{"no_main_account"}, h.OK("GET /v1/failures", nil).List("items").Texts("reason"))
		h.staff()
		assert.Equal(t, 1, h.replay(object{"business_key": "PO-7"}).Number("replayed"))
		assert.Equal(t, 4, h.user("main").Unread())
	})
}
