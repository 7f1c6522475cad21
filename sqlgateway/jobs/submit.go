package jobs

import (
	"cmp"
	"context"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/fault"
	"sluice/internal/sql/settings"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// Submission is a script to run as a job. The digest of its JSON is stored, to know a repeated request by.
type Submission struct {
	api.Script
	Name string `json:"name,omitempty" doc:"By default, the name of the first table that the job writes."`
	api.JobSettings
	Savepoint      string       `json:"savepoint,omitempty" doc:"The path of a savepoint or a checkpoint to start from."`
	SkipUnclaimed  bool         `json:"skipUnclaimed,omitempty" doc:"Drop its state for operators that the job does not have."`
	Start          *bool        `json:"start,omitempty" doc:"With false the job is only saved, for runs to come."`
	Wait           api.Duration `json:"-" query:"wait" doc:"Hold the answer until the job has ended, for at most this long."`
	IdempotencyKey string       `json:"-" header:"Idempotency-Key" doc:"A repeat of the request with the same key gives the same job."`
}

func (s Submission) definition() reconciler.Definition {
	return redefine(reconciler.Definition{}, s.Script, s.JobSettings)
}

// restore is what a submission starts from, which its script may say too. It is nil for empty state.
func (s Submission) restore(p *planning.Planned) *executor.Restore {
	path := cmp.Or(s.Savepoint, settings.RecoveryPath.Get(p.Settings), p.Settings["execution.savepoint.path"])
	if path == "" {
		return nil
	}
	return &executor.Restore{Path: path, SkipUnclaimed: s.skipsUnclaimed(p)}
}

func (s Submission) skipsUnclaimed(p *planning.Planned) bool {
	said := cmp.Or(p.Settings[settings.SkipUnclaimed.Name], p.Settings["execution.savepoint.ignore-unclaimed-state"])
	return s.SkipUnclaimed || settings.SkipUnclaimed.Get(settings.Values{settings.SkipUnclaimed.Name: said})
}

// Submit validates a script, and stores it as a job, which then starts.
func (s *Service) Submit(ctx context.Context, caller api.Caller, q Submission) (*Job, error) {
	row, err := s.create(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	if row.Fingerprint != store.Digest(q) {
		return nil, fault.Conflict.New("this Idempotency-Key was used for another request, which made job %s", row.ID)
	}
	s.Wake(row.ID)
	if q.Wait == 0 {
		return jobOf(row), nil
	}
	return s.Get(ctx, caller, Query{ID: row.ID, Waiting: Waiting{Wait: q.Wait}})
}

// storedKey is what the store keeps of an Idempotency-Key. It is nil for none.
func storedKey(idempotencyKey string) *string {
	if idempotencyKey == "" {
		return nil
	}
	return new(store.Digest(idempotencyKey))
}

func (s *Service) create(ctx context.Context, caller api.Caller, q Submission) (*store.Job, error) {
	key := storedKey(q.IdempotencyKey)
	if key != nil { // A repeat gets its job even if the catalog has changed since.
		if earlier, err := s.Store.JobByKey(ctx, caller.Workspace, *key); fault.KindOf(err) != fault.NotFound {
			return earlier, err
		}
	}
	starts := q.Start == nil || *q.Start
	if !starts && q.Savepoint != "" {
		return nil, fault.Invalid.New("a job that is only saved restores nothing; give the savepoint when you start it")
	}

	d, err := s.draft(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	d.row.IdempotencyKey = key
	return s.Store.CreateJob(ctx, d.row, func(c *store.JobChange) error {
		c.AddVersion(d.program)
		if starts {
			addRun(c, "submit", d.program, store.Orders{Restore: q.restore(d.planned)})
		}
		return nil
	})
}

func addRun(c *store.JobChange, cause string, program *reconciler.Program, orders store.Orders) *store.Run {
	run := c.AddRun(cause, program.Cluster, orders)
	run.Report.Warnings = program.Warnings

	from := "with empty state"
	if orders.Restore != nil {
		from = "from " + cmp.Or(orders.Restore.Path, "the state of the run before it")
	}
	c.Note(run, store.Requested, "%s: version %d, %s", cause, run.Version, from)
	return run
}
