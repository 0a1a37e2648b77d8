package demo

import (
	"fmt"
	"time"
)

// planInboxes fills the two inboxes that the demo opens.
func (w *world) planInboxes() {
	shared, main, member := stations(storyStation), recipients(storyMain), recipients(storyMember)
	for _, item := range []struct {
		at           time.Time
		application  string
		readBy       string
		notification object
	}{
		{w.on(-6, 9, 20), orders, storyMain, object{
			"to": shared, "topic": "order", "source": "运营中心", "format": "markdown", "pinned_until": w.present.Add(30 * day),
			"title": "门店服务规范（新版）",
			"body":  "新版规范自下周一起执行：\n\n1. 接车时**环车拍照**并请客户确认\n2. 增项须先报价，再施工\n3. 交车前完成质检清单\n\n详见[服务手册](https://erp.example.com/handbook)。",
		}},
		{w.on(-5, 14, 5), billing, storyMain, object{
			"to": main, "topic": "billing", "source": "财务中心", "format": "markdown", "url": "https://erp.example.com/statements", "business_key": "BILL-88",
			"title": "上月对账单已生成",
			"body":  "| 项目 | 金额（元） |\n|---|--:|\n| 配件采购 | 86,420.00 |\n| 退货 | -1,260.00 |\n| **应付合计** | **85,160.00** |",
		}},
		{w.on(-4, 10, 40), inventory, storyMember, object{
			"to": shared, "topic": "stock", "source": "中心仓", "title": "调拨单 TR-2051 已签收", "body": "防冻液 × 24 已入库。",
		}},
		{w.on(-3, 17, 30), orders, storyMember, object{
			"to": member, "topic": "order", "from": "店长", "title": "下周排班已更新", "body": "周三改为早班，8:00 到店。",
		}},
		{w.on(-2, 11, 45), marketing, "", object{
			"to": shared, "topic": "promo", "source": "市场部", "format": "markdown", "url": "https://erp.example.com/campaigns/member-day",
			"title": "会员日活动物料已寄出", "body": "包含海报 4 张、台卡 10 个。活动期间**机油买三送一**，请提前备货。",
		}},
		{w.on(-1, 8, 50), orders, storyMain, object{
			"to": main, "topic": "security", "source": "账号中心", "title": "您的账号在新设备上登录", "body": "杭州，Windows 上的 Chrome。如非本人操作，请立即修改密码。",
		}},
		{w.on(-1, 13, 15), inventory, "", object{
			"to": shared, "topic": "stock", "source": "Central warehouse", "format": "markdown", "url": "https://erp.example.com/catalog",
			"title": "Imported parts: new lead times", "body": "Brake discs and sensors from Europe now take **10 days**, down from 14.",
		}},
		{w.ago(6*time.Hour + 10*time.Minute), orders, "", object{
			"to": member, "topic": "order", "source": "预约中心", "url": "https://erp.example.com/bookings", "business_key": "BK-1893",
			"title": "新预约：客户 2011 明天 10:00 常规保养", "body": "客户备注：需要代步车。",
		}},
		{w.ago(2*time.Hour + 40*time.Minute), billing, "", object{
			"to": shared, "topic": "billing", "source": "财务中心", "level": "important", "url": "https://erp.example.com/statements", "business_key": "BILL-88",
			"title": "对账单将于 3 天后到期", "body": "应付 85,160.00 元，逾期将暂停赊购。",
		}},
		{w.ago(52 * time.Minute), inventory, "", object{
			"to": shared, "topic": "security", "source": "质量部", "level": "popup", "format": "markdown",
			"title": "请立即停用批次 B2407 的制动液", "body": "该批次**含水量超标**。请下架封存，中心仓将在 48 小时内换货。",
		}},
		{w.ago(21 * time.Minute), orders, "", object{
			"to": member, "topic": "order", "source": "车间", "business_key": "WO-1907", "title": "工单 WO-1907 已完工", "body": "请通知客户取车。",
		}},
	} {
		w.at(item.at, func() { w.apps[item.application].send(item.notification) })
		if item.readBy != "" {
			w.at(item.at.Add(9*time.Minute), func() { w.readNewest(item.readBy) })
		}
	}
	w.planEscalation(w.on(-2, 9, 25))
	w.planDigest(w.on(-1, 10, 5))
	w.planRecall(w.on(-1, 15, 40))
}

// planEscalation has an item go unread until it is pushed, which spares the mail.
func (w *world) planEscalation(at time.Time) {
	w.at(at, func() {
		w.apps[orders].send(object{
			"to": stations(storyStation), "channels": []string{"inbox", "jpush", "email"}, "routing": object{"mode": "escalate", "wait": []string{"10m", "20m"}},
			"topic": "order", "source": "采购中心", "business_key": "PO-5", "url": "https://erp.example.com/orders/PO-5",
			"title": "采购单 PO-5 等待审批", "body": "轮胎 215/55R17 × 16，合计 7,680.00 元。",
		})
	})
	w.at(at.Add(13*time.Minute), func() { w.readNewest(storyMain) })
}

func (w *world) planDigest(at time.Time) {
	for i, service := range services[:3] {
		w.at(at.Add(time.Duration(i)*4*time.Minute), func() {
			w.apps[orders].send(object{
				"to": recipients(storyMain), "topic": "order", "business_key": fmt.Sprintf("BK-%d", 1861+i),
				"title": "新预约：" + service, "digest": object{"key": "new-bookings", "window": "15m"},
			})
		})
	}
}

func (w *world) planRecall(at time.Time) {
	var id string
	w.at(at, func() {
		id = w.apps[marketing].send(object{
			"to": stations(busyStations...), "channels": []string{"inbox", "wechat"}, "options": object{"wechat": object{"provider": "wecom"}},
			"topic": "promo", "business_key": "PRICE-12", "title": "轮胎全场 1 折", "body": "即日起执行。",
		})
	})
	w.at(at.Add(2*time.Minute), func() { w.readNewest(busyStations[0].main()) })
	w.at(at.Add(4*time.Minute), func() { w.apps[marketing].do("POST /v1/notifications/"+id+"/recall", nil) })
}
