package task

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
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
	// failures takes only what ops may have to act on, open or not.
	failures bool
	// sharedWith adds a station's own targets to those of the recipient.
	sharedWith string
	// bare is the owner of the targets at Address.
	bare inbox.Owner
	// windowed says that few targets lie between first and last.
	windowed bool
	idsOnly  bool
}

func (e *Engine) newTargetSearch(application int64, f TargetFilter, cursor string) (*targetSearch, error) {
	q := &targetSearch{
		TargetFilter: f, failures: f.Open, application: application,
		first: store.FirstID(store.At(f.From)), last: store.LastID, below: store.LastID,
	}
	if !f.To.IsZero() {
		q.last = store.FirstID(store.At(f.To)) - 1
	}
	if f.Notification != "" {
		id, ok := store.ParseID(string(f.Notification))
		if !ok {
			return nil, fault.Field("notification", "invalid_value", "must be the id of a notification")
		}
		q.first, q.last = max(q.first, id), min(q.last, id)
	}
	if f.Address != "" {
		var err error
		if q.bare, err = e.bareOwner(f.Address); err != nil {
			return nil, err
		}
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
		input.OneOf("status", f.Status, States()...), input.OneOf("channel", f.Channel, channel.Names()...),
		input.Key("recipient", f.Recipient), input.Key("station", f.Station), input.Key("business_key", f.BusinessKey),
		input.Key("provider", f.Provider), input.Key("reason", f.Reason), input.Key("topic", f.Topic), input.Key("template", f.Template),
	)
}

func (e *Engine) bareOwner(address input.ID) (inbox.Owner, error) {
	if strings.Contains(string(address), "@") {
		email, err := directory.Email("address", address)
		return inbox.Owner(emailKind + email), err
	}
	phone, err := e.directory.Phone("address", address)
	return inbox.Owner(phoneKind + phone), err
}

// byOwner reports whether the filter names whose targets to take.
func (q *targetSearch) byOwner() bool { return q.Recipient != "" || q.Station != "" || q.bare != "" }

func (q *targetSearch) onlyUnsuccessful() bool {
	return q.failures || q.Reason != "" || (q.Status != "" && q.Status != Succeeded)
}

// failureStates are those that ops may have to act on.
var failureStates = []State{Failed, Unknown, Skipped}

