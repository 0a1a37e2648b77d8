package task

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	replayJob = "replay"
	// smallReplay is the most targets that are replayed before the call is answered.
	smallReplay = 10_000
)

// ReplayTerms say how targets are replayed.
type ReplayTerms struct {
	IncludeUnknown bool   `json:"include_unknown,omitzero" doc:"Also those that may have been sent, and so may arrive twice"`
	IncludeExpired bool   `json:"include_expired,omitzero" doc:"Also those past their time, other than inbox items"`
	Provider       string `json:"provider,omitzero" doc:"Send through this provider, and no other"`
	Sample         int    `json:"sample,omitzero" doc:"Replay this many, and wait to be continued"`
}

// ReplayRequest asks for targets to be sent again, each as a new target of its task.
type ReplayRequest struct {
	Selection
	ReplayTerms
	audit.Note
	DryRun bool `json:"dry_run,omitzero" doc:"Only count. The answer's id can be confirmed, which replays that same selection"`
}

// ReplayStatus is where a replay stands.
type ReplayStatus string

// The statuses of a replay.
const (
	ReplayPlanned  ReplayStatus = "planned" // a dry run, until it is confirmed
	ReplayRunning  ReplayStatus = "running"
	ReplaySampled  ReplayStatus = "sampled" // until it is continued
	ReplayDone     ReplayStatus = "done"    // every new target is made, if not yet sent
	ReplayStopping ReplayStatus = "stopping"
	ReplayStopped  ReplayStatus = "stopped"
)

// ReplayStatuses lists every status of a replay.
func ReplayStatuses() []ReplayStatus {
	return []ReplayStatus{ReplayPlanned, ReplayRunning, ReplaySampled, ReplayDone, ReplayStopping, ReplayStopped}
}

// Replay is a selection of targets, and how far it has been replayed.
type Replay struct {
	ID        store.ID       `json:"id"`
	Status    ReplayStatus   `json:"status"`
	Selected  int            `json:"selected" doc:"The targets that could be replayed when it was asked for"`
	Replayed  int            `json:"replayed" doc:"Those replayed so far; in a dry run, those that would be"`
	LeftOut   map[string]int `json:"left_out" doc:"The other targets, by why"`
	Withdrawn int            `json:"withdrawn,omitzero" doc:"Those that a stop took back before they went out"`
	Results   *Counts        `json:"results,omitzero" doc:"Of the new targets; only when one replay is asked for"`
	Filter    TargetFilter   `json:"filter,omitzero"`
	ReplayTerms
	audit.Note
	CreatedAt store.Time `json:"created_at"`
}

// replayRecord is a row of replay. Its selection is in replay_item.
type replayRecord struct {
	Replay
	// Application is the one whose targets its author could see.
	Application int64 `json:"application"`
	// Named says that the targets were given by id, so that a dismissal does not hold.
	Named bool `json:"named,omitzero"`
	// Cursor is the last item that has been dealt with.
	Cursor store.ID `json:"cursor,omitzero"`
	// digests is those whose events have been met while planning.
	digests []store.ID
}

func (r *replayRecord) visibleTo(application int64) bool {
	return application == AnyApplication || r.Application == application
}

func (r *replayRecord) save(tx *store.Tx) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return tx.Insert(store.NewRows("replay", "id", "record").Add(r.ID, string(text)).OrSet("id", "record"))
}

func loadReplay(s *store.Session, application int64, id store.ID, locking string) (*replayRecord, error) {
	var text []byte
	r := new(replayRecord)
	found, err := s.Get("SELECT record FROM replay WHERE id = ?"+locking, []any{id}, &text)
	if found {
		err = json.Unmarshal(text, r)
	}
	if !found || !r.visibleTo(application) {
		return nil, fault.First(err, fault.Missing("replay"))
	}
	return r, err
}

// Replay fixes a selection and, unless it is a dry run, starts replaying it.
func (e *Engine) Replay(ctx context.Context, who *auth.Caller, request ReplayRequest) (Replay, error) {
	set, err := e.providers.Fresh(ctx)
	if err := fault.First(err, request.check(), request.Check(!request.DryRun), input.Range("sample", request.Sample, 0, maxSelection)); err != nil {
		return Replay{}, err
	}
	if p := set.Get(request.Provider); request.Provider != "" && (p == nil || p.Deleted) {
		return Replay{}, fault.Field("provider", "no_provider", "%q is not a provider", input.Excerpt(request.Provider))
	}
	r := &replayRecord{Application: Sees(who), Named: len(request.Targets) > 0, Replay: Replay{
		Status: ReplayPlanned, LeftOut: map[string]int{}, Filter: request.Filter, ReplayTerms: request.ReplayTerms, Note: request.SignedBy(who),
	}}
	ids, err := e.selected(ctx, r.Application, &request.Selection)
	if err == nil {
		ids, err = e.replayableWithDigests(ctx, r, ids)
	}
	if err == nil {
		err = e.storeSelection(ctx, r, ids)
	}
	if err != nil || request.DryRun {
		return r.Replay, err
	}
	return e.ConfirmReplay(ctx, who, r.ID, request.Note)
}

