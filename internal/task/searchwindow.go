package task

import "github.com/notifyhub/notifyhub/internal/store"

// windowRows is about how many targets a partial search reads for one page.
const windowRows = 20_000

// narrow ends a search at the task by which it will have read windowRows, and returns the
// cursor to go on from, or "" if it reads no more than that anyway. No index serves a
// channel, provider, reason, topic or template, since each would slow every send.
func (q *targetSearch) narrow(s *store.Session) (next string, err error) {
	if q.byOwner() || q.BusinessKey != "" || q.Open || q.Status == Processing {
		return "", nil
	}
	floor := q.first
	for _, part := range q.byStatus() {
		query := targetsBy(s, store.PrimaryKey)
		if part.onlyUnsuccessful() {
			query = targetsBy(s, "target_status").Where(unsuccessful+" AND t.status = ?", part.Status)
		}
		var reached []store.ID
		err := query.Where("t.task_id BETWEEN ? AND ?", floor, q.last).Order("t.task_id DESC").Offset(windowRows).Limit(1).Pluck("t.task_id", &reached).Error
		if err != nil {
			return "", err
		}
		if len(reached) > 0 {
			floor = reached[0]
		}
	}
	if q.windowed = true; floor == q.first {
		return "", nil
	}
	q.first = floor
	return cursorAt(floor-1, store.LastID), nil
}

func cursorAt(task, below store.ID) string { return task.String() + "-" + below.String() }
