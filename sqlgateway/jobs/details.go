package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/executor"
	"sluice/internal/connector"
	"sluice/sqlgateway/api"
)

// logTimeout bounds the reading of a cluster's logs.
const logTimeout = time.Minute

// Details are a run's graph, checkpoints and failures, as last seen.
type Details struct {
	Vertices    []executor.Vertex       `json:"operators"`
	Checkpoints []executor.Checkpoint   `json:"checkpoints"`
	Exceptions  []executor.Exception    `json:"exceptions"`
	Samples     []Sample                `json:"samples" doc:"Its progress since it started, the oldest first; the older, the further apart."`
	Dirty       []connector.DirtyRecord `json:"dirty,omitempty" doc:"Absent here, since they have a route of their own."`
}

// Sample is a run's progress at one time.
type Sample struct {
	Time        api.Time `json:"time"`
	RowsRead    int64    `json:"rowsRead"`
	RowsWritten int64    `json:"rowsWritten"`
	Lag         int64    `json:"lag" doc:"The records that its sources have yet to read, where they can tell."`
	Watermark   api.Time `json:"watermark,omitzero" doc:"The least of its operators' watermarks, if it has any."`
}

func sampleOf(s store.Sample) Sample {
	return Sample{Time: api.Time(s.Time), RowsRead: s.RowsRead, RowsWritten: s.RowsWritten, Lag: s.Lag, Watermark: api.Time(s.Watermark)}
}

func (s *Service) readDetails(ctx context.Context, caller api.Caller, id string) (*store.Run, *store.Details, error) {
	run, err := s.Store.Run(ctx, caller.Workspace, id)
	if err != nil {
		return nil, nil, err
	}
	if seen := s.newerObservation(run.ID, run.Outcome); seen != nil {
		run.Report = seen.Report
		return run, &seen.Details, nil
	}
	details := &store.Details{}
	return run, details, s.Store.Attachment(ctx, run.ID, store.AttachedDetails, details)
}

// Details gives a run's graph, metrics, checkpoints and exceptions, as last seen.
func (s *Service) Details(ctx context.Context, caller api.Caller, q api.ID) (*Details, error) {
	_, stored, err := s.readDetails(ctx, caller, q.ID)
	if err != nil {
		return nil, err
	}
	return &Details{
		Vertices:    append([]executor.Vertex{}, stored.Vertices...),
		Checkpoints: append([]executor.Checkpoint{}, stored.Checkpoints...),
		Exceptions:  append([]executor.Exception{}, stored.Exceptions...),
		Samples:     api.Map(stored.Samples, sampleOf),
	}, nil
}

// DirtyRecords are rows that a run could not read or write.
type DirtyRecords struct {
	Total int64                   `json:"total"`
	Items []connector.DirtyRecord `json:"items" doc:"Of the first 1,000, all unless a limit is given."`
	Next  string                  `json:"next,omitempty"`
}

// DirtyRecords gives those of a run, as last seen.
func (s *Service) DirtyRecords(ctx context.Context, caller api.Caller, q api.Sublist) (*DirtyRecords, error) {
	run, stored, err := s.readDetails(ctx, caller, q.ID)
	if err != nil {
		return nil, err
	}
	q.Limit = cmp.Or(q.Limit, connector.MaxDirtyRecords)
	page, err := api.PageAt(stored.Dirty, q.Paging)
	records := &DirtyRecords{Items: page.Items, Next: page.Next}
	if run.Report.Sync != nil {
		records.Total = run.Report.Sync.Errors
	}
	return records, err
}

// Log is the lines of a run's log.
type Log struct {
	Lines []string `json:"lines"`
}

// Log gives a run's history, its warnings, what it has printed, and what Flink's logs say of it.
func (s *Service) Log(ctx context.Context, caller api.Caller, q api.ID) (*Log, error) {
	run, err := s.Store.Run(ctx, caller.Workspace, q.ID)
	if err != nil {
		return nil, err
	}
	s.freshen(run.ID, &run.Outcome)
	events, err := s.Store.Events(ctx, caller.Workspace, run.JobID, run.ID, store.Paging{Limit: store.MaxPageSize})
	if err != nil {
		return nil, err
	}

	lines := []string{}
	for _, e := range slices.Backward(events.Items) {
		lines = append(lines, fmt.Sprintf("%s %s: %s", e.Created, e.Type, e.Message))
	}
	for _, warning := range run.Report.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	lines = append(lines, run.Report.Printed...)
	if run.Cluster == "" || run.Started == 0 {
		return &Log{Lines: lines}, nil
	}
	flinks, err := s.flinkLog(ctx, run)
	return &Log{Lines: append(lines, flinks...)}, err
}

func (s *Service) flinkLog(ctx context.Context, run *store.Run) ([]string, error) {
	program, err := reconciler.ProgramOf(ctx, s.Store, run)
	if err != nil {
		return nil, err
	}
	program.Hidden, err = s.Sandbox.SecretValues(ctx, run.Workspace) // A cluster's log may speak of other jobs too.
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	var lines []string
	cluster, err := s.Engines.Cluster(ctx, run.Workspace, run.Cluster)
	if err == nil {
		lines, err = cluster.Logs(ctx, program.Task("", run))
	}
	if err != nil {
		lines = append(lines, "Flink's own logs cannot be read: "+err.Error())
	}
	if len(lines) == 0 {
		return nil, nil
	}
	scrubbed := program.Scrub(strings.Join(lines, "\n")) // As one text, since a secret may span lines.
	return strings.Split(scrubbed, "\n"), nil
}
