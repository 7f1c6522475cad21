package filesystem

import (
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
)

// Prune keeps of each filter what a folder's name decides. A partition is read if any filter may want it.
func (s *source) Prune(filters []*expr.Expr) {
	inFiles := func(column int) bool {
		return column >= len(s.scan.Fields) || !slices.Contains(s.PartitionKeys, s.scan.Fields[column])
	}
	var wants []*expr.Expr
	for _, filter := range filters {
		decided := slices.DeleteFunc(expr.Conjuncts(filter), func(e *expr.Expr) bool {
			return !expr.Deterministic(e) || slices.ContainsFunc(expr.Columns(e), inFiles)
		})
		if len(decided) == 0 {
			return
		}
		wants = append(wants, expr.And(decided...))
	}
	s.wanted = expr.Or(wants...)
}

// pruned reports whether no row with these partition values is wanted. A condition that fails prunes nothing,
// since the rest of its filter may keep the rows from it.
func (s *source) pruned(values []*vec.Vector) bool {
	if s.wanted == nil {
		return false
	}
	program, err := expr.Compile(fn.Env{Zone: s.env.Zone}, s.wanted)
	if err != nil {
		return false
	}
	kept, err := program.Select(nil, values, 1)
	return err == nil && len(kept) == 0
}
