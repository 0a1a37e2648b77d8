package cache

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/notifyhub/notifyhub/internal/redisconn"
	"github.com/notifyhub/notifyhub/internal/store"
)

// Watchers re-read their state this often, for changes that were never announced.
const (
	sweepInOutage = 250 * time.Millisecond
	sweepNormally = 30 * time.Second // covers a node that died between commit and announcement
)

const swapScript = `local held = redis.call('GET', KEYS[1]) or ''
if held ~= ARGV[1] then return held end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
return ARGV[2]`

// NewRedis returns the cache that the nodes of a cluster share.
func NewRedis(db *store.DB, conn *redisconn.Conn) *Cache {
	c := &Cache{db: db}
	c.backend = &shared{conn: conn, trust: &trust{db: db}, watchers: &c.watchers, self: rand.Text()}
	return c
}

type shared struct {
	conn     *redisconn.Conn
	trust    *trust
	watchers *watchers
	self     string // marks this node's own announcements
}

func (s *shared) generation() (string, bool) {
	name, trusted := s.trust.current()
	return name, trusted && s.conn.Up()
}

func (s *shared) get(key string) string { return s.text("get", s.conn.Key(key)) }

func (s *shared) swap(key, previous, next string, life time.Duration) string {
	return s.text("eval", swapScript, 1, s.conn.Key(key), previous, next, life.Milliseconds())
}

// text runs a command; a failure reads as an empty key.
func (s *shared) text(args ...any) string {
	command := redis.NewStringCmd(context.Background(), args...)
	if !s.conn.Do(command) {
		return ""
	}
	return command.Val()
}

func (s *shared) drop(keys []string, since store.ID) store.Time {
	args := append(make([]any, 0, 1+len(keys)), "del")
	for _, key := range keys {
		args = append(args, s.conn.Key(key))
	}
	announcement := s.self + "\n" + since.String() + "\n" + strings.Join(keys, "\n")
	floor := redis.NewStringCmd(context.Background(), "get", s.conn.Key(floorKey))
	if !s.conn.Do(redis.NewIntCmd(context.Background(), args...), s.conn.Publish(announcement), floor) {
		s.trust.revokeAndWait()
	}
	at, _ := floor.Int64() // zero if there is none
	return store.Time(at)
}

const (
	floorKey = "floor"
	// The floor outlives every value that rests on it.
	raiseScript = `local floor = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), tonumber(ARGV[1]))
return redis.call('SET', KEYS[1], string.format('%.0f', floor), 'PX', ARGV[2])`
)

func (s *shared) raise(floor store.Time) bool {
	return s.text("eval", raiseScript, 1, s.conn.Key(floorKey), int64(floor), 2*MaxAge.Milliseconds()) != ""
}

func (s *shared) receive(announcement string) {
	if strings.HasPrefix(announcement, s.self) {
		return
	}
	if lines := strings.Split(announcement, "\n"); len(lines) > 2 {
		since, _ := store.ParseID(lines[1])
		s.watchers.wake(lines[2:], since)
	}
}

func (s *shared) run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	// Redis may come back with values from before, so every return starts a new generation.
	group.Go(func() { s.conn.Listen(ctx, s.trust.revoke, s.receive) })
	group.Go(func() {
		every(ctx, pollEvery, func() {
			if !s.conn.Up() || s.trust.owed() {
				_ = s.trust.revoke() // stays owed if it fails
			}
			s.trust.poll(ctx)
		})
	})
	swept, wasCalm := time.Now(), false
	every(ctx, sweepInOutage, func() {
		calm := s.conn.Up() && s.trust.calm()
		if !calm || !wasCalm || time.Since(swept) > sweepNormally {
			swept = time.Now()
			s.watchers.sweep(ctx)
		}
		wasCalm = calm
	})
}

func every(ctx context.Context, gap time.Duration, f func()) {
	ticker := time.NewTicker(gap)
	defer ticker.Stop()
	for {
		f()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
