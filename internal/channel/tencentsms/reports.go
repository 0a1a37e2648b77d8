package tencentsms

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/channel/roster"
	"github.com/notifyhub/notifyhub/internal/channel/sms"
)

const (
	// skew is how far Tencent's clock may be from ours while it takes our signatures.
	skew = 5 * time.Minute
	// reach is how far back a pull may begin.
	reach = 7*24*time.Hour - skew

	succeeded   = "SUCCESS"
	undelivered = "FAIL"
)

// pulled is a row of PullSmsSendStatusByPhoneNumber.
type pulled struct {
	PhoneNumber, SerialNo, SessionContext, ReportStatus, Description string
	UserReceiveTime                                                  int64
}

func (s *sender) pull(ctx context.Context, number string, since time.Time) ([]pulled, *channel.Verdict) {
	now := time.Now()
	a, failure := s.call(ctx, "PullSmsSendStatusByPhoneNumber", map[string]any{
		"SmsSdkAppId": s.settings.AppID, "PhoneNumber": number, "Offset": 0, "Limit": 100,
		"BeginTime": max(since.Add(-skew).Unix(), now.Add(-reach).Unix()), "EndTime": now.Unix(),
	})
	return a.Pulled, failure
}

// Query trusts only a row whose SessionContext lists the delivery. Number and time
// prove nothing: an earlier message's receipt may come late.
func (s *sender) Query(ctx context.Context, d channel.Delivery) (report channel.Report, found bool) {
	rows, _ := s.pull(ctx, d.Address, d.Since)
	for _, row := range rows {
		if row.PhoneNumber != d.Address || !roster.Lists(row.SessionContext, d.ID) {
			continue
		}
		switch row.ReportStatus {
		case succeeded:
			if report.Fate = channel.Delivered; row.UserReceiveTime > 0 {
				report.At = time.Unix(row.UserReceiveTime, 0)
			}
		case undelivered:
			report = sms.Undelivered(row.Description, "")
		default:
			report.Fate = channel.Taken
		}
		report.ID, report.Reference = d.ID, row.SerialNo
		return report, true
	}
	return report, false
}

// Probe pulls the latest receipts of some number, which uses none of them up. A
// refusal of the pull alone will do, or else a key that may only send would stay paused for ever.
func (s *sender) Probe(ctx context.Context) *channel.Verdict {
	_, v := s.pull(ctx, "+8613800000000", time.Now())
	if v == nil || v.Code == codeKeyDenied || v.Code == codeRequestDenied ||
		v.RequestID != "" && (v.Class == channel.Rejected || v.Class == channel.Unfit) {
		return nil
	}
	return new(v.Unsent())
}

// Receive reads receipts, which name a message by the SerialNo of its send.
func (s *sender) Receive(c channel.Callback) (reports []channel.Report, _ channel.Reply, _ error) {
	var rows []struct {
		SID         string `json:"sid"`
		Status      string `json:"report_status"`
		Time        string `json:"user_receive_time"`
		CarrierCode string `json:"errmsg"`
		Description string `json:"description"`
	}
	if err := s.settings.Read(c, &rows); err != nil {
		return nil, channel.Reply{}, err
	}
	for _, row := range rows {
		report := sms.Undelivered(row.CarrierCode, row.Description)
		if row.Status == succeeded {
			report = sms.Delivered(row.Time)
		}
		if report.Reference = row.SID; row.SID != "" && (row.Status == succeeded || row.Status == undelivered) {
			reports = append(reports, report)
		}
	}
	return reports, channel.Reply{ContentType: "application/json", Body: `{"result":0,"errmsg":"OK"}`}, nil
}
