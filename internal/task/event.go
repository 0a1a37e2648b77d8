package task

import (
	"context"
	"fmt"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// The server's own tasks belong to applications that no key has.
const (
	// Alerts is the application of the notifications that carry ops alerts.
	Alerts       = -1
	statusEvents = -2
)

// Subscribe registers the caller's status webhook.
func (e *Engine) Subscribe(ctx context.Context, who *auth.Caller, s *provider.Subscription) error {
	err := fault.First(checkChannels(s.Channels), input.Count("statuses", len(s.Statuses), len(States())))
	for i, status := range s.Statuses {
		field := fmt.Sprintf("statuses[%d]", i)
		err = fault.First(err, input.Required(field, status), input.OneOf(field, State(status), Succeeded, Failed, Skipped, Unknown, Canceled))
	}
	if err != nil {
		return err
	}
	return e.providers.Subscribe(ctx, who, s)
}

// result is a target's result, when it is reached or changed.
type result struct {
	id store.ID
	draft
	provider    string
	replayOf    store.ID
	version     int
	deliveredAt store.Time
	// unchanged says that the state is the one that it had.
	unchanged bool
}

// announce counts a result, and tells the task's application if it wants to know.
// The event is a task of its own, stored with the result and sent like any other.
func (l *ledger) announce(t *record, r result) {
	if l.reindex(r.id, &r.draft); !r.unchanged {
		l.tally(t, tally{channel: r.channel, outcome: r.state, provider: r.provider, reason: r.reason, replay: r.replayOf != 0}, 1)
	}
	hook := l.providers.StatusHook(t.application)
	if hook == nil || !hook.Subscription.Wants(r.channel, string(r.state)) {
		return
	}
	const topic = "target.status"
	outside := l.encode(&channel.Message{Topic: topic, BusinessKey: t.businessKey, Data: input.Object(l.encode(&struct {
		Target       store.ID     `json:"target"`
		ReplayOf     store.ID     `json:"replay_of,omitzero"`
		Version      int          `json:"version"`
		Notification store.ID     `json:"notification"`
		Key          string       `json:"idempotency_key,omitzero"`
		Channel      channel.Name `json:"channel"`
		Recipient    string       `json:"recipient"`
		Station      string       `json:"station"`
		Status       State        `json:"status"`
		Reason       string       `json:"reason"`
		At           store.Time   `json:"at"`
		DeliveredAt  store.Time   `json:"delivered_at,omitzero"`
	}{r.id, r.replayOf, r.version, t.id, t.key, r.channel, r.owner.Recipient(), r.owner.Station() + r.station, r.state, r.reason, l.now, r.deliveredAt}))})

	via := route{Provider: hook.Name, Alone: true}
	event := &record{application: statusEvents, topic: topic, counts: Counts{Pending: 1}, message: message{
		Channels: []channel.Name{channel.Webhook}, Priority: t.message.Priority, Level: inbox.Normal,
		Routes: map[channel.Name]route{channel.Webhook: via}, Size: len(outside),
	}}
	l.addTask(event, l.encode(&event.message), outside)
	l.add(event, via, draft{channel: channel.Webhook, owner: nobody, state: Pending}, origin{})
}
