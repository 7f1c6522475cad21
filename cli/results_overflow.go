package cli

import (
	"slices"

	"sluice/executor/debug"
	"sluice/internal/sql/diag"
)

// An output's table is held until the end, since any row may yet be retracted. Past these limits it overflows: it is printed as
// it stands, and its later changes are printed as they come.
const (
	maxHeldRows  = 100000
	maxHeldBytes = 32 << 20
	// weighInterval is how many bytes of changes may come before a table is weighed again.
	weighInterval = maxHeldBytes / 4
	// fieldOverhead is what a field that is held costs beside its text.
	fieldOverhead = 24
)

func sizeOfRow(fields []*string) int {
	size := len(fields) * fieldOverhead
	for _, field := range fields {
		if field != nil {
			size += len(*field)
		}
	}
	return size
}

func (v *resultView) takeRows(e *debug.Event) {
	if columns, overflowed := v.overflowed[e.Output]; overflowed {
		v.printChanges(e, columns)
		return
	}
	v.results.Apply(e)
	for _, row := range e.Rows {
		v.unweighed[e.Output] += sizeOfRow(row.Fields)
	}
	if t := v.results.Named(e.Output); t != nil && v.isTooLarge(t) {
		v.overflow(t)
	}
}

func (v *resultView) isTooLarge(t *debug.Table) bool {
	if t.Count() > maxHeldRows {
		return true
	}
	if v.unweighed[t.Name] < weighInterval {
		return false
	}
	v.unweighed[t.Name] = 0
	size := 0
	for _, fields := range t.Last(t.Count()) {
		size += sizeOfRow(fields)
	}
	return size > maxHeldBytes
}

func (v *resultView) overflow(t *debug.Table) {
	v.erase()
	writeResult(v.in.out, t, t.Count())
	v.in.PrintErrf("%s is too large to hold, so its later changes are printed as they come\n", diag.Printable(t.Name))
	v.overflowed[t.Name] = append([]debug.Column{{Name: "op"}}, t.Columns...)
	v.results = slices.DeleteFunc(v.results, func(other *debug.Table) bool { return other == t })
}

func (v *resultView) printChanges(e *debug.Event, columns []debug.Column) {
	if len(e.Rows) == 0 {
		return
	}
	rows := make([][]*string, len(e.Rows))
	for i := range e.Rows {
		rows[i] = append([]*string{&e.Rows[i].Kind}, e.Rows[i].Fields...)
	}
	v.erase()
	v.in.printf("%s: %s\n", diag.Printable(e.Output), plural(int64(len(rows)), "later change"))
	writeTable(v.in.out, columns, rows)
}
