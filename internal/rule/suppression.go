package rule

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Suppression is an address to which nothing is sent.
type Suppression struct {
	Destination
	Reason    string     `json:"reason,omitzero" maxLength:"500"`
	CreatedAt store.Time `json:"created_at,omitzero" readOnly:"true" doc:"When it was first added; ignored in a request"`

	id store.ID
}

func (e *Suppression) record(tx *store.Tx, who *auth.Caller, action string) error {
	return audit.Add(tx, who, action, e.masked(), audit.Note{Reason: channel.Redact(e.Reason)}, nil)
}

// sift normalises entries in place. It returns a fault or nil for each, and the places
// of the good ones in the order in which concurrent writers must lock them.
func (r *Rules) sift(entries []*Suppression) (good []int, faults []error) {
	faults = make([]error, len(entries))
	for i, e := range entries {
		if faults[i] = fault.First(e.normalize(r.people), audit.Note{Reason: e.Reason}.Check(false)); faults[i] == nil {
			good = append(good, i)
		}
	}
	slices.SortStableFunc(good, func(i, j int) int {
		a, b := entries[i], entries[j]
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Channel, b.Channel))
	})
	return good, faults
}

// Suppress adds addresses to the list, or replaces their reasons, in one transaction.
// It returns a fault or nil for each; one that is refused does not hold up the others.
func (r *Rules) Suppress(ctx context.Context, who *auth.Caller, entries []*Suppression) ([]error, error) {
	good, faults := r.sift(entries)
	var uses usage
	for _, i := range good {
		uses.Suppressed = append(uses.Suppressed, entries[i].Channel)
	}
	book, err := r.current(ctx)
	if err != nil {
		return faults, err
	}
	return faults, book.writeUsing(ctx, uses, func(tx *store.Tx) error {
		rows := store.NewRows("suppression", "address", "channel", "id", "reason").OrSet("address, channel", "reason")
		for _, i := range good {
			e := entries[i]
			rows.Add(e.Address, e.Channel, tx.NewID(), e.Reason)
			if err := e.record(tx, who, "suppression.add"); err != nil {
				return err
			}
		}
		return tx.Insert(rows)
	})
}

// Unsuppress is Suppress for taking addresses off the list. Their reasons go to the audit log.
func (r *Rules) Unsuppress(ctx context.Context, who *auth.Caller, entries []*Suppression) ([]error, error) {
	good, faults := r.sift(entries)
	return faults, r.db.Write(ctx, func(tx *store.Tx) error {
		for _, i := range good {
			e := entries[i]
			n, err := tx.Exec("DELETE FROM suppression WHERE address = ? AND channel = ?", e.Address, e.Channel)
			if faults[i] = fault.Missing("suppressed address"); n > 0 {
				faults[i], err = nil, e.record(tx, who, "suppression.remove")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Suppressions lists entries, newest first, from below the id before. Empty fields of
// filter match all, and its address may be in any spelling.
func (r *Rules) Suppressions(ctx context.Context, filter Destination, before store.ID, limit int) (store.Page[Suppression], error) {
	where, args, err := r.matching(filter)
	if err != nil {
		return store.Page[Suppression]{}, err
	}
	var found []Suppression
	query := "SELECT id, channel, address, reason FROM suppression WHERE " + where + " AND id < ? ORDER BY id DESC LIMIT ?"
	err = r.db.Search(ctx, func(s *store.Session) error {
		return s.Query(query, append(args, before, limit+1), func(row store.Row) error {
			var e Suppression
			err := row.Scan(&e.id, &e.Channel, &e.Address, &e.Reason)
			e.CreatedAt = e.id.Time()
			found = append(found, e)
			return err
		})
	})
	return store.NewPage(found, limit, func(e Suppression) string { return e.id.String() }), err
}

// matching returns the condition for a filter.
func (r *Rules) matching(filter Destination) (where string, args []any, err error) {
	if filter.Address == "" {
		return "? IN ('', channel)", []any{filter.Channel}, input.OneOf("channel", filter.Channel, addressedChannels()...)
	}
	if filter.Channel != "" {
		err = filter.normalize(r.people)
		return "address = ? AND channel = ?", []any{filter.Address, filter.Channel}, err
	}
	for _, c := range addressedChannels() {
		if a, err := (Destination{c, filter.Address}).spelled(r.people); err == nil {
			where, args = where+" OR address = ? AND channel = ?", append(args, a.Address, c)
		}
	}
	if args == nil {
		return "", nil, input.Key("address", filter.Address)
	}
	return "(" + where[len(" OR "):] + ")", args, nil
}

// suppressedAmong returns the channels on which each address is suppressed. It tries
// each as an address of every channel that the list has been used for.
func (b *Book) suppressedAmong(s *store.Session, addresses []string) (map[Destination]bool, error) {
	channels := b.contents.Used.Suppressed
	if len(channels) == 0 {
		addresses = nil
	}
	spellings, keys := map[Destination][]string{}, map[string]bool{}
	for _, address := range named(addresses) {
		for _, c := range channels {
			if a, err := addressOn(c, address).spelled(b.rules.people); err == nil {
				spellings[a], keys[string(a.Address)] = append(spellings[a], address), true
			}
		}
	}
	found := map[Destination]bool{}
	return found, store.QueryIn(s, "SELECT channel, address FROM suppression WHERE address IN ", slices.Collect(maps.Keys(keys)), "", func(row store.Row) error {
		var a Destination
		err := row.Scan(&a.Channel, &a.Address)
		for _, address := range spellings[a] {
			found[addressOn(a.Channel, address)] = true
		}
		return err
	})
}
