package store

import (
	"errors"
	"strconv"
	"sync"
	"time"
)

// ID is a time-ordered 63-bit id: 41 bits of milliseconds since 2026, 10 of
// node number and 12 of sequence. In JSON it is a string. Zero means none.
type ID int64

const (
	idEpoch      = Time(1767225600000) // 2026-01-01T00:00:00Z
	nodeBits     = 10
	sequenceBits = 12

	// LastID is greater than every id.
	LastID = ID(1<<63 - 1)
)

// ParseID reads an id as String writes it.
func ParseID(text string) (ID, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return ID(n), err == nil && n > 0
}

func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// AppendText writes the id in decimal.
func (id ID) AppendText(b []byte) ([]byte, error) { return strconv.AppendInt(b, int64(id), 10), nil }

// UnmarshalText reads an id as AppendText writes it.
func (id *ID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	*id = ID(n)
	return err
}

// Time is when the id was made. After the clock has stepped back it is the
// latest time seen before, until the clock catches up.
func (id ID) Time() Time { return Time(id>>(nodeBits+sequenceBits)) + idEpoch }

// Node is the number of the node that made the id.
func (id ID) Node() int { return int(id>>sequenceBits) & (1<<nodeBits - 1) }

// FirstID returns the least id that can be made at t or later.
func FirstID(t Time) ID {
	if t >= LastID.Time() {
		return LastID
	}
	return ID(max(t-idEpoch, 0)) << (nodeBits + sequenceBits)
}

// A node reserves, in the database, the milliseconds for which it may use its
// number. Whoever takes the number next starts above that reservation, so ids
// are unique whatever any clock does.
const (
	reservation = 2 * time.Minute
	// headroom is what must be left of a reservation when a transaction starts.
	// It holds far more ids than the transactions under way can use.
	headroom = 30 * time.Second
)

type ids struct {
	renewing sync.Mutex

	mu       sync.Mutex
	number   int
	until    Time // end of the reservation; 0 before the first
	at       Time // millisecond of the latest id
	sequence int
}

func (g *ids) next(now Time) ID {
	g.mu.Lock()
	defer g.mu.Unlock()
	// A clock that jumps ahead in mid-transaction is followed only after the
	// next reservation.
	if now = min(now, g.until.Add(-headroom)); now > g.at {
		g.at, g.sequence = now, 0
	}
	if g.sequence == 1<<sequenceBits {
		g.at, g.sequence = g.at+1, 0
	}
	id := FirstID(g.at) | ID(g.number<<sequenceBits|g.sequence)
	g.sequence++
	return id
}

// due reports whether the reservation needs extending, and from when.
func (g *ids) due(now Time) (from Time, due bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	from = max(now, g.at, idEpoch+1)
	return from, from.Add(2*headroom) > g.until
}

// reserve makes sure that the next transaction can make ids. It uses transactions
// of its own, since that one's rollback must not undo it.
func (g *ids) reserve(db *DB, transact func(func(*Tx) error) error) error {
	if _, due := g.due(db.Now()); !due {
		return nil
	}
	g.renewing.Lock()
	defer g.renewing.Unlock()
	from, due := g.due(db.Now())
	if !due {
		return nil
	}
	for row := (nodeRow{number: g.number, until: g.until, from: from}); ; {
		var held bool
		err := transact(func(tx *Tx) (err error) {
			if held, err = row.take(tx); err == nil && !held {
				row, err = freeNumber(&tx.Session, from)
			}
			return err
		})
		if err != nil {
			return err
		}
		if held {
			g.mu.Lock()
			defer g.mu.Unlock()
			if row.number != g.number || row.from > g.at {
				g.at, g.sequence = max(row.from, g.at+1), 0
			}
			g.number, g.until = row.number, row.from.Add(reservation)
			return nil
		}
	}
}

// nodeRow is a node number as last seen, and the time from which to use it.
type nodeRow struct {
	number int
	until  Time // 0 if the number has no row
	from   Time
	isNew  bool
}

// take reserves the number unless another node has done so since it was seen.
func (r nodeRow) take(tx *Tx) (bool, error) {
	if r.isNew {
		_, err := tx.Exec("INSERT INTO node (number, reserved_until) VALUES (?, ?)", r.number, r.from.Add(reservation))
		if errors.Is(tx.db.translate(err), ErrDuplicate) {
			return false, nil
		}
		return err == nil, err
	}
	n, err := tx.Exec("UPDATE node SET reserved_until = ? WHERE number = ? AND reserved_until = ?",
		r.from.Add(reservation), r.number, r.until)
	return n == 1, err
}

// freeNumber picks the number whose reservation ended first, or a new one if
// none has ended.
func freeNumber(s *Session, now Time) (nodeRow, error) {
	var oldest nodeRow
	var latest Time
	count := 0
	err := s.Query("SELECT number, reserved_until FROM node", nil, func(row Row) error {
		var r nodeRow
		err := row.Scan(&r.number, &r.until)
		if count == 0 || r.until < oldest.until {
			oldest = r
		}
		latest = max(latest, r.until)
		count++
		return err
	})
	// A reservation further ahead than any node makes one shows that the clock
	// has stepped back. Starting above it keeps newer items sorting first. In a
	// cluster it could as well be another node's wrong clock.
	if s.db.Embedded() && latest > now.Add(reservation) {
		now = latest
	}
	if count == 0 || (oldest.until > now && count < 1<<nodeBits) {
		return nodeRow{number: count, from: now, isNew: true}, err
	}
	oldest.from = max(now, oldest.until)
	return oldest, err
}
