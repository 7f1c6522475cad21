package sqlgateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"sluice/control/reconciler"
	"sluice/control/secrets"
	"sluice/control/store"
	"sluice/executor"
	"sluice/executor/flink"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/planner"
)

const maxName = 200

// JobSettings say how a script runs. What they leave unset is the cluster's, or in an upgrade, as before.
type JobSettings struct {
	Cluster            string              `json:"cluster,omitempty" audit:"true" doc:"Absent for the embedded engine."`
	Parallelism        int                 `json:"parallelism,omitempty" doc:"Applies where the script sets none."`
	CheckpointInterval store.Duration      `json:"checkpointInterval,omitempty"`
	StateBackend       string              `json:"stateBackend,omitempty" enum:"hashmap,rocksdb,forst" doc:"For Flink."`
	StateTTL           store.Duration      `json:"stateTtl,omitempty"`
	Restart            *RestartStrategy    `json:"restart,omitempty" doc:"How the engine restarts the job after a failure."`
	Recovery           reconciler.Recovery `json:"recovery,omitempty" doc:"When Sluice starts the job again from its last checkpoint: if its engine has lost it (the default), also if it has failed, or never."`
	Overlap            *bool               `json:"overlap,omitempty" doc:"Whether a run may start while another has not ended."`
	TrustFlink         *bool               `json:"trustFlink,omitempty" doc:"Leave the verdict to the cluster: Sluice's own errors are only warnings."`
}

// RestartStrategy is one of Flink's.
type RestartStrategy struct {
	Type     string         `json:"type" enum:"none,fixed-delay,failure-rate,exponential-delay"`
	Attempts int            `json:"attempts,omitempty"`
	Delay    store.Duration `json:"delay,omitempty"`
}

// Submission is a script to run as a job.
type Submission struct {
	Script
	Name string `json:"name,omitempty" doc:"By default, the name of the first table that the job writes."`
	JobSettings
	Savepoint      string         `json:"savepoint,omitempty" doc:"The path of a savepoint or a checkpoint to start from."`
	SkipUnclaimed  bool           `json:"skipUnclaimed,omitempty" doc:"Drop its state for operators that the job does not have."`
	Checkpoints    string         `json:"-"` // The folder of an attached run.
	Start          *bool          `json:"start,omitempty" doc:"With false the job is only saved, for runs to come."`
	Wait           store.Duration `json:"-" query:"wait" doc:"Hold the answer until the job has ended, for at most this long."`
	IdempotencyKey string         `json:"-" header:"Idempotency-Key" doc:"A repeat of the request with the same key gives the same job."`
}

// over gives a definition with what a request says in place of what it had.
func (s JobSettings) over(d reconciler.Definition, script Script) reconciler.Definition {
	if script.Tables != nil {
		d.Tables = script.Tables
	}
	d.SQL, d.Variables, d.Config = cmp.Or(script.SQL, d.SQL), merged(d.Variables, script.Variables), merged(d.Config, spec.Unmask(script.Config, d.Config))
	maps.DeleteFunc(d.Config, func(_, value string) bool { return value == "" })
	if script.Jars != nil {
		d.Jars = script.Jars
	}
	d.Cluster, d.Parallelism, d.Recovery = cmp.Or(s.Cluster, d.Cluster), cmp.Or(s.Parallelism, d.Parallelism), cmp.Or(s.Recovery, d.Recovery)
	d.Overlap, d.TrustFlink = *cmp.Or(s.Overlap, &d.Overlap), *cmp.Or(s.TrustFlink, &d.TrustFlink)
	length := func(key string, value store.Duration) {
		if value > 0 {
			d.Config[key] = fmt.Sprintf("%d ms", max(time.Duration(value).Milliseconds(), 1))
		}
	}
	length(settings.CheckpointInterval.Name, s.CheckpointInterval)
	length(settings.StateTTL.Name, s.StateTTL)
	if s.StateBackend != "" {
		d.Config[settings.StateBackend.Name] = s.StateBackend
	}
	if r := s.Restart; r != nil {
		keys := map[string][2]string{
			"fixed-delay": {"attempts", "delay"}, "failure-rate": {"max-failures-per-interval", "delay"},
			"exponential-delay": {"attempts-before-reset-backoff", "initial-backoff"},
		}[r.Type]
		prefix := "restart-strategy." + r.Type + "."
		d.Config[settings.RestartStrategy.Name] = r.Type
		if r.Type != "none" && r.Attempts > 0 {
			d.Config[prefix+keys[0]] = strconv.Itoa(r.Attempts)
		}
		if r.Type != "none" {
			length(prefix+keys[1], r.Delay)
		}
	}
	return d
}

func scriptOf(d reconciler.Definition) Script {
	return Script{d.SQL, d.Variables, d.Config, d.Jars, d.Tables}
}

