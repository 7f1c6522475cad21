package format

import (
	"fmt"

	"sluice/internal/connector/spec"
)

// CSVRow is a record of a CSV text, split into its fields.
type CSVRow struct {
	// Line is where it starts.
	Line   int
	Fields []string
}

// SplitCSV cuts a text into rows as the csv format with these options does, and leaves out comments.
// With an error it gives the rows before it.
func SplitCSV(text string, options spec.Options) (rows []CSVRow, err error) {
	d := newCSVDecoder(Config{Name: "csv", Options: options})
	data := []byte(text + "\n")
	data = data[markLength(data):]
	for line := 1; len(data) > 0; {
		length, used := d.Cut(data)
		if used == 0 {
			return rows, fmt.Errorf("line %d: %w", line, errOpenQuote)
		}
		record := data[:length]
		if !d.isComment(record) {
			if err := d.split(record); err != nil {
				return rows, fmt.Errorf("line %d: %w", line, err)
			}
			row := CSVRow{Line: line}
			for _, field := range d.fields {
				row.Fields = append(row.Fields, string(field))
			}
			rows = append(rows, row)
		}
		line += d.Lines(record)
		data = data[used:]
	}
	return rows, nil
}
