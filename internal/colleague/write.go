package colleague

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// perMinute is how many messages one sender may write in any minute.
const perMinute = 20

// Write sends a message to a user's colleagues. Under a key, which is the user's own, a
// repeat gives the first message and says so, even if the station has changed since.
func (c *Colleagues) Write(ctx context.Context, user string, m Message, key string) (sent SentMessage, replayed bool, err error) {
	station, err := c.stationOf(ctx, user)
	if err = fault.First(err, m.normalize(), input.Key("idempotency_key", key)); err != nil {
		return sent, false, err
	}
	text, err := json.Marshal(&m)
	if err != nil {
		return sent, false, err
	}
	w := writing{Message: m, sender: Colleague{ID: user}, station: station, key: key, fingerprint: secret.Sum(c.fingerprintKey, text)[:16]}
	var id store.ID
	err = c.db.Write(ctx, func(tx *store.Tx) (err error) {
		// The lock makes a sender's messages take turns, so that the key and the rate hold on every node.
		if _, err = tx.Get("SELECT name FROM recipient WHERE id = ?"+tx.ForUpdate(), []any{user}, &w.sender.Name); err != nil {
			return err
		}
		id, err = w.earlier(tx)
		if replayed = id != 0; err == nil && !replayed {
			id, err = c.store(tx, &w)
		}
		return err
	})
	if err == nil {
		sent, err = c.message(ctx, user, id)
	}
	return sent, replayed, err
}

// writing is a checked message on its way into the database.
type writing struct {
	Message
	sender       Colleague
	station, key string
	fingerprint  []byte
}

// earlier returns the message that the key was used for, or zero.
func (w *writing) earlier(tx *store.Tx) (id store.ID, err error) {
	if w.key == "" {
		return 0, nil
	}
	var fingerprint []byte
	found, err := tx.Get("SELECT task_id, fingerprint FROM colleague_message WHERE sender = ? AND idempotency_key = ?",
		[]any{w.sender.ID, w.key}, &id, &fingerprint)
	if found && !bytes.Equal(fingerprint, w.fingerprint) {
		return 0, fault.Field("idempotency_key", "idempotency_conflict", "was used for a different message; use a new key for a new message")
	}
	return id, err
}

func (c *Colleagues) store(tx *store.Tx, w *writing) (store.ID, error) {
	if err := w.checkRate(tx); err != nil {
		return 0, err
	}
	to, err := w.audience(&tx.Session)
	if err != nil {
		return 0, err
	}
	send, err := w.send(w.sender, to)
	if err != nil {
		return 0, err
	}
	prepared, err := c.tasks.Prepare(c.caller, send)
	if err != nil {
		return 0, err
	}
	results, err := c.tasks.Store(tx, prepared)
	if err = fault.First(err, results[0].Err); err != nil {
		return 0, err
	}
	row := store.NewRows("colleague_message", "task_id", "sender", "everyone", "idempotency_key", "fingerprint").
		Add(results[0].ID, w.sender.ID, w.Everyone, sql.NullString{String: w.key, Valid: w.key != ""}, w.fingerprint)
	return results[0].ID, tx.Insert(row)
}

func (w *writing) checkRate(tx *store.Tx) error {
	var oldest store.ID
	found, err := tx.Get("SELECT task_id FROM colleague_message"+tx.Using("colleague_sender")+" WHERE sender = ? ORDER BY task_id DESC LIMIT 1 OFFSET ?",
		[]any{w.sender.ID, perMinute - 1}, &oldest)
	if wait := oldest.Time().Add(time.Minute).Sub(tx.Now()); found && wait > 0 {
		f := fault.New(fault.RateLimited, "rate_limited", "one account may write %d messages a minute; wait a little", perMinute)
		f.RetryAfter = wait
		return f
	}
	return err
}

// audience looks only inside the station, so a refusal tells nothing of who exists elsewhere.
func (w *writing) audience(s *store.Session) ([]Colleague, error) {
	if w.Everyone {
		all, err := others(s, w.station, w.sender.ID, maxRecipients+1, "TRUE")
		switch {
		case err == nil && len(all) == 0:
			err = fault.Field("everyone", "empty_audience", "the station has no other active account")
		case len(all) > maxRecipients:
			err = fault.Field("everyone", "too_many", "the station has more than %d other accounts; name the recipients", maxRecipients)
		}
		return all, err
	}
	list, args := store.In(nil, w.Recipients)
	found, err := others(s, w.station, w.sender.ID, maxRecipients, "id IN "+list, args...)
	for _, id := range w.Recipients {
		if err == nil && !slices.ContainsFunc(found, func(c Colleague) bool { return c.ID == string(id) }) {
			err = fault.Field("recipients", "not_a_colleague", "%q is not another active account of your station", id)
		}
	}
	return found, err
}
