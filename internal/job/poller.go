package job

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	// pollEvery is how soon work that another node added is noticed.
	pollEvery = 100 * time.Millisecond
	// afterError keeps an outage from filling the log.
	afterError = time.Second
)

// Poller calls a function whenever the database holds due work.
type Poller struct {
	db      *store.DB
	log     *slog.Logger
	nextDue string
	work    func(context.Context) (bool, error)
	wake    chan struct{}
}

// NewPoller returns a poller for work, which reports whether it found any.
// nextDue is a cheap query for the earliest due time, NULL if there is none; it
// spares an idle server a write transaction on every look.
func NewPoller(db *store.DB, log *slog.Logger, nextDue string, work func(context.Context) (bool, error)) *Poller {
	return &Poller{db: db, log: log, nextDue: nextDue, work: work, wake: make(chan struct{}, 1)}
}

// Wake makes the poller look now.
func (p *Poller) Wake() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Run polls until ctx ends. Several goroutines may run one poller.
func (p *Poller) Run(ctx context.Context) {
	for ctx.Err() == nil {
		wake := p.wake
		wait, err := p.look(ctx)
		if err != nil {
			p.log.Error("background work failed and will be retried", "error", err)
			wait, wake = afterError, nil
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(wait):
		}
	}
}

func (p *Poller) look(ctx context.Context) (wait time.Duration, err error) {
	var due sql.Null[store.Time]
	err = p.db.Read(ctx, func(s *store.Session) error {
		_, err := s.Get(p.nextDue, nil, &due)
		return err
	})
	if err != nil || !due.Valid {
		return pollEvery, err
	}
	if wait = due.V.Sub(p.db.Now()); wait > 0 {
		return min(wait, pollEvery), nil
	}
	if found, err := p.work(ctx); err != nil || !found {
		return pollEvery, err
	}
	return 0, nil
}
