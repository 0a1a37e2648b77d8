package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync"
	"time"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// AdminApplication owns the first key and the admin key of the settings.
	AdminApplication = "admin"
	secretPrefix     = "nh_"
	// keyMemory is how long a node goes on what it last read of a key. A change
	// to a key waits this long, so that it holds on every node when answered.
	keyMemory = 300 * time.Millisecond
)

// Keys checks and manages API keys. Only a key's SHA-256 is stored; a slow hash
// would add nothing, since keys are random.
type Keys struct {
	db         *store.DB
	admin      *Caller
	adminHash  [sha256.Size]byte
	console    int64 // the id of ConsoleApplication
	colleagues int64 // and that of ColleagueApplication
	// known maps the hashes of stored keys to their *memory.
	known sync.Map
	// applications maps their ids to the *memory of Application.
	applications sync.Map
}

type memory struct {
	caller           *Caller
	read             time.Time
	expires, revoked store.Time
}

// NewKeys returns the key service. adminKey, if not empty, has every scope.
func NewKeys(ctx context.Context, db *store.DB, adminKey string) (*Keys, error) {
	k := &Keys{db: db}
	return k, db.Write(ctx, func(tx *store.Tx) (err error) {
		if k.colleagues, err = ApplicationID(tx, ColleagueApplication); err != nil {
			return err
		}
		if k.console, err = ApplicationID(tx, ConsoleApplication); err != nil || adminKey == "" {
			return err
		}
		k.admin, k.adminHash = &Caller{Scopes: []Scope{ScopeAdmin}}, sha256.Sum256([]byte(adminKey))
		if k.admin.Application, err = ApplicationID(tx, AdminApplication); err != nil {
			return err
		}
		// A later start without this key must not print a new one into a log.
		return tx.SetSetting(firstKeySetting, "made")
	})
}

// Authenticate returns the caller that holds secret, or an Unauthenticated fault.
func (k *Keys) Authenticate(ctx context.Context, secret string) (*Caller, error) {
	hash := sha256.Sum256([]byte(secret))
	if k.admin != nil && subtle.ConstantTimeCompare(hash[:], k.adminHash[:]) == 1 {
		return k.admin, nil
	}
	if !strings.HasPrefix(secret, secretPrefix) {
		return nil, unknownKey()
	}
	value, _ := k.known.Load(hash)
	m, _ := value.(*memory)
	if m == nil || time.Since(m.read) > keyMemory {
		var err error
		if m, err = k.read(ctx, hash); err != nil {
			return nil, err
		}
		k.known.Store(hash, m)
	}
	switch {
	case m.revoked != 0:
		return nil, fault.New(fault.Unauthenticated, "key_revoked", "this API key was revoked; ask an admin for a new one")
	case m.expires.Passed(k.db.Now()):
		return nil, fault.New(fault.Unauthenticated, "key_expired", "this API key has expired; use the key that replaced it")
	}
	return m.caller, nil
}

// Application returns a caller for what an application has left to be done later. It may
// do what any of the application's keys may now, so revoking them all stops that work.
func (k *Keys) Application(ctx context.Context, id int64) (*Caller, error) {
	if id == k.console { // the operator's role was checked when the work was saved
		return &Caller{Application: id, Scopes: []Scope{ScopeAdmin}}, nil
	}
	value, _ := k.applications.Load(id)
	if m, _ := value.(*memory); m != nil && time.Since(m.read) <= keyMemory {
		return m.caller, nil
	}
	m := &memory{read: time.Now(), caller: &Caller{Application: id}}
	var rows []keyRow
	err := k.db.Read(ctx, func(s *store.Session) error {
		return s.ORM().Where("application_id = ? AND revoked_at = 0 AND (expires_at = 0 OR expires_at > ?)", id, s.Now()).Find(&rows).Error
	})
	if err != nil {
		return nil, err
	}
	if k.admin != nil && k.admin.Application == id {
		rows = append(rows, keyRow{Scopes: k.admin.Scopes})
	}
	for _, row := range rows {
		m.caller.Scopes = append(m.caller.Scopes, row.Scopes...)
	}
	k.applications.Store(id, m)
	return m.caller, nil
}

func unknownKey() error {
	return fault.New(fault.Unauthenticated, "invalid_key", "this call needs a valid API key in Authorization: Bearer")
}

func (k *Keys) read(ctx context.Context, hash [sha256.Size]byte) (*memory, error) {
	m := &memory{read: time.Now()}
	return m, k.db.Read(ctx, func(s *store.Session) error {
		var rows []keyRow
		if err := s.ORM().Where("hash = ?", hash[:]).Find(&rows).Error; err != nil {
			return err
		}
		if len(rows) == 0 {
			return unknownKey()
		}
		row := rows[0]
		m.caller = &Caller{Application: row.ApplicationID, Key: row.ID, Scopes: row.Scopes, RatePerSecond: row.RatePerSecond}
		m.expires, m.revoked = row.ExpiresAt, row.RevokedAt
		return nil
	})
}
