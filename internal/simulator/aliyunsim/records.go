package aliyunsim

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator"
	"github.com/notifyhub/notifyhub/internal/simulator/script"
)

const (
	codeLimit     = "isv.BUSINESS_LIMIT_CONTROL"
	codeDelivered = "DELIVERED"
	dayLayout     = "20060102"
)

type numberDay struct{ number, day string }

// record is one send to one number. It has no code until the carrier has reported.
type record struct {
	number, outID, bizID, code string
	sent, reported             time.Time
}

// record lists a send, also one that is past its number's limit, and reports whether it is within it.
func (s *Simulator) record(m simulator.Message, r *record) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.sent = cmp.Or(s.date, s.Now()).In(script.China)
	key := numberDay{r.number, r.sent.Format(dayLayout)}
	s.days[key] = append(s.days[key], r)
	if s.perNumber > 0 && len(s.days[key]) > s.perNumber {
		r.code, r.reported = codeLimit, r.sent
		return false
	}
	s.records[m] = r
	return true
}

func (s *Simulator) query(query url.Values) answer {
	number := query.Get("PhoneNumber")
	size, _ := strconv.Atoi(query.Get("PageSize"))
	page, _ := strconv.Atoi(query.Get("CurrentPage"))
	day, err := time.ParseInLocation(dayLayout, query.Get("SendDate"), script.China)
	switch code := s.NextQuery(); {
	case code != "":
		return refusal(code, "as scripted")
	case err != nil, time.Since(day) > 31*24*time.Hour, size < 1, size > 50, page < 1:
		return refusal("isv.INVALID_PARAMETERS", "参数异常")
	case bare(normal(number)) != number:
		return refusal("isv.MOBILE_NUMBER_ILLEGAL", "非法手机号")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all, rows := s.days[numberDay{normal(number), query.Get("SendDate")}], []answer{}
	for _, r := range all[min((page-1)*size, len(all)):min(page*size, len(all))] {
		row := answer{"PhoneNum": number, "OutId": r.outID, "SendDate": r.sent.Format(time.DateTime), "SendStatus": 1}
		if r.code != "" {
			row["SendStatus"], row["ErrCode"], row["ReceiveDate"] = 2, r.code, r.reported.Format(time.DateTime)
		}
		if r.code == codeDelivered {
			row["SendStatus"] = 3
		}
		rows = append(rows, row)
	}
	return answer{"Code": "OK", "Message": "OK", "TotalCount": len(all), "SmsSendDetailDTOs": answer{"SmsSendDetailDTO": rows}}
}

func bare(number string) string { return strings.TrimPrefix(strings.TrimPrefix(number, "+86"), "+") }

// Report gives one of Messages the carrier's result, which queries then show.
// Until then they show it as awaiting its receipt.
func (s *Simulator) Report(m simulator.Message, delivered bool) { s.report(m, delivered) }

// report returns the receipt, or nil for a message that was not taken.
func (s *Simulator) report(m simulator.Message, delivered bool) map[string]any {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, text := s.records[m], "用户停机"
	if r == nil {
		return nil
	}
	r.code, r.reported = CarrierCode, s.Now().In(script.China)
	if delivered {
		r.code, text = codeDelivered, "用户接收成功"
	}
	return map[string]any{
		"phone_number": bare(r.number), "send_time": r.sent.Format(time.DateTime), "report_time": r.reported.Format(time.DateTime),
		"success": delivered, "err_code": r.code, "err_msg": text, "sms_size": "1", "biz_id": r.bizID, "out_id": r.outID,
	}
}

// PostReceipt does what Report does and posts the receipt to url, which should end
// in ?token= and ReceiptToken. It fails unless the answer is the one that Aliyun asks for.
func (s *Simulator) PostReceipt(ctx context.Context, url string, m simulator.Message, delivered bool) error {
	receipt := s.report(m, delivered)
	if receipt == nil {
		return errors.New("no such message was taken")
	}
	return script.PostReceipt(ctx, url, receipt, "code")
}
