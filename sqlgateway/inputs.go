package sqlgateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice/executor/local"
	"sluice/internal/base/fault"
	"sluice/internal/connector/given"
	"sluice/internal/connector/kafka"
	"sluice/internal/connector/registry"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
	"sluice/planner"
)

const (
	// recentRows is what is read of a topic or a table for which nothing is chosen.
	recentRows = 1000
	// maxInputRows and maxInputBytes bound an input that is held whole.
	maxInputRows  = 100_000
	maxInputBytes = 8 << 20
)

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

// inputs is the state of choosing what a script's sources read.
type inputs struct {
	*Workspace
	script *planned
	// held says that the rows of every source are wanted, as a test needs them, and onFlink that the engine cannot read a part.
	held, onFlink bool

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

func (in *inputs) choose(ctx context.Context, asked map[string]Input, closed bool) error {
	in.chosen = map[string]planner.Input{}
	choices := map[*planner.Source]*Input{}
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		source, err := sourceNamed(in.script.Sources, name)
		if err != nil {
			return err
		} else if choices[source] != nil {
			return fault.Invalid.New("inputs: table %q is named twice", source.Table.Name)
		}
		choices[source] = new(asked[name])
	}
	for _, source := range in.script.Sources {
		var err error
		if choice := choices[source]; choice != nil {
			err = in.take(ctx, source, *choice)
		} else if closed {
			err = errors.New("the test has no input for it")
		} else {
			err = in.takeDefault(ctx, source)
		}
		if err != nil {
			return in.script.blame(source, err)
		}
	}
	return nil
}

// blame places a failure to reach or to read a table at that table.
func (p *planned) blame(source *planner.Source, err error) error {
	if fault.KindOf(err) != fault.Internal {
		return err
	}
	d := diag.Errorf(diag.BadInput, source.Span, "table %q: %s", source.Table.Name, p.scrub(err.Error()))
	return &Rejection{p.locator.Locate(diag.List{d})}
}

func (in *inputs) say(s *planner.Source, mode, format string, args ...any) {
	in.used = append(in.used, UsedInput{s.Table.Path(), mode, fmt.Sprintf("table %q reads ", s.Table.Name) + fmt.Sprintf(format, args...)})
}

func (in *inputs) take(ctx context.Context, s *planner.Source, choice Input) error {
	kinds := []bool{choice.Rows != nil, choice.CSV != nil, choice.Generate != 0, choice.Sample != "", choice.Twin || choice.Live}
	if first := slices.Index(kinds, true); first < 0 || slices.Contains(kinds[first+1:], true) {
		return errors.New("its input must be exactly one of rows, csv, generate, sample, twin and live")
	}
	if choice.Generate < 0 || max(choice.Generate, len(choice.Rows)) > maxInputRows {
		return fmt.Errorf("its input may have from 1 to %d rows", maxInputRows)
	}
	warn := func(message string) {
		in.warnings = append(in.warnings, fmt.Sprintf("table %q: %s", s.Table.Name, message))
	}
	var rows given.Rows
	var err error
	mode, what := "rows", "given with the request"
	switch {
	case choice.Twin:
		twin, err := in.twinOf(s, !choice.Live)
		if err == nil {
			err = registry.Check(ctx, twin, in.engine.Env)
		}
		if err != nil {
			return fmt.Errorf("its twin: %w", err)
		}
		return in.takeTwin(ctx, s, twin)
	case choice.Live:
		return in.takeLive(ctx, s, "live, and changes nothing there")
	case choice.CSV != nil:
		rows, err = given.FromCSV(*choice.CSV, s.Columns, warn)
	case choice.Generate > 0:
		var key []string
		for _, i := range s.Table.PrimaryKey {
			key = append(key, s.Table.Columns[i].Name)
		}
		mode = "generated"
		what = "made up from its schema"
		rows, err = given.Generate(choice.Generate, s.Columns, key)
	case choice.Sample != "":
		sample, absent := in.GetSample(ctx, ID{choice.Sample})
		if absent != nil {
			return absent
		}
		mode = "sample"
		what = "of the sample taken at " + sample.Created.String()
		rows, err = given.FromJSON(sample.Content, s.Columns, warn)
	default:
		rows, err = given.FromJSON(choice.Rows, s.Columns, warn)
	}
	if changes := rows.Changes&^types.Insert != 0; changes && s.LookedUp {
		return errors.New("it is looked up, so give its rows as they stand, without updates or deletes")
	} else if changes && s.Table.Changelog.InsertOnly() {
		warn("its rows have updates or deletes, and in production it has only inserts")
		rows.Changes = types.AllChanges
	}
	in.say(s, mode, "%d row%s %s", rows.Count, map[bool]string{true: "s"}[rows.Count != 1], what)
	return cmp.Or(err, in.hold(s, rows))
}

