package directory

import (
	"slices"
	"time"

	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Zones returns the time zones of those recipients who have one, by id.
func Zones(s *store.Session, recipients []string) (map[string]*time.Location, error) {
	found := map[string]*time.Location{}
	for ids := range slices.Chunk(recipients, 2048) {
		list, args := store.In(nil, ids)
		err := s.Query("SELECT id, timezone FROM recipient WHERE timezone <> '' AND id IN "+list, args, func(row store.Row) error {
			var id, name string
			err := row.Scan(&id, &name)
			// The node that stored it may know newer zones, which must not stop a send.
			if zone, unknown := input.Zone("", name); unknown == nil {
				found[id] = zone
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
