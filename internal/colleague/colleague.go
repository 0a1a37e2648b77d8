// Package colleague lets the accounts of a station write to each other. A message is a
// notification like any other, of an application that no key belongs to.
package colleague

import (
	"context"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
	"github.com/notifyhub/notifyhub/internal/task"
)

// Colleagues is what a user can do beyond reading. Each method refuses a deactivated one.
type Colleagues struct {
	db             *store.DB
	directory      *directory.Directory
	tasks          *task.Engine
	caller         *auth.Caller
	fingerprintKey []byte
}

// New returns the service.
func New(db *store.DB, d *directory.Directory, tasks *task.Engine, keys *auth.Keys, master secret.Master) *Colleagues {
	return &Colleagues{db: db, directory: d, tasks: tasks, caller: keys.ForColleagues(), fingerprintKey: master.Derive("colleague fingerprint")}
}

// Colleague is all that one account learns of another.
type Colleague struct {
	ID   string         `json:"id"`
	Name string         `json:"name" doc:"Empty if the directory has none"`
	Role directory.Role `json:"role"`
}

// Me is a user as they see themselves.
type Me struct {
	Colleague
	Station     string `json:"station" doc:"Empty if they belong to none"`
	StationName string `json:"station_name"`
	CanWrite    bool   `json:"can_write" doc:"Whether they are an account of a station, and so may write to its other accounts"`
}

// Me describes a user, whether or not the directory has seen them.
func (c *Colleagues) Me(ctx context.Context, user string) (Me, error) {
	access, err := c.directory.Admit(ctx, user)
	if err != nil {
		return Me{}, err
	}
	me := Me{Colleague: Colleague{ID: user, Role: directory.RoleCustomer}, CanWrite: access.Station != ""}
	err = c.db.Read(ctx, func(s *store.Session) error {
		found, err := directory.Profiles(s, []string{user})
		if err != nil || len(found) == 0 {
			return err
		}
		me.Name, me.Role, me.Station = found[0].Name, found[0].Role, string(found[0].Station)
		stations, err := directory.StationProfiles(s, []string{me.Station})
		if len(stations) > 0 {
			me.StationName = stations[0].Name
		}
		return err
	})
	return me, err
}

// List returns those to whom a user can write, in order of id, from above the id after.
func (c *Colleagues) List(ctx context.Context, user, after string, limit int) (store.Page[Colleague], error) {
	station, err := c.stationOf(ctx, user)
	var found []Colleague
	if err == nil {
		err = c.db.Read(ctx, func(s *store.Session) (err error) {
			found, err = others(s, station, user, limit+1, "id > ?", after)
			return err
		})
	}
	return store.NewPage(found, limit, func(c Colleague) string { return c.ID }), err
}

// stationOf refuses everybody but an active account.
func (c *Colleagues) stationOf(ctx context.Context, user string) (string, error) {
	access, err := c.directory.Admit(ctx, user)
	if err == nil && access.Station == "" {
		err = fault.New(fault.Forbidden, "accounts_only", "only a station's main and member accounts have colleagues")
	}
	return access.Station, err
}

// others returns a station's active accounts that meet a condition, but for the user.
func others(s *store.Session, station, user string, limit int, condition string, args ...any) (found []Colleague, err error) {
	query := "SELECT id, name, role FROM recipient" + s.Using("recipient_station") +
		" WHERE " + condition + " AND station = ? AND role IN ('main', 'member') AND active = 1 AND id <> ? ORDER BY id LIMIT ?"
	err = s.Query(query, append(args, station, user, limit), func(row store.Row) error {
		var c Colleague
		err := row.Scan(&c.ID, &c.Name, &c.Role)
		found = append(found, c)
		return err
	})
	return found, err
}
