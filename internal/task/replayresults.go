package task

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// ReplayResults returns a replay with the results of its new targets.
func (e *Engine) ReplayResults(ctx context.Context, application int64, id store.ID) (Replay, error) {
	r, err := e.loadReplay(ctx, application, id)
	if err != nil {
		return r, err
	}
	r.Results = new(Counts)
	return r, e.db.Search(ctx, func(s *store.Session) error {
		query := "SELECT t.status, COUNT(*) FROM " + replayedTargets(s) + " GROUP BY t.status"
		return s.Query(query, []any{id}, func(row store.Row) error {
			var state State
			var n int
			err := row.Scan(&state, &n)
			if err == nil {
				*r.Results.of(state) = n
			}
			return err
		})
	})
}

// ReplayTargets lists a replay's new targets that are in a state, or in any, from below the item before.
func (e *Engine) ReplayTargets(ctx context.Context, application int64, id store.ID, state State, before store.ID, limit int) (store.Page[Target], error) {
	if _, err := e.loadReplay(ctx, application, id); err != nil {
		return store.Page[Target]{}, err
	}
	var targets []Target
	var ids []store.ID
	items := map[store.ID]store.ID{}
	err := e.db.Search(ctx, func(s *store.Session) error {
		query := "SELECT r.target_id, t.id FROM " + replayedTargets(s) + " AND r.target_id < ? AND ? IN ('', t.status) ORDER BY r.target_id DESC LIMIT ?"
		err := s.Query(query, []any{id, before, state, limit + 1}, func(row store.Row) error {
			var item, target store.ID
			err := row.Scan(&item, &target)
			items[target], ids = item, append(ids, target)
			return err
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		q, _ := e.newTargetSearch(application, TargetFilter{}, "")
		targets, err = q.targets(s, targetsBy(s, "target_id").Where("t.id IN ?", ids), len(ids))
		return fault.First(err, e.describe(s, targets))
	})
	slices.SortFunc(targets, func(a, b Target) int { return cmp.Compare(items[b.ID], items[a.ID]) })
	return store.NewPage(targets, limit, func(t Target) string { return items[t.ID].String() }), err
}

// replayedTargets joins one replay's items, r, with their new targets, t.
func replayedTargets(s *store.Session) string {
	return "replay_item r " + s.JoinInOrder() + " notification_target t" + s.Using("target_id") + " ON t.id = r.new_id WHERE r.replay_id = ?"
}

// ReplayOrigin is the replay that made a target, with who asked for it and why.
type ReplayOrigin struct {
	ID store.ID `json:"id"`
	audit.Note
}

// replayOrigin asks each replay before a target, the latest first, whether it made it. That is
// nearly always the first, so replaying needs no index for it.
func replayOrigin(s *store.Session, application int64, t Target) (ReplayOrigin, error) {
	if t.ReplayOf == nil {
		return ReplayOrigin{}, nil
	}
	const skew = time.Minute // between the clocks of the nodes that made the ids
	query := "SELECT p.record FROM replay p " + s.JoinInOrder() + " replay_item r ON r.replay_id = p.id AND r.target_id IN (?, ?)" +
		" WHERE p.id BETWEEN ? AND ? AND r.new_id = ? ORDER BY p.id DESC LIMIT 1"
	first, last := store.FirstID(t.Notification.Time().Add(-skew)), store.FirstID(t.ID.Time().Add(skew))
	var text []byte
	var r replayRecord
	found, err := s.Get(query, []any{*t.ReplayOf, t.ID, first, last, t.ID}, &text)
	if found {
		err = json.Unmarshal(text, &r)
	}
	if !r.visibleTo(application) {
		return ReplayOrigin{}, err
	}
	return ReplayOrigin{r.ID, r.Note}, err
}

// Replays lists replays, newest first, from below the id before. With started it leaves out
// the dry runs that nobody has confirmed.
func (e *Engine) Replays(ctx context.Context, application int64, started bool, before store.ID, limit int) (store.Page[Replay], error) {
	var found []Replay
	err := e.db.Search(ctx, func(s *store.Session) (err error) {
		for n := store.MaxPage; n == store.MaxPage && len(found) <= limit && err == nil; {
			n = 0
			err = s.Query("SELECT record FROM replay WHERE id < ? ORDER BY id DESC LIMIT ?", []any{before, store.MaxPage}, func(row store.Row) error {
				var text []byte
				var r replayRecord
				err := fault.First(row.Scan(&text), json.Unmarshal(text, &r))
				n, before = n+1, r.ID
				if r.visibleTo(application) && (!started || r.Status != ReplayPlanned) {
					found = append(found, r.Replay)
				}
				return err
			})
		}
		return err
	})
	return store.NewPage(found, limit, func(r Replay) string { return r.ID.String() }), err
}
