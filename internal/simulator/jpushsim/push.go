package jpushsim

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/simulator"
)

const (
	day = 86400
	// firstCID has the twelve digits that end a UUID, and firstMsgID more than a float64 holds.
	firstCID   = 100_000_000_000
	firstMsgID = 18_100_000_000_000_001
)

var (
	aliasSyntax = regexp.MustCompile(`^[\w\p{Han}@!#$&*+=.|￥]+$`)
	seed        = maphash.MakeSeed()
)

// cid is what is known of one that was issued. Only a success is remembered.
type cid struct {
	issued, msgID int64
	digest        uint64
}

// payload is what a push and an entry of a batch have in common.
type payload struct {
	Platform     jsontext.Value `json:"platform"`
	Notification jsontext.Value `json:"notification"`
	Options      struct {
		TimeToLive     int  `json:"time_to_live"`
		APNsProduction bool `json:"apns_production"`
	} `json:"options"`
}

func decode(text []byte, into any) *refusal {
	switch err := json.Unmarshal(text, into, json.RejectUnknownMembers(true)); {
	case errors.Is(err, json.ErrUnknownName):
		return refuse(1009, err.Error())
	case err != nil:
		return refuse(1003, err.Error())
	}
	return nil
}

func (s *Simulator) read(r *http.Request, into any) ([]byte, *refusal) {
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 1<<24)) + bytes.MinRead)
	if _, err := io.Copy(&body, r.Body); err != nil {
		return nil, refuse(1003, err.Error())
	}
	if no := s.admit(); no != nil {
		return nil, no
	}
	return body.Bytes(), decode(body.Bytes(), into)
}

func (s *Simulator) push(r *http.Request) (any, *refusal) {
	var request struct {
		payload
		CID      string `json:"cid"`
		Audience struct {
			Alias []string `json:"alias"`
		} `json:"audience"`
	}
	body, no := s.read(r, &request)
	if no != nil {
		return nil, no
	}
	if len(request.Audience.Alias) != 1 {
		return nil, refuse(1003, "only a push to one alias is simulated")
	}
	id, no := s.take(request.CID, request.Audience.Alias[0], request.payload, &shown{}, body)
	return map[string]string{"sendno": "0", "msg_id": id}, no
}

func (s *Simulator) batch(r *http.Request) (any, *refusal) {
	if s.free.Load() {
		_, _ = io.Copy(io.Discard, r.Body) // or the caller might be cut off while it writes
		return nil, refuse(2006, "only for VIP accounts")
	}
	var request struct {
		Entries entries `json:"pushlist"`
	}
	if _, no := s.read(r, &request); no != nil {
		return nil, no
	}
	if len(request.Entries) == 0 || len(request.Entries) > maxEntries {
		return nil, refuse(1003, "pushlist must have from 1 to 1000 entries")
	}
	type row struct {
		MsgID jsontext.Value `json:"msg_id"` // a number here, and a string from a single push
		Error *refusal       `json:"error,omitzero"`
	}
	rows, last := make(map[string]row, len(request.Entries)), &shown{}
	for _, e := range request.Entries {
		id, no := s.take(e.cid, e.Target, e.payload, last, e.raw)
		switch {
		case no != nil:
			id = s.Serial()
		case id == "":
			id = `""`
		}
		rows[e.cid] = row{jsontext.Value(id), no}
	}
	return rows, nil
}

// entries is a pushlist, in the order written.
type entries []entry

type entry struct {
	payload
	Target string `json:"target"`

	cid string
	raw jsontext.Value
}

func (list *entries) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil || token.Kind() != '{' {
		return errors.Join(err, errors.New("pushlist must be an object"))
	}
	for dec.PeekKind() == '"' {
		var e entry
		if err := errors.Join(json.UnmarshalDecode(dec, &e.cid), json.UnmarshalDecode(dec, &e.raw)); err != nil {
			return err
		}
		if err := json.Unmarshal(e.raw, &e, json.RejectUnknownMembers(true)); err != nil {
			return err
		}
		*list = append(*list, e)
	}
	_, err = dec.ReadToken()
	return err
}

