package optimize

import (
	"math"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
)

// MaxRepeatedParts bounds what a script repeats by using views and WITH tables again, since each use is planned on its own.
// The parts of an operator are its columns, the parts of its expressions, and partsOfOperator.
const (
	MaxRepeatedParts = 500000
	partsOfOperator  = 10
)

// Repeats counts the repeated parts of one script's queries, without spelling them out. The zero value is ready to use.
type Repeats struct {
	// sizes has the parts of each operator that has been met, with all that it reads.
	sizes map[*plan.Node]int
	total int
}

// Admit counts a query. If that would pass the limit, it gives an error instead, and the query must not be optimised.
func (r *Repeats) Admit(sink *plan.Node) *diag.Diagnostic {
	if r.sizes == nil {
		r.sizes = map[*plan.Node]int{}
	}
	_, repeated := r.measure(sink)
	if r.total+repeated > MaxRepeatedParts {
		const message = "with its views and WITH tables spelt out, the script repeats more than the limit of %d columns and expressions"
		return new(diag.Errorf(diag.LimitExceeded, sink.Span, message, MaxRepeatedParts).
			WithHint("each use of a view is planned anew; use the views fewer times, or split the script"))
	}
	r.total += repeated
	return nil
}

// measure gives figures that stop growing past the limit, since they can double with each view.
func (r *Repeats) measure(n *plan.Node) (size, repeated int) {
	if size, met := r.sizes[n]; met {
		return size, size
	}
	size = partsOfOperator + len(n.Columns)
	for _, e := range plan.Expressions(n.Op) {
		if e != nil && e.Op != expr.OpColumn {
			size += expr.Size(e, math.MaxInt)
		}
	}
	for _, input := range n.Inputs {
		inputSize, inputRepeated := r.measure(input)
		size = min(size+inputSize, MaxRepeatedParts+1)
		repeated = min(repeated+inputRepeated, MaxRepeatedParts+1)
	}
	r.sizes[n] = size
	return size, repeated
}
