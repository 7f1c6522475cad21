package flinkx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// script writes the job's statements. Each spans what its parts stand for, which the planner relies on.
func (t *translator) script(in *input, out *output, masked bool) *script {
	s := &script{}
	for _, o := range t.scriptSettings(in, out) {
		s.write(o.at.span, "SET ", ast.QuoteString(o.key), " = ", ast.QuoteString(o.value), ";\n\n")
	}
	all := t.content.parent.span
	if t.content.parent.kind == list {
		all = t.content.parent.parent.span
	}
	t.declareReader(s, in, masked)
	sink := out.table
	verb := "INSERT INTO "
	if out.overwrite {
		verb = "INSERT OVERWRITE "
	}
	if t.query.given() && out.fields == nil { // Only the query knows the columns.
		s.create(&sink, all, masked)
		s.write(all, " AS\n")
		t.copyQuery(s)
		s.write(all, "\n;\n")
		return s
	}
	sink.columns = t.pair(in, out)
	if out.store != nil {
		sink.columns = out.store(sink.columns)
	}
	s.create(&sink, out.at.span, masked)
	s.write(all, ";\n\n")
	if t.faults != nil {
		s.write(all, "EXECUTE STATEMENT SET BEGIN\n\n")
		defer t.divertFaults(s, in, out, all)
	}
	s.write(all, verb)
	s.write(out.at.span, name(out.name))
	s.write(all, "\nSELECT")
	s.selection(sink.columns)
	s.write(all, "\nFROM ")
	if !t.query.given() {
		s.write(in.at.span, name(in.name))
		s.write(all, ";\n")
		return s
	}
	s.write(t.query.span, "(\n")
	t.copyQuery(s)
	s.write(t.query.span, "\n) AS `transformed` (")
	for i, c := range out.fields {
		s.write(t.query.span, separator(i, "", ", "), name(c.name))
	}
	s.write(all, ");\n")
	return s
}

// declareReader writes the reader's table, with a view over it where the job's columns are not the table's.
func (t *translator) declareReader(s *script, in *input, masked bool) {
	asDeclared := func(field, c column) bool { return field.value == name(c.name) && field.name == c.name }
	plain := in.filter+in.guard == "" && t.faults == nil && in.more == nil && slices.EqualFunc(in.fields, in.columns, asDeclared)
	if plain {
		s.create(&in.table, in.at.span, masked)
		s.write(in.at.span, ";\n\n")
		return
	}

	from := t.declareSources(s, in, masked)
	switch {
	case in.filter != "" && in.guard != "": // AND would let an engine test the guard first.
		from += "\nWHERE CASE WHEN " + in.filter + " THEN " + in.guard + " ELSE FALSE END"
	case in.filter+in.guard != "":
		from += "\nWHERE " + in.filter + in.guard
	}
	if t.faults != nil {
		t.declareFaults(s, in, from)
		from = name(in.name+"_checked") + "\nWHERE " + faultColumn + " IS NULL"
	}
	s.write(in.at.span, "CREATE VIEW ", name(in.name), " AS SELECT")
	s.selection(in.fields)
	s.write(in.at.span, "\nFROM ", from, ";\n\n")
}

// declareSources writes the reader's tables, and gives the SQL for the rows of all.
func (t *translator) declareSources(s *script, in *input, masked bool) string {
	var selects []string
	for i, source := range append([]table{in.table}, in.more...) {
		source.name = in.name + "_raw"
		if i > 0 {
			source.name += "_" + strconv.Itoa(i+1)
		}
		source.columns = in.columns
		s.create(&source, in.at.span, masked)
		s.write(in.at.span, ";\n\n")
		selects = append(selects, "SELECT * FROM "+name(source.name))
	}
	if in.more == nil {
		return name(in.name + "_raw")
	}
	return "(" + strings.Join(selects, "\n  UNION ALL ") + ")"
}

// pair gives each of the writer's fields its value and type, by position.
func (t *translator) pair(in *input, out *output) []column {
	fields := slices.Clone(out.fields)
	if t.query.given() {
		for i, c := range fields {
			c.kind = cmp.Or(c.kind, text)
			c.value = cast(name(c.name), c.kind)
			fields[i] = t.formatted(c)
		}
		return fields
	}
	if fields == nil {
		for _, c := range in.fields {
			fields = append(fields, column{name: c.name, at: &value{parent: c.at.parent, key: c.at.key, span: c.at.span}})
		}
	} else if len(fields) != len(in.fields) {
		d := t.report(diag.Error, diag.ColumnCount, out.at.get("parameter").get("tableFields", "column"),
			"the writer has %d columns, and the reader %d", len(fields), len(in.fields))
		d.Hint = "columns are paired by position"
		return nil
	}
	for i, from := range in.fields {
		wantsNumber := isNumeric(fields[i].kind)
		fields[i].kind = from.kind
		fields[i].value = name(from.name)
		if wantsNumber && from.kind == "BOOLEAN" {
			fields[i].kind = "INT"
			fields[i].value = cast(name(from.name), "INT")
		}
		fields[i] = t.formatted(fields[i])
	}
	return fields
}
