package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/job"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Past hours are summed once into notification_hour, so that a week's chart reads
// thousands of rows and not half a million.

// hourGrace is how long an hour stays open for a slow commit, or a node whose clock is behind.
const hourGrace = 15 * time.Minute

func hourOf(t store.Time) store.Time { return t - t%store.Time(time.Hour.Milliseconds()) }

// summedUntil returns the time from which only the minutes have totals.
func summedUntil(s *store.Session) (until store.Time, err error) {
	found, err := s.Get("SELECT hour FROM notification_hour ORDER BY hour DESC LIMIT 1", nil, &until)
	if found {
		until = until.Add(time.Hour)
	}
	return until, err
}

// nextHour returns the first hour that has totals, is over, and has not been summed.
func nextHour(s *store.Session) (hour store.Time, found bool, err error) {
	from, err := summedUntil(s)
	if err == nil {
		found, err = s.Get("SELECT minute FROM notification_total WHERE minute >= ? AND minute < ? ORDER BY minute LIMIT 1",
			[]any{from, hourOf(s.Now().Add(-hourGrace))}, &hour)
	}
	return hourOf(hour), found, err
}

func (e *Engine) findUnsummed(ctx context.Context) (batch job.Batch, err error) {
	err = e.db.Read(ctx, func(s *store.Session) error {
		_, found, err := nextHour(s)
		if found {
			batch = sumHours
		}
		return err
	})
	return batch, err
}

func sumHours(tx *store.Tx) error {
	const hoursAtOnce = 6
	for range hoursAtOnce {
		hour, found, err := nextHour(&tx.Session)
		if found {
			err = tx.Later("INSERT INTO notification_hour (hour, channel, outcome, total) SELECT ?, channel, outcome, SUM(total)"+
				" FROM notification_total WHERE minute >= ? AND minute < ? GROUP BY channel, outcome", hour, hour, hour.Add(time.Hour))
		}
		if err != nil || !found {
			return err
		}
	}
	return nil
}

// eachTotal calls f with the totals from a time on, by the hour if that is allowed and
// they have been summed, and otherwise by the minute.
func eachTotal(s *store.Session, from store.Time, hourly bool, f func(Total)) (err error) {
	each := func(row store.Row) error {
		var t Total
		err := row.Scan(&t.Minute, &t.Channel, &t.Outcome, &t.Total)
		f(t)
		return err
	}
	var until store.Time
	if hourly {
		if until, err = summedUntil(s); err == nil {
			err = s.Query("SELECT hour, channel, outcome, total FROM notification_hour WHERE hour >= ? AND hour < ?", []any{from, until}, each)
		}
	}
	if err != nil {
		return err
	}
	return s.Query("SELECT minute, channel, outcome, total FROM notification_total WHERE minute >= ?", []any{max(from, until)}, each)
}
