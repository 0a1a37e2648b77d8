package task

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Target is one notification on its way to one recipient, station or address, on one channel.
type Target struct {
	ID            store.ID     `json:"id"`
	Notification  store.ID     `json:"notification"`
	Channel       channel.Name `json:"channel"`
	Recipient     string       `json:"recipient" doc:"Empty for what goes to a station as a whole, to a bare address, or to nobody"`
	Station       string       `json:"station" doc:"Set if the request named the station"`
	Address       string       `json:"address,omitzero" doc:"Masked"`
	Status        State        `json:"status"`
	Reason        string       `json:"reason" doc:"Why it has not succeeded: one of our reasons, or the provider's error code"`
	Attempts      int          `json:"attempts" doc:"Calls to a provider, but for those that found it paused"`
	Provider      string       `json:"provider,omitzero"`
	WaitingFor    string       `json:"waiting_for,omitzero" enum:"time,quiet_hours,digest,turn,provider,retry,worker" gorm:"-"`
	NextAttemptAt store.Time   `json:"next_attempt_at,omitzero" gorm:"-"`
	Item          store.ID     `json:"item,omitzero" doc:"The inbox item that it became"`
	Topic         string       `json:"topic,omitzero"`
	BusinessKey   string       `json:"business_key,omitzero"`
	Template      string       `json:"template,omitzero"`
	Digest        store.ID     `json:"digest,omitzero" doc:"The notification that it went out in with others, and whose result it shares"`
	ReplayOf      *store.ID    `json:"replay_of" nullable:"true"`
	SupersededBy  *store.ID    `json:"superseded_by" nullable:"true"`
	CreatedAt     store.Time   `json:"created_at"`
	FinishedAt    store.Time   `json:"finished_at,omitzero"`
	DeliveredAt   store.Time   `json:"delivered_at,omitzero" doc:"By a receipt"`
	DismissedAt   store.Time   `json:"dismissed_at,omitzero"`

	Explanation *channel.Explanation `json:"explanation,omitzero" doc:"Of its reason, or of why its provider is paused" gorm:"-"`
}

// What a pending target waits for, unless its reason is quiet_hours or digest.
const (
	waitTime     = "time"     // its send_at, or its step of an escalation
	waitTurn     = "turn"     // an earlier target with its ordering key
	waitProvider = "provider" // which is paused, or has asked for a rest
	waitRetry    = "retry"    // the end of a backoff, or of a limit on its address
	waitWorker   = "worker"
)

// TargetFilter narrows the list of targets. Empty fields match all.
type TargetFilter struct {
	Notification input.ID     `query:"notification" json:"notification,omitzero"`
	Status       State        `query:"status" json:"status,omitzero"`
	Channel      channel.Name `query:"channel" json:"channel,omitzero"`
	Recipient    input.ID     `query:"recipient" json:"recipient,omitzero"`
	Station      input.ID     `query:"station" json:"station,omitzero"`
	Address      input.ID     `query:"address" json:"address,omitzero" doc:"A phone number or e-mail address that a send named bare, in to.phones or to.emails"`
	BusinessKey  input.ID     `query:"business_key" json:"business_key,omitzero"`
	Provider     string       `query:"provider" json:"provider,omitzero"`
	Reason       input.ID     `query:"reason" json:"reason,omitzero"`
	ExactCause   bool         `query:"exact_cause" json:"exact_cause,omitzero" doc:"An empty provider or reason matches only the targets that have none"`
	Topic        input.ID     `query:"topic" json:"topic,omitzero"`
	Template     input.ID     `query:"template" json:"template,omitzero"`
	Open         bool         `query:"open" json:"open,omitzero" doc:"Only failures that have been neither replayed nor dismissed"`
	FinishedBy   time.Time    `query:"finished_by" json:"finished_by,omitzero" doc:"Targets that had their result at or before this time"`
	From         time.Time    `query:"from" json:"from,omitzero" doc:"Notifications accepted at or after this time"`
	To           time.Time    `query:"to" json:"to,omitzero" doc:"Notifications accepted before this time"`
}

