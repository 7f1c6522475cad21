// Command idle starts many nearly idle jobs, and prints what they cost their server.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"sluice/control/config"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
)

// script watches a folder in which no file appears.
const script = `
CREATE TABLE arrivals (n INT) WITH ('connector' = 'filesystem', 'path' = '.', 'format' = 'csv', 'source.monitor-interval' = '10s');
CREATE TABLE nowhere (n INT) WITH ('connector' = 'blackhole');
INSERT INTO nowhere SELECT n FROM arrivals`

var (
	count       = flag.Int("jobs", 500, "how many jobs to start")
	length      = flag.Duration("for", 30*time.Second, "how long to measure")
	checkpoints = flag.Duration("checkpoints", 0, "the jobs' checkpoint interval; none by default")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "sluice-idle-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	cfg, err := config.Load("", map[string]any{"data": dir, "jobs.running": *count})
	if err != nil {
		return err
	}
	server, err := sqlgateway.Open(ctx, cfg, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer server.Close()

	if err := startJobs(ctx, server.Jobs); err != nil {
		return err
	}
	time.Sleep(10*time.Second + *checkpoints) // Each job's first checkpoint is stored at once.
	return measure(ctx, server)
}

func startJobs(ctx context.Context, service *jobs.Service) error {
	var submission jobs.Submission
	submission.SQL = script
	submission.CheckpointInterval = api.Duration(*checkpoints)
	for range *count {
		job, err := service.Submit(ctx, api.LocalCaller(), submission)
		if err != nil {
			return err
		}
		started := jobs.Query{ID: job.ID, Waiting: jobs.Waiting{Wait: jobs.MaxWait, Until: "running"}}
		job, err = service.Get(ctx, api.LocalCaller(), started)
		if err != nil {
			return err
		}
		if job.State != api.Running {
			return fmt.Errorf("a job is %s: %s", job.State, job.Error)
		}
	}
	return nil
}

func measure(ctx context.Context, server *sqlgateway.Server) error {
	store := server.Monitor.Store
	cpuBefore, err := cpuSeconds()
	if err != nil {
		return err
	}
	queriesBefore := store.Statements()
	time.Sleep(*length)
	queries := store.Statements() - queriesBefore
	cpu, err := cpuSeconds()
	if err != nil {
		return err
	}

	counts, err := server.Jobs.Count(ctx, api.LocalCaller(), jobs.JobFilter{})
	if err != nil {
		return err
	}
	fmt.Printf("%d running jobs: %.3f of a core, %.1f store queries a second\n",
		counts.States[api.Running], (cpu-cpuBefore)/length.Seconds(), float64(queries)/length.Seconds())
	return nil
}

// cpuSeconds gives the processor time that this process has used.
func cpuSeconds() (float64, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	families, err := registry.Gather()
	for _, family := range families {
		if family.GetName() == "process_cpu_seconds_total" {
			return family.GetMetric()[0].GetCounter().GetValue(), nil
		}
	}
	return 0, errors.Join(errors.New("this system does not tell a process its processor time"), err)
}
