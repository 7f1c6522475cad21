// Package datagen makes up rows from a table's schema.
package datagen

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"sluice/internal/connector"
	datagenspec "sluice/internal/connector/datagen/spec"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// Connector is the registration.
var Connector = connector.Connector{Spec: datagenspec.Connector, NewSource: NewSource}

// MaxRowSize bounds the characters and elements that one row is asked to have.
const MaxRowSize = 1 << 20

type source struct {
	scan *plan.Scan
	env  connector.Env
	// rows is how many there are in all.
	rows int64
	// lanes are those of the run that this one resumes, or nil.
	lanes []lane
}

// lane is the rows Next, Next+Stride and so on. It is stored in checkpoints.
type lane struct {
	Next   int64 `json:"next"`
	Stride int64 `json:"stride"`
}

// NewSource prepares the scan of a generated table.
func NewSource(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	options := scan.Table.Options
	rows, bounded := datagenspec.Rows.Lookup(options)
	if !bounded {
		rows = math.MaxInt64
	}
	for _, c := range scan.Table.Columns {
		if datagenspec.Kind.At(c.Name).Get(options) == "sequence" {
			start := datagenspec.Start.At(c.Name).Get(options)
			end := datagenspec.End.At(c.Name).Get(options)
			if start > end {
				return nil, fmt.Errorf("the sequence of column %q starts after its end", c.Name)
			}
			rows = int64(min(uint64(rows), min(uint64(end-start), math.MaxInt64)+1))
		}
	}
	if datagenspec.Rate.Get(options) <= 0 {
		return nil, fmt.Errorf("'%s' must be greater than zero", datagenspec.Rate.Key)
	}
	return &source{scan: scan, env: env, rows: rows}, nil
}

func (s *source) Resume(positions [][]byte) error {
	for _, position := range positions {
		var lanes []lane
		if err := json.Unmarshal(position, &lanes); err != nil {
			return fmt.Errorf("the position in table %q cannot be read: %w", s.scan.Table.Name, err)
		}
		s.lanes = append(s.lanes, lanes...)
	}
	return nil
}

// generator appends the value of the row with a number.
type generator func(v *vec.Vector, number int64)

type reader struct {
	generators []generator
	// The task makes the rows of its lanes, up to end. The rate counts from the row first.
	lanes      []lane
	first, end int64
	rate       float64
	started    time.Time
}

func (s *source) Open(_ context.Context, task connector.Task) (connector.Reader, error) {
	options := s.scan.Table.Options
	r := &reader{end: s.rows, rate: float64(datagenspec.Rate.Get(options)), started: time.Now()}
	if s.lanes == nil {
		r.lanes = []lane{{int64(task.Index), int64(task.Count)}}
	}
	for i := task.Index; i < len(s.lanes); i += task.Count {
		r.lanes = append(r.lanes, s.lanes[i])
	}
	if s.lanes != nil {
		r.first = r.slowest().Next
	}
	if task.Index == 0 && s.rows < math.MaxInt64/2 && s.lanes == nil {
		s.env.Ledger.Note(func(t *connector.Transfer) { t.ExpectedRows += s.rows })
	}
	m := &maker{options: options, zone: s.env.Zone}
	for _, i := range s.scan.Fields {
		if c := s.scan.Table.Columns[i]; datagenspec.Kind.At(c.Name).Get(options) == "sequence" && c.Type.Kind != types.KindBoolean &&
			!c.Type.IsDateTime() {
			r.generators = append(r.generators, sequence(c.Type, datagenspec.Start.At(c.Name).Get(options)))
		} else {
			r.generators = append(r.generators, m.random(c.Name, c.Type, 1))
		}
	}
	return r, m.err
}

// slowest is the lane with the next row.
func (r *reader) slowest() *lane {
	if len(r.lanes) == 0 {
		return &lane{Next: r.end}
	}
	least := &r.lanes[0]
	for i := range r.lanes {
		if r.lanes[i].Next < least.Next {
			least = &r.lanes[i]
		}
	}
	return least
}

func (r *reader) Position() ([]byte, error) { return json.Marshal(r.lanes) }

func (r *reader) Read(ctx context.Context, b *vec.Batch, limit int) error {
	allowed := min(float64(r.first)+time.Since(r.started).Seconds()*r.rate+1, math.MaxInt64/2)
	for !connector.Full(b, limit) {
		l := r.slowest()
		if l.Next >= min(r.end, int64(allowed)) {
			break
		}
		for k, generate := range r.generators {
			generate(b.Cols[k], l.Next)
		}
		l.Next += l.Stride
		b.EndRow(vec.Insert)
	}
	if r.slowest().Next >= r.end {
		return io.EOF
	}
	if b.Len() == 0 {
		secondsToNext := (float64(r.slowest().Next+1) - allowed) / r.rate
		connector.Pause(ctx, max(time.Duration(secondsToNext*float64(time.Second)), 5*time.Millisecond))
	}
	return nil
}

func (r *reader) Close() error { return nil }

func sequence(t types.Type, start int64) generator {
	return func(v *vec.Vector, number int64) {
		switch n := start + number; v.Layout() {
		case vec.Int64:
			vec.Append(v, fn.Wrap(n, t))
		case vec.Float64:
			vec.Append(v, fn.Narrow(float64(n), t))
		case vec.Decimal:
			appendDecimal(v, t, strconv.AppendInt(nil, n, 10))
		default:
			if t.IsText() {
				v.EndBytes(strconv.AppendInt(v.BeginBytes(), n, 10))
			} else {
				v.EndBytes(binary.BigEndian.AppendUint64(v.BeginBytes(), uint64(n)))
			}
		}
	}
}

func appendDecimal(v *vec.Vector, t types.Type, text []byte) {
	d, err := decimal.Parse(text, int(t.Precision), int(t.Scale))
	vec.Append(v, d)
	if err != nil {
		v.SetNull(v.Len() - 1)
	}
}
