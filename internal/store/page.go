package store

import "github.com/notifyhub/notifyhub/internal/fault"

// MaxPage is the most items that one page of a list holds.
const MaxPage = 200

// Page is part of a list. NextCursor is empty on the last page.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor" doc:"Pass as cursor for the next page; empty on the last"`
}

// NewPage makes a page from up to limit+1 rows; the extra one only shows that
// more follow.
func NewPage[T any](rows []T, limit int, cursor func(T) string) Page[T] {
	if len(rows) <= limit {
		return Page[T]{Items: rows}
	}
	return Page[T]{Items: rows[:limit], NextCursor: cursor(rows[limit-1])}
}

// BadCursor is the fault for a cursor that no page gave out.
func BadCursor() error {
	return fault.Field("cursor", "invalid_value", "must be the next_cursor of an earlier page of this list")
}
