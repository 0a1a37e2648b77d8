package task

import (
	"context"
	"math"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// queued is a target that waits for its time, and whose queue row is locked.
type queued struct {
	task    store.ID
	channel channel.Name
	owner   inbox.Owner
	origin
}

// dispatch places one chunk of the queued targets that have fallen due. They need
// no lease: if this node dies, the locks end and nothing has happened.
func (e *Engine) dispatch(ctx context.Context) (found bool, err error) {
	err = e.db.Write(ctx, func(tx *store.Tx) error {
		due, err := lockQueued(tx, queueBy(tx, "queue_time")+" WHERE q.due_at <= ? ORDER BY q.due_at, q.target_id LIMIT ?"+tx.SkipLocked(), tx.Now(), chunkSize)
		if found = len(due) > 0; err != nil {
			return err
		}
		return e.placeQueued(tx, due, MaxCommit)
	})
	return found, err
}

// queueBy joins the queue, q, walked by an index, with its targets, t.
func queueBy(tx *store.Tx, index string) string {
	return "notification_queue q" + tx.Using(index) + " " + tx.JoinInOrder() + " notification_target t ON t.task_id = q.task_id AND t.id = q.target_id"
}

func lockQueued(tx *store.Tx, from string, args ...any) (targets []queued, err error) {
	const query = "SELECT t.task_id, t.id, t.channel, t.owner, t.station, q.due_at, COALESCE(q.window_id, 0) FROM "
	err = tx.Query(query+from, args, func(row store.Row) error {
		var q queued
		err := row.Scan(&q.task, &q.queued, &q.channel, &q.owner, &q.station, &q.due, &q.window)
		targets = append(targets, q)
		return err
	})
	return targets, err
}

// lockQueuedOf locks some of a task's queued targets, from above the target after.
func lockQueuedOf(tx *store.Tx, task, after store.ID, limit int) ([]queued, error) {
	from := "notification_target t" + tx.Using(store.PrimaryKey) + " " + tx.JoinInOrder() + " notification_queue q ON q.target_id = t.id" +
		" WHERE t.task_id = ? AND t.id > ? AND t.status = ? AND t.provider = '' ORDER BY t.id LIMIT ?"
	return lockQueued(tx, from+tx.ForUpdate(), task, after, Pending, limit)
}

// unlimited is the room for targets that must all be placed.
const unlimited = math.MaxInt

// placeQueued places the first targets whose weight there is room for.
func (e *Engine) placeQueued(tx *store.Tx, targets []queued, room int) error {
	if len(targets) == 0 {
		return nil
	}
	tasks, err := loadTasks(&tx.Session, targets, func(q queued) store.ID { return q.task }, " ORDER BY id"+tx.ForUpdate())
	if err != nil {
		return err
	}
	l, n := e.newLedger(tx), 0
	for ; n < len(targets) && room > 0; n++ {
		t := tasks[targets[n].task]
		l.people.expect(t, targets[n].owner)
		if room -= t.targetWeight(); targets[n].channel == channel.Inbox {
			l.texts.expectInbox(t, targets[n].owner)
		}
	}
	if err := l.people.load(&tx.Session); err != nil {
		return err
	}
	for _, q := range targets[:n] {
		l.place(tasks[q.task], q.channel, q.owner, q.origin)
	}
	return l.flush()
}