// byStatus splits a search that takes several states, each of which the index
// holds in order.
func (q *targetSearch) byStatus() (parts []*targetSearch) {
	if !q.onlyUnsuccessful() || q.Status != "" {
		return []*targetSearch{q}
	}
	states := failureStates
	if !q.failures {
		states = append(slices.Clone(states), Pending, Processing, Canceled)
	}
	for _, state := range states {
		part := *q
		part.Status = state
		parts = append(parts, &part)
	}
	return parts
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
	if q.byOwner() {
		return q.ofOwners(s, limit)
	}
	if q.Open && q.BusinessKey == "" {
		return q.newestOpen(s, limit)
	}
	for _, part := range q.byStatus() {
		more, err := part.walk(s, limit)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return newest(found, limit), nil
}

func newest(targets []Target, limit int) []Target {
	slices.SortFunc(targets, func(a, b Target) int {
		return cmp.Or(cmp.Compare(b.Notification, a.Notification), cmp.Compare(b.ID, a.ID))
	})
	targets = slices.CompactFunc(targets, func(a, b Target) bool { return a.ID == b.ID })
	return targets[:min(len(targets), limit)]
}

func targetsBy(s *store.Session, index string) *gorm.DB {
	return s.ORM().Table("notification_target t" + s.Using(index))
}

func (q *targetSearch) walk(s *store.Session, limit int) (found []Target, err error) {
	if q.Status == Processing {
		return q.targets(s, targetsBy(s, "target_id"), limit)
	}
	index := store.PrimaryKey
	if q.onlyUnsuccessful() {
		index = "target_status"
	}
	if q.windowed || (q.onlyUnsuccessful() && q.BusinessKey == "") {
		return q.targets(s, targetsBy(s, index), limit)
	}
	// One query, ordered across both tables, would sort every match. So the tasks
	// are walked newest first, a step at a time, until the page is full.
	const step = 256
	for last := q.last; len(found) < limit; {
		tasks, err := q.tasks(s, last, step)
		if err != nil || len(tasks) == 0 {
			return found, err
		}
		more, err := q.targets(s, targetsBy(s, index).Where("t.task_id IN ?", tasks), limit-len(found))
		if found = append(found, more...); err != nil || len(tasks) < step {
			return found, err
		}
		last = tasks[step-1] - 1
	}
	return found, nil
}

// tasks returns the newest matching tasks, from last down.
func (q *targetSearch) tasks(s *store.Session, last store.ID, limit int) (ids []store.ID, err error) {
	err = q.ofTasks(s.ORM().Table("notification_task k"+s.Using(q.taskIndex()))).
		Where("k.id BETWEEN ? AND ?", q.first, last).Order("k.id DESC").Limit(limit).Pluck("k.id", &ids).Error
	return ids, err
}

// owners lists whose targets a search by recipient or station has to look at. What
// went to a station's accounts is found through those that it has now.
func (q *targetSearch) owners(s *store.Session) ([]inbox.Owner, error) {
	if q.bare != "" {
		return []inbox.Owner{q.bare}, nil
	}
	if q.Recipient != "" && q.sharedWith != "" {
		return []inbox.Owner{inbox.OfRecipient(string(q.Recipient)), inbox.OfStation(q.sharedWith)}, nil
	}
	if q.Recipient != "" {
		return []inbox.Owner{inbox.OfRecipient(string(q.Recipient))}, nil
	}
	station := string(q.Station)
	owners := []inbox.Owner{inbox.OfStation(station)}
	accounts, err := directory.Accounts(s, []string{station})
	for _, account := range accounts[station] {
		owners = append(owners, inbox.OfRecipient(account.ID))
	}
	return owners, err
}

// ofOwners merges the targets in the index with those that the owners' items stand for.
func (q *targetSearch) ofOwners(s *store.Session, limit int) (found []Target, err error) {
	owners, err := q.owners(s)
	for i := 0; err == nil && i < len(owners); i++ {
		var indexed, delivered []Target
		indexed, err = q.targets(s, targetsBy(s, "target_owner").Where("t.indexed_owner = ?", owners[i]), limit)
		if err == nil && !q.onlyUnsuccessful() && (i == 0 || q.Recipient != "") {
			delivered, err = q.targets(s, s.ORM().Table("inbox_item i").Where(inbox.ItemsOfOwner, owners[i]).
				Joins(s.JoinInOrder()+" notification_target t ON t.task_id = i.content_id AND t.id = i.id"), limit)
		}
		found = newest(slices.Concat(found, indexed, delivered), limit)
	}
	return found, err
}

func (q *targetSearch) ofTasks(query *gorm.DB) *gorm.DB {
	if q.application != AnyApplication {
		query = query.Where("k.application_id = ?", q.application)
	}
	query = whereSet(query, hasBusinessKey+" AND k.business_key", q.BusinessKey)
	return whereSet(whereSet(query, "k.topic", q.Topic), "k.template", q.Template)
}

func (q *targetSearch) joinTasks(s *store.Session, query *gorm.DB) *gorm.DB {
	return q.ofTasks(query.Joins(s.JoinInOrder() + " notification_task k ON k.id = t.task_id"))
}

// ofResults tests what both a target and its entry among the failures have, but for the status.
func (q *targetSearch) ofResults(query *gorm.DB) *gorm.DB {
	if q.first != 0 || q.last != store.LastID {
		query = query.Where("t.task_id BETWEEN ? AND ? AND (t.task_id < ? OR t.id < ?)", q.first, q.last, q.last, q.below)
	}
	if !q.FinishedBy.IsZero() {
		query = query.Where("t.finished_at BETWEEN 1 AND ?", int64(store.At(q.FinishedBy)))
	}
	if q.ExactCause {
		query = query.Where("t.provider = ? AND t.reason = ?", q.Provider, string(q.Reason))
	}
	return whereSet(whereSet(whereSet(query, "t.reason", q.Reason), "t.channel", q.Channel), "t.provider", q.Provider)
}

// matching narrows a query's targets t to those that match the whole filter.
func (q *targetSearch) matching(s *store.Session, query *gorm.DB) *gorm.DB {
	query = q.ofResults(q.joinTasks(s, query))
	if q.Recipient != "" && q.sharedWith == "" {
		query = query.Where("t.owner = ?", inbox.OfRecipient(string(q.Recipient)))
	}
	query = whereSet(query, "t.owner", q.bare)
	if q.Station != "" {
		query = query.Where("(t.owner = ? OR t.station = ?)", inbox.OfStation(string(q.Station)), string(q.Station))
	}
	if q.onlyUnsuccessful() {
		query = query.Where(unsuccessful)
	}
	if q.failures {
		query = query.Where(failureCondition)
	}
	if q.Open {
		query = query.Where(stillOpen)
	}
	switch q.Status {
	case Processing, Pending:
		// There may be more of them than a statement takes values.
		leased, err := leasedTargets(s)
		list := []byte("0")
		for _, id := range leased {
			list, _ = id.AppendText(append(list, ','))
		}
		test := map[State]string{Processing: "IN", Pending: "NOT IN"}[q.Status]
		query = query.Where("t.status = ? AND t.id "+test+" ("+string(list)+")", Pending)
		_ = query.AddError(err) // the query returns it
	default:
		query = whereSet(query, "t.status", q.Status)
	}
	return query
}

const newestFirst = "t.task_id DESC, t.id DESC"

// targets returns the newest of a query's targets t that match the whole filter.
func (q *targetSearch) targets(s *store.Session, query *gorm.DB, limit int) ([]Target, error) {
	columns := "t.*, t.task_id AS notification, t.item_id AS item, t.digest_id AS digest, k.topic, k.business_key, k.template"
	if q.idsOnly {
		columns = "t.id, t.task_id AS notification"
	}
	var rows []struct {
		Target
		Owner inbox.Owner
	}
	err := q.matching(s, query).Select(columns).Order(newestFirst).Limit(limit).Find(&rows).Error
	targets := make([]Target, len(rows))
	for i, row := range rows {
		row.Recipient, row.Station, row.CreatedAt = row.Owner.Recipient(), row.Owner.Station()+row.Station, row.ID.Time()
		row.Address = mask(row.Address)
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
