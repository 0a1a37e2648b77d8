package api

import (
	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// ByName is the input of a route whose path holds a name.
type ByName struct {
	Name string `path:"name"`
}

type putProviderInput struct {
	ByName
	Body body[provider.Edit]
}

type pauseInput struct {
	ByName
	Body *body[audit.Note]
}

type testSendInput struct {
	ByName
	Body *body[task.TestSend]
}

// ProviderTypes lists every type that this node knows.
type ProviderTypes struct {
	Items []provider.Type `json:"items"`
}

func (a *API) providerRoutes() {
	pool, admin, ops := a.c.Providers, keyWith(auth.ScopeAdmin), keyWith(auth.ScopeOps)
	onCall := admin.orRole(auth.Operator)

	handle(a, route{"PUT /v1/providers/{name}", "putProvider", "Create or replace a provider", admin},
		func(c call, in *putProviderInput) (*reply[provider.View], error) {
			return with(in.Body, func(e provider.Edit) (provider.View, error) { return pool.Put(c, c.key, in.Name, e) })
		})
	handle(a, route{"GET /v1/provider-types", "listProviderTypes", "The types of provider, and the settings of each", ops},
		func(call, *struct{}) (*reply[ProviderTypes], error) { return answer(ProviderTypes{pool.Types()}, nil) })
	handle(a, route{"GET /v1/providers/{name}", "getProvider", "A provider and its state, without its secrets", ops},
		func(c call, in *ByName) (*reply[provider.View], error) { return answer(pool.View(c, in.Name)) })
	handle(a, route{"GET /v1/providers", "listProviders", "Providers, in order of name", ops},
		func(c call, in *Paging) (*reply[store.Page[provider.View]], error) {
			return answer(pool.List(c, in.Cursor, in.Limit))
		})
	handle(a, route{"DELETE /v1/providers/{name}", "deleteProvider", "Delete a provider; its waiting targets go to its group, or fail", admin},
		func(c call, in *ByName) (*struct{}, error) { return nil, pool.Delete(c, c.key, in.Name) }, noContent)
	handle(a, route{"POST /v1/providers/{name}/pause", "pauseProvider", "Hold a provider's targets until it is resumed", onCall}, a.setPaused(true))
	handle(a, route{"POST /v1/providers/{name}/resume", "resumeProvider", "End any pause now", onCall}, a.setPaused(false))
	handle(a, route{"POST /v1/providers/{name}/test", "testProvider", "Send one real message, and return the provider's answer", onCall},
		func(c call, in *testSendInput) (*reply[task.TestResult], error) {
			return withOptional(in.Body, func(t task.TestSend) (task.TestResult, error) { return a.c.Tasks.Test(c, c.key, in.Name, t) })
		})

	sender := keyWith(auth.ScopeSend).keysOnly()
	handle(a, route{"PUT /v1/status-webhook", "putStatusWebhook", "Be told of each result of this application's targets", sender},
		func(c call, in *struct{ Body body[provider.Subscription] }) (*reply[provider.Subscription], error) {
			return with(in.Body, func(s provider.Subscription) (provider.Subscription, error) {
				return s, a.c.Tasks.Subscribe(c, c.key, &s)
			})
		})
	handle(a, route{"GET /v1/status-webhook", "getStatusWebhook", "This application's status webhook", sender},
		func(c call, _ *struct{}) (*reply[*provider.Subscription], error) {
			return answer(pool.Subscription(c, c.key.Application))
		})
	handle(a, route{"DELETE /v1/status-webhook", "deleteStatusWebhook", "Be told of no further results", sender},
		func(c call, _ *struct{}) (*struct{}, error) { return nil, pool.Subscribe(c, c.key, nil) }, noContent)
}

func (a *API) setPaused(paused bool) func(call, *pauseInput) (*reply[provider.View], error) {
	return func(c call, in *pauseInput) (*reply[provider.View], error) {
		return withOptional(in.Body, func(note audit.Note) (provider.View, error) {
			return a.c.Providers.SetPaused(c, c.key, in.Name, paused, note)
		})
	}
}
