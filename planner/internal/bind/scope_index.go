package bind

import "sluice/internal/sql/plan"

// nameIndex lists a scope's columns by name. Most scopes are searched only a few times, and never get their maps.
type nameIndex struct {
	searches     int
	all, visible map[string][]int
}

const searchesWorthAnIndex = 32

// named gives the columns with a name, of one table or, if t is nil, among the visible ones.
func (s *scope) named(name string, t *table) (found []int) {
	for _, i := range s.candidates(name, t) {
		if s.columns[i].Name == name && (t == nil || t.first <= i && i < t.end) {
			found = append(found, i)
		}
	}
	return found
}

func (s *scope) candidates(name string, t *table) []int {
	x := &s.byName
	x.searches++
	if x.searches == searchesWorthAnIndex {
		x.all = s.groupByName(plan.Range(0, len(s.columns)))
		x.visible = s.groupByName(s.visible)
	}
	switch {
	case x.all != nil && t != nil:
		return x.all[name]
	case x.all != nil:
		return x.visible[name]
	case t != nil:
		return plan.Range(t.first, t.end)
	}
	return s.visible
}

func (s *scope) groupByName(columns []int) map[string][]int {
	groups := make(map[string][]int, len(columns))
	for _, i := range columns {
		name := s.columns[i].Name
		groups[name] = append(groups[name], i)
	}
	return groups
}
