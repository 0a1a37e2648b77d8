package task

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// storedTarget is a row of notification_target, for those who change finished ones.
type storedTarget struct {
	taskID, id store.ID
	draft
	provider                             string
	attempts, revisions                  int
	finishedAt, deliveredAt, dismissedAt store.Time
	// due is when a wait of its own ended, on a channel whose messages expire by default.
	due                    store.Time
	replayOf, supersededBy store.ID
	// item is the inbox item that it became, and digest the task whose result it shares.
	item, digest store.ID
	// doubt is set if a call may have been taken although the target did not succeed.
	doubt identity

	task *record
}

const selectTargets = "SELECT task_id, id, channel, owner, station, address, status, reason, provider, attempts, revisions, finished_at, delivered_at," +
	" dismissed_at, due_at, COALESCE(replay_of, 0), COALESCE(superseded_by, 0), item_id, digest_id, doubt FROM notification_target"

// scanTargets returns a function that appends each row of selectTargets to found.
func scanTargets(found *[]*storedTarget) func(store.Row) error {
	return func(row store.Row) error {
		t := new(storedTarget)
		var doubt []byte
		*found = append(*found, t)
		err := row.Scan(&t.taskID, &t.id, &t.channel, &t.owner, &t.station, &t.address, &t.state, &t.reason, &t.provider, &t.attempts, &t.revisions,
			&t.finishedAt, &t.deliveredAt, &t.dismissedAt, &t.due, &t.replayOf, &t.supersededBy, &t.item, &t.digest, &doubt)
		if err == nil && len(doubt) > 0 {
			err = json.Unmarshal(doubt, &t.doubt)
		}
		return err
	}
}

// loadTargets returns those of the targets that exist, in order of id, with their tasks.
func loadTargets(s *store.Session, ids []store.ID, locking string) (found []*storedTarget, err error) {
	if err := store.QueryIn(s, selectTargets+s.Using("target_id")+" WHERE id IN ", ids, " ORDER BY id"+locking, scanTargets(&found)); err != nil {
		return nil, err
	}
	tasks, err := loadTasks(s, found, func(t *storedTarget) store.ID { return t.taskID }, "")
	for _, t := range found {
		if t.task = tasks[t.taskID]; t.task == nil {
			return nil, fault.First(err, fmt.Errorf("task %s is missing", t.taskID))
		}
	}
	return found, err
}
