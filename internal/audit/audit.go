// Package audit records who changed something, and why. An entry commits with
// the change that it describes.
package audit

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const maxReason = 500 // characters

// Note is what a caller says about a change.
type Note struct {
	Reason string `json:"reason,omitzero" maxLength:"500" doc:"Why; kept in the audit log"`
	By     string `json:"by,omitzero" doc:"The person who asks, if several share the API key. An operator's own name replaces it"`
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
	Application string       `json:"application" doc:"Whose API key made it; notifyhub-console for an operator; empty for the server itself and the command line"`
	Key         store.ID     `json:"key,omitzero" doc:"Absent for operators, and for the admin key of the settings"`
	Action      string       `json:"action" example:"replay.start"`
	Subject     string       `json:"subject"`
	Detail      input.Object `json:"detail,omitzero"`
	Note
}

// Signature is who made a change. It is zero for the server itself.
type Signature struct {
	Application int64
	Key         store.ID
	Operator    string
}

// Actor is whoever makes a change. It is an interface because auth's own changes are audited.
type Actor interface{ Signature() Signature }

// SignedBy returns the note under an operator's own name, whatever name it claimed.
func (n Note) SignedBy(who Actor) Note {
	n.By = cmp.Or(who.Signature().Operator, n.By)
	return n
}

// AddManual is Add for what applications do thousands of times a day, such as sending.
// It records that only of an operator.
func AddManual(tx *store.Tx, who Actor, action, subject string, detail any) error {
	if who.Signature().Operator == "" {
		return nil
	}
	return Add(tx, who, action, subject, Note{}, detail)
}

// Add records a change. detail is nil or becomes a JSON object, and holds no secret.
func Add(tx *store.Tx, who Actor, action, subject string, note Note, detail any) (err error) {
	var text []byte
	if detail != nil {
		if text, err = json.Marshal(detail, json.Deterministic(true)); err != nil {
			return err
		}
	}
	by := who.Signature()
	rows := store.NewRows("audit", "id", "application_id", "key_id", "person", "action", "subject", "reason", "detail")
	return tx.Insert(rows.Add(tx.NewID(), by.Application, by.Key, note.SignedBy(who).By, action, subject, note.Reason, string(text)))
}

// Filter narrows the log. Empty fields match all.
type Filter struct {
	Action  string `query:"action" doc:"A whole action, or the part before its dot"`
	By      string `query:"by"`
	Subject string `query:"subject"`
}

// List returns entries, newest first, from below the id before.
func List(ctx context.Context, db *store.DB, filter Filter, before store.ID, limit int) (store.Page[Entry], error) {
	var entries []Entry
	if err := fault.First(input.Key("action", filter.Action), input.Key("subject", filter.Subject), input.Key("by", filter.By)); err != nil {
		return store.Page[Entry]{}, err
	}
	const query = "SELECT a.id, COALESCE(p.name, ''), key_id, person, action, subject, reason, detail" +
		" FROM audit a LEFT JOIN application p ON p.id = a.application_id" +
		" WHERE a.id < ? AND (? IN ('', action) OR INSTR(action, ?) = 1) AND ? IN ('', subject) AND ? IN ('', person) ORDER BY a.id DESC LIMIT ?"
	err := db.Search(ctx, func(s *store.Session) error {
		return s.Query(query, []any{before, filter.Action, filter.Action + ".", filter.Subject, filter.By, limit + 1}, func(row store.Row) error {
			var e Entry
			err := row.Scan(&e.ID, &e.Application, &e.Key, &e.By, &e.Action, &e.Subject, &e.Reason, &e.Detail)
			e.At = e.ID.Time()
			entries = append(entries, e)
			return err
		})
	})
	return store.NewPage(entries, limit, func(e Entry) string { return e.ID.String() }), err
}
