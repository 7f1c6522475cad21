package conformance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/executor/local"
	"sluice/test/support/flinkcase"
)

// events writes seeded rows into three files, each in order but for a second, and declares them as e.
func events(t *testing.T, seed uint64, count int) string {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	dir := t.TempDir()
	var files [3]strings.Builder
	for id := range count {
		at := time.UnixMilli(int64(1_700_000_000_000 + id*250 + random.IntN(1000))).UTC()
		fmt.Fprintf(&files[random.IntN(3)], "%d,k%d,%d,%s\n", id, random.IntN(12), random.IntN(40), at.Format("2006-01-02 15:04:05.000"))
	}
	for i := range files {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte(files[i].String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The watermark lags by the whole input, since the order in which files are read is not defined.
	return fmt.Sprintf(`CREATE TABLE e (id INT, k STRING, n INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' HOUR)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');`, dir)
}

const filteredCounts = "COUNT(DISTINCT n) FILTER (WHERE MOD(id, 2) = 0), COUNT(DISTINCT n), COUNT(DISTINCT n) FILTER (WHERE MOD(id, 3) = 0)"

var statefulQueries = map[string]string{
	"group": "SELECT k, COUNT(*), SUM(n), COUNT(DISTINCT n), MAX(n) FROM e GROUP BY k",
	"distinct": "SELECT window_start, k, " + filteredCounts + `
		FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)
		GROUP BY window_start, window_end, k`,
	"regroup":      "SELECT c, COUNT(*), MIN(n) FROM (SELECT n, COUNT(*) c FROM e GROUP BY n) GROUP BY c",
	"top count":    "SELECT k, MAX(c), MIN(low) FROM (SELECT k, MOD(n, 3), COUNT(*) c, MIN(n) low FROM e GROUP BY k, MOD(n, 3)) GROUP BY k",
	"climbing top": "SELECT k, c FROM (SELECT k, COUNT(*) c FROM e GROUP BY k) ORDER BY c DESC, k LIMIT 4",
	"top of tops": `SELECT k, m FROM (SELECT k, MAX(c) m FROM (SELECT k, MOD(n, 3), COUNT(*) c FROM e GROUP BY k, MOD(n, 3)) GROUP BY k)
		ORDER BY m DESC, k LIMIT 4`,
	"hop": `SELECT window_start, k, SUM(n)
		FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)
		GROUP BY window_start, window_end, k`,
	"session": `SELECT window_start, window_end, k, COUNT(*)
		FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' SECOND)
		GROUP BY window_start, window_end, k`,
	"top": `SELECT k, id, place FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC, id) place FROM e)
		WHERE place <= 3`,
	"top of group": "SELECT k, s FROM (SELECT k, SUM(n) s FROM e GROUP BY k) ORDER BY s DESC, k LIMIT 4",
	"over": `SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY ts RANGE BETWEEN INTERVAL '9' SECOND PRECEDING AND CURRENT ROW)
		FROM e`,
	"outer join": "SELECT a.id, b.c FROM e a FULL JOIN (SELECT n, COUNT(*) c FROM e GROUP BY n) b ON a.id = b.n",
	"anti join":  "SELECT id FROM e WHERE NOT EXISTS (SELECT 1 FROM e b WHERE b.n = e.id)",
	"interval": `SELECT a.id, b.id FROM e a LEFT JOIN e b
		ON a.k = b.k AND b.ts BETWEEN a.ts + INTERVAL '1' SECOND AND a.ts + INTERVAL '3' SECOND`,
	"except": "SELECT n FROM e EXCEPT ALL SELECT id FROM e",
}

func TestParallelismKeepsTheFinalTable(t *testing.T) {
	for name, query := range statefulQueries {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3) {
				script := events(t, seed, 400) + query
				want := flinkcase.Run(script, local.Options{})
				for _, parallelism := range []int{1, 2, 4} {
					got := flinkcase.Run(script, local.Options{Parallelism: parallelism, BatchSize: 7})
					if difference := flinkcase.Difference("table", got, want); difference != "" || len(got.Table()) == 0 {
						t.Fatalf("seed %d at parallelism %d: %s %v", seed, parallelism, difference, got.Error)
					}
				}
			}
		})
	}
}

