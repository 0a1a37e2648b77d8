package api

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

func (a *API) inboxRoutes() {
	handle(a, route{"POST /v1/inbox-tokens", "createInboxToken", "Make a token for a recipient's inbox", keyWith(auth.ScopeInboxTokens).keysOnly()},
		func(_ call, in *struct{ Body body[auth.TokenRequest] }) (*reply[auth.Token], error) {
			return with(in.Body, a.c.Tokens.Issue)
		})
	handle(a, route{"POST /v1/recipients/{id}/recount", "recount", "Count a recipient's unread items afresh", keyWith(auth.ScopeOps)},
		func(c call, in *ByID) (*reply[inbox.Recount], error) { return answer(a.c.Inbox.Recount(c, in.ID)) })

	handle(a, route{"GET /v1/inbox", "listInbox", "The inbox, newest first", inboxToken},
		func(c call, in *inboxInput) (*reply[inbox.List], error) {
			return a.listInbox(c, inbox.Filter{Status: in.Status, Topic: in.Topic, Level: in.Level, Search: in.Search}, in.Paging)
		})
	handle(a, route{"GET /v1/inbox/popups", "listPopups", "The unread popups, newest first", inboxToken},
		func(c call, in *Paging) (*reply[inbox.List], error) {
			return a.listInbox(c, inbox.Filter{Status: inbox.Unread, Level: inbox.Popup}, *in)
		})
	handle(a, route{"GET /v1/inbox/unread", "countUnread", "How many items are unread", inboxToken},
		func(c call, _ *struct{}) (*reply[inbox.Count], error) {
			return answer(a.c.Inbox.Unread(c, c.user.Recipient))
		})
	handle(a, route{"GET /v1/inbox/{id}", "getItem", "One item, without marking it read", inboxToken},
		func(c call, in *ByID) (*reply[inbox.Item], error) {
			return answer(a.c.Inbox.Item(c, c.user.Recipient, in.id()))
		})

	handle(a, route{"POST /v1/inbox/{id}/read", "markRead", "Mark an item read", inboxToken}, a.changeItem(inbox.MarkRead))
	handle(a, route{"POST /v1/inbox/{id}/unread", "markUnread", "Mark an item unread", inboxToken}, a.changeItem(inbox.MarkUnread))
	handle(a, route{"POST /v1/inbox/{id}/archive", "archive", "Move an item out of the list and the count", inboxToken}, a.changeItem(inbox.Archive))
	handle(a, route{"POST /v1/inbox/{id}/unarchive", "unarchive", "Move an archived item back", inboxToken}, a.changeItem(inbox.Unarchive))
	handle(a, route{"POST /v1/inbox/{id}/snooze", "snooze", "Hide a private item until it comes back unread", inboxToken},
		func(c call, in *snoozeInput) (*reply[inbox.Item], error) {
			return with(in.Body, func(snooze inbox.Snooze) (inbox.Item, error) {
				return a.c.Inbox.Snooze(c, c.user.Recipient, in.id(), snooze)
			})
		})
	handle(a, route{"POST /v1/inbox/{id}/unsnooze", "unsnooze", "Bring a snoozed item back now", inboxToken}, a.changeItem(inbox.Unsnooze))
	handle(a, route{"DELETE /v1/inbox/{id}", "deleteItem", "Delete an item", inboxToken},
		func(c call, in *ByID) (*struct{}, error) {
			_, err := a.changeItem(inbox.Delete)(c, in)
			return nil, err
		}, noContent)

	handle(a, route{"POST /v1/inbox/read-all", "readAll", "Mark items read, up to one", inboxToken}, changeSpan(a.c.Inbox.ReadAll))
	handle(a, route{"POST /v1/inbox/delete-all", "deleteAll", "Delete listed items, up to one", inboxToken}, changeSpan(a.c.Inbox.DeleteAll))
}

type inboxInput struct {
	Status inbox.Status `query:"status" doc:"all, the default, leaves out archived and snoozed items"`
	Topic  string       `query:"topic"`
	Level  inbox.Level  `query:"level"`
	Search string       `query:"q" doc:"Part of the title, in any case"`
	Paging
}

func (a *API) listInbox(c call, filter inbox.Filter, paging Paging) (*reply[inbox.List], error) {
	return newestFirst(paging, func(before store.ID) (inbox.List, error) {
		return a.c.Inbox.List(c, c.user.Recipient, filter, before, paging.Limit)
	})
}

func (a *API) changeItem(change inbox.Change) func(call, *ByID) (*reply[inbox.Item], error) {
	return func(c call, in *ByID) (*reply[inbox.Item], error) {
		return answer(a.c.Inbox.Change(c, c.user.Recipient, in.id(), change))
	}
}

type snoozeInput struct {
	ByID
	Body body[inbox.Snooze]
}

type spanInput struct{ Body *body[inbox.Span] }

// Changed says how many items a call changed.
type Changed struct {
	Changed int `json:"changed"`
}

func changeSpan(change func(context.Context, string, inbox.Span) (int, error)) func(call, *spanInput) (*reply[Changed], error) {
	return func(c call, in *spanInput) (*reply[Changed], error) {
		return withOptional(in.Body, func(span inbox.Span) (Changed, error) {
			n, err := change(c, c.user.Recipient, span)
			return Changed{n}, err
		})
	}
}
