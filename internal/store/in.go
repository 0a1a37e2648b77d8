package store

import "slices"

// MaxIn is the longest list that one statement tests against.
const MaxIn = 1024

// QueryIn runs a query that has an IN test between before and after. args are those of before.
func QueryIn[T any](s *Session, before string, values []T, after string, each func(Row) error, args ...any) error {
	for values := range slices.Chunk(values, MaxIn) {
		list, args := In(slices.Clip(args), values)
		if err := s.Query(before+list+after, args, each); err != nil {
			return err
		}
	}
	return nil
}
