// Package inbox keeps what users read on their PC: content stored once, an item
// with its own state for each owner, unread counts and live feeds.
package inbox

import (
	"context"
	"log/slog"
	"strings"
	"sync"

	"github.com/maypok86/otter/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Inbox serves every user's inbox.
type Inbox struct {
	db        *store.DB
	cache     *cache.Cache
	directory *directory.Directory
	box       *secret.Box
	log       *slog.Logger
	contents  *otter.Cache[store.ID, *Content]
	drift     drift
	waker     *job.Poller
	// large is the owners that had many unread items when last counted here.
	large *otter.Cache[Owner, struct{}]
}

// New returns the inbox service. box encrypts sensitive content.
func New(db *store.DB, c *cache.Cache, d *directory.Directory, box *secret.Box, metrics prometheus.Registerer, log *slog.Logger) *Inbox {
	in := &Inbox{
		db: db, cache: c, directory: d, box: box, log: log, contents: newContentCache(), drift: newDrift(metrics),
		large: otter.Must(&otter.Options[Owner, struct{}]{MaximumSize: 10_000}),
	}
	in.waker = job.NewPoller(db, log, nextWake, in.wake)
	return in
}

// Run wakes snoozed items and samples cached counts until ctx ends.
func (in *Inbox) Run(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { in.waker.Run(ctx) })
	in.sample(ctx)
	group.Wait()
}

// Owner is whose an item is: a kind and an id, so that station 88 is not
// recipient 88. It is also the cache key of the owner's unread count.
type Owner string

const (
	recipientKind = "r:"
	stationKind   = "s:"
)

// OfRecipient returns the owner of a recipient's private items.
func OfRecipient(id string) Owner { return Owner(recipientKind + id) }

// OfStation returns the owner of a station's shared items.
func OfStation(id string) Owner { return Owner(stationKind + id) }

// Recipient returns the recipient's id, or "" for another kind of owner.
func (o Owner) Recipient() string { return o.id(recipientKind) }

// Station returns the station's id, or "" for another kind of owner.
func (o Owner) Station() string { return o.id(stationKind) }

func (o Owner) id(kind string) string {
	if id, ok := strings.CutPrefix(string(o), kind); ok {
		return id
	}
	return ""
}

// viewer is a recipient looking at their inbox.
type viewer struct {
	recipient string
	access    directory.Access
}

func (in *Inbox) viewer(ctx context.Context, recipient string) (viewer, error) {
	access, err := in.directory.Admit(ctx, recipient)
	return viewer{recipient: recipient, access: access}, err
}

// owners returns those whose items the viewer sees.
func (v viewer) owners() []Owner {
	if v.access.Station == "" {
		return []Owner{OfRecipient(v.recipient)}
	}
	return []Owner{OfRecipient(v.recipient), OfStation(v.access.Station)}
}

// states is a test on an item's stored state: 0 unread, 1 read, 2 archived,
// 3 deleted by its owner, 4 recalled by its sender, 5 snoozed. Every query names
// states, because on SQLite the state is part of the key.
type states string

const (
	unread     states = "state = 0"
	read       states = "state = 1"
	archived   states = "state = 2"
	snoozed    states = "state = 5"
	listed     states = "state IN (0,1)"
	unarchived states = "state IN (0,1,5)"
	visible    states = "state IN (0,1,2,5)"
	anyState   states = "state IN (0,1,2,3,4,5)"
)

// condition is a WHERE clause on inbox_item, with its arguments.
type condition struct {
	sql  string
	args []any
}

// itemsOf selects an owner's unexpired items in the given states. Lists, counts
// and changes all start from it, which is why they agree.
func itemsOf(owner Owner, in states, now store.Time) condition {
	return condition{"owner = ? AND " + string(in) + " AND (expires_at = 0 OR expires_at > ?)", []any{string(owner), int64(now)}}
}

func (c condition) and(sql string, args ...any) condition {
	return condition{c.sql + " AND " + sql, append(c.args[:len(c.args):len(c.args)], args...)}
}
