package task

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Failure is the open failures that share a cause. Its channel, provider, status
// and reason are the filter that selects them.
type Failure struct {
	Channel     channel.Name         `json:"channel"`
	Provider    string               `json:"provider"`
	Status      State                `json:"status"`
	Reason      string               `json:"reason"`
	Count       int                  `json:"count"`
	FirstAt     store.Time           `json:"first_at"`
	LastAt      store.Time           `json:"last_at"`
	Example     store.ID             `json:"example" doc:"The newest of the targets"`
	Explanation *channel.Explanation `json:"explanation,omitzero" gorm:"-"`
}

// Failures returns the commonest causes among an application's open failures.
func (e *Engine) Failures(ctx context.Context, application int64, filter TargetFilter, limit int) (found []Failure, err error) {
	filter.Open = true
	q, err := e.newTargetSearch(application, filter, "")
	if err != nil {
		return nil, err
	}
	err = e.db.Search(ctx, func(s *store.Session) error {
		query := q.openFailures(s, "failure_cause")
		if q.byOwner() {
			query = q.matching(s, s.ORM().Table("notification_failure f").Joins(s.JoinInOrder()+" notification_target t ON t.task_id = f.task_id AND t.id = f.id"))
		} else if q.first == q.last {
			query = q.openFailures(s, "failure_newest")
		}
		return query.
			Select("t.channel, t.provider, t.status, t.reason, COUNT(*) AS count, MIN(t.finished_at) AS first_at, MAX(t.finished_at) AS last_at, MAX(t.id) AS example").
			Group("t.channel, t.provider, t.status, t.reason").Order("count DESC, example DESC").Limit(limit).Find(&found).Error
	})
	for i, f := range found {
		found[i].Explanation = explanation(e.providers.Current(), f.Provider, f.Reason)
	}
	return found, err
}

// Dismissal takes failures off the list of open ones. They keep their results.
type Dismissal struct {
	Selection
	audit.Note
}

// Dismiss returns how many open failures it has closed.
func (e *Engine) Dismiss(ctx context.Context, who *auth.Caller, request Dismissal) (dismissed int, err error) {
	if err := fault.First(request.check(), request.Check(true)); err != nil {
		return 0, err
	}
	ids, err := e.selected(ctx, Sees(who), &request.Selection)
	for ids := range slices.Chunk(ids, 4*chunkSize) {
		if err != nil {
			break
		}
		var open []store.ID
		err = e.db.Write(ctx, func(tx *store.Tx) error {
			targets, err := loadTargets(&tx.Session, ids, tx.ForUpdate())
			open = nil
			for _, t := range visibleTo(Sees(who), targets) {
				if t.isFailure() && t.supersededBy == 0 && t.dismissedAt == 0 {
					open = append(open, t.id)
				}
			}
			if err != nil || len(open) == 0 {
				return err
			}
			return fault.First(
				laterIn(tx, "UPDATE notification_target"+tx.Using("target_id")+" SET dismissed_at = ? WHERE id IN ", open, tx.Now()),
				reindexFailures(tx, open),
				audit.Add(tx, who, "failures.dismiss", "", request.Note, map[string]any{"filter": request.Filter, "targets": open}),
			)
		})
		dismissed += len(open)
	}
	return dismissed, err
}

// Sees returns the application whose tasks a caller may look at.
func Sees(who *auth.Caller) int64 {
	if who.Can(auth.ScopeOps) {
		return AnyApplication
	}
	return who.Application
}
