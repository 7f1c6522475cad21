package jobs

import (
	"cmp"
	"context"
	"slices"

	"sluice/catalog"
	"sluice/control/reconciler"
	"sluice/control/store"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

// LineageGraph is how data flows through the current versions of all jobs.
type LineageGraph struct {
	Datasets []*Dataset    `json:"datasets"`
	Jobs     []*JobLineage `json:"jobs"`
}

// Dataset is a topic, a database's table or a folder, under whatever names the jobs know it. A table of another
// connector is a dataset by itself.
type Dataset struct {
	ID        string   `json:"id"`
	Name      string   `json:"name" doc:"That of a saved table, or else the first that a job gives it."`
	Connector string   `json:"connector,omitempty"`
	Location  string   `json:"location,omitempty"`
	Tables    []string `json:"tables,omitempty" doc:"The ids of the saved tables that jobs reach it by."`
	Columns   []string `json:"columns"`
}

// JobLineage is what one job reads and writes.
type JobLineage struct {
	ID         string       `json:"id"`
	Name       string       `json:"name"`
	State      api.State    `json:"state"`
	Reads      []string     `json:"reads" doc:"The ids of datasets."`
	Writes     []string     `json:"writes"`
	Flows      []ColumnFlow `json:"flows"`
	Incomplete bool         `json:"incomplete,omitempty" doc:"The job uses something that Sluice cannot see into."`
}

// ColumnFlow says that one column goes into another.
type ColumnFlow struct {
	From DatasetColumn `json:"from"`
	To   DatasetColumn `json:"to"`
	Kind string        `json:"kind" enum:"copied,derived,condition" doc:"A condition, of a filter, a join or a group, decides which rows there are, and goes into no one column."`
}

// DatasetColumn is a column of a dataset.
type DatasetColumn struct {
	Dataset string `json:"dataset"`
	Column  string `json:"column,omitempty"`
}

// LineageGraph plans the current version of every job, and joins their lineage where they share data.
func (s *Service) LineageGraph(ctx context.Context, caller api.Caller, _ struct{}) (*LineageGraph, error) {
	all, err := s.findCurrent(ctx, caller, func(*reconciler.Program) bool { return true })
	if err != nil {
		return nil, err
	}
	g := &lineageBuilder{byID: map[string]*Dataset{}}
	g.Datasets = []*Dataset{}
	g.Jobs = []*JobLineage{}
	for _, job := range all {
		traced := &JobLineage{
			ID:     job.row.ID,
			Name:   job.row.Name,
			State:  api.State(job.row.State),
			Reads:  []string{},
			Writes: []string{},
			Flows:  []ColumnFlow{},
		}
		g.Jobs = append(g.Jobs, traced)

		purpose := planning.Purpose{Mode: planner.Validate, Frozen: job.program}
		p, err := s.Planner.Plan(ctx, caller, scriptOf(job.program.Definition), purpose)
		traced.Incomplete = err != nil || !p.Valid()
		if !traced.Incomplete {
			g.add(traced, job.program, p)
		}
	}
	return &g.LineageGraph, ctx.Err()
}

type lineageBuilder struct {
	LineageGraph
	byID map[string]*Dataset
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (g *lineageBuilder) add(job *JobLineage, program *reconciler.Program, p *planning.Planned) {
	tables := p.TracedTables()
	datasets := map[catalog.ID]*Dataset{}
	at := func(id catalog.ID, column string) DatasetColumn {
		if datasets[id] == nil {
			table := cmp.Or(tables[id], &plan.Table{})
			location := program.Scrub(spec.Location(table.Options))
			datasets[id] = g.dataset(job, id, table, savedTableOf(id, program, p.Base), location)
		}
		if column != "" {
			datasets[id].Columns = appendNew(datasets[id].Columns, column)
		}
		return DatasetColumn{datasets[id].ID, column}
	}
	for _, l := range p.Lineage() {
		job.Incomplete = job.Incomplete || l.Incomplete
		if l.Target == nil {
			continue
		}
		for _, id := range l.Reads {
			job.Reads = appendNew(job.Reads, at(id, "").Dataset)
		}
		target := at(*l.Target, "")
		job.Writes = appendNew(job.Writes, target.Dataset)
		for _, c := range l.Columns {
			to := at(*l.Target, c.Name)
			kind := "copied"
			if c.Derived {
				kind = "derived"
			}
			for _, o := range c.Origins {
				job.Flows = append(job.Flows, ColumnFlow{at(o.Table, o.Column), to, kind})
			}
		}
		for _, o := range l.Conditions {
			job.Flows = append(job.Flows, ColumnFlow{at(o.Table, o.Column), target, "condition"})
		}
	}
}

// savedTableOf gives the id of the saved table that a job means by a name, if it means one that is still there.
func savedTableOf(id catalog.ID, program *reconciler.Program, base *store.Catalog) string {
	if !slices.ContainsFunc(program.Catalog, func(o *catalog.Object) bool { return o.ID == id }) {
		return ""
	}
	for _, given := range program.Tables {
		if o, err := base.Table(given); err == nil && o.ID.Name == id.Name {
			return given
		}
	}
	if base.Snapshot[id] == nil {
		return ""
	}
	return store.TableID(id)
}

func (g *lineageBuilder) dataset(job *JobLineage, id catalog.ID, table *plan.Table, saved, location string) *Dataset {
	key := store.Digest(cmp.Or(location, saved, job.ID+id.String()))[:32]
	d := g.byID[key]
	if d == nil {
		d = &Dataset{ID: key, Name: id.Name, Connector: table.Connector, Location: location, Columns: []string{}}
		g.byID[key] = d
		g.Datasets = append(g.Datasets, d)
	}
	if saved != "" {
		d.Tables = appendNew(d.Tables, saved)
		if d.Tables[0] == saved {
			d.Name = id.Name
			d.Connector = table.Connector
		}
	}
	for _, c := range table.Columns {
		d.Columns = appendNew(d.Columns, c.Name)
	}
	return d
}
