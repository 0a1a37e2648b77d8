package inbox

import (
	"context"
	"maps"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Count is how many items a user has not read.
type Count struct {
	Count   int            `json:"count"`
	ByTopic map[string]int `json:"by_topic" doc:"Items without a topic are only in count"`
}

func (c Count) equal(other Count) bool {
	return c.Count == other.Count && maps.Equal(c.ByTopic, other.ByTopic)
}

// tally is a count with the time at which an expiry next changes it, or zero.
type tally struct {
	Unread  Count      `json:"unread"`
	Changes store.Time `json:"changes,omitzero"`
}

func (t *tally) add(other tally) {
	t.Unread.Count += other.Unread.Count
	for topic, n := range other.Unread.ByTopic {
		if t.Unread.ByTopic == nil {
			t.Unread.ByTopic = map[string]int{}
		}
		t.Unread.ByTopic[topic] += n
	}
	if other.Changes != 0 && (t.Changes == 0 || other.Changes < t.Changes) {
		t.Changes = other.Changes
	}
}

// Unread counts what the list of unread items holds.
func (in *Inbox) Unread(ctx context.Context, recipient string) (Count, error) {
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return Count{}, err
	}
	sum, err := in.tally(ctx, v)
	return sum.Unread, err
}

func (in *Inbox) tally(ctx context.Context, v viewer) (sum tally, err error) {
	for _, owner := range v.owners() {
		part, err := cache.Load(in.cache, string(owner), func() (tally, store.Time, error) {
			t, err := in.recount(ctx, owner)
			return t, t.Changes, err
		})
		if err != nil {
			return sum, err
		}
		in.drift.offer(owner)
		sum.add(part)
	}
	return sum, nil
}

// largeInbox is the unread count from which counting it all after each new item is slow.
const largeInbox = 2000

// recount asks the database, but of a large inbox only about its newest items.
func (in *Inbox) recount(ctx context.Context, owner Owner) (sum tally, err error) {
	var older cache.Settled[tally]
	if _, large := in.large.GetIfPresent(owner); large {
		older, err = cache.LoadSettled(in.cache, string(owner), func(floor store.ID) (tally, store.Time, error) {
			t, err := in.count(ctx, owner, floor)
			return t, t.Changes, err
		})
	}
	if err == nil && older.Floor == 0 {
		sum, err = in.count(ctx, owner, store.LastID)
	} else if err == nil {
		sum.add(older.Value)
		err = in.db.Read(ctx, func(s *store.Session) error {
			newer := itemsOf(owner, unread, s.Now()).and("id >= ?", older.Floor)
			return s.Query("SELECT topic, COUNT(*), COALESCE(MIN(NULLIF(expires_at, 0)), 0) FROM inbox_item"+s.Using(store.PrimaryKey)+
				" WHERE "+newer.sql+" GROUP BY topic", newer.args, sum.addRow)
		})
	}
	if sum.Unread.Count >= largeInbox {
		in.large.Set(owner, struct{}{})
	} else if older.Floor != 0 {
		in.large.Invalidate(owner)
	}
	return sum, err
}

// count asks the database about the items below an id.
func (in *Inbox) count(ctx context.Context, owner Owner, below store.ID) (t tally, err error) {
	err = in.db.Read(ctx, func(s *store.Session) error {
		// Taken apart, the items that never expire come out of the index already
		// grouped, and the expired ones are not visited.
		all := itemsOf(owner, unread, s.Now())
		if below != store.LastID {
			all = all.and("id + 0 < ?", below) // no reason to leave that index
		}
		lasting, expiring := all.and("expires_at = 0"), all.and("expires_at > ?", s.Now())
		query := s.Union([]string{
			"SELECT topic, COUNT(*), 0 FROM inbox_item WHERE " + lasting.sql + " GROUP BY topic",
			"SELECT topic, COUNT(*), MIN(expires_at) FROM inbox_item WHERE " + expiring.sql + " GROUP BY topic",
		})
		return s.Query(query, append(lasting.args, expiring.args...), t.addRow)
	})
	return t, err
}

// addRow adds a topic, its count and its next expiry.
func (t *tally) addRow(row store.Row) error {
	var topic string
	var part tally
	err := row.Scan(&topic, &part.Unread.Count, &part.Changes)
	if topic != "" {
		part.Unread.ByTopic = map[string]int{topic: part.Unread.Count}
	}
	t.add(part)
	return err
}

// Recount is a count made afresh.
type Recount struct {
	Count
	Previous int `json:"previous" doc:"The count that was served just before"`
}

// Recount forgets what is cached for a recipient, counts from the database, and
// sends the result to their open streams.
func (in *Inbox) Recount(ctx context.Context, recipient string) (Recount, error) {
	in.cache.Drop(0, directory.AccessKey(recipient))
	v, err := in.viewer(ctx, recipient)
	if err != nil {
		return Recount{}, err
	}
	before, err := in.tally(ctx, v)
	if err != nil {
		return Recount{}, err
	}
	for _, owner := range v.owners() {
		in.cache.Drop(0, string(owner))
	}
	after, err := in.tally(ctx, v)
	return Recount{Count: after.Unread, Previous: before.Unread.Count}, err
}