// take returns a push's msg_id. last spares a batch from reading one notification a thousand times.
func (s *Simulator) take(name, alias string, p payload, last *shown, raw []byte) (string, *refusal) {
	last.read(p)
	switch ttl := p.Options.TimeToLive; {
	case last.refusal != nil:
		return "", last.refusal
	case len(alias) > 40 || !aliasSyntax.MatchString(alias):
		return "", refuse(1003, "invalid alias")
	case ttl < 0 || ttl > 10*day || ttl > 3*day && s.free.Load():
		return "", refuse(1003, "invalid time_to_live")
	case strings.HasPrefix(alias, "gone"):
		return "", refuse(1011, "cannot find user by this audience")
	}
	digest := maphash.Comparable(seed, [4]any{alias, last.digest, p.Options.TimeToLive, p.Options.APNsProduction})

	s.mu.Lock()
	defer s.mu.Unlock()
	c := &cid{}
	if name != "" {
		if c = s.issued(name); c == nil {
			return "", refuse(1003, "invalid cid")
		}
	}
	if c.msgID != 0 {
		if c.digest != digest {
			return "", refuse(1003, "the cid was used for another push")
		}
		return strconv.FormatInt(c.msgID, 10), nil
	}
	c.msgID, c.digest = firstMsgID+int64(s.taken), digest
	s.taken++
	id := strconv.FormatInt(c.msgID, 10)
	if !s.countOnly {
		s.Take(simulator.Message{Address: alias, Text: last.text, ID: id, Raw: string(raw)})
	}
	if s.lostIDs > 0 {
		s.lostIDs--
		return "", nil
	}
	return id, nil
}

// issued returns a cid that was issued within a day, or nil.
func (s *Simulator) issued(name string) *cid {
	number, ours := strings.CutPrefix(name, cidPrefix)
	i, err := strconv.Atoi(number)
	if i -= firstCID; !ours || err != nil || i < 0 || i >= len(s.cids) || time.Now().Unix()-s.cids[i].issued > day {
		return nil
	}
	return &s.cids[i]
}

// shown is what a payload puts on a screen, or why it is refused.
type shown struct {
	from    payload
	digest  uint64
	text    string
	refusal *refusal
}

func (v *shown) read(p payload) {
	if v.from.Notification != nil && bytes.Equal(p.Notification, v.from.Notification) && bytes.Equal(p.Platform, v.from.Platform) {
		return
	}
	v.from, v.digest = p, maphash.String(seed, string(p.Platform)+string(p.Notification))
	v.text, v.refusal = display(p)
}

func display(p payload) (text string, no *refusal) {
	if p.Platform == nil || p.Notification == nil {
		return "", refuse(1002, "platform and notification are required")
	}
	platforms := []string{"android", "ios"}
	var parts struct {
		Android jsontext.Value `json:"android"`
		IOS     jsontext.Value `json:"ios"`
	}
	if string(p.Platform) != `"all"` {
		no = decode(p.Platform, &platforms)
	}
	if no = cmp.Or(no, decode(p.Notification, &parts)); no != nil {
		return "", no
	}
	if len(parts.Android) > 4000 || len(parts.IOS) > 2000 {
		return "", refuse(1005, "the notification is too large")
	}
	var android struct {
		Alert  string                    `json:"alert"`
		Title  string                    `json:"title"`
		Extras map[string]jsontext.Value `json:"extras"`
	}
	var ios struct {
		Alert struct {
			Title string `json:"title"`
			Body  string `json:"body"`
		} `json:"alert"`
		Sound  string                    `json:"sound"`
		Badge  string                    `json:"badge"`
		Extras map[string]jsontext.Value `json:"extras"`
	}
	if slices.Contains(platforms, "ios") {
		no = decode(parts.IOS, &ios)
		text = ios.Alert.Title + "\n" + ios.Alert.Body
	}
	if slices.Contains(platforms, "android") {
		no = cmp.Or(no, decode(parts.Android, &android))
		text = android.Title + "\n" + android.Alert
	}
	if text == "" {
		return "", refuse(1003, "invalid platform")
	}
	return strings.TrimSpace(text), no
}
