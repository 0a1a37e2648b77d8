package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/store"
)

// maxIn is the longest list that one statement tests against.
const maxIn = 1024

// queryIn runs a query that has an IN test between before and after. args are those of before.
func queryIn[T any](s *store.Session, before string, values []T, after string, each func(store.Row) error, args ...any) error {
	for values := range slices.Chunk(values, maxIn) {
		list, args := store.In(slices.Clip(args), values)
		if err := s.Query(before+list+after, args, each); err != nil {
			return err
		}
	}
	return nil
}

// laterIn has tx run a statement that ends in an IN test.
func laterIn[T any](tx *store.Tx, before string, values []T, args ...any) error {
	for values := range slices.Chunk(values, maxIn) {
		list, args := store.In(slices.Clip(args), values)
		if err := tx.Later(before+list, args...); err != nil {
			return err
		}
	}
	return nil
}
