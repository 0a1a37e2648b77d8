package demo

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"
)

var (
	parts    = []string{"前刹车片", "全合成机油 5W-30", "空调滤芯", "火花塞", "蓄电池 60Ah", "雨刮片", "轮胎 215/55R17", "防冻液", "正时皮带"}
	services = []string{"常规保养", "四轮定位", "更换刹车片", "空调清洗", "年检代办", "钣金喷漆"}

	// hourly is about how many notifications each hour of the day has.
	hourly = [24]float64{2, 1, 1, 1, 1, 1, 2, 5, 11, 17, 20, 17, 10, 12, 17, 19, 17, 14, 10, 7, 5, 4, 3, 2}
)

// kind is a sort of everyday notification.
type kind struct {
	application string
	template    string
	topic       string
	prefix      string // of its business key, which also says what data it has
	channels    []string
	to          func(*world) object
}

var (
	shipped = kind{orders, "order-shipped", "order", "PO", []string{"inbox", "jpush", "webhook"}, anyStation}
	ready   = kind{orders, "car-ready", "order", "WO", []string{"inbox", "sms"}, anyCustomer}
	booked  = kind{orders, "booking-confirmed", "order", "BK", []string{"inbox", "wechat"}, anyCustomer}
	urged   = kind{inventory, "stock-low", "stock", "SKU", []string{"inbox", "im"}, anyStation}
	low     = kind{inventory, "stock-low", "stock", "SKU", []string{"inbox", "wechat"}, anyStation}
	billed  = kind{billing, "invoice-issued", "billing", "INV", []string{"inbox", "email"}, anyCustomer}

	// liveMix leaves out the provider that is paused, whose backlog would grow without end.
	liveMix    = []kind{shipped, shipped, shipped, ready, ready, ready, booked, booked, low, billed}
	historyMix = append(slices.Clone(liveMix), urged)
)

func anyStation(w *world) object { return stations(pick(w, busyStations)) }

func anyCustomer(w *world) object { return recipients(pick(w, regulars)) }

// notification makes one of a kind, under a new business key.
func (w *world) notification(k kind, to object) object {
	w.serial++
	key := fmt.Sprintf("%s-%d", k.prefix, 20000+w.serial)
	data := object{"order_no": key, "service": pick(w, services)}
	switch k.prefix {
	case "PO":
		data = object{"order_no": key, "part": pick(w, parts), "quantity": 2 + w.random.IntN(30)}
	case "SKU":
		data = object{"part": pick(w, parts), "quantity": 1 + w.random.IntN(5)}
	case "INV":
		data = object{"invoice_no": key, "amount": fmt.Sprintf("%d.00", 180+20*w.random.IntN(120))}
	}
	return object{"to": to, "channels": k.channels, "template": k.template, "topic": k.topic, "business_key": key, "data": data}
}

// sendMany sends n of a kind, each to anybody.
func (w *world) sendMany(k kind, n int) {
	var all []object
	for range n {
		all = append(all, w.notification(k, k.to(w)))
	}
	w.apps[k.application].sendAll(all)
}

// sendEach sends one of a kind to each of some recipients.
func (w *world) sendEach(k kind, to []string) {
	var all []object
	for _, id := range to {
		all = append(all, w.notification(k, recipients(id)))
	}
	w.apps[k.application].sendAll(all)
}

// planTraffic spreads the everyday notifications over the week. Each burst costs time at
// the start, so they are only as close together as the overview's charts can show.
func (w *world) planTraffic() {
	for age := week; age > day; age -= 2 * time.Hour {
		w.planBurst(w.ago(age), 2*w.rate(w.ago(age)))
	}
	for age := day; age > time.Hour; age -= time.Hour {
		w.planBurst(w.ago(age), max(1, w.rate(w.ago(age))))
	}
	// The last hour is lively whenever the demo is started.
	for age := time.Hour; age > 0; age -= time.Minute {
		w.planBurst(w.ago(age), w.random.IntN(4))
	}
}

// rate is how many notifications the hour at t has.
func (w *world) rate(t time.Time) int {
	rate := hourly[t.Hour()] * (0.7 + 0.6*w.random.Float64())
	if t.Weekday() == time.Sunday {
		rate *= 0.7
	}
	return int(rate)
}

func (w *world) planBurst(at time.Time, n int) {
	if n > 0 {
		w.at(at, func() { w.burst(n) })
	}
}

// burst sends n notifications, while somebody catches up on their inbox.
func (w *world) burst(n int) {
	batches := map[string][]object{}
	for range n {
		k := pick(w, historyMix)
		batches[k.application] = append(batches[k.application], w.notification(k, k.to(w)))
	}
	var group sync.WaitGroup
	for application, batch := range batches {
		group.Go(func() { w.apps[application].sendAll(batch) })
	}
	if n > 5 {
		w.reader(pick(w, busyStations).main()).do("POST /v1/inbox/read-all", nil)
	}
	group.Wait()
}

// planCampaigns has marketing meet the rules: mutes, the suppression list, a cap and quiet hours.
func (w *world) planCampaigns() {
	offer := func(text string, to ...string) object {
		return object{
			"to": recipients(to...), "channels": []string{"inbox", "sms"}, "template": "service-offer", "data": object{"offer": text},
			"topic": "promo", "priority": "bulk",
		}
	}
	w.at(w.on(-5, 10, 30), func() {
		w.apps[marketing].send(offer("换季保养 8 折", append(slices.Clone(regulars[:40]), unsubscribed)...))
	})
	survey := kind{marketing, "service-survey", "survey", "WO", []string{"sms"}, nil}
	w.at(w.on(-3, 16, 20), func() { w.sendEach(survey, regulars[40:50]) })
	w.at(w.on(-1, 16, 20), func() { w.sendEach(survey, regulars[46:56]) })
	w.at(w.ago(33*time.Minute), func() {
		quiet := object{"from": w.ago(2 * time.Hour).Format("15:00"), "to": w.present.Add(7 * time.Hour).Format("15:00")}
		w.reader(nightWorker).do("PUT /v1/inbox/preferences", object{"quiet_hours": quiet})
		w.apps[marketing].send(offer("免费全车检测", nightWorker, regulars[0], regulars[60]))
	})
	w.at(w.ago(9*time.Minute), func() {
		later := offer("会员日：机油买三送一", regulars[100:130]...)
		later["send_at"], later["business_key"] = w.on(2, 10, 0), "MEMBER-DAY"
		w.apps[marketing].send(later)
	})
}

const (
	sendEvery = 8 * time.Second
	// liveFor bounds the store, and what the simulators remember.
	liveFor = day
)

// live keeps light traffic and receipts coming until ctx ends. A visitor may delete
// whatever they need, so their errors end nothing.
func (w *world) live(ctx context.Context, log *slog.Logger) {
	reports, sends := time.Tick(carrierDelay), time.Tick(sendEvery)
	var due []receipt
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-reports:
			err = post(ctx, due)
			due = w.sims.receipts(w.admin.url)
		case now := <-sends:
			if now.Sub(w.present) < liveFor {
				err = w.sendLive(ctx)
			}
		}
		if err != nil {
			log.Debug("sample traffic was refused", "error", err)
		}
	}
}

func (w *world) sendLive(ctx context.Context) error {
	k := pick(w, liveMix)
	if slices.Contains(k.channels, "webhook") && w.random.IntN(3) == 0 {
		w.sims.erp.FailNext(1, http.StatusServiceUnavailable)
	}
	sender := w.apps[k.application].within(ctx)
	defer sender.fail(nil)
	sender.send(w.notification(k, k.to(w)))
	return sender.err()
}
