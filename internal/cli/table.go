package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"sluice/internal/debug"
	"sluice/internal/diag"
)

const redrawInterval = 200 * time.Millisecond

// resultView shows each output as the table that its changes leave. On a terminal the last rows are
// drawn as they come; the whole tables are printed at the end.
type resultView struct {
	in      *invocation
	results []*result
	// width and height are the terminal's, or zero; drawn counts the lines that the next drawing replaces.
	width, height, drawn int
	drawnAt              time.Time
}

type result struct {
	name    string
	columns []debug.Column
	// rows has nil where a row was retracted, and places says where each row's copies are.
	rows   [][]*string
	places map[string][]int
	count  int
}

func newResultView(in *invocation) *resultView {
	v := &resultView{in: in, drawnAt: time.Now()}
	if file, ok := in.OutOrStdout().(*os.File); ok {
		v.width, v.height, _ = term.GetSize(int(file.Fd())) // It fails, and leaves zeros, if that is no terminal.
	}
	return v
}

func (v *resultView) apply(e *debug.Event) {
	switch e.Type {
	case "schema":
		v.results = append(v.results, &result{name: e.Output, columns: e.Columns, places: map[string][]int{}})
	case "rows":
		r := v.results[slices.IndexFunc(v.results, func(r *result) bool { return r.name == e.Output })]
		for _, row := range e.Rows {
			r.apply(row)
		}
	case "warning":
		v.erase()
		v.in.PrintErrf("warning: %s\n", diag.Printable(e.Message))
	case "done", "error":
		v.erase()
		for _, r := range v.results {
			v.in.printf("%s", r.text(math.MaxInt))
		}
		if v.in.printFailure(e.Message, e.Diagnostics); e.Type == "done" && e.Reason != debug.Finished {
			v.in.PrintErrf("ended early: %s\n", strings.ReplaceAll(string(e.Reason), "_", " "))
		}
		return
	}
	if v.height > 0 && len(v.results) > 0 && time.Since(v.drawnAt) >= redrawInterval {
		v.draw()
	}
}

func (v *resultView) erase() {
	if v.drawn > 0 {
		v.in.printf("\x1b[%dA\x1b[J", v.drawn)
	}
	v.drawn = 0
}

func (v *resultView) draw() {
	const frameLines = 6
	var b strings.Builder
	for _, r := range v.results {
		b.WriteString(r.text(max(v.height/len(v.results)-frameLines, 1)))
	}
	v.erase()
	v.in.printf("\x1b[?7l%s\x1b[?7h", b.String()) // Long lines are cut, not wrapped, so that they can be counted.
	v.drawn, v.drawnAt = strings.Count(b.String(), "\n"), time.Now()
}

func (r *result) apply(row debug.Row) {
	encoded, _ := json.Marshal(row.Fields) // They are strings.
	key := string(encoded)
	places := r.places[key]
	switch {
	case row.Kind[0] == '+':
		r.places[key], r.rows, r.count = append(places, len(r.rows)), append(r.rows, row.Fields), r.count+1
	case len(places) > 0:
		r.rows[places[0]], r.count = nil, r.count-1
		if r.places[key] = places[1:]; len(places) == 1 {
			delete(r.places, key)
		}
	}
	if len(r.rows) > 2*r.count+1024 {
		live := slices.DeleteFunc(r.rows, func(fields []*string) bool { return fields == nil })
		r.rows, r.places, r.count = nil, map[string][]int{}, 0
		for _, fields := range live {
			r.apply(debug.Row{Kind: "+I", Fields: fields})
		}
	}
}

func (r *result) text(most int) string {
	var last [][]*string
	for i := len(r.rows) - 1; i >= 0 && len(last) < most; i-- {
		if r.rows[i] != nil {
			last = append(last, r.rows[i])
		}
	}
	slices.Reverse(last)
	return fmt.Sprintf("%s: %s\n%s", diag.Printable(r.name), plural(int64(r.count), "row"), table(r.columns, last))
}

// table draws rows in a frame. A value with line breaks takes several lines.
func table(columns []debug.Column, rows [][]*string) string {
	header := make([]*string, len(columns))
	for i := range columns {
		header[i] = &columns[i].Name
	}
	widths := make([]int, len(columns))
	lines := make([][][]string, 0, len(rows)+1)
	for _, row := range append([][]*string{header}, rows...) {
		cells := make([][]string, len(row))
		for i, field := range row {
			cells[i] = strings.Split(strings.TrimSuffix(diag.Printable(*cmp.Or(field, new("<NULL>"))), "\n"), "\n")
			for _, line := range cells[i] {
				widths[i] = max(widths[i], diag.Width(line))
			}
		}
		lines = append(lines, cells)
	}
	rule := "+"
	for _, width := range widths {
		rule += strings.Repeat("-", width+2) + "+"
	}
	var b strings.Builder
	for n, cells := range lines {
		if n < 2 {
			b.WriteString(rule + "\n")
		}
		for k := 0; slices.ContainsFunc(cells, func(cell []string) bool { return k < len(cell) }); k++ {
			for i, cell := range cells {
				text := strings.Join(cell[min(k, len(cell)):min(k+1, len(cell))], "")
				b.WriteString("| " + text + strings.Repeat(" ", widths[i]-diag.Width(text)+1))
			}
			b.WriteString("|\n")
		}
	}
	return b.String() + rule + "\n"
}
