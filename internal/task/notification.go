package task

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Notification is a task as its sender sees it.
type Notification struct {
	Receipt
	Counts         Counts     `json:"counts"`
	Title          string     `json:"title,omitzero" doc:"Absent for a sensitive notification"`
	Channels       []Channel  `json:"channels"`
	Priority       Priority   `json:"priority"`
	Topic          string     `json:"topic,omitzero"`
	BusinessKey    string     `json:"business_key,omitzero"`
	IdempotencyKey string     `json:"idempotency_key,omitzero"`
	Sensitive      bool       `json:"sensitive,omitzero"`
	CreatedAt      store.Time `json:"created_at"`
	SendAt         store.Time `json:"send_at,omitzero"`
	ExpiresAt      store.Time `json:"expires_at,omitzero"`
	CanceledAt     store.Time `json:"canceled_at,omitzero"`
	RecalledAt     store.Time `json:"recalled_at,omitzero"`
}

// Notification returns one of an application's notifications.
func (e *Engine) Notification(ctx context.Context, application int64, id store.ID) (n Notification, err error) {
	var t *record
	err = e.db.Read(ctx, func(s *store.Session) (err error) {
		t, err = loadRecord(s, application, id, "")
		return err
	})
	if err != nil {
		return n, err
	}
	n = Notification{
		Receipt: Receipt{ID: id, Status: t.status(e.db.Now())}, Counts: t.counts,
		Channels: t.message.Channels, Priority: t.message.Priority, Sensitive: t.message.Sensitive, ExpiresAt: t.message.ExpiresAt,
		Topic: t.topic, BusinessKey: t.businessKey, IdempotencyKey: t.key,
		CreatedAt: t.createdAt, SendAt: t.sendAt, CanceledAt: t.canceledAt, RecalledAt: t.recalledAt,
	}
	if !n.Sensitive {
		n.Title, err = e.inbox.Title(ctx, id)
	}
	return n, err
}
