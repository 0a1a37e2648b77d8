package app

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	secretFile  = "secret"
	secretCheck = "secret_check"
)

// masterSecret returns the master secret, having made sure that it is the one
// that the database was first used with. With another, tokens would work on some
// nodes only, and what is encrypted would not open.
func masterSecret(ctx context.Context, db *store.DB, s Settings) (secret.Master, error) {
	master := secret.Master(s.Secret)
	if s.Secret == "" {
		var err error
		if master, err = keptSecret(ctx, db, filepath.Join(s.Data, secretFile)); err != nil {
			return nil, err
		}
	}
	check := hex.EncodeToString(master.Derive("check"))
	stored, err := db.Setting(ctx, secretCheck, check)
	if err == nil && stored != check {
		err = errors.New("is not the secret that this database was first used with")
	}
	return master, err
}

// keptSecret reads the secret from its file, which it makes for a new database.
func keptSecret(ctx context.Context, db *store.DB, path string) (secret.Master, error) {
	text, err := os.ReadFile(path) //nolint:gosec // The operator chose the folder.
	if kept := strings.TrimSpace(string(text)); len(kept) >= secret.MinLength {
		return secret.Master(kept), nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var check string
	err = db.Read(ctx, func(s *store.Session) (err error) {
		check, err = s.Setting(secretCheck)
		return err
	})
	if err != nil {
		return nil, err
	}
	if check != "" {
		return nil, fmt.Errorf("is not set, and %s does not hold the secret that this database was first used with", path)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600) //nolint:gosec // As above.
	if err != nil {
		return nil, err
	}
	made := rand.Text() + rand.Text()
	_, err = file.WriteString(made + "\n")
	return secret.Master(made), errors.Join(err, file.Sync(), file.Close())
}
