// Package given is the connector of a debug run's own rows, which stand in for a table's.
//
// Rows are text: on each line a change kind such as +I, and then a JSON object as Flink's json format reads it.
// The runner has the same connector for Flink.
package given

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"sluice/internal/connector"
	givenspec "sluice/internal/connector/given/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// Connector is the registration.
var Connector = connector.Connector{Spec: givenspec.Connector, NewSource: NewSource, NewLookup: NewLookup}

// kindOf reads a kind of change such as +I.
func kindOf(text string) (vec.RowKind, bool) {
	for kind := range vec.Delete + 1 {
		if kind.String() == text {
			return kind, true
		}
	}
	return 0, false
}

func checkTypes(columns []types.Field) error {
	for _, c := range columns {
		if !fitsJSON(c.Type) {
			return fmt.Errorf("its rows travel as JSON, which cannot carry column %q of type %s", c.Name, c.Type)
		}
	}
	return nil
}

func fitsJSON(t types.Type) bool {
	if t.IsUnchecked() || t.IsInterval() || t.Kind == types.KindOpaque ||
		(t.Kind == types.KindMap || t.Kind == types.KindMultiset) && !t.Key().IsText() {
		return false
	}
	return !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !fitsJSON(f.Type) })
}

// Decode reads rows as the given columns. It passes on what is doubtful in them.
func Decode(rows string, columns []types.Field, warn func(string)) (*vec.Batch, error) {
	if err := checkTypes(columns); err != nil {
		return nil, err
	}
	b := vec.NewBatch(types.Of(columns))
	number := 0
	decoder, err := format.NewDecoder(format.Config{
		Name: "json", Columns: columns, Read: plan.Range(0, len(columns)), Warn: func(message string) {
			warn(fmt.Sprintf("row %d: %s", number, message))
		},
	})
	for line := range bytes.Lines([]byte(rows)) {
		number++
		kind, known := kindOf(string(line[:min(2, len(line))]))
		if !known {
			return nil, fmt.Errorf("row %d has no kind of change", number)
		}
		if err := decoder.Decode(bytes.TrimSpace(line[2:]), b); err != nil || b.Len() < number {
			return nil, fmt.Errorf("row %d: %w", number, cmp.Or(err, errors.New("it is empty")))
		}
		b.Kinds[number-1] = kind
	}
	return b, err
}

// Encode appends the rows of a batch.
func Encode(dst []byte, b *vec.Batch, columns []types.Field) ([]byte, error) {
	if err := checkTypes(columns); err != nil {
		return nil, err
	}
	encoder, err := format.NewEncoder(format.Config{
		Name:    "json",
		Columns: columns,
		Options: spec.Options{"encode.decimal-as-plain-number": "true"},
	})
	for i := 0; i < b.Len() && err == nil; i++ {
		dst, err = encoder.Encode(append(dst, b.Kinds[i].String()...), b.Cols, i, vec.Insert)
		dst = append(dst, '\n')
	}
	return dst, err
}

func decode(scan *plan.Scan, metadata []*vec.Vector) (*vec.Batch, error) {
	t := scan.Table
	var columns []types.Field
	for _, i := range scan.Fields {
		columns = append(columns, t.Columns[i])
	}
	for i, key := range scan.Metadata {
		columns = append(columns, types.Field{Name: t.Options[givenspec.MetadataPrefix+key], Type: metadata[i].Type()})
	}
	return Decode(t.Options[givenspec.Rows], columns, func(string) {}) // The request has been warned.
}

type source struct {
	scan *plan.Scan
}

// NewSource prepares the scan of given rows.
func NewSource(scan *plan.Scan, _ connector.Env) (connector.Source, error) { return source{scan}, nil }

type reader struct {
	source
	rows *vec.Batch
	next int
	idle bool
}

func (s source) Open(_ context.Context, task connector.Task) (connector.Reader, error) {
	return &reader{source: s, idle: task.Index > 0}, nil
}

func (r *reader) Read(_ context.Context, b *vec.Batch, limit int) (err error) {
	if r.rows == nil && !r.idle {
		r.rows, err = decode(r.scan, b.Cols[len(r.scan.Fields):])
	}
	if err != nil || r.idle || r.next == r.rows.Len() {
		return cmp.Or(err, io.EOF)
	}
	b.AppendRange(r.rows, r.next, min(r.next+limit, r.rows.Len()))
	r.next += b.Len()
	return nil
}

func (r *reader) Close() error { return nil }

// finder holds the rows by key.
type finder map[string][][]byte

// NewLookup prepares lookups in given rows by some of a scan's columns.
func NewLookup(_ context.Context, scan *plan.Scan, keys []int, _ connector.Env) (connector.Lookup, error) {
	b, err := decode(&plan.Scan{Table: scan.Table, Fields: scan.Fields}, nil)
	f := finder{}
	for i := 0; err == nil && i < b.Len(); i++ {
		key := string(vec.EncodeRow(nil, b.Pick(nil, keys), i))
		f[key] = append(f[key], vec.EncodeRow(nil, b.Cols, i))
	}
	return f, err
}

func (f finder) Find(_ context.Context, key []*vec.Vector, row int) ([][]byte, error) {
	return f[string(vec.EncodeRow(nil, key, row))], nil
}

func (f finder) Close() error { return nil }
