package api_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

const signIn = "POST /v1/session"

var anyToken = []string{"X-CSRF-Token", "none"}

func as(name, password string) object { return object{"name": name, "password": password} }

// session returns a new session of an account, on the last node.
func (h *hub) session(name, password string) testbed.Actor {
	h.T.Helper()
	client, err := h.SignIn(name, password)
	require.NoError(h.T, err)
	client.URL = h.other.URL
	return testbed.Actor{Client: client, T: h.T}
}

func TestASessionsCookieIsGuarded(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		admin, nobody := h.Operator("admin"), h.With("")
		nobody.Refused(403, "invalid_csrf_token", signIn, as("admin", testbed.Password))
		for origin, secure := range map[string]bool{"http://ops.test": false, "https://ops.test": true} {
			answer := nobody.Do(signIn, as(" Admin", testbed.Password), "X-CSRF-Token", "none", "Origin", origin)
			cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
			require.NoError(t, err)
			assert.Equal(t, []any{true, secure, http.SameSiteStrictMode, ""}, []any{cookie.HttpOnly, cookie.Secure, cookie.SameSite, cookie.Path})
			assert.NotContains(t, string(answer.Body), cookie.Value)
			assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM operator_session WHERE hash = ?", cookie.Value))
		}
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM operator WHERE INSTR(password, ?) > 0", testbed.Password))

		for _, token := range []string{"", "none", h.session("admin", testbed.Password).CSRFToken} {
			admin.Refused(403, "invalid_csrf_token", "PUT /v1/topics/order", object{}, "X-CSRF-Token", token)
			admin.OK("GET /v1/topics", nil, "X-CSRF-Token", token)
		}
		admin.OK("PUT /v1/topics/order", object{}, "Authorization", "Basic cHJveHk6cHJveHk=")
		admin.Refused(401, "invalid_key", "GET /v1/topics", nil, "Authorization", "Bearer nh_WRONG")
		admin.Refused(401, "invalid_token", "GET /v1/inbox", nil)
		nobody.Refused(401, "signed_out", "GET /v1/topics", nil, anyToken...)
		nobody.Refused(413, "body_too_large", signIn, as("admin", strings.Repeat("x", 20_000)), anyToken...)
	})
}

func TestSessionsEndAtOnceOnEveryNode(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		const account, page = " /v1/operators/operator", "GET /v1/failures"
		h.Operator("operator")
		fresh := func() testbed.Actor {
			s := h.session("operator", testbed.Password)
			s.OK(page, nil)
			return s
		}
		first, second := fresh(), fresh()
		first.OK("DELETE /v1/session", nil)
		first.Refused(401, "signed_out", page, nil)
		second.OK("PUT /v1/topics/a", object{})

		h.OK("PATCH"+account, object{"role": "viewer"})
		second.Refused(403, "role_too_low", "PUT /v1/topics/a", object{})
		h.OK("PATCH"+account, object{"disabled": true})
		second.Refused(401, "signed_out", page, nil)
		h.Refused(403, "operator_disabled", signIn, as("operator", testbed.Password), anyToken...)
		assert.Equal(t, "viewer", h.OK("PATCH"+account, object{"disabled": false}).Text("role"))
		second.Refused(401, "signed_out", page, nil)

		first = fresh()
		h.clock.Add(12 * time.Hour)
		first.Refused(401, "signed_out", page, nil)

		first, second = fresh(), fresh()
		const fullWidth = "ｆｕｌｌ width password"
		first.Refused(422, "wrong_password", "PUT /v1/session/password", object{"password": "wrong", "new_password": fullWidth})
		first.Refused(422, "weak_password", "PUT /v1/session/password", object{"password": testbed.Password, "new_password": "short"})
		first.OK("PUT /v1/session/password", object{"password": testbed.Password, "new_password": fullWidth})
		first.OK(page, nil)
		second.Refused(401, "signed_out", page, nil)
		h.Refused(401, "wrong_password", signIn, as("operator", testbed.Password), anyToken...)
		h.session("operator", "full width password")

		madeUp := h.OK("POST"+account+"/password", nil).Text("password")
		first.Refused(401, "signed_out", page, nil)
		assert.NotContains(t, string(h.Do("GET /v1/operators", nil).Body)+string(h.Do("GET /v1/audit?limit=200", nil).Body), madeUp)
		first = h.session("operator", madeUp)
		h.OK("DELETE"+account, nil)
		h.Operator("operator")
		first.Refused(401, "signed_out", page, nil)
	})
}

func TestAnAdminCannotLockThemselvesOut(t *testing.T) {
	eachHub(t, func(_ *testing.T, h *hub) {
		admin := h.Operator("admin")
		admin.Refused(409, "own_account", "PATCH /v1/operators/ADMIN", object{"role": "viewer"})
		admin.Refused(409, "own_account", "POST /v1/operators/admin/password", nil)
		admin.Refused(409, "own_account", "DELETE /v1/operators/admin", nil)
		admin.Refused(409, "name_taken", "POST /v1/operators", object{"name": "Admin"})
		admin.Refused(422, "invalid_value", "POST /v1/operators", object{"name": "root", "role": "root"})
		admin.Refused(422, "invalid_value", "POST /v1/api-keys", object{"application": "notifyhub-console"})
	})
}

func TestGuessesAreThrottledAcrossNodesWhetherOrNotTheNameExists(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.Operator("admin")
		h.Operator("viewer")
		for _, name := range []string{"admin", "nobody"} {
			statuses := make([]int, 12)
			var group sync.WaitGroup
			for i := range statuses {
				group.Go(func() {
					answer, _ := []testbed.Actor{h.Actor, h.other}[i%2].Try(signIn, as(name, "guess "+strconv.Itoa(i)), anyToken...)
					statuses[i] = answer.Status
				})
			}
			group.Wait()
			slices.Sort(statuses)
			assert.Equal(t, append(slices.Repeat([]int{401}, 5), slices.Repeat([]int{429}, 7)...), statuses, name)
			// Each further guess doubles the wait, up to a quarter of an hour.
			for range 7 {
				h.clock.Add(15 * time.Minute)
				h.Refused(401, "wrong_password", signIn, as(name, "guess"), anyToken...)
			}
			h.clock.Add(10 * time.Minute)
			h.other.Refused(429, "too_many_attempts", signIn, as(name, testbed.Password), anyToken...)
		}
		h.session("viewer", testbed.Password)
		h.Refused(401, "wrong_password", signIn, as("admin", "guess"), anyToken...)
		h.session("admin", h.OK("POST /v1/operators/admin/password", nil).Text("password"))
	})
}
