package wechatofficial

import (
	"encoding/xml"
	"net/http"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
)

// Receive implements channel.Receiver. It does not check a callback's age, since a
// receipt says the same however often it comes.
func (s *sender) Receive(c channel.Callback) ([]channel.Report, channel.Reply, error) {
	if s.cipher == nil {
		return nil, channel.Reply{}, fault.New(fault.Unauthenticated, "unauthenticated", "this provider takes no receipts until it has the settings token and encoding_aes_key")
	}
	if c.Method == http.MethodGet {
		if err := s.cipher.Verify(c.Query); err != nil {
			return nil, channel.Reply{}, err
		}
		return nil, reply(c.Query.Get("echostr")), nil
	}
	text, err := s.cipher.Event(c)
	if err != nil {
		return nil, channel.Reply{}, err
	}
	// All that followers write comes here too. Anything but "success" would show
	// them an error, so what cannot be read is ignored like any other event.
	var e event
	var reports []channel.Report
	if xml.Unmarshal(text, &e) == nil && e.MsgType == "event" && e.Event == "TEMPLATESENDJOBFINISH" && e.MsgID != "" {
		reports = append(reports, e.report())
	}
	return reports, reply("success"), nil
}

func reply(text string) channel.Reply {
	return channel.Reply{ContentType: "text/plain; charset=utf-8", Body: text}
}

type event struct {
	MsgType, Event, MsgID, Status string
	CreateTime                    int64
}

func (e event) report() channel.Report {
	r := channel.Report{Reference: strings.TrimSpace(e.MsgID), Fate: channel.Taken}
	// WeChat's own samples differ in their spaces.
	switch status := strings.ToLower(strings.Join(strings.Fields(e.Status), "")); {
	case status == "success":
		r.Fate = channel.Delivered
		if e.CreateTime > 0 {
			r.At = time.Unix(e.CreateTime, 0)
		}
	case status == "failed:userblock":
		r.Fate, r.Code, r.Message = channel.Undelivered, codeUserBlock, e.Status
	case strings.HasPrefix(status, "failed"):
		r.Fate, r.Code, r.Message = channel.Undelivered, codeSystemFailed, e.Status
	}
	return r
}
