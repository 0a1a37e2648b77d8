package demo

import (
	"slices"
	"time"
)

// storyTemplate is Aliyun's code for the SMS of order-arrived. Tencent has none, so it cannot stand in.
const storyTemplate = "SMS_480215"

// planStory has a new SMS go out before Aliyun has approved its template. PO-7 is among
// the last to fail. The approval has come since, so a replay succeeds.
func (w *world) planStory() {
	arrived := kind{orders, "order-arrived", "order", "PO", []string{"inbox", "sms"}, nil}
	var mains []string
	for _, s := range busyStations {
		mains = append(mains, s.main())
	}
	w.sims.aliyun.SetApproved(storyTemplate, false)
	for i, to := range [][]string{mains[:8], mains[2:], slices.Concat(mains[:4], mains[6:]), mains[1:8], mains[6:]} {
		w.at(w.ago(time.Duration(43-8*i)*time.Minute), func() { w.sendEach(arrived, to) })
	}
	w.at(w.ago(5*time.Minute), func() {
		po7 := w.notification(arrived, recipients(storyMain))
		po7["business_key"], po7["data"] = "PO-7", object{"order_no": "PO-7", "part": "前刹车片", "quantity": 12}
		po7["source"] = "采购中心"
		w.apps[orders].send(po7)
	})
	w.at(w.ago(3*time.Minute), func() {
		w.readNewest(storyMain)
		w.sims.aliyun.SetApproved(storyTemplate, true)
	})
	// Those who look can see that the template works now.
	w.at(w.ago(2*time.Minute), func() { w.sendEach(arrived, mains[:2]) })
}
