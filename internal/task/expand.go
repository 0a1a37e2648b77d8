package task

import (
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/inbox"
	"github.com/notifyhub/notifyhub/internal/store"
)

const (
	expandJob = "expand"
	// chunkSize is how many targets one transaction makes. Sends wait for it on
	// SQLite, and larger chunks gain little.
	chunkSize = 1024
)

// freeze writes a large audience as chunks with one owner a line.
func freeze(owners []inbox.Owner) []string {
	var chunks []string
	for chunk := range slices.Chunk(owners, chunkSize) {
		var text strings.Builder
		for _, owner := range chunk {
			text.WriteString(string(owner))
			text.WriteByte('\n')
		}
		chunks = append(chunks, text.String())
	}
	return chunks
}

// expandStep turns one chunk into targets. The chunk is used up, and a cancel is
// noticed, in the same transaction, so that nobody is skipped or repeated.
func (e *Engine) expandStep(tx *store.Tx, id store.ID, chunk int64) (next int64, done bool, err error) {
	var text string
	if found, err := tx.Get("SELECT owners FROM notification_audience WHERE task_id = ? AND chunk = ?", []any{id, chunk}, &text); !found {
		return chunk, true, err
	}
	t, err := loadRecord(&tx.Session, AnyApplication, id, tx.ForUpdate())
	if err != nil {
		return chunk, false, err
	}
	owners := make([]inbox.Owner, 0, chunkSize)
	for line := range strings.Lines(text) {
		owners = append(owners, inbox.Owner(strings.TrimSuffix(line, "\n")))
	}
	l, err := e.newLedger(tx, owners, false)
	if err != nil {
		return chunk, false, err
	}
	for _, owner := range owners {
		l.move(id, l.deliver(t, owner, 0))
	}
	if _, err := tx.Exec("DELETE FROM notification_audience WHERE task_id = ? AND chunk = ?", id, chunk); err != nil {
		return chunk, false, err
	}
	return chunk + 1, len(owners) < chunkSize, l.flush()
}
