package template

import (
	"context"
	"math"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Put makes a definition the current version of key, unless it is that already.
func (ts *Templates) Put(ctx context.Context, who *auth.Caller, key string, d *Definition) (View, error) {
	definition, err := d.stored()
	if err = fault.First(input.RequiredKey("key", key), err); err == nil {
		_, err = compile(d)
	}
	if err != nil {
		return View{}, err
	}
	return ts.save(ctx, who, "template.put", audit.Note{}, row{Summary{Revision{Key: key}, d.Description}, definition})
}

// Rollback asks for an earlier version back.
type Rollback struct {
	Version int `json:"version" minimum:"1"`
	audit.Note
}

// Rollback makes a new version that equals an old one. It also restores a deleted template.
func (ts *Templates) Rollback(ctx context.Context, who *auth.Caller, key string, r Rollback) (View, error) {
	if err := fault.First(input.Range("version", r.Version, 1, math.MaxInt32), r.Check(false)); err != nil {
		return View{}, err
	}
	var old row
	err := ts.db.Read(ctx, func(s *store.Session) (err error) {
		old, err = readVersion(s, key, r.Version)
		return err
	})
	if err != nil {
		return View{}, err
	}
	old.Restores = r.Version
	return ts.save(ctx, who, "template.rollback", r.Note, old)
}

// save gives next its number and its time.
func (ts *Templates) save(ctx context.Context, who *auth.Caller, action string, note audit.Note, next row) (View, error) {
	defer ts.changed(next.Key)
	var saved row
	err := ts.db.Write(ctx, func(tx *store.Tx) error {
		// The row is made first, so that there is one to lock.
		if err := tx.Insert(store.NewRows("template", "name", "version", "deleted").Add(next.Key, 0, 1).OrKeep("name")); err != nil {
			return err
		}
		var last int
		var deleted bool
		_, err := tx.Get("SELECT version, deleted FROM template WHERE name = ?"+tx.ForUpdate(), []any{next.Key}, &last, &deleted)
		if err == nil && !deleted {
			if saved, err = readVersion(&tx.Session, next.Key, last); saved.definition == next.definition {
				return err
			}
		}
		if err != nil {
			return err
		}
		saved = next
		saved.Version, saved.UpdatedAt = last+1, tx.Now()
		return fault.First(
			tx.Insert(store.NewRows("template_version", "name", "version", "created_at", "restores", "description", "definition").
				Add(saved.Key, saved.Version, saved.UpdatedAt, saved.Restores, saved.Description, saved.definition)),
			tx.Later("UPDATE template SET version = ?, deleted = 0 WHERE name = ?", saved.Version, saved.Key),
			audit.Add(tx, who, action, saved.Key, note, Revision{Version: saved.Version, Restores: saved.Restores}),
		)
	})
	return saved.view(err)
}

// Delete ends the use of a template by new sends. Its versions stay, for the tasks that have them.
func (ts *Templates) Delete(ctx context.Context, who *auth.Caller, key string) error {
	defer ts.changed(key)
	return ts.db.Write(ctx, func(tx *store.Tx) error {
		n, err := tx.Exec("UPDATE template SET deleted = 1 WHERE name = ? AND deleted = 0", key)
		if err := existing(n > 0, err); err != nil {
			return err
		}
		return audit.Add(tx, who, "template.delete", key, audit.Note{}, nil)
	})
}
