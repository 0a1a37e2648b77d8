package task

import (
	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

// roster is what the directory says of the owners that one transaction deals with.
// It decides who gets a message that is due, and at which address.
type roster struct {
	recipients, stations []string
	// These need their addresses read. Addressees are not among the recipients.
	addressees, teams []string

	inactive, staffed map[string]bool
	contacts          map[string]*directory.Contact
	accounts          map[string][]*directory.Contact
}

// expect names owners of a task before the roster is loaded.
func (r *roster) expect(t *record, owners ...inbox.Owner) {
	addressed := false
	for _, route := range t.message.Routes {
		addressed = addressed || route.addressed()
	}
	for _, owner := range owners {
		if id := owner.Recipient(); id != "" && addressed {
			r.addressees = append(r.addressees, id)
		} else if id != "" {
			r.recipients = append(r.recipients, id)
		} else if id := owner.Station(); id != "" {
			if r.stations = append(r.stations, id); addressed {
				r.teams = append(r.teams, id)
			}
		}
	}
}

func (r *roster) load(s *store.Session) (err error) {
	if r.inactive, err = directory.Inactive(s, r.recipients); err != nil {
		return err
	}
	return r.loadRest(s)
}

// loadHopefully takes all recipients for active, and fails tx if one is not.
func (r *roster) loadHopefully(tx *store.Tx) error {
	if err := r.loadRest(&tx.Session); err != nil {
		return err
	}
	return directory.AssumeActive(tx, r.recipients)
}

func (r *roster) loadRest(s *store.Session) (err error) {
	if r.staffed, err = directory.WithMainAccount(s, r.stations); err != nil {
		return err
	}
	if r.contacts, err = directory.Contacts(s, r.addressees); err == nil {
		r.accounts, err = directory.Accounts(s, distinct(r.teams))
	}
	return err
}

// draft is a target about to be made.
type draft struct {
	channel channel.Name
	owner   inbox.Owner
	// station is set for an account that is reached because its station was named.
	station, address string
	// pinned says that the address is good for the route's provider only.
	pinned bool
	// state is Pending for a target that is to be delivered.
	state  State
	reason string
}

func (d draft) ends(state State, reason string) draft {
	d.state, d.reason = state, reason
	return d
}

// addressee is whom the request named.
func (d draft) addressee() inbox.Owner {
	if d.station != "" {
		return inbox.OfStation(d.station)
	}
	return d.owner
}

// belongs reports whether an addressee is still one of a station's accounts.
func (r *roster) belongs(owner inbox.Owner, station string) bool {
	contact := r.contacts[owner.Recipient()]
	return contact != nil && contact.IsAccount() && contact.Station == station
}

// resolve appends the targets that an owner stands for on a channel: at least one.
func (r *roster) resolve(drafts []draft, c channel.Name, via route, owner inbox.Owner) []draft {
	d := draft{channel: c, owner: owner, state: Pending}
	recipient, station := owner.Recipient(), owner.Station()
	switch {
	case r.inactive[recipient] || (r.contacts[recipient] != nil && !r.contacts[recipient].Active):
		return append(drafts, d.ends(Skipped, reasonInactive))
	case c == channel.Inbox && station != "" && !r.staffed[station]:
		return append(drafts, d.ends(Skipped, reasonNoMainAccount))
	case !via.addressed():
		return append(drafts, d)
	case recipient != "":
		return addresses(drafts, d, via, r.contacts[recipient])
	case station == "":
		d.address = string(owner[len(phoneKind):])
		return append(drafts, d)
	}
	before := len(drafts)
	for _, account := range r.accounts[station] {
		if account.Role == directory.RoleMain || via.Addressing == channel.ByAccount {
			drafts = addresses(drafts, draft{channel: c, owner: inbox.OfRecipient(account.ID), station: station, state: Pending}, via, account)
		}
	}
	if len(drafts) == before {
		return append(drafts, d.ends(Skipped, reasonNoMainAccount))
	}
	return drafts
}

// addresses appends d once for each address of a contact, which may be nil.
func addresses(drafts []draft, d draft, via route, contact *directory.Contact) []draft {
	if contact == nil {
		return append(drafts, d.ends(Skipped, reasonNoAddress))
	}
	for _, name := range []string{via.Provider, via.Group, string(d.channel)} {
		if found := contact.AddressesAt(name); found != nil {
			d.pinned = name != via.Group && name != string(d.channel)
			for _, d.address = range found {
				drafts = append(drafts, d)
			}
			return drafts
		}
	}
	switch {
	case via.Addressing == channel.ByPhone:
		d.address = contact.Phone
	case via.Addressing == channel.ByEmail:
		d.address = contact.Email
	case via.Addressing == channel.ByAccount && contact.IsAccount():
		d.address = contact.ID
	}
	if d.address == "" {
		d = d.ends(Skipped, reasonNoAddress)
	}
	return append(drafts, d)
}

// addressesOf returns the addresses at which a task already has a target for an
// owner on a channel. Those that have been superseded, and except, do not count.
func addressesOf(s *store.Session, task store.ID, c channel.Name, owner inbox.Owner, except store.ID) (map[string]bool, error) {
	found := map[string]bool{}
	query := "SELECT address FROM notification_target" + s.Using("target_owner") +
		" WHERE indexed_owner = ? AND task_id = ? AND channel = ? AND id <> ? AND superseded_by IS NULL"
	return found, s.Query(query, []any{string(owner), task, string(c), except}, func(row store.Row) error {
		var address string
		err := row.Scan(&address)
		found[address] = true
		return err
	})
}
