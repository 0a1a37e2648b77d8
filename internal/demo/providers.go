package demo

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/simulator/jpushsim"
	"github.com/notifyhub/notifyhub/internal/simulator/smtpsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentimsim"
	"github.com/notifyhub/notifyhub/internal/simulator/tencentsmssim"
	"github.com/notifyhub/notifyhub/internal/simulator/webhooksim"
	"github.com/notifyhub/notifyhub/internal/simulator/wechatofficialsim"
	"github.com/notifyhub/notifyhub/internal/simulator/wecomsim"
)

// carrierDelay is the least time from an SMS to its receipt. Receipts are dated to the
// second, so with less they would seem to come before their messages.
const carrierDelay = time.Second

type simulators struct {
	aliyun   *aliyunsim.Simulator
	tencent  *tencentsmssim.Simulator
	jpush    *jpushsim.Simulator
	im       *tencentimsim.Simulator
	wecom    *wecomsim.App
	robot    *wecomsim.Robot
	official *wechatofficialsim.Simulator
	mail     *smtpsim.Simulator
	erp      *webhooksim.Simulator
}

func startSimulators() *simulators {
	return &simulators{
		aliyun: aliyunsim.Start(), tencent: tencentsmssim.Start(), jpush: jpushsim.Start(), im: tencentimsim.Start(),
		wecom: wecomsim.StartApp(), robot: wecomsim.StartRobot(), official: wechatofficialsim.Start(),
		mail: smtpsim.Start(), erp: webhooksim.Start(),
	}
}

type simulated interface {
	simulator.Provider
	Drain() []simulator.Message
}

type provider struct {
	name     string
	sim      simulated
	group    string
	priority int
}

func (s *simulators) providers() []provider {
	return []provider{
		{name: "aliyun", sim: s.aliyun, group: "texts", priority: 1},
		{name: "tencent", sim: s.tencent, group: "texts", priority: 2},
		{name: "jpush", sim: s.jpush},
		{name: "tencent-im", sim: s.im},
		{name: "wecom", sim: s.wecom},
		{name: "ops-chat", sim: s.robot},
		{name: "official-account", sim: s.official},
		{name: "mail", sim: s.mail},
		{name: "erp", sim: s.erp},
	}
}

func (s *simulators) close() {
	for _, p := range s.providers() {
		p.sim.Close()
	}
}

func (w *world) addProviders() {
	// These count their limits, or date their receipts.
	w.sims.robot.SetClock(w.clock.now)
	w.sims.aliyun.SetClock(w.clock.now)
	w.sims.tencent.SetClock(w.clock.now)
	for _, p := range w.sims.providers() {
		w.admin.do("PUT /v1/providers/"+p.name, object{"type": p.sim.Type(), "settings": p.sim.Settings(), "group": p.group, "priority": p.priority})
	}
	w.admin.do("PUT /v1/alerts/settings", object{"routes": []object{
		{"to": recipients(onCall), "channels": []string{"wechat"}, "options": object{"wechat": object{"provider": "ops-chat"}}},
	}})
}

// A receipt is a carrier's word on one SMS, ready to be posted.
type receipt func(context.Context) error

// receipts returns one for each SMS that was taken since the last call, and has all
// simulators forget their messages.
func (s *simulators) receipts(url string) (due []receipt) {
	for _, p := range s.providers() {
		for _, m := range p.sim.Drain() {
			address := url + "/v1/receipts/" + p.name + "?token="
			inService := !slices.ContainsFunc(outOfService, func(id string) bool { return phone(id) == m.Address })
			switch p.sim {
			case s.aliyun:
				due = append(due, func(ctx context.Context) error {
					return s.aliyun.PostReceipt(ctx, address+aliyunsim.ReceiptToken, m, inService)
				})
			case s.tencent:
				due = append(due, func(ctx context.Context) error {
					return s.tencent.PostReceipt(ctx, address+tencentsmssim.ReceiptToken, m, inService)
				})
			}
		}
	}
	return due
}

func post(ctx context.Context, receipts []receipt) error {
	var group errgroup.Group
	group.SetLimit(8)
	for _, r := range receipts {
		group.Go(func() error { return r(ctx) })
	}
	return group.Wait()
}
