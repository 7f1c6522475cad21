package conformance

import (
	"errors"
	"maps"
	"math/rand/v2"
	"testing"

	"sluice/executor/local"
	"sluice/internal/sql/plan"
	"sluice/internal/state/checkpoint"
	"sluice/test/support/flinkcase"
)

// unsyncedDisk does not wait for the disk, which thousands of checkpoints would.
type unsyncedDisk struct{ checkpoint.Disk }

type unsyncedFile struct{ checkpoint.File }

func (unsyncedDisk) SyncDir(string) error { return nil }
func (unsyncedFile) Sync() error          { return nil }

func (d unsyncedDisk) Create(path string) (checkpoint.File, error) {
	f, err := d.Disk.Create(path)
	if err != nil {
		return nil, err
	}
	return unsyncedFile{f}, nil
}

// runWithRestores answers a script by runs that each stop after some rows, and restore what the one before has left.
func runWithRestores(t *testing.T, script string, next func(*local.Options) (rows int64)) (a flinkcase.Answer, restores int) {
	return flinkcase.RunBy(script, local.Options{}, func(d *plan.Dataflow, options local.Options) error {
		folder, err := checkpoint.Claim(unsyncedDisk{}, t.TempDir())
		for from := (*checkpoint.Snapshot)(nil); err == nil; restores++ {
			rows := next(&options)
			options.Checkpoints = &local.Checkpoints{Folder: folder, From: from, StopAfterRows: rows, LayersFrom: 1}
			err = local.Start(t.Context(), d, options).Wait()
			if !errors.Is(err, local.ErrStopped) {
				break
			}
			from, err = checkpoint.Load(folder.Disk, folder.Path)
		}
		return err
	}), restores
}

func TestRecordedAnswersWithARestoreAfterEachRow(t *testing.T) {
	for _, c := range flinkcase.All(t) {
		if !c.Runs() {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			got, restores := runWithRestores(t, c.Script(), func(*local.Options) int64 { return 1 })
			if difference := flinkcase.Difference(c.Mode, got, c.Expect); difference != "" {
				t.Fatalf("with %d restores %s", restores, difference)
			}
			t.Log(restores, "restores")
		})
	}
}

// everyOperator gives queries that have every kind of state between them.
func everyOperator() map[string]string {
	queries := map[string]string{
		"session rows": "SELECT id, window_start, window_end FROM SESSION(TABLE e PARTITION BY k, DESCRIPTOR(ts), INTERVAL '3' SECOND)",
		"cumulate": `SELECT window_end, k, MIN(k), COUNT(DISTINCT n)
			FROM CUMULATE(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '20' SECOND)
			GROUP BY window_start, window_end, k`,
		"window top": `SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, k ORDER BY n, id) r
			FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '20' SECOND)) WHERE r <= 2`,
		"window join": `SELECT a.id, b.id
			FROM TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND) a JOIN TUMBLE(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND) b
			ON a.k = b.k AND a.window_start = b.window_start AND a.window_end = b.window_end`,
		"last": "SELECT k, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) r FROM e) WHERE r = 1",
		"match": `SELECT * FROM e MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts, id MEASURES A.id AS a, COUNT(B.id) AS b
			PATTERN (A B+ C) DEFINE B AS B.n > A.n, C AS C.n <= A.n)`,
		"time sort": "SELECT id FROM e ORDER BY ts",
		"versions": `CREATE VIEW v AS SELECT k, n, ts
			FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) r FROM e WHERE id < 12) WHERE r = 1;
			SELECT e.id, v.k FROM e JOIN v FOR SYSTEM_TIME AS OF e.ts ON e.k = v.k WHERE e.id > 20`,
		"accumulators": `SELECT k, AVG(CAST(n AS DOUBLE)), SUM(CAST(n AS DECIMAL(9, 2))), MAX(ts),
			CARDINALITY(COLLECT(n)), CARDINALITY(ARRAY_AGG(n)) FROM e GROUP BY k`,
		"live match": `SELECT * FROM (SELECT *, PROCTIME() AS pt FROM e)
			MATCH_RECOGNIZE (PARTITION BY k ORDER BY pt MEASURES COUNT(A.id) AS n AFTER MATCH SKIP PAST LAST ROW
			PATTERN (A{3}) DEFINE A AS A.n >= 0)`,
		"batch sort": "SET 'execution.runtime-mode' = 'batch'; SELECT id FROM e ORDER BY n, id LIMIT 9",
		"batch over": "SET 'execution.runtime-mode' = 'batch'; SELECT id, SUM(n) OVER (PARTITION BY k ORDER BY id) FROM e",
		"batch join": "SET 'execution.runtime-mode' = 'batch'; SELECT a.k, COUNT(*) FROM e a JOIN e b ON a.n = b.id GROUP BY a.k",
	}
	maps.Copy(queries, statefulQueries)
	return queries
}

func TestRestoresAtOtherParallelismsKeepTheFinalTable(t *testing.T) {
	for name, query := range everyOperator() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(2) {
				script := events(t, seed, 400) + query
				random := rand.New(rand.NewPCG(seed, 1))
				got, restores := runWithRestores(t, script, func(o *local.Options) int64 {
					o.Parallelism = 1 + random.IntN(4)
					o.BatchSize = 7
					return 1 + random.Int64N(40)
				})
				difference := flinkcase.Difference("table", got, flinkcase.Run(script, local.Options{}))
				if difference != "" || len(got.Table()) == 0 || restores < 3 {
					t.Fatalf("seed %d, with %d restores: %s %v", seed, restores, difference, got.Error)
				}
			}
		})
	}
}
