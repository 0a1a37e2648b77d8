package task

import (
	"context"
	"slices"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Notification is a task as its sender sees it.
type Notification struct {
	Receipt
	Counts          Counts         `json:"counts"`
	Title           string         `json:"title,omitzero" doc:"Absent if it is sensitive, a digest, or rendered for each recipient"`
	Channels        []channel.Name `json:"channels"`
	Priority        Priority       `json:"priority"`
	Topic           string         `json:"topic,omitzero"`
	BusinessKey     string         `json:"business_key,omitzero"`
	IdempotencyKey  string         `json:"idempotency_key,omitzero"`
	OrderingKey     string         `json:"ordering_key,omitzero"`
	Template        string         `json:"template,omitzero"`
	TemplateVersion int            `json:"template_version,omitzero" doc:"The one that it was accepted with, and keeps"`
	Routing         Routing        `json:"routing,omitzero"`
	Events          int            `json:"events,omitzero" doc:"Set on a digest: how many notifications it stands for"`
	Sensitive       bool           `json:"sensitive,omitzero"`
	CreatedAt       store.Time     `json:"created_at"`
	SendAt          store.Time     `json:"send_at,omitzero"`
	ExpiresAt       store.Time     `json:"expires_at,omitzero"`
	CanceledAt      store.Time     `json:"canceled_at,omitzero"`
	RecalledAt      store.Time     `json:"recalled_at,omitzero"`
	ResolvedAt      store.Time     `json:"resolved_at,omitzero"`
}

// Notification returns one of an application's notifications.
func (e *Engine) Notification(ctx context.Context, application int64, id store.ID) (n Notification, err error) {
	t, err := e.current(ctx, application, id)
	if err != nil {
		return n, err
	}
	n = Notification{
		Receipt: t.receipt(e.db.Now()), Counts: t.counts,
		Channels: t.message.Channels, Priority: t.message.Priority, Sensitive: t.message.Sensitive, ExpiresAt: t.message.ExpiresAt,
		Topic: t.topic, BusinessKey: t.businessKey, IdempotencyKey: t.key, OrderingKey: t.message.OrderingKey,
		CreatedAt: t.createdAt, SendAt: t.sendAt, CanceledAt: t.canceledAt, RecalledAt: t.recalledAt, ResolvedAt: t.resolvedAt,
		Template: t.template, TemplateVersion: t.message.TemplateVersion, Routing: t.message.Routing, Events: t.message.Events,
	}
	switch {
	case n.Sensitive, n.Events > 0: // the directory may have had a part in a digest's
	case slices.Contains(n.Channels, channel.Inbox) && !t.message.Personal:
		n.Title, err = e.inbox.Title(ctx, id)
	default:
		err = e.db.Read(ctx, func(s *store.Session) error {
			messages, err := e.loadMessages(s, t)
			if m := messages[id]; m != nil {
				n.Title = m.Title
			}
			return err
		})
	}
	return n, err
}

// current returns a task with its leased targets counted as processing.
func (e *Engine) current(ctx context.Context, application int64, id store.ID) (t *record, err error) {
	err = e.db.Read(ctx, func(s *store.Session) error {
		if t, err = loadRecord(s, application, id); err != nil || t.counts.Pending == 0 || len(t.message.Routes) == 0 {
			return err
		}
		var leased int
		_, err := s.Get("SELECT COALESCE(SUM(size), 0) FROM notification_delivery"+s.Using("delivery_due")+" WHERE lane = ? AND task_id = ?", []any{leasedLane, id}, &leased)
		t.counts.Processing = min(leased, t.counts.Pending)
		t.counts.Pending -= t.counts.Processing
		return err
	})
	return t, err
}
