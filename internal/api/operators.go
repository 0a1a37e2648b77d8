package api

import (
	"net"
	"net/http"
	"strings"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/operator"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	sessionCookie = "notifyhub_session"
	csrfHeader    = "X-CSRF-Token"
)

func sessionSecret(r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	return ""
}

// setSession names no path. The browser then takes that of /v1 as it sees it, which is
// right under any prefix. Its Origin likewise tells of TLS that a proxy has ended.
func setSession(c call, secret string, seconds int) {
	http.SetCookie(c.writer, &http.Cookie{ //nolint:gosec // Secure would lock out an inner network without TLS.
		Name: sessionCookie, Value: secret, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: strings.HasPrefix(c.request.Header.Get("Origin"), "https:") || c.request.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func (c call) from() string {
	host, _, _ := net.SplitHostPort(c.request.RemoteAddr)
	return host
}

type signInInput struct {
	Token string `header:"X-CSRF-Token" doc:"Any value. A form on another site cannot send one"`
	Body  body[operator.Credentials]
}

func (a *API) sessionRoutes() {
	operators := a.c.Operators

	handle(a, route{"POST /v1/session", "signIn", "Sign an operator in, and set the session's cookie", anybody},
		func(c call, in *signInInput) (*reply[*operator.Session], error) {
			if in.Token == "" {
				return nil, fault.New(fault.Forbidden, "invalid_csrf_token", "signing in needs the header X-CSRF-Token, with any value")
			}
			return with(in.Body, func(credentials operator.Credentials) (*operator.Session, error) {
				session, err := operators.SignIn(c, credentials, c.from())
				if err == nil {
					setSession(c, session.Secret, int(operator.SessionLife.Seconds()))
				} else if fault.Is(err, fault.Unauthenticated) {
					a.c.Log.Warn("a sign-in was refused", "from", c.from())
				}
				return session, err
			})
		}, smallBody)
	handle(a, route{"GET /v1/session", "getSession", "Who is signed in", signedIn},
		func(c call, _ *struct{}) (*reply[*operator.Session], error) { return answer(c.session, nil) })
	handle(a, route{"DELETE /v1/session", "signOut", "End the session", signedIn},
		func(c call, _ *struct{}) (*struct{}, error) {
			err := operators.SignOut(c, c.session)
			if err == nil {
				setSession(c, "", -1)
			}
			return nil, err
		}, noContent)
	handle(a, route{"PUT /v1/session/password", "changePassword", "Change one's own password, and end one's other sessions", signedIn},
		func(c call, in *struct{ Body body[operator.PasswordChange] }) (*struct{}, error) {
			if in.Body.err != nil {
				return nil, in.Body.err
			}
			return nil, operators.ChangePassword(c, c.session, in.Body.value, c.from())
		}, noContent)
}

type changeOperatorInput struct {
	ByName
	Body body[operator.Change]
}

type resetPasswordInput struct {
	ByName
	Body *body[operator.NewPassword]
}

func (a *API) operatorRoutes() {
	operators, admin := a.c.Operators, keyWith(auth.ScopeAdmin)

	handle(a, route{"POST /v1/operators", "createOperator", "Make an account for the console", admin},
		func(c call, in *struct{ Body body[operator.NewOperator] }) (*reply[operator.Operator], error) {
			return with(in.Body, func(o operator.NewOperator) (operator.Operator, error) { return operators.Create(c, c.key, o) })
		}, status(http.StatusCreated))
	handle(a, route{"GET /v1/operators", "listOperators", "Accounts, in order of name", admin},
		func(c call, in *Paging) (*reply[store.Page[operator.Operator]], error) {
			return pageByID(*in, func(after string) (store.Page[operator.Operator], error) { return operators.List(c, after, in.Limit) })
		})
	handle(a, route{"PATCH /v1/operators/{name}", "changeOperator", "Change an account's role, or disable or enable it", admin},
		func(c call, in *changeOperatorInput) (*reply[operator.Operator], error) {
			return with(in.Body, func(change operator.Change) (operator.Operator, error) {
				return operators.Change(c, c.key, in.Name, change)
			})
		})
	handle(a, route{"POST /v1/operators/{name}/password", "resetPassword", "Replace a lost password, and end the account's sessions", admin},
		func(c call, in *resetPasswordInput) (*reply[operator.Operator], error) {
			return withOptional(in.Body, func(p operator.NewPassword) (operator.Operator, error) {
				return operators.ResetPassword(c, c.key, in.Name, p)
			})
		})
	handle(a, route{"DELETE /v1/operators/{name}", "deleteOperator", "Delete an account", admin},
		func(c call, in *ByName) (*struct{}, error) { return nil, operators.Delete(c, c.key, in.Name) }, noContent)
}
