package store

import (
	"math/bits"
	"slices"
	"strings"
)

// maxStatement is the text that one INSERT carries. Twice as much, with every byte
// escaped, stays under the 16 MiB that a server accepts by default.
const maxStatement = 2 << 20

// smallValue is the bytes that a value other than a plain string counts for.
const smallValue = 64

// Rows gathers rows for one table, to be written with few statements.
type Rows struct {
	table    string
	columns  []string
	values   []any
	optional []string
	expected int

	key        string
	set, added []string
}

// NewRows starts an empty set of rows with the given columns.
func NewRows(table string, columns ...string) *Rows {
	return &Rows{table: table, columns: columns}
}

// Add appends a row, with a value for each column.
func (r *Rows) Add(values ...any) *Rows {
	// append alone would grow a long list by a quarter at a time, and copy it five times over.
	if len(r.values)+len(values) > cap(r.values) {
		r.values = slices.Grow(r.values, max(len(r.values), r.expected*len(values), len(values)))
	}
	r.values = append(r.values, values...)
	return r
}

// Expect says how many rows are likely to be added, if any are.
func (r *Rows) Expect(rows int) *Rows {
	r.expected = rows
	return r
}

// Optional names columns whose default is zero, empty or NULL. One that no row
// has another value for is left out, since a value costs time to send and parse.
func (r *Rows) Optional(columns ...string) *Rows {
	r.optional = columns
	return r
}

func (r *Rows) dropUnused() {
	width := len(r.columns)
	used := make([]bool, width)
	var columns []string
	for i, column := range r.columns {
		used[i] = !slices.Contains(r.optional, column)
		for at := i; at < len(r.values) && !used[i]; at += width {
			used[i] = r.values[at] != nil && r.values[at] != int64(0) && r.values[at] != ""
		}
		if used[i] {
			columns = append(columns, column)
		}
	}
	values := r.values[:0]
	for at, value := range r.values {
		if used[at%width] {
			values = append(values, value)
		}
	}
	r.columns, r.values = columns, values
}

// OrSet makes a row whose key exists overwrite the named columns instead.
// key lists the columns of the table's one unique key that can be met.
func (r *Rows) OrSet(key string, columns ...string) *Rows {
	r.key, r.set = key, columns
	return r
}

// OrAdd makes a row whose key exists add to the named columns instead.
func (r *Rows) OrAdd(key string, columns ...string) *Rows {
	r.key, r.added = key, columns
	return r
}

// OrKeep leaves alone a row whose key exists.
func (r *Rows) OrKeep(key ...string) *Rows { return r.OrSet(strings.Join(key, ","), key[0]) }

// Insert writes each set of rows, in the order given. Its error may only surface
// at a later statement, or from Write.
func (tx *Tx) Insert(sets ...*Rows) error {
	for _, r := range sets {
		if len(r.optional) > 0 && len(r.values) > 0 {
			r.dropUnused()
		}
		width := len(r.columns)
		for values := r.values; len(values) > 0; {
			n, bytes := fitting(values[:width*tx.db.dialect.insertRows(len(values)/width)], width)
			if err := tx.hold(r.statement(tx.db.dialect, n), values[:n*width], bytes); err != nil {
				return err
			}
			values = values[n*width:]
		}
	}
	return nil
}

// fitting returns how many of the leading rows fit one statement, and about how
// many bytes they hold.
func fitting(values []any, width int) (rows, bytes int) {
	for row := range slices.Chunk(values, width) {
		for _, value := range row {
			text, _ := value.(string)
			bytes += max(len(text), smallValue)
		}
		if rows++; bytes > maxStatement {
			break
		}
	}
	return rows, bytes
}

func (r *Rows) statement(d dialect, n int) string {
	row := marks(len(r.columns))
	statement := d.insertInto() + r.table + " (" + strings.Join(r.columns, ",") + ") VALUES " + strings.Repeat(row+",", n-1) + row
	if r.key == "" {
		return statement
	}
	var assignments []string
	for _, column := range r.set {
		assignments = append(assignments, column+" = "+d.inserted(column))
	}
	for _, column := range r.added {
		assignments = append(assignments, column+" = "+column+" + "+d.inserted(column))
	}
	return statement + d.upsert(r.key, strings.Join(assignments, ", "))
}

// marks returns "(?,?,…)" for n values; n is at least 1.
func marks(n int) string { return "(" + strings.Repeat("?,", n-1) + "?)" }

// In returns the list of an IN test and appends its values, of which there must
// be at least one, to args. The list is padded to one of few lengths, so that
// its statement can be reused.
func In[T any](args []any, values []T) (string, []any) {
	n := 1 << bits.Len(uint(len(values)-1))
	for i := range n {
		args = append(args, values[min(i, len(values)-1)])
	}
	return marks(n), args
}
