package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/notifyhub/notifyhub/internal/audit"
	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	firstKeySetting = "first_key"

	maxRate      = 1_000_000
	defaultGrace = 24 * 3600
	maxGrace     = 90 * 24 * 3600
)

// Key describes an API key.
type Key struct {
	ID            store.ID   `json:"id"`
	Application   string     `json:"application"`
	Secret        string     `json:"key,omitzero" doc:"The key itself, shown only when it is made"`
	Prefix        string     `json:"prefix" doc:"The key's first characters, to tell keys apart"`
	Scopes        []Scope    `json:"scopes"`
	RatePerSecond int        `json:"rate_per_second" doc:"Notifications a second; 0 is unlimited"`
	CreatedAt     store.Time `json:"created_at"`
	ExpiresAt     store.Time `json:"expires_at,omitzero"`
	RevokedAt     store.Time `json:"revoked_at,omitzero"`
}

// KeyChange sets what a key may do. A nil field stays as it is.
type KeyChange struct {
	Scopes        []Scope `json:"scopes,omitzero" doc:"send, inbox_tokens, directory, templates, rules, ops, replay, admin, or mq:<routing key>, which may end in *. A new key gets [\"send\"] by default"`
	RatePerSecond *int    `json:"rate_per_second,omitzero" doc:"Notifications a second; 0, the default, is unlimited"`
}

// NewKey asks for a key.
type NewKey struct {
	Application string `json:"application" doc:"The calling application, created on first use. Its keys share its notifications"`
	KeyChange
}

// Rotation asks for a key's successor.
type Rotation struct {
	GraceSeconds *int `json:"grace_seconds,omitzero" doc:"How long the old key still works; a day by default"`
}

type keyRow struct {
	ID            store.ID `gorm:"autoIncrement:false"`
	ApplicationID int64
	Application   string `gorm:"->"`
	Hash          []byte
	Prefix        string
	Scopes        []Scope `gorm:"serializer:json"`
	RatePerSecond int
	CreatedAt     store.Time `gorm:"autoCreateTime:false"`
	ExpiresAt     store.Time
	RevokedAt     store.Time
}

func (keyRow) TableName() string { return "api_key" }

func (r keyRow) key() Key {
	return Key{
		ID: r.ID, Application: r.Application, Prefix: r.Prefix, Scopes: r.Scopes, RatePerSecond: r.RatePerSecond,
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, RevokedAt: r.RevokedAt,
	}
}

func (c KeyChange) apply(row *keyRow) error {
	if c.Scopes != nil {
		row.Scopes = c.Scopes
	}
	if c.RatePerSecond != nil {
		row.RatePerSecond = *c.RatePerSecond
	}
	for i, scope := range row.Scopes {
		if err := checkScope(fmt.Sprintf("scopes[%d]", i), scope); err != nil {
			return err
		}
	}
	return fault.First(
		input.Count("scopes", len(row.Scopes), 100),
		input.Range("rate_per_second", row.RatePerSecond, 0, maxRate),
	)
}

// Create makes a key. The result is the only place that ever shows it.
func (k *Keys) Create(ctx context.Context, who *Caller, request NewKey) (key Key, err error) {
	row := keyRow{Application: request.Application, Scopes: []Scope{ScopeSend}}
	if err := fault.First(input.RequiredKey("application", request.Application), request.apply(&row)); err != nil {
		return key, err
	}
	if slices.Contains(ownApplications, request.Application) {
		return key, fault.Field("application", "invalid_value", "is kept for notifyhub's own use; choose another name")
	}
	err = k.db.Write(ctx, func(tx *store.Tx) (err error) {
		key, err = insertKey(tx, row)
		return fault.First(err, record(tx, who, "key.create", key))
	})
	return key, err
}

// CreateFirst makes an admin key once in a database's life, on one node. It
// returns "" every other time.
func (k *Keys) CreateFirst(ctx context.Context) (secret string, err error) {
	if _, err := k.db.Setting(ctx, firstKeySetting, "due"); err != nil {
		return "", err
	}
	err = k.db.Write(ctx, func(tx *store.Tx) error {
		secret = ""
		if n, err := tx.Exec("UPDATE setting SET value = 'made' WHERE name = ? AND value = 'due'", firstKeySetting); n == 0 {
			return err
		}
		key, err := insertKey(tx, keyRow{Application: AdminApplication, Scopes: []Scope{ScopeAdmin}})
		secret = key.Secret
		return err
	})
	return secret, err
}

