package task

import (
	"context"
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Resolution says that the business has moved on from what some notifications were about.
type Resolution struct {
	BusinessKey input.ID `json:"business_key"`
	Topic       input.ID `json:"topic,omitzero" doc:"Only the notifications with this topic"`
}

// Resolved is what a Resolution came to.
type Resolved struct {
	Notifications int `json:"notifications" doc:"Those that had not been resolved before"`
	Stopped       int `json:"stopped" doc:"Their targets that never went out"`
}

// Resolve marks the inbox items of an application's notifications handled, and cancels
// what is pending of them. One that is accepted afterwards is left alone.
func (e *Engine) Resolve(ctx context.Context, who *auth.Caller, r Resolution) (resolved Resolved, err error) {
	q, err := e.newTargetSearch(who.Application, TargetFilter{BusinessKey: r.BusinessKey, Topic: r.Topic}, "")
	if err := fault.First(input.Required("business_key", r.BusinessKey), err); err != nil {
		return resolved, err
	}
	var tasks map[store.ID]*record
	err = e.db.Read(ctx, func(s *store.Session) (err error) {
		var ids []store.ID
		// One that has jobs left was marked by a call that was interrupted, or is under way.
		err = q.ofTasks(s.ORM().Table("notification_task k"+s.Using(q.taskIndex()))).
			Where("(k.resolved_at = 0 OR EXISTS (SELECT 1 FROM job WHERE kind IN ? AND subject = k.id))", []string{resolveJob, cancelJob, redigestJob}).
			Pluck("k.id", &ids).Error
		if err == nil {
			tasks, err = loadTasks(s, ids, func(id store.ID) store.ID { return id }, "")
		}
		return err
	})
	// Newest first, since those are the ones with something about to go out.
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(tasks))) {
		if err != nil || tasks[id].message.Events > 0 { // a digest follows its events
			continue
		}
		var t *record
		if t, err = e.withdraw(ctx, who, id, resolving); err != nil {
			err = ignoreMissing(err)
		} else if resolved.Notifications++; t.canceledAt == t.resolvedAt {
			resolved.Stopped += t.counts.Canceled
		}
	}
	return resolved, err
}
