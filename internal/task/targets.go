package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Target is one notification on its way to one recipient or station, on one channel.
type Target struct {
	ID           store.ID   `json:"id"`
	Notification store.ID   `json:"notification"`
	Channel      Channel    `json:"channel"`
	Recipient    string     `json:"recipient" doc:"Empty for a station's shared item"`
	Station      string     `json:"station"`
	Status       State      `json:"status"`
	Reason       string     `json:"reason" doc:"Why it failed or was skipped"`
	Attempts     int        `json:"attempts"`
	Provider     string     `json:"provider,omitzero"`
	Item         store.ID   `json:"item,omitzero" doc:"The inbox item that it became"`
	Topic        string     `json:"topic,omitzero"`
	BusinessKey  string     `json:"business_key,omitzero"`
	ReplayOf     *store.ID  `json:"replay_of" nullable:"true"`
	SupersededBy *store.ID  `json:"superseded_by" nullable:"true"`
	CreatedAt    store.Time `json:"created_at"`
	FinishedAt   store.Time `json:"finished_at,omitzero"`
}

// TargetFilter narrows the list of targets. Empty fields match all.
type TargetFilter struct {
	Notification string    `query:"notification"`
	Status       State     `query:"status"`
	Channel      Channel   `query:"channel"`
	Recipient    string    `query:"recipient"`
	Station      string    `query:"station"`
	BusinessKey  string    `query:"business_key"`
	Provider     string    `query:"provider"`
	Reason       string    `query:"reason"`
	Topic        string    `query:"topic"`
	From         time.Time `query:"from" doc:"Notifications accepted at or after this time"`
	To           time.Time `query:"to" doc:"Notifications accepted before this time"`
}

// Targets lists an application's targets, those of the newest notification first.
func (e *Engine) Targets(ctx context.Context, application int64, filter TargetFilter, cursor string, limit int) (store.Page[Target], error) {
	search, err := newTargetSearch(application, filter, cursor)
	if err != nil {
		return store.Page[Target]{}, err
	}
	var targets []Target
	err = e.db.Search(ctx, func(s *store.Session) (err error) {
		targets, err = search.run(s, limit+1)
		return err
	})
	return store.NewPage(targets, limit, func(t Target) string { return t.Notification.String() + "-" + t.ID.String() }), err
}