// List returns keys, newest first, from below the id before.
func (k *Keys) List(ctx context.Context, before store.ID, limit int) (store.Page[Key], error) {
	var rows []keyRow
	err := k.db.Read(ctx, func(s *store.Session) error {
		return keyQuery(s).Where("api_key.id < ?", before).Order("api_key.id DESC").Limit(limit + 1).Find(&rows).Error
	})
	keys := make([]Key, len(rows))
	for i, row := range rows {
		keys[i] = row.key()
	}
	return store.NewPage(keys, limit, func(key Key) string { return key.ID.String() }), err
}

// Change sets a key's scopes or rate, on every node by the time it returns.
func (k *Keys) Change(ctx context.Context, who *Caller, id store.ID, change KeyChange) (Key, error) {
	return k.edit(ctx, who, "key.change", id, func(_ *store.Tx, row *keyRow) (Key, error) {
		err := change.apply(row)
		return row.key(), err
	})
}

// Revoke ends a key, on every node by the time it returns.
func (k *Keys) Revoke(ctx context.Context, who *Caller, id store.ID) (Key, error) {
	return k.edit(ctx, who, "key.revoke", id, func(tx *store.Tx, row *keyRow) (Key, error) {
		if row.RevokedAt == 0 {
			row.RevokedAt = tx.Now()
		}
		return row.key(), nil
	})
}

// Rotate returns a new key like the one with id, which expires after a grace.
func (k *Keys) Rotate(ctx context.Context, who *Caller, id store.ID, rotation Rotation) (Key, error) {
	grace := defaultGrace
	if rotation.GraceSeconds != nil {
		grace = *rotation.GraceSeconds
	}
	if err := input.Range("grace_seconds", grace, 0, maxGrace); err != nil {
		return Key{}, err
	}
	return k.edit(ctx, who, "key.rotate", id, func(tx *store.Tx, row *keyRow) (Key, error) {
		if row.RevokedAt != 0 {
			return Key{}, fault.New(fault.Conflict, "key_revoked", "a revoked key cannot be rotated; create a new one")
		}
		if end := tx.Now().Add(time.Duration(grace) * time.Second); !row.ExpiresAt.Passed(end) {
			row.ExpiresAt = end
		}
		return insertKey(tx, keyRow{Application: row.Application, Scopes: row.Scopes, RatePerSecond: row.RatePerSecond})
	})
}

// edit stores what change does to a key, and outwaits every node's memory of it.
func (k *Keys) edit(ctx context.Context, who *Caller, action string, id store.ID, change func(*store.Tx, *keyRow) (Key, error)) (key Key, err error) {
	err = k.db.Write(ctx, func(tx *store.Tx) error {
		if found, err := tx.Get("SELECT id FROM api_key WHERE id = ?"+tx.ForUpdate(), []any{id}, &id); !found {
			return fault.First(err, fault.Missing("API key"))
		}
		var row keyRow
		if err := keyQuery(&tx.Session).Where("api_key.id = ?", id).Take(&row).Error; err != nil {
			return err
		}
		if key, err = change(tx, &row); err != nil {
			return err
		}
		return fault.First(tx.ORM().Select("scopes", "rate_per_second", "expires_at", "revoked_at").Updates(&row).Error, record(tx, who, action, row.key()))
	})
	if err == nil {
		time.Sleep(keyMemory)
	}
	return key, err
}

func record(tx *store.Tx, who *Caller, action string, key Key) error {
	key.Secret = ""
	return audit.Add(tx, who, action, key.Application, audit.Note{}, key)
}

func keyQuery(s *store.Session) *gorm.DB {
	return s.ORM().Select("api_key.*, application.name AS application").
		Joins("JOIN application ON application.id = api_key.application_id")
}

func insertKey(tx *store.Tx, row keyRow) (key Key, err error) {
	if row.ApplicationID, err = ApplicationID(tx, row.Application); err != nil {
		return key, err
	}
	secret := secretPrefix + rand.Text() + rand.Text()[:14]
	hash := sha256.Sum256([]byte(secret))
	row.ID, row.Hash, row.Prefix, row.CreatedAt = tx.NewID(), hash[:], secret[:9], tx.Now()
	key = row.key()
	key.Secret = secret
	return key, tx.ORM().Create(&row).Error
}

// ApplicationID returns the id of an application, which it creates if it is new.
func ApplicationID(tx *store.Tx, name string) (id int64, err error) {
	if err := tx.Insert(store.NewRows("application", "name", "created_at").Add(name, tx.Now()).OrKeep("name")); err != nil {
		return 0, err
	}
	_, err = tx.Get("SELECT id FROM application WHERE name = ?", []any{name}, &id)
	return id, err
}
