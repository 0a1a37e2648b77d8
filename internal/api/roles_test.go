package api_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// roleRoutes returns the least role of each route that takes a key or a session, or "" if no operator may call it.
func (h *hub) roleRoutes() map[string]string {
	var document struct {
		Paths map[string]map[string]struct{ Security []map[string][]string }
	}
	require.NoError(h.T, h.Call("GET /openapi.json", nil, &document))
	routes := map[string]string{}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			for _, need := range operation.Security {
				if route := strings.ToUpper(method) + " " + path; need["inboxToken"] == nil {
					routes[route] += strings.Join(need["session"], "")
				}
			}
		}
	}
	return routes
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestEachRoleIsHeldToItsRoutes(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		routes := h.roleRoutes()
		var viewersWrite, onlyAdmins []string
		for route, role := range routes {
			if role == "viewer" && !strings.HasPrefix(route, "GET ") {
				viewersWrite = append(viewersWrite, route)
			} else if subject := strings.Split(route, "/")[2]; role == "admin" && subject != "api-keys" && subject != "operators" {
				onlyAdmins = append(onlyAdmins, route)
			} else if subject == "api-keys" || subject == "operators" {
				assert.Equal(t, "admin", role, route)
			}
		}
		assert.ElementsMatch(t, []string{"DELETE /v1/session", "PUT /v1/session/password", "POST /v1/schedules/preview", "POST /v1/templates/{key}/preview"}, viewersWrite)
		assert.Subset(t, onlyAdmins, []string{"PUT /v1/providers/{name}", "DELETE /v1/providers/{name}", "GET /v1/alerts/settings", "PUT /v1/alerts/settings"})
		assert.Empty(t, routes["POST /v1/inbox-tokens"])

		delete(routes, "DELETE /v1/session")
		roles := []string{"viewer", "operator", "admin"}
		for rank, role := range roles {
			operator := h.Operator(role)
			for route, least := range routes {
				switch path := pathParameter.ReplaceAllString(route, "1"); {
				case least == "":
					operator.Refused(401, "invalid_key", path, nil)
				case rank < slices.Index(roles, least):
					operator.Refused(403, "role_too_low", path, nil)
				default:
					assert.NotContains(t, []int{401, 403, 500}, operator.Do(path, nil).Status, "%s as %s", route, role)
				}
			}
		}
	})
}

