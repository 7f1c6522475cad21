package cli

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"sluice/executor/debug"
	"sluice/internal/sql/diag"
)

const redrawInterval = 200 * time.Millisecond

// resultView shows each output as the table that its changes leave. On a terminal the last rows are
// drawn as they come; the whole tables are printed at the end.
type resultView struct {
	in      *invocation
	results debug.Tables
	// silences holds what was last said of each output without rows.
	silences map[string]string
	// width and height are the terminal's, or zero; drawn counts the lines that the next drawing replaces.
	width, height, drawn int
	drawnAt              time.Time
}

func newResultView(in *invocation) *resultView {
	v := &resultView{in: in, drawnAt: time.Now(), silences: map[string]string{}}
	if file, ok := in.OutOrStdout().(*os.File); ok {
		v.width, v.height, _ = term.GetSize(int(file.Fd())) // It fails, and leaves zeros, if that is no terminal.
	}
	return v
}

func (v *resultView) apply(e *debug.Event) {
	v.results.Apply(e)
	switch e.Type {
	case "input":
		v.in.PrintErrf("%s\n", diag.Printable(e.Message))
	case "silence":
		if note := diag.Printable(cmp.Or(e.Output, "the session") + " has no rows: " + e.Message); note != v.silences[e.Output] {
			v.erase()
			v.in.PrintErrln(note)
			v.silences[e.Output] = note
		}
	case "warning":
		v.erase()
		v.in.PrintErrf("warning: %s\n", diag.Printable(e.Message))
	case "done", "error":
		v.erase()
		for _, r := range v.results {
			v.in.printf("%s", resultText(r, math.MaxInt))
		}
		v.in.printFailure(e.Message, e.Diagnostics)
		if e.Type == "done" && e.Reason != debug.Finished {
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
		b.WriteString(resultText(r, max(v.height/len(v.results)-frameLines, 1)))
	}
	v.erase()
	v.in.printf("\x1b[?7l%s\x1b[?7h", b.String()) // Long lines are cut, not wrapped, so that they can be counted.
	v.drawn = strings.Count(b.String(), "\n")
	v.drawnAt = time.Now()
}

func resultText(t *debug.Table, most int) string {
	return fmt.Sprintf("%s: %s\n%s", diag.Printable(t.Name), plural(int64(t.Count()), "row"), table(t.Columns, t.Last(most)))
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
