package reconciler

import (
	"maps"
	"slices"

	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax"
)

// observeTransfer adds the figures of a copy to the report of a sync job, or of a script that has used its options.
func (p *Program) observeTransfer(run *store.Run, status executor.Status) {
	t := status.Transfer
	r := &run.Report
	if t == nil || !syntax.IsSyncJob(p.SQL) && t.Errors == 0 && t.EndLocation == "" {
		return
	}

	writeErrors := t.Errors - t.ReadErrors
	r.Sync = t
	r.RowsRead += t.ReadErrors
	r.RowsWritten = max(r.RowsWritten-writeErrors, 0)
	if scan := p.incrementalScan(); scan != nil && t.EndLocation != "" {
		run.Progress.Location = &store.Location{Of: spec.IncrementID(scan.Options), Value: t.EndLocation}
	}
}

// Dirty gives a run's dirty records, with the program's secrets masked.
func (p *Program) Dirty(status executor.Status) []connector.DirtyRecord {
	records := slices.Clone(status.Dirty)
	for i, r := range records {
		records[i].Error = p.Scrub(r.Error)
		records[i].Row = p.Scrub(r.Row)
	}
	return records
}

// incrementalScan is the table that the program reads incrementally, if there is exactly one.
func (p *Program) incrementalScan() (found *plan.Table) {
	for _, d := range p.Dataflows {
		for _, n := range d.Nodes {
			if scan, ok := n.Op.(*plan.Scan); ok && spec.IncrementID(scan.Table.Options) != "" {
				if found != nil {
					return nil
				}
				found = scan.Table
			}
		}
	}
	return found
}

// continueFrom has the program's incremental read begin where an earlier run's ended.
func (p *Program) continueFrom(at *store.Location) {
	if at == nil {
		return
	}
	scan := p.incrementalScan()
	if scan == nil || spec.IncrementID(scan.Options) != at.Of {
		return
	}
	// After the first call the engine is reading the options, so they must not be set again.
	if continued := spec.ContinueFrom(scan.Options, at.Value); !maps.Equal(continued, scan.Options) {
		scan.Options = continued
	}
}
