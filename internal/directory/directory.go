// Package directory knows the recipients and the stations that they belong to.
// An id that it has not seen is an active customer of no station.
package directory

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/cache"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Directory reads and writes recipients and stations.
type Directory struct {
	db    *store.DB
	cache *cache.Cache
	// region is the country of phone numbers that name none, such as "CN".
	region string
}

// New returns the directory. region is an ISO 3166 country code.
func New(db *store.DB, c *cache.Cache, region string) *Directory {
	return &Directory{db: db, cache: c, region: region}
}

// Access is what decides which inbox items a recipient may see.
type Access struct {
	Inactive bool `json:"inactive,omitzero"`
	// Station is set only for the station's accounts, never for its customers.
	Station string `json:"station,omitzero"`
	Main    bool   `json:"main,omitzero"`
}

// AccessKey is the cache key that changes with a recipient's Access.
func AccessKey(id string) string { return "access:" + id }

// Access returns a recipient's access as of the last answered write.
func (d *Directory) Access(ctx context.Context, id string) (Access, error) {
	return cache.Load(d.cache, AccessKey(id), func() (access Access, _ store.Time, err error) {
		err = d.db.Read(ctx, func(s *store.Session) error {
			var station string
			var role Role
			_, err := s.Get("SELECT station, role, NOT active FROM recipient WHERE id = ?", []any{id}, &station, &role, &access.Inactive)
			if role == RoleMain || role == RoleMember {
				access.Station, access.Main = station, role == RoleMain
			}
			return err
		})
		return access, 0, err
	})
}

// Admit is Access, but refuses a recipient who is deactivated.
func (d *Directory) Admit(ctx context.Context, id string) (Access, error) {
	access, err := d.Access(ctx, id)
	if err == nil && access.Inactive {
		err = fault.New(fault.Forbidden, "recipient_inactive", "this recipient is deactivated")
	}
	return access, err
}

func fromInactive(s *store.Session) string {
	return "FROM recipient" + s.Using("recipient_inactive") + " WHERE active = 0 AND id IN "
}

// Inactive returns those of the recipients that are deactivated.
func Inactive(s *store.Session, recipients []string) (map[string]bool, error) {
	return among(s, "SELECT id "+fromInactive(s), recipients)
}

// AssumeActive fails tx with store.ErrAssumption if a recipient is deactivated.
func AssumeActive(tx *store.Tx, recipients []string) error {
	if len(recipients) == 0 {
		return nil
	}
	list, args := store.In(nil, recipients)
	return tx.AssumeNone(fromInactive(&tx.Session)+list, args...)
}

// WithMainAccount returns those of the stations that have an active main account.
func WithMainAccount(s *store.Session, stations []string) (map[string]bool, error) {
	return among(s, "SELECT station FROM recipient"+s.Using("recipient_station")+" WHERE role = 'main' AND active = 1 AND station IN ", stations)
}

// among runs a query that ends in IN and selects one of the ids.
func among(s *store.Session, query string, ids []string) (map[string]bool, error) {
	found := map[string]bool{}
	if len(ids) == 0 {
		return found, nil
	}
	list, args := store.In(nil, ids)
	return found, s.Query(query+list, args, func(row store.Row) error {
		var id string
		err := row.Scan(&id)
		found[id] = true
		return err
	})
}
