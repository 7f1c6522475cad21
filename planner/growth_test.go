package planner_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	sqlplan "sluice/internal/sql/plan"
	"sluice/internal/sql/syntax"
	"sluice/planner"
)

const narrowTable = "CREATE TABLE t (v INT) WITH ('connector' = 'datagen');\n"

// repeated joins n texts, with the numbers from 0 in the place of the format's verb.
func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func wideTable(n int) string {
	return "CREATE TABLE t (" + repeated(n, "c%d INT", ", ") + ") WITH ('connector' = 'datagen');\n"
}

// doublingViews makes v0 to vn, each of which reads the one before it twice.
func doublingViews(n int) string {
	script := narrowTable + "CREATE VIEW v0 AS SELECT * FROM t;\n"
	for i := range n {
		script += fmt.Sprintf("CREATE VIEW v%d AS SELECT * FROM v%[2]d UNION ALL SELECT * FROM v%[2]d;\n", i+1, i)
	}
	return script
}

var growingScripts = []struct {
	name   string
	size   int
	script func(n int) string
}{
	{"sums", 990, func(n int) string { return narrowTable + "SELECT " + repeated(n, "SUM(v + %d)", ", ") + " FROM t" }},
	{"sums-of-columns", 990, func(n int) string { return wideTable(n) + "SELECT " + repeated(n, "SUM(c%d)", ", ") + " FROM t" }},
	{"keys", 990, func(n int) string {
		return wideTable(n) + "SELECT " + repeated(n, "c%d", ", ") + " FROM t GROUP BY " + repeated(n, "c%d", ", ")
	}},
	{"order", 990, func(n int) string {
		return wideTable(n) + "SELECT * FROM t ORDER BY " + repeated(n, "t.c%d", ", ") + " LIMIT 1"
	}},
	{"overs", 990, func(n int) string {
		return narrowTable + "SELECT " + repeated(n, "SUM(v + %d) OVER w", ", ") +
			" FROM (SELECT v, PROCTIME() AS p FROM t) WINDOW w AS (ORDER BY p)"
	}},
	{"wide-view", 990, func(n int) string { return wideTable(n) + "CREATE VIEW w AS SELECT * FROM t; SELECT * FROM w" }},
	{"wide-insert", 990, func(n int) string {
		return wideTable(n) + "CREATE TABLE s WITH ('connector' = 'blackhole') LIKE t (EXCLUDING OPTIONS);" +
			"INSERT INTO s (" + repeated(n, "c%d", ", ") + ") SELECT * FROM t"
	}},
	{"doubling-views", 24, func(n int) string { return doublingViews(n) + fmt.Sprint("SELECT * FROM v", n) }},
	{"mistakes", 500, func(n int) string { return repeated(n, "SELECT * FROM missing%d", ";\n") }},
	{"wrong-columns", 990, func(n int) string { return wideTable(n) + "SELECT " + repeated(n, "d%d", ", ") + " FROM t" }},
}

func BenchmarkGrowth(b *testing.B) {
	for _, c := range growingScripts {
		for _, n := range []int{c.size, 10 * c.size} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				request := planner.Request{SQL: c.script(n)}
				b.ReportAllocs()
				for b.Loop() {
					if _, err := planner.Plan(request); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestEqualAggregatesAreComputedOnce(t *testing.T) {
	sums := repeated(100, "SUM(c%d)", ", ")
	result := plan(t, planner.Request{SQL: wideTable(100) + "SELECT " + sums + ", " + sums + ", SUM(DISTINCT t.c99) FROM t"})
	var arguments []int
	for _, n := range result.Dataflows[0].Nodes {
		if op, ok := n.Op.(*sqlplan.Aggregate); ok {
			for _, call := range op.Calls {
				arguments = append(arguments, call.Args...)
			}
		}
	}
	if want := append(sqlplan.Range(0, 100), 99); !slices.Equal(arguments, want) {
		t.Errorf("the calls read the columns %v, want %v", arguments, want)
	}
}

func TestNamesMeanTheSameInAWideSelectList(t *testing.T) {
	from := " FROM t JOIN t AS u USING (c0)"
	wide := wideTable(100) + "SELECT " + repeated(100, "u.c%d", ", ")
	if got := found(t, wide+", c0"+from, diag.Error); got != nil {
		t.Errorf("a column of USING gives %v", got)
	}
	if got, want := found(t, wide+", c1"+from, diag.Error), []string{string(diag.AmbiguousColumn) + " c1"}; !slices.Equal(got, want) {
		t.Errorf("a column of both tables gives %v, want %v", got, want)
	}
}

func TestWhatAScriptRepeatsIsLimited(t *testing.T) {
	const query = "SELECT * FROM v10;\n"
	for name, c := range map[string]struct {
		sql     string
		refused bool
	}{
		"a thousand uses of a table":  {doublingViews(10) + query, false},
		"the same in many statements": {doublingViews(10) + strings.Repeat(query, 20), true},
		"more uses than an int holds": {doublingViews(70) + "SELECT * FROM v70", true},
		"the same of a wide table":    {strings.Replace(doublingViews(10), narrowTable, wideTable(500), 1) + query, true},
	} {
		for _, engine := range []planner.Engine{planner.Embedded, planner.Flink} {
			result := plan(t, planner.Request{SQL: c.sql, Engine: engine})
			refused := slices.ContainsFunc(result.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == diag.LimitExceeded })
			if refused != c.refused || result.Valid() == c.refused {
				t.Errorf("%s gives %v", name, result.Diagnostics)
			}
		}
	}
}

func TestErrorsEndAtTheLimit(t *testing.T) {
	for name, sql := range map[string]string{
		"statements": repeated(5000, "SELECT * FROM missing%d", ";\n"),
		"columns":    narrowTable + "SELECT " + repeated(5000, "missing%d", ", ") + " FROM t",
		"both kinds": repeated(5000, "SELECT * FROM missing%d; SELECT (", ";\n"),
	} {
		list := plan(t, planner.Request{SQL: sql}).Diagnostics
		if len(list) != syntax.MaxErrors+1 || list[syntax.MaxErrors].Code != diag.LimitExceeded {
			t.Errorf("wrong %s give %d diagnostics, and the last is %v", name, len(list), list[len(list)-1])
		}
	}
}

// leavingCatalog ends a context when it is asked for the table "leave", and fails the test if it is asked for "later".
type leavingCatalog struct {
	catalog.Snapshot
	t     *testing.T
	leave context.CancelFunc
}

func (c leavingCatalog) Get(id catalog.ID) (*catalog.Object, error) {
	switch id.Name {
	case "leave":
		c.leave()
	case "later":
		c.t.Error("planning went on after its context had ended")
	}
	return nil, nil
}

func TestPlanningEndsWithItsContext(t *testing.T) {
	for _, sql := range []string{"SELECT * FROM leave; DROP TABLE later", "SELECT (SELECT 1 FROM later) FROM leave"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := planner.PlanContext(ctx, planner.Request{SQL: sql, Catalog: leavingCatalog{t: t, leave: cancel}})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives the error %v", sql, err)
		}
	}
}
