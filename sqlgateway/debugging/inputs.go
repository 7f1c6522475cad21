package debugging

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/control/reconciler"
	"sluice/executor/local"
	"sluice/internal/base/fault"
	"sluice/internal/connector"
	"sluice/internal/connector/given"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/internal/planning"
)

const (
	// recentRows is how much is read of a table for which no input is chosen.
	recentRows = 1000
	// maxInputRows and maxInputBytes bound an input that is kept in memory.
	maxInputRows  = 100_000
	maxInputBytes = 8 << 20
)

var errTooManyRows = fmt.Errorf("its rows are more than %d, or than %d MiB", maxInputRows, maxInputBytes>>20)

// Input says what a debug run reads in a table's place. Give one of them, or twin with live.
type Input struct {
	Rows     []json.RawMessage `json:"rows,omitzero" doc:"Objects whose members are columns; $kind may be +I, -U, +U or -D."`
	CSV      *string           `json:"csv,omitempty" doc:"The same, with the names in its first row."`
	Generate int               `json:"generate,omitempty" doc:"So many rows, made up from the schema."`
	Sample   string            `json:"sample,omitempty" doc:"The id of a saved sample."`
	Twin     bool              `json:"twin,omitempty" doc:"The table's twin, from its start to its present end; with live, it is followed."`
	Live     bool              `json:"live,omitempty" doc:"The table itself, as production reads it."`
}

// UsedInput says what a debug run reads for a table.
type UsedInput struct {
	Table   string `json:"table"`
	Mode    string `json:"mode" enum:"rows,generated,sample,twin,recent,limited,live"`
	Message string `json:"message"`
}

// inputPolicy says how a run's inputs are chosen. The zero value is that of a debug session.
type inputPolicy struct {
	// allLive has every table read as production reads it.
	allLive bool
	// inMemory has every source read beforehand, since a test keeps their rows.
	inMemory bool
	// testCatalog is the catalog of a test, which may read nothing but the inputs that it gives.
	testCatalog *reconciler.Program
}

// inputs chooses what a script's sources read.
type inputs struct {
	service   *Service
	workspace string
	engine    local.Options
	script    *planning.Planned
	policy    inputPolicy

	chosen   map[string]planner.Input
	used     []UsedInput
	warnings []string
}

// sourceNamed finds a source by its name, with or without its database and catalog.
func sourceNamed(sources []*planner.Source, name string) (*planner.Source, error) {
	var found []*planner.Source
	var names []string
	for _, s := range sources {
		if t := s.Table; name == t.Name || name == t.Database+"."+t.Name || name == t.Path() {
			found = append(found, s)
		}
		names = append(names, s.Table.Name)
	}
	switch len(found) {
	case 0:
		return nil, fault.Invalid.New("inputs: the script reads no table %q; it reads %s", name, cmp.Or(strings.Join(names, ", "), "none"))
	case 1:
		return found[0], nil
	}
	return nil, fault.Invalid.New("inputs: the script reads several tables %q; give the full name, such as %s", name, found[0].Table.Path())
}

func (in *inputs) choose(ctx context.Context, asked map[string]Input) error {
	if in.policy.allLive {
		return nil
	}
	choices := map[*planner.Source]Input{}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		source, err := sourceNamed(in.script.Sources, name)
		if err != nil {
			return err
		}
		if _, twice := choices[source]; twice {
			return fault.Invalid.New("inputs: table %q is named twice", source.Table.Name)
		}
		choices[source] = asked[name]
	}

	in.chosen = map[string]planner.Input{}
	for _, source := range in.script.Sources {
		var err error
		switch choice, isChosen := choices[source]; {
		case isChosen:
			err = in.use(ctx, source, choice)
		case in.policy.testCatalog != nil:
			err = errors.New("the test has no input for it")
		default:
			err = in.useDefault(ctx, source)
		}
		if err != nil {
			return in.script.InputError(source, err)
		}
	}
	return nil
}

// report tells the user what a source reads.
func (in *inputs) report(s *planner.Source, mode, what string) {
	message := fmt.Sprintf("table %q reads %s", s.Table.Name, what)
	in.used = append(in.used, UsedInput{Table: s.Table.Path(), Mode: mode, Message: message})
}

func (in *inputs) use(ctx context.Context, s *planner.Source, choice Input) error {
	kinds := []bool{choice.Rows != nil, choice.CSV != nil, choice.Generate != 0, choice.Sample != "", choice.Twin || choice.Live}
	if first := slices.Index(kinds, true); first < 0 || slices.Contains(kinds[first+1:], true) {
		return errors.New("its input must be exactly one of rows, csv, generate, sample, twin and live")
	}
	if choice.Generate < 0 || max(choice.Generate, len(choice.Rows)) > maxInputRows {
		return fmt.Errorf("its input may have from 1 to %d rows", maxInputRows)
	}

	switch {
	case choice.Twin:
		twin, err := in.service.twinOf(s, !choice.Live)
		if err == nil {
			err = connector.Check(ctx, twin, in.engine.Env)
		}
		if err != nil {
			return fmt.Errorf("its twin: %w", err)
		}
		return in.useTwin(ctx, s, twin)
	case choice.Live:
		in.report(s, "live", "live, and changes nothing there")
		return in.useLive(ctx, s)
	}
	return in.useRows(ctx, s, choice)
}

