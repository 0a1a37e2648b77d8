package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Rescheduling is a new time for a notification that has not fired.
type Rescheduling struct {
	SendAt time.Time `json:"send_at" doc:"Now if it has passed"`
}

// Reschedule moves an application's notification. The later steps of an escalation move with it.
func (e *Engine) Reschedule(ctx context.Context, who *auth.Caller, id store.ID, to Rescheduling) (Notification, error) {
	application := steers(who)
	if to.SendAt.IsZero() {
		return Notification{}, input.Required("send_at", "")
	}
	if err := input.Moment("send_at", to.SendAt); err != nil {
		return Notification{}, err
	}
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		if _, err := loadRecord(&tx.Session, application, id); err != nil {
			return err
		}
		return fault.First(e.move(tx, id, max(store.At(to.SendAt), tx.Now())), audit.AddManual(tx, who, "notification.reschedule", id.String(), to))
	})
	if err != nil {
		return Notification{}, err
	}
	e.dispatcher.Wake()
	return e.Notification(ctx, application, id)
}

// move locks in the order that expansion and dispatch do: job or queue rows, then the
// task. Whether it has fired is told by those rows too, since another node's clock may
// be ahead of this one's.
func (e *Engine) move(tx *store.Tx, id store.ID, at store.Time) error {
	unexpanded, err := e.jobs.Postpone(tx, job.Key{Kind: expandJob, Subject: id}, at)
	if err != nil {
		return err
	}
	waiting, err := lockQueuedOf(tx, id, 0, chunkSize)
	if err != nil {
		return err
	}
	t, err := lockRecord(tx, id)
	if err != nil {
		return err
	}
	var unplaced []store.ID
	for _, q := range waiting {
		if q.due == t.stepTime(q.channel) {
			unplaced = append(unplaced, q.queued)
		}
	}
	untouched := unexpanded || t.counts == Counts{Pending: len(unplaced)}
	switch {
	case t.canceledAt != 0 || t.sendAt <= tx.Now() || !untouched:
		return fault.New(fault.Conflict, "already_fired", "this notification is no longer waiting for its time; send a new one")
	case t.message.ExpiresAt.Passed(at):
		return fault.Field("send_at", "out_of_range", "must be before the notification's expires_at")
	}
	return fault.First(
		laterIn(tx, "UPDATE notification_queue SET due_at = due_at + ? WHERE target_id IN ", unplaced, at-t.sendAt),
		tx.Later("UPDATE notification_task SET send_at = ? WHERE id = ?", at, id),
	)
}
