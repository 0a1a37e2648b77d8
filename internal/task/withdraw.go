package task

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	cancelJob  = "cancel"
	recallJob  = "recall"
	resolveJob = "resolve"
)

// withdrawal is a way of ending a notification early. Each stops what has not gone out.
type withdrawal struct {
	// column notes it on the task, and job deals with the inbox items.
	column, job string
	action      string // in the audit log
}

// steers returns the application whose notifications a caller may stop or move.
func steers(who *auth.Caller) int64 {
	if who.Role.Includes(auth.Operator) {
		return AnyApplication
	}
	return who.Application
}

var (
	canceling = withdrawal{action: "notification.cancel"}
	recalling = withdrawal{"recalled_at", recallJob, "notification.recall"}
	resolving = withdrawal{"resolved_at", resolveJob, "notification.resolve"}
)

// Cancellation says how far a notification had got. Asking again gives the same answer.
type Cancellation struct {
	Receipt
	Stopped int `json:"stopped" doc:"Targets that were stopped before they went out"`
	Gone    int `json:"gone" doc:"Targets that had already gone out"`
}

// Recall is a Cancellation that also took the items out of their inboxes.
type Recall struct {
	Cancellation
	Read      int            `json:"read" doc:"Items that had already been read"`
	Readers   []Reader       `json:"readers" doc:"Who had read them; the first 200, with the rest under …/readers"`
	Providers ProviderRecall `json:"providers,omitzero" doc:"Messages that WeCom was asked to take back"`
}

// Cancel stops what has not gone out of an application's notification.
func (e *Engine) Cancel(ctx context.Context, who *auth.Caller, id store.ID) (Cancellation, error) {
	t, err := e.withdraw(ctx, who, id, canceling)
	if err != nil {
		return Cancellation{}, err
	}
	return e.cancellation(t), nil
}

func (e *Engine) cancellation(t *record) Cancellation {
	c := t.counts
	gone := c.Succeeded + c.Processing + c.Unknown
	if t.message.Digest != nil {
		gone += c.Pending // in digests that others still need
	}
	return Cancellation{t.receipt(e.db.Now()), c.Canceled, gone}
}

// Recall cancels a notification, removes its items from every inbox, and has the
// providers that can take their messages back.
func (e *Engine) Recall(ctx context.Context, who *auth.Caller, id store.ID) (recall Recall, err error) {
	t, err := e.withdraw(ctx, who, id, recalling)
	if err != nil {
		return recall, err
	}
	recall.Cancellation = e.cancellation(t)
	if recall.Providers, err = e.recallSent(ctx, t); err != nil {
		return recall, err
	}
	err = e.db.Read(ctx, func(s *store.Session) error {
		if recall.Readers, err = readers(s, id, 0, store.MaxPage); err != nil {
			return err
		}
		_, err := s.Get("SELECT COUNT(*)"+fromReaders, []any{id}, &recall.Read)
		return err
	})
	return recall, err
}

// withdraw decides in one transaction, and then runs the jobs that carry the
// decision out. Were it interrupted, a worker would finish them.
func (e *Engine) withdraw(ctx context.Context, who *auth.Caller, id store.ID, how withdrawal) (*record, error) {
	var kinds []string
	application := steers(who)
	err := e.db.Write(ctx, func(tx *store.Tx) (err error) {
		if _, err = loadRecord(&tx.Session, application, id); err == nil {
			kinds, err = e.stop(tx, id, how)
		}
		for _, kind := range kinds {
			if kind != expandJob {
				err = fault.First(err, e.jobs.AddHeld(tx, job.Key{Kind: kind, Subject: id}))
			}
		}
		return fault.First(err, audit.AddManual(tx, who, how.action, id.String(), nil))
	})
	for i := 0; err == nil && i < len(kinds); i++ {
		err = e.jobs.Finish(ctx, job.Key{Kind: kinds[i], Subject: id})
	}
	if err != nil {
		return nil, err
	}
	return e.current(ctx, application, id)
}