func TestEveryChangeByAnOperatorIsAudited(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		admin, left := h.Operator("admin"), h.roleRoutes()
		maps.DeleteFunc(left, func(route, role string) bool {
			return role == "" || strings.HasPrefix(route, "GET ") || strings.HasSuffix(route, "/preview") || strings.HasSuffix(route, "/recount")
		})
		// change fills a route's parameters with values, and must add exactly one entry.
		change := func(action, route string, body any, values ...string) testbed.Value {
			t.Helper()
			require.Contains(t, h.roleRoutes(), route)
			delete(left, route)
			before := len(h.All("GET /v1/audit?limit=200&by=admin"))
			answer := admin.OK(pathParameter.ReplaceAllStringFunc(route, func(string) (value string) {
				value, values = values[0], values[1:]
				return value
			}), body)
			entries := h.All("GET /v1/audit?limit=200&by=admin")
			require.Len(t, entries, before+1, route)
			assert.Equal(t, []string{action, "notifyhub-console"}, []string{entries[0].Text("action"), entries[0].Text("application")})
			return answer
		}
		hook := webhooksim.Start()
		t.Cleanup(hook.Close)
		change("provider.put", "PUT /v1/providers/{name}", testbed.Definition(hook), "hook")
		change("provider.test", "POST /v1/providers/{name}/test", nil, "hook")
		change("provider.pause", "POST /v1/providers/{name}/pause", object{"by": "somebody else"}, "hook")
		change("provider.resume", "POST /v1/providers/{name}/resume", nil, "hook")
		change("provider.delete", "DELETE /v1/providers/{name}", nil, "hook")
		change("alert_settings.put", "PUT /v1/alerts/settings", object{})

		key := change("key.create", "POST /v1/api-keys", object{"application": "orders"})
		change("key.change", "PATCH /v1/api-keys/{id}", object{"rate_per_second": 5}, key.Text("id"))
		next := change("key.rotate", "POST /v1/api-keys/{id}/rotate", nil, key.Text("id"))
		change("key.revoke", "DELETE /v1/api-keys/{id}", nil, key.Text("id"))
		log := h.Do("GET /v1/audit?action=key", nil).Body
		assert.Len(t, testbed.Parse(log).List("items"), 4)
		assert.NotRegexp(t, key.Text("key")+"|"+next.Text("key"), string(log))

		change("operator.create", "POST /v1/operators", object{"name": "night"})
		change("operator.change", "PATCH /v1/operators/{name}", object{"disabled": true}, "night")
		change("operator.reset_password", "POST /v1/operators/{name}/password", nil, "night")
		change("operator.delete", "DELETE /v1/operators/{name}", nil, "night")

		request := object{"to": stations("88"), "title": "t"}
		change("notification.send", send, request)
		others := h.application("orders").Send("1", "t", "send_at", h.in(time.Hour))
		change("notification.reschedule", "POST /v1/notifications/{id}/reschedule", object{"send_at": h.in(2 * time.Hour)}, others)
		change("notification.cancel", "POST /v1/notifications/{id}/cancel", nil, others)
		change("notification.recall", "POST /v1/notifications/{id}/recall", nil, others)

		h.OK(send, request)
		change("station.put", "PUT /v1/stations/{id}", object{"name": "n"}, "88")
		change("recipient.put", "PUT /v1/recipients/{id}", object{"station": "88", "role": "main"}, "main")
		change("preferences.put", "PUT /v1/recipients/{id}/preferences", quietHours("22:00", "08:00"), "main")
		failures := object{"filter": object{"open": true}, "reason": "r", "by": "somebody else"}
		planned := admin.OK("POST /v1/replays", object{"filter": object{"open": true}, "dry_run": true, "sample": 1}).Text("id")
		assert.Equal(t, "admin", change("replay.start", "POST /v1/replays/{id}/confirm", object{"reason": "r", "by": "somebody else"}, planned).Text("by"))
		change("replay.continue", "POST /v1/replays/{id}/continue", nil, planned)
		change("replay.stop", "POST /v1/replays/{id}/stop", nil, planned)
		change("replay.start", "POST /v1/replays", failures)
		change("recipient.delete", "DELETE /v1/recipients/{id}", nil, "main")
		h.OK(send, request)
		change("failures.dismiss", "POST /v1/failures/dismiss", failures)

		change("template.put", "PUT /v1/templates/{key}", object{"title": "1"}, "t")
		h.OK("PUT /v1/templates/t", object{"title": "2"})
		change("template.rollback", "POST /v1/templates/{key}/rollback", object{"version": 1}, "t")
		change("template.delete", "DELETE /v1/templates/{key}", nil, "t")
		change("topic.put", "PUT /v1/topics/{key}", object{}, "order")
		change("topic.delete", "DELETE /v1/topics/{key}", nil, "order")
		change("rules.put", "PUT /v1/rules", object{})
		addresses := object{"items": []object{{"channel": "sms", "address": phone(1)}}}
		change("suppression.add", "POST /v1/suppressions", addresses)
		change("suppression.remove", "POST /v1/suppressions/remove", addresses)
		h.OK("POST /v1/suppressions", addresses)
		change("suppression.remove", "DELETE /v1/suppressions/{channel}/{address}", nil, "sms", phone(1))

		for kind, definition := range map[string]object{"schedule": schedule("0 9 1 1 *"), "reminder": {"date": "2099-01-01", "notification": request}} {
			one := " /v1/" + kind + "s/{name}"
			change(kind+".put", "PUT"+one, definition, "s")
			if admin.OK("POST /v1/"+kind+"s/s/run", nil); kind == "schedule" {
				change("schedule.pause", "POST"+one+"/pause", nil, "s")
				change("schedule.resume", "POST"+one+"/resume", nil, "s")
			}
			delete(left, "POST"+one+"/run") // it is a send as well
			assert.Len(t, h.All("GET /v1/audit?by=admin&action="+kind+".run"), 1)
			change(kind+".delete", "DELETE"+one, nil, "s")
		}
		change("operator.change_password", "PUT /v1/session/password", object{"password": testbed.Password, "new_password": "another long password"})
		change("operator.sign_out", "DELETE /v1/session", nil)
		assert.Empty(t, left, "these routes are not shown to be audited")
	})
}

