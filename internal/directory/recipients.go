package directory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Recipient is a profile under the caller's own id.
type Recipient struct {
	ID input.ID `json:"id,omitzero" doc:"Required in a batch"`
	Profile
}

// RecipientFilter narrows a list of recipients. Empty fields match all.
type RecipientFilter struct {
	Station string
	Role    Role
	Active  *bool
	// Search is a whole id, phone number or e-mail address, or part of a name.
	Search string
}

// PutRecipients creates or replaces recipients in one transaction, and
// normalises them in place. It returns a fault or nil for each; one that is
// refused does not hold up the others.
func (d *Directory) PutRecipients(ctx context.Context, who *auth.Caller, recipients []*Recipient) ([]error, error) {
	valid, faults := sift(recipients, func(r *Recipient) (input.ID, error) { return r.ID, r.normalize(d.region) })
	if len(valid) == 0 {
		return faults, nil
	}
	write := func(tx *store.Tx) error {
		err := d.writeRecipients(tx, valid)
		for _, r := range valid {
			err = fault.First(err, audit.AddManual(tx, who, "recipient.put", string(r.ID), nil))
		}
		return err
	}
	err := d.db.Write(ctx, write)
	// A duplicate means that a parallel call created one of them, which the next
	// try finds.
	for tries := len(valid); errors.Is(err, store.ErrDuplicate) && tries > 0; tries-- {
		err = d.db.Write(ctx, write)
	}
	return faults, err
}

