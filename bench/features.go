package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/notifyhub/notifyhub/internal/simulator/aliyunsim"
	"github.com/notifyhub/notifyhub/internal/testbed"
)

// feature is a way of sending that has no goal of its own.
type feature struct {
	name string
	// setUp is the bodies of some routes, and members the JSON of a send after its audience.
	setUp   map[string]string
	members string
	// waits is the time for which the feature itself holds a campaign back.
	waits time.Duration
	// stored is the table in which each of its sends leaves a row.
	stored string
	// pushes says that JPush takes a message for each recipient.
	pushes bool
}

const personalTemplate = `{"title":"{{ recipient.name }}，` + title + `","body":"{{ order }}：` + body + `"}`

func featureRows() (rows []row) {
	template := map[string]string{"PUT /v1/templates/order": personalTemplate}
	const templated = `"template":"order","data":{"order":"PO-20270102-000731"}`
	for _, f := range []feature{
		{name: "beside rules that do not concern it", members: text, stored: "inbox_item", setUp: map[string]string{
			"PUT /v1/rules":                    `{"quiet_hours":{"from":"22:00","to":"08:00"},"caps":[{"channel":"sms","limit":3,"per":"24h"}]}`,
			"PUT /v1/recipients/x/preferences": `{"muted":[{"channel":"inbox"}]}`,
		}},
		{name: "under a cap and a repeat window", members: text, stored: "notification_target", setUp: map[string]string{
			"PUT /v1/rules": `{"caps":[{"limit":100,"per":"24h"}],"repeat_window":"1s"}`,
		}},
		{name: "by a personal template", setUp: template, members: templated, stored: "inbox_content"},
		{name: "into digests", members: text + `,"digest":{"key":"k","window":"20s"}`, waits: 20 * time.Second, stored: "notification_queue"},
		{name: "by a personal template to JPush", setUp: template, members: templated + `,"channels":["jpush"]`, pushes: true},
		{name: "falling back from SMS to the inbox", members: text + `,"channels":["sms","inbox"],"routing":{"mode":"first"},` +
			`"options":{"sms":{"templates":{"sms":"SMS_1"}}}`},
		{name: "escalating from the inbox to JPush", members: text + `,"channels":["inbox","jpush"],"routing":{"mode":"escalate","wait":["1s"]}`, pushes: true},
	} {
		if f.stored != "" {
			rows = append(rows, row{name: "feature, 64 connections " + f.name, measure: f.sends})
		}
		rows = append(rows, row{name: "feature, campaigns " + f.name, measure: f.campaigns})
	}
	return rows
}

func (f feature) prepare(s *server) error {
	err := s.putProfiles(func(id int, profile testbed.Object) {
		profile["name"], profile["role"] = fmt.Sprint("客户", id), "member"
	})
	for route, body := range f.setUp {
		err = errors.Join(err, s.admin.Call(route, body, nil))
	}
	return err
}

func (f feature) sends(s *server) (figure, error) {
	if err := f.prepare(s); err != nil {
		return figure{}, err
	}
	t, err := load(s.node.URL, 64, min(*duration, 10*time.Second), func(c *conn) error {
		request := `{"to":{"recipients":["` + randomRecipient() + `"]},` + f.members + `}`
		_, err := c.do("POST /v1/notifications", bearer(s.sender)+"Idempotency-Key: "+randomKey()+"\r\n", []byte(request))
		return err
	})
	if err != nil {
		return figure{}, err
	}
	return t.figure(1), s.verifyRows(map[string]int{"notification_task": t.calls(), f.stored: t.calls()})
}

// campaigns times two sends to all recipients, until both have succeeded.
func (f feature) campaigns(s *server) (figure, error) {
	const sends = 2
	push, sms := jpush(), aliyunsim.Start()
	defer push.Close()
	defer sms.Close()
	err := errors.Join(f.prepare(s),
		s.admin.Call("PUT /v1/providers/push", testbed.Definition(push), nil), s.admin.Call("PUT /v1/providers/sms", testbed.Definition(sms), nil))
	everybody := rand.Perm(recipients)
	for i := range everybody {
		everybody[i]++
	}
	ids, began := make([]string, sends), time.Now()
	for i := 0; i < sends && err == nil; i++ {
		var receipt struct{ ID string }
		err = s.sender.Call("POST /v1/notifications", fmt.Sprintf(`{"to":{"recipients":%s},"business_key":%d,%s}`, testbed.JSON(everybody), i, f.members), &receipt)
		ids[i] = receipt.ID
	}
	if err != nil {
		return figure{}, err
	}
	if err := s.awaitSucceeded(ids); err != nil {
		return figure{}, err
	}
	rate := sends * recipients / (time.Since(began) - f.waits).Seconds()
	if f.pushes && push.taken() != sends*recipients {
		return figure{}, fmt.Errorf("JPush took %d messages", push.taken())
	}
	memory, err := s.peakMemory()
	return figure{rate: rate, memory: memory}, errors.Join(err, s.verifyRows(map[string]int{
		"notification_target WHERE status <> 'succeeded' AND superseded_by IS NULL": 0, "notification_queue": 0,
	}))
}
