package flinkx

import (
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

// Under an error limit, dirty rows go to a table of their own, which takes them as dirty records. Without one, the
// first fails the job.

// fault is a condition on which a reader's row is dirty.
type fault struct {
	at        *value
	when, why string
	// silent says that the row would pass, changed, if nothing tested for it.
	silent bool
}

const faultColumn = "`_fault`"

// checkWritable adds the faults of the fields that the writer cannot store.
func (t *translator) checkWritable(in *input, out *output) {
	if out.unwritable == nil || t.query.given() {
		return
	}
	for _, field := range in.fields {
		if when, why := out.unwritable(field); when != "" {
			t.faults = append(t.faults, fault{at: field.at, when: when, why: why, silent: true})
		}
	}
}

// limitFaults has the first fault fail the job, unless its rows can be set aside.
func (t *translator) limitFaults(in *input, out *output) {
	if t.limits != nil && (!t.query.given() || out.fields != nil) {
		return
	}
	if t.limits != nil && t.faults != nil {
		t.ignored(t.limits[0].at,
			"a value that does not convert fails this job, since it has a transformer and its writer lists no columns")
	}

	var cases []string
	for _, f := range t.faults {
		if f.silent {
			cases = append(cases, "WHEN "+f.when+"\n    THEN "+failing(f.why, rowText(in)))
		}
	}
	t.faults = nil
	if cases != nil {
		in.guard = "CASE\n  " + strings.Join(cases, "\n  ") + "\n  ELSE TRUE END"
	}
}

// failing is a BOOLEAN whose evaluation fails on any engine, with an error that quotes a reason and a text.
func failing(why, text string) string {
	return cast("CONCAT("+literal(why+": ")+", COALESCE("+text+", 'NULL'))", "BOOLEAN")
}

// rowText shows a row as the reader has it.
func rowText(in *input) string {
	var values []string
	for _, c := range in.columns {
		values = append(values, asText(name(c.name), c.kind))
	}
	if len(values) == 1 {
		return values[0]
	}
	return "CONCAT_WS(',', COALESCE(" + strings.Join(values, ", 'NULL'), COALESCE(") + ", 'NULL'))"
}

// declareFaults writes a view that adds to each row what is wrong with it, and the table for those rows.
func (t *translator) declareFaults(s *script, in *input, from string) {
	s.write(in.at.span, "CREATE VIEW ", name(in.name+"_checked"), " AS SELECT *, CASE")
	for _, f := range t.faults {
		s.write(f.at.span, "\n  WHEN ", f.when, "\n  THEN ", literal(f.why))
	}
	s.write(in.at.span, "\nEND AS ", faultColumn, "\nFROM ", from, ";\n\n")
	dirty := table{name: in.name + "_dirty", at: in.at}
	dirty.columns = []column{{name: "row", kind: text, at: in.at}, {name: "error", kind: text, at: in.at}}
	dirty.set(spec.ConnectorName.Key, "blackhole", in.at)
	dirty.options = append(dirty.options, t.limits...)
	s.create(&dirty, in.at.span, false)
	s.write(in.at.span, ";\n\n")
}

// divertFaults ends the statement set that has the job's INSERT. It takes the writer's place, since a job is named
// after the first table in its text that it writes.
func (t *translator) divertFaults(s *script, in *input, out *output, within diag.Span) {
	s.write(out.at.span, "\nINSERT INTO ", name(in.name+"_dirty"), " SELECT ", rowText(in), ", ", faultColumn,
		" FROM ", name(in.name+"_checked"), " WHERE ", faultColumn, " IS NOT NULL;")
	s.write(within, "\n\nEND;\n")
}
