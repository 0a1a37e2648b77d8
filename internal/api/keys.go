package api

import (
	"net/http"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/store"
)

type changeKeyInput struct {
	ByID
	Body body[auth.KeyChange]
}

type rotateKeyInput struct {
	ByID
	Body *body[auth.Rotation]
}

func (a *API) keyRoutes() {
	keys, admin, created := a.c.Keys, keyWith(auth.ScopeAdmin), status(http.StatusCreated)

	handle(a, route{"POST /v1/api-keys", "createKey", "Make an API key for an application", admin},
		func(c call, in *struct{ Body body[auth.NewKey] }) (*reply[auth.Key], error) {
			return with(in.Body, func(k auth.NewKey) (auth.Key, error) { return keys.Create(c, c.key, k) })
		}, created)
	handle(a, route{"GET /v1/api-keys", "listKeys", "API keys, newest first", admin},
		func(c call, in *Paging) (*reply[store.Page[auth.Key]], error) {
			return newestFirst(*in, func(before store.ID) (store.Page[auth.Key], error) { return keys.List(c, before, in.Limit) })
		})
	handle(a, route{"PATCH /v1/api-keys/{id}", "changeKey", "Change a key's scopes or rate", admin},
		func(c call, in *changeKeyInput) (*reply[auth.Key], error) {
			return with(in.Body, func(change auth.KeyChange) (auth.Key, error) { return keys.Change(c, c.key, in.id(), change) })
		})
	handle(a, route{"POST /v1/api-keys/{id}/rotate", "rotateKey", "Make a key's successor; the old key works for a grace period", admin},
		func(c call, in *rotateKeyInput) (*reply[auth.Key], error) {
			return withOptional(in.Body, func(r auth.Rotation) (auth.Key, error) { return keys.Rotate(c, c.key, in.id(), r) })
		}, created)
	handle(a, route{"DELETE /v1/api-keys/{id}", "revokeKey", "Revoke a key", admin},
		func(c call, in *ByID) (*reply[auth.Key], error) { return answer(keys.Revoke(c, c.key, in.id())) })
}