// replayableWithDigests is replayable, with the digest in the place of the events that
// share its result.
func (e *Engine) replayableWithDigests(ctx context.Context, r *replayRecord, ids []store.ID) ([]store.ID, error) {
	eligible, err := e.replayable(ctx, r, ids)
	if err != nil || len(r.digests) == 0 {
		return eligible, err
	}
	var more []store.ID
	err = e.db.Read(ctx, func(s *store.Session) error {
		targets, err := loadLive(s, distinct(r.digests))
		for _, t := range targets {
			if _, selected := slices.BinarySearch(ids, t.id); !selected {
				more = append(more, t.id)
			}
		}
		return err
	})
	if err == nil {
		more, err = e.replayable(ctx, r, distinct(more))
	}
	return distinct(append(eligible, more...)), err
}

// replayable returns the targets that could be replayed now, and counts the others.
func (e *Engine) replayable(ctx context.Context, r *replayRecord, ids []store.ID) (eligible []store.ID, err error) {
	for ids := range slices.Chunk(ids, chunkSize) {
		err := e.db.Read(ctx, func(s *store.Session) error {
			plans, err := e.plan(s, r, ids, "")
			for _, p := range plans {
				eligible = append(eligible, p.old.id)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return eligible, nil
}

// storeSelection writes the replay's own row last, so that half of one is never seen.
func (e *Engine) storeSelection(ctx context.Context, r *replayRecord, ids []store.ID) (err error) {
	r.Selected, r.Replayed = len(ids), len(ids)
	for done := false; !done && err == nil; {
		part := ids[:min(len(ids), 4*chunkSize)]
		ids, done = ids[len(part):], len(part) == len(ids)
		err = e.db.Write(ctx, func(tx *store.Tx) error {
			if r.ID == 0 {
				r.ID, r.CreatedAt = tx.NewID(), tx.Now()
			}
			items := store.NewRows("replay_item", "replay_id", "target_id")
			for _, id := range part {
				items.Add(int64(r.ID), int64(id))
			}
			if err := tx.Insert(items); err != nil || !done {
				return err
			}
			return r.save(tx)
		})
	}
	return err
}

// ConfirmReplay starts a dry run's selection. Confirming again changes nothing.
func (e *Engine) ConfirmReplay(ctx context.Context, who *auth.Caller, id store.ID, note audit.Note) (Replay, error) {
	return e.steer(ctx, who, id, "replay.start", note, func(r *replayRecord) (bool, error) {
		if r.Status != ReplayPlanned {
			return false, nil
		}
		if note.Reason != "" {
			r.Note = note
		}
		r.Note = r.SignedBy(who)
		r.Status, r.Replayed = ReplayRunning, 0
		return true, r.Check(true)
	})
}

// ContinueReplay replays the rest after a sample.
func (e *Engine) ContinueReplay(ctx context.Context, who *auth.Caller, id store.ID, note audit.Note) (Replay, error) {
	return e.steer(ctx, who, id, "replay.continue", note, func(r *replayRecord) (bool, error) {
		switch {
		case r.Status == ReplayPlanned || r.Status == ReplayStopping || r.Status == ReplayStopped:
			return false, fault.New(fault.Conflict, "replay_not_started", "this replay is %s; only one that has sent its sample can be continued", r.Status)
		case r.Status == ReplayDone || r.Sample == 0:
			return false, nil
		}
		r.Status, r.Sample = ReplayRunning, 0
		return true, nil
	})
}

// StopReplay replays no more, and takes back the new targets that are still waiting.
func (e *Engine) StopReplay(ctx context.Context, who *auth.Caller, id store.ID, note audit.Note) (Replay, error) {
	return e.steer(ctx, who, id, "replay.stop", note, func(r *replayRecord) (bool, error) {
		if r.Status == ReplayStopping || r.Status == ReplayStopped {
			return false, nil
		}
		if r.Status == ReplayPlanned {
			r.Replayed = 0
		}
		r.Status, r.Cursor = ReplayStopping, 0
		return true, nil
	})
}

// steer changes a replay and has its job run: here if it is small or stopping, and
// otherwise in the background.
func (e *Engine) steer(ctx context.Context, who *auth.Caller, id store.ID, action string, note audit.Note, change func(*replayRecord) (bool, error)) (Replay, error) {
	if err := note.Check(false); err != nil {
		return Replay{}, err
	}
	key, here := job.Key{Kind: replayJob, Subject: id}, false
	err := e.db.Write(ctx, func(tx *store.Tx) error {
		r, err := loadReplay(&tx.Session, Sees(who), id, tx.ForUpdate())
		if err != nil {
			return err
		}
		changed, err := change(r)
		here = r.Selected <= smallReplay || (r.Sample > 0 && r.Sample <= smallReplay) || r.Status == ReplayStopping
		if err != nil || !changed {
			return err
		}
		if here {
			err = e.jobs.AddHeld(tx, key)
		} else {
			err = e.jobs.Add(tx, key, int(bulkLane), tx.Now())
		}
		said := note
		if said.Reason == "" {
			said.Reason = r.Reason
		}
		return fault.First(err, r.save(tx), audit.Add(tx, who, action, id.String(), said, &r.Replay))
	})
	if err == nil && here {
		err = e.jobs.Finish(ctx, key)
	}
	if err != nil {
		return Replay{}, err
	}
	return e.loadReplay(ctx, Sees(who), id)
}

func (e *Engine) loadReplay(ctx context.Context, application int64, id store.ID) (found Replay, err error) {
	err = e.db.Read(ctx, func(s *store.Session) error {
		r, err := loadReplay(s, application, id, "")
		if err == nil {
			found = r.Replay
		}
		return err
	})
	return found, err
}
