package jobs

import (
	"context"
	"encoding/json"
	"slices"

	"sluice/executor"
	"sluice/internal/connector/spec"
	"sluice/internal/diag"
	"sluice/internal/plan"
	"sluice/internal/store"
)

// Program is a job's frozen plan, with what is needed to report on it.
type Program struct {
	// SQL is the script as it was sent, and Secrets are the values that no report may show.
	SQL         string           `json:"sql"`
	Secrets     []string         `json:"secrets,omitempty"`
	Dataflows   []*plan.Dataflow `json:"dataflows"`
	Parallelism int              `json:"parallelism,omitempty"`
	// Warnings are those of planning.
	Warnings []string `json:"warnings,omitempty"`
}

// Load reads the program of a job.
func Load(ctx context.Context, s *store.Store, job *store.Job) (*Program, error) {
	stored, err := s.Program(ctx, job)
	if err != nil {
		return nil, err
	}
	var p Program
	return &p, json.Unmarshal(stored, &p)
}

// Run is the program as an engine receives it.
func (p *Program) Run(id string) *executor.Run {
	return &executor.Run{ID: id, Dataflows: p.Dataflows, Parallelism: p.Parallelism}
}

// Locate places a failure in the script, if it has a place.
func (p *Program) Locate(message string, at diag.Span) []diag.Located {
	if at == (diag.Span{}) {
		return []diag.Located{}
	}
	return diag.NewLocator(p.SQL).Locate(diag.List{diag.Errorf(diag.RunFailed, at, "%s", message)})
}

// Observe copies an engine's status to a job.
func (p *Program) Observe(job *store.Job, status executor.Status) {
	job.State, job.Error = store.State(status.State), spec.Scrub(status.Failure, p.Secrets)
	job.Report = store.Report{
		RowsRead: status.Rows.Read, RowsWritten: status.Rows.Written, Printed: status.Printed,
		Warnings: slices.Clone(p.Warnings), Diagnostics: p.Locate(job.Error, status.Span),
	}
	for _, warning := range status.Warnings {
		job.Report.Warnings = append(job.Report.Warnings, spec.Scrub(warning, p.Secrets))
	}
}
