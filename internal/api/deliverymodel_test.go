package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// Random sends, faults, cancels, replays and lost leases, in parallel. Whatever
// happens, no SMS goes twice, each result is true, and counts equal targets.
func TestResultsStayTrueUnderRandomTrouble(t *testing.T) {
	const people, workers, steps = 130, 3, 25
	eachHub(t, func(t *testing.T, h *hub) {
		retry := []string{"1ms", "1ms"}
		ali := testbed.Provide(h.Actor, "ali", aliyunsim.Start(), "group", "sms", "priority", 2, "retry", retry)
		tencent := testbed.Provide(h.Actor, "tencent", tencentsmssim.Start(), "group", "sms", "retry", retry)
		hook := testbed.Provide(h.Actor, "hook", webhooksim.Start(), "retry", retry)
		var calls atomic.Int64
		hook.SetHook(func(simulator.Message) (int, http.Header) { return map[int64]int{0: 500, 5: 400}[calls.Add(1)%11], nil })
		items := make([]object, people)
		for i := range items {
			items[i] = object{"id": fmt.Sprint("u", i), "phone": phone(i)}
		}
		h.OK("POST /v1/recipients/batch", object{"items": items})

		var sent sync.Map // from a notification's id to its text
		var group sync.WaitGroup
		for worker := range uint64(workers) {
			group.Go(func() {
				random, node := rand.New(rand.NewPCG(3, worker)), []testbed.Actor{h.Actor, h.other}[worker%2]
				call := func(route string, body any) (answer struct{ ID string }) {
					assert.NoError(t, node.Call(route, body, &answer))
					return answer
				}
				var id, replay string
				for step := range steps {
					switch action := random.IntN(10); {
					case action < 4 || id == "":
						text := fmt.Sprint(worker, "x", step)
						request := object{
							"to": object{"recipients": testbed.IDs("u", []int{1, 7, people}[random.IntN(3)])}, "channels": []string{"sms", "webhook"},
							"title": text, "options": testbed.Options(text, sims{"ali": ali, "tencent": tencent}), "expires_at": h.in(999 * time.Hour),
						}
						id = call("POST /v1/notifications", request).ID
						sent.Store(id, text)
					case action == 4:
						call("POST /v1/notifications/"+id+"/cancel", nil)
					case action == 5:
						replay = call("POST /v1/replays", object{"filter": object{"open": true}, "reason": "r"}).ID
					case action == 6 && replay != "":
						call("POST /v1/replays/"+replay+"/stop", nil)
					case action == 7:
						h.clock.Add(time.Minute) // every lease ends
					default:
						tencent.Set([]simulator.Fault{simulator.Healthy, simulator.Garbage, simulator.NoBalance, simulator.Throttle}[random.IntN(4)])
						ali.FailNext(random.IntN(4), []string{"isp.SYSTEM_ERROR", "isv.SMS_TEMPLATE_ILLEGAL"}[random.IntN(2)])
					}
				}
			})
		}
		group.Wait()
		tencent.Set(simulator.Healthy)
		db := h.store.SQL(t)
		testbed.Until(t, "all is settled", func() bool {
			h.clock.Add(time.Second)
			return testbed.Number(t, db, "SELECT COUNT(*) FROM notification_task WHERE n_pending <> 0 AND application_id > 0") == 0
		})
		// Nothing changes once the providers have been asked for the last time.
		testbed.Until(t, "nothing is left", func() bool {
			h.clock.Add(6 * time.Hour)
			return testbed.Number(t, db, "SELECT COUNT(*) FROM notification_delivery") == 0
		})

		got := map[string]int{}
		for _, m := range append(ali.Messages(), tencent.Messages()...) {
			got[m.Text+" "+m.Address]++
			require.Equal(t, 1, got[m.Text+" "+m.Address], "a repeated SMS")
		}
		for _, m := range hook.Messages() {
			got[m.Text+" "+testbed.Parse([]byte(m.Raw)).Text("recipient")]++
		}
		for id, text := range sent.Range {
			counts := object{"pending": 0.0, "processing": 0.0, "succeeded": 0.0, "failed": 0.0, "skipped": 0.0, "unknown": 0.0, "canceled": 0.0}
			for _, target := range h.Targets(fmt.Sprint("notification=", id)) {
				if target.At("superseded_by") != nil {
					continue
				}
				status, where := target.Text("status"), target.Text("recipient")
				counts[status] = counts[status].(float64) + 1
				if target.Text("channel") == "sms" {
					var i int
					_, err := fmt.Sscanf(where, "u%d", &i)
					require.NoError(t, err)
					where = phone(i)
				}
				if arrived := got[fmt.Sprint(text, " ", where)] > 0; status == "succeeded" || (target.Text("channel") == "sms" && status != "unknown") {
					assert.Equal(t, status == "succeeded", arrived, "%s to %s is %s", text, where, status)
				}
			}
			assert.Equal(t, counts, h.OK(fmt.Sprint("GET /v1/notifications/", id), nil).At("counts"))
		}
	}, briefLease)
}
