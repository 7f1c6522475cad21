package scripts

import (
	"context"

	"sluice/internal/base/fault"
	"sluice/internal/sql/diag"
	"sluice/internal/translate"
	"sluice/internal/translate/flinkx"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// ConvertRequest is a sync job to translate.
type ConvertRequest struct {
	api.Script
	Flink bool `json:"flink,omitempty" doc:"Write it for Flink, and refuse what only the embedded engine has."`
}

// Conversion is the script that a sync job runs as.
type Conversion struct {
	SQL         string         `json:"sql" doc:"With its secrets masked."`
	Diagnostics []diag.Located `json:"diagnostics" doc:"The job's warnings, at their places in its JSON."`
}

// Convert translates a sync job. Unlike a validation, it asks the job's database for its columns.
func (s *Service) Convert(ctx context.Context, caller api.Caller, q ConvertRequest) (*Conversion, error) {
	p, err := s.planSyncJob(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	return &Conversion{SQL: flinkx.Verbatim(p.SyncJob.Masked), Diagnostics: p.Located}, nil
}

// ConvertUnmasked is Convert with the job's passwords left in. It has no route: it is for a user's own
// process, which shows them nothing that is not in their file.
func (s *Service) ConvertUnmasked(ctx context.Context, caller api.Caller, q ConvertRequest) (*Conversion, error) {
	p, err := s.planSyncJob(ctx, caller, q)
	if err != nil {
		return nil, err
	}
	return &Conversion{SQL: flinkx.Verbatim(p.SyncJob.Source.Text), Diagnostics: p.Located}, nil
}

func (s *Service) planSyncJob(ctx context.Context, caller api.Caller, q ConvertRequest) (*planning.Planned, error) {
	if !translate.IsJobFile(q.SQL) {
		return nil, fault.Invalid.New("this is no sync job, which is a JSON object")
	}
	p, err := s.Planner.Prepare(ctx, caller, q.Script, planning.Purpose{Mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	p.Request.Describe = s.Planner.Describer(ctx, caller)
	if q.Flink {
		p.Request.Engine = planner.Flink
	}
	return p, p.PlanAsPrepared(ctx)
}
