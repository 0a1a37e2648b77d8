package task

import (
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Posted is a notification to inboxes with its text, even if that is sensitive. It is
// only for the person who wrote it.
type Posted struct {
	*inbox.Content
	CreatedAt, RecalledAt store.Time
	// To has everybody, whether or not they have read it.
	To []Reader
}

// Posted returns an application's notification of literal text to a few recipients' inboxes.
func (e *Engine) Posted(s *store.Session, application int64, id store.ID) (p Posted, err error) {
	t, err := loadRecord(s, application, id)
	if err != nil {
		return p, err
	}
	p.CreatedAt, p.RecalledAt = t.createdAt, t.recalledAt
	if p.Content, err = e.inbox.Content(s, id); err != nil {
		return p, err
	}
	query := "SELECT t.id, t.owner, COALESCE(i.read_at, 0) FROM notification_target t" + s.Using(store.PrimaryKey) +
		" LEFT JOIN inbox_item i ON " + inbox.EverRead + " WHERE t.task_id = ? AND t.superseded_by IS NULL ORDER BY t.id"
	err = s.Query(query, []any{id}, func(row store.Row) error {
		var r Reader
		var owner inbox.Owner
		err := row.Scan(&r.Target, &owner, &r.ReadAt)
		r.Recipient = owner.Recipient()
		p.To = append(p.To, r)
		return err
	})
	return p, err
}
