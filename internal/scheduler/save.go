package scheduler

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

// maxNotification, in bytes, holds 100,000 recipients with UUIDs for ids.
const maxNotification = 4 << 20

// draft is a schedule or a reminder on its way into the table.
type draft struct {
	name         string
	paused       *bool
	notification input.Object
	definition

	// Once it is checked:
	times  calendar
	stored entry // its name and content
}

// check does all that needs no transaction.
func (b *Book[T]) check(who *auth.Caller, value *T) (_ *draft, err error) {
	d := b.draft(value, b.s.zone)
	d.times, err = d.calendar()
	err = fault.First(input.RequiredKey("name", d.name), err, d.normalize(),
		input.Required("notification", d.notification), input.Text("notification", d.notification, maxNotification))
	if err != nil {
		return nil, err
	}
	send, err := d.send([]byte(d.notification), b.s.db.Now())
	if err == nil {
		err = b.s.tasks.Check(who, send)
	}
	if err != nil {
		return nil, fault.Within("notification", err)
	}
	if d.Sensitive && !send.Sensitive {
		return nil, fault.Field("sensitive", "invalid_value", "only shows what the notification says; set notification.sensitive")
	}
	d.Sensitive = send.Sensitive
	text, err := json.Marshal(&d.definition)
	d.stored = entry{
		kind: b.kind, application: who.Application, name: d.name, definitionJSON: string(text), notification: string(d.notification),
		digest: secret.Sum(b.s.digestKey, append(text, d.notification...))[:16],
	}
	if d.Sensitive {
		d.stored.notification = b.s.box.Seal([]byte(d.notification), d.stored.label())
	}
	return &d, err
}

// Put creates or replaces up to 1,000 of a caller's entries, and returns a fault or nil for
// each. Those that it saves are overwritten with what Get would return.
func (b *Book[T]) Put(ctx context.Context, who *auth.Caller, values []*T) (faults []error, err error) {
	faults = make([]error, len(values))
	var drafts []*draft
	var places []int
	for i, value := range values {
		d, err := b.check(who, value)
		if fault.Is(err, fault.Unavailable) {
			return faults, err
		}
		if faults[i] = err; err == nil {
			drafts, places = append(drafts, d), append(places, i)
		}
	}
	if len(drafts) == 0 {
		return faults, nil
	}
	var results []saved
	write := func(tx *store.Tx) (err error) {
		tx.After(func(bool) { b.s.poller.Wake() })
		results, err = b.save(tx, who, drafts)
		return err
	}
	// A name that has no row cannot be locked, so another request may take it first.
	for try := 0; try == 0 || errors.Is(err, store.ErrDuplicate); try++ {
		if try == 5 {
			return faults, fault.Overloaded()
		}
		err = b.s.db.Write(ctx, write)
	}
	if err != nil {
		return faults, err
	}
	for i, result := range results {
		if faults[places[i]] = result.refusal; result.refusal == nil {
			*values[places[i]] = b.show(result.view)
		}
	}
	return faults, nil
}

// saved is what became of a draft.
type saved struct {
	view    view
	refusal error
}

func (b *Book[T]) save(tx *store.Tx, who *auth.Caller, drafts []*draft) ([]saved, error) {
	entries, err := b.lockNames(tx, who.Application, drafts)
	if err != nil {
		return nil, err
	}
	owner, err := applicationName(&tx.Session, who.Application)
	if err != nil {
		return nil, err
	}
	results, changed := make([]saved, len(drafts)), map[string]*entry{}
	for i, d := range drafts {
		e := entries[d.name]
		version := e.version
		if err := b.apply(&tx.Session, d, e); fault.Is(err, fault.Invalid) {
			results[i].refusal = err
			continue
		} else if err != nil {
			return nil, err
		}
		if e.version != version {
			changed[d.name] = e
		}
		results[i].view = newView(e, d.definition, d.times, owner, d.notification)
	}
	added := store.NewRows("schedule", entryColumns...)
	replaced := store.NewRows("schedule", entryColumns...).OrSet("id", entryColumns[slices.Index(entryColumns, "version"):]...)
	for _, name := range slices.Sorted(maps.Keys(changed)) { // so that two batches wait for each other in one order
		e, rows := changed[name], replaced
		if e.id == 0 {
			e.id, rows = tx.NewID(), added
		}
		rows.Add(e.values()...)
		if err := b.audit(tx, who, "put", e); err != nil {
			return nil, err
		}
	}
	return results, tx.Insert(replaced, added)
}

// lockNames returns an entry for each draft's name. It is blank if the name has no row.
func (b *Book[T]) lockNames(tx *store.Tx, application int64, drafts []*draft) (map[string]*entry, error) {
	entries := make(map[string]*entry, len(drafts))
	for _, d := range drafts {
		entries[d.name] = &entry{kind: b.kind, application: application, name: d.name}
	}
	list, args := store.In([]any{b.kind, application}, slices.Collect(maps.Keys(entries)))
	found, err := loadEntries(&tx.Session, noNotification,
		tx.Using("schedule_name")+" WHERE kind = ? AND application_id = ? AND name IN "+list+tx.ForUpdate(), args...)
	for _, e := range found {
		entries[e.name] = e
	}
	return entries, err
}

// apply makes an entry say what a draft does. It leaves alone one that already does.
func (b *Book[T]) apply(s *store.Session, d *draft, e *entry) error {
	now, paused := s.Now(), e.paused
	if d.paused != nil {
		paused = *d.paused
	}
	same := e.exists() && bytes.Equal(e.digest, d.stored.digest)
	if same && paused == e.paused {
		return nil
	}
	after, notBefore := now, now
	if e.nextAt.Passed(now) && d.times.next(e.occasion-1) == e.occasion {
		// A run that is due, and that the new calendar has too, is still owed.
		after, notBefore = e.occasion-1, e.nextAt
	}
	if d.times.next(after) == 0 {
		// What has merely run its course may be saved again, as by a script on each start.
		if old, _, err := e.definition(); !e.exists() || err != nil || !d.sameTimes(&old) {
			return b.over(d.times, now)
		}
	}
	if err := e.loadHandled(s, after); err != nil {
		return err
	}
	if !e.exists() {
		e.createdAt, e.purgeAt, e.hiddenRuns = now, 0, e.runs
	}
	if !same {
		e.failedAt = 0
	}
	e.version, e.updatedAt, e.paused = e.version+1, now, paused
	e.digest, e.definitionJSON, e.notification, e.size = d.stored.digest, d.stored.definitionJSON, d.stored.notification, len(d.stored.notification)
	e.aim(d.times, after, notBefore)
	return nil
}

func (b *Book[T]) audit(tx *store.Tx, who *auth.Caller, action string, e *entry) error {
	if !b.audited && who.Operator == "" {
		return nil
	}
	owner, err := applicationName(&tx.Session, e.application)
	return fault.First(err, audit.Add(tx, who, b.kind+"."+action, e.name, audit.Note{}, map[string]string{"application": owner}))
}
