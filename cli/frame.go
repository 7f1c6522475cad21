package cli

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"sluice/executor/debug"
	"sluice/internal/sql/diag"
)

// maxColumnWidth is the longest line that widens its column. A longer one sticks out, so that it does not pad every other row.
const maxColumnWidth = 200

var blanks = strings.Repeat(" ", maxColumnWidth)

// writeTable draws rows in a frame. A value with line breaks takes several lines. It leaves failures for the writer to remember.
func writeTable(to io.Writer, columns []debug.Column, rows [][]*string) {
	header := make([]*string, len(columns))
	for i := range columns {
		header[i] = &columns[i].Name
	}
	f := frame{out: bufio.NewWriter(to), widths: make([]int, len(columns))}
	f.fit(header)
	for _, row := range rows {
		f.fit(row)
	}

	f.writeRule()
	f.writeRow(header)
	if len(rows) > 0 {
		f.writeRule()
	}
	for _, row := range rows {
		f.writeRow(row)
	}
	f.writeRule()
	_ = f.out.Flush()
}

type frame struct {
	out    *bufio.Writer
	widths []int
}

func cellLines(field *string) []string {
	if field == nil {
		return []string{"<NULL>"}
	}
	return strings.Split(strings.TrimSuffix(diag.Printable(*field), "\n"), "\n")
}

func (f *frame) fit(row []*string) {
	for i, field := range row {
		for _, line := range cellLines(field) {
			if width := diag.Width(line); width <= maxColumnWidth {
				f.widths[i] = max(f.widths[i], width)
			}
		}
	}
}

func (f *frame) write(texts ...string) {
	for _, text := range texts {
		_, _ = f.out.WriteString(text)
	}
}

func (f *frame) writeRule() {
	for _, width := range f.widths {
		f.write("+", strings.Repeat("-", width+2))
	}
	f.write("+\n")
}

func (f *frame) writeRow(row []*string) {
	cells := make([][]string, len(row))
	for i, field := range row {
		cells[i] = cellLines(field)
	}
	for k := 0; slices.ContainsFunc(cells, func(lines []string) bool { return k < len(lines) }); k++ {
		for i, lines := range cells {
			var text string
			if k < len(lines) {
				text = lines[k]
			}
			f.write("| ", text, blanks[:max(f.widths[i]-diag.Width(text), 0)], " ")
		}
		f.write("|\n")
	}
}
