package directory

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Contact is what delivery needs to know of a recipient.
type Contact struct {
	ID, Station  string
	Role         Role
	Active       bool
	Phone, Email string
	Addresses    []Address
}

// IsAccount reports whether the recipient is one of a station's accounts.
func (c *Contact) IsAccount() bool { return c.Role == RoleMain || c.Role == RoleMember }

// AddressesAt returns the distinct addresses that the recipient has under a name.
func (c *Contact) AddressesAt(provider string) (found []string) {
	for _, address := range c.Addresses {
		if address.Provider == provider && !slices.Contains(found, string(address.Value)) {
			found = append(found, string(address.Value))
		}
	}
	return found
}

// Contacts returns those of the recipients that the directory knows, by id.
func Contacts(s *store.Session, recipients []string) (map[string]*Contact, error) {
	found := make(map[string]*Contact, len(recipients))
	return found, contacts(s, " WHERE id IN ", recipients, func(c *Contact) { found[c.ID] = c })
}

// Accounts returns the active accounts of stations, by station.
func Accounts(s *store.Session, stations []string) (map[string][]*Contact, error) {
	found := map[string][]*Contact{}
	return found, contacts(s, s.Using("recipient_station")+" WHERE role IN ('main', 'member') AND active = 1 AND station IN ", stations,
		func(c *Contact) { found[c.Station] = append(found[c.Station], c) })
}

// maxIn is the most ids in one query.
const maxIn = 2048

func contacts(s *store.Session, where string, ids []string, each func(*Contact)) error {
	for ids := range slices.Chunk(ids, maxIn) {
		list, args := store.In(nil, ids)
		err := s.Query("SELECT id, station, role, active, phone, email, addresses FROM recipient"+where+list, args, func(row store.Row) error {
			var c Contact
			var role, addresses string
			var active int64
			err := row.Scan(&c.ID, &c.Station, &role, &active, &c.Phone, &c.Email, &addresses)
			if c.Role, c.Active = Role(role), active != 0; err == nil && addresses != "[]" {
				err = json.Unmarshal([]byte(addresses), &c.Addresses)
			}
			each(&c)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
