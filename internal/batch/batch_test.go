package batch

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/notifyhub/notifyhub/internal/fault"
)

func TestCallsGatherBehindARunWithinBounds(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var runs [][]int
		proceed := make(chan struct{})
		q := New(Config{Workers: 1, MaxRun: 2, MaxWait: 4, Timeout: time.Minute}, func(items []int, _ func()) {
			runs = append(runs, items)
			<-proceed
		})
		refused := make([]bool, 6)
		for i := range refused {
			go func() { refused[i] = fault.Is(q.Do(1, i), fault.Unavailable) }()
			synctest.Wait()
		}
		assert.True(t, refused[5], "the queue was full")

		proceed <- struct{}{}
		time.Sleep(2 * time.Minute)
		close(proceed)
		q.Close()
		synctest.Wait()
		assert.Equal(t, [][]int{{0}, {1, 2}}, runs)
		assert.Equal(t, []bool{false, false, false, true, true, true}, refused, "3 and 4 had waited too long")
		assert.Error(t, q.Do(1, 6))
	})
}
