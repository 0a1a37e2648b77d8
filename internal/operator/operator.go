// Package operator keeps the accounts of the people who use the console, and their sessions.
package operator

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Operators manages accounts and signs people in. It caches nothing, so a change holds
// on every node as soon as it is answered.
type Operators struct {
	db     *store.DB
	keys   *auth.Keys
	places *places
}

// New returns the operator service.
func New(db *store.DB, keys *auth.Keys) *Operators {
	return &Operators{db: db, keys: keys, places: newPlaces()}
}

// Operator describes an account.
type Operator struct {
	Name       string     `json:"name"`
	Role       auth.Role  `json:"role"`
	Disabled   bool       `json:"disabled"`
	CreatedAt  store.Time `json:"created_at"`
	SignedInAt store.Time `json:"signed_in_at,omitzero"`
	Password   string     `json:"password,omitzero" doc:"Shown only when the server has just made it up"`
}

// NewOperator asks for an account.
type NewOperator struct {
	Name string    `json:"name" doc:"Compared in lower case"`
	Role auth.Role `json:"role,omitzero" doc:"viewer by default"`
	NewPassword
}

// NewPassword is a password that an admin gives to somebody else.
type NewPassword struct {
	Password string `json:"password,omitzero" doc:"At least 12 characters. Without it the server makes one up, and shows it once"`
}

// hash returns the password's hash, and the password if it had to be made up.
func (p NewPassword) hash(ctx context.Context) (hash, madeUp string, err error) {
	if p.Password == "" {
		madeUp = randomPassword()
	}
	hash, err = hashPassword(ctx, "password", cmp.Or(p.Password, madeUp))
	return hash, madeUp, err
}

// Change alters an account. An absent field stays as it is.
type Change struct {
	Role     auth.Role `json:"role,omitzero"`
	Disabled *bool     `json:"disabled,omitzero" doc:"Disabling ends its sessions"`
}

// account is a row of operator.
type account struct {
	Operator
	hash string
}

const selectAccount = "SELECT name, role, disabled, created_at, signed_in_at, password FROM operator WHERE "

func (a *account) fields() []any {
	return []any{&a.Name, &a.Role, &a.Disabled, &a.CreatedAt, &a.SignedInAt, &a.hash}
}

// spell is how a name is stored and looked up. Phones capitalise what is typed.
func spell(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Create makes an account. who is nil for the command line.
func (o *Operators) Create(ctx context.Context, who *auth.Caller, request NewOperator) (Operator, error) {
	made := Operator{Name: spell(request.Name), Role: cmp.Or(request.Role, auth.Viewer)}
	if err := fault.First(input.RequiredKey("name", made.Name), input.OneOf("role", made.Role, auth.Roles()...)); err != nil {
		return Operator{}, err
	}
	hash, madeUp, err := request.hash(ctx)
	if err != nil {
		return Operator{}, err
	}
	err = o.db.Write(ctx, func(tx *store.Tx) error {
		made.CreatedAt, made.Password = tx.Now(), madeUp
		rows := store.NewRows("operator", "name", "role", "password", "disabled", "created_at", "signed_in_at")
		return fault.First(
			tx.Insert(rows.Add(made.Name, made.Role, hash, false, made.CreatedAt, 0)),
			forgetGuesses(tx, made.Name),
			audit.Add(tx, who, "operator.create", made.Name, audit.Note{}, Change{Role: made.Role}),
		)
	})
	if errors.Is(err, store.ErrDuplicate) {
		err = &fault.Error{Kind: fault.Conflict, Code: "name_taken", Field: "name", Message: "belongs to another operator"}
	}
	return made, err
}

// List returns accounts in order of name, from above the name after.
func (o *Operators) List(ctx context.Context, after string, limit int) (store.Page[Operator], error) {
	var found []Operator
	err := o.db.Read(ctx, func(s *store.Session) error {
		return s.Query(selectAccount+"name > ? ORDER BY name LIMIT ?", []any{after, limit + 1}, func(row store.Row) error {
			var a account
			err := row.Scan(a.fields()...)
			found = append(found, a.Operator)
			return err
		})
	})
	return store.NewPage(found, limit, func(o Operator) string { return o.Name }), err
}

// Change sets an account's role, or disables or enables it.
func (o *Operators) Change(ctx context.Context, who *auth.Caller, name string, change Change) (Operator, error) {
	if err := fault.First(input.OneOf("role", change.Role, auth.Roles()...), notOwn(who, name)); err != nil {
		return Operator{}, err
	}
	return o.edit(ctx, name, func(tx *store.Tx, a *account) error {
		a.Role, a.Disabled = cmp.Or(change.Role, a.Role), *cmp.Or(change.Disabled, &a.Disabled)
		return audit.Add(tx, who, "operator.change", a.Name, audit.Note{}, change)
	})
}

// ResetPassword replaces a lost password, ends the account's sessions, and lifts its
// wait after wrong guesses. who is nil for the command line.
func (o *Operators) ResetPassword(ctx context.Context, who *auth.Caller, name string, password NewPassword) (Operator, error) {
	// A session alone must not be enough to replace its own password.
	if err := notOwn(who, name); err != nil {
		return Operator{}, err
	}
	hash, madeUp, err := password.hash(ctx)
	if err != nil {
		return Operator{}, err
	}
	return o.edit(ctx, name, func(tx *store.Tx, a *account) error {
		a.hash, a.Password = hash, madeUp
		return fault.First(endSessions(tx, a.Name), forgetGuesses(tx, a.Name), audit.Add(tx, who, "operator.reset_password", a.Name, audit.Note{}, nil))
	})
}

// Delete removes an account and its sessions. The audit log keeps its name.
func (o *Operators) Delete(ctx context.Context, who *auth.Caller, name string) error {
	if err := notOwn(who, name); err != nil {
		return err
	}
	_, err := o.edit(ctx, name, func(tx *store.Tx, a *account) error {
		return fault.First(
			tx.Later("DELETE FROM operator WHERE name = ?", a.Name), endSessions(tx, a.Name),
			audit.Add(tx, who, "operator.delete", a.Name, audit.Note{}, nil),
		)
	})
	return err
}

// notOwn also keeps the last admin from locking everybody out.
func notOwn(who *auth.Caller, name string) error {
	if who != nil && who.Operator == spell(name) {
		return fault.New(fault.Conflict, "own_account", "this is your own account; another admin must do this")
	}
	return nil
}

// edit stores what change does to an account, under its lock.
func (o *Operators) edit(ctx context.Context, name string, change func(*store.Tx, *account) error) (Operator, error) {
	var a account
	err := o.db.Write(ctx, func(tx *store.Tx) error {
		if found, err := tx.Get(selectAccount+"name = ?"+tx.ForUpdate(), []any{spell(name)}, a.fields()...); !found {
			return fault.First(err, fault.Missing("operator"))
		}
		err := change(tx, &a)
		if err == nil && a.Disabled {
			err = endSessions(tx, a.Name) // or enabling it would bring them back
		}
		const update = "UPDATE operator SET role = ?, disabled = ?, signed_in_at = ?, password = ? WHERE name = ?"
		return fault.First(err, tx.Later(update, a.Role, a.Disabled, a.SignedInAt, a.hash, a.Name))
	})
	return a.Operator, err
}
