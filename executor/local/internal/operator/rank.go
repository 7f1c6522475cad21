package operator

import (
	"bytes"
	"slices"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

// rank is a top-N that updates as rows come and go.
type rank struct {
	*Context
	rankings
	op  *plan.Rank
	key rowEncoder
	// last is the last rank of the current row's partition.
	last int
	// before is the first half of an update to a climbing row. The second is the next row, as Output.Update sees to.
	before ranked
}

func newRank(c *Context, op *plan.Rank) Operator {
	r := &rank{
		Context:  c,
		rankings: rankings{keys: state.NewMap(c.TTL(0)), order: op.Order},
		op:       op,
		key:      rowEncoder{columns: op.Partition},
		last:     int(op.Last),
	}
	if op.Window == nil {
		return r
	}
	w := &windowRank{rank: r}
	w.time = newClock(c, op.Window.Time, op.Window.End, nil)
	w.key.columns = append(slices.Clip(op.Partition), op.Window.Start, op.Window.End)
	return w
}

// emit gives the row at a position, which counts from 0, if that is among the ranks.
func (r *rank) emit(kind vec.RowKind, x ranked, position int) {
	if position < int(r.op.First)-1 || position >= r.last || kind == vec.UpdateBefore && r.Out.SkipUpdateBefore {
		return
	}
	width := len(r.Node.Input().Columns)
	vec.DecodeRow(x.row(), r.Out.Cols[:width])
	if r.op.Numbered {
		vec.Append(r.Out.Cols[width], int64(position+1))
	}
	r.Out.EndRow(kind)
}

func (r *rank) Process(_ int, b *vec.Batch) error {
	r.expire(r.Now)
	for i, kind := range b.Kinds {
		if r.op.LastColumn != nil {
			r.last = int(min(b.Cols[*r.op.LastColumn].Int64s()[i], r.op.Last))
		}
		if r.op.Climbing && kind == vec.UpdateBefore {
			x := r.encode(b, i)
			r.before = ranked{data: append(r.before.data[:0], x.data...), keySize: x.keySize}
			continue
		}
		r.change(r.key.of(b, i), func(rows *ranking) {
			switch {
			case r.op.Climbing && kind == vec.UpdateAfter && rows.find(r.before) >= 0:
				r.climb(rows, r.encode(b, i))
			case kind.Adds():
				r.add(rows, b, i)
			default:
				r.retract(rows, r.encode(b, i))
			}
		})
	}
	return nil
}

// shifts says that a change updates every rank after it, and not just the ends of the list.
func (r *rank) shifts() bool {
	return r.op.Numbered || r.op.First > 1 || r.last == 1 && len(r.op.Order) > 0 && r.keepsOnlyTop()
}

func (r *rank) keepsOnlyTop() bool { return r.op.Climbing || r.Node.Input().Changelog.InsertOnly() }

// climb updates a row that is among the top ones, in place.
func (r *rank) climb(rows *ranking, x ranked) {
	from := rows.find(r.before)
	to := from
	rows.remove(from)
	if !bytes.Equal(x.key(), r.before.key()) {
		to = rows.search(x.key(), true)
	}
	rows.insert(to, x)
	if to >= from || !r.shifts() {
		r.emit(vec.UpdateBefore, r.before, from)
		r.emit(vec.UpdateAfter, x, from)
		return
	}
	for p := to; p < from; p++ {
		// The row leaves its old rank just before it takes the new one.
		r.emit(vec.UpdateBefore, rows.at(p+1), p)
		if p == to {
			r.emit(vec.UpdateBefore, r.before, from)
		}
		r.emit(vec.UpdateAfter, rows.at(p), p)
	}
	r.emit(vec.UpdateAfter, rows.at(from), from)
}

func (r *rank) add(rows *ranking, b *vec.Batch, i int) {
	at := rows.search(r.sortKey(b, i), true)
	appendOnly := r.keepsOnlyTop()
	if at >= r.last && appendOnly {
		return
	}
	x := r.withRow(b, i)
	rows.insert(at, x)
	switch {
	case at >= r.last:
	case r.shifts():
		for p := at; p < min(rows.length-1, r.last); p++ {
			r.emit(vec.UpdateBefore, rows.at(p+1), p)
			r.emit(vec.UpdateAfter, rows.at(p), p)
		}
		r.emit(vec.Insert, rows.at(rows.length-1), rows.length-1)
	default:
		if rows.length > r.last {
			r.emit(vec.Delete, rows.at(r.last), at)
		}
		r.emit(vec.Insert, x, at)
	}
	if appendOnly && rows.length > r.last {
		rows.remove(rows.length - 1)
	}
}

func (r *rank) retract(rows *ranking, x ranked) {
	at := rows.find(x)
	switch {
	case at < 0:
		r.UnappliedChanges++
		return
	case at >= r.last:
	case r.shifts():
		for p := at; p < min(rows.length-1, r.last); p++ {
			r.emit(vec.UpdateBefore, rows.at(p), p)
			r.emit(vec.UpdateAfter, rows.at(p+1), p)
		}
		r.emit(vec.Delete, rows.at(rows.length-1), rows.length-1)
	default:
		r.emit(vec.Delete, x, at)
		if rows.length > r.last {
			r.emit(vec.Insert, rows.at(r.last), at)
		}
	}
	rows.remove(at)
}

// windowRank emits each window's top-N once, as it closes.
type windowRank struct {
	*rank
	time   clock
	timers state.Timers
}

func (w *windowRank) Size() int64 { return w.rankings.Size() + w.timers.Size() }

func (w *windowRank) Process(_ int, b *vec.Batch) error {
	order := w.op.Order
	laterWins := w.last == 1 && len(order) == 1 && order[0].Descending &&
		w.Node.Input().Columns[order[0].Column].Type.Time != types.NoTime
	for i := range b.Kinds {
		end := w.time.timeOf(b, i)
		if w.time.closed(end) {
			w.LateRows++
			continue
		}
		key := w.key.of(b, i)
		w.change(key, func(rows *ranking) {
			if rows.length == 0 {
				w.timers.Set(key, w.time.closesAt(end))
			}
			if at := rows.search(w.sortKey(b, i), !laterWins); at < w.last {
				rows.insert(at, w.withRow(b, i))
				if rows.length > w.last {
					rows.remove(w.last)
				}
			}
		})
	}
	return nil
}

func (w *windowRank) Advance(watermark int64) error {
	for key, _, ok := w.timers.Pop(watermark); ok; key, _, ok = w.timers.Pop(watermark) {
		s := w.keys.Find(key)
		for p := range w.of[s].length {
			w.emit(vec.Insert, w.of[s].at(p), p)
		}
		w.drop(s)
	}
	return nil
}