// withdrawNow is withdraw within a transaction, for a digest's few targets.
func (e *Engine) withdrawNow(tx *store.Tx, id store.ID, how withdrawal) error {
	kinds, err := e.stop(tx, id, how)
	for _, kind := range kinds {
		for progress, done := int64(0), false; err == nil && !done; {
			progress, done, err = e.steps[kind](tx, id, progress)
		}
	}
	return err
}

// stop marks a task, after which no target of it is placed or claimed, and returns the
// jobs that have the rest to do. It locks as expansion does: the job, then the task.
func (e *Engine) stop(tx *store.Tx, id store.ID, how withdrawal) (jobs []string, err error) {
	if err := e.jobs.Hurry(tx, job.Key{Kind: expandJob, Subject: id}); err != nil {
		return nil, err
	}
	// A replay or a fallback waits for this lock, and then sees the marks.
	t, err := lockRecord(tx, id)
	if err != nil {
		return nil, err
	}
	var marks []string
	if how.column != "" {
		marks = append(marks, how.column)
	}
	// Even a finished task could still fall back, after a receipt.
	if t.counts.Pending > 0 || t.fallsBack() {
		marks = append(marks, "canceled_at")
	}
	now := tx.Now()
	for _, column := range marks {
		if err := tx.Later("UPDATE notification_task SET "+column+" = ? WHERE id = ? AND "+column+" = 0", now, id); err != nil {
			return nil, err
		}
	}
	if how.job != "" && slices.Contains(t.message.Channels, channel.Inbox) {
		jobs = append(jobs, how.job)
	}
	if t.counts.Pending > 0 {
		// What is left of an audience becomes canceled targets.
		jobs = append(jobs, cancelJob, expandJob)
	}
	if t.message.Digest != nil {
		jobs = append(jobs, redigestJob)
	}
	return jobs, nil
}

// cancelStep cancels some of a canceled task's waiting deliveries, and then its queued
// targets from above the target after. One that is being sent is left to its call.
func (e *Engine) cancelStep(tx *store.Tx, id store.ID, after int64) (next int64, done bool, err error) {
	t, err := loadRecord(&tx.Session, AnyApplication, id)
	if err != nil || t.canceledAt == 0 {
		return 0, true, err
	}
	// The lock waits for a result that is putting a delivery back.
	var rows []store.ID
	err = tx.Query("SELECT id FROM notification_delivery"+tx.Using("delivery_task")+" WHERE task_id = ? AND lane < ? LIMIT ?"+tx.ForUpdate(),
		[]any{id, leasedLane, bundlesPerStep}, func(row store.Row) error {
			rows = append(rows, 0)
			return row.Scan(&rows[len(rows)-1])
		})
	if err != nil || len(rows) > 0 {
		return after, false, fault.First(err, e.newLedger(tx).changeWaiting(rows, (*ledger).cancel))
	}
	waiting, err := lockQueuedOf(tx, id, store.ID(after), chunkSize)
	if err != nil || len(waiting) == 0 {
		return 0, true, err
	}
	return int64(waiting[len(waiting)-1].queued), len(waiting) < chunkSize, e.placeQueued(tx, waiting, unlimited)
}

// itemsStep returns the step that changes the items of one chunk of a task's targets.
func itemsStep(change func(tx *store.Tx, task store.ID, owners []string, first, last store.ID) error) job.Step {
	return func(tx *store.Tx, id store.ID, after int64) (next int64, done bool, err error) {
		var owners []string
		first, last := store.LastID, store.ID(0)
		const query = "SELECT id, owner, item_id FROM notification_target WHERE task_id = ? AND id > ? AND item_id <> 0 AND digest_id = 0 ORDER BY id LIMIT ?"
		err = tx.Query(query, []any{id, after, chunkSize}, func(row store.Row) error {
			var owner string
			var item store.ID
			err := row.Scan(&next, &owner, &item)
			owners, first, last = append(owners, owner), min(first, item), max(last, item)
			return err
		})
		if err == nil && len(owners) > 0 {
			err = change(tx, id, owners, first, last)
		}
		return next, len(owners) < chunkSize, err
	}
}
