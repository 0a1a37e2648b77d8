package api

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
)

// access is the credential that a route needs.
type access struct {
	token  bool         // an inbox token
	scopes []auth.Scope // or an API key with one of these
	role   auth.Role    // or an operator with at least this; see roleFor
	noRole bool
}

var (
	anybody    = access{}
	inboxToken = access{token: true}
	signedIn   = access{role: auth.Viewer}
)

func (a access) needsCredential() bool { return a.token || len(a.scopes) > 0 || a.role != "" }

func keyWith(scopes ...auth.Scope) access { return access{scopes: scopes} }

// orRole overrides the role that roleFor would choose.
func (a access) orRole(role auth.Role) access {
	a.role = role
	return a
}

// keysOnly keeps operators from a route that only makes sense for an application.
func (a access) keysOnly() access {
	a.noRole = true
	return a
}

// roleFor returns the least role that may call a route, or "" if no operator may. Unless
// the route says otherwise, viewers read and operators write, and what takes an admin's
// key takes an admin.
func (a access) roleFor(method string) auth.Role {
	switch {
	case a.role != "" || a.noRole || len(a.scopes) == 0:
		return a.role
	case a.scopes[0] == auth.ScopeAdmin:
		return auth.Admin
	case method == http.MethodGet:
		return auth.Viewer
	}
	return auth.Operator
}

func (a *API) authorise(g *gin.Context, need access) (c call, err error) {
	c.Context, c.request, c.writer = g.Request.Context(), g.Request, g.Writer
	scheme, credential, _ := strings.Cut(g.GetHeader("Authorization"), " ")
	if credential = strings.TrimSpace(credential); !strings.EqualFold(scheme, "Bearer") {
		credential = "" // a proxy in front of the console may have asked for Basic
	}
	switch {
	case need.token:
		c.user, err = a.c.Tokens.Verify(credential)
	case need.role != "" && (len(need.scopes) == 0 || (credential == "" && fromConsole(g.Request))):
		err = a.authoriseOperator(g, need.role, &c)
	case len(need.scopes) > 0:
		if c.key, err = a.c.Keys.Authenticate(c, credential); err == nil {
			err = c.key.Require(need.scopes...)
		}
	}
	return c, err
}

// fromConsole holds for a console whose cookie has expired too, so that it is told to sign in.
func fromConsole(r *http.Request) bool {
	return sessionSecret(r) != "" || r.Header.Get(csrfHeader) != ""
}

func (a *API) authoriseOperator(g *gin.Context, role auth.Role, c *call) (err error) {
	if c.session, err = a.c.Operators.Session(c, sessionSecret(g.Request)); err != nil {
		return err
	}
	if g.Request.Method != http.MethodGet {
		if err := c.session.CheckCSRF(g.GetHeader(csrfHeader)); err != nil {
			return err
		}
	}
	if c.key = c.session.Caller; !c.key.Role.Includes(role) {
		return fault.New(fault.Forbidden, "role_too_low", "this needs the role %s; an admin can give it", role)
	}
	if c.key.Role == auth.Viewer {
		return a.mask(g)
	}
	return nil
}
