package scheduler

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

const (
	keptRuns = 1000
	// trimEvery spares most runs a statement of their own.
	trimEvery = 100
	// rememberDeleted is how far a clock may step back before a new entry can repeat
	// a run of the deleted one with its name.
	rememberDeleted = day
	purgeBatch      = 64
)

// The outcomes of a run.
const (
	fired  = "fired"
	failed = "failed"
	missed = "missed"
)

// Run is a line of an entry's history.
type Run struct {
	Outcome string     `json:"outcome" enum:"fired,failed,missed"`
	DueAt   store.Time `json:"due_at" doc:"Of several missed runs, the first"`
	Moment  store.Time `json:"moment,omitzero" doc:"What a reminder's run is about"`
	FiredAt store.Time `json:"fired_at,omitzero" doc:"When it fired or failed"`
	Late    bool       `json:"late,omitzero" doc:"It fired over 5 minutes after it was due"`
	Manual  bool       `json:"manual,omitzero" doc:"It was asked for, and not due"`

	Notification store.ID     `json:"notification,omitzero"`
	Status       task.Status  `json:"status,omitzero" doc:"The notification's, as it is now"`
	Counts       *task.Counts `json:"counts,omitzero"`

	Missed  int    `json:"missed,omitzero" doc:"How many due times the line stands for"`
	Code    string `json:"code,omitzero" doc:"Why it failed or was missed"`
	Message string `json:"message,omitzero"`

	number   int64
	occasion store.Time
	key      string
}

// manual is the occasion of a run that was asked for. It meets no other in the unique key.
func manual(number int64) store.Time { return store.Time(-number) }

// describe fills in what follows from the stored fields.
func (r *Run) describe(e *entry) {
	r.Manual, r.Late = r.occasion < 0, r.Outcome == fired && r.FiredAt.Sub(r.DueAt) > grace
	if e.kind == reminderKind && !r.Manual {
		r.Moment = r.occasion
	}
	if r.Outcome == missed {
		r.Message = missedBecause[r.Code]
	}
}

func newRunRows() *store.Rows {
	optional := []string{"task_id", "missed", "code", "message", "request_key"}
	return store.NewRows("schedule_run", append([]string{"schedule_id", "occasion", "number", "outcome", "due_at", "fired_at"}, optional...)...).
		Optional(optional...)
}

func (r *Run) values(e *entry) []any {
	return []any{
		int64(e.id), int64(r.occasion), r.number, r.Outcome, int64(r.DueAt), int64(r.FiredAt), int64(r.Notification), int64(r.Missed), r.Code, r.Message, r.key,
	}
}

// loadRuns returns up to limit of an entry's runs that meet a condition, newest first.
func (e *entry) loadRuns(s *store.Session, limit int, condition string, arg any) (runs []Run, err error) {
	query := "SELECT occasion, number, outcome, due_at, fired_at, task_id, missed, code, message FROM schedule_run" +
		" WHERE schedule_id = ? AND number > ? AND " + condition + " ORDER BY number DESC LIMIT ?"
	err = s.Query(query, []any{e.id, e.hiddenRuns, arg, limit}, func(row store.Row) error {
		var r Run
		err := row.Scan(&r.occasion, &r.number, &r.Outcome, &r.DueAt, &r.FiredAt, &r.Notification, &r.Missed, &r.Code, &r.Message)
		r.describe(e)
		runs = append(runs, r)
		return err
	})
	return runs, err
}

func (e *entry) runsWithKey(s *store.Session, key string) ([]Run, error) {
	if key == "" {
		return nil, nil
	}
	return e.loadRuns(s, 1, "request_key = ?", key)
}

// Runs returns an entry's history, newest first, from below the cursor before.
func (b *Book[T]) Runs(ctx context.Context, who *auth.Caller, owner Owner, name string, before store.ID, limit int) (store.Page[Run], error) {
	var e *entry
	var runs []Run
	err := b.s.db.Read(ctx, func(s *store.Session) (err error) {
		if e, err = b.find(s, noNotification, who, owner, name); err == nil {
			runs, err = e.loadRuns(s, limit+1, "number < ?", before)
		}
		return err
	})
	page := store.NewPage(runs, limit, func(r Run) string { return store.ID(r.number).String() })
	for i := 0; err == nil && i < len(page.Items); i++ {
		err = b.s.follow(ctx, e, &page.Items[i])
	}
	return page, err
}

// follow adds what has become of a run's notification, unless retention has removed it.
func (s *Scheduler) follow(ctx context.Context, e *entry, r *Run) error {
	if r.Notification == 0 {
		return nil
	}
	n, err := s.tasks.Notification(ctx, e.application, r.Notification)
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	r.Status, r.Counts = n.Status, &n.Counts
	return err
}

// trim drops an entry's oldest runs now and then, as it gains some.
func (e *entry) trim(tx *store.Tx, gained int) error {
	runs := e.runs + int64(gained)
	if runs <= keptRuns || runs/trimEvery == e.runs/trimEvery {
		return nil
	}
	return tx.Later("DELETE FROM schedule_run WHERE schedule_id = ? AND number <= ?", e.id, runs-keptRuns)
}

// Chores returns the maintenance that removes what deleted entries have left.
func (s *Scheduler) Chores() []job.Chore {
	return []job.Chore{{Name: "deleted schedules", Every: 5 * time.Second, Find: func(ctx context.Context) (batch job.Batch, err error) {
		err = s.db.Read(ctx, func(session *store.Session) error {
			found, err := session.Get("SELECT 1 FROM schedule WHERE purge_at <= ? LIMIT 1", []any{session.Now()}, new(int))
			if found {
				batch = purgeDeleted
			}
			return err
		})
		return batch, err
	}}}
}

func purgeDeleted(tx *store.Tx) error {
	found, err := loadEntries(&tx.Session, noNotification, tx.Using("schedule_purge")+" WHERE purge_at <= ? LIMIT ?"+tx.SkipLocked(), tx.Now(), purgeBatch)
	if err != nil || len(found) == 0 {
		return err
	}
	var ids []store.ID
	for rows := int64(0); len(ids) < len(found) && rows < keptRuns; {
		e := found[len(ids)]
		ids, rows = append(ids, e.id), rows+e.runs
	}
	list, args := store.In(nil, ids)
	return fault.First(tx.Later("DELETE FROM schedule_run WHERE schedule_id IN "+list, args...), tx.Later("DELETE FROM schedule WHERE id IN "+list, args...))
}
