package api

import (
	"net/http"

	"github.com/notifyhub/notifyhub/internal/colleague"
	"github.com/notifyhub/notifyhub/internal/store"
)

func (a *API) colleagueRoutes() {
	colleagues := a.c.Colleagues

	handle(a, route{"GET /v1/inbox/me", "getMe", "Who the user is, and whether they can write to colleagues", inboxToken},
		func(c call, _ *struct{}) (*reply[colleague.Me], error) {
			return answer(colleagues.Me(c, c.user.Recipient))
		})
	handle(a, route{"GET /v1/inbox/colleagues", "listColleagues", "The other active accounts of the user's station, in order of id", inboxToken},
		func(c call, in *Paging) (*reply[store.Page[colleague.Colleague]], error) {
			return pageByID(*in, func(after string) (store.Page[colleague.Colleague], error) {
				return colleagues.List(c, c.user.Recipient, after, in.Limit)
			})
		})
	handle(a, route{"POST /v1/inbox/sent", "writeToColleagues", "Write to colleagues", inboxToken}, a.writeToColleagues, status(http.StatusCreated))
	handle(a, route{"GET /v1/inbox/sent", "listSent", "What the user has written, newest first", inboxToken},
		func(c call, in *Paging) (*reply[store.Page[colleague.SentMessage]], error) {
			return newestFirst(*in, func(before store.ID) (store.Page[colleague.SentMessage], error) {
				return colleagues.Sent(c, c.user.Recipient, before, in.Limit)
			})
		})
	handle(a, route{"POST /v1/inbox/sent/{id}/recall", "recallSent", "Take a message out of the colleagues' inboxes", inboxToken},
		func(c call, in *ByID) (*reply[colleague.SentMessage], error) {
			return answer(colleagues.Recall(c, c.user.Recipient, in.id()))
		})
}

type writeInput struct {
	Key  string `header:"Idempotency-Key" doc:"The same sender, key and draft give the same message"`
	Body body[colleague.Draft]
}

type writeOutput struct {
	Replayed *bool `header:"Idempotent-Replayed" doc:"true if the key had been used for this draft before"`
	Body     colleague.SentMessage
}

func (a *API) writeToColleagues(c call, in *writeInput) (*writeOutput, error) {
	if in.Body.err != nil {
		return nil, in.Body.err
	}
	sent, replayed, err := a.c.Colleagues.Write(c, c.user.Recipient, colleague.Message{Draft: in.Body.value}, in.Key)
	out := &writeOutput{Body: sent}
	if replayed {
		out.Replayed = &replayed
	}
	return out, err
}
