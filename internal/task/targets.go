package task

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// unsuccessful repeats the condition of SQLite's partial index on the status,
// which a query must spell out to use it.
const unsuccessful = "t.status <> 'succeeded'"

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

func (f TargetFilter) apply(query *gorm.DB) (*gorm.DB, error) {
	equal := []struct{ field, column, prefix, value string }{
		{"status", "t.status", "", string(f.Status)},
		{"channel", "t.channel", "", string(f.Channel)},
		{"recipient", "t.owner", string(inbox.OfRecipient("")), f.Recipient},
		{"station", "t.owner", string(inbox.OfStation("")), f.Station},
		{"business_key", "k.business_key <> '' AND k.business_key", "", f.BusinessKey},
		{"provider", "t.provider", "", f.Provider},
		{"reason", unsuccessful + " AND t.reason", "", f.Reason},
		{"topic", "k.topic", "", f.Topic},
	}
	for _, test := range equal {
		if err := input.Key(test.field, test.value); err != nil {
			return nil, err
		}
		if test.value != "" {
			query = query.Where(test.column+" = ?", test.prefix+test.value)
		}
	}
	if f.Status != "" && f.Status != Succeeded {
		query = query.Where(unsuccessful)
	}
	if f.Notification != "" {
		id, ok := store.ParseID(f.Notification)
		if !ok {
			return nil, fault.Field("notification", "invalid_value", "must be the id of a notification")
		}
		query = query.Where("t.task_id = ?", id)
	}
	if !f.From.IsZero() {
		query = query.Where("t.task_id >= ?", store.FirstID(store.At(f.From)))
	}
	if !f.To.IsZero() {
		query = query.Where("t.task_id < ?", store.FirstID(store.At(f.To)))
	}
	return query, fault.First(input.OneOf("status", f.Status, States()...), input.OneOf("channel", f.Channel, Channels()...))
}

// Targets lists an application's targets, those of the newest notification first.
func (e *Engine) Targets(ctx context.Context, application int64, filter TargetFilter, cursor string, limit int) (store.Page[Target], error) {
	var rows []struct {
		Target
		Owner inbox.Owner
	}
	err := e.db.Search(ctx, func(s *store.Session) error {
		query, err := filter.apply(s.ORM().Table("notification_target t").Joins("JOIN notification_task k ON k.id = t.task_id"))
		if err != nil {
			return err
		}
		if application != AnyApplication {
			query = query.Where("k.application_id = ?", application)
		}
		if cursor != "" {
			taskText, idText, _ := strings.Cut(cursor, "-")
			task, taskOK := store.ParseID(taskText)
			id, idOK := store.ParseID(idText)
			if !taskOK || !idOK {
				return store.BadCursor()
			}
			query = query.Where("t.task_id <= ? AND (t.task_id < ? OR t.id < ?)", task, task, id)
		}
		return query.Select("t.*, t.task_id AS notification, t.item_id AS item, k.topic, k.business_key").
			Order("t.task_id DESC, t.id DESC").Limit(limit + 1).Find(&rows).Error
	})
	targets := make([]Target, len(rows))
	for i, row := range rows {
		row.Recipient, row.Station, row.CreatedAt = row.Owner.Recipient(), row.Owner.Station(), row.ID.Time()
		targets[i] = row.Target
	}
	return store.NewPage(targets, limit, func(t Target) string { return t.Notification.String() + "-" + t.ID.String() }), err
}
