package task

import (
	"maps"

	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/store"
)

// ownApplications names those that have no row.
var ownApplications = map[int64]string{Alerts: auth.AlertsApplication, statusEvents: auth.StatusApplication}

func applicationID(s *store.Session, name string) (id int64, found bool, err error) {
	for id, own := range ownApplications {
		if own == name {
			return id, true, nil
		}
	}
	found, err = s.Get("SELECT id FROM application WHERE name = ?", []any{name}, &id)
	return id, found, err
}

// applicationNames returns the names of the tasks' applications, by id.
func applicationNames(s *store.Session, tasks []*record) (map[int64]string, error) {
	names, ids := maps.Clone(ownApplications), make([]int64, len(tasks))
	for i, t := range tasks {
		ids[i] = t.application
	}
	return names, store.QueryIn(s, "SELECT id, name FROM application WHERE id IN ", distinct(ids), "", func(row store.Row) error {
		var id int64
		var name string
		err := row.Scan(&id, &name)
		names[id] = name
		return err
	})
}
