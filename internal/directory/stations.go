package directory

import (
	"context"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/auth"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

// StationProfile is what a caller says about a station. Who belongs to it is
// said by each recipient's Station.
type StationProfile struct {
	Name       string       `json:"name,omitzero" maxLength:"200"`
	Attributes input.Object `json:"attributes,omitzero"`
}

// Station is a profile under the caller's own id.
type Station struct {
	ID input.ID `json:"id,omitzero" doc:"Required in a batch"`
	StationProfile
}

func stationRows() *store.Rows {
	return store.NewRows("station", "id", "name", "attributes", "created_at", "updated_at")
}

// PutStations is PutRecipients for stations.
func (d *Directory) PutStations(ctx context.Context, who *auth.Caller, stations []*Station) ([]error, error) {
	valid, faults := sift(stations, func(s *Station) (input.ID, error) {
		return s.ID, fault.First(input.Chars("name", s.Name, maxName), s.Attributes.Check("attributes", maxAttributes))
	})
	return faults, d.db.Write(ctx, func(tx *store.Tx) error {
		rows := stationRows().OrSet("id", "name", "attributes", "updated_at")
		for _, s := range valid {
			rows.Add(s.ID, s.Name, string(s.Attributes), tx.Now(), tx.Now())
			if err := audit.AddManual(tx, who, "station.put", string(s.ID), nil); err != nil {
				return err
			}
		}
		return tx.Insert(rows)
	})
}

// Station returns one station.
func (d *Directory) Station(ctx context.Context, id string) (Station, error) {
	found, err := d.stations(ctx, 1, "id = ?", id)
	if err != nil || len(found) == 0 {
		return Station{}, fault.First(err, fault.Missing("station"))
	}
	return found[0], nil
}

// Stations lists stations in order of id, from above the id after. search, unless it is
// empty, is a whole id or part of a name.
func (d *Directory) Stations(ctx context.Context, search, after string, limit int) (store.Page[Station], error) {
	if err := input.Chars("q", search, maxName); err != nil {
		return store.Page[Station]{}, err
	}
	terms := searchTerms(strings.TrimSpace(search))
	terms["after"] = after
	found, err := d.stations(ctx, limit+1, "id > @after AND (@text = '' OR "+idOrName+")", terms)
	return store.NewPage(found, limit, func(s Station) string { return string(s.ID) }), err
}

func (d *Directory) stations(ctx context.Context, limit int, condition string, value any) (found []Station, err error) {
	err = d.db.Read(ctx, func(s *store.Session) error {
		return s.ORM().Table("station").Where(condition, value).Order("id").Limit(limit).Find(&found).Error
	})
	return found, err
}

// StationProfiles returns those of the stations that the directory knows.
func StationProfiles(s *store.Session, ids []string) (found []Station, err error) {
	for ids := range slices.Chunk(ids, maxIn) {
		var more []Station
		if err := s.ORM().Table("station").Where("id IN ?", ids).Find(&more).Error; err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}
