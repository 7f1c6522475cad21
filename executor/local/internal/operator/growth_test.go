package operator_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// growthCase sends n rows with one key through a query.
type growthCase struct {
	name  string
	steps func(n int) []step
	// changes is how many must come out.
	changes func(n int) int
}

// numbered gives n lines, with the numbers from 1 in the place of the format's verb.
func numbered(n int, format string) (lines []string) {
	for i := range n {
		lines = append(lines, fmt.Sprintf(format, i+1))
	}
	return lines
}

func start(sql string) step { return step{command: "start", input: []string{sql}} }

func push(table string, lines ...string) step {
	return step{command: "push", argument: table, input: lines}
}

func leastIsRetracted(n int) []step {
	return []step{
		{command: "changelog", argument: "t (v INT)"},
		start("SELECT MIN(v) FROM t"),
		push("t", numbered(n, "+I %d")...),
		push("t", numbered(n, "-D %d")...),
	}
}

func newestIsRetracted(n int) []step {
	retractions := numbered(n, "-D %d")
	slices.Reverse(retractions)
	return []step{
		{command: "changelog", argument: "t (v INT)"},
		start("SELECT FIRST_VALUE(v) FROM t"),
		push("t", numbered(n, "+I %d")...),
		push("t", retractions...),
	}
}

func subqueryOfOneKey(settings string) func(int) []step {
	return func(n int) []step {
		return []step{
			{command: "source", argument: "l (k INT, v INT)"},
			{command: "source", argument: "r (k INT)"},
			start(settings + "SELECT v FROM l WHERE k IN (SELECT k FROM r)"),
			push("l", numbered(n/2, "+I 1 %d")...),
			push("r", slices.Repeat([]string{"+I 1"}, n)...),
			push("l", numbered(n/2, "+I 1 -%d")...),
			{command: "end"},
		}
	}
}

func longMatch(clauses string) func(int) []step {
	return func(n int) []step {
		return []step{
			{command: "source", argument: "t (v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)"},
			start("SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES FIRST(A.v) AS a, B.v AS b " + clauses + ")"),
			push("t", numbered(n, "+I %[1]d %[1]d")...),
			push("t", fmt.Sprint("+I 0 ", n+1)),
			{command: "end"},
		}
	}
}

func oneChange(int) int { return 1 }

func changeForEachRow(n int) int { return n }

var growthCases = []growthCase{
	{"min", leastIsRetracted, func(n int) int { return 2 * n }},
	{"first-value", newestIsRetracted, func(int) int { return 2 }},
	{"in", subqueryOfOneKey(""), changeForEachRow},
	{"in-batch", subqueryOfOneKey("SET 'execution.runtime-mode' = 'batch';"), changeForEachRow},
	{"match", longMatch("AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B) DEFINE A AS v > 0, B AS v = 0"), oneChange},
	{"match-each-row", longMatch("AFTER MATCH SKIP TO NEXT ROW PATTERN (A+ B) DEFINE A AS v > 0, B AS v = 0"), changeForEachRow},
	{"match-rising", longMatch(`AFTER MATCH SKIP PAST LAST ROW PATTERN (A+ B) WITHIN INTERVAL '1' DAY
		DEFINE A AS LAST(A.v, 1) IS NULL OR A.v > LAST(A.v, 1), B AS B.v < LAST(A.v)`), oneChange},
}

func BenchmarkGrowth(b *testing.B) {
	for _, c := range growthCases {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				steps := c.steps(n)
				b.ReportAllocs()
				for b.Loop() {
					j := newJob(b, 1024)
					changes := 0
					for _, s := range steps {
						changes += len(j.do(s))
					}
					if changes != c.changes(n) {
						b.Fatalf("%d changes came out, want %d", changes, c.changes(n))
					}
				}
			})
		}
	}
}

func TestAggregatesFollowRowsThatComeAndGoInAnyOrder(t *testing.T) {
	j := newJob(t, 1024)
	j.do(step{command: "changelog", argument: "t (v INT)"})
	j.do(start("SELECT MIN(v), MAX(v), FIRST_VALUE(v), LAST_VALUE(v), COUNT(*) FROM t"))
	random := rand.New(rand.NewPCG(1, 2))
	var held []int
	for i := range 5000 {
		var change string
		if growing := i/500%2 == 0; len(held) < 2 || growing == (random.IntN(4) > 0) {
			held = append(held, random.IntN(300))
			change = fmt.Sprint("+I ", held[len(held)-1])
		} else {
			at := slices.Index(held, held[random.IntN(len(held))])
			change = fmt.Sprint("-D ", held[at])
			held = slices.Delete(held, at, at+1)
		}
		output := j.do(push("t", change))
		want := fmt.Sprint(" ", slices.Min(held), slices.Max(held), held[0], held[len(held)-1], len(held))
		if got := output[len(output)-1]; !strings.HasSuffix(got, want) {
			t.Fatalf("change %d gives %q, want%s", i, got, want)
		}
		if i%700 == 0 {
			j.restart()
		}
	}
}
