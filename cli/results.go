package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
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
	// unweighed counts the bytes of changes since each table was weighed.
	unweighed map[string]int
	// overflowed holds the columns for the changes of each output that has left results.
	overflowed map[string][]debug.Column
	// silences holds what was last said of each output without rows.
	silences map[string]string
	// width and height are the terminal's, or zero; drawn counts the lines that the next drawing replaces.
	width, height, drawn int
	drawnAt              time.Time
}

func newResultView(in *invocation) *resultView {
	v := &resultView{
		in:         in,
		unweighed:  map[string]int{},
		overflowed: map[string][]debug.Column{},
		silences:   map[string]string{},
		drawnAt:    time.Now(),
	}
	if file, ok := in.OutOrStdout().(*os.File); ok {
		v.width, v.height, _ = term.GetSize(int(file.Fd())) // It fails, and leaves zeros, if that is no terminal.
	}
	return v
}

func (v *resultView) apply(e *debug.Event) {
	switch e.Type {
	case "schema":
		v.results.Apply(e)
	case "rows":
		v.takeRows(e)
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
			writeResult(v.in.out, r, r.Count())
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
		writeResult(&b, r, max(v.height/len(v.results)-frameLines, 1))
	}
	v.erase()
	v.in.printf("\x1b[?7l%s\x1b[?7h", b.String()) // Long lines are cut, not wrapped, so that they can be counted.
	v.drawn = strings.Count(b.String(), "\n")
	v.drawnAt = time.Now()
}

// writeResult prints at most so many of a table's last rows.
func writeResult(to io.Writer, t *debug.Table, most int) {
	_, _ = fmt.Fprintf(to, "%s: %s\n", diag.Printable(t.Name), plural(int64(t.Count()), "row"))
	writeTable(to, t.Columns, t.Last(most))
}
