package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
)

func jobCommand() *cobra.Command {
	return group("job", "Operate a server's jobs", jobList(), jobInfo(), jobLogs(), jobDirty(), jobCancel(), jobStop(), jobSavepoint(),
		jobStart(), jobRescale(), jobUpgrade(), jobRollback(), jobRun())
}

// onJob makes a command whose first argument is the id of a job; run gets the job's route.
func onJob(use, short string, run func(in *invocation, route string) error) *cobra.Command {
	return serverCommand(use, short, func(in *invocation) error { return run(in, "jobs/"+url.PathEscape(in.args[0])) })
}

func jobList() *cobra.Command {
	var state string
	command := serverCommand("list", "List jobs, the newest first", func(in *invocation) error {
		columns := []string{"id", "name", "state", "cluster", "version", "created"}
		return printList(in, "jobs?state="+url.QueryEscape(state), columns, func(j jobs.Job) []any {
			return []any{j.ID, j.Name, j.State, cmp.Or(j.Cluster, "embedded"), j.Version, j.Created}
		})
	})
	command.Flags().StringVar(&state, "state", "", "only those in this state")
	return command
}

func jobInfo() *cobra.Command {
	return onJob("info ID", "Show a job", func(in *invocation, route string) error {
		return send(in, http.MethodGet, route, nil, in.describeJob)
	})
}

func (in *invocation) describeJob(j *jobs.Job) {
	r := j.Report
	for _, field := range [][2]any{
		{"id", j.ID},
		{"name", j.Name},
		{"state", j.State},
		{"version", j.Version},
		{"cluster", cmp.Or(j.Cluster, "embedded")},
		{"run", j.RunID},
		{"started", j.Started}, {"ended", j.Ended}, {"rows read", r.RowsRead}, {"rows written", r.RowsWritten}, {"restarts", r.Restarts},
		{"restored", r.Restored}, {"checkpoint", r.Checkpoint}, {"watermark", r.Watermark}, {"link", r.Link}, {"error", j.Error},
	} {
		if field[1] != "" && field[1] != api.Time(0) {
			in.printf("%-13s %s\n", field[0], diag.Printable(fmt.Sprint(field[1])))
		}
	}
	if r.Lag != nil {
		in.printf("%-13s %s\n", "lag", plural(*r.Lag, "record"))
	}
	if r.FailedCheckpoints > 0 {
		in.printf("%-13s %s\n", "failed", plural(r.FailedCheckpoints, "checkpoint"))
	}
	if r.Waiting != nil {
		in.printf("%-13s %s\n", "waiting for", diag.Printable(r.Waiting.String()))
	}
	in.printWarnings(r.Warnings)
}

// onRun makes a command that prints a part of a job's run, by default of the one that the job shows.
func onRun[Part any](use, short, part string, text func(*invocation, *Part)) *cobra.Command {
	var run string
	command := onJob(use, short, func(in *invocation, route string) error {
		job, err := request[jobs.Job](in, http.MethodGet, route, nil)
		run = cmp.Or(run, job.RunID)
		if err != nil || run == "" {
			return cmp.Or(err, errors.New("the job has not run yet"))
		}
		return send(in, http.MethodGet, "runs/"+url.PathEscape(run)+"/"+part, nil, func(p *Part) { text(in, p) })
	})
	command.Flags().StringVar(&run, "run", "", "the `id` of an earlier run")
	return command
}

func jobLogs() *cobra.Command {
	return onRun("logs ID", "Print the log of a job's run", "log", func(in *invocation, log *jobs.Log) {
		for _, line := range log.Lines {
			in.printf("%s\n", diag.Printable(line))
		}
	})
}

// operate posts to a job's route, waits while the job is on its way, and fails unless it ends up in one of the states.
func (in *invocation) operate(route, action string, body any, good ...api.State) error {
	job, err := request[jobs.Job](in, http.MethodPost, route+"/"+action, body)
	for run := job.RunID; err == nil && job.RunID == run && !job.State.Ended() && (job.Want != "" || job.State != api.Running); {
		until := map[bool]string{true: "ended", false: "running"}[job.Want != ""]
		job, err = request[jobs.Job](in, http.MethodGet, route+"?wait=2s&until="+until, nil)
		if err == nil && job.RunID != run {
			failed, _ := request[jobs.Run](in, http.MethodGet, "runs/"+run, nil)
			return errors.Join(show(in, job, nil, in.describeJob),
				fmt.Errorf("the run ended as %s, and another has taken its place: %s", failed.State, failed.Error))
		}
	}
	err = show(in, job, err, in.describeJob)
	if err == nil && !slices.Contains(good, job.State) {
		return errReported
	}
	return err
}

func jobCancel() *cobra.Command {
	var force bool
	command := onJob("cancel ID", "Cancel a job", func(in *invocation, route string) error {
		return in.operate(route, fmt.Sprint("cancel?force=", force), nil, api.Cancelled, api.Finished, api.Failed, api.Stopped)
	})
	command.Flags().BoolVar(&force, "force", false, "do not wait for a cluster that is unreachable")
	return command
}

func jobStop() *cobra.Command {
	var q jobs.Stop
	command := onJob("stop ID", "Stop a job with a savepoint", func(in *invocation, route string) error {
		return in.operate(route, "stop", q, api.Stopped, api.Finished)
	})
	command.Flags().BoolVar(&q.Drain, "drain", false, "fire every window first")
	return command
}

