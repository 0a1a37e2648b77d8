// Package audit records who changed something, and why. An entry commits with
// the change that it describes.
package audit

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const maxReason = 500 // characters

// Note is what a caller says about a change.
type Note struct {
	Reason string `json:"reason,omitzero" maxLength:"500" doc:"Why; kept in the audit log"`
	By     string `json:"by,omitzero" doc:"The person who asks, if several share the API key"`
}

// Check refuses a note that cannot be stored, or that lacks a reason that is needed.
func (n Note) Check(needsReason bool) error {
	if needsReason && n.Reason == "" {
		return fault.Field("reason", "required", "is required; say why, for the audit log")
	}
	return fault.First(input.Chars("reason", n.Reason, maxReason), input.Key("by", n.By))
}

// Entry is one change.
type Entry struct {
	ID          store.ID     `json:"id"`
	At          store.Time   `json:"at"`
	Application string       `json:"application" doc:"Whose API key made it; empty for the server itself"`
	Key         store.ID     `json:"key,omitzero" doc:"Absent for the admin key of the settings"`
	Action      string       `json:"action" example:"replay.start"`
	Subject     string       `json:"subject"`
	Detail      input.Object `json:"detail,omitzero"`
	Note
}

// Add records a change. who is nil for the server itself; detail is nil or becomes
// a JSON object, and holds no secret.
func Add(tx *store.Tx, who *auth.Caller, action, subject string, note Note, detail any) (err error) {
	var text []byte
	if detail != nil {
		if text, err = json.Marshal(detail, json.Deterministic(true)); err != nil {
			return err
		}
	}
	if who == nil {
		who = &auth.Caller{}
	}
	rows := store.NewRows("audit", "id", "application_id", "key_id", "person", "action", "subject", "reason", "detail")
	return tx.Insert(rows.Add(tx.NewID(), who.Application, who.Key, note.By, action, subject, note.Reason, string(text)))
}

// Filter narrows the log. Empty fields match all.
type Filter struct {
	Action  string `query:"action"`
	Subject string `query:"subject"`
}

// List returns entries, newest first, from below the id before.
func List(ctx context.Context, db *store.DB, filter Filter, before store.ID, limit int) (store.Page[Entry], error) {
	var entries []Entry
	if err := fault.First(input.Key("action", filter.Action), input.Key("subject", filter.Subject)); err != nil {
		return store.Page[Entry]{}, err
	}
	const query = "SELECT a.id, COALESCE(p.name, ''), key_id, person, action, subject, reason, detail" +
		" FROM audit a LEFT JOIN application p ON p.id = a.application_id" +
		" WHERE a.id < ? AND ? IN ('', action) AND ? IN ('', subject) ORDER BY a.id DESC LIMIT ?"
	err := db.Search(ctx, func(s *store.Session) error {
		return s.Query(query, []any{before, filter.Action, filter.Subject, limit + 1}, func(row store.Row) error {
			var e Entry
			err := row.Scan(&e.ID, &e.Application, &e.Key, &e.By, &e.Action, &e.Subject, &e.Reason, &e.Detail)
			e.At = e.ID.Time()
			entries = append(entries, e)
			return err
		})
	})
	return store.NewPage(entries, limit, func(e Entry) string { return e.ID.String() }), err
}
