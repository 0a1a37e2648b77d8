package api

import (
	"net/http"
	"strings"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/scheduler"
	"github.com/notifyhub/notifyhub/internal/store"
)

func (a *API) scheduleRoutes() {
	s, sender := a.c.Scheduler, keyWith(auth.ScopeSend)
	setPaused := func(paused bool) func(call, *entryInput) (*reply[scheduler.Schedule], error) {
		return func(c call, in *entryInput) (*reply[scheduler.Schedule], error) {
			return answer(s.SetPaused(c, c.key, in.Owner, in.Name, paused))
		}
	}

	bookRoutes(a, "Schedule", s.Schedules, func(s *scheduler.Schedule) *input.ID { return &s.Name })
	handle(a, route{"POST /v1/schedules/preview", "previewSchedule", "When an expression would be due", keyWith(auth.ScopeSend, auth.ScopeOps).orRole(auth.Viewer)},
		func(_ call, in *struct{ Body body[scheduler.Preview] }) (*reply[scheduler.DueTimes], error) {
			return with(in.Body, s.Preview)
		})
	handle(a, route{"POST /v1/schedules/{name}/pause", "pauseSchedule", "Stop a schedule until it is resumed", sender}, setPaused(true))
	handle(a, route{"POST /v1/schedules/{name}/resume", "resumeSchedule", "Go on from the next due time", sender}, setPaused(false))

	bookRoutes(a, "Reminder", s.Reminders, func(r *scheduler.Reminder) *input.ID { return &r.Name })
	handle(a, route{"POST /v1/reminders/batch", "putReminders", "Create or replace up to 1,000 reminders, with a result each", sender.keysOnly()},
		a.putReminders, largeBody)
}

// bookRoutes registers what schedules and reminders have in common.
func bookRoutes[T any](a *API, kind string, book *scheduler.Book[T], nameOf func(*T) *input.ID) {
	sender, reader, noun := keyWith(auth.ScopeSend), keyWith(auth.ScopeSend, auth.ScopeOps), strings.ToLower(kind)
	all := " /v1/" + noun + "s"
	one := all + "/{name}"

	handle(a, route{"PUT" + one, "put" + kind, "Create or replace a " + noun, sender},
		func(c call, in *putEntryInput[T]) (*reply[T], error) {
			return with(in.Body, func(value T) (T, error) {
				if name := *nameOf(&value); name != "" && name != input.ID(in.Name) {
					return value, fault.Field("name", "invalid_value", "differs from the name in the path; leave it out")
				}
				*nameOf(&value) = input.ID(in.Name)
				faults, err := book.Put(c, c.key, []*T{&value})
				return value, fault.First(err, faults[0])
			})
		}, largeBody)
	handle(a, route{"GET" + one, "get" + kind, "A " + noun + ", with its next due times", reader},
		func(c call, in *entryInput) (*reply[T], error) {
			return answer(book.Get(c, c.key, in.Owner, in.Name))
		})
	handle(a, route{"DELETE" + one, "delete" + kind, "Remove a " + noun + " and its history", sender},
		func(c call, in *entryInput) (*struct{}, error) { return nil, book.Delete(c, c.key, in.Owner, in.Name) }, noContent)
	handle(a, route{"GET" + all, "list" + kind + "s", kind + "s, in order of application and name", reader},
		func(c call, in *entriesInput) (*reply[store.Page[T]], error) {
			return answer(book.List(c, c.key, in.Filter, in.Cursor, in.Limit))
		})
	handle(a, route{"GET" + one + "/runs", "list" + kind + "Runs", "A " + noun + "'s runs, newest first", reader},
		func(c call, in *runsInput) (*reply[store.Page[scheduler.Run]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[scheduler.Run], error) {
				return book.Runs(c, c.key, in.Owner, in.Name, before, in.Limit)
			})
		})
	handle(a, route{"POST" + one + "/run", "run" + kind, "Send a " + noun + "'s notification now", sender},
		func(c call, in *runInput) (*runOutput, error) {
			if err := a.spend(c, 1); err != nil {
				return nil, err
			}
			run, replayed, err := book.RunNow(c, c.key, in.Name, in.Key)
			out := &runOutput{Body: run}
			if replayed {
				out.Replayed = &replayed
			}
			return out, err
		}, status(http.StatusAccepted))
}

type putEntryInput[T any] struct {
	ByName
	Body body[T]
}

type entryInput struct {
	ByName
	scheduler.Owner
}

type entriesInput struct {
	scheduler.Filter
	Paging
}

type runsInput struct {
	ByName
	scheduler.Owner
	Paging
}

type runInput struct {
	ByName
	Key string `header:"Idempotency-Key" doc:"The same key gives the same run"`
}

type runOutput struct {
	Replayed *bool `header:"Idempotent-Replayed" doc:"true if the key had been used before"`
	Body     scheduler.Run
}

// ReminderResult is what became of one reminder of a batch.
type ReminderResult struct {
	Name  string   `json:"name,omitzero"`
	Error *Problem `json:"error,omitzero"`
}

func (a *API) putReminders(c call, in *batchInput[scheduler.Reminder]) (*reply[BatchReply[ReminderResult]], error) {
	items, err := writeBatch(in.Body, func(reminders []*scheduler.Reminder) ([]error, error) {
		return a.c.Scheduler.Reminders.Put(c, c.key, reminders)
	})
	if err != nil {
		return nil, err
	}
	return batchReply(a, items, func(i int, problem *Problem) ReminderResult {
		return ReminderResult{Name: string(items[i].value.Name), Error: problem}
	})
}