// sift checks entries and returns the good ones in order of id, which is the
// order in which concurrent writers must lock them.
func sift[T any](entries []T, check func(T) (input.ID, error)) (valid []T, faults []error) {
	faults = make([]error, len(entries))
	byID := map[input.ID]T{}
	for i, entry := range entries {
		id, err := check(entry)
		if _, repeated := byID[id]; repeated {
			err = fault.Field("id", "duplicate_id", "appears earlier in this batch; give each id once")
		}
		if faults[i] = fault.First(input.RequiredKey("id", id), err); faults[i] == nil {
			byID[id] = entry
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		valid = append(valid, byID[id])
	}
	return valid, faults
}

func (d *Directory) writeRecipients(tx *store.Tx, recipients []*Recipient) error {
	ids, keys := make([]string, len(recipients)), make([]string, len(recipients))
	for i, r := range recipients {
		ids[i], keys[i] = string(r.ID), AccessKey(string(r.ID))
	}
	// An upsert by id would use up a number each time, and numbers must stay dense.
	numbers := map[input.ID]int64{}
	list, args := store.In(nil, ids)
	err := tx.Query("SELECT id, number FROM recipient WHERE id IN "+list+tx.ForUpdate(), args, func(row store.Row) error {
		var id input.ID
		var number int64
		err := row.Scan(&id, &number)
		numbers[id] = number
		return err
	})
	if err != nil {
		return err
	}

	changing := []string{"name", "station", "role", "active", "phone", "email", "locale", "timezone", "attributes", "addresses", "updated_at"}
	columns := slices.Concat(changing, []string{"created_at", "id"})
	created := store.NewRows("recipient", columns...)
	replaced := store.NewRows("recipient", append(columns, "number")...).OrSet("number", changing...)
	stations := map[input.ID]bool{}
	now := tx.Now()
	for _, r := range recipients {
		addresses, err := json.Marshal(r.Addresses)
		if err != nil {
			return err
		}
		values := []any{r.Name, r.Station, r.Role, *r.Active, r.Phone, r.Email, r.Locale, r.Timezone, string(r.Attributes), string(addresses), now, now, r.ID}
		if number, exists := numbers[r.ID]; exists {
			replaced.Add(append(values, number)...)
		} else {
			created.Add(values...)
		}
		if r.Station != "" {
			stations[r.Station] = true
		}
	}
	mentioned := stationRows().OrKeep("id")
	for _, id := range slices.Sorted(maps.Keys(stations)) {
		mentioned.Add(id, "", "", now, now)
	}
	d.cache.Changes(tx, 0, keys...)
	return tx.Insert(mentioned, created, replaced)
}

// Recipient returns one recipient.
func (d *Directory) Recipient(ctx context.Context, id string) (Recipient, error) {
	found, err := d.recipients(ctx, 1, map[string]any{"id = ?": id})
	if err != nil || len(found) == 0 {
		return Recipient{}, fault.First(err, fault.Missing("recipient"))
	}
	return found[0], nil
}

// Recipients lists recipients in order of id, from above the id after.
func (d *Directory) Recipients(ctx context.Context, filter RecipientFilter, after string, limit int) (store.Page[Recipient], error) {
	if err := fault.First(input.Key("station", filter.Station), input.Text("q", filter.Search, maxEmail)); err != nil {
		return store.Page[Recipient]{}, err
	}
	where := map[string]any{"id > ?": after}
	if filter.Station != "" {
		where["station = ?"] = filter.Station
	}
	if filter.Role != "" {
		where["role = ?"] = filter.Role
	}
	if filter.Active != nil {
		where["active = ?"] = *filter.Active
	}
	if text := strings.TrimSpace(filter.Search); text != "" {
		// The parser would pass over the words of a name that ends in digits.
		if phone, err := d.Phone("q", input.ID(text)); err == nil && !strings.ContainsFunc(text, unicode.IsLetter) {
			// SQLite uses its partial index only if the query repeats the condition.
			where["(phone <> '' AND phone = @phone OR id = @text)"] = map[string]any{"phone": string(phone), "text": text}
		} else {
			where["(LOWER(CAST(email AS CHAR)) = @lower OR email = @text OR "+idOrName+")"] = searchTerms(text)
		}
	}
	var found []Recipient
	err := d.db.Search(ctx, func(s *store.Session) (err error) {
		found, err = recipients(s, limit+1, where)
		return err
	})
	return store.NewPage(found, limit, func(r Recipient) string { return string(r.ID) }), err
}

// idOrName takes searchTerms. Unlike LIKE, INSTR gives no character a meaning.
const idOrName = "id = @text OR INSTR(LOWER(name), @lower) > 0 OR INSTR(name, @text) > 0"

func searchTerms(text string) map[string]any {
	return map[string]any{"text": text, "lower": strings.ToLower(text)}
}

// Profiles returns those of the recipients that the directory knows.
func Profiles(s *store.Session, ids []string) (found []Recipient, err error) {
	for ids := range slices.Chunk(ids, maxIn) {
		more, err := recipients(s, len(ids), map[string]any{"id IN ?": ids})
		if found = append(found, more...); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (d *Directory) recipients(ctx context.Context, limit int, where map[string]any) (found []Recipient, err error) {
	err = d.db.Read(ctx, func(s *store.Session) (err error) {
		found, err = recipients(s, limit, where)
		return err
	})
	return found, err
}

func recipients(s *store.Session, limit int, where map[string]any) ([]Recipient, error) {
	var rows []struct {
		ID, Station, Phone            input.ID
		Name, Email, Locale, Timezone string
		Role                          Role
		Active                        bool
		Attributes                    input.Object
		Addresses                     []Address `gorm:"serializer:json"`
	}
	query := s.ORM().Table("recipient").Order("id").Limit(limit)
	for _, condition := range slices.Sorted(maps.Keys(where)) {
		query = query.Where(condition, where[condition])
	}
	err := query.Find(&rows).Error
	found := make([]Recipient, len(rows))
	for i, r := range rows {
		found[i] = Recipient{ID: r.ID, Profile: Profile{
			Name: r.Name, Station: r.Station, Role: r.Role, Active: &r.Active, Phone: r.Phone, Email: r.Email,
			Locale: r.Locale, Timezone: r.Timezone, Attributes: r.Attributes, Addresses: r.Addresses,
		}}
	}
	return found, err
}

// DeleteRecipient removes a profile. The id is then one that the directory has
// not seen: it keeps its private inbox and belongs to no station.
func (d *Directory) DeleteRecipient(ctx context.Context, who *auth.Caller, id string) error {
	return d.db.Write(ctx, func(tx *store.Tx) error {
		if n, err := tx.Exec("DELETE FROM recipient WHERE id = ?", id); n == 0 {
			return fault.First(err, fault.Missing("recipient"))
		}
		d.cache.Changes(tx, 0, AccessKey(id))
		return audit.AddManual(tx, who, "recipient.delete", id, nil)
	})
}
