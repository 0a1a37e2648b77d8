package provider

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/channel"
	"github.com/notifyhub/notifyhub/internal/input"
	"github.com/notifyhub/notifyhub/internal/secret"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	pollEvery = 100 * time.Millisecond
	// memory is how old a Fresh set may be. A change waits this long, so that it
	// holds for the sends on every node when it is answered.
	memory = 250 * time.Millisecond
)

// Pool is a node's view of the providers, and the way to change them.
type Pool struct {
	db    *store.DB
	box   *secret.Box
	types []channel.Type
	files channel.Files
	log   *slog.Logger

	set atomic.Pointer[Set]

	mu      sync.Mutex // held while reading the table
	read    atomic.Pointer[time.Time]
	retired []retired
}

// retired is a sender that was replaced, and may still have calls under way.
type retired struct {
	sender channel.Sender
	until  time.Time
}

// Open reads the providers. The caller must Close the pool.
func Open(ctx context.Context, db *store.DB, box *secret.Box, types []channel.Type, files channel.Files, log *slog.Logger) (*Pool, error) {
	p := &Pool{db: db, box: box, types: types, files: files, log: log}
	p.set.Store(newSet(nil))
	return p, p.refresh(ctx)
}

// Current returns the providers as last seen.
func (p *Pool) Current() *Set { return p.set.Load() }

// Fresh returns the providers with every change that has been answered.
func (p *Pool) Fresh(ctx context.Context) (_ *Set, err error) {
	if !p.db.Embedded() && time.Since(*p.read.Load()) > memory {
		err = p.refresh(ctx)
	}
	return p.Current(), err
}

// Run follows other nodes' changes until ctx ends.
func (p *Pool) Run(ctx context.Context) {
	gap := pollEvery
	if p.db.Embedded() {
		gap = time.Minute // only retired senders are left to see to
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(gap):
			_ = p.refresh(ctx) // whoever needs the database reports its outage
		}
	}
}

// refresh returns when the set holds all that was committed before the call.
func (p *Pool) refresh(ctx context.Context) error {
	asked := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := p.read.Load(); last != nil && last.After(asked) {
		return nil
	}
	began, old := time.Now(), p.Current()
	var all []*Provider
	err := p.db.Read(ctx, func(s *store.Session) (err error) {
		if all, err = readStates(s); err != nil {
			return err
		}
		for i, seen := range all {
			if known := old.Get(seen.Name); known != nil && known.Version == seen.Version {
				all[i] = new(*known)
				all[i].State = seen.State
			} else if err := p.load(s, seen); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	set := newSet(all)
	p.set.Store(set)
	p.read.Store(&began)
	for _, was := range old.all {
		if now := set.Get(was.Name); now == nil || now.Version != was.Version {
			p.retired = append(p.retired, retired{was.Sender, began.Add(3*time.Duration(was.Timeout) + time.Minute)})
		}
	}
	for len(p.retired) > 0 && p.retired[0].until.Before(began) {
		p.close(p.retired[0].sender)
		p.retired = p.retired[1:]
	}
	return nil
}

// load reads a provider's definition and opens it.
func (p *Pool) load(s *store.Session, provider *Provider) (err error) {
	if provider.stored, _, err = p.readStored(s, provider.Name, ""); err != nil {
		return err
	}
	if provider.kind, err = p.typeNamed(provider.Type); err == nil && !provider.Deleted {
		err = p.open(provider)
	}
	if err != nil && !provider.Deleted {
		// As during an upgrade that adds a type. Its targets wait, or are left to other nodes.
		p.log.Error("this node cannot use a provider; upgrade the node, or put the provider again", "provider", provider.Name, "error", err)
	}
	return nil
}

func (p *Pool) readStored(s *store.Session, name, locking string) (definition stored, found bool, err error) {
	var sealed string
	if found, err = s.Get("SELECT definition FROM provider WHERE name = ?"+locking, []any{name}, &sealed); !found {
		return definition, false, err
	}
	text, err := p.box.Open(sealed, label(name))
	if err != nil {
		// It was sealed under a master secret that is lost. It has no type, and waits to be put again.
		return definition, true, nil //nolint:nilerr // See above.
	}
	return definition, true, json.Unmarshal(text, &definition)
}

func label(name string) string { return fmt.Sprintf("provider %q", name) }

func (p *Pool) typeNamed(name string) (channel.Type, error) {
	names := make([]string, len(p.types))
	for i, kind := range p.types {
		if names[i] = kind.Name; kind.Name == name {
			return kind, nil
		}
	}
	if name == "" {
		return channel.Type{}, input.Required("type", name)
	}
	return channel.Type{}, input.OneOf("type", name, names...)
}

func (p *Pool) open(provider *Provider) error {
	opened, err := provider.kind.Open(channel.Env{Name: provider.Name, Concurrency: provider.Concurrency, Files: p.files}, provider.Settings)
	if err == nil {
		provider.Sender, provider.Traits, provider.public, provider.secrets = opened.Sender, opened.Sender.Traits(), opened.Public, opened.Secrets
		provider.hidden = opened.Hidden
	}
	return err
}

func (p *Pool) close(sender channel.Sender) {
	if closer, ok := sender.(io.Closer); ok {
		_ = closer.Close() // its calls have ended, so nothing depends on how it does
	}
}

// Close ends every provider's connections.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, old := range p.retired {
		p.close(old.sender)
	}
	for _, provider := range p.Current().all {
		p.close(provider.Sender)
	}
}

// change commits f, and returns when every node's Fresh shows it.
func (p *Pool) change(ctx context.Context, f func(*store.Tx) error) error {
	err := p.write(ctx, f)
	if err == nil && !p.db.Embedded() {
		time.Sleep(memory)
	}
	return err
}

// write commits f, and returns when this node shows it.
func (p *Pool) write(ctx context.Context, f func(*store.Tx) error) error {
	if err := p.db.Write(ctx, f); err != nil {
		return err
	}
	return p.refresh(ctx)
}
