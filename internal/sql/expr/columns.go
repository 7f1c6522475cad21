package expr

import (
	"maps"
	"slices"
)

// Substitute replaces each column of the input by what f gives for it.
func Substitute(e *Expr, f func(column *Expr) *Expr) *Expr {
	return Rewrite(e, func(part *Expr) *Expr {
		if part.Op == OpColumn && part.Depth == 0 {
			return f(part)
		}
		return part
	})
}

// Inline replaces each column by the expression that computes it.
func Inline(e *Expr, columns []*Expr) *Expr {
	return Substitute(e, func(c *Expr) *Expr { return columns[c.Index] })
}

// Renumber moves each column of the input to the index that f gives.
func Renumber(e *Expr, f func(int) int) *Expr {
	return Substitute(e, func(c *Expr) *Expr {
		moved := *c
		moved.Index = f(c.Index)
		return &moved
	})
}

// Shift moves every column of the input by an offset.
func Shift(e *Expr, offset int) *Expr { return Renumber(e, func(i int) int { return i + offset }) }

// Columns lists, in order and once each, the columns of the input that the expressions read.
func Columns(exprs ...*Expr) []int {
	var used []int
	for _, e := range exprs {
		Walk(e, func(part *Expr) bool {
			if part.Op == OpColumn && part.Depth == 0 {
				used = append(used, part.Index)
			}
			return true
		})
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// Fields gives, for each column that is read only by its fields, which those are.
func Fields(exprs ...*Expr) map[int][]int {
	fields := map[int][]int{}
	whole := map[int]bool{}
	for _, e := range exprs {
		Walk(e, func(part *Expr) bool {
			if part.Op == OpField && part.Args[0].Op == OpColumn {
				if column := part.Args[0].Index; !slices.Contains(fields[column], part.Index) {
					fields[column] = append(fields[column], part.Index)
				}
				return false
			}
			if part.Op == OpColumn {
				whole[part.Index] = true
			}
			return true
		})
	}
	maps.DeleteFunc(fields, func(column int, _ []int) bool { return whole[column] })
	return fields
}

// Find returns the first part of e that matches, or nil.
func Find(e *Expr, matches func(*Expr) bool) (found *Expr) {
	Walk(e, func(part *Expr) bool {
		if found == nil && matches(part) {
			found = part
		}
		return found == nil
	})
	return found
}

// Size counts the parts of e, and stops soon after limit. Shared parts count each time.
func Size(e *Expr, limit int) (size int) {
	Walk(e, func(*Expr) bool {
		size++
		return size <= limit
	})
	return size
}

// Map applies f to each expression.
func Map(exprs []*Expr, f func(*Expr) *Expr) []*Expr {
	mapped := make([]*Expr, len(exprs))
	for i, e := range exprs {
		mapped[i] = f(e)
	}
	return mapped
}
