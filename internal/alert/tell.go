package alert

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// sender may use any routing key, since an admin wrote the routes.
var sender = &auth.Caller{Application: task.Alerts, Scopes: []auth.Scope{auth.ScopeAdmin}}

// tell sends the alerts that have been raised or resolved since they were last told of.
func (a *Alerts) tell(ctx context.Context, settings Settings) error {
	untold, err := a.find(ctx, "untold = 1", store.LastID, store.MaxPage)
	for _, alert := range slices.Backward(untold) {
		if err == nil {
			err = a.tellOf(ctx, alert, settings.Routes)
		}
	}
	return err
}

// tellOf makes a notification for each channel, so that one which has lost its
// provider does not stop the others.
func (a *Alerts) tellOf(ctx context.Context, alert Alert, routes []Route) error {
	var sends []*task.Send
	for i, r := range routes {
		for _, c := range r.ways() {
			if send := r.send(alert, c); r.covers(alert.Severity) {
				send.Key = fmt.Sprintf("%s %s %d %s", alert.ID, alert.state(), i, c)
				if c != channel.SMS {
					send.To.Phones = nil
				}
				if c != channel.Email {
					send.To.Emails = nil
				}
				sends = append(sends, send)
			}
		}
	}
	for i, result := range a.tasks.Accept(sender, sends...) {
		if fault.Is(result.Err, fault.Unavailable) {
			return result.Err
		}
		if result.Err != nil {
			a.log.Error("an alert could not be sent on a channel", "alert", alert.ID, "channel", sends[i].Channels[0], "error", result.Err)
		}
	}
	return a.db.Write(ctx, func(tx *store.Tx) error {
		return tx.Later("UPDATE alert SET untold = 0 WHERE id = ? AND resolved_at = ?", alert.ID, alert.ResolvedAt)
	})
}

func (a *Alert) state() string {
	if a.ResolvedAt != 0 {
		return "resolved"
	}
	return "raised"
}

// send is the same on every node, as its idempotency key needs.
func (r *Route) send(alert Alert, channels ...channel.Name) *task.Send {
	request := task.Request{
		To: task.Audience{
			Recipients: slices.Clone(r.To.Recipients), Stations: slices.Clone(r.To.Stations),
			Phones: slices.Clone(r.To.Phones), Emails: slices.Clone(r.To.Emails),
		},
		Channels: channels, Options: r.Options, Priority: task.HighPriority, Level: inbox.Important,
		Topic: "alert", BusinessKey: input.ID(alert.ID.String()),
		Title: fmt.Sprintf("[%s] %s: %s", alert.Severity, titles[alert.Kind], alert.Subject), Body: alert.Summary,
	}
	if alert.ResolvedAt != 0 {
		request.Title, request.Body = fmt.Sprintf("[已恢复 resolved] %s: %s", titles[alert.Kind], alert.Subject), ""
		request.Level = inbox.Normal
	}
	subject, _ := jsontext.AppendQuote(nil, alert.Subject) // a name is valid UTF-8
	fill := strings.NewReplacer("{{kind}}", alert.Kind, "{{severity}}", string(alert.Severity), "{{state}}", alert.state(),
		"{{subject}}", string(subject[1:len(subject)-1])).Replace
	request.Data = input.Object(fill(`{"alert":"` + alert.ID.String() + `","kind":"{{kind}}","subject":"{{subject}}","severity":"{{severity}}","state":"{{state}}"}`))
	for _, c := range channels {
		choice := request.Options.Choice(c)
		choice.Params = input.Object(fill(string(choice.Params)))
	}
	return &task.Send{Request: request}
}
