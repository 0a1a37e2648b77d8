package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/notifyhub/notifyhub/internal/testbed"
)

// timed is a way to have a notification sent at a time.
type timed struct {
	batchRoute string
	// item returns a batch's JSON for one recipient.
	item func(recipient string, due time.Time) string
	runs int // the lines of history that each leaves
}

var (
	remindAt = timed{"POST /v1/reminders/batch", reminder, 1}
	sendAt   = timed{"POST /v1/notifications/batch", func(recipient string, due time.Time) string {
		return `{"idempotency_key":"` + randomKey() + `","send_at":"` + due.Format(time.RFC3339Nano) + `",` + notification(recipient) + `}`
	}, 0}
)

// reminder is yearly, so that firing also has a next time to find and store. A moment
// has whole seconds; the lead makes it due at any millisecond.
func reminder(recipient string, due time.Time) string {
	moment := due.Add(24 * time.Hour).Truncate(time.Second).UTC()
	return fmt.Sprintf(`{"name":%q,"date":%q,"time":%q,"timezone":"UTC","repeat":"yearly","lead":%q,"notification":{%s}}`,
		randomKey(), moment.Format(time.DateOnly), moment.Format(time.TimeOnly), moment.Sub(due), notification(recipient))
}

// loneReminder times reminders from when each is due until its item arrives on a stream.
func loneReminder(s *server) (figure, error) {
	ctx, cancel := context.WithTimeout(context.Background(), *duration+time.Minute)
	defer cancel()
	events, err := s.admin.User("1").Stream(ctx)
	if err != nil {
		return figure{}, err
	}
	var t timings
	for start := time.Now(); time.Since(start) < *duration; {
		// The jitter keeps them from meeting the poller in one phase.
		due := time.Now().Add(100*time.Millisecond + rand.N(200*time.Millisecond)).Truncate(time.Millisecond)
		if err := s.sender.Call(remindAt.batchRoute, `{"items":[`+reminder("1", due)+`]}`, nil); err != nil {
			return figure{}, err
		}
		for event, open := (testbed.Event{}), true; event.Name != "item"; event, open = <-events {
			if !open {
				return figure{}, errors.New("a reminder never arrived")
			}
		}
		t.each = append(t.each, time.Since(due))
	}
	return t.delays(), s.verify(t.calls(), t.calls())
}

// dueTogether times a notification for each recipient, from their one due time until
// all are in their inboxes.
func dueTogether(way timed) func(*server) (figure, error) {
	const perBatch, timeToSave = 1000, recipients * 250 * time.Microsecond
	return func(s *server) (figure, error) {
		if err := s.putRecipients(); err != nil {
			return figure{}, err
		}
		everybody, due := rand.Perm(recipients), time.Now().Add(timeToSave).Truncate(time.Millisecond)
		for first := 0; first < recipients; first += perBatch {
			batch := []byte(`{"items":[`)
			for _, i := range everybody[first : first+perBatch] {
				batch = append(batch, way.item(strconv.Itoa(i+1), due)+","...)
			}
			var answer struct{ Refused int }
			if err := s.sender.Call(way.batchRoute, string(batch[:len(batch)-1])+"]}", &answer); err != nil || answer.Refused > 0 {
				return figure{}, errors.Join(err, fmt.Errorf("%d of a batch were refused", answer.Refused))
			}
		}
		if time.Now().After(due) {
			return figure{}, fmt.Errorf("saving took over %s, so some were due before the last was saved", timeToSave)
		}
		time.Sleep(time.Until(due))
		err := await(func() (bool, error) {
			return s.hasMetric(fmt.Sprintf(`notifyhub_targets_total{channel="inbox",outcome="succeeded"} %d`, recipients))
		})
		if err != nil {
			return figure{}, err
		}
		rate := recipients / time.Since(due).Seconds()
		return figure{rate: rate}, errors.Join(s.verify(recipients, recipients), s.verifyRows(map[string]int{
			"schedule_run WHERE outcome = 'fired'": way.runs * recipients, "notification_queue": 0,
			"(SELECT DISTINCT owner FROM inbox_item) owners": recipients,
		}))
	}
}
