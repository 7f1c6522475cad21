package operator

import "sluice/internal/data/vec"

// bufferedJoin joins the rows of each key once they have all come: at the end of their window, or in
// batch mode, of the input.
type bufferedJoin struct {
	*joiner
	buffer
	clocks  [2]clock
	groups  [2][][]byte
	matched []bool
	id      []byte
}

func newBufferedJoin(j *joiner) Operator {
	b := &bufferedJoin{joiner: j, buffer: newBuffer()}
	if j.op.Windows == nil {
		return b
	}
	for side, w := range j.op.Windows {
		b.clocks[side] = newClock(j.Context, w.Time, w.End, nil)
	}
	return b
}

func (j *bufferedJoin) Process(side int, b *vec.Batch) error {
	for i := range b.Kinds {
		key, matchable := j.key(side, b, i)
		due := EndOfTime
		j.id = append(j.id[:0], key...)
		if j.op.Windows != nil {
			due = j.clocks[side].closesAt(j.clocks[side].timeOf(b, i))
			j.id = b.Cols[j.op.Windows[side].Start].Encode(j.id, i)
		}
		switch row := j.joiner.rows[side].of(b, i); {
		case due <= j.Watermark:
			j.LateRows++
		case matchable:
			j.put(j.id, due, byte(side), row)
		default:
			j.emitUnmatched(vec.Insert, side, row)
		}
	}
	return nil
}

func (j *bufferedJoin) Advance(watermark int64) error {
	return j.drain(watermark, func(_ []byte, _ int64, packed []byte) error {
		j.groups[left] = j.groups[left][:0]
		j.groups[right] = j.groups[right][:0]
		for side, row := range unpack(packed) {
			j.groups[side] = append(j.groups[side], row)
		}
		j.matched = append(j.matched[:0], make([]bool, len(j.groups[right]))...)
		for _, row := range j.groups[left] {
			if err := j.joinOnce(vec.Insert, row, j.groups[right]); err != nil {
				return err
			}
			for _, m := range j.matches {
				j.matched[m] = true
			}
		}
		for m, row := range j.groups[right] {
			if !j.matched[m] {
				j.emitUnmatched(vec.Insert, right, row)
			}
		}
		return nil
	})
}
