package task

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Reader is somebody who has read a notification in their inbox.
type Reader struct {
	Target    store.ID   `json:"target"`
	Recipient string     `json:"recipient"`
	Station   string     `json:"station,omitzero" doc:"Set if they read their station's shared item"`
	ReadAt    store.Time `json:"read_at,omitzero" doc:"Absent if they have marked it unread again"`
}

const fromReaders = " FROM notification_target t JOIN inbox_item i ON " + inbox.EverRead + " WHERE t.task_id = ?"

// Readers lists who has read a notification, from above the target after.
func (e *Engine) Readers(ctx context.Context, application int64, id, after store.ID, limit int) (store.Page[Reader], error) {
	var found []Reader
	err := e.db.Read(ctx, func(s *store.Session) (err error) {
		if _, err = loadRecord(s, application, id); err == nil {
			found, err = readers(s, id, after, limit+1)
		}
		return err
	})
	return store.NewPage(found, limit, func(r Reader) string { return r.Target.String() }), err
}

func readers(s *store.Session, id, after store.ID, limit int) (found []Reader, err error) {
	query := "SELECT t.id, t.owner, i.read_by, i.read_at" + fromReaders + " AND t.id > ? ORDER BY t.id LIMIT ?"
	err = s.Query(query, []any{id, after, limit}, func(row store.Row) error {
		var r Reader
		var owner inbox.Owner
		err := row.Scan(&r.Target, &owner, &r.Recipient, &r.ReadAt)
		r.Station = owner.Station()
		found = append(found, r)
		return err
	})
	return found, err
}
