package template

import (
	"context"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Revision is what the server says of a version. A request may repeat it, to no effect.
type Revision struct {
	Key       string     `json:"key,omitzero" readOnly:"true"`
	Version   int        `json:"version,omitzero" readOnly:"true"`
	UpdatedAt store.Time `json:"updated_at,omitzero" readOnly:"true" doc:"When this version was made"`
	Restores  int        `json:"restores,omitzero" readOnly:"true" doc:"The version that a rollback copied"`
}

// View is one version, whole.
type View struct {
	Revision
	Definition
}

// Summary is a version in a list.
type Summary struct {
	Revision
	Description string `json:"description,omitzero"`
}

type row struct {
	Summary
	definition string
}

const summaryColumns = "v.name, v.version, v.created_at, v.restores, v.description"

func (s *Summary) columns() []any {
	return []any{&s.Key, &s.Version, &s.UpdatedAt, &s.Restores, &s.Description}
}

// view passes on the error of reading r.
func (r *row) view(err error) (View, error) {
	v := View{Revision: r.Revision}
	if err == nil {
		err = json.Unmarshal([]byte(r.definition), &v.Definition)
	}
	return v, err
}

func readVersion(s *store.Session, key string, version int) (r row, err error) {
	const query = "SELECT " + summaryColumns + ", v.definition FROM template_version v WHERE v.name = ? AND v.version = ?"
	found, err := s.Get(query, []any{key, version}, append(r.columns(), &r.definition)...)
	if err == nil && !found {
		err = fault.Missing("version of a template")
	}
	return r, err
}

// View returns the current version of a template.
func (ts *Templates) View(ctx context.Context, key string) (View, error) {
	const query = "SELECT " + summaryColumns + ", v.definition FROM " + currentVersions + " AND t.name = ?"
	var r row
	return r.view(ts.db.Read(ctx, func(s *store.Session) error {
		return existing(s.Get(query, []any{key}, append(r.columns(), &r.definition)...))
	}))
}

// ViewVersion returns any version, also of a deleted template.
func (ts *Templates) ViewVersion(ctx context.Context, key string, version int) (View, error) {
	var r row
	return r.view(ts.db.Read(ctx, func(s *store.Session) (err error) {
		r, err = readVersion(s, key, version)
		return err
	}))
}

// List returns the current versions in order of key, from above the key after.
func (ts *Templates) List(ctx context.Context, after string, limit int) (store.Page[Summary], error) {
	if input.Key("cursor", after) != nil {
		return store.Page[Summary]{}, store.BadCursor()
	}
	list, err := ts.summaries(ctx, currentVersions+" AND t.name > ? ORDER BY t.name LIMIT ?", after, limit+1)
	return store.NewPage(list, limit, func(s Summary) string { return s.Key }), err
}

// Versions returns a template's versions, newest first, from below a cursor.
func (ts *Templates) Versions(ctx context.Context, key, cursor string, limit int) (_ store.Page[Summary], err error) {
	before := math.MaxInt32
	if cursor != "" {
		if before, err = strconv.Atoi(cursor); err != nil || before < 2 {
			return store.Page[Summary]{}, store.BadCursor()
		}
	}
	list, err := ts.summaries(ctx, "template_version v WHERE v.name = ? AND v.version < ? ORDER BY v.version DESC LIMIT ?", key, before, limit+1)
	return store.NewPage(list, limit, func(s Summary) string { return strconv.Itoa(s.Version) }), existing(len(list) > 0, err)
}

func (ts *Templates) summaries(ctx context.Context, from string, args ...any) (list []Summary, err error) {
	err = ts.db.Read(ctx, func(s *store.Session) error {
		return s.Query("SELECT "+summaryColumns+" FROM "+from, args, func(row store.Row) error {
			list = append(list, Summary{})
			return row.Scan(list[len(list)-1].columns()...)
		})
	})
	return list, err
}