// program plans a definition, and freezes what it uses.
func (w *Workspace) program(ctx context.Context, d reconciler.Definition, frozen *reconciler.Program) (*reconciler.Program, *planned, error) {
	if err := cmp.Or(w.checkParallelism(d.Parallelism, d.Cluster), refuseMasks("setting", d.Config)); err != nil {
		return nil, nil, err
	}
	if d.TrustFlink && d.Cluster == "" {
		return nil, nil, fault.Invalid.New("trustFlink needs a cluster")
	}
	p, err := w.planValid(ctx, scriptOf(d), purpose{mode: planner.Job, cluster: d.Cluster, trustFlink: d.TrustFlink, frozen: frozen})
	if err != nil {
		return nil, nil, err
	}
	if err := w.checkStatePaths(d.Cluster, p.Settings); err != nil {
		return nil, nil, err
	}
	program := &reconciler.Program{Definition: d, Secrets: p.Secrets, Script: p.Script, Catalog: p.Stored, Library: p.Jars, Created: store.Now()}
	program.Shared = p.sharedVariables(d.Variables)
	program.Named = secrets.Used(p.Reaches)
	if p.cluster == nil {
		program.Dataflows = p.Dataflows
	}
	if program.Steps() == 0 {
		p.add(diag.Errorf(diag.WrongMode, diag.Span{}, "a job needs an INSERT, and this script has none"))
		return nil, nil, p.rejection()
	}
	for _, d := range p.located {
		if d.Severity == diag.Warning {
			program.Warnings = append(program.Warnings, fmt.Sprintf("line %d: %s", d.Line, d.Message))
		}
	}
	if p.cluster != nil {
		bounded, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		if _, inForce, err := p.cluster.Settings(bounded, &executor.Run{Script: p.Script}); err == nil { // A cluster that is away shows in the job's state.
			program.Warnings = append(program.Warnings, flink.Doubts(inForce)...)
		}
	}
	return program, p, nil
}

func checkName(what, name string) error {
	if utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Invalid.New("a %s's name has at most %d characters, and no control characters", what, maxName)
	}
	return nil
}

// newJob plans a submission, and gives a job for it that is not stored yet.
func (w *Workspace) newJob(ctx context.Context, s Submission) (*store.Job, *reconciler.Program, *planned, error) {
	if err := cmp.Or(checkName("job", s.Name), w.checkStatePaths(s.Cluster, nil, s.Savepoint)); err != nil {
		return nil, nil, nil, err
	}
	program, p, err := w.program(ctx, s.over(reconciler.Definition{}, s.Script), nil)
	if err != nil {
		return nil, nil, nil, err
	}
	name := strings.TrimSpace(s.Name)
	for _, o := range p.Outputs {
		if !o.Static {
			name = cmp.Or(name, o.Name)
		}
	}
	return &store.Job{ID: store.NewID(), Workspace: w.name, Name: cmp.Or(name, "job"), Fingerprint: store.Digest(s), Created: store.Now()}, program, p, nil
}

// restoreOf is what a submission starts from, which its script may say too.
func (s Submission) restoreOf(p *planned) *executor.Restore {
	path := cmp.Or(s.Savepoint, settings.RecoveryPath.Get(p.Settings), p.Settings["execution.savepoint.path"])
	if path == "" {
		return nil
	}
	return &executor.Restore{Path: path, SkipUnclaimed: s.skipsUnclaimed(p)}
}

func (s Submission) skipsUnclaimed(p *planned) bool {
	said := cmp.Or(p.Settings[settings.SkipUnclaimed.Name], p.Settings["execution.savepoint.ignore-unclaimed-state"])
	return s.SkipUnclaimed || settings.SkipUnclaimed.Get(settings.Values{settings.SkipUnclaimed.Name: said})
}

// Submit validates a script, and stores it as a job, which then starts.
func (w *Workspace) Submit(ctx context.Context, s Submission) (*store.Job, error) {
	job, err := w.submit(ctx, s)
	if err != nil {
		return nil, err
	}
	if job.Fingerprint != store.Digest(s) {
		return nil, fault.Conflict.New("this Idempotency-Key was used for another request, which made job %s", job.ID)
	}
	w.jobs.Wake(job.ID)
	if s.Wait == 0 {
		return job, nil
	}
	return w.Job(ctx, Query{ID: job.ID, Waiting: Waiting{Wait: s.Wait}})
}

func (w *Workspace) submit(ctx context.Context, s Submission) (*store.Job, error) {
	var key *string
	if s.IdempotencyKey != "" { // A repeat gets its job even if the catalog has changed since.
		key = new(store.Digest(s.IdempotencyKey))
		if stored, err := w.store.JobByKey(ctx, w.name, *key); fault.KindOf(err) != fault.NotFound {
			return stored, err
		}
	}
	start := *cmp.Or(s.Start, new(true))
	if !start && s.Savepoint != "" {
		return nil, fault.Invalid.New("a job that is only saved restores nothing; give the savepoint when you start it")
	}
	job, program, p, err := w.newJob(ctx, s)
	if err != nil {
		return nil, err
	}
	job.IdempotencyKey = key
	return w.store.CreateJob(ctx, job, func(c *store.JobChange) error {
		c.AddVersion(program)
		if start {
			addRun(c, "submit", program, store.Orders{Restore: s.restoreOf(p)})
		}
		return nil
	})
}

func addRun(c *store.JobChange, cause string, program *reconciler.Program, orders store.Orders) *store.Run {
	run := c.AddRun(cause, program.Cluster, orders)
	from := "with empty state"
	if orders.Restore != nil {
		from = "from " + cmp.Or(orders.Restore.Path, "the state of the run before it")
	}
	run.Report.Warnings = program.Warnings
	c.Note(run, store.Requested, "%s: version %d, %s", cause, run.Version, from)
	return run
}
