package retention

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/notifyhub/notifyhub/internal/store"
)

// Rows describes the rows of a table that can go one by one.
type Rows struct {
	Table string
	// Key is the leading columns of the primary key or, if Secondary, of another index.
	// Rows that share it go together.
	Key       []string
	Secondary bool
	// Below is where the walk ends in the key's first column. Zero, which is the cutoff
	// of what is kept for ever, means no walk. With Whole there is no end.
	Below int64
	Whole bool

	// When is a condition on a row, with its Args. It is tested again as the row is
	// deleted, unless it is Final: true for good once it has been.
	When  string
	Args  []any
	Final bool

	// Judge, if set, must agree too. It is given the text of Column, and the row goes
	// only if that is still the same.
	Judge  func(text []byte) (bool, error)
	Column string
}

// Orphaned is the condition that column names no row of another table.
func Orphaned(column, table string) string {
	return "NOT EXISTS (SELECT 1 FROM " + table + " parent WHERE parent.id = " + column + ")"
}

// Walk returns the first step of a walk through the rows.
func (r Rows) Walk() Step {
	if r.Below == 0 && !r.Whole {
		return nil
	}
	r.When = "(" + cmp.Or(r.When, "1 = 1") + ")"
	return r.from(nil)
}

// row is a row that can go.
type row struct {
	key  []any
	text []byte
}

// from reads the rows that share all of after but its last value, and lie above that.
// Where those end, it goes on with a shorter after. The two databases have no
// comparison of whole keys that both can seek by.
func (r *Rows) from(after []any) Step {
	return func(s *store.Session) (batch Batch, next Step, err error) {
		doomed, last, err := r.page(s, after)
		if last != nil {
			next = r.from(last)
		} else if len(after) > 1 {
			next = r.from(after[:len(after)-1])
		}
		if len(doomed) > 0 {
			batch = func(tx *Tx) error { return r.delete(tx, doomed) }
		}
		return batch, next, err
	}
}

// page also returns the last key that it read, if the page is full.
func (r *Rows) page(s *store.Session, after []any) (doomed []row, last []any, err error) {
	where, args := "1 = 1", slices.Concat(r.Args, after)
	if len(after) > 0 {
		where = r.upTo(len(after)-1) + " > ?"
	}
	if !r.Whole {
		where, args = where+" AND "+r.Key[0]+" < ?", append(args, r.Below)
	}
	key, read := strings.Join(r.Key, ", "), 0
	query := "SELECT " + r.When + ", " + cmp.Or(r.Column, "''") + ", " + key + " FROM " + r.Table + " WHERE " + where + " ORDER BY " + key + " LIMIT ?"
	err = s.Query(query, append(args, Page), func(found store.Row) error {
		var goes bool
		this := row{key: make([]any, len(r.Key))}
		dest := []any{&goes, &this.text}
		for i := range this.key {
			dest = append(dest, &this.key[i])
		}
		err := found.Scan(dest...)
		if err == nil && goes && r.Judge != nil {
			goes, err = r.Judge(this.text)
		}
		if goes {
			doomed = append(doomed, this)
		}
		if read++; read == Page {
			last = this.key
		}
		return err
	})
	return doomed, last, err
}

// upTo starts a condition that fixes the columns before the i'th, and ends in its name.
func (r *Rows) upTo(i int) string { return strings.Join(r.Key[:i+1], " = ? AND ") }

// delete needs one statement for the neighbours that differ only in their last column.
func (r *Rows) delete(tx *Tx, doomed []row) error {
	end, index := len(r.Key)-1, store.PrimaryKey
	if r.Secondary {
		index = ""
	}
	for len(doomed) > 0 {
		first := doomed[0]
		var values []any
		for len(doomed) > 0 && reflect.DeepEqual(doomed[0].key[:end], first.key[:end]) && slices.Equal(doomed[0].text, first.text) {
			values, doomed = append(values, doomed[0].key[end]), doomed[1:]
		}
		list, args := store.In(slices.Clone(first.key[:end]), values)
		where := r.upTo(end) + " IN " + list
		if !r.Final {
			where, args = where+" AND "+r.When, append(args, r.Args...)
		}
		if r.Judge != nil {
			where, args = where+" AND "+r.Column+" = ?", append(args, string(first.text))
		}
		if err := tx.Delete(r.Table, index, where, args...); err != nil {
			return err
		}
	}
	return nil
}
