package cli

import (
	"net/http"
	"time"

	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"

	"github.com/spf13/cobra"
)

// jobFlags adds the flags that say how a job runs.
func jobFlags(command *cobra.Command, s *api.JobSettings) {
	flags := command.Flags()
	flags.IntVar(&s.Parallelism, "parallelism", 0, "how many copies of each operator run, unless the script says")
	flags.DurationVar((*time.Duration)(&s.CheckpointInterval), "checkpoint-interval", 0, "take a checkpoint this often")
	flags.DurationVar((*time.Duration)(&s.StateTTL), "state-ttl", 0, "forget state that is not updated for this long")
}

func restoreFlags(command *cobra.Command, savepoint *string, skipUnclaimed *bool) {
	command.Flags().StringVar(savepoint, "savepoint", "", "start from the savepoint at this `path`")
	command.Flags().BoolVar(skipUnclaimed, "skip-unclaimed", false, "drop its state for operators that the job does not have")
}

func (in *invocation) checkParallelism(n int) error {
	if in.Flags().Changed("parallelism") && n < 1 {
		return usagef("--parallelism must be at least 1")
	}
	return nil
}

func submitCommand() *cobra.Command {
	var s jobs.Submission
	var wait, save, overlap, trust bool
	command := scriptCommand("submit", "Start a script as a job of a server, and print its id", textOrJSON, func(in *invocation) error {
		if in.remote == nil {
			return errNeedsServer
		}
		if err := in.checkParallelism(s.Parallelism); err != nil {
			return err
		}
		in.Jars = s.Jars
		s.Script = in.Script
		s.Start = new(!save)
		s.Overlap = &overlap
		s.TrustFlink = &trust
		in.remote.key = s.IdempotencyKey
		var job jobs.Job
		if err := in.remote.call(in.Context(), http.MethodPost, "jobs", s, &job); err != nil {
			return err
		}
		if wait && !save {
			in.PrintErrf("job %s was submitted\n", job.ID)
			return in.awaitEnd("jobs/"+job.ID, &job, &job.Outcome, false)
		}
		in.printWarnings(job.Report.Warnings)
		return show(in, &job, nil, func(job *jobs.Job) { in.printf("%s\n", job.ID) })
	})
	flags := command.Flags()
	flags.StringVar(&s.Name, "name", "", "the job's name")
	flags.StringVar(&s.Cluster, "cluster", "", "run on this Flink cluster, and not on the embedded engine")
	flags.StringVar(&s.StateBackend, "state-backend", "", "where Flink keeps state: hashmap, rocksdb or forst")
	flags.StringVar(&s.Recovery, "recovery", "", "restart from the last checkpoint if the job is: lost (default), always or never")
	flags.StringArrayVar(&s.Jars, "jar", nil, "add the library's jar of this `name`; may be repeated")
	flags.StringVar(&s.IdempotencyKey, "idempotency-key", "", "a repeat with the same `key` gives the same job")
	flags.BoolVar(&wait, "wait", false, "stay attached until the job ends; an interrupt leaves it running")
	flags.BoolVar(&save, "save", false, "only save the job, for \"sluice job run\"")
	flags.BoolVar(&overlap, "overlap", false, "let its runs overlap")
	flags.BoolVar(&trust, "trust-flink", false, "leave the verdict on the script to the cluster")
	jobFlags(command, &s.JobSettings)
	restoreFlags(command, &s.Savepoint, &s.SkipUnclaimed)
	return command
}
