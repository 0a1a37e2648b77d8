package api

import (
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/notifyhub/notifyhub/internal/alert"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// An empty list is written as [], never as null.
func init() { huma.DefaultArrayNullable = false }

func openAPIConfig(version string) huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	alias[store.ID, string](schemas)
	alias[store.Time, time.Time](schemas)
	alias[input.ID, callersID](schemas)
	alias[input.Object, map[string]any](schemas)
	alias[input.Value, anyJSON](schemas)
	alias[input.Duration, string](schemas)
	alias[alert.Severity, enum[alert.Severity]](schemas)
	alias[provider.Pause, enum[provider.Pause]](schemas)
	alias[task.ReplayStatus, enum[task.ReplayStatus]](schemas)
	alias[auth.Role, enum[auth.Role]](schemas)
	alias[directory.Role, enum[directory.Role]](schemas)
	alias[inbox.Format, enum[inbox.Format]](schemas)
	alias[inbox.Level, enum[inbox.Level]](schemas)
	alias[inbox.Status, enum[inbox.Status]](schemas)
	alias[channel.Name, enum[channel.Name]](schemas)
	alias[task.Priority, enum[task.Priority]](schemas)
	alias[task.RoutingMode, enum[task.RoutingMode]](schemas)
	alias[task.Span, enum[task.Span]](schemas)
	alias[task.State, enum[task.State]](schemas)
	alias[task.Status, enum[task.Status]](schemas)
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info:    &huma.Info{Title: "notifyhub", Version: version},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				"apiKey":     {Type: "http", Scheme: "bearer", Description: "An application's API key"},
				"inboxToken": {Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "A recipient's inbox token"},
				"session":    {Type: "apiKey", In: "cookie", Name: sessionCookie, Description: "An operator with at least the role named"},
			}},
		},
		OpenAPIPath:                  "/openapi",
		Formats:                      map[string]huma.Format{"application/json": jsonFormat, "json": jsonFormat},
		DefaultFormat:                "application/json",
		RejectUnknownQueryParameters: true,
	}
}

// schemaName tells apart the types whose names are clear only beside their package's.
func schemaName(t reflect.Type, hint string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name := huma.DefaultSchemaNamer(t, hint)
	switch path.Base(t.PkgPath()) + "." + name {
	case "provider.Edit", "provider.State", "provider.View", "provider.Type", "channel.Setting":
		return "Provider" + name
	case "operator.Change":
		return "Operator" + name
	case "task.Step":
		return "Overview" + name
	case "alert.Settings", "alert.Route":
		return "Alert" + name
	case "rule.Settings":
		return "Rules"
	case "template.View", "template.Summary", "template.Variant", "template.Override", "template.Rollback", "template.Preview":
		return "Template" + name
	case "scheduler.Run", "scheduler.Preview":
		return "Schedule" + name
	case "audit.Entry", "audit.Note":
		return "Audit" + name
	}
	return name
}

// alias documents T as the type that its JSON looks like.
func alias[T, As any](r huma.Registry) {
	r.RegisterTypeAlias(reflect.TypeFor[T](), reflect.TypeFor[As]())
}

type anyJSON string

// Schema implements huma.SchemaProvider.
func (anyJSON) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }

type callersID string

// Schema implements huma.SchemaProvider.
func (callersID) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeString, MaxLength: new(input.MaxKey)}, {Type: huma.TypeInteger}}}
}

// enum documents the values of T, from the list that its package checks against.
type enum[T ~string] string

// Schema implements huma.SchemaProvider.
func (enum[T]) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, list := range []any{
		alert.Severities(), auth.Roles(), provider.Pauses(), directory.Roles(), inbox.Formats(), inbox.Levels(), inbox.Statuses(),
		channel.Names(), task.ReplayStatuses(), task.Priorities(), task.RoutingModes(), task.Spans(), task.States(), task.Statuses(),
	} {
		values, _ := list.([]T)
		for _, value := range values {
			schema.Enum = append(schema.Enum, string(value))
		}
	}
	return schema
}

func describeAccess(op *huma.Operation, need access) {
	if subject, ok := strings.CutPrefix(op.Path, "/v1/"); ok {
		subject, _, _ = strings.Cut(subject, "/")
		op.Tags = []string{subject}
	}
	if need.token {
		op.Security = []map[string][]string{{"inboxToken": {}}}
	}
	for _, scope := range need.scopes {
		op.Security = append(op.Security, map[string][]string{"apiKey": {string(scope)}})
	}
	if need.role != "" {
		op.Security = append(op.Security, map[string][]string{"session": {string(need.role)}})
	}
}
