package bind

import (
	"hash/maphash"

	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

var exprSeed = maphash.MakeSeed()

// exprIndex finds the items of a list by an expression that each has, without a search of the list.
type exprIndex struct {
	positions map[uint64][]int
	// hashes are kept because the parts of an expression are looked up as well as the whole.
	hashes map[*expr.Expr]uint64
}

func (x *exprIndex) add(e *expr.Expr, position int) {
	if x.positions == nil {
		x.positions = map[uint64][]int{}
		x.hashes = map[*expr.Expr]uint64{}
	}
	hash := x.hash(e)
	x.positions[hash] = append(x.positions[hash], position)
}

// find gives the first position that was added with an expression like e, and that same accepts, or -1.
func (x *exprIndex) find(e *expr.Expr, same func(position int) bool) int {
	if x.positions == nil {
		return -1
	}
	for _, position := range x.positions[x.hash(e)] {
		if same(position) {
			return position
		}
	}
	return -1
}

// hash is the same for expressions that are expr.Equal.
func (x *exprIndex) hash(e *expr.Expr) uint64 {
	if e == nil {
		return 0
	}
	if hash, known := x.hashes[e]; known {
		return hash
	}
	type head struct {
		op               expr.Op
		index, depth     int
		name, value      string
		kind             types.Kind
		precision, scale int32
	}
	hash := maphash.Comparable(exprSeed, head{e.Op, e.Index, e.Depth, e.Name, string(e.Value), e.Type.Kind, e.Type.Precision, e.Type.Scale})
	for _, arg := range e.Args {
		hash = maphash.Comparable(exprSeed, [2]uint64{hash, x.hash(arg)})
	}
	if e.Args != nil {
		x.hashes[e] = hash
	}
	return hash
}

// projection collects the values that an operator needs as columns.
type projection struct {
	values []*expr.Expr
	// indexed is the first value that is not in the index yet. Values that it skips from the start are never shared.
	indexed int
	index   exprIndex
}

// find gives the first column that has a value, or -1.
func (p *projection) find(e *expr.Expr) int {
	for ; p.indexed < len(p.values); p.indexed++ {
		p.index.add(p.values[p.indexed], p.indexed)
	}
	return p.index.find(e, func(i int) bool { return expr.Equal(p.values[i], e) })
}

// column is find, but adds a value that is missing.
func (p *projection) column(e *expr.Expr) int {
	if i := p.find(e); i >= 0 {
		return i
	}
	p.values = append(p.values, e)
	return len(p.values) - 1
}
