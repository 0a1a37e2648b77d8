// Package ratelimit limits how often something happens: across the cluster while
// Redis is up, and on each node by itself otherwise.
package ratelimit

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/notifyhub/notifyhub/internal/redisconn"
)

// Each key has the time until which its allowance is spent. A call passes while
// that leaves room for one more within the burst. It may then take more than is
// left, so that a batch larger than the burst can pass at all; the calls after
// it pay the debt. script is Limiter.takeLocally on Redis's clock, in microseconds.
const (
	burst  = time.Second
	script = `local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local spent = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now)
local wait = spent - now - ARGV[2]
if wait > 0 then return wait end
spent = math.max(spent + ARGV[1], now)
redis.call('SET', KEYS[1], string.format('%.0f', spent), 'PX', math.ceil((spent - now) / 1000) + 1)
return 0`
)

// Limiter keeps an allowance for each of a small number of keys.
type Limiter struct {
	redis *redisconn.Conn
	clock func() time.Time

	mu    sync.Mutex
	spent map[string]time.Time
}

// New returns a limiter. conn is nil on a single node.
func New(conn *redisconn.Conn, clock func() time.Time) *Limiter {
	return &Limiter{redis: conn, clock: clock, spent: map[string]time.Time{}}
}

// Take spends n of key's perSecond, with a burst of a second's worth. If there is
// none left it spends nothing and returns how long to wait.
func (l *Limiter) Take(key string, perSecond, n int) (wait time.Duration) {
	return l.TakeAhead(key, perSecond, n, burst-time.Second/time.Duration(perSecond))
}

// TakeAhead is Take for a caller who may run ahead of the rate by room. Of two
// callers on one key, the one with more room goes first.
func (l *Limiter) TakeAhead(key string, perSecond, n int, room time.Duration) (wait time.Duration) {
	cost := time.Second * time.Duration(n) / time.Duration(perSecond)
	if l.redis != nil {
		command := redis.NewIntCmd(context.Background(), "eval", script, 1, l.redis.Key("rate:"+key), cost.Microseconds(), room.Microseconds())
		if l.redis.Do(command) {
			return time.Duration(command.Val()) * time.Microsecond
		}
	}
	return l.takeLocally(key, cost, room)
}

// Return gives back n that were taken and not used.
func (l *Limiter) Return(key string, perSecond, n int) { l.TakeAhead(key, perSecond, -n, time.Hour) }

func (l *Limiter) takeLocally(key string, cost, room time.Duration) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.clock()
	ahead := max(l.spent[key].Sub(now), 0)
	if ahead > room {
		return ahead - room
	}
	l.spent[key] = now.Add(ahead + cost)
	return 0
}
