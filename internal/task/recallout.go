package task

import (
	"context"
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/provider"
	"github.com/notifyhub/notifyhub/internal/store"
)

// recallLimit is how long one request goes on asking providers to recall.
const recallLimit = time.Minute

// ProviderRecall counts the targets whose provider can take a message back.
type ProviderRecall struct {
	Recalled int `json:"recalled"`
	Failed   int `json:"failed" doc:"Their histories say why. Recalling again tries them again"`
}

// The lines that a recall adds to a history.
const (
	recalled    = "recalled"
	notRecalled = "not_recalled"
)

// recallSent asks the providers that can to take a task's messages back. The
// histories say which have been, so asking again goes on where this ended.
func (e *Engine) recallSent(ctx context.Context, t *record) (result ProviderRecall, err error) {
	if !slices.ContainsFunc(e.providers.Current().All(), func(p *provider.Provider) bool {
		_, can := p.Sender.(channel.Recaller)
		return can && slices.Contains(t.message.Channels, p.Traits.Channel)
	}) {
		return result, nil
	}
	sent, done := map[reference][]store.ID{}, map[reference]bool{}
	err = e.db.Search(ctx, func(s *store.Session) error {
		query := "SELECT t.id, a.provider, a.reference, a.outcome FROM notification_target t " + s.JoinInOrder() + " notification_attempt a ON a.target_id = t.id" +
			" WHERE a.reference <> '' AND a.outcome IN (?, ?) AND t.task_id IN "
		tasks, err := withRecalledDigests(s, t)
		if err != nil {
			return err
		}
		return store.QueryIn(s, query, tasks, "", func(row store.Row) error {
			var id store.ID
			var r reference
			var outcome string
			err := row.Scan(&id, &r.provider, &r.name, &outcome)
			if outcome == recalled {
				done[r] = true
			} else {
				sent[r] = append(sent[r], id)
			}
			return err
		}, channel.Accepted.String(), recalled)
	})
	deadline := time.Now().Add(recallLimit)
	for r, targets := range sent {
		p := e.providers.Current().Get(r.provider)
		if p == nil {
			continue
		}
		recaller, can := p.Sender.(channel.Recaller)
		if can && !done[r] && err == nil && time.Now().Before(deadline) {
			done[r], err = e.recallOne(ctx, t, p, recaller, r.name, targets)
		}
		if done[r] {
			result.Recalled += len(targets)
		} else if can {
			result.Failed += len(targets)
		}
	}
	return result, err
}

// withRecalledDigests returns a task's id, and those of its digests that have been
// recalled with all their events.
func withRecalledDigests(s *store.Session, t *record) (ids []store.ID, err error) {
	if t.message.Digest != nil {
		err = s.ORM().Table("notification_target t").Joins(s.JoinInOrder()+" notification_task k ON k.id = t.digest_id").
			Where("t.task_id = ? AND k.recalled_at <> 0", t.id).Pluck("k.id", &ids).Error
	}
	return append(ids, t.id), err
}

func (e *Engine) recallOne(ctx context.Context, t *record, p *provider.Provider, recaller channel.Recaller, name string, targets []store.ID) (done bool, err error) {
	calling, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(p.Timeout))
	defer cancel()
	at, began := e.db.Now(), time.Now()
	v := recaller.Recall(calling, name)
	took, outcome := time.Since(began), notRecalled
	if p.Clean(&v); v.Class == channel.Accepted {
		outcome = recalled
	}
	v.Reference = name
	return outcome == recalled, e.db.Write(ctx, func(tx *store.Tx) error {
		l := e.newLedger(tx)
		for _, id := range targets {
			l.log(t, id, p.Name, at, took, outcome, &v)
		}
		return l.flush()
	})
}
