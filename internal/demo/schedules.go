package demo

import (
	"time"
)

func (w *world) planSchedules() {
	w.addSchedule(inventory, "daily-stock-check", "0 9 * * *", object{
		"to": stations(busyStations...), "topic": "stock", "title": "请核对今日库存", "body": "开店后 30 分钟内完成常用件盘点。",
	})
	w.addSchedule(billing, "weekly-statement", "30 8 * * 1", object{
		"to": stations(busyStations...), "channels": []string{"inbox", "email"}, "topic": "billing",
		"title": "上周对账单已生成", "body": "请在周三前确认。", "url": "https://erp.example.com/statements",
	})
	w.addSchedule(orders, "friday-handover", "0 17 * * 5", object{
		"channels": []string{"wechat"}, "options": object{"wechat": object{"provider": "ops-chat"}},
		"title": "周末值班交接 Weekend handover", "body": "请确认未处理的失败记录已交接。",
	})
	w.apps[marketing].do("PUT /v1/schedules/monthly-offer", object{"cron": "0 10 8 * *", "paused": true, "notification": object{
		"to": recipients(regulars[:20]...), "topic": "promo", "template": "service-offer", "data": object{"offer": "每月 8 日洗车半价"},
	}})

	w.addReminder(regulars[70], "insurance", "您的车险将于明天到期", w.on(-2, 10, 0))
	w.addReminder(regulars[71], "insurance", "您的车险将于明天到期", w.on(12, 10, 0))
	w.addReminder(regulars[72], "inspection", "您的车辆明天需要年检", w.on(4, 10, 0))
}

func (w *world) addSchedule(application, name, cron string, notification object) {
	type preview struct {
		Times []time.Time `json:"times"`
	}
	owner, path := w.apps[application], "/v1/schedules/"+name
	owner.do("PUT "+path, object{"cron": cron, "notification": notification})
	for _, due := range ask[preview](owner, "POST /v1/schedules/preview", object{"cron": cron, "count": 10}).Times {
		w.planRun(owner, path, due)
	}
}

// addReminder tells a customer a day before a moment, every year.
func (w *world) addReminder(customer, what, title string, moment time.Time) {
	owner, path := w.apps[marketing], "/v1/reminders/"+what+":"+customer
	owner.do("PUT "+path, object{
		"date": moment.Format(time.DateOnly), "time": moment.Format("15:04"), "repeat": "yearly", "lead": "24h",
		"notification": object{"to": recipients(customer), "channels": []string{"inbox", "email"}, "topic": "promo", "title": title},
	})
	w.planRun(owner, path, moment.Add(-day))
}

// planRun stops the clock for a run, which would otherwise be late or missed.
func (w *world) planRun(owner client, path string, due time.Time) {
	type run struct {
		DueAt time.Time `json:"due_at"`
	}
	if due.After(w.present) {
		return
	}
	w.at(due, func() {
		owner.until(path+" has run", func() bool {
			runs := ask[list[run]](owner, "GET "+path+"/runs?limit=1", nil).Items
			return len(runs) > 0 && !runs[0].DueAt.Before(due)
		})
	})
}
