package api_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestEveryRouteInOpenAPIGuardsItself(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		var document struct {
			Paths map[string]map[string]struct{ Security []map[string][]string }
		}
		require.NoError(t, h.With("").Call("GET /openapi.json", nil, &document))
		require.Greater(t, len(document.Paths), 25)
		keys := map[string]testbed.Actor{}
		for _, scope := range []string{"send", "inbox_tokens", "directory", "ops", "replay"} {
			keys[scope] = h.application(scope, scope)
		}
		for path, operations := range document.Paths {
			for method, operation := range operations {
				route := strings.ToUpper(method) + " " + strings.NewReplacer("{id}", "1", "{name}", "1").Replace(path)
				if !strings.HasPrefix(path, "/v1/") {
					h.With("").OK(route, nil)
					continue
				}
				if strings.HasPrefix(path, "/v1/receipts/") { // the provider's own proof is its credential
					h.Refused(401, "invalid_token", route, nil)
					continue
				}
				if route == "POST /v1/session" { // a password is its credential
					h.Refused(403, "invalid_csrf_token", route, object{})
					continue
				}
				require.NotEmpty(t, operation.Security, route)
				if _, ok := operation.Security[0]["session"]; ok {
					h.Refused(401, "signed_out", route, nil)
					continue
				}
				if _, ok := operation.Security[0]["inboxToken"]; ok {
					h.With("").Refused(401, "invalid_token", route, nil)
					h.Refused(401, "invalid_token", route, nil)
					continue
				}
				h.With("").Refused(401, "invalid_key", route, nil)
				h.With("nh_WRONG").Refused(401, "invalid_key", route, nil)
				h.User("1").Refused(401, "invalid_key", route, nil)
				for scope, key := range keys {
					allowed := slices.ContainsFunc(operation.Security, func(need map[string][]string) bool { return slices.Contains(need["apiKey"], scope) })
					assert.Equal(t, allowed, key.Do(route, nil).Status != 403, "%s with %s", route, scope)
				}
			}
		}
	})
}

func TestApplicationSeesOnlyItsOwn(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		orders, crm, ops := h.application("orders"), h.application("crm"), h.application("ops", "ops", "send")
		id := orders.Send("1", "t", "business_key", "PO-7")
		notification := "/v1/notifications/" + id
		for _, route := range []string{"GET " + notification, "GET " + notification + "/readers", "POST " + notification + "/cancel", "POST " + notification + "/recall"} {
			crm.Refused(404, "not_found", route, nil)
		}
		for _, query := range []string{"", "notification=" + id, "recipient=1", "business_key=PO-7"} {
			assert.Empty(t, crm.All("GET /v1/targets?"+query))
			assert.Len(t, ops.All("GET /v1/targets?"+query), 1)
		}
		ops.Refused(404, "not_found", "POST "+notification+"/recall", nil)
		assert.Equal(t, 1, h.user("1").Unread())
		h.application("orders").OK("GET "+notification, nil)
		orders.Refused(403, "missing_scope", "POST /v1/inbox-tokens", object{"recipient": "1"})
	})
}

func TestKeysRotateChangeAndEndOnEveryNode(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		made := h.OK("POST /v1/api-keys", object{"application": "orders"})
		old := h.other.With(made.Text("key"))
		notification := "GET /v1/notifications/" + old.Send("1", "t")
		assert.NotContains(t, string(h.Do("GET /v1/api-keys", nil).Body), old.Credential)
		assert.Zero(t, testbed.Number(t, h.store.SQL(t), "SELECT COUNT(*) FROM api_key WHERE hash = ? OR prefix = ?", old.Credential, old.Credential))

		rotated := h.OK("POST /v1/api-keys/"+made.Text("id")+"/rotate", object{"grace_seconds": 3600})
		next, path := h.other.With(rotated.Text("key")), " /v1/api-keys/"+rotated.Text("id")
		old.OK(notification, nil)
		h.clock.Add(time.Hour)
		old.Refused(401, "key_expired", notification, nil)
		next.OK(notification, nil)

		h.Refused(422, "invalid_value", "PATCH"+path, object{"scopes": []string{"root"}})
		h.OK("PATCH"+path, object{"scopes": []string{"directory"}})
		next.Refused(403, "missing_scope", notification, nil)
		next.OK("GET /v1/recipients", nil)
		h.OK("DELETE"+path, nil)
		next.Refused(401, "key_revoked", "GET /v1/recipients", nil)
		h.Refused(409, "key_revoked", "POST"+path+"/rotate", nil)
		assert.Equal(t, []string{"orders", "orders"}, h.All("GET /v1/api-keys?limit=1").Texts("application"))
	})
}

func TestKeysRateHoldsAcrossNodes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.warm()
		key := h.OK("POST /v1/api-keys", object{"application": "orders", "rate_per_second": 1}).Text("key")
		item := object{"to": recipients("1"), "title": "t"}
		h.With(key).OK(send+"/batch", object{"items": slices.Repeat([]object{item}, 200)})
		h.other.With(key).Refused(429, "rate_limited", send, item)
		h.application("crm").OK(send, item)
		assert.Equal(t, 201, h.user("1").Unread())
	})
}

func TestInboxTokens(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		h.Send("1001", "t")
		soon := h.in(time.Hour).Unix()
		issued := h.OK("POST /v1/inbox-tokens", object{"recipient": "1001"})
		assert.NotEmpty(t, issued.Text("expires_at"))
		assert.Equal(t, 1, h.other.With(issued.Text("token")).Unread())
		assert.Equal(t, 1, h.With(testbed.Sign(jwt.MapClaims{"sub": 1001, "aud": "inbox", "exp": soon})).Unread())

		good := jwt.MapClaims{"sub": "1001", "aud": "inbox", "exp": soon}
		sign := func(method jwt.SigningMethod, key any) string {
			token, err := jwt.NewWithClaims(method, good).SignedString(key)
			require.NoError(t, err)
			return token
		}
		for _, token := range []string{
			testbed.Sign(jwt.MapClaims{"sub": "1001", "aud": "inbox"}),
			testbed.Sign(jwt.MapClaims{"sub": "1001", "aud": "inbox", "exp": soon * 1000}),
			testbed.Sign(jwt.MapClaims{"sub": "1001", "aud": "other", "exp": soon}),
			testbed.Sign(jwt.MapClaims{"sub": "1001", "exp": soon}),
			testbed.Sign(jwt.MapClaims{"aud": "inbox", "exp": soon}),
			sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType),
			sign(jwt.SigningMethodHS512, []byte(testbed.InboxSecret)),
			sign(jwt.SigningMethodHS256, []byte(testbed.Secret)),
		} {
			h.With(token).Refused(401, "invalid_token", "GET /v1/inbox", nil)
		}
		h.Refused(422, "out_of_range", "POST /v1/inbox-tokens", object{"recipient": "1", "expires_in": -1})
		h.clock.Add(time.Hour + 2*time.Second)
		h.other.With(issued.Text("token")).Refused(401, "token_expired", "GET /v1/inbox", nil)
	})
}
