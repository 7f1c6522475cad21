package aggregate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

// rowOverhead is what a kept row costs beside its bytes.
const rowOverhead = 32

// sequence is a function of its rows in the order of their arrival. It keeps the arguments of each.
type sequence struct {
	cells[[][]byte]
	bytes int64
	// skipsNull is the argument whose NULL leaves a row out, or -1.
	skipsNull int
	// window picks the rows that the result needs, and if forgets is set, the others are dropped.
	window  func(rows [][]byte) [][]byte
	forgets bool
	finish  func(rows *vec.Batch, out *vec.Vector) error
	scratch *vec.Batch
	encoded []byte
}

func newSequence(call plan.AggCall, args []types.Type, retracts bool) accumulator {
	q := &sequence{scratch: vec.NewBatch(args), forgets: !retracts, window: func(rows [][]byte) [][]byte { return rows }}
	if !call.IgnoreNulls {
		q.skipsNull = -1
	}
	switch call.Function {
	case "FIRST_VALUE":
		q.skipsNull = 0
		q.finish = onlyValue
		q.window = func(rows [][]byte) [][]byte { return rows[:min(len(rows), 1)] }
	case "LAST_VALUE":
		q.skipsNull = 0
		q.finish = onlyValue
		q.window = func(rows [][]byte) [][]byte { return rows[max(len(rows)-1, 0):] }
	case "SINGLE_VALUE":
		q.finish = onlyValue
	case "LAG":
		q.finish = lagged
		q.window = q.lagWindow
	case "LISTAGG":
		q.skipsNull = 0
		q.finish = joinedText
	case "ARRAY_AGG":
		q.finish = gatheredArray
	case "JSON_ARRAYAGG":
		q.finish = jsonArray
	case "JSON_OBJECTAGG":
		q.finish = jsonObject
		if call.IgnoreNulls {
			q.skipsNull = 1
		}
	case "PERCENTILE":
		q.skipsNull = 0
		q.finish = percentiles
	default:
		return nil
	}
	return q
}

func (q *sequence) account(sign int64, rows ...[]byte) {
	for _, row := range rows {
		q.bytes += sign * int64(len(row)+rowOverhead)
	}
}

func (q *sequence) reset(s state.Slot) {
	if int(s) < len(q.of) {
		q.account(-1, q.of[s]...)
	}
	q.cells.reset(s)
}

func (q *sequence) size() int64 { return q.cells.size() + q.bytes }

func (q *sequence) add(s state.Slot, args []*vec.Vector, i int, sign int64) {
	if q.skipsNull >= 0 && args[q.skipsNull].IsNull(i) {
		return
	}
	q.encoded = vec.EncodeRow(q.encoded[:0], args, i)
	if sign > 0 {
		q.push(s, bytes.Clone(q.encoded))
		return
	}
	at := slices.IndexFunc(q.of[s], func(row []byte) bool { return bytes.Equal(row, q.encoded) })
	if at >= 0 {
		q.account(-1, q.encoded)
		q.of[s] = slices.Delete(q.of[s], at, at+1)
	}
}

func (q *sequence) push(s state.Slot, rows ...[]byte) {
	q.account(1, rows...)
	q.of[s] = append(q.of[s], rows...)
	if !q.forgets {
		return
	}
	if kept := q.window(q.of[s]); len(kept) < len(q.of[s]) {
		q.account(-1, q.of[s]...)
		q.account(1, kept...)
		q.of[s] = q.of[s][:copy(q.of[s], kept)]
	}
}

func (q *sequence) merge(dst, src state.Slot) { q.push(dst, q.of[src]...) }

func (q *sequence) decode(rows [][]byte) *vec.Batch {
	q.scratch.Reset()
	for _, row := range rows {
		vec.DecodeRow(row, q.scratch.Cols)
		q.scratch.EndRow(vec.Insert)
	}
	return q.scratch
}

func (q *sequence) result(s state.Slot, out *vec.Vector) error {
	before := out.Len()
	err := q.finish(q.decode(q.window(q.of[s])), out)
	if out.Len() == before {
		out.AppendNull()
	}
	return err
}

func onlyValue(rows *vec.Batch, out *vec.Vector) error {
	if rows.Len() > 1 {
		return errors.New("a subquery that stands for one value has more than one row")
	}
	out.AppendRange(rows.Cols[0], 0, rows.Len())
	return nil
}

