package task

import (
	"context"
	"fmt"
	"slices"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// maxSelection is the most targets that one replay or dismissal takes.
const maxSelection = 1_000_000

// Selection names targets to act on.
type Selection struct {
	Filter  TargetFilter `json:"filter,omitzero" doc:"Without a status or a reason it takes the failures: failed, unknown, and skipped for no_main_account"`
	Targets input.IDs    `json:"targets,omitempty" doc:"Ids, in place of a filter"`
}

func (sel *Selection) check() error {
	if byFilter := sel.Filter != (TargetFilter{}); byFilter == (len(sel.Targets) > 0) {
		return fault.Field("filter", "required", `give either targets or a filter with at least one condition, such as {"status": "failed"}`)
	}
	return input.Count("targets", len(sel.Targets), input.MaxIDs)
}

// selected returns the ids of a selection in ascending order. Those that were
// given as such may be another application's, or nobody's.
func (e *Engine) selected(ctx context.Context, application int64, sel *Selection) (ids []store.ID, err error) {
	for i, text := range sel.Targets {
		id, ok := store.ParseID(string(text))
		if !ok {
			return nil, fault.Field(fmt.Sprintf("targets[%d]", i), "invalid_value", "must be the id of a target")
		}
		ids = append(ids, id)
	}
	if ids != nil {
		return distinct(ids), nil
	}
	whole, err := e.newTargetSearch(application, sel.Filter, "")
	if err != nil {
		return nil, fault.Within("filter", err)
	}
	whole.failures, whole.idsOnly = whole.failures || (whole.Status == "" && whole.Reason == ""), true
	for _, q := range whole.byStatus() {
		for more := true; more; {
			var page []Target
			if err := e.db.Search(ctx, func(s *store.Session) (err error) { page, err = q.run(s, 4*chunkSize); return err }); err != nil {
				return nil, err
			}
			for _, t := range page {
				ids, q.last, q.below = append(ids, t.ID), t.Notification, t.ID
			}
			if more = len(page) == 4*chunkSize; len(ids) > maxSelection {
				return nil, fault.Field("filter", "too_many", "matches more than %d targets; narrow it with from and to", maxSelection)
			}
		}
	}
	return distinct(ids), nil
}

// visibleTo drops the targets of other applications.
func visibleTo(application int64, targets []*storedTarget) []*storedTarget {
	return slices.DeleteFunc(targets, func(t *storedTarget) bool { return !t.task.visibleTo(application) })
}
