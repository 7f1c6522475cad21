package operator

import (
	"bytes"

	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/state"
)

// lastRows is the state of the operators that keep one value for each key.
type lastRows struct {
	*Context
	rows     *state.Map
	key, row rowEncoder
	scratch  []byte
}

func newLastRows(c *Context, keys []int) lastRows {
	return lastRows{Context: c, rows: state.NewMap(c.TTL(0)), key: rowEncoder{columns: keys}, row: wholeRow(c.Node.Input())}
}

func (l *lastRows) Size() int64 { return l.rows.Size() }

// normalize turns upserts into a full changelog.
type normalize struct{ lastRows }

func (n *normalize) Process(_ int, b *vec.Batch) error {
	n.rows.Expire(n.Now)
	for i, kind := range b.Kinds {
		if kind == vec.UpdateBefore {
			continue // As in Flink, the +U alone makes the update, from the row that is kept.
		}
		s, added := n.rows.Insert(n.key.of(b, i))
		if kind.Adds() {
			emitUpsert(n.Context, n.rows, s, added, nil, n.row.of(b, i))
			continue
		}
		if added {
			n.UnappliedChanges++
		} else {
			n.Out.Row(vec.Delete, n.rows.Value(s))
		}
		n.rows.Remove(s)
	}
	return nil
}

// materialize keeps every live row of a key, and shows the sink the newest.
type materialize struct{ lastRows }

func (m *materialize) Process(_ int, b *vec.Batch) error {
	m.rows.Expire(m.Now)
	for i, kind := range b.Kinds {
		s, added := m.rows.Insert(m.key.of(b, i))
		row := m.row.of(b, i)
		if !kind.Adds() {
			m.retract(s, row)
			continue
		}
		m.scratch = pack(m.scratch[:0], 0, row)
		m.rows.Append(s, m.scratch)
		if added {
			m.Out.Row(vec.Insert, row)
		} else {
			m.Out.Row(vec.UpdateAfter, row)
		}
	}
	return nil
}

func (m *materialize) retract(s state.Slot, row []byte) {
	var newest []byte
	var found, wasNewest bool
	m.scratch = m.scratch[:0]
	for _, live := range unpack(m.rows.Value(s)) {
		wasNewest = !found && bytes.Equal(live, row)
		if wasNewest {
			found = true
		} else {
			m.scratch = pack(m.scratch, 0, live)
			newest = live
		}
	}
	if !found {
		m.UnappliedChanges++
	}
	if len(m.scratch) == 0 {
		m.rows.Remove(s)
		if found {
			m.Out.Row(vec.Delete, row)
		}
		return
	}
	if wasNewest {
		m.Out.Row(vec.UpdateAfter, newest)
	}
	m.rows.Set(s, m.scratch)
}

// deduplicate keeps the first or last row of each key. A value is that row, then its time.
type deduplicate struct {
	lastRows
	time     clock
	keepLast bool
	// held are the keys whose first row waits for the watermark. Once it is out, the value is empty.
	held state.Timers
}

func newDeduplicate(c *Context, op *plan.Deduplicate) Operator {
	return &deduplicate{lastRows: newLastRows(c, op.Keys), time: inputClock(c, op.Time, nil), keepLast: op.KeepLast}
}

func (d *deduplicate) Size() int64 { return d.rows.Size() + d.held.Size() }

func (d *deduplicate) Process(_ int, b *vec.Batch) error {
	d.rows.Expire(d.Now)
	waits := d.Node.Changelog.InsertOnly() && !d.time.processing
	for i := range b.Kinds {
		key := d.key.of(b, i)
		t := d.time.timeOf(b, i)
		if waits && t < d.Watermark {
			d.LateRows++
			continue
		}
		s, added := d.rows.Insert(key)
		var old []byte
		if !added {
			if len(d.rows.Value(s)) == 0 {
				continue // The key's first row is out, and final.
			}
			var since int64
			old, since = splitTime(d.rows.Value(s))
			if d.keepLast != (t >= since) {
				continue
			}
		}
		row := d.row.of(b, i)
		d.scratch = withTime(d.scratch, row, t)
		switch {
		case waits:
			d.held.Set(key, t)
		case added:
			d.Out.Row(vec.Insert, row)
			if d.Node.Changelog.InsertOnly() {
				d.scratch = d.scratch[:0]
			}
		default:
			d.Out.Update(nil, old, row)
		}
		d.rows.Set(s, d.scratch)
	}
	return nil
}

func (d *deduplicate) Advance(watermark int64) error {
	for key, _, ok := d.held.Pop(watermark); ok; key, _, ok = d.held.Pop(watermark) {
		if s := d.rows.Find(key); s != state.None && len(d.rows.Value(s)) > 0 {
			row, _ := splitTime(d.rows.Value(s))
			d.Out.Row(vec.Insert, row)
			d.rows.Set(s, nil)
		}
	}
	return nil
}