func (in *inputs) useRows(ctx context.Context, s *planner.Source, choice Input) error {
	warn := func(message string) {
		in.warnings = append(in.warnings, fmt.Sprintf("table %q: %s", s.Table.Name, message))
	}
	target := given.NewTarget(s.Table.Options, s.Columns, warn)
	var rows given.Rows
	var err error
	mode := "rows"
	origin := "given with the request"
	switch {
	case choice.CSV != nil:
		rows, err = target.FromCSV(*choice.CSV)
	case choice.Generate > 0:
		mode = "generated"
		origin = "made up from its schema"
		key := api.Map(s.Table.PrimaryKey, func(i int) string { return s.Table.Columns[i].Name })
		rows, err = given.Generate(choice.Generate, s.Columns, key)
	case choice.Sample != "":
		sample, absent := in.service.Host.Sample(ctx, in.workspace, choice.Sample)
		if absent != nil {
			return absent
		}
		mode = "sample"
		origin = "of the sample taken at " + sample.Created.String()
		rows, err = target.FromJSON(sample.Content)
	default:
		rows, err = target.FromJSON(choice.Rows)
	}
	if err != nil {
		return err
	}

	if hasUpdates(rows) && s.LookedUp {
		return errors.New("it is looked up, so give its rows as they stand, without updates or deletes")
	}
	if hasUpdates(rows) && s.Table.Changelog.InsertOnly() {
		warn("its rows have updates or deletes, and in production it has only inserts")
		rows.Changes = types.AllChanges
	}
	noun := "rows"
	if rows.Count == 1 {
		noun = "row"
	}
	in.report(s, mode, fmt.Sprintf("%d %s %s", rows.Count, noun, origin))
	return in.keep(s, rows)
}

func hasUpdates(rows given.Rows) bool { return rows.Changes&^types.Insert != 0 }

// keep makes rows in memory a source's input.
func (in *inputs) keep(s *planner.Source, rows given.Rows) error {
	if rows.Count > maxInputRows || len(rows.Text) > maxInputBytes {
		return errTooManyRows
	}
	in.chosen[s.Table.Path()] = planner.Input{Rows: &rows.Text, Changes: rows.Changes &^ types.Insert}
	return nil
}

func (in *inputs) readAndKeep(ctx context.Context, s *planner.Source, table *plan.Table) error {
	rows, err := readAll(ctx, in.engine, s, table)
	if err != nil {
		return err
	}
	return in.keep(s, rows)
}

func (in *inputs) useTwin(ctx context.Context, s *planner.Source, twin *plan.Table) error {
	in.report(s, "twin", "its twin, "+spec.PlaceOf(twin.Options))
	if in.policy.inMemory {
		return in.readAndKeep(ctx, s, twin)
	}
	in.chosen[s.Table.Path()] = planner.Input{Options: twin.Options, Bounded: twin.Bounded}
	return nil
}

func (in *inputs) useLive(ctx context.Context, s *planner.Source) error {
	if in.policy.inMemory {
		return in.readAndKeep(ctx, s, s.Table)
	}
	return nil
}

// useDefault follows the connector's declaration, which keeps a debug run from reading all of a large
// table, or from waiting for rows.
func (in *inputs) useDefault(ctx context.Context, s *planner.Source) error {
	declared := spec.DebugInputOf(s.Table.Connector)
	onFlink := in.script.Cluster != nil
	switch {
	case declared != spec.DebugFirstRows && declared != spec.DebugLatestRows:
		return in.useLive(ctx, s)
	case declared == spec.DebugFirstRows && (!s.Scanned || in.policy.inMemory && s.LookedUp):
		in.report(s, "live", "the table itself, and changes nothing there")
		return in.useLive(ctx, s)
	case s.Unsupported != "" || onFlink && s.LookedUp:
		in.report(s, "live", "live, since Sluice cannot read a part of it for Flink")
		return in.useLive(ctx, s)
	case declared == spec.DebugFirstRows:
		in.report(s, "limited", fmt.Sprintf("at most %d rows of %s", recentRows, spec.PlaceOf(s.Table.Options)))
		return in.usePart(ctx, s, &plan.Part{Rows: recentRows})
	}

	if twin, err := in.service.twinOf(s, true); err == nil {
		err := connector.Check(ctx, twin, in.engine.Env)
		if err == nil {
			return in.useTwin(ctx, s, twin)
		}
		if !errors.Is(err, connector.ErrNotFound) {
			return err
		}
	}
	in.report(s, "recent", fmt.Sprintf("the latest %d records of %s", recentRows, spec.PlaceOf(s.Table.Options)))
	return in.usePart(ctx, s, &plan.Part{Rows: recentRows, Latest: true})
}

func (in *inputs) usePart(ctx context.Context, s *planner.Source, part *plan.Part) error {
	if in.policy.inMemory || in.script.Cluster != nil { // Flink's connectors cannot read a part.
		table := *s.Table
		table.Part = part
		return in.readAndKeep(ctx, s, &table)
	}
	in.chosen[s.Table.Path()] = planner.Input{Part: part}
	return nil
}

// readAll gives all rows of a variant of a source, such as its twin or a part of it.
func readAll(ctx context.Context, engine local.Options, s *planner.Source, table *plan.Table) (given.Rows, error) {
	if !table.Bounded && table.Part == nil {
		return given.Rows{}, errors.New("it has no end, so its rows cannot be kept; give it rows, a sample or its twin")
	}
	dataflow, err := s.Reading(table)
	if err != nil {
		return given.Rows{}, err
	}

	var all given.Rows
	var text []byte
	engine.Debug = true
	engine.Env.Warn = func(string) {}
	engine.Output = func(_ context.Context, _ string, b *vec.Batch) error {
		rows, err := given.Of(b, s.Columns)
		text = append(text, rows.Text...)
		all.Count += rows.Count
		all.Changes |= rows.Changes
		if all.Count > maxInputRows || len(text) > maxInputBytes {
			return errTooManyRows
		}
		return err
	}
	err = local.Start(ctx, dataflow, engine).Wait()
	all.Text = string(text)
	return all, err
}
