package cli

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
)

func runCommand() *cobra.Command {
	var s jobs.AttachedRun
	var dirty string
	command := scriptCommand("run", "Run a script or a sync job attached, and print statistics", textOrJSON, func(in *invocation) error {
		s.Script = in.Script
		if err := in.checkParallelism(s.Parallelism); err != nil {
			return err
		}
		if in.remote != nil && s.Checkpoints != "" {
			return usagef(
				"--checkpoints is for a run in this process; a server keeps its jobs' checkpoints itself, given --checkpoint-interval")
		}
		in.progress = &progress{in: in, started: time.Now()}
		job, err := in.startAttached(s)
		if err != nil {
			return err
		}
		if in.remote != nil {
			in.PrintErrf("job %s was submitted\n", job.ID)
			ctx, stop := context.WithCancel(in.Context())
			defer stop()
			go in.progress.poll(ctx, job.ID)
		}
		err = in.awaitEnd("jobs/"+job.ID, job, &job.Outcome, true)
		return cmp.Or(in.progress.reportDirty(job, dirty), err)
	})
	command.Flags().StringVar(&dirty, "dirty", "", "write a sync job's dirty records to this `file`, as JSON lines")
	command.Flags().StringVar(&s.Name, "name", "", "the job's name on a server")
	command.Flags().StringVar(&s.Cluster, "cluster", "", "run on this Flink cluster of the server")
	command.Flags().StringVar(&s.Checkpoints, "checkpoints", "", "keep checkpoints in this `folder`, and resume from the newest there")
	jobFlags(command, &s.JobSettings)
	restoreFlags(command, &s.Savepoint, &s.SkipUnclaimed)
	return command
}

// startAttached submits a job to the server. Without one, it runs the job to its end.
func (in *invocation) startAttached(run jobs.AttachedRun) (*jobs.Job, error) {
	if in.remote != nil {
		return request[jobs.Job](in, http.MethodPost, "jobs", run.Submission)
	}
	run.Watch = in.progress.update
	return in.local.Attached.Run(in.Context(), api.LocalCaller(), run)
}

// awaitEnd waits for a job or a run, whose outcome is part of it, and prints that. It fails unless it has finished.
func (in *invocation) awaitEnd(route string, whole any, outcome *jobs.Outcome, cancelOnInterrupt bool) (err error) {
	read := func(ctx context.Context, method, route string) error {
		*outcome = jobs.Outcome{} // An answer leaves out what is empty.
		return in.remote.call(ctx, method, route, nil, whole)
	}
	for !outcome.State.Ended() && err == nil {
		err = read(in.Context(), http.MethodGet, route+"?wait=30s")
	}
	if err != nil && in.Context().Err() != nil && cancelOnInterrupt {
		err = read(context.WithoutCancel(in.Context()), http.MethodPost, route+"/cancel?wait=5s")
	}
	in.progress.end()
	err = show(in, &whole, err, func(*any) { in.printOutcome(outcome) })
	if err == nil && outcome.State != api.Finished {
		return errReported
	}
	return err
}

func (in *invocation) printWarnings(warnings []string) {
	for _, warning := range warnings {
		in.PrintErrf("warning: %s\n", diag.Printable(warning))
	}
}

func (in *invocation) printOutcome(o *jobs.Outcome) {
	r := o.Report
	for _, line := range r.Printed {
		in.printf("%s\n", diag.Printable(line))
	}
	in.printWarnings(r.Warnings)
	if r.Restored != "" {
		in.PrintErrf("resumed from %s\n", diag.Printable(r.Restored))
	}
	in.printFailure(o.Error, r.Diagnostics)
	in.printStatistics(o)
	took := time.Duration(max(o.Ended-o.Started, 0)) * time.Millisecond
	in.printf("%s: %s read, %s written, in %v\n", o.State, plural(r.RowsRead, "row"), plural(r.RowsWritten, "row"), took)
}

func (in *invocation) printFailure(message string, diagnostics []diag.Located) {
	if len(diagnostics) > 0 && in.file != "" {
		in.PrintErr(in.render(diagnostics))
	} else if message != "" {
		in.PrintErrf("error: %s\n", diag.Printable(message))
	}
}
