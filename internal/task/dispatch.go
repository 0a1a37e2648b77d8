package task

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// queued is a pending target whose queue row is locked.
type queued struct {
	task, id store.ID
	owner    inbox.Owner
}

// dispatch delivers one chunk of the inbox targets that have fallen due. They
// need no lease: if this node dies, the locks end and nothing has happened.
func (e *Engine) dispatch(ctx context.Context) (found bool, err error) {
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		due, err := lockQueued(tx, "q.channel = ? AND q.due_at <= ? ORDER BY q.due_at, q.target_id LIMIT ?"+tx.SkipLocked(), Inbox, tx.Now(), chunkSize)
		if found = len(due) > 0; err != nil {
			return err
		}
		return e.settle(tx, due)
	})
	return found, err
}

func lockQueued(tx *store.Tx, where string, args ...any) (targets []queued, err error) {
	const query = "SELECT t.task_id, t.id, t.owner FROM notification_queue q" +
		" JOIN notification_target t ON t.task_id = q.task_id AND t.id = q.target_id WHERE "
	err = tx.Query(query+where, args, func(row store.Row) error {
		var target queued
		err := row.Scan(&target.task, &target.id, &target.owner)
		targets = append(targets, target)
		return err
	})
	return targets, err
}

// settle gives queued targets their results.
func (e *Engine) settle(tx *store.Tx, targets []queued) error {
	if len(targets) == 0 {
		return nil
	}
	ids, owners := make([]store.ID, len(targets)), make([]inbox.Owner, len(targets))
	for i, target := range targets {
		ids[i], owners[i] = target.task, target.owner
	}
	list, args := store.In(nil, ids)
	records, err := loadRecords(&tx.Session, "id IN "+list+" ORDER BY id"+tx.ForUpdate(), args...)
	if err != nil {
		return err
	}
	tasks := make(map[store.ID]*record, len(records))
	for _, t := range records {
		tasks[t.id] = t
	}
	l, err := e.newLedger(tx, owners, false)
	if err != nil {
		return err
	}
	for _, target := range targets {
		l.move(target.task, l.deliver(tasks[target.task], target.owner, target.id))
	}
	return l.flush()
}