func (in *inputs) hold(s *planner.Source, rows given.Rows) error {
	if rows.Count > maxInputRows || len(rows.Text) > maxInputBytes {
		return errTooManyRows
	}
	in.chosen[s.Table.Path()] = planner.Input{Rows: &rows.Text, Changes: rows.Changes &^ types.Insert}
	return nil
}

func (in *inputs) readAndHold(ctx context.Context, s *planner.Source, table *plan.Table) error {
	rows, err := in.read(ctx, s, table)
	return cmp.Or(err, in.hold(s, rows))
}

func (in *inputs) takeTwin(ctx context.Context, s *planner.Source, twin *plan.Table) error {
	in.say(s, "twin", "its twin, %s", placeOf(twin))
	if in.held {
		return in.readAndHold(ctx, s, twin)
	}
	in.chosen[s.Table.Path()] = planner.Input{Options: twin.Options, Bounded: twin.Bounded}
	return nil
}

func (in *inputs) takeLive(ctx context.Context, s *planner.Source, how string) error {
	if how != "" {
		in.say(s, "live", "%s", how)
	}
	if in.held {
		return in.readAndHold(ctx, s, s.Table)
	}
	return nil
}

// takeDefault keeps a debug run from reading all of a topic or a table, or from waiting for rows.
func (in *inputs) takeDefault(ctx context.Context, s *planner.Source) error {
	topic := spec.IsKafka(s.Table.Connector)
	table := s.Table.Connector == "jdbc"
	switch {
	case !topic && !table:
		return in.takeLive(ctx, s, "")
	case table && (!s.Scanned || in.held && s.LookedUp):
		return in.takeLive(ctx, s, "the table itself, and changes nothing there")
	case s.Unsupported != "" || in.onFlink && s.LookedUp:
		return in.takeLive(ctx, s, "live, since Sluice cannot read a part of it for Flink")
	}
	if twin, err := in.twinOf(s, true); topic && err == nil {
		if err := registry.Check(ctx, twin, in.engine.Env); err == nil {
			return in.takeTwin(ctx, s, twin)
		} else if !errors.Is(err, kafka.ErrNoTopic) {
			return err
		}
	}
	part := *s.Table
	part.Part = (&plan.Part{Rows: recentRows, Latest: topic})
	if topic {
		in.say(s, "recent", "the latest %d records of %s", recentRows, placeOf(s.Table))
	} else {
		in.say(s, "limited", "at most %d rows of %s", recentRows, placeOf(s.Table))
	}
	if in.held || in.onFlink {
		return in.readAndHold(ctx, s, &part)
	}
	in.chosen[s.Table.Path()] = planner.Input{Part: part.Part}
	return nil
}

func placeOf(t *plan.Table) string {
	if spec.IsKafka(t.Connector) {
		return "topic " + cmp.Or(t.Options[spec.KafkaTopics.Key], t.Options[spec.KafkaTopicPattern.Key])
	}
	return "table " + spec.JDBCTable.Get(t.Options)
}

var errTooManyRows = fmt.Errorf("its rows are more than %d, or than %d MiB", maxInputRows, maxInputBytes>>20)

// read gives all rows of a variant of a source.
func (w *Workspace) read(ctx context.Context, s *planner.Source, table *plan.Table) (given.Rows, error) {
	if !table.Bounded && table.Part == nil {
		return given.Rows{}, errors.New("it has no end, so its rows cannot be kept; give it rows, a sample or its twin")
	}
	d, err := s.Reading(table)
	if err != nil {
		return given.Rows{}, err
	}
	var all given.Rows
	var text []byte
	options := w.engine
	options.Debug = true
	options.Env.Warn = func(string) {}
	options.Output = func(_ context.Context, _ string, b *vec.Batch) error {
		rows, err := given.Of(b, s.Columns)
		text = append(text, rows.Text...)
		all.Count = all.Count + rows.Count
		all.Changes = all.Changes | rows.Changes
		if all.Count > maxInputRows || len(text) > maxInputBytes {
			return errTooManyRows
		}
		return err
	}
	err = local.Start(ctx, d, options).Wait()
	all.Text = string(text)
	return all, err
}
