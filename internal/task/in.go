package task

import (
	"slices"

	"github.com/notifyhub/notifyhub/internal/store"
)

// laterIn has tx run a statement that ends in an IN test.
func laterIn[T any](tx *store.Tx, before string, values []T, args ...any) error {
	for values := range slices.Chunk(values, store.MaxIn) {
		list, args := store.In(slices.Clip(args), values)
		if err := tx.Later(before+list, args...); err != nil {
			return err
		}
	}
	return nil
}
