// Package aggregate holds the accumulators of the aggregate functions. Each keeps its state for all
// groups in arrays, indexed by the group's slot.
package aggregate

import (
	"fmt"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

// accumulator is one function's state for every group.
type accumulator interface {
	// reset empties a slot, which may be new.
	reset(s state.Slot)
	// add takes row i of args in (sign 1) or out (sign -1).
	add(s state.Slot, args []*vec.Vector, i int, sign int64)
	merge(dst, src state.Slot)
	result(s state.Slot, out *vec.Vector) error
	size() int64
	save(w *state.Writer, s state.Slot)
	load(r *state.Reader, s state.Slot)
}

// Set is the calls of one operator.
type Set struct {
	calls        []plan.AggCall
	accumulators []accumulator
	// args and filters are the calls' columns in the current batch.
	args    [][]*vec.Vector
	filters []*vec.Vector
}

// New makes the accumulators of calls over columns of the given types. Rows can be taken out again
// only if retracts is set.
func New(calls []plan.AggCall, columns []types.Type, retracts bool) (*Set, error) {
	s := &Set{calls: calls, args: make([][]*vec.Vector, len(calls)), filters: make([]*vec.Vector, len(calls))}
	counts := map[string]*distinct{} // The latest, by its columns.
	for _, call := range calls {
		args := make([]types.Type, len(call.Args))
		for k, column := range call.Args {
			args[k] = columns[column]
		}
		a := newAccumulator(call, args, retracts)
		if a == nil {
			return nil, fmt.Errorf("the embedded engine has no aggregate %s", call.Function)
		}
		if call.Distinct || call.Function == "APPROX_COUNT_DISTINCT" {
			d := &distinct{accumulator: a, seen: &state.Bags{}, scratch: vec.NewBatch(args)}
			a = d
			if call.Function == "COUNT" && !retracts {
				key := fmt.Sprint(call.Args)
				d.shareWith(counts[key])
				counts[key] = d
			}
		}
		s.accumulators = append(s.accumulators, a)
	}
	return s, nil
}

func newAccumulator(call plan.AggCall, args []types.Type, retracts bool) accumulator {
	switch call.Function {
	case "COUNT", "APPROX_COUNT_DISTINCT", "ROW_NUMBER":
		return &count{}
	case "RANK", "DENSE_RANK":
		return &rank{dense: call.Function == "DENSE_RANK"}
	case "SUM", "AVG":
		return newSum(args[0], call.Type, call.Function == "AVG")
	case "MIN", "MAX":
		if call.IgnoresRetractions { // It is saved like one that retracts, so that each loads the other's state.
			return &orderedBag{greatest: call.Function == "MAX"}
		}
		return newExtreme(args[0], call.Function == "MAX", retracts)
	case "FIRST_VALUE", "LAST_VALUE":
		if retracts {
			return &arrivals{last: call.Function == "LAST_VALUE"}
		}
	case "COLLECT":
		return &multiset{element: args[0], distinct: vec.New(args[0])}
	}
	return newSequence(call, args, retracts)
}

// Bind chooses the columns that Add reads.
func (s *Set) Bind(b *vec.Batch) {
	for k, call := range s.calls {
		s.args[k] = b.Pick(s.args[k][:0], call.Args)
		if call.Filter != nil {
			s.filters[k] = b.Cols[*call.Filter]
		}
	}
}

// Reset empties a group's slot. A new slot must be reset before its first use.
func (s *Set) Reset(slot state.Slot) {
	for _, a := range s.accumulators {
		a.reset(slot)
	}
}

// Add puts row i of the bound batch into a group (sign 1), or takes it out (sign -1).
func (s *Set) Add(slot state.Slot, i int, sign int64) {
	for k, a := range s.accumulators {
		if sign < 0 && s.calls[k].IgnoresRetractions {
			continue
		}
		if f := s.filters[k]; f == nil || f.Bools()[i] && !f.IsNull(i) {
			a.add(slot, s.args[k], i, sign)
		}
	}
}

// BeginPeers says that the rows which follow are tied with one another, and with none before them.
func (s *Set) BeginPeers(slot state.Slot) {
	for _, a := range s.accumulators {
		if r, ok := a.(*rank); ok {
			r.beginPeers(slot)
		}
	}
}

// Merge adds the rows of one group to another.
func (s *Set) Merge(dst, src state.Slot) {
	for _, a := range s.accumulators {
		a.merge(dst, src)
	}
}

// Results appends a group's result for each call to out.
func (s *Set) Results(slot state.Slot, out []*vec.Vector) error {
	for k, a := range s.accumulators {
		if err := a.result(slot, out[k]); err != nil {
			return fmt.Errorf("%s: %w", s.calls[k].Function, err)
		}
	}
	return nil
}

// Size returns the bytes that the accumulators hold on to.
func (s *Set) Size() (size int64) {
	for _, a := range s.accumulators {
		size += a.size()
	}
	return size
}

// cells is a value for each slot.
type cells[T any] struct{ of []T }

func (c *cells[T]) reset(s state.Slot) {
	var zero T
	c.of = state.Grow(c.of, s)
	c.of[s] = zero
}

func (c *cells[T]) size() int64 { return state.SizeOf(c.of) }
