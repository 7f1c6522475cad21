package conformance

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"sluice/executor/local"
	"sluice/internal/data/vec"
)

// peakState runs a query over rows that are 100 ms apart, each with a new id.
func peakState(t *testing.T, query string, rows int) (bytes float64) {
	dataflow := dataflowOf(t, fmt.Sprintf(`CREATE TABLE e (id BIGINT, ts AS TO_TIMESTAMP_LTZ(id * 100, 3), WATERMARK FOR ts AS ts)
		WITH ('connector' = 'datagen', 'rows-per-second' = '1000000000',
			'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d'); %s`, rows, query))
	// Processing time follows the output, so that the machine's speed plays no part.
	var emitted atomic.Int64
	run := local.Start(t.Context(), dataflow, local.Options{
		Debug:     true,
		BatchSize: 64,
		Clock:     func() time.Time { return time.UnixMilli(emitted.Load() * 100) },
		Output: func(_ context.Context, _ string, b *vec.Batch) error {
			emitted.Add(int64(len(b.Kinds)))
			return nil
		},
	})
	if err := run.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, operator := range run.Metrics() {
		bytes += operator.Metrics[local.MetricPeakStateBytes]
	}
	return bytes
}

func TestStateStaysFlat(t *testing.T) {
	for name, query := range map[string]string{
		"hop": `SELECT id, COUNT(*) FROM HOP(TABLE e, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '15' SECOND)
			GROUP BY window_start, window_end, id`,
		"session":       "SELECT id, COUNT(*) FROM e GROUP BY SESSION(ts, INTERVAL '9' SECOND), id",
		"interval join": "SELECT a.id FROM e a JOIN e b ON a.id = b.id + 3 AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '5' MINUTE",
		"TTL":           "SET 'table.exec.state.ttl' = '5 min'; SELECT id, COUNT(*) FROM e GROUP BY id",
	} {
		short := peakState(t, query, 20_000)
		long := peakState(t, query, 200_000)
		if short == 0 || long > 2*short {
			t.Errorf("%s: the state peaks at %v bytes, and at %v over ten times the input", name, short, long)
		}
	}
}
