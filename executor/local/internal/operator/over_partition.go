package operator

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"sluice/executor/local/internal/aggregate"
	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/internal/state"
)

// partition computes OVER calls for a whole partition, whose rows are in order.
type partition struct {
	op   *plan.Over
	sets []*aggregate.Set
	rows *vec.Batch
	// peers holds, for each row, the range of the rows that tie with it.
	peers   [][2]int
	results *vec.Batch
}

func newPartitionOver(c *Context, op *plan.Over) (Operator, error) {
	input := c.Node.Input()
	p := &partition{
		op:      op,
		sets:    make([]*aggregate.Set, len(op.Calls)),
		rows:    vec.NewBatch(input.Types()),
		results: vec.NewBatch(c.Node.Types()[len(input.Columns):]),
	}
	for k, call := range op.Calls {
		if f := fn.Lookup(call.Function); f == nil || f.Kind != fn.Over {
			var err error
			p.sets[k], err = aggregate.New(op.Calls[k:k+1], input.Types(), false)
			if err != nil {
				return nil, err
			}
		}
	}
	if c.Settings.Batch {
		return &batchOver{collected: newCollected(c), partition: p}, nil
	}
	return &updatingOver{
		Context:   c,
		rankings:  rankings{keys: state.NewMap(c.TTL(0)), order: op.Order},
		partition: p,
		key:       rowEncoder{columns: op.Partition},
	}, nil
}

func (p *partition) compute() error {
	n := p.rows.Len()
	p.peers = p.peers[:0]
	for start, i := 0, 1; i <= n; i++ {
		if i == n || !p.tie(i, start) {
			for len(p.peers) < i {
				p.peers = append(p.peers, [2]int{start, i})
			}
			start = i
		}
	}
	p.results.Reset()
	for k, call := range p.op.Calls {
		if p.sets[k] == nil {
			p.positional(call, p.results.Cols[k])
		} else if err := p.framed(p.sets[k], p.results.Cols[k:k+1]); err != nil {
			return err
		}
	}
	return nil
}

// tie reports whether two rows are equal in the order.
func (p *partition) tie(i, j int) bool {
	return !slices.ContainsFunc(p.op.Order, func(k plan.SortKey) bool {
		v := p.rows.Cols[k.Column]
		return vec.Compare(v, i, v, j) != 0
	})
}

// positional computes a function of a row's place in the partition.
func (p *partition) positional(call plan.AggCall, out *vec.Vector) {
	n := len(p.peers)
	args := p.rows.Pick(nil, call.Args)
	groups := int64(0)
	for i, peers := range p.peers {
		if i == peers[0] {
			groups++
		}
		switch call.Function {
		case "ROW_NUMBER":
			vec.Append(out, int64(i+1))
		case "RANK":
			vec.Append(out, int64(peers[0]+1))
		case "DENSE_RANK":
			vec.Append(out, groups)
		case "PERCENT_RANK":
			vec.Append(out, float64(peers[0])/float64(max(n-1, 1)))
		case "CUME_DIST":
			vec.Append(out, float64(peers[1])/float64(n))
		case "NTILE":
			buckets := max(int(args[0].Int64s()[i]), 1)
			size := n / buckets
			larger := n % buckets // So many buckets have one row more.
			vec.Append(out, int64(1+max(i/(size+1), (i-larger)/max(size, 1))))
		default: // LAG and LEAD.
			other := i - aggregate.Offset(args, i)
			if call.Function == "LEAD" {
				other = 2*i - other
			}
			switch {
			case other >= 0 && other < n:
				out.AppendFrom(args[0], other)
			case len(args) > 2:
				out.AppendFrom(args[2], i)
			default:
				out.AppendNull()
			}
		}
	}
}

// framed computes an aggregate over each row's frame. It starts afresh when the frame's start moves.
func (p *partition) framed(set *aggregate.Set, out []*vec.Vector) error {
	set.Bind(p.rows)
	set.Reset(0)
	var from, to int
	for i := range p.peers {
		start := 0
		end := len(p.peers)
		if lower := p.op.Frame.Lower; lower != nil {
			start = p.edge(i, *lower, 0)
		}
		if upper := p.op.Frame.Upper; upper != nil {
			end = p.edge(i, *upper, 1)
		}
		if start != from {
			set.Reset(0)
			from, to = start, start
		}
		for ; to < end; to++ {
			set.Add(0, to, 1)
		}
		if err := set.Results(0, out); err != nil {
			return err
		}
	}
	return nil
}

