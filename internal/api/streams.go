package api

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/notifyhub/notifyhub/internal/fault"
)

// streamsEach bounds one recipient's share of a node's streams.
const streamsEach = 100

// streams counts and bounds a node's open streams.
type streams struct {
	dropped prometheus.Counter

	mu          sync.Mutex
	open, most  int
	closed      bool
	serving     sync.WaitGroup
	byRecipient map[string]int
}

func newStreams(most int, metrics prometheus.Registerer) *streams {
	s := &streams{most: most, byRecipient: map[string]int{}}
	s.dropped = promauto.With(metrics).NewCounter(prometheus.CounterOpts{
		Name: "notifyhub_streams_dropped_total", Help: "Streams that were ended because their reader was too slow.",
	})
	promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "notifyhub_streams", Help: "Open inbox streams."}, func() float64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return float64(s.open)
	})
	return s
}

func (s *streams) enter(recipient string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return shuttingDown()
	}
	if s.open >= s.most {
		return fault.Overloaded()
	}
	if s.byRecipient[recipient] >= streamsEach {
		f := fault.New(fault.RateLimited, "too_many_streams", "this recipient has %d streams open; close some", streamsEach)
		f.RetryAfter = 5 * time.Second
		return f
	}
	s.open++
	s.serving.Add(1)
	s.byRecipient[recipient]++
	return nil
}

func (s *streams) leave(recipient string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
	s.serving.Done()
	if s.byRecipient[recipient]--; s.byRecipient[recipient] == 0 {
		delete(s.byRecipient, recipient)
	}
}

// close refuses new streams and waits for the open ones to end.
func (s *streams) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.serving.Wait()
}