func TestAnOperatorsScheduleFiresAndIsHeldToTheRole(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		operator := h.Operator("operator")
		h.application("orders").OK("PUT /v1/schedules/theirs", schedule("0 9 * * *"))
		operator.OK("POST /v1/schedules/theirs/pause?application=orders", nil)
		h.OK("PUT /v1/providers/mq", object{"type": "rabbitmq", "settings": object{"url": "amqp://127.0.0.1:1/", "exchange": "x"}})
		toQueue := object{"channels": channels("mq"), "title": "t", "options": object{"mq": object{"routing_key": "k"}}}
		operator.Refused(403, "role_too_low", "PUT /v1/schedules/mq", schedule("* * * * *", "notification", toQueue))
		operator.Refused(403, "role_too_low", "POST /v1/providers/mq/test", object{"options": toQueue["options"]})
		assert.Equal(t, "orders", h.OK("GET /v1/audit?action=schedule.pause", nil).Text("items.0.detail.application"))

		operator.OK("PUT /v1/schedules/ours", schedule("0 * * * *"))
		h.clock.Add(time.Hour)
		testbed.Until(t, "it has fired", func() bool { return h.user("1").OK("GET /v1/inbox/unread", nil).Number("count") > 0 })
		assert.Empty(t, h.All("GET /v1/audit?action=notification.send"))
	})
}

func TestViewersSeeNoWholePhoneNumber(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		viewer, operator := h.Operator("viewer"), h.Operator("operator")
		sms := testbed.Provide(h.Actor, "sms", aliyunsim.Start())
		const number = "13912345678"
		h.OK("PUT /v1/recipients/1", `{"name": "call tel`+number+`", "phone": "`+number+`", "addresses": [{"provider": "corp", "value": "86`+number+`"}],
			"attributes": {"second": 13912345678, "Home phone": "(010) 1234-5678", "note": "139 1234 5678或+1 202-1234-5678",
			"after digits": "PO-1086 13912345678, room 150 13912345678, ?q=call%2013912345678, +1 (415) 1234-5678", "order": 1391234567800000001}}`)
		id := h.sms(object{"phones": []string{number}}, "t", sims{"sms": sms}, "title", "请回电139-1234-5678")
		h.Await(id, "succeeded")
		h.OK("PUT /v1/templates/t", object{"title": "{{ recipient.phone }}"})
		h.OK("POST /v1/suppressions", object{"items": []object{{"channel": "sms", "address": number}}})
		h.OK("PUT /v1/schedules/s", schedule("0 9 * * *", "notification", object{
			"to": object{"phones": []string{"139.1234.5678"}}, "channels": channels("sms"), "options": sms.Options("sms", "t"),
		}))
		h.OK("POST /v1/replays", object{"filter": object{"address": number}, "reason": "asked for by " + number})

		whole := regexp.MustCompile(`1234\D?5678\b`)
		for route, body := range map[string]any{
			"GET /v1/recipients/1": nil, "GET /v1/recipients?q=" + number: nil, "GET /v1/trace?address=" + number: nil, "GET /v1/notifications/" + id: nil,
			"GET /v1/suppressions": nil, "GET /v1/schedules/s?application=admin": nil, "GET /v1/replays": nil, "GET /v1/audit": nil,
			"POST /v1/templates/t/preview": object{"recipient": object{"phone": number}},
		} {
			assert.Regexp(t, whole, string(operator.Do(route, body).Body), route)
			answer := viewer.Do(route, body)
			assert.Equal(t, 200, answer.Status, route)
			assert.NotRegexp(t, whole, string(answer.Body), route)
		}
		profile := viewer.Do("GET /v1/recipients/1", nil).Body
		assert.Equal(t, "+86139****5678", testbed.Parse(profile).Text("phone"))
		assert.Contains(t, string(profile), `"order":1391234567800000001`)
		assert.Equal(t, id, viewer.OK("GET /v1/trace?address=%2B86"+number, nil).Text("targets.0.notification"))

		h.OK("PUT /v1/recipients/"+number, object{})
		h.OK("PUT /v1/recipients/2", object{})
		assert.Equal(t, []string{"1", "139****5678", "2"}, viewer.All("GET /v1/recipients?limit=1").Texts("id"))
		plain := operator.OK("GET /v1/recipients?limit=2", nil).Text("next_cursor")
		assert.NotContains(t, viewer.OK("GET /v1/recipients?limit=2", nil).Text("next_cursor"), plain)
		viewer.Refused(422, "invalid_value", "GET /v1/recipients?cursor="+plain, nil)
	})
}
