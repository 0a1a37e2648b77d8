package inbox

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// A snooze is a state, which a row of inbox_wake ends. So no list or count has to
// compare a time, and both change in the same commit. A row whose item has moved
// on since, as by a recall, wakes nothing.

const (
	maxSnooze = 365 * 24 * time.Hour
	wakeStep  = 200
	nextWake  = "SELECT MIN(wake_at) FROM inbox_wake"
	// endSnooze goes before an assignment to the state, which MySQL would let it see.
	endSnooze = "wake_at = CASE state WHEN 5 THEN 0 ELSE wake_at END"
)

// Snooze says when an item comes back, in one of two ways.
type Snooze struct {
	Until time.Time       `json:"until,omitzero" doc:"Within 365 days, and before the item expires"`
	For   *input.Duration `json:"for,omitzero" doc:"In place of until, such as 2h"`
}

// end returns that time, and the field that gave it.
func (s Snooze) end(now store.Time) (until store.Time, field string, err error) {
	switch until = store.At(s.Until); {
	case s.For == nil && s.Until.IsZero():
		return 0, "", fault.Field("until", "required", "give until, a time, or for, a duration such as 2h")
	case s.For != nil && !s.Until.IsZero():
		return 0, "", fault.Field("for", "invalid_value", "give either until or for, not both")
	case s.For != nil:
		return now.Add(time.Duration(*s.For)), "for", s.For.Check("for", time.Second, maxSnooze)
	case until <= now || until > now.Add(maxSnooze):
		return 0, "", fault.Field("until", "out_of_range", "must be in the future, by at most 365 days")
	}
	return until, "until", nil
}

// Snooze hides a private item, whatever its state, until it comes back unread.
func (in *Inbox) Snooze(ctx context.Context, recipient string, id store.ID, snooze Snooze) (Item, error) {
	until, field, err := snooze.end(in.db.Now())
	if err != nil {
		return Item{}, err
	}
	return in.changeItem(ctx, recipient, id, false, func(tx *store.Tx, _ viewer, item Item) (int, error) {
		if item.Station != "" {
			return 0, fault.New(fault.Conflict, "shared_item", "a station's shared item cannot be snoozed, since that would hide it from the other accounts too")
		}
		if item.ExpiresAt.Passed(until) {
			return 0, fault.Field(field, "out_of_range", "must end before the item's expires_at, or it would never come back")
		}
		const set = "wake_at = ?, read_at = 0, archived_at = 0, archived_by = '', state = 5"
		n, err := in.update(tx, item.owner, set, []any{until}, itemsOf(item.owner, visible, tx.Now()).and("id = ?", id))
		if err != nil {
			return 0, err
		}
		return n, tx.Insert(store.NewRows("inbox_wake", "wake_at", "item_id", "owner").Add(until, id, string(item.owner)).OrKeep("wake_at", "item_id"))
	})
}

func forgetWake(tx *store.Tx, at store.Time, item store.ID) error {
	return tx.Later("DELETE FROM inbox_wake WHERE wake_at = ? AND item_id = ?", at, item)
}

// wake brings back some of the items that are due. It needs no lease: if the node
// dies, the locks end and nothing has happened.
func (in *Inbox) wake(ctx context.Context) (found bool, err error) {
	err = in.db.Write(ctx, func(tx *store.Tx) error {
		var times []store.Time
		var items []store.ID
		var owners []string
		err := tx.Query("SELECT wake_at, item_id, owner FROM inbox_wake WHERE wake_at <= ? ORDER BY wake_at, item_id LIMIT ?"+tx.SkipLocked(),
			[]any{tx.Now(), wakeStep}, func(row store.Row) error {
				i := len(items)
				times, items, owners = append(times, 0), append(items, 0), append(owners, "")
				return row.Scan(&times[i], &items[i], &owners[i])
			})
		for i := 0; err == nil && i < len(items); i++ {
			err = fault.First(
				tx.Later(updateItems(tx)+"state = 0 WHERE owner = ? AND "+string(snoozed)+" AND id = ? AND wake_at = ?", owners[i], items[i], times[i]),
				forgetWake(tx, times[i], items[i]),
			)
		}
		found = len(items) > 0
		in.cache.Changes(tx, 0, owners...)
		return err
	})
	return found, err
}
