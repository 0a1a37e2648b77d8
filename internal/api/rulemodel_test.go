package api_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// Random sends with every kind of routing and digest, among changing rules, faults,
// withdrawals and replays, in parallel. In the end nothing waits, counts equal targets,
// and each person has got a text as often as their targets say, and once at most.
func TestRulesLoseAndRepeatNothingUnderRandomUse(t *testing.T) {
	const people, workers, steps = 110, 3, 40
	eachHub(t, func(t *testing.T, h *hub) {
		push := testbed.Provide(h.Actor, "push", jpushsim.Start(), "retry", once)
		mail := testbed.Provide(h.Actor, "mail", smtpsim.Start(), "retry", once)
		items := make([]object, people)
		for i := range items {
			items[i] = object{"id": fmt.Sprint("u", i), "name": "n", "station": i / 3, "role": []string{"main", "member", "customer"}[i%3]}
			if i < 8 && i%4 != 1 {
				items[i]["email"] = mail.Address(i)
			}
			if i%5 == 0 {
				items[i]["addresses"] = []object{{"provider": "push", "value": push.Stranger()}}
			}
		}
		h.OK("POST /v1/recipients/batch", object{"items": items})
		h.OK("PUT /v1/templates/k", object{"title": "{{ text }} {{ recipient.id }}"})
		h.OK("PUT /v1/rules", testbed.Extend(quietHours("20:00", "08:00"), []any{"repeat_window", "1m", "caps", []object{{"channel": "jpush", "limit": 4, "per": "1h"}}}))
		h.jumpTo("11:00:00") // an hour before they begin in Shanghai

		type sent struct{ text, mode string }
		var all sync.Map
		var group sync.WaitGroup
		for worker := range uint64(workers) {
			group.Go(func() {
				random, node := rand.New(rand.NewPCG(4, worker)), []testbed.Actor{h.Actor, h.other}[worker%2]
				call := func(route string, body any) (answer struct{ ID string }) {
					assert.NoError(t, node.Call(route, body, &answer))
					return answer
				}
				var id, text string
				for step := range steps {
					switch action := random.IntN(14); {
					case action < 7 || id == "":
						text = fmt.Sprintf("<%d.%d>", worker, step)
						order := channels("inbox", "jpush", "email")
						random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
						to := []object{recipients("u0"), recipients(testbed.IDs("u", 7)...), {"recipients": []string{"u0", "u4"}, "stations": []int{0, 1, 99}}, recipients(testbed.IDs("u", people)...)}
						request := object{"to": to[random.IntN(len(to))], "channels": order, "business_key": text, "send_at": h.in(time.Duration(random.IntN(2)) * time.Minute)}
						mode := []string{"all", "first", "escalate", "digest"}[random.IntN(4)]
						testbed.Extend(request, [][]any{{"title", text}, {"template", "k", "data", object{"text": text}}}[random.IntN(2)])
						testbed.Extend(request, map[string][]any{
							"first": {"routing", firstThatWorks}, "escalate": {"routing", escalate("5m")}, "digest": {"digest", digestOf("k")},
						}[mode])
						id = call("POST /v1/notifications", request).ID
						all.Store(id, sent{text, mode})
					case action == 7:
						call("POST /v1/notifications/"+id+"/cancel", nil)
					case action == 8:
						call("POST /v1/notifications/resolve", object{"business_key": text})
					case action == 9:
						call("POST /v1/replays", object{"filter": object{"open": true}, "reason": "r"})
					case action == 10:
						call(fmt.Sprintf("PUT /v1/recipients/u%d/preferences", random.IntN(7)), object{"muted": []object{{"channel": channels("inbox", "jpush")[random.IntN(2)]}}})
					case action == 11:
						mail.FailNext(2, smtpsim.Recipient, 550, "5.1.1 no such user")
					default:
						h.clock.Add(7 * time.Minute)
					}
				}
			})
		}
		group.Wait()
		db := h.store.SQL(t)
		testbed.Until(t, "all is settled", func() bool {
			if testbed.Number(t, db, "SELECT COUNT(*) FROM notification_delivery WHERE lane = 3 OR due_at <= "+fmt.Sprint(h.clock.Now().UnixMilli())) == 0 {
				h.clock.Add(30 * time.Minute)
			}
			return testbed.Number(t, db, "SELECT (SELECT COUNT(*) FROM notification_task WHERE n_pending <> 0) + (SELECT COUNT(*) FROM job)") == 0
		})
		assert.Zero(t, testbed.Number(t, db, "SELECT (SELECT COUNT(*) FROM notification_queue) + (SELECT COUNT(*) FROM notification_target WHERE status = 'pending')"))
		for _, state := range []string{"succeeded", "failed", "skipped", "unknown", "canceled"} {
			assert.Zero(t, testbed.Number(t, db, "SELECT COUNT(*) FROM notification_task k WHERE n_"+state+
				" <> (SELECT COUNT(*) FROM notification_target t WHERE t.task_id = k.id AND superseded_by IS NULL AND status = '"+state+"')"), state)
		}

		got, marks := map[string]int{}, regexp.MustCompile(`<\d+\.\d+>`)
		arrived := func(c, who, text string) {
			for _, mark := range slices.Compact(slices.Sorted(slices.Values(marks.FindAllString(text, -1)))) {
				got[mark+" "+c+" "+who]++
			}
		}
		for _, m := range push.Messages() {
			arrived("jpush", m.Address, m.Text)
		}
		for _, m := range mail.Messages() {
			arrived("email", "u"+strings.TrimSuffix(strings.TrimPrefix(m.Address, "user"), "@shop.example"), m.Text)
		}
		for _, who := range testbed.IDs("u", people) {
			for _, item := range h.user(who).All("GET /v1/inbox?limit=200") {
				if item.Text("station") == "" {
					arrived("inbox", who, item.Text("title")+item.Text("body"))
				}
			}
		}
		claimed := map[string]int{}
		for id, value := range all.Range {
			s, reached := value.(sent), map[string]int{}
			for _, target := range h.Targets(fmt.Sprint("status=succeeded&notification=", id)) {
				if who := target.Text("recipient"); who != "" {
					claimed[s.text+" "+target.Text("channel")+" "+who] = 1
					if reached[who+" "+target.Text("station")]++; s.mode == "first" {
						assert.Equal(t, 1, reached[who+" "+target.Text("station")], "%s reached %s on two channels", s.text, who)
					}
				}
			}
		}
		assert.Equal(t, claimed, got)
		assert.Greater(t, len(got), 500, "too little was sent to show anything")
	})
}
