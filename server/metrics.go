package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sluice/internal/base/fault"
	"sluice/internal/base/version"
	"sluice/sqlgateway/admin"
)

type metrics struct {
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	// own has the figures of this process, which every caller sees alike.
	own *prometheus.Registry
}

func buildInfo() prometheus.Collector {
	labels := prometheus.Labels{"version": version.Current().Version}
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "sluice_build_info", Help: "Always 1.", ConstLabels: labels}, func() float64 {
		return 1
	})
}

var (
	storeUp    = prometheus.NewDesc("sluice_store_up", "Whether the store answers, and takes writes.", nil, nil)
	diskFull   = prometheus.NewDesc("sluice_disk_full", "Whether a folder of this server has no room.", []string{"folder"}, nil)
	liveRuns   = prometheus.NewDesc("sluice_runs", "Runs that have not ended, on all servers and clusters.", []string{"state"}, nil)
	deliveries = prometheus.NewDesc("sluice_deliveries_pending", "Alerts that have yet to reach their webhooks.", nil, nil)
)

// metrics asks the store at each scrape. Without an answer it reports only that, beside the process's own figures.
func (c *call) metrics(struct{}) error {
	activity, err := c.server.gateway.Monitor.Activity(c.Request.Context(), c.caller)
	if fault.KindOf(err) == fault.Forbidden {
		return err
	}
	stored := prometheus.NewRegistry()
	stored.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		if err != nil {
			out <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, 0)
			return
		}
		out <- prometheus.MustNewConstMetric(storeUp, prometheus.GaugeValue, oneIf(activity.Writable))
		out <- prometheus.MustNewConstMetric(diskFull, prometheus.GaugeValue, oneIf(activity.Disks.DataFull), "data")
		out <- prometheus.MustNewConstMetric(diskFull, prometheus.GaugeValue, oneIf(activity.Disks.StateFull), "state")
		out <- prometheus.MustNewConstMetric(deliveries, prometheus.GaugeValue, float64(activity.PendingDeliveries))
		for state, count := range activity.Runs {
			out <- prometheus.MustNewConstMetric(liveRuns, prometheus.GaugeValue, float64(count), string(state))
		}
		for _, run := range activity.SyncRuns {
			collectSync(out, run)
		}
		for _, job := range activity.Jobs {
			collectJob(out, job)
		}
	}))
	promhttp.HandlerFor(prometheus.Gatherers{c.server.metrics.own, stored}, promhttp.HandlerOpts{}).ServeHTTP(c.Writer, c.Request)
	return nil
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func newMetrics(monitor *admin.Monitor) *metrics {
	m := &metrics{
		own: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_requests_total",
			Help: "Requests by operation and status.",
		}, []string{"operation", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_request_seconds", Help: "The time that requests took.", Buckets: prometheus.ExponentialBuckets(0.0005, 4, 9),
		}, []string{"operation"}),
	}
	gauge := func(name, help string, value func(admin.Load) int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			return float64(value(monitor.Load()))
		})
	}
	queries := prometheus.NewCounterFunc(
		prometheus.CounterOpts{Name: "sluice_store_queries_total", Help: "Statements that this server has sent to the store."},
		func() float64 { return float64(monitor.Store.Statements()) })
	m.own.MustRegister(m.requests, m.seconds, queries, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		buildInfo(),
		gauge("sluice_debug_sessions", "Debug sessions that are open.", func(l admin.Load) int64 { return l.DebugSessions }),
		gauge("sluice_jobs_running", "Jobs that run on this server.", func(l admin.Load) int64 { return l.Jobs }),
		gauge("sluice_state_bytes", "The state and the buffers of all jobs and sessions on this server.",
			func(l admin.Load) int64 { return l.StateBytes }),
	)
	return m
}
