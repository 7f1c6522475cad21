package cli

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/diag"
	"sluice/internal/store"
	"sluice/sqlgateway"
)

func runCommand() *cobra.Command {
	var s sqlgateway.Submission
	command := scriptCommand("run", "Run a script attached, and print statistics", textOrJSON, func(in *invocation) error {
		if s.Script = in.Script; in.Flags().Changed("parallelism") && s.Parallelism < 1 {
			return usagef("--parallelism must be at least 1")
		}
		if strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(s.SQL, "\ufeff")), "{") {
			return errors.New("this is JSON, and sync jobs are not supported; run takes a SQL script")
		}
		job, err := use(in, "jobs", (*workspace).Run, s)
		if err == nil && in.remote != nil {
			in.PrintErrf("job %s was submitted\n", job.ID)
			err = in.awaitJob(job)
		}
		if err = show(in, in.printJob)(job, err); err == nil && job.State != store.Finished {
			return errReported
		}
		return err
	})
	command.Flags().IntVar(&s.Parallelism, "parallelism", 0, "how many copies of each operator run, unless the script says (default 1)")
	command.Flags().StringVar(&s.Name, "name", "", "the job's name on a server")
	return command
}

// awaitJob waits for a server's job to end, and cancels it if the user interrupts.
func (in *invocation) awaitJob(job *store.Job) (err error) {
	for !job.State.Ended() && err == nil {
		err = in.remote.call(in.Context(), http.MethodGet, "jobs/"+job.ID+"?wait=30s", nil, job)
	}
	if in.Context().Err() != nil {
		return in.remote.call(context.WithoutCancel(in.Context()), http.MethodPost, "jobs/"+job.ID+"/cancel", struct{}{}, job)
	}
	return err
}

func (in *invocation) printJob(job *store.Job) {
	r := job.Report
	for _, line := range r.Printed {
		in.printf("%s\n", diag.Printable(line))
	}
	for _, warning := range r.Warnings {
		in.PrintErrf("warning: %s\n", diag.Printable(warning))
	}
	in.printFailure(job.Error, r.Diagnostics)
	took := time.Duration(max(job.Ended-job.Started, 0)) * time.Millisecond
	in.printf("%s: %s read, %s written, in %v\n", job.State, plural(r.RowsRead, "row"), plural(r.RowsWritten, "row"), took)
}

func (in *invocation) printFailure(message string, diagnostics []diag.Located) {
	if len(diagnostics) > 0 {
		in.PrintErr(in.render(diagnostics))
	} else if message != "" {
		in.PrintErrf("error: %s\n", diag.Printable(message))
	}
}
