package store

import "context"

// Setting returns the value that all nodes share under name. If there is none
// yet, proposed becomes that value.
func (db *DB) Setting(ctx context.Context, name, proposed string) (value string, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		if err := tx.Insert(NewRows("setting", "name", "value").Add(name, proposed).OrKeep("name")); err != nil {
			return err
		}
		value, err = tx.Setting(name)
		return err
	})
	return value, err
}

// Setting returns the value stored under name, or "".
func (s *Session) Setting(name string) (value string, err error) {
	_, err = s.Get("SELECT value FROM setting WHERE name = ?", []any{name}, &value)
	return value, err
}

// SetSetting stores value under name.
func (tx *Tx) SetSetting(name, value string) error {
	return tx.Insert(NewRows("setting", "name", "value").Add(name, value).OrSet("name", "value"))
}
