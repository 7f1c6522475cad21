package server

import (
	"cmp"

	"github.com/prometheus/client_golang/prometheus"

	"sluice/control/store"
	"sluice/internal/connector"
)

func syncDesc(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("sluice_sync_"+name, help, append([]string{"job_id"}, labels...), nil)
}

var (
	syncRowsRead     = syncDesc("rows_read", "Rows that a sync job's latest run has read.")
	syncRowsWritten  = syncDesc("rows_written", "Rows that it has written.")
	syncBytesRead    = syncDesc("bytes_read", "The size of the rows that it has read.")
	syncBytesWritten = syncDesc("bytes_written", "The size of those that reached its writer.")
	syncErrors       = syncDesc("errors", "Its dirty records.", "kind")
	syncSeconds      = syncDesc("duration_seconds", "How long it has run.")
)

func collectSync(out chan<- prometheus.Metric, run *store.Run) {
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, append([]string{run.JobID}, labels...)...)
	}
	t := run.Report.Sync
	for d, value := range map[*prometheus.Desc]int64{
		syncRowsRead:     run.Report.RowsRead,
		syncRowsWritten:  run.Report.RowsWritten,
		syncBytesRead:    t.BytesRead,
		syncBytesWritten: t.BytesWritten,
	} {
		gauge(d, float64(value))
	}
	for kind, count := range map[connector.DirtKind]int64{
		connector.NullDirt:       t.NullErrors,
		connector.DuplicateDirt:  t.DuplicateErrors,
		connector.ConversionDirt: t.ConversionErrors,
		connector.OtherDirt:      t.OtherErrors,
	} {
		gauge(syncErrors, float64(count), string(kind))
	}
	gauge(syncSeconds, float64(cmp.Or(run.Ended, store.Now())-run.Started)/1000)
}