func TestMiniBatchesKeepTheFinalTable(t *testing.T) {
	const miniBatch = `SET 'table.exec.mini-batch.enabled' = 'true';
		SET 'table.exec.mini-batch.allow-latency' = '1 s';
		SET 'table.exec.mini-batch.size' = '100';`
	for _, name := range []string{"group", "regroup", "top count", "top of group", "outer join", "except"} {
		script := events(t, 1, 400) + statefulQueries[name]
		want := flinkcase.Run(script, local.Options{})
		for _, size := range []int{2, 7, 100} {
			got := flinkcase.Run(miniBatch+script, local.Options{BatchSize: size})
			if difference := flinkcase.Difference("table", got, want); difference != "" || size == 100 && len(got.Rows) >= len(want.Rows) {
				t.Fatalf("%s at batch size %d has %d changes, and %d without: %s", name, size, len(got.Rows), len(want.Rows), difference)
			}
		}
	}
}

func TestDistinctCountsOfOneColumnKeepToTheirFilters(t *testing.T) {
	var filtered, apart []string
	for k := range 70 { // They are more than share one set of values.
		filtered = append(filtered, fmt.Sprintf("COUNT(DISTINCT n) FILTER (WHERE MOD(id, %d) = 1)", k+2))
		apart = append(apart, fmt.Sprintf("COUNT(DISTINCT CASE WHEN MOD(id, %d) = 1 THEN n END)", k+2))
	}
	table := events(t, 1, 400)
	for _, groups := range []string{"k", "k, HOP(ts, INTERVAL '5' SECOND, INTERVAL '15' SECOND)", "k, SESSION(ts, INTERVAL '3' SECOND)"} {
		run := func(counts []string) flinkcase.Answer {
			return flinkcase.Run(table+"SELECT "+strings.Join(counts, ", ")+" FROM e GROUP BY "+groups, local.Options{})
		}
		got := run(filtered)
		if difference := flinkcase.Difference("table", got, run(apart)); difference != "" || len(got.Rows) == 0 {
			t.Error(groups, difference, got.Error)
		}
	}
}

// Flink's planner fails on this query, so batch mode gives the answer.
func TestASemiJoinOfWindowsHasOnlyItsLeftWindow(t *testing.T) {
	const windows = "(SELECT * FROM TABLE(TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '10' SECOND)))"
	script := events(t, 1, 100) + fmt.Sprintf(`SELECT x, window_start, COUNT(*) FROM (
			SELECT l.id, l.window_start, l.window_end FROM %s l
			WHERE EXISTS (SELECT 1 FROM %[1]s r WHERE l.window_start = r.window_start AND l.window_end = r.window_end)
		) CROSS JOIN UNNEST(ARRAY[id]) AS u (x) GROUP BY x, window_start, window_end`, windows)
	got := flinkcase.Run(script, local.Options{})
	want := flinkcase.Run("SET 'execution.runtime-mode' = 'batch';"+script, local.Options{})
	if difference := flinkcase.Difference("table", got, want); difference != "" || len(got.Rows) == 0 {
		t.Fatal(difference, got.Error)
	}
}

func TestALargeJoinKeepsRepeatedRows(t *testing.T) {
	script := events(t, 1, 20_000) + `SELECT COUNT(*), SUM(a.m)
		FROM (SELECT MOD(id, 9000) AS m FROM e) a LEFT JOIN (SELECT id FROM e WHERE n < 20) b ON a.m = b.id`
	got := flinkcase.Run(script, local.Options{})
	want := flinkcase.Run("SET 'execution.runtime-mode' = 'batch';"+script, local.Options{})
	if difference := flinkcase.Difference("table", got, want); difference != "" || got.Table()[0][1] != "20000" {
		t.Fatal(difference, got.Table())
	}
}

func TestAnExtremeOfExtremesForgetsAReplacedNaN(t *testing.T) {
	for _, c := range []struct{ function, content, want string }{
		{"MAX", "b,0\na,NaN\na,1\n", "1.0"},
		{"MIN", "b,5\na,1\na,NaN\n", "5.0"},
	} {
		query := fmt.Sprintf("SELECT %s(x) FROM (SELECT k, %[1]s(x) AS x FROM t GROUP BY k)", c.function)
		got := flinkcase.Run(fileTable(t, "csv", "k STRING, x DOUBLE", c.content)+query, local.Options{}).Table()
		if len(got) != 1 || got[0][1] != c.want {
			t.Errorf("%s gives %v, want %s", query, got, c.want)
		}
	}
}
