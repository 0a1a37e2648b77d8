package api_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

func TestProviderTypesDescribeTheirSettings(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		answer := h.OK("GET /v1/provider-types", nil)
		var types []string
		for i := 0; answer.At(fmt.Sprint("items.", i)) != nil; i++ {
			types = append(types, answer.Text(fmt.Sprintf("items.%d.name", i)))
		}
		assert.Len(t, types, 11)
		at := func(name, path string) any {
			return answer.At(fmt.Sprintf("items.%d.%s", slices.Index(types, name), path))
		}
		assert.Equal(t, []any{"sms", "phone", nil}, []any{at("aliyun-sms", "channel"), at("aliyun-sms", "addressing"), at("http", "channel")})
		assert.Equal(t, []any{
			object{"name": "base_url", "kind": "url", "required": false, "destination": true},
			object{"name": "proxy_url", "kind": "url", "required": false, "destination": true},
			object{"name": "key", "kind": "secret", "required": true, "destination": false},
		}, at("wecom-robot", "settings"))
		assert.Contains(t, at("smtp", "settings"), object{
			"name": "tls", "kind": "text", "required": false, "destination": true, "choices": []any{"starttls", "implicit", "none"},
		})
	})
}

// edited is a provider's settings as it shows them, with a change, and all that is hidden kept.
func (h *hub) edited(name string, change object) object {
	view := h.other.OK("GET /v1/providers/"+name, nil)
	settings, _ := view.At("settings").(object)
	maps.Copy(settings, change)
	return object{"type": view.At("type"), "settings": settings, "keep": view.At("hidden")}
}

func TestProviderEditKeepsSecretsUnlessTheyWouldGoElsewhere(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		hook, mail := testbed.Provide(h.Actor, "hook", webhooksim.Start()), testbed.Provide(h.Actor, "mail", smtpsim.Start())
		h.OK("PUT /v1/providers/gate", object{"type": "http", "settings": object{
			"channel": "mq", "url": hook.URL + "/gate?key=hush-query", "success": object{"statuses": []int{200}}, "body": object{"k": "{{secrets.k}}"},
			"headers": object{"Authorization": "hush-header", "X-App": "hush-app"}, "secrets": object{"k": "hush-body"},
		}})
		hidden := []any{"url", "headers.Authorization", "headers.X-App", "secrets.k"}
		for name, change := range map[string]object{"hook": nil, "mail": {"from": smtpsim.Username}, "gate": {"message_path": "msg"}} {
			assert.NotContains(t, fmt.Sprint(h.OK("PUT /v1/providers/"+name, h.edited(name, change))), "hush")
		}
		assert.Equal(t, true, h.other.OK("POST /v1/providers/hook/test", nil).At("accepted"))
		assert.Equal(t, true, h.other.OK("POST /v1/providers/mail/test", object{"address": mail.Address(1)}).At("accepted"))
		assert.Equal(t, hidden, h.OK("GET /v1/providers/gate", nil).At("hidden"))

		refused := func(field, code, name string, request object) {
			t.Helper()
			problem := testbed.Parse(h.Do("PUT /v1/providers/"+name, request).Body)
			assert.Equal(t, []string{field, code}, []string{problem.Text("field"), problem.Text("code")})
		}
		for name, changes := range map[string]object{
			"hook": {"base_url": hook.URL, "proxy_url": hook.URL},
			"mail": {"host": "127.0.0.2", "port": 1, "tls": "implicit", "ca": "other"},
			"gate": {"method": "PUT", "body": object{"text": "{{secrets.k}}"}, "form": object{"a": "b"}, "headers": object{"X-Copy": "{{secrets.k}}"}},
		} {
			for setting, value := range changes {
				refused("settings."+setting, "destination_changed", name, h.edited(name, object{setting: value}))
			}
		}
		with := func(request object, more ...any) object { return testbed.Extend(request, more) }
		refused("settings.url", "destination_changed", "hook", with(h.edited("hook", object{"url": hook.URL + "/hook?to=other"}), "keep", []string{"secret"}))
		refused("type", "destination_changed", "hook", with(h.edited("hook", nil), "type", "wecom-app"))
		refused("keep[0]", "invalid_value", "gate", h.edited("gate", object{"url": hook.URL + "/other"}))
		refused("keep[0]", "invalid_value", "mail", with(h.edited("mail", nil), "keep", []string{"from"}))
		refused("settings.secret", "required", "hook", with(h.edited("hook", nil), "keep", []string{}))
		refused("", "not_found", "absent", h.edited("hook", nil))

		// One secret is replaced, and the others stay.
		rotated := with(h.edited("gate", object{"headers": object{"Authorization": "hush-new"}}), "keep", []string{"url", "headers.X-App", "secrets.k"})
		assert.Equal(t, hidden, h.OK("PUT /v1/providers/gate", rotated).At("hidden"))
		assert.NotContains(t, string(h.Do("GET /v1/audit", nil).Body), "hush")
	})
}

func TestProviderIsCreatedOnlyOnce(t *testing.T) {
	eachHub(t, func(t *testing.T, h *hub) {
		request := testbed.Definition(testbed.Provide(h.Actor, "first", webhooksim.Start()), "only_new", true)
		h.Refused(409, "name_taken", "PUT /v1/providers/first", request)
		h.OK("DELETE /v1/providers/first", nil)
		h.OK("PUT /v1/providers/first", request)

		statuses := make([]int, 4)
		var racers sync.WaitGroup
		for i := range statuses {
			racers.Go(func() {
				statuses[i] = []testbed.Actor{h.Actor, h.other}[i%2].Do("PUT /v1/providers/second", request).Status
			})
		}
		racers.Wait()
		assert.ElementsMatch(t, []int{200, 409, 409, 409}, statuses)
	})
}
