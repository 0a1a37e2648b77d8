package ratelimit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAllowance(t *testing.T) {
	t.Parallel()
	now := time.Now()
	l := New(nil, func() time.Time { return now })
	for range 10 {
		assert.Zero(t, l.Take("a", 10, 1), "a second's worth passes at once")
	}
	assert.Equal(t, 100*time.Millisecond, l.Take("a", 10, 1))
	assert.Zero(t, l.Take("b", 10, 1))

	now = now.Add(time.Hour)
	assert.Zero(t, l.Take("a", 10, 50), "a batch may run into debt")
	assert.Equal(t, 4100*time.Millisecond, l.Take("a", 10, 1), "and an idle hour saved nothing up")
}
