package sqltest

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice/executor/debug"
	"sluice/internal/sql/fn"
)

// Rows spells a table for a test. Each field is the text that debug shows, without quotes where none are needed.
func Rows(t *debug.Table) []Row {
	rows := []Row{}
	for _, fields := range t.Last(t.Count()) {
		rows = append(rows, spell(t.Columns, fields))
	}
	return rows
}

var number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

func spell(columns []debug.Column, fields []*string) Row {
	row := []byte("{")
	for i, field := range fields {
		row = append(fn.AppendJSONString(row, columns[i].Name), ": "...)
		switch {
		case field == nil:
			row = append(row, "null"...)
		case number.MatchString(*field):
			row = append(row, *field...)
		default:
			row = fn.AppendJSONString(row, *field)
		}
		row = append(row, ", "...)
	}
	return append(bytes.TrimSuffix(row, []byte(", ")), '}')
}

// respell gives an expected row as Rows would. A column that is left out is NULL.
func respell(row Row, columns []debug.Column) (Row, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(row, &members); err != nil {
		return nil, errors.New("a row is empty")
	}
	fields := make([]*string, len(columns))
	for i, c := range columns {
		if value := members[c.Name]; value != nil && json.Unmarshal(value, &fields[i]) != nil {
			fields[i] = new(string(value))
		}
		if fields[i] != nil && strings.HasPrefix(c.Type, "BOOLEAN") {
			*fields[i] = strings.ToUpper(*fields[i])
		}
		delete(members, c.Name)
	}
	if len(members) > 0 {
		return nil, fmt.Errorf("it has no column %q", slices.Min(slices.Collect(maps.Keys(members))))
	}
	return spell(columns, fields), nil
}

// Difference lists how the tables of a run differ from those expected, or is empty.
func (f *File) Difference(tables debug.Tables) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(f.Expect)) {
		table := tables.Named(name)
		if table == nil {
			lines = append(lines, fmt.Sprintf("the script has no output %q", name))
		} else if differing, err := compare(f.Expect[name], table); err != nil {
			lines = append(lines, fmt.Sprintf("output %q: %v", name, err))
		} else if differing != nil {
			lines = append(append(lines, fmt.Sprintf("output %q (- expected, + got):", name)), differing...)
		}
	}
	return strings.Join(lines, "\n")
}

func compare(want []Row, table *debug.Table) (lines []string, err error) {
	surplus := map[string]int{}
	for _, row := range Rows(table) {
		surplus[string(row)]++
	}
	for _, row := range want {
		row, err = respell(row, table.Columns)
		if err != nil {
			return nil, err
		}
		surplus[string(row)]--
	}
	for _, row := range slices.Sorted(maps.Keys(surplus)) {
		lines = append(lines, slices.Repeat([]string{"- " + row}, max(-surplus[row], 0))...)
		lines = append(lines, slices.Repeat([]string{"+ " + row}, max(surplus[row], 0))...)
	}
	return lines, nil
}

// Outcome is that of one test: a Failure if its tables differ, an Error if it could not run.
type Outcome struct {
	Name    string  `xml:"name,attr"`
	Seconds float64 `xml:"time,attr"`
	Failure string  `xml:"failure,omitempty"`
	Error   string  `xml:"error,omitempty"`
}

// JUnit writes outcomes as CI servers read them.
func JUnit(outcomes []Outcome) string {
	suite := struct {
		XMLName  xml.Name  `xml:"testsuite"`
		Name     string    `xml:"name,attr"`
		Tests    int       `xml:"tests,attr"`
		Failures int       `xml:"failures,attr"`
		Errors   int       `xml:"errors,attr"`
		Cases    []Outcome `xml:"testcase"`
	}{Name: "sluice", Tests: len(outcomes), Cases: outcomes}
	for _, o := range outcomes {
		suite.Failures, suite.Errors = suite.Failures+min(len(o.Failure), 1), suite.Errors+min(len(o.Error), 1)
	}
	text, _ := xml.MarshalIndent(suite, "", "  ") // It is plain data.
	return xml.Header + string(text) + "\n"
}
