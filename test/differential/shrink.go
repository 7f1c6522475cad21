package main

import (
	"maps"
	"slices"
)

// shrink looks for a smaller query of which disagrees still holds: fewer views, one small column, few rows.
func shrink(q query, disagrees func(query) bool) query {
	try := func(smaller query) bool {
		if !disagrees(smaller) {
			return false
		}
		q = smaller
		return true
	}
	for count := 1; count <= len(q.views); count++ {
		shorter := q
		shorter.views = q.views[:count]
		shorter.selected = nil
		for _, c := range q.views[count-1].columns {
			shorter.selected = append(shorter.selected, expression{sql: c.name})
		}
		if count > 1 && try(shorter) {
			break
		}
	}
	alone := func(e expression) bool {
		narrower := q
		narrower.selected = []expression{e}
		return try(narrower)
	}
	if slices.ContainsFunc(q.selected, alone) {
		_ = slices.IndexFunc(q.selected[0].parts, func(part string) bool { return alone(expression{sql: part}) })
	}
	for _, name := range slices.Sorted(maps.Keys(q.data)) {
		for size := len(q.data[name]) / 2; size > 0; size /= 2 {
			for end := len(q.data[name]); end >= size && len(q.data[name]) > size; end -= size {
				if name == changes && end != len(q.data[name]) { // A change needs those before it.
					break
				}
				fewer := q
				fewer.data = maps.Clone(q.data)
				fewer.data[name] = slices.Delete(slices.Clone(q.data[name]), end-size, end)
				try(fewer)
			}
		}
	}
	return q
}
