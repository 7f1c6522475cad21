package reconciler

import (
	"context"
	"encoding/json"
	"slices"

	"sluice/catalog"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/base/jar"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
)

// Recovery says after which ends a job comes back by itself, from its last checkpoint.
type Recovery string

// The policies. The default is RecoverLost.
const (
	RecoverLost   Recovery = "lost"
	RecoverAlways Recovery = "always"
	RecoverNever  Recovery = "never"
)

// Definition is what a user says of a job. It holds secrets.
type Definition struct {
	SQL         string            `json:"sql"`
	Variables   map[string]string `json:"variables,omitempty"`
	Config      map[string]string `json:"config,omitempty"`
	Jars        []string          `json:"jars,omitempty"`
	Tables      []string          `json:"tables,omitempty"`
	Cluster     string            `json:"cluster,omitempty"`
	Parallelism int               `json:"parallelism,omitempty"`
	Overlap     bool              `json:"overlap,omitempty"`
	Recovery    Recovery          `json:"recovery,omitempty"`
	TrustFlink  bool              `json:"trustFlink,omitempty"`
}

// Program is a version of a job: its definition, with all that it meant when it was planned.
type Program struct {
	Definition
	// Secrets are the values that no report may show.
	Secrets []string `json:"secrets,omitempty"`
	// Named are the secrets that it refers to. Hidden has their values while a cluster may quote them.
	Named  []string `json:"named,omitempty"`
	Hidden []string `json:"-"`
	// Shared are the workspace's variables that it uses.
	Shared map[string]string `json:"shared,omitempty"`
	// Dataflows are for the embedded engine, and Script is for Flink.
	Dataflows []*plan.Dataflow `json:"dataflows"`
	Script    *plan.Script     `json:"script,omitempty"`
	// Catalog and Library are the stored objects and the jars that it uses.
	Catalog []*catalog.Object `json:"catalog,omitempty"`
	Library jar.Library       `json:"library,omitempty"`
	// Warnings are those of planning.
	Warnings []string   `json:"warnings,omitempty"`
	Created  store.Time `json:"created,omitzero"`
}

// Decode reads a stored version.
func Decode(version *store.JobVersion, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	var p Program
	return &p, json.Unmarshal([]byte(version.Program), &p)
}

// Current reads a job with the version that a start would use.
func Current(ctx context.Context, s *store.Store, workspace, id string) (*store.Job, *Program, error) {
	job, err := s.Job(ctx, workspace, id)
	if err != nil {
		return nil, nil, err
	}
	program, err := Decode(s.Version(ctx, workspace, id, job.Version))
	return job, program, err
}

// ProgramOf reads the program of a run.
func ProgramOf(ctx context.Context, s *store.Store, run *store.Run) (*Program, error) {
	if !run.Orders.OwnProgram {
		return Decode(s.Version(ctx, run.Workspace, run.JobID, run.Version))
	}
	var p Program
	return &p, s.Attachment(ctx, run.ID, store.AttachedProgram, &p)
}

// Steps counts the parts of the program, which run one after another.
func (p *Program) Steps() int {
	if p.Script != nil {
		return len(p.Script.Steps)
	}
	return len(p.Dataflows)
}

// Task is a run's current step, as its engine receives it.
func (p *Program) Task(name string, run *store.Run) *executor.Run {
	p.continueFrom(run.Orders.Location)
	task := &executor.Run{
		ID:          run.EngineID,
		Name:        name,
		Step:        run.Progress.Step,
		Dataflows:   p.Dataflows,
		Script:      p.Script,
		Parallelism: p.Parallelism,
		Rescale:     run.Orders.Parallelism,
	}
	if restore := run.Orders.Restore; restore != nil && restore.Step == task.Step {
		task.Restore = restore
	}
	return task
}

// Scrub masks the program's secrets in a text.
func (p *Program) Scrub(text string) string {
	return mask.Scrub(text, slices.Concat(p.Secrets, p.Hidden))
}

// Locate places a failure in the script, if it has a place.
func (p *Program) Locate(message string, at diag.Span) []diag.Located {
	if at == (diag.Span{}) {
		return []diag.Located{}
	}
	return diag.NewLocator(p.SQL).Locate(diag.List{diag.Errorf(diag.RunFailed, at, "%s", message)})
}

// Blame makes an engine's message the run's error.
func (p *Program) Blame(run *store.Run, message string, at diag.Span) {
	run.Error = p.Scrub(message)
	run.Report.Diagnostics = p.Locate(run.Error, at)
}

// Observe copies what an engine says of the current step to the run's report.
func (p *Program) Observe(run *store.Run, status executor.Status, rows executor.RowCounts) {
	before := run.Progress.Before
	r := &run.Report
	r.RowsRead = before.RowsRead + rows.Read
	r.RowsWritten = before.RowsWritten + rows.Written
	r.Link = status.Link
	r.Printed = slices.Concat(before.Printed, status.Printed)
	r.Warnings = slices.Concat(p.Warnings, before.Warnings)
	for _, warning := range status.Warnings {
		warning = p.Scrub(warning)
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	r.FailedCheckpoints = before.FailedCheckpoints + status.FailedCheckpoints
	r.Waiting = nil
	if status.Waiting != nil && !status.State.Ended() {
		wait := *status.Waiting
		wait.For = p.Scrub(wait.For)
		wait.Error = p.Scrub(wait.Error)
		r.Waiting = &wait
	}
	p.observeTransfer(run, status)
	if status.Completed > 0 {
		r.Checkpoint = store.Time(status.CompletedAt.UnixMilli())
	}
}

// Advance moves a run on to its next step, which is a job of its own to the engine.
func (p *Program) Advance(run *store.Run) {
	before := run.Report
	before.Warnings = before.Warnings[len(p.Warnings):]
	run.Progress = store.Progress{Step: run.Progress.Step + 1, Before: before, Location: run.Progress.Location}
	run.EngineID = store.Digest([]any{run.ID, run.Progress.Step})[:len(run.ID)]
}
