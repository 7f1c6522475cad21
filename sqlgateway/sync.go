package sqlgateway

import (
	"cmp"
	"context"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
	"sluice/planner"
)

// DirtyRecords are rows that a run could not read or write.
type DirtyRecords struct {
	Total int64                   `json:"total"`
	Items []connector.DirtyRecord `json:"items" doc:"Of the first 1,000, all unless a limit is given."`
	Next  string                  `json:"next,omitempty"`
}

// DirtyRecords gives those of a run, as last seen.
func (w *Workspace) DirtyRecords(ctx context.Context, id Of) (*DirtyRecords, error) {
	run, err := w.store.Run(ctx, w.name, id.ID)
	if err != nil {
		return nil, err
	}
	var d store.Details
	if err := w.store.Attachment(ctx, run.ID, store.AttachedDetails, &d); err != nil {
		return nil, err
	}
	id.Limit = cmp.Or(id.Limit, connector.MaxDirtyRecords)
	page, err := store.PageAt(d.Dirty, id.Paging)
	records := &DirtyRecords{Items: page.Items, Next: page.Next}
	if run.Report.Sync != nil {
		records.Total = run.Report.Sync.Errors
	}
	return records, err
}

// ConvertRequest is a sync job to translate.
type ConvertRequest struct {
	Script
	Flink bool `json:"flink,omitempty" doc:"Write it for Flink, and refuse what only the embedded engine has."`
	// Unmasked is for a user's own process, which shows them nothing that is not in their file.
	Unmasked bool `json:"-"`
}

// Conversion is the script that a sync job runs as.
type Conversion struct {
	SQL         string         `json:"sql" doc:"With its secrets masked."`
	Diagnostics []diag.Located `json:"diagnostics" doc:"The job's warnings, at their places in its JSON."`
}

// describer asks MySQL for what a sync job leaves unsaid.
func (w *Workspace) describer(ctx context.Context) func(spec.Options) (*spec.Description, error) {
	return func(options spec.Options) (*spec.Description, error) {
		return jdbc.Describe(ctx, w.engine.Env, options)
	}
}

// Convert translates a sync job. Unlike a validation, it asks MySQL for the job's columns.
func (w *Workspace) Convert(ctx context.Context, request ConvertRequest) (*Conversion, error) {
	if !syntax.IsSyncJob(request.SQL) {
		return nil, fault.Invalid.New("this is no sync job, which is a JSON object")
	}
	p, err := w.prepare(ctx, request.Script, purpose{mode: planner.Validate})
	if err != nil {
		return nil, err
	}
	p.request.Describe = w.describer(ctx)
	if request.Flink {
		p.request.Engine = planner.Flink
	}
	p.Result, err = planner.Plan(p.request)
	if err != nil {
		return nil, err
	}
	p.add()
	if !p.Valid() {
		return nil, p.rejection()
	}
	sql := p.SyncJob.Masked
	if request.Unmasked && w.store == nil {
		sql = p.SyncJob.Source.Text
	}
	return &Conversion{flinkx.Verbatim(sql), p.located}, nil
}
