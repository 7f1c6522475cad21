package service

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"sluice/cli"
	"sluice/control/store"
	"sluice/executor"
)

// awaitMetrics waits for a scrape with a line that matches each pattern.
func (s *server) awaitMetrics(patterns ...string) {
	s.t.Helper()
	eventually(s.t, func() (bool, any) {
		text := s.expect(200, "GET /metrics", nil).text
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)^" + pattern).MatchString(text) {
				return false, "no " + pattern + " in\n" + text
			}
		}
		return true, nil
	})
}

func TestStoreFailedCheckpointsAndLagAreToldOnceAndSoIsTheirEnd(t *testing.T) {
	t.Parallel()
	m := newMockFlink(t)
	s := serve(t, newStore(t), briskMock, "alerts: {lag: 100, lag_time: 1ms}")
	address, calls := receiver(t, 0)
	s.expect(201, "POST webhooks", object{"name": "n", "url": address, "secret": "key"})
	job := s.startOn(m)

	m.change(func() { m.checkpoints = append(m.checkpoints, "FAILED") })
	s.awaitEvents(job, "checkpoint_failed")
	m.change(func() { m.checkpoints = append(m.checkpoints, "FAILED", "FAILED") })
	s.awaitMetrics(`sluice_job_failed_checkpoints_total\{engine="flink".*\} 3$`)
	m.change(func() { m.checkpoints = append(m.checkpoints, "COMPLETED") })
	s.awaitEvents(job, "recovered")

	m.change(func() { m.lag = 150 })
	s.awaitEvents(job, "lagging")
	contains(t, (<-calls).body, `"lagging"`, "150 records behind") // It was told neither of the checkpoints nor of their recovery.
	contains(t, sluice(t, 0, "", "job", "info", strings.TrimPrefix(job, "jobs/"), "--server", s.url), "150 records", "3 checkpoints")
	for _, lag := range []string{"90", "110"} {
		m.change(func() { m.lag = must(strconv.Atoi(lag)) })
		s.awaitMetrics(`sluice_job_lag_records\{.*\} ` + lag + `$`)
	}
	m.change(func() { m.lag = 0 })
	contains(t, (<-calls).body, `"recovered"`, "caught up")

	equal(t, s.history(job), "requested running checkpoint_failed recovered lagging recovered")
	contains(t, s.stop(), `"job checkpoint_failed"`, "Checkpoint expired", `"job lagging"`, `"job recovered"`)
}

func TestStoreMetricsCoverBothEnginesAndAllThatTheDashboardNames(t *testing.T) {
	t.Parallel()
	s := serve(t, newStore(t), briskMock)
	s.startOn(newMockFlink(t))
	s.expect(201, "POST jobs", object{"name": "here", "checkpointInterval": "50ms", "sql": `
		CREATE TABLE ticks (n INT, t AS LOCALTIMESTAMP, WATERMARK FOR t AS t) WITH ('connector' = 'datagen', 'rows-per-second' = '50');
		CREATE TABLE nowhere (n BIGINT) WITH ('connector' = 'blackhole');
		INSERT INTO nowhere SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE ticks, DESCRIPTOR(t), INTERVAL '1' SECOND))
		GROUP BY window_start, window_end`})

	for _, engine := range []string{"embedded", "flink"} {
		of := `\{engine="` + engine + `",.*`
		s.awaitMetrics(
			`sluice_job_state`+of+`state="running".*\} 1$`,
			`sluice_job_rows_read_total`+of+`\} [1-9]`,
			`sluice_job_rows_written_total`+of+`\} [1-9]`,
			`sluice_job_restarts_total`+of+`\} 0$`,
			`sluice_job_failed_checkpoints_total`+of+`\} 0$`,
			`sluice_job_waiting_seconds`+of+`\} 0$`,
			`sluice_job_checkpoint_age_seconds`+of,
			`sluice_job_watermark_delay_seconds`+of)
	}

	for _, file := range []string{"grafana-dashboard.json", "prometheus-rules.yaml"} {
		names := regexp.MustCompile(`\b(sluice|process|go)_\w+`).FindAllString(string(must(os.ReadFile("../../configs/"+file))), -1)
		if len(names) == 0 {
			t.Fatalf("%s names no metric", file)
		}
		scrape := s.expect(200, "GET /metrics", nil).text
		for _, name := range names {
			contains(t, scrape, "# TYPE "+name+" ")
		}
	}
}

func TestAWaitShowsInTheAPIAndOnTheCommandLine(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	s := serve(t, "data: "+data, "jobs: {running: 1}")
	s.startEmbedded(endless) // The next job finds no room, so no engine overwrites its report.

	said, stderr := io.Pipe()
	go func() {
		cli.Main(t.Context(), []string{"run", "-", "--server", s.url}, strings.NewReader(endless), io.Discard, stderr)
		_ = stderr.Close()
	}()
	lines := bufio.NewReader(said)
	id := strings.Fields(must(lines.ReadString('\n')))[1]

	db := must(store.Open(t.Context(), "", data))
	defer func() { _ = db.Close() }()
	setWait := func(wait *executor.Wait) {
		must(db.ChangeJob(t.Context(), store.DefaultWorkspace, id, func(c *store.JobChange) error {
			c.Live[0].Report.Waiting = wait
			return nil
		}))
	}
	const want = "MySQL at db:3306 (refused) since 2026-01-02T03:04:05Z: no route"
	setWait(&executor.Wait{For: "MySQL at db:3306", Kind: "refused", Since: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Error: "no route"})
	equal(t, must(lines.ReadString('\n')), "waiting for "+want+"\n")
	equal(t, s.expect(200, "GET jobs/"+id, nil).get("report", "waiting", "since"), any("2026-01-02T03:04:05Z"))
	contains(t, sluice(t, 0, "", "job", "info", id, "--server", s.url), "waiting for   "+want)

	setWait(nil)
	equal(t, must(lines.ReadString('\n')), "the wait is over\n")
	s.expect(200, "POST jobs/"+id+"/cancel", nil)
	must(io.ReadAll(lines))
}
