package job

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Chore is maintenance that never ends. It keeps no progress: what is left to do
// shows in the tables that it looks after.
type Chore struct {
	Name string
	// Every is the rest after a look that found nothing. A slow look earns a longer one.
	Every time.Duration
	// Find looks, without locks, for one small batch of work, and returns nil if there
	// is none. A node calls it from one goroutine.
	Find func(context.Context) (Batch, error)
}

// A Batch is not run if another node is running one of the same chore. That node
// may have done its work already, so it checks again what it was found by.
type Batch func(*store.Tx) error
