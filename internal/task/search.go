package task

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// These repeat the conditions of SQLite's partial indexes, which a query must
// spell out to use them.
const (
	unsuccessful   = "t.status <> 'succeeded'"
	hasBusinessKey = "k.business_key <> ''"
)

// targetSearch is a checked filter. It chooses its own index, because it knows
// better than a planner which of the values are rare.
type targetSearch struct {
	TargetFilter
	application int64
	// Only tasks from first to last count, and of the task last only the targets below below.
	first, last, below store.ID
}

func newTargetSearch(application int64, f TargetFilter, cursor string) (*targetSearch, error) {
	q := &targetSearch{TargetFilter: f, application: application, first: store.FirstID(store.At(f.From)), last: store.LastID, below: store.LastID}
	if !f.To.IsZero() {
		q.last = store.FirstID(store.At(f.To)) - 1
	}
	if f.Notification != "" {
		id, ok := store.ParseID(f.Notification)
		if !ok {
			return nil, fault.Field("notification", "invalid_value", "must be the id of a notification")
		}
		q.first, q.last = max(q.first, id), min(q.last, id)
	}
	if cursor != "" {
		taskText, idText, _ := strings.Cut(cursor, "-")
		task, taskOK := store.ParseID(taskText)
		id, idOK := store.ParseID(idText)
		if !taskOK || !idOK {
			return nil, store.BadCursor()
		}
		if task <= q.last {
			q.last, q.below = task, id
		}
	}
	return q, fault.First(
		input.OneOf("status", f.Status, States()...), input.OneOf("channel", f.Channel, Channels()...),
		input.Key("recipient", f.Recipient), input.Key("station", f.Station), input.Key("business_key", f.BusinessKey),
		input.Key("provider", f.Provider), input.Key("reason", f.Reason), input.Key("topic", f.Topic),
	)
}

func (q *targetSearch) onlyUnsuccessful() bool {
	return q.Reason != "" || (q.Status != "" && q.Status != Succeeded)
}

func (q *targetSearch) taskIndex() string {
	switch {
	case q.BusinessKey != "":
		return "task_business_key"
	case q.application != AnyApplication:
		return "task_application"
	}
	return store.PrimaryKey
}

func (q *targetSearch) run(s *store.Session, limit int) (found []Target, err error) {
	from := func(index string) *gorm.DB { return s.ORM().Table("notification_target t" + s.Using(index)) }
	if q.Recipient != "" {
		return q.ofOwner(s, inbox.OfRecipient(q.Recipient), from("target_owner"), limit)
	}
	if q.Station != "" {
		return q.ofOwner(s, inbox.OfStation(q.Station), from("target_owner"), limit)
	}
	index := store.PrimaryKey
	if q.onlyUnsuccessful() {
		if index = "target_status"; q.BusinessKey == "" {
			return q.targets(s, from(index), limit)
		}
	}
	// One query, ordered across both tables, would sort every match. So the tasks
	// are walked newest first, a step at a time, until the page is full.
	const step = 256
	for last := q.last; len(found) < limit; {
		var tasks []store.ID
		err := q.ofTasks(s.ORM().Table("notification_task k"+s.Using(q.taskIndex()))).
			Where("k.id BETWEEN ? AND ?", q.first, last).Order("k.id DESC").Limit(step).Pluck("k.id", &tasks).Error
		if err != nil || len(tasks) == 0 {
			return found, err
		}
		more, err := q.targets(s, from(index).Where("t.task_id IN ?", tasks), limit-len(found))
		if found = append(found, more...); err != nil || len(tasks) < step {
			return found, err
		}
		last = tasks[step-1] - 1
	}
	return found, nil
}

// ofOwner merges the targets in the index with those that the owner's items stand for.
func (q *targetSearch) ofOwner(s *store.Session, owner inbox.Owner, index *gorm.DB, limit int) ([]Target, error) {
	found, err := q.targets(s, index.Where("t.indexed_owner = ?", owner), limit)
	if err != nil || q.onlyUnsuccessful() {
		return found, err
	}
	delivered, err := q.targets(s, s.ORM().Table("inbox_item i").Where(inbox.ItemsOfOwner, owner).
		Joins(s.JoinInOrder()+" notification_target t ON t.task_id = i.content_id AND t.id = i.id"), limit)
	found = append(found, delivered...)
	slices.SortFunc(found, func(a, b Target) int {
		return cmp.Or(cmp.Compare(b.Notification, a.Notification), cmp.Compare(b.ID, a.ID))
	})
	return found[:min(len(found), limit)], err
}

func (q *targetSearch) ofTasks(query *gorm.DB) *gorm.DB {
	if q.application != AnyApplication {
		query = query.Where("k.application_id = ?", q.application)
	}
	return whereSet(whereSet(query, hasBusinessKey+" AND k.business_key", q.BusinessKey), "k.topic", q.Topic)
}

// targets returns those of a query's targets t that match the whole filter.
func (q *targetSearch) targets(s *store.Session, query *gorm.DB, limit int) ([]Target, error) {
	query = q.ofTasks(query.Joins(s.JoinInOrder()+" notification_task k ON k.id = t.task_id")).
		Where("t.task_id BETWEEN ? AND ? AND (t.task_id < ? OR t.id < ?)", q.first, q.last, q.last, q.below)
	if q.Station != "" {
		query = query.Where("t.owner = ?", inbox.OfStation(q.Station))
	}
	if q.onlyUnsuccessful() {
		query = query.Where(unsuccessful)
	}
	if q.Reason != "" { // only these have one
		query = query.Where("t.status IN ?", []State{Failed, Skipped})
	}
	query = whereSet(whereSet(query, "t.status", q.Status), "t.reason", q.Reason)
	query = whereSet(whereSet(query, "t.channel", q.Channel), "t.provider", q.Provider)

	var rows []struct {
		Target
		Owner inbox.Owner
	}
	err := query.Select("t.*, t.task_id AS notification, t.item_id AS item, k.topic, k.business_key").
		Order("t.task_id DESC, t.id DESC").Limit(limit).Find(&rows).Error
	targets := make([]Target, len(rows))
	for i, row := range rows {
		row.Recipient, row.Station, row.CreatedAt = row.Owner.Recipient(), row.Owner.Station(), row.ID.Time()
		targets[i] = row.Target
	}
	return targets, err
}

// whereSet tests a column for a value, unless the value is empty.
func whereSet[S ~string](query *gorm.DB, column string, value S) *gorm.DB {
	if value == "" {
		return query
	}
	return query.Where(column+" = ?", string(value))
}
