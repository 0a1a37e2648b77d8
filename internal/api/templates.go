package api

import (
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/template"
)

// ByTemplate is the input of a route whose path holds a template's key.
type ByTemplate struct {
	Key string `path:"key"`
}

type putTemplateInput struct {
	ByTemplate
	Body body[template.View]
}

type templateVersionsInput struct {
	ByTemplate
	Paging
}

type templateVersionInput struct {
	ByTemplate
	Version int `path:"version"`
}

type rollbackInput struct {
	ByTemplate
	Body body[template.Rollback]
}

type previewTemplateInput struct {
	ByTemplate
	Body *body[template.SavedTrial]
}

func (a *API) templateRoutes() {
	ts, writer, reader := a.c.Templates, keyWith(auth.ScopeTemplates), keyWith(auth.ScopeTemplates, auth.ScopeSend)

	handle(a, route{"PUT /v1/templates/{key}", "putTemplate", "Create a template, or give it a new version", writer},
		func(c call, in *putTemplateInput) (*reply[template.View], error) {
			return with(in.Body, func(v template.View) (template.View, error) { return ts.Put(c, c.key, in.Key, &v.Definition) })
		})
	handle(a, route{"GET /v1/templates/{key}", "getTemplate", "A template's current version", reader},
		func(c call, in *ByTemplate) (*reply[template.View], error) { return answer(ts.View(c, in.Key)) })
	handle(a, route{"GET /v1/templates", "listTemplates", "Templates, in order of key", reader},
		func(c call, in *Paging) (*reply[store.Page[template.Summary]], error) {
			return answer(ts.List(c, in.Cursor, in.Limit))
		})
	handle(a, route{"DELETE /v1/templates/{key}", "deleteTemplate", "Delete a template; what was accepted with it is still sent", writer},
		func(c call, in *ByTemplate) (*struct{}, error) { return nil, ts.Delete(c, c.key, in.Key) }, noContent)

	handle(a, route{"GET /v1/templates/{key}/versions", "listTemplateVersions", "A template's versions, newest first", reader},
		func(c call, in *templateVersionsInput) (*reply[store.Page[template.Summary]], error) {
			return answer(ts.Versions(c, in.Key, in.Cursor, in.Limit))
		})
	handle(a, route{"GET /v1/templates/{key}/versions/{version}", "getTemplateVersion", "One version of a template", reader},
		func(c call, in *templateVersionInput) (*reply[template.View], error) {
			return answer(ts.ViewVersion(c, in.Key, in.Version))
		})
	handle(a, route{"POST /v1/templates/{key}/rollback", "rollBackTemplate", "Make a new version that equals an earlier one", writer},
		func(c call, in *rollbackInput) (*reply[template.View], error) {
			return with(in.Body, func(r template.Rollback) (template.View, error) { return ts.Rollback(c, c.key, in.Key, r) })
		})

	handle(a, route{"POST /v1/templates/{key}/preview", "previewTemplate", "What a template would send", reader.orRole(auth.Viewer)},
		func(c call, in *previewTemplateInput) (*reply[template.Preview], error) {
			return withOptional(in.Body, func(t template.SavedTrial) (template.Preview, error) { return ts.Preview(c, in.Key, t) })
		})
	handle(a, route{"POST /v1/templates/preview", "previewDraftTemplate", "What a definition would send, without saving it", reader},
		func(_ call, in *struct{ Body body[template.DraftTrial] }) (*reply[template.Preview], error) {
			return with(in.Body, ts.PreviewDraft)
		})
}
