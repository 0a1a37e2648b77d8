package task

import (
	"context"
	"time"

	"github.com/notifyhub/notifyhub/internal/store"
)

// countedRows bounds what is read of each queue, so that an answer is quick even when the
// backlog is worst.
const countedRows = 20_000

// Queues is what waits to be sent.
type Queues struct {
	Providers []ProviderQueue `json:"providers"`
	Held      QueueSize       `json:"held" doc:"Waiting for a time of their own: send_at, quiet hours, a digest or a step of an escalation"`
}

// QueueSize counts waiting targets.
type QueueSize struct {
	Targets int  `json:"targets"`
	More    bool `json:"more,omitzero" doc:"The count was cut short"`
}

// ProviderQueue is the targets that are due at a provider, or wait to be tried again.
type ProviderQueue struct {
	Provider string `json:"provider"`
	QueueSize
	AgeSeconds int `json:"age_seconds" doc:"How long the oldest has been due"`
}

// Queues returns the size of every queue. What a large audience has not been turned into yet is in none.
func (e *Engine) Queues(ctx context.Context) (queues Queues, err error) {
	backlogs, err := e.Backlogs(ctx)
	if err != nil {
		return queues, err
	}
	err = e.db.Read(ctx, func(s *store.Session) (err error) {
		for _, b := range backlogs {
			size, err := sizeOf(s, "size FROM notification_delivery"+s.Using("delivery_due")+" WHERE lane IN (?, ?, ?) AND provider = ?",
				highLane, normalLane, bulkLane, b.Provider)
			if err != nil {
				return err
			}
			queues.Providers = append(queues.Providers, ProviderQueue{b.Provider, size, int(b.Age / time.Second)})
		}
		queues.Held, err = sizeOf(s, "1 AS size FROM notification_queue")
		return err
	})
	return queues, err
}

func sizeOf(s *store.Session, selection string, args ...any) (size QueueSize, err error) {
	_, err = s.Get("SELECT COALESCE(SUM(size), 0), COUNT(*) = ? FROM (SELECT "+selection+" LIMIT ?) counted",
		append(append([]any{countedRows}, args...), countedRows), &size.Targets, &size.More)
	return size, err
}
