package demo

import (
	"net/http"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

// planIncidents plans the trouble that is over, and the pause that is not.
func (w *world) planIncidents() {
	// Aliyun runs out of credit, and Tencent stands in.
	w.outage("aliyun", w.sims.aliyun, w.on(-4, 13, 40), 3*time.Hour, "已充值 Topped up", func() { w.sendMany(ready, 6) })

	// JPush has no stand-in, so pushes that are good for 20 minutes expire.
	w.outage("jpush", w.sims.jpush, w.on(-2, 15, 5), 35*time.Minute, "已提升推送额度 Quota raised", func() {
		w.apps[orders].send(object{
			"to": stations(busyStations[:2]...), "channels": []string{"jpush"}, "topic": "order", "business_key": "RESCUE-311",
			"title": "附近有道路救援单，20 分钟内可接单", "expires_at": w.clock.now().Add(20 * time.Minute),
		})
	})

	w.planPastReplay(w.on(-3, 10, 12))

	w.at(w.on(-6, 15, 20), func() { w.sendEach(ready, outOfService[:2]) })
	w.at(w.on(-6, 16, 5), func() {
		w.admin.do("POST /v1/failures/dismiss", object{
			"filter": object{"reason": "undelivered"}, "reason": "已电话通知客户 Told by phone", "by": "operator",
		})
	})

	// The ERP is flaky, which retries make up for.
	for _, at := range []time.Time{w.on(-6, 14, 10), w.on(-4, 9, 45), w.on(-1, 11, 25), w.ago(5 * time.Hour), w.ago(17 * time.Minute)} {
		w.at(at, func() {
			w.sims.erp.FailNext(3, http.StatusServiceUnavailable)
			w.sendMany(shipped, 4)
		})
	}

	// The plan for Tencent IM has run out, and nobody has renewed it yet.
	w.at(w.ago(47*time.Minute), func() {
		w.sims.im.Set(simulator.NoBalance)
		w.sendMany(urged, 5)
		w.judgeAlerts()
	})
	w.at(w.ago(36*time.Minute), w.judgeAlerts)
}

// outage empties a provider's account for a while. meet sends what runs into that.
func (w *world) outage(name string, sim simulator.Provider, from time.Time, lasts time.Duration, mended string, meet func()) {
	w.at(from, func() {
		sim.Set(simulator.NoBalance)
		meet()
		w.judgeAlerts()
	})
	w.at(from.Add(lasts), func() {
		sim.Set(simulator.Healthy)
		w.admin.do("POST /v1/providers/"+name+"/resume", object{"reason": mended, "by": "admin"})
		w.judgeAlerts()
	})
	// By then the failures have left the span in which their rate is taken.
	w.at(from.Add(lasts+10*time.Minute), w.judgeAlerts)
}

// planPastReplay has a bad release of the ERP refuse its events, and ops replay them.
func (w *world) planPastReplay(from time.Time) {
	const refused = 12
	w.at(from, func() {
		w.sims.erp.FailNext(refused, http.StatusUnprocessableEntity)
		w.sendMany(shipped, refused)
		w.judgeAlerts()
	})
	w.at(from.Add(14*time.Minute), func() {
		w.admin.do("POST /v1/replays", object{
			"filter": object{"channel": "webhook", "open": true}, "reason": "ERP 已回滚 The ERP was rolled back", "by": "operator",
		})
		w.judgeAlerts()
	})
}

// planOpenFailures leaves a few failures of each of several causes. JPush's outage leaves expired ones.
func (w *world) planOpenFailures() {
	// The numbers stay out of service, and the mailboxes unknown, so a replay fails again.
	w.at(w.ago(4*time.Hour+10*time.Minute), func() { w.sendEach(ready, outOfService) })
	w.at(w.on(-1, 14, 35), func() { w.sendEach(billed, badMailboxes) })

	w.at(w.ago(2*time.Hour+20*time.Minute), func() {
		w.sims.wecom.Set(simulator.Garbage)
		w.apps[inventory].send(w.notification(low, stations(busyStations[2:6]...)))
		w.settle()
		w.sims.wecom.Set(simulator.Healthy)
	})

	for _, at := range []time.Time{w.on(-3, 15, 15), w.on(-1, 9, 40)} {
		w.at(at, func() { w.apps[billing].send(w.notification(billed, stations(newStation))) })
	}
}
