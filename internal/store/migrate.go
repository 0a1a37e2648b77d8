package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"github.com/notifyhub/notifyhub/migrations"
)

func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations.Files, db.dialect.name())
	if err != nil {
		return err
	}
	gooseDialect := goose.DialectMySQL
	if db.Embedded() {
		gooseDialect = goose.DialectSQLite3
	}
	return db.migrating(ctx, func(pool *sql.DB) error {
		provider, err := goose.NewProvider(gooseDialect, pool, files)
		if err != nil {
			return err
		}
		stored, known, err := provider.GetVersions(ctx)
		if err != nil {
			return fmt.Errorf("read the schema version: %w", err)
		}
		if stored > known {
			return fmt.Errorf("the schema is at version %d, newer than the %d that this program knows; run a newer notifyhub", stored, known)
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
		return nil
	})
}
