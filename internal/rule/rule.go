// Package rule holds what keeps people from being pestered: preferences, topics,
// quiet hours, caps, the window for identical content and the suppression list.
// It only answers questions; the engine counts, holds and skips.
//
// All that is not per recipient or per address lies in one versioned row, the
// book. It also says which kinds of preference and suppression have ever been
// stored, so a send looks up only those, and never decides from a cached one.
package rule

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/notifyhub/notifyhub/internal/directory"
	"github.com/notifyhub/notifyhub/internal/store"
)

const fromBook = "FROM rule_book WHERE id = 1"

// Rules reads and writes the rules.
type Rules struct {
	db     *store.DB
	people *directory.Directory
	// zone is the time zone of those who have none.
	zone *time.Location

	last atomic.Pointer[reading]
	// begun and ended count this node's changes to the book. The first moves before
	// a change can commit, so no transaction falls between a commit and the news of it.
	begun, ended atomic.Uint64
}

// reading is the book as it was found after some number of changes had ended.
type reading struct {
	book  *Book
	after uint64
}

// New returns the rules. zone is the deployment's time zone.
func New(db *store.DB, people *directory.Directory, zone *time.Location) *Rules {
	return &Rules{db: db, people: people, zone: zone}
}

// Read returns the book with every change that any node has answered.
func (r *Rules) Read(s *store.Session) (*Book, error) {
	last := r.last.Load()
	if last != nil && r.db.Embedded() && last.after == r.begun.Load() {
		return last.book, nil
	}
	next := reading{after: r.ended.Load()}
	if last != nil {
		var version store.ID
		if _, err := s.Get("SELECT version "+fromBook, nil, &version); err != nil {
			return nil, err
		} else if version == last.book.version {
			next.book = last.book
		}
	}
	if next.book == nil {
		version, c, err := readContents(s, "")
		if err != nil {
			return nil, err
		}
		next.book = newBook(r, version, c)
	}
	if last == nil || next != *last {
		r.last.CompareAndSwap(last, &next)
	}
	return next.book, nil
}

// Assume returns the book that this node last read, and fails tx with
// store.ErrAssumption if that is outdated. Read then brings the node up to date.
func (r *Rules) Assume(tx *store.Tx) (*Book, error) {
	last := r.last.Load()
	if last == nil || r.db.Embedded() {
		return r.Read(&tx.Session)
	}
	return last.book, tx.AssumeNone(fromBook+" AND version <> ?", last.book.version)
}

// current is Read for a caller who has no session.
func (r *Rules) current(ctx context.Context) (book *Book, err error) {
	err = r.db.Read(ctx, func(s *store.Session) error {
		book, err = r.Read(s)
		return err
	})
	return book, err
}

func readContents(s *store.Session, lock string) (version store.ID, c contents, err error) {
	var text []byte
	if _, err = s.Get("SELECT version, contents "+fromBook+lock, nil, &version, &text); err == nil {
		err = json.Unmarshal(text, &c)
	}
	return version, c, err
}

// change commits what edit makes of the book, which stays locked meanwhile.
func (r *Rules) change(ctx context.Context, edit func(*store.Tx, *contents) error) error {
	r.begun.Add(1)
	defer r.ended.Add(1)
	return r.db.Write(ctx, func(tx *store.Tx) error {
		_, c, err := readContents(&tx.Session, tx.ForUpdate())
		if err != nil {
			return err
		}
		if err := edit(tx, &c); err != nil {
			return err
		}
		text, err := json.Marshal(&c)
		if err != nil {
			return err
		}
		// Unlike a counter, an id does not come again after a backup is restored.
		return tx.Later("UPDATE rule_book SET version = ?, contents = ? WHERE id = 1", tx.NewID(), string(text))
	})
}

// writeUsing commits write together with the book's note of what it uses. A note
// is never taken back, so nearly every write leaves the book and its lock alone.
func (b *Book) writeUsing(ctx context.Context, uses usage, write func(*store.Tx) error) error {
	if b.contents.Used.includes(uses) {
		return b.rules.db.Write(ctx, write)
	}
	return b.rules.change(ctx, func(tx *store.Tx, c *contents) error {
		c.Used.add(uses)
		return write(tx)
	})
}
