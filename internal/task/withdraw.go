package task

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	cancelJob = "cancel"
	recallJob = "recall"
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
func (e *Engine) Cancel(ctx context.Context, application int64, id store.ID) (Cancellation, error) {
	t, err := e.withdraw(ctx, application, id, false)
	if err != nil {
		return Cancellation{}, err
	}
	return e.cancellation(t), nil
}

func (e *Engine) cancellation(t *record) Cancellation {
	c := t.counts
	return Cancellation{Receipt{ID: t.id, Status: t.status(e.db.Now())}, c.Canceled, c.Succeeded + c.Processing + c.Unknown}
}

// Recall cancels a notification, removes its items from every inbox, and has the
// providers that can take their messages back.
func (e *Engine) Recall(ctx context.Context, application int64, id store.ID) (recall Recall, err error) {
	t, err := e.withdraw(ctx, application, id, true)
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
func (e *Engine) withdraw(ctx context.Context, application int64, id store.ID, recall bool) (*record, error) {
	var jobs []job.Key
	expanding := job.Key{Kind: expandJob, Subject: id}
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		t, err := loadRecord(&tx.Session, application, id)
		if err != nil {
			return err
		}
		if jobs = nil; recall {
			jobs = append(jobs, job.Key{Kind: recallJob, Subject: id})
		}
		if len(t.message.Routes) > 0 {
			jobs = append(jobs, job.Key{Kind: cancelJob, Subject: id})
		}
		err = e.cancel(tx, expanding, recall)
		for _, key := range jobs {
			err = fault.First(err, e.jobs.AddHeld(tx, key))
		}
		return err
	})
	for _, key := range append(jobs, expanding) {
		if err == nil {
			err = e.jobs.Finish(ctx, key)
		}
	}
	if err != nil {
		return nil, err
	}
	return e.current(ctx, application, id)
}

// cancel locks in the order that expansion and dispatch do: job or queue rows
// first, then the task. What is left of an audience becomes canceled targets.
func (e *Engine) cancel(tx *store.Tx, expanding job.Key, recall bool) error {
	id := expanding.Subject
	if err := e.jobs.Hurry(tx, expanding); err != nil {
		return err
	}
	t, err := loadRecord(&tx.Session, AnyApplication, id)
	var waiting []queued
	if err == nil && t.sendAt != 0 {
		waiting, err = lockQueued(tx, "t.task_id = ? AND t.status = ? AND t.provider = '' AND "+unsuccessful+tx.ForUpdate(), id, Pending)
	}
	// This comes first because it always locks the task, which a replay then waits for.
	if err == nil && recall {
		err = tx.Later("UPDATE notification_task SET recalled_at = ? WHERE id = ? AND recalled_at = 0", tx.Now(), id)
	}
	if err == nil {
		err = tx.Later("UPDATE notification_task SET canceled_at = ? WHERE id = ? AND canceled_at = 0 AND n_pending > 0", tx.Now(), id)
	}
	if err != nil {
		return err
	}
	return e.placeQueued(tx, waiting)
}

// cancelStep cancels some of a canceled task's waiting deliveries. One that is being
// sent is left to its call.
func (e *Engine) cancelStep(tx *store.Tx, id store.ID, _ int64) (next int64, done bool, err error) {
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
	if err != nil || len(rows) == 0 {
		return 0, true, err
	}
	return 0, false, e.newLedger(tx).changeWaiting(rows, (*ledger).cancel)
}

// recallStep withdraws the items of one chunk of targets, from above the target after.
func (e *Engine) recallStep(tx *store.Tx, id store.ID, after int64) (next int64, done bool, err error) {
	var owners []string
	first, last := store.LastID, store.ID(0)
	const query = "SELECT id, owner, item_id FROM notification_target WHERE task_id = ? AND id > ? AND item_id <> 0 ORDER BY id LIMIT ?"
	err = tx.Query(query, []any{id, after, chunkSize}, func(row store.Row) error {
		var owner string
		var item store.ID
		err := row.Scan(&next, &owner, &item)
		owners, first, last = append(owners, owner), min(first, item), max(last, item)
		return err
	})
	if err == nil && len(owners) > 0 {
		err = e.inbox.Withdraw(tx, id, owners, first, last)
	}
	return next, len(owners) < chunkSize, err
}

// Reader is somebody who has read a notification in their inbox.
type Reader struct {
	Target    store.ID   `json:"target"`
	Recipient string     `json:"recipient"`
	Station   string     `json:"station,omitzero" doc:"Set if they read their station's shared item"`
	ReadAt    store.Time `json:"read_at,omitzero" doc:"Absent if they have marked it unread again"`
}

const fromReaders = " FROM notification_target t JOIN inbox_item i ON " + inbox.EverRead + " WHERE t.task_id = ?"

// Readers lists who has read a notification, from above the target after.
func (e *Engine) Readers(ctx context.Context, application int64, id, after store.ID, limit int) (store.Page[Reader], error) {
	var found []Reader
	err := e.db.Read(ctx, func(s *store.Session) (err error) {
		if _, err = loadRecord(s, application, id); err == nil {
			found, err = readers(s, id, after, limit+1)
		}
		return err
	})
	return store.NewPage(found, limit, func(r Reader) string { return r.Target.String() }), err
}

func readers(s *store.Session, id, after store.ID, limit int) (found []Reader, err error) {
	query := "SELECT t.id, t.owner, i.read_by, i.read_at" + fromReaders + " AND t.id > ? ORDER BY t.id LIMIT ?"
	err = s.Query(query, []any{id, after, limit}, func(row store.Row) error {
		var r Reader
		var owner inbox.Owner
		err := row.Scan(&r.Target, &owner, &r.Recipient, &r.ReadAt)
		r.Station = owner.Station()
		found = append(found, r)
		return err
	})
	return found, err
}
