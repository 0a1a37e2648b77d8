package operator

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"time"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// SessionLife is how long a sign-in lasts: a long shift.
const SessionLife = 12 * time.Hour

// Session is a signed-in operator.
type Session struct {
	Name      string     `json:"name"`
	Role      auth.Role  `json:"role"`
	CSRFToken string     `json:"csrf_token" doc:"Goes in the header X-CSRF-Token of every call that is not a GET"`
	ExpiresAt store.Time `json:"expires_at"`
	// Secret is the cookie's value. Only its hash is stored.
	Secret string       `json:"-"`
	Caller *auth.Caller `json:"-"`
}

func (o *Operators) session(cookie string, a Operator, expires store.Time) *Session {
	token := hex.EncodeToString(secret.Sum([]byte(cookie), []byte("csrf")))
	return &Session{Name: a.Name, Role: a.Role, CSRFToken: token, ExpiresAt: expires, Secret: cookie, Caller: o.keys.ForOperator(a.Name, a.Role)}
}

// CheckCSRF refuses a token that is not the session's. A page elsewhere can make a
// browser send the cookie, but cannot read the token.
func (s *Session) CheckCSRF(token string) error {
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.CSRFToken)) != 1 {
		return fault.New(fault.Forbidden, "invalid_csrf_token", "this call needs the session's csrf_token in X-CSRF-Token; reload the page")
	}
	return nil
}

func sum(text string) []byte {
	hash := sha256.Sum256([]byte(text))
	return hash[:]
}

// Credentials are what somebody signs in with.
type Credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// SignIn starts a session. from is the network address that the attempt came from.
func (o *Operators) SignIn(ctx context.Context, c Credentials, from string) (session *Session, err error) {
	err = o.withPassword(ctx, c, from, func(tx *store.Tx, a *account) error {
		a.SignedInAt = tx.Now()
		session = o.session(rand.Text(), a.Operator, tx.Now().Add(SessionLife))
		return fault.First(
			tx.Later("DELETE FROM operator_session WHERE operator = ? AND expires_at <= ?", a.Name, tx.Now()),
			tx.Insert(store.NewRows("operator_session", "hash", "operator", "expires_at").Add(sum(session.Secret), a.Name, session.ExpiresAt)),
			audit.Add(tx, session.Caller, "operator.sign_in", a.Name, audit.Note{}, nil),
		)
	})
	return session, err
}

// withPassword edits an account if the credentials are right and it is not disabled.
func (o *Operators) withPassword(ctx context.Context, c Credentials, from string, change func(*store.Tx, *account) error) error {
	name := spell(c.Name)
	if err := fault.First(input.RequiredKey("name", name), input.Required("password", c.Password), input.Chars("password", c.Password, maxPassword)); err != nil {
		return err
	}
	if err := o.places.take(from); err != nil {
		return err
	}
	var seen account
	err := o.db.Write(ctx, func(tx *store.Tx) error {
		if err := countGuess(tx, name); err != nil {
			return err
		}
		_, err := tx.Get(selectAccount+"name = ?", []any{name}, seen.fields()...)
		return err
	})
	if err != nil {
		return err
	}
	wrong := fault.New(fault.Unauthenticated, "wrong_password", "the name or the password is wrong")
	if right, err := matches(ctx, seen.hash, c.Password); !right {
		return fault.First(err, wrong)
	}
	o.places.giveBack(from)
	_, err = o.edit(ctx, name, func(tx *store.Tx, a *account) error {
		switch {
		case a.hash != seen.hash: // it was reset in the meantime
			return wrong
		case a.Disabled:
			return fault.New(fault.Forbidden, "operator_disabled", "this account is disabled; an admin can enable it")
		}
		return fault.First(forgetGuesses(tx, name), change(tx, a))
	})
	return err
}

// Session returns the session that a cookie stands for, or an Unauthenticated fault.
func (o *Operators) Session(ctx context.Context, cookie string) (*Session, error) {
	var a Operator
	var expires store.Time
	err := o.db.Read(ctx, func(s *store.Session) error {
		const query = "SELECT name, role, expires_at FROM operator_session JOIN operator ON name = operator WHERE hash = ? AND expires_at > ?"
		if found, err := s.Get(query, []any{sum(cookie), s.Now()}, &a.Name, &a.Role, &expires); !found {
			return fault.First(err, SignedOut())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return o.session(cookie, a, expires), nil
}

// SignedOut is the fault for a call without a live session.
func SignedOut() error {
	return fault.New(fault.Unauthenticated, "signed_out", "this session has ended, or never began; sign in")
}

// SignOut ends a session.
func (o *Operators) SignOut(ctx context.Context, s *Session) error {
	return o.db.Write(ctx, func(tx *store.Tx) error {
		return fault.First(
			tx.Later("DELETE FROM operator_session WHERE hash = ?", sum(s.Secret)),
			audit.Add(tx, s.Caller, "operator.sign_out", s.Name, audit.Note{}, nil),
		)
	})
}

// PasswordChange is an operator's own.
type PasswordChange struct {
	Password    string `json:"password" doc:"The present one"`
	NewPassword string `json:"new_password" doc:"At least 12 characters"`
}

// ChangePassword replaces an operator's own password, and ends their other sessions.
func (o *Operators) ChangePassword(ctx context.Context, s *Session, change PasswordChange, from string) error {
	hash, err := hashPassword(ctx, "new_password", change.NewPassword)
	if err != nil {
		return err
	}
	err = o.withPassword(ctx, Credentials{s.Name, change.Password}, from, func(tx *store.Tx, a *account) error {
		a.hash = hash
		return fault.First(
			tx.Later("DELETE FROM operator_session WHERE operator = ? AND hash <> ?", s.Name, sum(s.Secret)),
			audit.Add(tx, s.Caller, "operator.change_password", s.Name, audit.Note{}, nil),
		)
	})
	if fault.Is(err, fault.Unauthenticated) { // the session itself is in order
		return fault.Field("password", "wrong_password", "is not your present password")
	}
	return err
}

func endSessions(tx *store.Tx, name string) error {
	return tx.Later("DELETE FROM operator_session WHERE operator = ?", name)
}
