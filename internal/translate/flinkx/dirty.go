package flinkx

import (
	"fmt"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

// Under an error limit, rows whose text does not convert go to a table of their own, which takes them as dirty records.

// fault is the condition on which a column's text is not of its type.
type fault struct {
	column
	when string
}

const faultColumn = "`_fault`"

// limitFaults forgets the faults if the first is to fail the job.
func (t *translator) limitFaults(out *output) {
	if t.limits != nil && t.faults != nil && t.query.given() && out.fields == nil {
		t.ignored(t.limits[0].at, "a value that does not convert fails this job, since it has a transformer and its writer lists no columns")
		t.faults = nil
	} else if t.limits == nil {
		t.faults = nil
	}
}

// declareFaults writes a view that adds to each row what is wrong with it, and the table for those rows.
func (t *translator) declareFaults(s *script, in *input, from string) {
	s.write(in.at.span, "CREATE VIEW ", name(in.name+"_checked"), " AS SELECT *, CASE")
	for _, f := range t.faults {
		s.write(f.at.span, "\n  WHEN ", f.when, "\n  THEN ", literal(fmt.Sprintf("column %q is no %s", f.name, f.kind)))
	}
	s.write(in.at.span, "\nEND AS ", faultColumn, "\nFROM ", from, ";\n\n")
	dirty := table{name: in.name + "_dirty", at: in.at, columns: []column{{name: "row", kind: text, at: in.at}, {name: "error", kind: text, at: in.at}}}
	dirty.set(spec.ConnectorName.Key, "blackhole", in.at)
	dirty.options = append(dirty.options, t.limits...)
	s.create(&dirty, in.at.span, false)
	s.write(in.at.span, ";\n\n")
}

// divertFaults ends the statement set that has the job's INSERT. It takes the writer's place, since a job is named
// after the first table in its text that it writes.
func (t *translator) divertFaults(s *script, in *input, out *output, within diag.Span) {
	var values []string
	for _, c := range in.columns {
		values = append(values, asText(name(c.name), c.kind))
	}
	row := values[0]
	if len(values) > 1 {
		row = "CONCAT_WS(',', COALESCE(" + strings.Join(values, ", 'NULL'), COALESCE(") + ", 'NULL'))"
	}
	s.write(out.at.span, "\nINSERT INTO ", name(in.name+"_dirty"), " SELECT ", row, ", ", faultColumn,
		" FROM ", name(in.name+"_checked"), " WHERE ", faultColumn, " IS NOT NULL;")
	s.write(within, "\n\nEND;\n")
}
