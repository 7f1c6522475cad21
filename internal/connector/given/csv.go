package given

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/format"
	"sluice/internal/sql/types"
)

// csvNull is MySQL's spelling of NULL. An empty field is NULL too, unless its column is text.
const csvNull = `\N`

// maxTitleRows is how many rows may come before the one that names the columns.
const maxTitleRows = 10

// sheet is a CSV text as one delimiter splits it.
type sheet struct {
	options spec.Options
	rows    []format.CSVRow
	err     error
	// header is the index of the row that names the most columns, and named says how many. Without one, named is 0.
	header, named int
}

// FromCSV reads a text whose first row names the columns, or which has just the table's columns, in their order.
// If the table's format is csv, its options apply. Nested values are JSON, or as that format has them.
func (t Target) FromCSV(text string) (Rows, error) {
	s := t.split(text)
	if s.err != nil {
		return Rows{}, fmt.Errorf("the CSV's %w", s.err)
	}
	names, rows, err := t.layout(s)
	if err != nil {
		return Rows{}, err
	}

	var objects []json.RawMessage
	for _, row := range rows {
		if isBlank(row.Fields) && (len(names) > 1 || row.Fields[0] == "") {
			continue
		}
		if len(row.Fields) < len(trimEnd(names)) || len(trimEnd(row.Fields)) > len(names) {
			return Rows{}, fmt.Errorf("the CSV's line %d has %d fields for %d columns", row.Line, len(row.Fields), len(trimEnd(names)))
		}
		members := map[string]any{}
		for i, field := range row.Fields[:min(len(names), len(row.Fields))] {
			if names[i] == "" && strings.TrimSpace(field) != "" {
				return Rows{}, fmt.Errorf("the CSV's line %d has a value in field %d, which the first row does not name", row.Line, i+1)
			} else if names[i] != "" {
				members[names[i]] = csvValue(field, t.typeOf(names[i]), s.options)
			}
		}
		object, _ := json.Marshal(members) // Its raw parts are valid.
		objects = append(objects, object)
	}
	return t.fromObjects(objects)
}

// split takes the delimiter with which a row names the most columns. Failing that, the first row must have them all.
func (t Target) split(text string) (best sheet) {
	own := spec.Options{}
	if t.Format == "csv" {
		own = t.Options
	}
	for i, delimiter := range []string{"", ",", "\t", ";", "|"} {
		s := sheet{options: spec.Options{}}
		maps.Copy(s.options, own)
		if delimiter != "" {
			s.options[spec.CSVDelimiter.Key] = strings.ReplaceAll(delimiter, "\t", `\t`)
		}
		s.rows, s.err = format.SplitCSV(text, s.options)
		for n, row := range s.rows[:min(len(s.rows), maxTitleRows+1)] {
			if named := t.countNamed(row.Fields); named > s.named && (n == 0 || 2*named > len(trimEnd(row.Fields))) {
				s.header, s.named = n, named
			}
		}
		if i == 0 || s.named > best.named || best.named == 0 && !t.fits(best) && t.fits(s) {
			best = s
		}
	}
	return best
}

func (t Target) countNamed(fields []string) (count int) {
	for _, field := range fields {
		if t.columnNamed(strings.TrimSpace(field)) != "" {
			count++
		}
	}
	return count
}

// fits reports whether a sheet's first row has a field for each column.
func (t Target) fits(s sheet) bool {
	return len(s.rows) > 0 && len(s.rows[0].Fields) >= len(t.Columns) && len(trimEnd(s.rows[0].Fields)) <= len(t.Columns)
}

// layout gives the name of each field, and the rows of data.
func (t Target) layout(s sheet) (names []string, rows []format.CSVRow, err error) {
	if !slices.ContainsFunc(s.rows, func(row format.CSVRow) bool { return !isBlank(row.Fields) }) {
		return nil, nil, errors.New("the CSV's first row must name the columns, and it is empty")
	}
	if s.named == 0 && t.fits(s) {
		if t.Format != "csv" {
			t.Warn("the CSV's first row names no column, so it is read as data, in the order of the columns")
		}
		return types.Names(t.Columns), s.rows, nil
	}
	if s.named == 0 {
		return nil, nil, fmt.Errorf("the CSV's first row must name the columns: %w",
			t.unknownColumn(strings.TrimSpace(s.rows[0].Fields[0])))
	}

	for _, title := range s.rows[:s.header] {
		if !isBlank(title.Fields) {
			t.Warn(fmt.Sprintf("the CSV's line %d comes before the row that names the columns, and is skipped", title.Line))
		}
	}
	for _, field := range s.rows[s.header].Fields {
		name := strings.TrimSpace(field)
		if column := t.columnNamed(name); column != "" {
			name = column
		}
		if name != "" && slices.Contains(names, name) {
			return nil, nil, fmt.Errorf("the CSV names column %q twice", name)
		}
		names = append(names, name)
	}
	return names, s.rows[s.header+1:], nil
}

// trimEnd leaves out the empty fields that a spreadsheet puts at the end of a row.
func trimEnd(fields []string) []string {
	for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func isBlank(fields []string) bool { return len(trimEnd(fields)) == 0 }

func (t Target) typeOf(name string) types.Type {
	if i := slices.Index(types.Names(t.Columns), name); i >= 0 {
		return t.Columns[i].Type
	}
	return types.Type{}
}

func csvValue(field string, t types.Type, options spec.Options) any {
	null, hasNull := spec.CSVNullLiteral.Lookup(options)
	if !t.IsText() {
		field = strings.TrimSpace(field)
	}
	switch {
	case field == csvNull || hasNull && field == null || field == "" && !t.IsText():
		return nil
	case t.Kind == types.KindBoolean && (field == "0" || field == "1"): // As MySQL exports it.
		return field == "1"
	case (t.IsNumeric() || t.Kind == types.KindBoolean) && json.Valid([]byte(field)),
		t.IsNested() && strings.ContainsAny(field[:1], "[{") && json.Valid([]byte(field)),
		t.IsNested() && field == "null":
		return json.RawMessage(field)
	}

	parts := strings.Split(field, string(spec.CSVArrayDelimiter.Get(options)))
	switch {
	case t.Kind == types.KindArray && !t.Elem().IsNested():
		var elements []any
		for _, part := range parts {
			elements = append(elements, csvValue(part, t.Elem(), options))
		}
		return elements
	case t.Kind == types.KindRow && len(parts) == len(t.Fields):
		members := map[string]any{}
		for i, f := range t.Fields {
			members[f.Name] = csvValue(parts[i], f.Type, options)
		}
		return members
	}
	return field
}