// edge finds where the frame of row i starts (side 0) or ends (side 1), at a distance from the row.
func (p *partition) edge(i int, distance int64, side int) int {
	if p.op.Frame.Rows {
		return int(min(max(int64(i+side)+distance, 0), int64(len(p.peers))))
	}
	if distance == 0 || p.rows.Cols[p.op.Order[0].Column].IsNull(i) {
		return p.peers[i][side]
	}
	key := p.op.Order[0]
	v := p.rows.Cols[key.Column]
	return sort.Search(len(p.peers), func(j int) bool {
		if v.IsNull(j) {
			return j > i
		}
		from, to := i, j
		if key.Descending {
			from, to = j, i
		}
		return compareDistance(v, from, to, distance) >= side
	})
}

// compareDistance compares v[to] - v[from] with a distance, which for a time is in milliseconds.
func compareDistance(v *vec.Vector, from, to int, distance int64) int {
	switch t := v.Type(); v.Layout() {
	case vec.Float64:
		return cmp.Compare(v.Float64s()[to]-v.Float64s()[from], float64(distance))
	case vec.Decimal:
		scale := int(t.Scale)
		d, _ := decimal.Add(v.Decimals()[to], scale, v.Decimals()[from].Neg(), scale, decimal.MaxPrecision, scale)
		return decimal.Compare(d, scale, decimal.FromInt64(distance), 0)
	case vec.Time:
		return cmp.Compare(v.Timestamps()[to].Millis-v.Timestamps()[from].Millis, distance)
	}
	difference := v.Int64s()[to] - v.Int64s()[from]
	if v.Type().Kind == types.KindDate {
		difference *= calendar.Day
	}
	return cmp.Compare(difference, distance)
}

// batchOver is OVER in batch mode: it sorts all rows at the end, and computes one partition at a time.
type batchOver struct {
	collected
	partition *partition
}

func (o *batchOver) Advance(watermark int64) error {
	if watermark != EndOfTime {
		return nil
	}
	p := o.partition
	var order []plan.SortKey
	for _, column := range p.op.Partition {
		order = append(order, plan.SortKey{Column: column, NullsFirst: true})
	}
	sorted, _ := sortedRows(o.rows, append(order, p.op.Order...))
	keys := o.rows.Pick(nil, p.op.Partition)
	for from, to := 0, 0; from < len(sorted); from = to {
		for to < len(sorted) && vec.CompareRows(keys, int(sorted[from]), keys, int(sorted[to])) == 0 {
			to++
		}
		p.rows.Reset()
		p.rows.Gather(o.rows, sorted[from:to])
		if err := p.compute(); err != nil {
			return err
		}
		whole := &vec.Batch{Cols: slices.Concat(p.rows.Cols, p.results.Cols)}
		for i := range p.peers {
			o.Out.Copy(whole, i)
			o.Out.EndRow(vec.Insert)
		}
	}
	return nil
}

// updatingOver is OVER on a stream in the order of a plain column. Each change computes its partition
// again, and emits the rows whose results differ.
type updatingOver struct {
	*Context
	rankings
	partition *partition
	key       rowEncoder
}

func (o *updatingOver) Process(_ int, b *vec.Batch) (err error) {
	o.expire(o.Now)
	for i := 0; i < b.Len() && err == nil; i++ {
		o.change(o.key.of(b, i), func(rows *ranking) { err = o.apply(rows, o.encode(b, i), b.Kinds[i]) })
	}
	return err
}

func (o *updatingOver) results(rows *ranking) (encoded [][]byte, err error) {
	p := o.partition
	p.rows.Reset()
	for _, k := range slices.Concat(rows.chunks...) {
		vec.DecodeRow(rows.open(k).row(), p.rows.Cols)
		p.rows.EndRow(vec.Insert)
	}
	err = p.compute()
	for i := 0; i < rows.length && err == nil; i++ {
		encoded = append(encoded, vec.EncodeRow(nil, p.results.Cols, i))
	}
	return encoded, err
}

func (o *updatingOver) apply(rows *ranking, x ranked, kind vec.RowKind) error {
	before, err := o.results(rows)
	at := rows.search(x.key(), true)
	if !kind.Adds() {
		at = rows.find(x)
	}
	if at < 0 || err != nil {
		return err
	}
	if kind.Adds() {
		rows.insert(at, x)
		before = slices.Insert(before, at, nil)
	} else {
		o.Out.Row(vec.Delete, x.row(), before[at]) // Flink deletes for a -U too.
		rows.remove(at)
		before = slices.Delete(before, at, at+1)
	}
	after, err := o.results(rows)
	for i, result := range after {
		if before[i] == nil {
			o.Out.Row(kind, x.row(), result)
		} else if !bytes.Equal(before[i], result) {
			o.Out.Row(vec.UpdateBefore, rows.at(i).row(), before[i])
			o.Out.Row(vec.UpdateAfter, rows.at(i).row(), result)
		}
	}
	return err
}
