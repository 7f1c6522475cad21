package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"sluice/control/store"
	"sluice/sqlgateway/admin"
)

// Prometheus keeps the label "job" for itself.
func jobDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sluice_job_"+name, help, append([]string{"workspace", "job_id", "job_name", "engine"}, labels...), nil)
}

var (
	jobState             = jobDesc("state", "Always 1, with the job's state as a label.", "state")
	jobRowsRead          = jobDesc("rows_read_total", "Rows that the job's run has read.")
	jobRowsWritten       = jobDesc("rows_written_total", "Rows that it has written.")
	jobRestarts          = jobDesc("restarts_total", "How often its engine has restarted it.")
	jobFailedCheckpoints = jobDesc("failed_checkpoints_total", "Its checkpoints that have failed.")
	jobCheckpointAge     = jobDesc("checkpoint_age_seconds", "The time since its last checkpoint, or since its start if it has none yet.")
	jobLag               = jobDesc("lag_records", "Records that its sources have yet to read.")
	jobWatermarkDelay    = jobDesc("watermark_delay_seconds", "How far its watermark is behind the clock.")
	jobWaiting           = jobDesc("waiting_seconds", "How long it has waited for an outside system, or 0.")
)

// collectJob reports a job's state, and its figures if this server looks after it.
func collectJob(out chan<- prometheus.Metric, job admin.JobActivity) {
	engine := "flink"
	if job.Cluster == "" {
		engine = "embedded"
	}
	labels := []string{job.Workspace, job.ID, job.Name, engine}
	out <- prometheus.MustNewConstMetric(jobState, prometheus.GaugeValue, 1, append(labels, string(job.State))...)
	if job.Observed == nil {
		return
	}

	counter := func(d *prometheus.Desc, value int64) {
		out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(value), labels...)
	}
	gauge := func(d *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	secondsSince := func(t store.Time) float64 { return float64(store.Now()-t) / 1000 }

	report := job.Observed.Report
	counter(jobRowsRead, report.RowsRead)
	counter(jobRowsWritten, report.RowsWritten)
	counter(jobRestarts, int64(report.Restarts))
	counter(jobFailedCheckpoints, report.FailedCheckpoints)
	if job.Observed.TakesCheckpoints {
		gauge(jobCheckpointAge, secondsSince(max(report.Checkpoint, job.Started)))
	}
	if report.Lag != nil {
		gauge(jobLag, float64(*report.Lag))
	}
	if report.Watermark != 0 {
		gauge(jobWatermarkDelay, secondsSince(report.Watermark))
	}

	var waited time.Duration
	if report.Waiting != nil {
		waited = time.Since(report.Waiting.Since)
	}
	gauge(jobWaiting, waited.Seconds())
}
