package tencentsmssim

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/script"
)

// report is a carrier's word on one message.
type report struct {
	serial, status, code, text string
	at                         time.Time
}

// HideContext empties SessionContext in pulled rows, as it is until Tencent's support enables it.
func (s *Simulator) HideContext(hide bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hideContext = hide
}

func (s *Simulator) pull(q request) answer {
	switch code := s.NextQuery(); {
	case code != "":
		return refusal(code, "as scripted")
	case q.Offset != 0, q.Limit < 1, q.Limit > 100:
		return refusal("InvalidParameterValue.LimitVerifyFail", "Offset must be 0, and Limit at most 100")
	case q.BeginTime > q.EndTime, time.Since(time.Unix(q.BeginTime, 0)) > 7*24*time.Hour:
		return refusal("InvalidParameterValue.BeginTimeVerifyFail", "BeginTime is out of range")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	rows := []answer{}
	for _, r := range s.reports[q.PhoneNumber] {
		if at := r.at.Unix(); at >= q.BeginTime && at <= q.EndTime && int64(len(rows)) < q.Limit {
			row := answer{"SerialNo": r.serial, "PhoneNumber": q.PhoneNumber, "UserReceiveTime": at, "ReportStatus": r.status, "Description": r.code, "SessionContext": ""}
			if !s.hideContext {
				row["SessionContext"] = s.contexts[r.serial]
			}
			rows = append(rows, row)
		}
	}
	return answer{"PullSmsSendStatusSet": rows}
}

// Report gives one of Messages the carrier's result. Until then no pull shows it.
func (s *Simulator) Report(m simulator.Message, delivered bool) { s.report(m, delivered) }

func (s *Simulator) report(m simulator.Message, delivered bool) report {
	r := report{m.ID, "FAIL", CarrierCode, "用户停机", s.Now()}
	if delivered {
		r.status, r.code, r.text = "SUCCESS", "DELIVRD", "用户短信送达成功"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reports[m.Address] = append(slices.DeleteFunc(s.reports[m.Address], func(old report) bool { return old.serial == m.ID }), r)
	return r
}

// PostReceipt does what Report does and posts the receipt to url, which should end
// in ?token= and ReceiptToken. It fails unless the answer is the one that Tencent asks for.
func (s *Simulator) PostReceipt(ctx context.Context, url string, m simulator.Message, delivered bool) error {
	number, err := phonenumbers.Parse(m.Address, "")
	if err != nil {
		return err
	}
	r := s.report(m, delivered)
	return script.PostReceipt(ctx, url, map[string]any{
		"user_receive_time": r.at.In(script.China).Format(time.DateTime), "sid": r.serial,
		"nationcode": strconv.Itoa(int(number.GetCountryCode())), "mobile": phonenumbers.GetNationalSignificantNumber(number),
		"report_status": r.status, "errmsg": r.code, "description": r.text,
	}, "result")
}
