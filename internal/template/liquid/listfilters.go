package liquid

import (
	"slices"
	"strings"
)

// column returns the member that args names of each item, or without args the items.
func (r *Renderer) column(items, args []any) []any {
	if len(args) == 0 {
		return items
	}
	k := key{name: r.text(args[0]).s}
	if !r.allocateList(len(items)) || !r.spend(len(items)*(stepWork+len(k.name)/8)) {
		return nil
	}
	column := make([]any, len(items))
	for i := 0; i < len(items) && r.err == nil; i++ {
		if column[i] = r.member(items[i], k); column[i] != nil {
			continue
		}
		var at *place
		if o, ok := items[i].(*Object); ok {
			at = o.at
		}
		column[i] = missing{at.child(k)}
		r.allocate(2 * itemBytes)
	}
	return column
}

// keep returns the items whose entry in a column passes a test.
func (r *Renderer) keep(items, column []any, test func(any) bool) (kept []any) {
	r.allocateList(len(column))
	for i := 0; i < len(column) && r.err == nil; i++ {
		if test(column[i]) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func compact(r *Renderer, v any, _ []any) any {
	items := r.list(v)
	return r.keep(items, items, func(item any) bool { return !r.is(item, "nil") })
}

func where(r *Renderer, v any, args []any) any {
	items, test := r.list(v), truthy
	if len(args) > 1 {
		test = func(member any) bool { return r.equal(member, args[1]) }
	}
	return r.keep(items, r.column(items, args), test)
}

func uniq(r *Renderer, v any, args []any) any {
	items, seen := r.list(v), map[string]bool{}
	return r.keep(items, r.column(items, args), func(item any) bool {
		id := string(r.appendJSON(nil, item))
		r.allocate(2*len(id) + 4*itemBytes)
		r.spend(filterWork)
		first := !seen[id]
		seen[id] = true
		return first
	})
}

func concatLists(r *Renderer, v any, args []any) any {
	a, b := r.list(v), r.list(args[0])
	if !r.allocateList(len(a) + len(b)) {
		return a
	}
	return slices.Concat(a, b)
}

func reverse(r *Renderer, v any, _ []any) any {
	items := r.list(v)
	if r.allocateList(len(items)) {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	return items
}

// sortBy sorts stably, with what is missing last. natural ignores case.
func sortBy(natural bool) filter {
	return filter{0, 1, func(r *Renderer, v any, args []any) any {
		type entry struct{ key, item any }
		items := r.list(v)
		column := r.column(items, args)
		if !r.allocateList(len(items)) || !r.allocate(2*len(items)*itemBytes) {
			return items
		}
		entries := make([]entry, len(items))
		for i, key := range column {
			if t, ok := key.(text); ok && natural {
				key = text{s: r.converted(t, strings.ToLower)}
			}
			entries[i] = entry{key, items[i]}
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return r.order(a.key, b.key) })
		items = make([]any, len(entries))
		for i, e := range entries {
			items[i] = e.item
		}
		return items
	}}
}

func (r *Renderer) order(a, b any) int {
	switch lacksA, lacksB := isMissing(a), isMissing(b); {
	case !r.spend(filterWork), lacksA && lacksB:
		return 0
	case lacksA:
		return 1
	case lacksB:
		return -1
	}
	order, ok := r.compare(a, b)
	if !ok {
		r.fail("only numbers can be ordered among numbers, and texts among texts")
	}
	return order
}

func join(r *Renderer, v any, args []any) any {
	items := r.list(v)
	if at := slices.IndexFunc(items, isMissing); r.spend(len(items)*scanWork) && at >= 0 {
		return items[at]
	}
	return r.join(items, r.text(argument(args, 0, text{s: " "})))
}

// end makes first and last. Of a text they give a character.
func end(name string) filter {
	return filter{0, 0, func(r *Renderer, v any, _ []any) any {
		if _, ok := v.(text); !ok {
			return r.member(v, key{name: name})
		}
		if name == "first" {
			return slice(r, v, []any{integer(0)})
		}
		return slice(r, v, []any{integer(-1)})
	}}
}

func size(r *Renderer, v any, _ []any) any {
	n, ok := r.size(v)
	if !ok {
		n, _ = r.size(r.text(v))
	}
	return integer(n)
}

func slice(r *Renderer, v any, args []any) any {
	from, length := r.integer(args[0]), max(r.integer(argument(args, 1, integer(1))), 0)
	switch v.(type) {
	case []any, span:
		v = r.list(v)
	default:
		v = r.text(v)
	}
	if from < 0 {
		n, _ := r.size(v)
		from = max(n+from, 0)
	}
	if items, ok := v.([]any); ok {
		return items[min(from, len(items)):min(from+length, len(items))]
	}
	t := r.text(v)
	return t.slice(r.offset(t.s, from), r.offset(t.s, from+length))
}
