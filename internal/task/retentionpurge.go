package task

import (
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// purgeGrace comes before a retired task's targets are deleted, and again before its
// own row is. A request that had just found the task still finds all its targets, and
// one that had just read a target still finds its task.
const purgeGrace = time.Minute

// belonging is a table whose rows go with a target or a task, and how they are found.
type belonging struct{ table, index, column string }

var (
	ofTarget = []belonging{
		{"notification_target", "target_id", "id"},
		{"notification_attempt", store.PrimaryKey, "target_id"},
		{"notification_failure", store.PrimaryKey, "id"},
		{"notification_early", store.PrimaryKey, "target_id"},
	}
	ofTask = []belonging{
		{"notification_delivery", "delivery_task", "task_id"}, // unknown targets that were still to be looked up
		{"notification_message", store.PrimaryKey, "task_id"},
		{"colleague_message", store.PrimaryKey, "task_id"},
		{"notification_task", store.PrimaryKey, "id"},
		{"notification_purge", store.PrimaryKey, "task_id"},
	}
)

func purgeLater(tx *store.Tx, tasks []store.ID) error {
	rows := store.NewRows("notification_purge", "task_id", "due_at").OrSet("task_id", "due_at")
	for _, id := range tasks {
		rows.Add(int64(id), int64(tx.Now().Add(purgeGrace)))
	}
	return tx.Insert(rows)
}

func duePurges(s *store.Session, limit int) ([]store.ID, error) {
	return selectIDs(s, "SELECT task_id FROM notification_purge"+s.Using("purge_due")+" WHERE due_at <= ? ORDER BY due_at, task_id LIMIT ?", s.Now(), limit)
}

func purgeStep(s *store.Session) (retention.Batch, retention.Step, error) {
	if due, err := duePurges(s, 1); len(due) == 0 {
		return nil, nil, err
	}
	return purge, purgeStep, nil
}

// purge deletes a page of the due tasks' targets, and those tasks that had none left.
func purge(tx *retention.Tx) error {
	due, err := duePurges(&tx.Session, retention.List)
	if err != nil || len(due) == 0 {
		return err
	}
	// A recall that came just in time still needs the targets.
	list, args := store.In(nil, due)
	busy, err := selectIDs(&tx.Session, "SELECT DISTINCT subject FROM job WHERE subject IN "+list, args...)
	if due = without(due, busy); err != nil || len(due) == 0 {
		return fault.First(err, purgeLater(tx.Tx, busy))
	}

	var tasks, targets []store.ID
	list, args = store.In(nil, due)
	err = tx.Query("SELECT task_id, id FROM notification_target"+tx.Using(store.PrimaryKey)+" WHERE task_id IN "+list+" ORDER BY task_id, id LIMIT ?",
		append(args, retention.Page+1), func(row store.Row) error {
			tasks, targets = append(tasks, 0), append(targets, 0)
			return row.Scan(&tasks[len(tasks)-1], &targets[len(targets)-1])
		})
	if len(targets) > retention.Page {
		// The tasks that this page does not finish stay due.
		unfinished := func(id store.ID) bool { return id >= tasks[retention.Page] }
		due, targets = slices.DeleteFunc(due, unfinished), targets[:retention.Page]
	}
	empty := without(slices.Clone(due), tasks)
	for targets := range slices.Chunk(targets, retention.List) {
		if err == nil {
			err = inbox.HoldContent(tx.Tx, targets)
		}
		if err == nil {
			err = deleteAll(tx, ofTarget, targets)
		}
	}
	if err == nil {
		err = deleteAll(tx, ofTask, empty)
	}
	if err != nil {
		return err
	}
	return purgeLater(tx.Tx, append(without(due, empty), busy...))
}

func deleteAll(tx *retention.Tx, tables []belonging, ids []store.ID) (err error) {
	for _, b := range tables {
		if err == nil && len(ids) > 0 {
			list, args := store.In(nil, ids)
			err = tx.Delete(b.table, b.index, b.column+" IN "+list, args...)
		}
	}
	return err
}