// Targets lists an application's targets, those of the newest notification first. If partial,
// a page that would take long to fill comes back short, with a cursor.
func (e *Engine) Targets(ctx context.Context, application int64, filter TargetFilter, cursor string, limit int, partial bool) (store.Page[Target], error) {
	search, err := e.newTargetSearch(application, filter, cursor)
	if err != nil {
		return store.Page[Target]{}, err
	}
	var targets []Target
	var rest string
	err = e.db.Search(ctx, func(s *store.Session) (err error) {
		if partial {
			if rest, err = search.narrow(s); err != nil {
				return err
			}
		}
		if targets, err = search.run(s, limit+1); err != nil {
			return err
		}
		return e.describe(s, targets)
	})
	for i := range targets {
		// A target may have been claimed, or settled, between the two queries.
		if open := filter.Status == Pending || filter.Status == Processing; open {
			targets[i].Status = filter.Status
		}
	}
	page := store.NewPage(targets, limit, func(t Target) string { return cursorAt(t.Notification, t.ID) })
	page.NextCursor = cmp.Or(page.NextCursor, rest)
	return page, err
}

// describe adds what the targets' own rows do not say.
func (e *Engine) describe(s *store.Session, targets []Target) error {
	err, set := e.addWaiting(s, targets), e.providers.Current()
	for i := range targets {
		t := &targets[i]
		t.Explanation = explanation(set, t.Provider, t.Reason)
		if p := set.Get(t.Provider); t.WaitingFor == waitProvider && p != nil && p.State.Code != "" {
			t.Explanation = explanation(set, p.Name, p.State.Code)
		}
	}
	return err
}

// addWaiting tells, from their deliveries, which pending targets are being sent and
// what the others wait for.
func (e *Engine) addWaiting(s *store.Session, targets []Target) error {
	var keys []targetKey
	var queued []store.ID
	pending := map[store.ID]*Target{}
	for i := range targets {
		if t := &targets[i]; t.Status == Pending && t.Provider == "" {
			t.WaitingFor, pending[t.ID], queued = cmp.Or(t.Reason, waitTime), t, append(queued, t.ID)
		} else if t.Status == Pending {
			pending[t.ID], keys = t, append(keys, targetKey{t.Notification, t.ID})
		}
	}
	const times = "SELECT target_id, COALESCE(closes_at, due_at) FROM notification_queue LEFT JOIN digest_window w ON w.id = window_id WHERE target_id IN "
	err := store.QueryIn(s, times, queued, "", func(row store.Row) error {
		var id store.ID
		var at store.Time
		err := row.Scan(&id, &at)
		if t := pending[id]; t != nil && at != never {
			t.NextAttemptAt = at
		}
		return err
	})
	if err != nil {
		return err
	}
	deliveries, err := findDeliveries(s, keys, "")
	for _, d := range deliveries {
		switch t, p := pending[d.id], e.providers.Current().Get(d.provider); {
		case d.lane >= leasedLane:
			t.Status = Processing
		case d.holder == parked:
			t.WaitingFor = waitTurn
		case p == nil || !p.Available(s.Now()):
			t.WaitingFor = waitProvider
		case d.due > s.Now() && t.Reason == reasonQuietHours:
			t.WaitingFor, t.NextAttemptAt = t.Reason, d.due
		case d.due > s.Now():
			t.WaitingFor, t.NextAttemptAt = waitRetry, d.due
		default:
			t.WaitingFor = waitWorker
		}
	}
	return err
}

// mask shows enough of an address to tell it from another, since those who may see
// targets need not be allowed the directory.
func mask(address string) string {
	name, domain, isEmail := strings.Cut(address, "@")
	runes := []rune(name)
	if len(runes) == 0 {
		return ""
	}
	if isEmail {
		return string(runes[0]) + "***@" + domain
	}
	head, tail := len(runes)*3/7, len(runes)*2/7
	return string(runes[:head]) + "****" + string(runes[len(runes)-tail:])
}