// Offset reads the distance of LAG or LEAD from their arguments.
func Offset(args []*vec.Vector, i int) int {
	if len(args) < 2 {
		return 1
	}
	return int(args[1].Int64s()[i])
}

func (q *sequence) lagWindow(rows [][]byte) [][]byte {
	offset := Offset(q.decode(rows[len(rows)-1:]).Cols, 0)
	return rows[max(len(rows)-1-max(offset, 0), 0):]
}

func lagged(rows *vec.Batch, out *vec.Vector) error {
	switch last := rows.Len() - 1; {
	case Offset(rows.Cols, last) < 0:
		return errors.New("on a stream, its offset cannot be negative")
	case Offset(rows.Cols, last) == last:
		out.AppendFrom(rows.Cols[0], 0)
	case len(rows.Cols) > 2:
		out.AppendFrom(rows.Cols[2], last)
	}
	return nil
}

func joinedText(rows *vec.Batch, out *vec.Vector) error {
	buf := out.BeginBytes()
	separator := []byte(",")
	for i := range rows.Len() {
		if len(rows.Cols) > 1 {
			separator = rows.Cols[1].BytesAt(i)
		}
		if i > 0 {
			buf = append(buf, separator...)
		}
		buf = append(buf, rows.Cols[0].BytesAt(i)...)
	}
	if rows.Len() > 0 {
		out.EndBytes(buf)
	}
	return nil
}

func gatheredArray(rows *vec.Batch, out *vec.Vector) error {
	if rows.Len() > 0 {
		out.Child(0).AppendRange(rows.Cols[0], 0, rows.Len())
		out.EndNested()
	}
	return nil
}

func jsonArray(rows *vec.Batch, out *vec.Vector) error {
	buf := append(out.BeginBytes(), '[')
	for i := range rows.Len() {
		buf = append(fn.AppendJSON(buf, rows.Cols[0], rows.Cols[0].Type(), i), ',')
	}
	out.EndBytes(append(bytes.TrimSuffix(buf, []byte(",")), ']'))
	return nil
}

func jsonObject(rows *vec.Batch, out *vec.Vector) error {
	keys := rows.Cols[0]
	order := plan.Range(0, rows.Len())
	slices.SortFunc(order, func(i, j int) int { return vec.Compare(keys, i, keys, j) })
	buf := append(out.BeginBytes(), '{')
	for n, i := range order {
		if keys.IsNull(i) || n > 0 && vec.Compare(keys, i, keys, order[n-1]) == 0 {
			return fmt.Errorf("the key %q is NULL or repeated", keys.BytesAt(i))
		}
		buf = fn.AppendJSON(buf, keys, keys.Type(), i)
		buf = append(buf, ':')
		buf = fn.AppendJSON(buf, rows.Cols[1], rows.Cols[1].Type(), i)
		buf = append(buf, ',')
	}
	out.EndBytes(append(bytes.TrimSuffix(buf, []byte(",")), '}'))
	return nil
}

func percentiles(rows *vec.Batch, out *vec.Vector) error {
	values := rows.Cols[0].Float64s()
	order := plan.Range(0, rows.Len())
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	ends := make([]int64, len(order)) // How many values there are up to each, with its frequency.
	var total int64
	for n, i := range order {
		if len(rows.Cols) < 3 {
			total++
		} else if !rows.Cols[2].IsNull(i) {
			total += max(rows.Cols[2].Int64s()[i], 0)
		}
		ends[n] = total
	}
	if total == 0 {
		return nil
	}
	nth := func(position float64) float64 {
		n, _ := slices.BinarySearch(ends, int64(position)+1)
		return values[order[n]]
	}
	fractions := rows.Cols[1]
	from := 0
	to := 1
	dst := out
	if out.Layout() == vec.List {
		from, to = fractions.Range(0)
		fractions = fractions.Child(0)
		dst = out.Child(0)
		defer out.EndNested()
	}
	for _, fraction := range fractions.Float64s()[from:to] {
		if !(fraction >= 0 && fraction <= 1) {
			return fmt.Errorf("the fraction must be from 0 to 1, and is %v", fraction)
		}
		position := fraction * float64(total-1)
		low := math.Floor(position)
		high := math.Ceil(position)
		if nth(low) == nth(high) {
			vec.Append(dst, nth(low))
		} else {
			vec.Append(dst, (high-position)*nth(low)+(position-low)*nth(high))
		}
	}
	return nil
}
