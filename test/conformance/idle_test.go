package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sluice/executor/local"
	"sluice/internal/data/vec"
)

// besideQuiet declares two tables that never end: busy gains a second with each row, and quiet has one early row.
func besideQuiet(t *testing.T) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "rows.csv"), []byte("1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const columns = "(id BIGINT, ts AS TO_TIMESTAMP_LTZ(id * 1000, 3), WATERMARK FOR ts AS ts)"
	return fmt.Sprintf(`
		CREATE TABLE busy %s WITH (
			'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '1000000000');
		CREATE TABLE quiet %[1]s WITH (
			'connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'source.monitor-interval' = '1 h');`, columns, dir)
}

// firstCount starts a query that is cancelled with the test, and gives its first value when there is one.
func firstCount(t *testing.T, sql string) (*local.Run, <-chan int64) {
	first := make(chan int64, 1)
	output := func(_ context.Context, _ string, b *vec.Batch) error {
		first <- b.Cols[0].Int64s()[0]
		return errors.New("one row is enough")
	}
	run := local.Start(t.Context(), dataflowOf(t, sql), local.Options{Debug: true, Output: output})
	t.Cleanup(func() { <-run.Done() })
	return run, first
}

func TestIdleSourceLetsWindowsFire(t *testing.T) {
	const tumble = "(SELECT * FROM TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '5' SECOND))"
	for name, c := range map[string]struct {
		query string
		want  int64
	}{
		"union": {"SELECT COUNT(*) FROM (SELECT * FROM busy UNION ALL SELECT * FROM quiet) GROUP BY TUMBLE(ts, INTERVAL '5' SECOND)", 5},
		"window join": {fmt.Sprintf("SELECT b.id FROM "+tumble+" b JOIN "+tumble+
			" q ON b.id = q.id AND b.window_start = q.window_start AND b.window_end = q.window_end", "busy", "quiet"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			script := besideQuiet(t) + c.query
			held, early := firstCount(t, script)
			freed, first := firstCount(t, "SET 'table.exec.source.idle-timeout' = '1 s';"+script)
			select {
			case <-freed.Done():
			case <-time.After(time.Minute):
				t.Fatalf("no window has fired: %+v", freed.Silences())
			}
			if len(first) == 0 {
				t.Fatal(freed.Wait())
			}
			if got := <-first; got != c.want {
				t.Errorf("the first window gives %d, want %d", got, c.want)
			}
			if why := held.Silences(); len(early) > 0 || len(why) != 1 || !strings.Contains(why[0].Reason, `held back by table "quiet"`) {
				t.Errorf("without the timeout the window must wait for the quiet table: %+v", why)
			}
		})
	}
}
