package task

import (
	"maps"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/retention"
	"github.com/notifyhub/notifyhub/internal/store"
)

// retired is the application of a task that is being deleted. No key has it, so the
// sender no longer finds the task. It is canceled too, so nobody replays its targets.
const retired = -100

// ageing is one pass through the tasks, which retires those that have been finished long enough.
type ageing struct {
	now  store.Time
	keep retention.Policy
}

func (a ageing) from(after store.ID) retention.Step {
	below := a.keep.Notifications.CutoffID(a.now)
	if below == 0 {
		return nil
	}
	return func(s *store.Session) (batch retention.Batch, next retention.Step, err error) {
		quiet, last, err := a.quiet(s, "id > ? AND id < ? ORDER BY id LIMIT ?", after, below, retention.List)
		if err != nil || last == 0 {
			return nil, nil, err
		}
		if err = fault.First(dropDigestsInUse(s, quiet), a.dropNeeded(s, quiet)); len(quiet) > 0 {
			batch = func(tx *retention.Tx) error { return a.retire(tx.Tx, quiet) }
		}
		return batch, a.from(last), err
	}
}

// quiet reads the tasks that match where. It returns the counts of those that could
// go as far as their own rows say, and the last id that it read.
func (a ageing) quiet(s *store.Session, where string, args ...any) (quiet map[store.ID]Counts, last store.ID, err error) {
	quiet = map[store.ID]Counts{}
	query := "SELECT id, application_id, send_at, canceled_at, recalled_at, resolved_at, " + strings.Join(countColumns, ", ") +
		" FROM notification_task" + s.Using(store.PrimaryKey) + " WHERE " + where
	err = s.Query(query, args, func(row store.Row) error {
		var application int64
		var sendAt, canceledAt, recalledAt, resolvedAt store.Time
		var counts Counts
		dest := []any{&last, &application, &sendAt, &canceledAt, &recalledAt, &resolvedAt}
		for _, n := range counts.fields() {
			dest = append(dest, n)
		}
		err := row.Scan(dest...)
		if canceledAt != 0 {
			sendAt = 0 // that time no longer matters, however far ahead it is
		}
		if application != retired && counts.Pending == 0 && max(sendAt, canceledAt, recalledAt, resolvedAt) < a.keep.Notifications.Cutoff(a.now) {
			quiet[last] = counts
		}
		return err
	})
	return quiet, last, err
}

// dropDigestsInUse takes out the digests of events that are kept, since those are
// replayed and recalled through them.
func dropDigestsInUse(s *store.Session, tasks map[store.ID]Counts) error {
	query := "SELECT DISTINCT e.digest_id FROM digest_event e " + s.JoinInOrder() + " notification_target t" + s.Using("target_id") + " ON t.id = e.target_id " +
		s.JoinInOrder() + " notification_task k ON k.id = t.task_id WHERE k.application_id <> ? AND e.digest_id IN "
	return store.QueryIn(s, query, slices.Collect(maps.Keys(tasks)), "", func(row store.Row) error {
		var id store.ID
		err := row.Scan(&id)
		delete(tasks, id)
		return err
	}, retired)
}

// dropNeeded takes out the tasks with a target that has changed lately or is an open
// failure. No query reads more than a few thousand targets, however many a task has.
func (a ageing) dropNeeded(s *store.Session, tasks map[store.ID]Counts) error {
	const step = 10 * retention.Page
	const query = "SELECT task_id, COUNT(*) AS seen, MAX(id) AS last, MAX(needed) AS needed FROM (?) page GROUP BY task_id ORDER BY task_id"
	const needed = "t.status = ? OR t.finished_at >= ? OR t.dismissed_at >= ? OR " +
		"(" + failureCondition + " AND " + stillOpen + " AND t.finished_at >= ?)"
	cutoff := a.keep.Notifications.Cutoff(a.now)
	left, after := slices.Sorted(maps.Keys(tasks)), store.ID(0)
	for len(left) > 0 {
		asked := left
		if after != 0 {
			asked = left[:1]
		}
		var parts []struct {
			TaskID, Last store.ID
			Seen, Needed int
		}
		page := targetsBy(s, store.PrimaryKey).
			Select("t.task_id, t.id, ("+needed+") AS needed", Pending, cutoff, cutoff, a.keep.Failures.Cutoff(a.now)).
			Where("t.task_id IN ? AND t.id > ?", asked, after).Order("t.task_id, t.id").Limit(step)
		if err := s.ORM().Raw(query, page).Scan(&parts).Error; err != nil {
			return err
		}
		seen := 0
		for _, part := range parts {
			if seen += part.Seen; part.Needed != 0 {
				delete(tasks, part.TaskID)
			}
		}
		if seen < step {
			left, after = left[len(asked):], 0
			continue
		}
		// The page may have ended inside its last task, which goes on alone unless it is judged.
		end := parts[len(parts)-1]
		if left, after = left[slices.Index(left, end.TaskID):], end.Last; end.Needed != 0 {
			left, after = left[1:], 0
		}
	}
	return nil
}

// retire locks the tasks, as a replay does, and leaves out those that have changed
// since their targets were read. Whatever could matter moves a count or adds a target.
func (a ageing) retire(tx *store.Tx, found map[store.ID]Counts) error {
	list, args := store.In(nil, slices.Sorted(maps.Keys(found)))
	tasks, _, err := a.quiet(&tx.Session, "id IN "+list+" ORDER BY id"+tx.ForUpdate(), args...)
	if err != nil {
		return err
	}
	maps.DeleteFunc(tasks, func(id store.ID, counts Counts) bool { return counts != found[id] })
	replayed, err := selectIDs(&tx.Session, "SELECT DISTINCT task_id FROM notification_target"+tx.Using(store.PrimaryKey)+" WHERE task_id IN "+list+" AND id >= ?",
		append(args, a.keep.Notifications.CutoffID(a.now))...)
	ids := without(slices.Sorted(maps.Keys(tasks)), replayed)
	change := "UPDATE notification_task" + tx.Using(store.PrimaryKey) + " SET application_id = ?, idempotency_key = NULL, canceled_at = ? WHERE id IN "
	return fault.First(err, laterIn(tx, change, ids, retired, tx.Now()), purgeLater(tx, ids))
}

func selectIDs(s *store.Session, query string, args ...any) (ids []store.ID, err error) {
	err = s.Query(query, args, func(row store.Row) error {
		ids = append(ids, 0)
		return row.Scan(&ids[len(ids)-1])
	})
	return ids, err
}

func without(ids, others []store.ID) []store.ID {
	return slices.DeleteFunc(ids, func(id store.ID) bool { return slices.Contains(others, id) })
}
