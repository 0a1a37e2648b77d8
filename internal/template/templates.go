package template

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/maypok86/otter/v2"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// cacheBytes is of definitions. Compiled, they take several times as much.
	cacheBytes = 8 << 20
	// memory is how long a node of a cluster goes on the version that it last read. A change
	// waits this long, so that it holds on every node when answered.
	memory = 100 * time.Millisecond
)

// Templates holds the templates that all applications share.
type Templates struct {
	// Zone shows a Unix time to a recipient who has no zone. Set it before any use.
	Zone *time.Location

	db       *store.DB
	compiled *otter.Cache[versionID, *Template]

	mu sync.RWMutex
	// current is the version that each key was last seen to have. An embedded
	// server sees every change, and so can rely on it for good.
	current map[string]sighting
	changes int
}

type sighting struct {
	version int
	at      time.Time
}

type versionID struct {
	key     string
	version int
}

// New returns the templates in db.
func New(db *store.DB) *Templates {
	const overhead = 2 << 10
	return &Templates{Zone: time.UTC, db: db, current: map[string]sighting{}, compiled: otter.Must(&otter.Options[versionID, *Template]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ versionID, t *Template) uint32 { return uint32(t.size + overhead*len(t.variants)) }, //nolint:gosec // Far below 4 GB.
	})}
}

// Current returns the version that sends use now, or a NotFound fault. It reflects
// every change that any node has answered.
func (ts *Templates) Current(ctx context.Context, key string) (*Template, error) {
	ts.mu.RLock()
	seen, changes := ts.current[key], ts.changes
	ts.mu.RUnlock()
	t, cached := ts.compiled.GetIfPresent(versionID{key, seen.version})
	if cached && (ts.db.Embedded() || time.Since(seen.at) < memory) {
		return t, nil
	} else if !cached {
		seen.version = 0
	}

	const query = "SELECT t.version, CASE WHEN t.version = ? THEN '' ELSE v.definition END FROM " + currentVersions + " AND t.name = ?"
	var version int
	var definition string
	began := time.Now()
	err := ts.db.Read(ctx, func(s *store.Session) error {
		return existing(s.Get(query, []any{seen.version, key}, &version, &definition))
	})
	if err != nil {
		return nil, err
	}
	ts.mu.Lock()
	if ts.changes == changes { // or what was read may be stale already
		ts.current[key] = sighting{version, began}
	}
	ts.mu.Unlock()
	if version == seen.version {
		return t, nil
	}
	return ts.load(versionID{key, version}, definition)
}

// currentVersions joins each template that is not deleted, t, with its current version, v.
const currentVersions = "template t JOIN template_version v ON v.name = t.name AND v.version = t.version WHERE t.deleted = 0"

func existing(found bool, err error) error {
	if err == nil && !found {
		return fault.Missing("template")
	}
	return err
}

// ErrUnusable reports a stored version that this program cannot compile.
var ErrUnusable = errors.New("unusable template")

// Version returns any version that there has been, also of a deleted template. It
// reads through s unless the version is cached.
func (ts *Templates) Version(s *store.Session, key string, version int) (*Template, error) {
	id := versionID{key, version}
	if t, cached := ts.compiled.GetIfPresent(id); cached {
		return t, nil
	}
	v, err := readVersion(s, key, version)
	if err != nil {
		return nil, err
	}
	return ts.load(id, v.definition)
}

func (ts *Templates) load(id versionID, definition string) (t *Template, err error) {
	if t, cached := ts.compiled.GetIfPresent(id); cached {
		return t, nil
	}
	var d Definition
	if err = json.Unmarshal([]byte(definition), &d); err == nil {
		t, err = ts.compile(&d)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %q, version %d: %v", ErrUnusable, id.key, id.version, err) //nolint:errorlint // It was checked when saved, so it is no fault of this caller's.
	}
	t.Key, t.Version, t.size = id.key, id.version, len(definition)
	ts.compiled.Set(id, t)
	return t, nil
}

func (ts *Templates) compile(d *Definition) (*Template, error) {
	t, err := compile(d)
	if err != nil {
		return nil, err
	}
	t.now = func() time.Time { return ts.db.Now().Time().In(ts.Zone) }
	return t, nil
}

// changed is called once a change to key may have been committed.
func (ts *Templates) changed(key string) {
	ts.mu.Lock()
	delete(ts.current, key)
	ts.changes++
	ts.mu.Unlock()
	if !ts.db.Embedded() {
		time.Sleep(memory)
	}
}
