package operator

import (
	"slices"

	"sluice/executor/local/internal/aggregate"
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// matchReads computes the values that DEFINE and MEASURES take from the rows of a match.
type matchReads struct {
	context *Context
	reads   []matchRead
	// values has a column for each read, and one row.
	values *vec.Batch
	// time is the time that the partition has reached. As in Flink it is MATCH_ROWTIME, so a match that
	// had to wait for an earlier one to fail is later than its last row.
	time int64
}

type matchRead struct {
	plan.MatchRead
	// step is that of the read's variable.
	step    int
	program *expr.Program
	// set and args are for an aggregate.
	set  *aggregate.Set
	args *vec.Batch
}

// matchProgram is expressions over the reads, with the ones that it uses.
type matchProgram struct {
	*expr.Program
	uses []int
}

func compileMatch(c *Context, exprs ...*expr.Expr) (*matchProgram, error) {
	program, err := c.Compile(exprs...)
	return &matchProgram{Program: program, uses: expr.Columns(exprs...)}, err
}

func newMatchReads(c *Context, op *plan.Match) (_ *matchReads, err error) {
	m := &matchReads{context: c, values: &vec.Batch{}}
	for _, read := range op.Reads {
		r := matchRead{MatchRead: read, step: stepOf(op.Pattern, read.Variable)}
		r.program, err = c.Compile(read.Args...)
		if err != nil {
			return nil, err
		}
		if fn.Lookup(read.Function) != nil {
			var args []types.Type
			for _, e := range read.Args {
				args = append(args, e.Type)
			}
			r.args = vec.NewBatch(args)
			call := plan.AggCall{Function: read.Function, Args: plan.Range(0, len(args)), Type: read.Type}
			r.set, err = aggregate.New([]plan.AggCall{call}, args, false)
			if err != nil {
				return nil, err
			}
		}
		m.reads = append(m.reads, r)
		m.values.Cols = append(m.values.Cols, vec.New(read.Type))
	}
	return m, nil
}

// eventsOf turns rows that share a time into events, in order.
func (m *matchReads) eventsOf(rows *vec.Batch, order []plan.SortKey) ([]*event, error) {
	sorted, _ := sortedRows(rows, order)
	events := make([]*event, len(sorted))
	for n := range events {
		events[n] = &event{args: make([][]byte, len(m.reads))}
	}
	for k := 0; k < len(m.reads) && len(events) > 0; k++ {
		args, err := m.reads[k].program.Eval(rows.Cols, rows.Len())
		if err != nil {
			return nil, err
		}
		for n, i := range sorted {
			events[n].args[k] = vec.EncodeRow(nil, args, int(i))
		}
	}
	return events, nil
}

// stepOf gives a variable's place in the pattern. No variable means all of them.
func stepOf(pattern []plan.PatternStep, variable string) int {
	if variable == "" {
		return anyStep
	}
	return slices.IndexFunc(pattern, func(s plan.PatternStep) bool { return s.Variable == variable })
}

// rowsNeeded gives those of a match's rows on which the read depends, now or once the match is longer.
func (r *matchRead) rowsNeeded(rows matchedRows) rowRange {
	needed := rows.of(r.step)
	switch r.Function {
	case plan.ReadRowTime, plan.ReadProcTime:
		return rowRange{}
	case plan.ReadLast:
		needed.from = max(needed.from, needed.to-1-r.Offset)
	}
	return needed
}

func (m *matchReads) evaluate(p *matchProgram, log *eventLog, rows matchedRows) ([]*vec.Vector, error) {
	for _, k := range p.uses {
		m.values.Cols[k].Reset()
		if err := m.read(k, log, rows.of(m.reads[k].step), m.values.Cols[k:k+1]); err != nil {
			return nil, err
		}
	}
	return p.Eval(m.values.Cols, 1)
}

// read computes a value from the rows of its variable.
func (m *matchReads) read(k int, log *eventLog, rows rowRange, out []*vec.Vector) error {
	switch r := &m.reads[k]; r.Function {
	case plan.ReadRowTime:
		vec.Append(out[0], vec.Timestamp{Millis: m.time})
	case plan.ReadProcTime:
		vec.Append(out[0], vec.Timestamp{Millis: m.context.Now})
	case plan.ReadLast, plan.ReadFirst:
		switch {
		case r.Offset >= rows.to-rows.from:
			out[0].AppendNull()
		case r.Function == plan.ReadFirst:
			out[0].Decode(log.at(rows.from + r.Offset).args[k])
		default:
			out[0].Decode(log.at(rows.to - 1 - r.Offset).args[k])
		}
	default:
		r.args.Reset()
		r.set.Reset(0)
		r.set.Bind(r.args)
		for n := range rows.to - rows.from {
			vec.DecodeRow(log.at(rows.from + n).args[k], r.args.Cols)
			r.set.Add(0, n, 1)
		}
		return r.set.Results(0, out)
	}
	return nil
}
