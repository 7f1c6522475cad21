package given

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/internal/base/suggest"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// KindMember is the member of a row, or the column of a CSV text, that holds its kind of change.
const KindMember = "$kind"

// Rows is a table's input, as text and as what that text holds.
type Rows struct {
	Text    string
	Count   int
	Changes types.Changelog
}

// Of spells the rows of a batch.
func Of(b *vec.Batch, columns []types.Field) (Rows, error) {
	text, err := Encode(nil, b, columns)
	rows := Rows{Text: string(text), Count: b.Len()}
	for _, kind := range b.Kinds {
		rows.Changes |= 1 << kind
	}
	return rows, err
}

// Objects gives the rows as FromJSON takes them.
func (r Rows) Objects() []json.RawMessage {
	objects := []json.RawMessage{}
	for line := range strings.Lines(r.Text) {
		object := strings.TrimSpace(line[2:])
		if kind := line[:2]; kind != vec.Insert.String() {
			object = `{"` + KindMember + `":"` + kind + `",` + object[1:]
		}
		objects = append(objects, json.RawMessage(object))
	}
	return objects
}

// Target is a table that rows are given for.
type Target struct {
	// Columns are those that are not computed.
	Columns []types.Field
	// Format is that of the table's own records, if it has one, and Options are the format's.
	Format  string
	Options spec.Options
	// Warn is told what is doubtful in the rows.
	Warn func(string)
}

// NewTarget describes a table.
func NewTarget(options spec.Options, columns []types.Field, warn func(string)) Target {
	t := Target{Columns: columns, Warn: warn}
	t.Format, t.Options = spec.RecordFormatOf(options)
	return t
}

// FromJSON reads objects whose members are columns, or else messages of the table's own format of changes.
// A column that is left out is NULL.
func (t Target) FromJSON(objects []json.RawMessage) (Rows, error) {
	if changes := t.asChanges(objects); changes != nil {
		return Of(changes, t.Columns)
	}
	return t.fromObjects(objects)
}

// asChanges gives nil unless every object is such a message.
func (t Target) asChanges(objects []json.RawMessage) *vec.Batch {
	if !format.CarriesChanges(t.Format) {
		return nil
	}
	decoder, err := format.NewDecoder(format.Config{
		Name:    t.Format,
		Options: spec.WithoutPrefixes(t.Options, spec.IgnoreParseErrors.Key),
		Columns: t.Columns,
		Read:    plan.Range(0, len(t.Columns)),
		Warn:    t.Warn,
	})
	b := vec.NewBatch(types.Of(t.Columns))
	for i := 0; i < len(objects) && err == nil; i++ {
		err = decoder.Decode(objects[i], b)
	}
	if err != nil {
		return nil
	}
	return b
}

func (t Target) fromObjects(objects []json.RawMessage) (Rows, error) {
	var text strings.Builder
	// firstRow has the number of the first row with each member.
	firstRow := map[string]int{}
	for n, object := range objects {
		var members map[string]json.RawMessage
		if json.Unmarshal(object, &members) != nil || members == nil {
			return Rows{}, fmt.Errorf("row %d must be an object, whose members are columns", n+1)
		}
		for name := range members {
			firstRow[name] = cmp.Or(firstRow[name], n+1)
		}
		line, err := t.rowText(members)
		if err != nil {
			return Rows{}, fmt.Errorf("row %d: %w", n+1, err)
		}
		text.WriteString(line)
	}
	if err := t.checkMembers(firstRow); err != nil {
		return Rows{}, err
	}

	b, err := Decode(text.String(), t.Columns, t.Warn)
	if err != nil {
		return Rows{}, err
	}
	return Of(b, t.Columns)
}

// checkMembers warns of the members that are no columns. One that looks meant for a column which no row has is an error.
func (t Target) checkMembers(firstRow map[string]int) error {
	absent := types.Names(t.Columns)
	for name := range firstRow {
		absent = slices.DeleteFunc(absent, func(column string) bool { return column == t.columnNamed(name) })
	}
	for _, name := range slices.Sorted(maps.Keys(firstRow)) {
		column := t.columnNamed(name)
		_, misspelt := suggest.Closest(name, absent)
		switch {
		case column == name:
		case column != "":
			t.Warn(fmt.Sprintf("row %d: %q is taken for column %q; the json format would read that column as NULL",
				firstRow[name], name, column))
		case misspelt || len(absent) == len(t.Columns):
			return fmt.Errorf("row %d: %w", firstRow[name], t.unknownColumn(name))
		default:
			t.Warn(fmt.Sprintf("row %d: the table has no column %q, so that field is left out", firstRow[name], name))
		}
	}
	return nil
}

// columnNamed finds the column, or KindMember, that a name means in any letter case. It gives "" if there is none, or several.
func (t Target) columnNamed(name string) string {
	names := append(types.Names(t.Columns), KindMember)
	if slices.Contains(names, name) {
		return name
	}
	alike := slices.DeleteFunc(names, func(column string) bool { return !strings.EqualFold(column, name) })
	if len(alike) != 1 {
		return ""
	}
	return alike[0]
}

func (t Target) rowText(written map[string]json.RawMessage) (string, error) {
	members := map[string]json.RawMessage{}
	for name, value := range written {
		if column := t.columnNamed(name); column == name || column != "" && written[column] == nil {
			members[column] = value
		}
	}
	kind := vec.Insert.String()
	if given, has := members[KindMember]; has {
		err := json.Unmarshal(given, &kind) // A null leaves it as it is.
		if _, known := kindOf(kind); err != nil || !known {
			return "", fmt.Errorf("%s must be one of +I, -U, +U, -D", KindMember)
		}
	}
	delete(members, KindMember)
	for _, c := range t.Columns {
		var text string
		switch value := members[c.Name]; {
		case c.Type.NotNull && (value == nil || string(value) == "null"):
			return "", fmt.Errorf("column %q is NOT NULL, and has no value", c.Name)
		case c.Type.IsTimestamp() && json.Unmarshal(value, &text) == nil && text != "":
			members[c.Name], _ = json.Marshal(timestampText(text, c.Type))
		}
	}
	object, err := json.Marshal(members)
	return kind + string(object) + "\n", err
}

// timestampText takes both SQL's spelling and ISO 8601's. An instant without a zone is in UTC.
func timestampText(text string, t types.Type) string {
	text = strings.Replace(text, "T", " ", 1)
	if t.Kind != types.KindTimestampLTZ {
		return text
	}
	const layout = "2006-01-02 15:04:05.999999999Z07:00"
	if at, err := time.Parse(layout, text); err == nil {
		return at.UTC().Format(layout)
	}
	return text + "Z"
}

func (t Target) unknownColumn(name string) error {
	names := types.Names(t.Columns)
	if near, ok := suggest.Closest(name, names); ok {
		return fmt.Errorf("there is no column %q to give; did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no column %q to give; there are %s", name, strings.Join(names, ", "))
}
