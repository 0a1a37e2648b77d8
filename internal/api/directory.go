package api

import (
	"context"
	"encoding/base64"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

func (a *API) directoryRoutes() {
	d, keeper := a.c.Directory, keyWith(auth.ScopeDirectory)

	handle(a, route{"PUT /v1/recipients/{id}", "putRecipient", "Create or replace a recipient", keeper},
		putOne(d.PutRecipients, recipientID))
	handle(a, route{"POST /v1/recipients/batch", "putRecipients", "Create or replace up to 1,000 recipients, with a result each", keeper.keysOnly()},
		putMany(a, d.PutRecipients, recipientID), largeBody)
	handle(a, route{"GET /v1/recipients/{id}", "getRecipient", "One recipient", keeper},
		func(c call, in *ByID) (*reply[directory.Recipient], error) { return answer(d.Recipient(c, in.ID)) })
	handle(a, route{"DELETE /v1/recipients/{id}", "deleteRecipient", "Remove a recipient's profile; the inbox stays", keeper},
		func(c call, in *ByID) (*struct{}, error) { return nil, d.DeleteRecipient(c, c.key, in.ID) }, noContent)
	handle(a, route{"GET /v1/recipients", "listRecipients", "Recipients, in order of id", keeper},
		func(c call, in *recipientsInput) (*reply[store.Page[directory.Recipient]], error) {
			filter := directory.RecipientFilter{Station: in.Station, Role: in.Role, Search: in.Search}
			if in.Active != "" {
				filter.Active = new(in.Active == "true")
			}
			return pageByID(in.Paging, func(after string) (store.Page[directory.Recipient], error) {
				return d.Recipients(c, filter, after, in.Limit)
			})
		})

	handle(a, route{"PUT /v1/stations/{id}", "putStation", "Create or replace a station", keeper}, putOne(d.PutStations, stationID))
	handle(a, route{"POST /v1/stations/batch", "putStations", "Create or replace up to 1,000 stations, with a result each", keeper.keysOnly()},
		putMany(a, d.PutStations, stationID), largeBody)
	handle(a, route{"GET /v1/stations/{id}", "getStation", "One station", keeper},
		func(c call, in *ByID) (*reply[directory.Station], error) { return answer(d.Station(c, in.ID)) })
	handle(a, route{"GET /v1/stations", "listStations", "Stations, in order of id", keeper},
		func(c call, in *stationsInput) (*reply[store.Page[directory.Station]], error) {
			return pageByID(in.Paging, func(after string) (store.Page[directory.Station], error) {
				return d.Stations(c, in.Search, after, in.Limit)
			})
		})
}

func recipientID(r *directory.Recipient) *input.ID { return &r.ID }
func stationID(s *directory.Station) *input.ID     { return &s.ID }

type recipientsInput struct {
	Station string         `query:"station"`
	Role    directory.Role `query:"role"`
	Search  string         `query:"q" doc:"A whole id, phone number or e-mail address, or part of a name"`
	Active  string         `query:"active" enum:"true,false"`
	Paging
}

type stationsInput struct {
	Search string `query:"q" doc:"A whole id, or part of a name"`
	Paging
}

// pageByID pages by a caller's ids, in a form that is safe to paste into a URL.
func pageByID[T any](paging Paging, list func(after string) (store.Page[T], error)) (*reply[store.Page[T]], error) {
	after, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
	if err != nil || input.Key("cursor", string(after)) != nil {
		return nil, store.BadCursor()
	}
	page, err := list(string(after))
	page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(page.NextCursor))
	return answer(page, err)
}

// put writes entries and returns a fault or nil for each.
type put[T any] func(context.Context, *auth.Caller, []*T) ([]error, error)

type putInput[T any] struct {
	ByID
	Body body[T]
}

// putOne accepts the id in the body too, so that what GET returned can be put back.
func putOne[T any](write put[T], idOf func(*T) *input.ID) func(call, *putInput[T]) (*reply[T], error) {
	return func(c call, in *putInput[T]) (*reply[T], error) {
		entry := &in.Body.value
		if in.Body.err != nil {
			return nil, in.Body.err
		}
		if id := *idOf(entry); id != "" && id != input.ID(in.ID) {
			return nil, fault.Field("id", "invalid_value", "differs from the id in the path; leave it out")
		}
		*idOf(entry) = input.ID(in.ID)
		faults, err := write(c, c.key, []*T{entry})
		return answer(*entry, fault.First(err, faults[0]))
	}
}

// PutResult is what became of one entry of a batch.
type PutResult struct {
	ID    string   `json:"id,omitzero"`
	Error *Problem `json:"error,omitzero"`
}

type batchInput[T any] struct{ Body body[Batch[T]] }

func putMany[T any](a *API, write put[T], idOf func(*T) *input.ID) func(call, *batchInput[T]) (*reply[BatchReply[PutResult]], error) {
	return func(c call, in *batchInput[T]) (*reply[BatchReply[PutResult]], error) {
		items, err := writeBatch(in.Body, func(entries []*T) ([]error, error) { return write(c, c.key, entries) })
		if err != nil {
			return nil, err
		}
		return batchReply(a, items, func(i int, problem *Problem) PutResult {
			return PutResult{ID: string(*idOf(&items[i].value)), Error: problem}
		})
	}
}
