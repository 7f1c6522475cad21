package blackhole

import (
	"cmp"
	"context"
	"fmt"

	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

// dirtySink takes each row as a dirty record: its text, and what is wrong with it.
type dirtySink struct {
	sink
	table  *plan.Table
	ledger *connector.Ledger
}

func newDirtySink(table *plan.Table, ledger *connector.Ledger) (connector.Sink, error) {
	if c := table.Columns; len(c) != 2 || !c[0].Type.IsText() || !c[1].Type.IsText() {
		return nil, fmt.Errorf("table %s has an error limit, so its columns must be two strings: a row and its error", table.Path())
	}
	return dirtySink{table: table, ledger: ledger}, nil
}

func (s dirtySink) Open(context.Context, connector.Task) (connector.Writer, error) { return s, nil }
func (dirtySink) Begin(context.Context) error                                      { return nil }
func (s dirtySink) End(context.Context) error                                      { return s.ledger.CheckShare(s.table.Options) }

func (s dirtySink) Write(_ context.Context, b *vec.Batch) (err error) {
	s.ledger.Wrote(-b.Size()) // The engine has counted them as written.
	for i, kind := range b.Kinds {
		if !kind.Adds() {
			continue
		}
		record := connector.DirtyRecord{
			Side:  connector.ReaderSide,
			Kind:  connector.ConversionDirt,
			Row:   string(b.Cols[0].BytesAt(i)),
			Error: string(b.Cols[1].BytesAt(i)),
		}
		err = cmp.Or(err, s.ledger.Reject(s.table.Options, record)) // One that is not counted would pass for written.
	}
	return err
}
