package operator

import (
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/notifyhub/notifyhub/internal/fault"
	"github.com/notifyhub/notifyhub/internal/store"
)

// After freeGuesses at one name, each makes the next wait twice as long. The wait has a
// bound because anybody who knows a name can cause it.
const (
	freeGuesses = 5
	firstWait   = 15 * time.Second
	longestWait = 15 * time.Minute
	guessMemory = 24 * time.Hour
)

func tooManyAttempts(wait time.Duration) error {
	f := fault.New(fault.RateLimited, "too_many_attempts", "too many wrong passwords; try again in %s", max(wait, time.Second).Round(time.Second))
	f.RetryAfter = wait
	return f
}

// countGuess takes an attempt for wrong before it is checked, so that parallel ones gain
// nothing. A name that nobody has is treated alike, and stored as a hash because people
// type passwords there.
func countGuess(tx *store.Tx, name string) error {
	var guesses int
	var next store.Time
	now, key := tx.Now(), sum(name)
	err := fault.First(
		tx.Later("DELETE FROM operator_guess WHERE next_at < ?", now.Add(-guessMemory)),
		tx.Insert(store.NewRows("operator_guess", "name_hash", "guesses", "next_at").Add(key, 0, now).OrKeep("name_hash")),
	)
	if err == nil {
		_, err = tx.Get("SELECT guesses, next_at FROM operator_guess WHERE name_hash = ?"+tx.ForUpdate(), []any{key}, &guesses, &next)
	}
	if err != nil {
		return err
	}
	if guesses >= freeGuesses && next > now {
		return tooManyAttempts(next.Sub(now))
	}
	if guesses++; guesses >= freeGuesses {
		now = now.Add(min(firstWait<<min(guesses-freeGuesses, 10), longestWait))
	}
	return tx.Later("UPDATE operator_guess SET guesses = ?, next_at = ? WHERE name_hash = ?", guesses, now, key)
}

func forgetGuesses(tx *store.Tx, name string) error {
	return tx.Later("DELETE FROM operator_guess WHERE name_hash = ?", sum(name))
}

// places slows down wrong attempts from one address, whatever names they try. It is
// lenient, since behind a proxy everybody has the same one.
type places struct {
	limits *otter.Cache[string, *rate.Limiter]
}

const (
	placeBurst    = 60
	placeInterval = time.Second
)

func newPlaces() *places {
	return &places{otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: 10_000})}
}

func (p *places) limit(from string) *rate.Limiter {
	limit, _ := p.limits.SetIfAbsent(from, rate.NewLimiter(rate.Every(placeInterval), placeBurst))
	return limit
}

func (p *places) take(from string) error {
	if !p.limit(from).Allow() {
		return tooManyAttempts(placeInterval)
	}
	return nil
}

func (p *places) giveBack(from string) { p.limit(from).AllowN(time.Now(), -1) }
