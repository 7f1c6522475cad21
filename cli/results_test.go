package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"sluice/executor/debug"
)

// showResult gives events of rows to a view of one output with one column, and then ends it.
func showResult(out, notes io.Writer, events ...[]debug.Row) {
	in := &invocation{Command: &cobra.Command{}, out: &lockedWriter{to: out}}
	in.SetOut(out)
	in.SetErr(notes)
	v := newResultView(in)
	v.apply(&debug.Event{Type: "schema", Output: "query", Columns: []debug.Column{{Name: "v"}}})
	for _, rows := range events {
		v.apply(&debug.Event{Type: "rows", Output: "query", Rows: rows})
	}
	v.apply(&debug.Event{Type: "done", Reason: debug.Finished})
}

func changeOf(kind, value string) debug.Row { return debug.Row{Kind: kind, Fields: []*string{&value}} }

// numberedRows inserts the numbers below n, a thousand in each event.
func numberedRows(n int) (events [][]debug.Row) {
	for i := range n {
		if i%1000 == 0 {
			events = append(events, nil)
		}
		events[i/1000] = append(events[i/1000], changeOf("+I", strconv.Itoa(i)))
	}
	return events
}

func TestALongValueIsShownWholeAndPadsNoOtherRow(t *testing.T) {
	long := strings.Repeat("x", 200000)
	var out strings.Builder
	showResult(&out, io.Discard, []debug.Row{changeOf("+I", "ab\nc"), changeOf("+I", long)})
	want := "query: 2 rows\n+----+\n| v  |\n+----+\n| ab |\n| c  |\n| " + long + " |\n+----+\n"
	if out.String() != want {
		t.Errorf("the table has %d bytes, and begins %.80q", out.Len(), out.String())
	}
}

func TestATableThatIsTooLargeToHoldGoesOnAsChanges(t *testing.T) {
	var long [][]debug.Row
	for i := range 4 {
		long = append(long, []debug.Row{changeOf("+I", fmt.Sprint(i, strings.Repeat("x", maxHeldBytes/4)))})
	}
	for rows, events := range map[int][][]debug.Row{maxHeldRows + 1: numberedRows(maxHeldRows + 1), len(long): long} {
		var out, notes strings.Builder
		showResult(&out, &notes, append(events, []debug.Row{changeOf("-D", "7"), changeOf("+I", "8")})...)
		held, later, _ := strings.Cut(out.String(), "query: 2 later changes\n")
		if !strings.HasPrefix(held, fmt.Sprintf("query: %d rows\n", rows)) || strings.Count(held, "\n| ") != rows+1 {
			t.Errorf("the table of %d rows has %d lines, and begins %.80q", rows, strings.Count(held, "\n"), held)
		}
		if want := "+----+---+\n| op | v |\n+----+---+\n| -D | 7 |\n| +I | 8 |\n+----+---+\n"; later != want {
			t.Errorf("after %d rows come\n%.200s", rows, later)
		}
		if !strings.Contains(notes.String(), "query is too large to hold") {
			t.Errorf("after %d rows, the note is %q", rows, notes.String())
		}
	}
}

func TestASmallTableIsHeldThroughAnyAmountOfChanges(t *testing.T) {
	long := strings.Repeat("x", maxHeldBytes/4)
	var events [][]debug.Row
	for range 5 {
		events = append(events, []debug.Row{changeOf("+I", long)}, []debug.Row{changeOf("-D", long)})
	}
	var out strings.Builder
	showResult(&out, &out, events...)
	if want := "query: 0 rows\n+---+\n| v |\n+---+\n"; out.String() != want {
		t.Errorf("the result begins %.80q", out.String())
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{100000, 1000000} {
		b.Run(fmt.Sprint("table/", n), func(b *testing.B) {
			events := append(numberedRows(n-1), []debug.Row{changeOf("+I", strings.Repeat("x", 200000))})
			b.ReportAllocs()
			for b.Loop() {
				showResult(io.Discard, io.Discard, events...)
			}
		})
	}
}
