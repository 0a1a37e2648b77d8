package api

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/alert"
	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

type limitedFilterInput struct {
	task.TargetFilter
	Limit int `query:"limit" default:"20" minimum:"1" maximum:"200"`
}

// Failures lists causes, the commonest first.
type Failures struct {
	Items []task.Failure `json:"items"`
}

// Dismissed says how many open failures a call closed.
type Dismissed struct {
	Dismissed int `json:"dismissed"`
}

func (a *API) failureRoutes() {
	tasks, watcher, replayer := a.c.Tasks, keyWith(auth.ScopeSend, auth.ScopeOps, auth.ScopeReplay), keyWith(auth.ScopeReplay)

	handle(a, route{"GET /v1/targets/{id}", "getTarget", "One target, with its attempts and what they mean", watcher},
		func(c call, in *ByID) (*reply[task.Story], error) { return answer(tasks.Story(c, c.sees(), in.id())) })
	handle(a, route{"GET /v1/trace", "trace", "Why did they not get it? By business key, recipient or station", watcher},
		func(c call, in *limitedFilterInput) (*reply[task.Trace], error) {
			return answer(tasks.Trace(c, c.sees(), in.TargetFilter, in.Limit))
		})
	handle(a, route{"GET /v1/failures", "listFailures", "The open failures, grouped by cause", watcher},
		func(c call, in *limitedFilterInput) (*reply[Failures], error) {
			found, err := tasks.Failures(c, c.sees(), in.TargetFilter, in.Limit)
			return answer(Failures{found}, err)
		})
	handle(a, route{"POST /v1/failures/dismiss", "dismissFailures", "Close failures without sending anything", replayer},
		func(c call, in *struct{ Body body[task.Dismissal] }) (*reply[Dismissed], error) {
			return with(in.Body, func(d task.Dismissal) (Dismissed, error) {
				n, err := tasks.Dismiss(c, c.key, d)
				return Dismissed{n}, err
			})
		}, largeBody)
}

func (a *API) replayRoutes() {
	tasks, replayer, watcher := a.c.Tasks, keyWith(auth.ScopeReplay), keyWith(auth.ScopeReplay, auth.ScopeOps)

	handle(a, route{"POST /v1/replays", "replay", "Send failed targets again, or count what that would send", replayer},
		func(c call, in *struct{ Body body[task.ReplayRequest] }) (*reply[task.Replay], error) {
			return with(in.Body, func(r task.ReplayRequest) (task.Replay, error) { return tasks.Replay(c, c.key, r) })
		}, largeBody)
	handle(a, route{"POST /v1/replays/{id}/confirm", "confirmReplay", "Replay what a dry run selected", replayer}, steer(tasks.ConfirmReplay))
	handle(a, route{"POST /v1/replays/{id}/continue", "continueReplay", "Replay the rest after a sample", replayer}, steer(tasks.ContinueReplay))
	handle(a, route{"POST /v1/replays/{id}/stop", "stopReplay", "Replay no more, and take back what is still waiting", replayer}, steer(tasks.StopReplay))
	handle(a, route{"GET /v1/replays/{id}", "getReplay", "A replay's progress and results", watcher},
		func(c call, in *ByID) (*reply[task.Replay], error) {
			return answer(tasks.ReplayResults(c, c.sees(), in.id()))
		})
	handle(a, route{"GET /v1/replays", "listReplays", "Replays, newest first", watcher},
		func(c call, in *replaysInput) (*reply[store.Page[task.Replay]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[task.Replay], error) {
				return tasks.Replays(c, c.sees(), in.Started, before, in.Limit)
			})
		})
	handle(a, route{"GET /v1/replays/{id}/targets", "listReplayTargets", "The new targets that a replay has made", watcher},
		func(c call, in *replayTargetsInput) (*reply[store.Page[task.Target]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[task.Target], error) {
				return tasks.ReplayTargets(c, c.sees(), in.id(), task.State(in.Status), before, in.Limit)
			})
		})
}

type replaysInput struct {
	Started bool `query:"started" doc:"Without the dry runs that nobody has confirmed"`
	Paging
}

type replayTargetsInput struct {
	ByID
	Status string `query:"status" enum:"pending,succeeded,failed,skipped,unknown,canceled" doc:"pending includes those being sent"`
	Paging
}

type steerInput struct {
	ByID
	Body *body[audit.Note]
}

func steer(f func(context.Context, *auth.Caller, store.ID, audit.Note) (task.Replay, error)) func(call, *steerInput) (*reply[task.Replay], error) {
	return func(c call, in *steerInput) (*reply[task.Replay], error) {
		return withOptional(in.Body, func(note audit.Note) (task.Replay, error) { return f(c, c.key, in.id(), note) })
	}
}

type auditInput struct {
	audit.Filter
	Paging
}

type alertsInput struct {
	Open bool `query:"open" doc:"Only those that are not resolved"`
	Paging
}

func (a *API) watchRoutes() {
	alerts, ops, admin := a.c.Alerts, keyWith(auth.ScopeOps), keyWith(auth.ScopeAdmin)

	handle(a, route{"GET /v1/overview", "overview", "Outcomes, delays and replays over time and by channel", ops},
		func(c call, in *task.OverviewFilter) (*reply[task.Overview], error) {
			return answer(a.c.Tasks.Overview(c, *in, a.c.Zone))
		})
	handle(a, route{"GET /v1/queues", "queues", "What waits for each provider, and for its time", ops},
		func(c call, _ *struct{}) (*reply[task.Queues], error) { return answer(a.c.Tasks.Queues(c)) })
	handle(a, route{"GET /v1/audit", "listAudit", "Who changed what, and why; newest first", ops},
		func(c call, in *auditInput) (*reply[store.Page[audit.Entry]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[audit.Entry], error) {
				return audit.List(c, a.c.DB, in.Filter, before, in.Limit)
			})
		})
	handle(a, route{"GET /v1/alerts", "listAlerts", "Ops alerts, newest first", ops},
		func(c call, in *alertsInput) (*reply[store.Page[alert.Alert]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[alert.Alert], error) {
				return alerts.List(c, in.Open, before, in.Limit)
			})
		})
	handle(a, route{"GET /v1/alerts/settings", "getAlertSettings", "When alerts are raised, and who gets them", admin},
		func(c call, _ *struct{}) (*reply[alert.Settings], error) { return answer(alerts.Settings(c)) })
	handle(a, route{"PUT /v1/alerts/settings", "putAlertSettings", "Replace those settings", admin},
		func(c call, in *struct{ Body body[alert.Settings] }) (*reply[alert.Settings], error) {
			return with(in.Body, func(s alert.Settings) (alert.Settings, error) { return alerts.PutSettings(c, c.key, s) })
		})
}
