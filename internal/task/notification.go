package task

import (
	"context"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Notification is a task as its sender sees it.
type Notification struct {
	Receipt
	Application     string         `json:"application" doc:"Who sent it: notifyhub-console for an operator, and notifyhub-alerts or notifyhub-status for the server itself"`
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
	err = e.db.Read(ctx, func(s *store.Session) error {
		t, err := loadRecord(s, application, id)
		if err != nil {
			return err
		}
		found, err := e.notifications(s, t)
		if err == nil {
			n = found[0]
		}
		return err
	})
	return n, err
}

// NotificationFilter narrows the list of notifications. Empty fields match all.
type NotificationFilter struct {
	Application input.ID  `query:"application" doc:"Its name"`
	BusinessKey input.ID  `query:"business_key"`
	From        time.Time `query:"from" doc:"Accepted at or after this time"`
	To          time.Time `query:"to" doc:"Accepted before this time"`
}

// Notifications lists an application's notifications, newest first, from below the id before.
func (e *Engine) Notifications(ctx context.Context, application int64, f NotificationFilter, before store.ID, limit int) (page store.Page[Notification], err error) {
	q, err := e.newTargetSearch(application, TargetFilter{BusinessKey: f.BusinessKey, From: f.From, To: f.To}, "")
	if err := fault.First(err, input.Key("application", f.Application)); err != nil {
		return page, err
	}
	err = e.db.Search(ctx, func(s *store.Session) error {
		if f.Application != "" {
			id, found, err := applicationID(s, string(f.Application))
			if !found || (application != AnyApplication && id != application) {
				return err
			}
			q.application = id
		}
		ids, err := q.tasks(s, min(q.last, before-1), limit+1)
		if err != nil || len(ids) == 0 {
			return err
		}
		shown := store.NewPage(ids, limit, store.ID.String)
		list, args := store.In(nil, shown.Items)
		tasks, err := loadRecords(s, "id IN "+list+" ORDER BY id DESC", args...)
		if page.NextCursor = shown.NextCursor; err == nil {
			page.Items, err = e.notifications(s, slices.DeleteFunc(tasks, func(t *record) bool { return t.application == retired })...)
		}
		return err
	})
	return page, err
}

// notifications returns tasks as their senders see them, in a few queries however many they are.
func (e *Engine) notifications(s *store.Session, tasks ...*record) ([]Notification, error) {
	titles, err := e.titles(s, tasks)
	if err != nil {
		return nil, err
	}
	senders, err := applicationNames(s, tasks)
	if err := fault.First(err, countProcessing(s, tasks...)); err != nil {
		return nil, err
	}
	found := make([]Notification, len(tasks))
	for i, t := range tasks {
		found[i] = Notification{
			Receipt: t.receipt(e.db.Now()), Application: senders[t.application], Counts: t.counts, Title: titles[t.id],
			Channels: t.message.Channels, Priority: t.message.Priority, Sensitive: t.message.Sensitive, ExpiresAt: t.message.ExpiresAt,
			Topic: t.topic, BusinessKey: t.businessKey, IdempotencyKey: t.key, OrderingKey: t.message.OrderingKey,
			CreatedAt: t.createdAt, SendAt: t.sendAt, CanceledAt: t.canceledAt, RecalledAt: t.recalledAt, ResolvedAt: t.resolvedAt,
			Template: t.template, TemplateVersion: t.message.TemplateVersion, Routing: t.message.Routing, Events: t.message.Events,
		}
	}
	return found, nil
}

// titles returns those of the tasks that have one to show.
func (e *Engine) titles(s *store.Session, tasks []*record) (map[store.ID]string, error) {
	var shared []store.ID
	var others []*record
	for _, t := range tasks {
		switch m := &t.message; {
		case m.Sensitive, m.Events > 0: // the directory may have had a part in a digest's
		case slices.Contains(m.Channels, channel.Inbox) && !m.Personal:
			shared = append(shared, t.id)
		default:
			others = append(others, t)
		}
	}
	titles, err := e.inbox.Titles(s, shared)
	if err != nil {
		return nil, err
	}
	messages, err := e.loadMessages(s, others...)
	for id, m := range messages {
		titles[id] = m.Title
	}
	return titles, err
}

// current returns a task with its leased targets counted as processing.
func (e *Engine) current(ctx context.Context, application int64, id store.ID) (t *record, err error) {
	err = e.db.Read(ctx, func(s *store.Session) error {
		if t, err = loadRecord(s, application, id); err != nil {
			return err
		}
		return countProcessing(s, t)
	})
	return t, err
}

// countProcessing moves the tasks' leased targets from pending to processing.
func countProcessing(s *store.Session, tasks ...*record) error {
	var ids []store.ID
	counts := map[store.ID]*Counts{}
	for _, t := range tasks {
		if t.counts.Pending > 0 && len(t.message.Routes) > 0 {
			ids, counts[t.id] = append(ids, t.id), &t.counts
		}
	}
	query := "SELECT task_id, SUM(size) FROM notification_delivery" + s.Using("delivery_due") + " WHERE lane = ? AND task_id IN "
	return store.QueryIn(s, query, ids, " GROUP BY task_id", func(row store.Row) error {
		var id store.ID
		var leased int
		if err := row.Scan(&id, &leased); err != nil {
			return err
		}
		c := counts[id]
		c.Processing = min(leased, c.Pending)
		c.Pending -= c.Processing
		return nil
	}, leasedLane)
}
