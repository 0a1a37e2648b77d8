package api

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

func (a *API) notificationRoutes() {
	sender, watcher := keyWith(auth.ScopeSend), keyWith(auth.ScopeSend, auth.ScopeOps, auth.ScopeReplay)
	accepted := status(http.StatusAccepted)

	handle(a, route{"POST /v1/notifications", "send", "Send a notification", sender}, a.send, accepted, largeBody)
	handle(a, route{"POST /v1/notifications/batch", "sendBatch", "Send up to 1,000 notifications, with a result each", sender.keysOnly()},
		a.sendBatch, accepted, largeBody)
	handle(a, route{"POST /v1/notifications/preview", "previewSend", "Whom a send would reach, and with what. It needs the scope directory too", sender},
		func(c call, in *previewSendInput) (*reply[task.SendPreview], error) {
			return with(in.Body, func(send task.Send) (task.SendPreview, error) {
				return a.c.Tasks.Preview(c, c.key, &send, in.Recipient)
			})
		}, largeBody)
	handle(a, route{"GET /v1/notifications", "listNotifications", "Notifications, newest first", watcher},
		func(c call, in *notificationsInput) (*reply[store.Page[task.Notification]], error) {
			return newestFirst(in.Paging, func(before store.ID) (store.Page[task.Notification], error) {
				return a.c.Tasks.Notifications(c, c.sees(), in.NotificationFilter, before, in.Limit)
			})
		})
	handle(a, route{"GET /v1/notifications/{id}", "getNotification", "A notification's status and counts", watcher},
		func(c call, in *ByID) (*reply[task.Notification], error) {
			return answer(a.c.Tasks.Notification(c, c.sees(), in.id()))
		})
	handle(a, route{"POST /v1/notifications/{id}/cancel", "cancel", "Stop what has not gone out", sender},
		func(c call, in *ByID) (*reply[task.Cancellation], error) {
			return answer(a.c.Tasks.Cancel(c, c.key, in.id()))
		})
	handle(a, route{"POST /v1/notifications/{id}/recall", "recall", "Cancel, and take the items out of every inbox", sender},
		func(c call, in *ByID) (*reply[task.Recall], error) {
			return answer(a.c.Tasks.Recall(c, c.key, in.id()))
		})
	handle(a, route{"POST /v1/notifications/{id}/reschedule", "reschedule", "Move a notification that has not fired", sender},
		func(c call, in *putInput[task.Rescheduling]) (*reply[task.Notification], error) {
			return with(in.Body, func(to task.Rescheduling) (task.Notification, error) {
				return a.c.Tasks.Reschedule(c, c.key, in.id(), to)
			})
		})
	handle(a, route{"POST /v1/notifications/resolve", "resolve", "Mark a business key's items handled, and cancel what is pending", sender.keysOnly()},
		func(c call, in *struct{ Body body[task.Resolution] }) (*reply[task.Resolved], error) {
			return with(in.Body, func(r task.Resolution) (task.Resolved, error) { return a.c.Tasks.Resolve(c, c.key, r) })
		})
	handle(a, route{"GET /v1/notifications/{id}/readers", "listReaders", "Who has read a notification", watcher}, a.listReaders)
	handle(a, route{"GET /v1/targets", "listTargets", "Each recipient's result", watcher}, a.listTargets)
	handle(a, route{"GET /v1/totals", "listTotals", "Outcomes per channel and minute", keyWith(auth.ScopeOps)}, a.listTotals)
}

type previewSendInput struct {
	Recipient input.ID `query:"recipient" doc:"Whose message to show; by default that of the first whom each channel reaches"`
	Body      body[task.Send]
}

type notificationsInput struct {
	task.NotificationFilter
	Paging
}

type sendInput struct {
	Key  string `header:"Idempotency-Key" doc:"The same key and request give the same notification"`
	Body body[task.Send]
}

type sendOutput struct {
	Replayed *bool `header:"Idempotent-Replayed" doc:"true if the key had been used for this request before"`
	Body     task.Receipt
}

