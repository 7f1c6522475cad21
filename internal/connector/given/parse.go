package given

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"sluice/internal/base/suggest"
	"sluice/internal/data/vec"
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

// FromJSON reads objects whose members are columns. A column that is left out is NULL.
func FromJSON(objects []json.RawMessage, columns []types.Field, warn func(string)) (Rows, error) {
	var text strings.Builder
	for n, object := range objects {
		var members map[string]json.RawMessage
		if json.Unmarshal(object, &members) != nil || members == nil {
			return Rows{}, fmt.Errorf("row %d must be an object, whose members are columns", n+1)
		}
		line, err := rowText(members, columns)
		if err != nil {
			return Rows{}, fmt.Errorf("row %d: %w", n+1, err)
		}
		text.WriteString(line)
	}
	b, err := Decode(text.String(), columns, warn)
	if err != nil {
		return Rows{}, err
	}
	return Of(b, columns)
}

func rowText(members map[string]json.RawMessage, columns []types.Field) (string, error) {
	kind := vec.Insert.String()
	if given, has := members[KindMember]; has {
		err := json.Unmarshal(given, &kind) // A null leaves it as it is.
		if _, known := kindOf(kind); err != nil || !known {
			return "", fmt.Errorf("%s must be one of +I, -U, +U, -D", KindMember)
		}
	}
	delete(members, KindMember)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if err := checkColumn(name, columns); err != nil {
			return "", err
		}
	}
	for _, c := range columns {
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

func checkColumn(name string, columns []types.Field) error {
	names := types.Names(columns)
	if slices.Contains(names, name) {
		return nil
	}
	if near, ok := suggest.Closest(name, names); ok {
		return fmt.Errorf("there is no column %q to give; did you mean %q?", name, near)
	}
	return fmt.Errorf("there is no column %q to give; there are %s", name, strings.Join(names, ", "))
}

// csvNull is MySQL's spelling of NULL. An empty field is NULL too, unless its column is text.
const csvNull = `\N`

// FromCSV reads a text whose first row names the columns. Nested values are JSON.
func FromCSV(text string, columns []types.Field, warn func(string)) (Rows, error) {
	if !utf8.ValidString(text) {
		return Rows{}, errors.New("the CSV is not in UTF-8")
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	header, err := reader.Read()
	if err != nil {
		return Rows{}, fmt.Errorf("the CSV's first row must name the columns: %w", err)
	}
	for i := range header {
		header[i] = strings.TrimSpace(header[i])
		if slices.Index(header, header[i]) < i {
			return Rows{}, fmt.Errorf("the CSV names column %q twice", header[i])
		} else if err := checkColumn(header[i], columns); err != nil && header[i] != KindMember {
			return Rows{}, fmt.Errorf("the CSV's first row must name the columns, with commas between them: %w", err)
		}
	}
	var objects []json.RawMessage
	for {
		record, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF):
			return FromJSON(objects, columns, warn)
		case err != nil && len(record) == 1 && strings.TrimSpace(record[0]) == "":
			continue
		case err != nil:
			return Rows{}, err
		}
		members := map[string]any{}
		for i, field := range record {
			members[header[i]] = csvValue(field, columns, header[i])
		}
		object, _ := json.Marshal(members) // Its raw parts are valid.
		objects = append(objects, object)
	}
}

func csvValue(field string, columns []types.Field, name string) any {
	var t types.Type
	if i := slices.Index(types.Names(columns), name); i >= 0 {
		t = columns[i].Type
	}
	if !t.IsText() {
		field = strings.TrimSpace(field)
	}
	switch {
	case field == csvNull || field == "" && !t.IsText():
		return nil
	case t.Kind == types.KindBoolean && (field == "0" || field == "1"): // As MySQL exports it.
		return field == "1"
	case (t.IsNumeric() || t.IsNested() || t.Kind == types.KindBoolean) && json.Valid([]byte(field)):
		return json.RawMessage(field)
	}
	return field
}
