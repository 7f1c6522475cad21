package operator

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// constraints enforces what a sink's columns state.
type constraints struct {
	filter
	*plan.Constraints
	// fitted trims and pads strings, if that is asked for.
	fitted Operator
}

func newConstraints(c *Context, op *plan.Constraints) (_ Operator, err error) {
	k := &constraints{filter: newFilter(c), Constraints: op, fitted: forward{c}}
	if op.Length == "TRIM_PAD" {
		values := make([]*expr.Expr, len(c.Node.Columns))
		for i, column := range c.Node.Columns {
			values[i] = c.Node.Column(i)
			if hasLength(column.Type) {
				unbounded := column.Type
				unbounded.Precision = types.MaxLength
				values[i] = expr.Convert(expr.Column(i, unbounded), column.Type)
			}
		}
		k.fitted, err = newCalc(c, &plan.Calc{Projections: values})
	}
	return k, err
}

func hasLength(t types.Type) bool {
	return (t.IsText() || t.IsBinary()) && t.Precision != types.MaxLength
}

func (k *constraints) Process(_ int, b *vec.Batch) error {
	k.selection = k.selection[:0]
	var failure error
	for i := 0; i < b.Len() && failure == nil; i++ {
		var keep bool
		keep, failure = k.check(b, i)
		if keep {
			k.selection = append(k.selection, int32(i))
		}
	}
	return cmp.Or(k.fitted.Process(0, k.apply(b)), failure)
}

func (k *constraints) check(b *vec.Batch, i int) (keep bool, err error) {
	for c := range k.Node.Columns {
		column := &k.Node.Columns[c]
		v := b.Cols[c]
		switch t := &column.Type; {
		case !v.IsNull(i):
			if k.Length != "ERROR" || !hasLength(*t) {
				continue
			}
			length := len(v.BytesAt(i))
			if t.IsText() {
				length = utf8.RuneCount(v.BytesAt(i))
			}
			fixedLength := t.Kind == types.KindChar || t.Kind == types.KindBinary
			if length > int(t.Precision) || fixedLength && length < int(t.Precision) {
				return false, fmt.Errorf("column %q is %s, and a value has the length %d", column.Name, t, length)
			}
		case t.NotNull && k.DropNulls:
			return false, nil
		case t.NotNull:
			const advice = "to leave such rows out, SET 'table.exec.sink.not-null-enforcer' = 'DROP'"
			return false, fmt.Errorf("column %q is NOT NULL, and a row has NULL in it; %s", column.Name, advice)
		}
	}
	return true, nil
}
