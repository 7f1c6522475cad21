package clients

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/data/calendar"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients/resultset"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/jobs"
)

func (s *statement) endSet(ctx context.Context) error {
	inserts := s.state.Set
	s.state.Set = nil
	if err := s.save(); err != nil {
		return err
	}
	s.Statement = "EXECUTE STATEMENT SET BEGIN\n" + strings.Join(inserts, "") + "END"
	return s.write(ctx, false)
}

// write runs a statement as a job. With creates, its table also goes to the catalog.
func (s *statement) write(ctx context.Context, creates bool) error {
	script, err := s.standalone(ctx)
	if err != nil {
		return err
	}
	submission := jobs.Submission{Script: script, Name: settings.JobName.Get(s.settings)}
	submission.Cluster = s.settings[ClusterKey]
	var job *jobs.Job
	submit := func() (err error) {
		job, err = s.Jobs.Submit(ctx, s.caller, submission)
		return s.placed(script, err)
	}

	if creates { // The table is stored last, so that a job that is refused leaves none.
		_, err = s.define(ctx, planner.Save, func(p *planning.Planned) error {
			if job != nil || len(p.Changes) == 0 {
				return nil
			}
			return submit()
		})
	} else {
		err = submit()
	}
	if err != nil {
		return err
	}
	if job == nil { // IF NOT EXISTS has found the table.
		s.ok()
		return nil
	}

	if job.State.Ended() || strings.EqualFold(s.settings["table.dml-sync"], "true") {
		if err := s.awaitJob(ctx, job); err != nil {
			return err
		}
	}
	s.result.Open(resultset.Header{Columns: textColumns("job id"), JobID: job.ID}, resultset.Inserted(&job.ID))
	return nil
}

// awaitJob fails unless a job finishes. Cancelling the operation cancels the job; losing the session does not.
func (s *statement) awaitJob(ctx context.Context, job *jobs.Job) (err error) {
	id := job.ID
	for err == nil && !job.State.Ended() {
		job, err = s.Jobs.Get(ctx, s.caller, jobs.Query{ID: id, Waiting: jobs.Waiting{Wait: jobs.MaxWait}})
		err = cmp.Or(ctx.Err(), err)
	}
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errCancelled):
		_, err = s.Jobs.Cancel(context.WithoutCancel(ctx), s.caller, jobs.Cancellation{Query: jobs.Query{ID: id}})
		return cmp.Or(err, errCancelled)
	case err != nil || job.State == api.Finished:
		return err
	case job.Error == "":
		return fault.Conflict.New("job %s is %s", id, job.State)
	}
	return fault.Conflict.New("job %s is %s: %s", id, job.State, job.Error)
}

// flinkStates spell a job's state as Flink does, where that is not the same word.
var flinkStates = map[api.State]string{
	api.Pending:     "CREATED",
	api.Unreachable: "RECONCILING",
	api.Cancelled:   "CANCELED",
	api.Stopped:     "FINISHED",
}

func (s *statement) showJobs(ctx context.Context) error {
	page, err := s.Jobs.List(ctx, s.caller, jobs.JobFilter{Paging: api.Paging{Limit: store.MaxPageSize}})
	if err != nil {
		return err
	}
	zone, err := calendar.Zone(settings.TimeZone.Get(s.settings))
	if err != nil {
		return err
	}

	rows := api.Map(page.Items, func(job *jobs.Job) resultset.Row {
		status := cmp.Or(flinkStates[job.State], strings.ToUpper(string(job.State)))
		started := time.UnixMilli(int64(cmp.Or(job.Started, job.Created))).In(zone).Format(time.DateTime + ".000")
		return resultset.Inserted(&job.ID, &job.Name, &status, &started)
	})
	startTime := types.Field{Name: "start time", Type: types.Type{Kind: types.KindTimestampLTZ, Precision: 3}}
	s.result.Open(resultset.Header{Columns: append(textColumns("job id", "job name", "status"), startTime)}, rows...)
	return nil
}

// The forms of STOP JOB, as spell gives them.
const (
	cancelJob = "STOP JOB ?"
	stopJob   = cancelJob + " WITH SAVEPOINT"
	drainJob  = stopJob + " WITH DRAIN"
)

func (s *statement) stopJob(ctx context.Context, words []syntax.Token) error {
	form := spell(words)
	if !slices.Contains([]string{cancelJob, stopJob, drainJob}, form) || words[2].Kind != syntax.String {
		return fault.Invalid.New("write STOP JOB 'id' [WITH SAVEPOINT [WITH DRAIN]]")
	}
	query := jobs.Query{ID: words[2].Value()}
	if form == cancelJob {
		if _, err := s.Jobs.Cancel(ctx, s.caller, jobs.Cancellation{Query: query}); err != nil {
			return err
		}
		s.ok()
		return nil
	}

	job, path, err := s.Jobs.StopWithSavepoint(ctx, s.caller, jobs.Stop{Query: query, Drain: form == drainJob})
	if err != nil {
		return err
	}
	if path == "" {
		return fault.Conflict.New("job %s is %s, and has taken no savepoint for this statement", job.ID, job.State)
	}
	s.result.Open(resultset.Header{Columns: textColumns("savepoint path")}, resultset.Inserted(&path))
	return nil
}