func (a *API) send(c call, in *sendInput) (*sendOutput, error) {
	send := &in.Body.value
	if in.Key != "" && send.Key != "" && in.Key != send.Key {
		return nil, fault.Field("idempotency_key", "invalid_value", "differs from the Idempotency-Key header; give one of them")
	}
	if in.Body.err != nil {
		return nil, in.Body.err
	}
	if err := a.spend(c, 1); err != nil {
		return nil, err
	}
	send.Key = cmp.Or(send.Key, in.Key)
	result := a.c.Tasks.Accept(c.key, send)[0]
	out := &sendOutput{Body: result.Receipt}
	if result.Replayed {
		out.Replayed = &result.Replayed
	}
	return out, result.Err
}

// spend takes n notifications from the key's rate.
func (a *API) spend(c call, n int) error {
	if rate := c.key.RatePerSecond; rate > 0 {
		if wait := a.c.Limiter.Take("key:"+c.key.Key.String(), rate, n); wait > 0 {
			f := fault.New(fault.RateLimited, "rate_limited", "this API key may send %d notifications a second; slow down", rate)
			f.RetryAfter = wait
			return f
		}
	}
	return nil
}

type sendBatchInput struct {
	Key  string `header:"Idempotency-Key" maxLength:"190" doc:"Items without a key of their own get this one, with a colon and their position"`
	Body body[Batch[task.Send]]
}

// SendResult is a receipt or an error.
type SendResult struct {
	ID       store.ID    `json:"id,omitzero"`
	Status   task.Status `json:"status,omitzero"`
	Replayed bool        `json:"replayed,omitzero"`
	Error    *Problem    `json:"error,omitzero"`
}

func (a *API) sendBatch(c call, in *sendBatchInput) (*reply[BatchReply[SendResult]], error) {
	items, err := batchItemsOf(in.Body)
	if err == nil {
		err = a.spend(c, len(items))
	}
	if err != nil {
		return nil, err
	}
	sends, places := decoded(items)
	for i, send := range sends {
		if send.Key == "" && in.Key != "" {
			send.Key = in.Key + ":" + strconv.Itoa(places[i])
		}
	}
	results := make([]task.Result, len(items))
	for i, result := range a.c.Tasks.Accept(c.key, sends...) {
		results[places[i]], items[places[i]].err = result, result.Err
	}
	// An outage that let nothing through is the whole call's answer.
	if !slices.ContainsFunc(items, func(item *body[task.Send]) bool { return item.err == nil }) {
		for _, item := range items {
			if fault.Is(item.err, fault.Unavailable) {
				return nil, item.err
			}
		}
	}
	return batchReply(a, items, func(i int, problem *Problem) SendResult {
		return SendResult{ID: results[i].ID, Status: results[i].Status, Replayed: results[i].Replayed, Error: problem}
	})
}

type readersInput struct {
	ByID
	Paging
}

func (a *API) listReaders(c call, in *readersInput) (*reply[store.Page[task.Reader]], error) {
	after, err := in.cursorID(0)
	if err != nil {
		return nil, err
	}
	return answer(a.c.Tasks.Readers(c, c.sees(), in.id(), after, in.Limit))
}

type targetsInput struct {
	task.TargetFilter
	Partial bool `query:"partial" doc:"Answer quickly even if few of many targets match: a page may then be short or empty, and still have a next_cursor"`
	Paging
}

func (a *API) listTargets(c call, in *targetsInput) (*reply[store.Page[task.Target]], error) {
	return answer(a.c.Tasks.Targets(c, c.sees(), in.TargetFilter, in.Cursor, in.Limit, in.Partial))
}

type totalsInput struct {
	From time.Time `query:"from" doc:"An hour before to by default, and at most 7 days"`
	To   time.Time `query:"to" doc:"Now by default"`
}

// Totals lists minutes, oldest first.
type Totals struct {
	Items []task.Total `json:"items"`
}

func (a *API) listTotals(c call, in *totalsInput) (*reply[Totals], error) {
	totals, err := a.c.Tasks.Totals(c, store.At(in.From), store.At(in.To))
	return answer(Totals{totals}, err)
}
