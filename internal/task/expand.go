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
func freeze(owners []inbox.Owner, size int) []string {
	var chunks []string
	for chunk := range slices.Chunk(owners, size) {
		var text strings.Builder
		for _, owner := range chunk {
			text.WriteString(string(owner))
			text.WriteByte('\n')
		}
		chunks = append(chunks, text.String())
	}
	return chunks
}

// thaw reads one chunk.
func thaw(chunk string) []inbox.Owner {
	owners := make([]inbox.Owner, 0, chunkSize)
	for line := range strings.Lines(chunk) {
		owners = append(owners, inbox.Owner(strings.TrimSuffix(line, "\n")))
	}
	return owners
}

// expandStep turns one chunk into targets. The chunk is used up, and a cancel is
// noticed, in the same transaction, so that nobody is skipped or repeated.
func (e *Engine) expandStep(tx *store.Tx, id store.ID, chunk int64) (next int64, done bool, err error) {
	var text string
	if found, err := tx.Get("SELECT owners FROM notification_audience WHERE task_id = ? AND chunk = ?", []any{id, chunk}, &text); !found {
		return chunk, true, err
	}
	// A cancel waits for the job's row. The task's is left to those who are settling
	// its earlier chunks.
	t, err := loadRecord(&tx.Session, AnyApplication, id)
	if err != nil {
		return chunk, false, err
	}
	owners, l := thaw(text), e.newLedger(tx)
	l.people.expect(t, owners...)
	l.fail(l.people.load(&tx.Session))
	l.start(t, owners)
	l.fail(tx.Later("DELETE FROM notification_audience WHERE task_id = ? AND chunk = ?", id, chunk))
	return chunk + 1, false, l.flush()
}
