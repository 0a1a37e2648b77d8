package aliyunsms

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	pageSize = 50
	// maxPages is far more than one number gets in a day.
	maxPages = 40
	// slack is how far from Delivery.Since Aliyun may have dated a message: the
	// clocks may differ by 15 minutes, and a call takes time.
	slack = 30 * time.Minute
)

// The values of SendStatus.
const (
	waiting = iota + 1
	failed
	delivered
)

// detail is a row of QuerySendDetails.
type detail struct {
	OutID                input.ID `json:"OutId"`
	SendStatus           int
	ErrCode, ReceiveDate string
}

func (s *sender) details(ctx context.Context, number, day string, page int) ([]detail, channel.Verdict) {
	a, v := s.call(ctx, "QuerySendDetails", url.Values{
		"PhoneNumber": {dialled(number)}, "SendDate": {day}, "PageSize": {strconv.Itoa(pageSize)}, "CurrentPage": {strconv.Itoa(page)},
	})
	return a.Details.Rows, v
}

func day(t time.Time) string { return t.In(channel.ChinaTime).Format("20060102") }

// Query looks for the delivery's id among all that its number was sent that day.
func (s *sender) Query(ctx context.Context, d channel.Delivery) (channel.Report, bool) {
	for _, date := range slices.Compact([]string{day(d.Since.Add(-slack)), day(d.Since.Add(slack))}) {
		for page := 1; page <= maxPages; page++ {
			rows, v := s.details(ctx, d.Address, date, page)
			if v.Class != channel.Accepted {
				break
			}
			for _, row := range rows {
				if report, sure := row.report(); sure && string(row.OutID) == d.ID.String() {
					report.ID = d.ID
					return report, true
				}
			}
			if len(rows) < pageSize {
				break
			}
		}
	}
	return channel.Report{}, false
}

func (row detail) report() (report channel.Report, sure bool) {
	switch row.SendStatus {
	case waiting:
		return channel.Report{Fate: channel.Taken}, true
	case delivered:
		return sms.Delivered(row.ReceiveDate), true
	case failed:
		// A refusal by Aliyun itself may be that of an earlier attempt, which had the same id.
		return sms.Undelivered(row.ErrCode, ""), !strings.HasPrefix(row.ErrCode, "isv.") && !strings.HasPrefix(row.ErrCode, "isp.")
	default:
		return channel.Report{}, false
	}
}

// Probe asks what some number was sent today. A refusal of the question alone
// will do, or else a key that may only send would stay paused for ever.
func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	_, v := s.details(ctx, "+8613800000000", day(time.Now()), 1)
	refused := v.RequestID != "" && (v.Class == channel.Rejected || v.Class == channel.Unfit)
	if v.Class == channel.Accepted || refused || v.Code == codeNoPermission {
		return nil
	}
	return new(v.Unsent())
}

// Receive reads SmsReport. It passes over the receipts of whatever else uses the account.
func (s *sender) Receive(c channel.Callback) (reports []channel.Report, _ channel.Reply, _ error) {
	var rows []struct {
		OutID      input.ID `json:"out_id"`
		BizID      input.ID `json:"biz_id"`
		Success    *bool    `json:"success"`
		ReportTime string   `json:"report_time"`
		ErrCode    input.ID `json:"err_code"`
		ErrMsg     string   `json:"err_msg"`
	}
	if err := s.settings.Read(c, &rows); err != nil {
		return nil, channel.Reply{}, err
	}
	for _, row := range rows {
		id, ours := store.ParseID(string(row.OutID))
		if !ours || id.String() != string(row.OutID) || row.Success == nil {
			continue
		}
		report := sms.Undelivered(string(row.ErrCode), row.ErrMsg)
		if *row.Success {
			report = sms.Delivered(row.ReportTime)
		}
		report.ID, report.Reference = id, string(row.BizID)
		reports = append(reports, report)
	}
	return reports, channel.Reply{ContentType: "application/json", Body: `{"code":0,"msg":"ok"}`}, nil
}
