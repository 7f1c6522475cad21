package sqlgateway

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/data/calendar"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/sqlgateway/clients/resultset"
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
	var job *store.Job
	start := func() (err error) {
		submission := Submission{Script: script, Name: settings.JobName.Get(s.settings), JobSettings: JobSettings{Cluster: s.settings[ClusterKey]}}
		if s.store == nil {
			job, err = s.Run(ctx, submission)
		} else {
			job, err = s.Submit(ctx, submission)
		}
		return s.placed(script, err)
	}
	if creates { // The table is stored last, so that a job that is refused leaves none.
		_, err = s.define(ctx, planner.Save, func(p *planned) error {
			if job != nil || len(p.Changes) == 0 {
				return nil
			}
			return start()
		})
	} else {
		err = start()
	}
	if err != nil {
		return err
	} else if job == nil {
		s.ok()
		return nil
	}
	if s.store == nil || strings.EqualFold(s.settings["table.dml-sync"], "true") {
		if err := s.awaitJob(ctx, job); err != nil {
			return err
		}
	}
	s.result.Open(resultset.Header{Columns: textColumns("job id"), JobID: job.ID}, resultset.Inserted(&job.ID))
	return nil
}

// awaitJob fails unless a job finishes. Cancelling the operation cancels the job; losing the session does not.
func (s *statement) awaitJob(ctx context.Context, job *store.Job) (err error) {
	query := Query{ID: job.ID, Waiting: Waiting{Wait: store.Duration(maxWait)}}
	for err == nil && !job.State.Ended() {
		job, err = s.Job(ctx, query)
		err = cmp.Or(ctx.Err(), err)
	}
	if err != nil && errors.Is(context.Cause(ctx), errCancelled) {
		_, err = s.CancelJob(context.WithoutCancel(ctx), Cancellation{Query: Query{ID: query.ID}})
		return cmp.Or(err, errCancelled)
	} else if err == nil && job.State != store.Finished {
		return fault.Conflict.New("%s", strings.TrimSuffix("job "+job.ID+" is "+string(job.State)+": "+job.Error, ": "))
	}
	return err
}

// flinkStates spell a job's state as Flink does, where that is not the same word.
var flinkStates = map[store.State]string{store.Pending: "CREATED", store.Unreachable: "RECONCILING", store.Cancelled: "CANCELED", store.Stopped: "FINISHED"}

// shownJobs bounds SHOW JOBS.
const shownJobs = 1000

var errNoJobs = fault.Invalid.New("only a server keeps jobs")

func (s *statement) showJobs(ctx context.Context) error {
	if s.store == nil {
		return errNoJobs
	}
	page, err := s.Jobs(ctx, store.JobFilter{Paging: store.Paging{Limit: shownJobs}})
	if err != nil {
		return err
	}
	zone, err := calendar.Zone(settings.TimeZone.Get(s.settings))
	if err != nil {
		return err
	}
	var rows []resultset.Row
	for _, job := range page.Items {
		started := time.UnixMilli(int64(cmp.Or(job.Started, job.Created))).In(zone).Format(time.DateTime + ".000")
		rows = append(rows, resultset.Inserted(&job.ID, &job.Name, new(cmp.Or(flinkStates[job.State], strings.ToUpper(string(job.State)))), &started))
	}
	columns := append(textColumns("job id", "job name", "status"), types.Field{Name: "start time", Type: types.Type{Kind: types.KindTimestampLTZ, Precision: 3}})
	s.result.Open(resultset.Header{Columns: columns}, rows...)
	return nil
}

func (s *statement) stopJob(ctx context.Context, words []syntax.Token) error {
	spelt := spell(words)
	if s.store == nil {
		return errNoJobs
	} else if !strings.HasPrefix("STOP JOB ? WITH SAVEPOINT WITH DRAIN ", spelt+" ") || len(words)%2 == 0 || words[2].Kind != syntax.String {
		return fault.Invalid.New("write STOP JOB 'id' [WITH SAVEPOINT [WITH DRAIN]]")
	}
	job := Query{ID: words[2].Value()}
	if !strings.Contains(spelt, "SAVEPOINT") {
		_, err := s.CancelJob(ctx, Cancellation{Query: job})
		if err == nil {
			s.ok()
		}
		return err
	}
	asked := store.NewID()
	stopped, err := s.StopJob(ctx, Stop{Query: job, Drain: strings.HasSuffix(spelt, "DRAIN")})
	if err != nil {
		return err
	}
	last, err := s.store.Savepoints(ctx, s.name, job.ID, store.Paging{Limit: 1})
	if err != nil {
		return err
	} else if len(last.Items) == 0 || last.Items[0].ID < asked || last.Items[0].Path == "" {
		return fault.Conflict.New("job %s is %s, and has taken no savepoint for this statement", job.ID, stopped.State)
	}
	s.result.Open(resultset.Header{Columns: textColumns("savepoint path")}, resultset.Inserted(&last.Items[0].Path))
	return nil
}
