package conformance

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/data/vec"
)

func TestLateRowsAreDroppedAndCounted(t *testing.T) {
	table := fileTable(t, "csv", "s INT, ts AS TO_TIMESTAMP_LTZ(s * 1000, 3), WATERMARK FOR ts AS ts", "1\n20\n2\n3\n25\n")
	rows, said := runAndListen(table + "SELECT COUNT(*) FROM t GROUP BY TUMBLE(ts, INTERVAL '10' SECOND)")
	warned := len(said) == 1 && strings.Contains(said[0], "WindowAggregate(COUNT) has dropped 2 late rows")
	if !slices.Equal(rows, []string{"+I 1", "+I 2"}) || !warned {
		t.Errorf("the rows are %q, with %q", rows, said)
	}
}

func start(t *testing.T, sql string, options local.Options) *local.Run {
	options.Debug = true
	options.Output = func(context.Context, string, *vec.Batch) error { return nil }
	return local.Start(t.Context(), dataflowOf(t, sql), options)
}

func TestInsertsShareOneRead(t *testing.T) {
	run := start(t, fileTable(t, "csv", "a INT, b INT", "1,2\n3,4\n")+`CREATE TABLE sink (n INT) WITH ('connector' = 'blackhole');
		INSERT INTO sink SELECT a FROM t WHERE a > 1; INSERT INTO sink SELECT b FROM t`, local.Options{})
	if err := run.Wait(); err != nil || run.Rows().Read != 2 || run.Rows().Written != 3 {
		t.Errorf("%+v, %v; want 2 rows read and 3 written", run.Rows(), err)
	}
}

func TestRunOverItsBudgetFailsAlone(t *testing.T) {
	const ids = `CREATE TABLE e (id BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000',
		'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '300000');`
	options := local.Options{Parallelism: 2, Memory: 1 << 20, Pool: local.NewPool(64 << 20)}
	modest := start(t, ids+"SELECT COUNT(*) FROM e GROUP BY MOD(id, 10)", options)
	err := start(t, ids+"SELECT COUNT(*) FROM e GROUP BY id", options).Wait()
	says := func(part string) bool { return strings.Contains(err.Error(), part) }
	if !errors.Is(err, local.ErrMemory) || !says("Aggregate(COUNT by id)") || !says("table.exec.state.ttl") {
		t.Errorf("the error %q must name the operator and the cure", err)
	}
	if err := modest.Wait(); err != nil || options.Pool.Used() != 0 {
		t.Errorf("the other run ends with %v, and %d bytes are still held", err, options.Pool.Used())
	}
}
