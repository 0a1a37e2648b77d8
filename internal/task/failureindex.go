package task

import (
	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/store"
)

// notification_failure is an index of the open failures, so that finding them costs
// nothing for the targets that succeeded or were dealt with. It is a table because MySQL
// has no partial indexes, and a whole one would slow every send.

// isFailure is the test that failureCondition makes in SQL.
func (d *draft) isFailure() bool {
	return d.state == Failed || d.state == Unknown || d.reason == reasonNoMainAccount
}

const (
	failureCondition = "t.status IN ('failed', 'unknown', 'skipped') AND (t.status <> 'skipped' OR t.reason = '" + reasonNoMainAccount + "')"
	stillOpen        = "t.superseded_by IS NULL AND t.dismissed_at = 0"
)

// reindexFailures copies from some locked targets, as they are written, whether each is
// an open failure.
func reindexFailures(tx *store.Tx, ids []store.ID) error {
	const columns = "id, task_id, channel, provider, status, reason, finished_at"
	ids = distinct(ids)
	if err := laterIn(tx, tx.DeleteFrom("notification_failure")+tx.Using(store.PrimaryKey)+" WHERE id IN ", ids); err != nil {
		return err
	}
	return laterIn(tx, "INSERT INTO notification_failure ("+columns+") SELECT "+columns+" FROM notification_target t"+tx.Using("target_id")+
		" WHERE "+failureCondition+" AND "+stillOpen+" AND id IN ", ids)
}

// reindex notes a target that is a failure, or has been one, and is being changed.
func (l *ledger) reindex(id store.ID, d *draft) {
	if d.isFailure() {
		l.reindexed = append(l.reindexed, id)
	}
}

// openFailures selects the entries t of the index that match a filter without owners.
func (q *targetSearch) openFailures(s *store.Session, index string) *gorm.DB {
	query := q.ofResults(s.ORM().Table("notification_failure t" + s.Using(index)))
	if q.application != AnyApplication || q.BusinessKey != "" || q.Topic != "" || q.Template != "" {
		query = q.joinTasks(s, query)
	}
	return whereSet(query, "t.status", q.Status)
}

// newestOpen returns the newest open failures that match a filter without owners.
func (q *targetSearch) newestOpen(s *store.Session, limit int) (found []Target, err error) {
	err = q.openFailures(s, "failure_newest").Select("t.id, t.task_id AS notification").Order(newestFirst).Limit(limit).Find(&found).Error
	if err != nil || q.idsOnly || len(found) == 0 {
		return found, err
	}
	ids := make([]store.ID, len(found))
	for i, t := range found {
		ids[i] = t.ID
	}
	// One that has just been closed is kept, or a full page would look like the last.
	anything := targetSearch{last: store.LastID, below: store.LastID}
	return anything.targets(s, targetsBy(s, "target_id").Where("t.id IN ?", ids), limit)
}