func jobSavepoint() *cobra.Command {
	var list bool
	command := onJob("savepoint ID", "Take a savepoint, and print its path", func(in *invocation, route string) error {
		if list {
			columns := []string{"id", "kind", "state", "version", "created", "path"}
			return printList(in, route+"/savepoints?", columns, func(p jobs.Savepoint) []any {
				return []any{p.ID, p.Kind, p.State, p.Version, p.Created, p.Path + p.Error}
			})
		}
		p, err := request[jobs.Savepoint](in, http.MethodPost, route+"/savepoints", nil)
		for err == nil && !p.State.Ended() {
			p, err = request[jobs.Savepoint](in, http.MethodGet, route+"/savepoints/"+p.ID+"?wait=30s", nil)
		}
		if err == nil && p.State == api.Failed {
			return errors.New(p.Error)
		}
		return show(in, p, err, func(p *jobs.Savepoint) { in.printf("%s\n", diag.Printable(p.Path)) })
	})
	command.Flags().BoolVar(&list, "list", false, "list the job's savepoints instead")
	return command
}

func jobStart() *cobra.Command {
	var q jobs.Start
	command := onJob("start ID", "Start a job from its latest state", func(in *invocation, route string) error {
		if err := in.checkParallelism(q.Parallelism); err != nil {
			return err
		}
		return in.operate(route, "start", q, api.Running, api.Finished)
	})
	command.Flags().IntVar(&q.Parallelism, "parallelism", 0, "how many copies of each operator run")
	command.Flags().BoolVar(&q.Empty, "empty", false, "start with empty state")
	restoreFlags(command, &q.Savepoint, &q.SkipUnclaimed)
	return command
}

func jobRescale() *cobra.Command {
	var q jobs.Rescale
	command := onJob("rescale ID", "Restart a job from a savepoint, at another parallelism", func(in *invocation, route string) error {
		if q.Parallelism < 1 {
			return usagef("rescale needs --parallelism, of at least 1")
		}
		return in.operate(route, "rescale", q, api.Running, api.Finished)
	})
	command.Flags().IntVar(&q.Parallelism, "parallelism", 0, "how many copies of each operator run")
	return command
}

func transitionFlags(command *cobra.Command, q *jobs.Transition) {
	command.Flags().StringVar(&q.State, "state", "", "what to restore: savepoint (default), checkpoint, sources or empty")
	command.Flags().BoolVar(&q.Force, "force", false, "try even if the state is unlikely to restore")
	command.Flags().BoolVar(&q.DryRun, "dry-run", false, "only say whether the state is likely to restore")
	restoreFlags(command, &q.Savepoint, &q.SkipUnclaimed)
}

func (in *invocation) transition(route string, body any) error {
	out, err := request[jobs.Upgraded](in, http.MethodPost, route, body)
	for err == nil && out.Run != nil && out.Run.State != api.Running && !out.Run.State.Ended() {
		out.Run, err = request[jobs.Run](in, http.MethodGet, "runs/"+out.Run.ID+"?wait=30s&until=running", nil)
	}
	err = show(in, out, err, func(out *jobs.Upgraded) {
		in.printWarnings(out.Warnings)
		in.printf("the state is %s to restore\n", out.Verdict)
		for _, reason := range out.Reasons {
			in.printf("  %s\n", diag.Printable(reason))
		}
		if out.Run != nil {
			in.printf("version %d is %s\n", out.Run.Version, out.Run.State)
		}
	})
	if err == nil && out.Run != nil && out.Run.State == api.Failed {
		return errors.New(out.Run.Error)
	}
	return err
}

func jobUpgrade() *cobra.Command {
	var q jobs.Upgrade
	command := scriptCommand("upgrade ID", "Move a job to a new script", textOrJSON, func(in *invocation) error {
		if in.remote == nil {
			return errNeedsServer
		}
		q.SQL = in.SQL
		q.Variables = in.Variables
		q.Config = in.Config
		q.Tables = in.Tables
		return in.transition("jobs/"+url.PathEscape(in.args[0])+"/upgrade", q)
	})
	transitionFlags(command, &q.Transition)
	jobFlags(command, &q.JobSettings)
	return command
}

func jobRollback() *cobra.Command {
	var q jobs.Rollback
	command := onJob("rollback ID", "Move a job to an earlier version", func(in *invocation, route string) error {
		return in.transition(route+"/rollback", q)
	})
	command.Flags().IntVar(&q.Version, "version", 0, "the version; by default the last before the current that did not fail to start")
	transitionFlags(command, &q.Transition)
	return command
}

func jobRun() *cobra.Command {
	var q jobs.RunRequest
	var variables []string
	command := onJob("run ID", "Run a saved job, wait, and print statistics", func(in *invocation, route string) (err error) {
		q.Variables, err = readVariables(variables)
		if err != nil {
			return err
		}
		in.remote.key = q.IdempotencyKey
		run, err := request[jobs.Run](in, http.MethodPost, route+"/runs", q)
		if err != nil {
			return err
		}
		in.PrintErrf("run %s was started\n", run.ID)
		return in.awaitEnd("runs/"+run.ID, run, &run.Outcome, true)
	})
	variablesFlag(command, &variables)
	command.Flags().StringVar(&q.IdempotencyKey, "idempotency-key", "", "a repeat with the same `key` gives the same run")
	command.Flags().BoolVar(&q.Empty, "empty", false, "run although the job has left state")
	return command
}
