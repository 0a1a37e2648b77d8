package task

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// queued is a target that waits for its task's time, and whose queue row is locked.
type queued struct {
	task, id store.ID
	channel  channel.Name
	owner    inbox.Owner
}

// dispatch places one chunk of the queued targets that have fallen due. They need
// no lease: if this node dies, the locks end and nothing has happened.
func (e *Engine) dispatch(ctx context.Context) (found bool, err error) {
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		due, err := lockQueued(tx, "q.due_at <= ? ORDER BY q.due_at, q.target_id LIMIT ?"+tx.SkipLocked(), tx.Now(), chunkSize)
		if found = len(due) > 0; err != nil {
			return err
		}
		return e.placeQueued(tx, due)
	})
	return found, err
}

func lockQueued(tx *store.Tx, where string, args ...any) (targets []queued, err error) {
	const query = "SELECT t.task_id, t.id, t.channel, t.owner FROM notification_queue q" +
		" JOIN notification_target t ON t.task_id = q.task_id AND t.id = q.target_id WHERE "
	err = tx.Query(query+where, args, func(row store.Row) error {
		var target queued
		err := row.Scan(&target.task, &target.id, &target.channel, &target.owner)
		targets = append(targets, target)
		return err
	})
	return targets, err
}

func (e *Engine) placeQueued(tx *store.Tx, targets []queued) error {
	if len(targets) == 0 {
		return nil
	}
	tasks, err := loadTasks(&tx.Session, targets, func(q queued) store.ID { return q.task }, " ORDER BY id"+tx.ForUpdate())
	if err != nil {
		return err
	}
	l := e.newLedger(tx)
	for _, target := range targets {
		l.people.expect(tasks[target.task], target.owner)
	}
	if err := l.people.load(&tx.Session); err != nil {
		return err
	}
	for _, target := range targets {
		l.place(tasks[target.task], target.channel, target.owner, target.id)
	}
	return l.flush()
}
