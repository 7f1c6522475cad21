package planner

import (
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// forFlink is the state of writing a script down for Flink, statement by statement.
type forFlink struct {
	plan.Script
	source *syntax.Source
	// defined holds the options with which Flink has an object, or nil if it lacks it. An object that is
	// not listed is as the script left it, unless it is a stored one.
	defined map[*catalog.Object]*map[string]string
	// hinted holds the keys and values of the hints whose tables are known.
	hinted map[[2]string]bool
	// open says that the last step can take more statements.
	open bool
}

// piece is part of a statement's text: ours, or else a range of the expanded script.
type piece struct {
	text       string
	start, end int
}

func whole(f syntax.Fragment) piece { return piece{start: f.Offset, end: f.Offset + len(f.Text)} }

// emit adds a statement, which runs in the current database.
func (s *session) emit(kind plan.StatementKind, at diag.Span, pieces ...piece) *plan.Statement {
	s.sendID(s.database, at)
	return s.emitIn(s.database, kind, at, pieces...)
}

func (s *session) emitIn(database catalog.ID, kind plan.StatementKind, at diag.Span, pieces ...piece) *plan.Statement {
	f := s.flink
	st := plan.Statement{Kind: kind, Step: len(f.Steps), Catalog: database.Catalog, Database: database.Database, Span: at, Settings: maps.Clone(s.settings)}
	maps.DeleteFunc(st.Settings, func(key, _ string) bool { return !strings.HasPrefix(key, "table.") })
	if f.open {
		st.Step--
	}
	for _, p := range pieces {
		st.Origins = append(st.Origins, f.source.Origins(p.start, p.end, len(st.Text))...)
		st.Text += p.text + f.source.Text[p.start:p.end]
	}
	f.Statements = append(f.Statements, st)
	return &f.Statements[len(f.Statements)-1]
}

// translate plans a statement, and adds what Flink gets of it.
func (s *session) translate(st syntax.Statement) {
	effective := s.prepare(st)
	reached := s.awaited
	before := len(s.diags)
	outputs := len(s.result.Outputs)
	s.statement(st)
	if s.awaited > reached {
		return
	}
	if st.Broken || s.diags[before:].HasErrors() {
		s.sendNamed(st)
	}
	switch n := st.Node.(type) {
	case *ast.Use, *ast.Set, *ast.Reset, *ast.Explain, *ast.Show, *ast.ShowCreate, *ast.Describe:
	case *ast.Jar:
		if !n.Remove && s.library().Find(n.Path.Value) == nil {
			s.emit(plan.Define, st.Span, whole(st.Fragment))
		}
	case *ast.StatementSet:
		s.emitWrites(st, st.Inserts, outputs)
	case *ast.Opaque:
		s.emitOpaque(st, n)
	default:
		switch create, _ := n.(*ast.CreateTable); {
		case st.Kind == "insert" || st.Kind == "select" && s.Mode != Job || effective && create != nil && create.As != nil:
			s.emitWrites(st, []syntax.Fragment{st.Fragment}, outputs)
		case st.Kind != "select" && effective:
			s.emitDefinition(st)
		}
	}
}

// joinStep opens a step for a statement that reads rows, unless the last can take it.
func (s *session) joinStep(at diag.Span) {
	f := s.flink
	if !f.open {
		f.Steps = append(f.Steps, nil)
		f.open = true
	} else {
		s.checkOneJob(at, queryDifference(f.Steps[len(f.Steps)-1], s.settings))
	}
	f.Steps[len(f.Steps)-1] = s.settings
}

// emitWrites adds statements that run together, whose outputs are the script's from the given one on.
func (s *session) emitWrites(st syntax.Statement, texts []syntax.Fragment, outputs int) {
	f := s.flink
	s.joinStep(firstWord(st))
	for i, text := range texts {
		var output string
		if outputs+i < len(s.result.Outputs) {
			output = s.result.Outputs[outputs+i].Name
		}
		at := f.source.Origin(text.Offset, text.Offset+len(text.Text))
		if st.Broken {
			s.emit(plan.Insert, at, whole(text))
			continue
		}
		switch n := st.Node.(type) {
		case *ast.Insert:
			s.emitInsert(n, text, at, output)
		case *ast.StatementSet:
			s.emitInsert(n.Inserts[i], text, at, output)
		case *ast.CreateTable:
			s.emitTableAs(n, text, at, output)
		default:
			s.emit(plan.Query, at, whole(text)).Output = output
		}
	}
	f.open = !s.settings.Batch()
}

// queryDifference names a setting that shapes queries, and that differs between two places.
func queryDifference(a, b settings.Values) string {
	if a.Batch() != b.Batch() {
		return "execution.runtime-mode"
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if strings.HasPrefix(key, "table.") && a[key] != b[key] {
			return key
		}
	}
	return ""
}

func (s *session) emitInsert(n *ast.Insert, text syntax.Fragment, at diag.Span, output string) {
	tokens := codeTokens(text.Text)
	verb := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Key == "INTO" || t.Key == "OVERWRITE" })
	all := whole(text)
	if tokens[0].Key == "EXECUTE" {
		all.start += tokens[1].Start
	}
	if s.Mode != Debug {
		s.emit(plan.Insert, at, all)
		return
	}
	// The table's name goes, with its hints: a debug run has no sink to open.
	last := verb + 2*len(n.Table.Parts) - 1
	if tokens[verb+1].Key == "TABLE" {
		last++
	}
	if last+1 < len(tokens) && tokens[last+1].Key == "/*+" {
		last += slices.IndexFunc(tokens[last:], func(t syntax.Token) bool { return t.Key == "*/" })
	}
	s.emit(plan.Insert, at, piece{start: all.start, end: text.Offset + tokens[verb].End},
		piece{text: " " + s.standIn(s.tableID(n.Table), output, at)}, piece{start: text.Offset + tokens[last].End, end: all.end})
}

// emitTableAs splits CREATE TABLE AS, so that its INSERT joins the job like any other.
func (s *session) emitTableAs(n *ast.CreateTable, text syntax.Fragment, at diag.Span, output string) {
	o := s.catalog.Get(s.tableID(n.Name))
	tokens := syntax.Tokens(text.Text)
	query := 0
	for depth := 0; query < len(tokens)-1 && (depth > 0 || tokens[query].Key != "AS"); query++ {
		depth += map[string]int{"(": 1, ")": -1}[tokens[query].Key]
	}
	if o == nil || s.tableAsColumns[o] == nil {
		s.errorf(diag.Unsupported, at, "CREATE TABLE AS needs a query whose columns Sluice can tell; write CREATE TABLE, and then INSERT")
		return
	}
	target := backticked(o.ID.Path(), ".")
	kind := plan.Define
	if s.outside(o.ID) {
		kind = plan.Change
	}
	if n.Replace && (s.Mode != Debug || kind == plan.Define) {
		s.emit(kind, at, piece{text: "DROP TABLE IF EXISTS " + target})
	}
	if s.Mode == Debug {
		s.flink.defined[o] = nil
		s.send(o, at)
		target = s.standIn(o.ID, output, at)
	} else {
		s.reachDefinition(o, at)
		s.emit(kind, at, piece{text: createStatement(o, false, inClear)})
	}
	s.emit(plan.Insert, at, piece{text: "INSERT INTO " + target + " (" + backticked(s.tableAsColumns[o], ", ") + ")"},
		piece{start: text.Offset + tokens[query].End, end: text.Offset + len(text.Text)})
}

// standIn defines a table that takes rows as another does, and sends them to a debug session's output.
func (s *session) standIn(id catalog.ID, output string, at diag.Span) string {
	changes := "any"
	for _, t := range s.result.traced {
		if sink := t.sink.Op.(*plan.Sink); sink.Output == output && sink.Table != nil {
			changes = sink.Table.Changelog.String()
		}
	}
	name := backticked(catalog.TableID(s.home().Catalog, s.home().Database, "$debug "+output).Path(), ".")
	s.emit(plan.Define, at, piece{text: "CREATE TEMPORARY TABLE " + name + " WITH ('connector' = 'sluice-debug', 'output' = " + ast.QuoteString(output) +
		", 'changes' = '" + changes + "') LIKE " + backticked(id.Path(), ".") + " (EXCLUDING ALL INCLUDING CONSTRAINTS INCLUDING PARTITIONS INCLUDING METADATA)"})
	return name
}

func (s *session) emitOpaque(st syntax.Statement, n *ast.Opaque) {
	switch first, _, _ := strings.Cut(n.What, " "); {
	case first == "SHOW" || first == "DESCRIBE" || first == "DESC":
	case !s.changesOutside(n):
		if !strings.Contains(n.What, "MODULE") {
			s.loseTrack(st.Span, "Sluice does not check "+n.What)
		}
		s.emit(plan.Define, st.Span, whole(st.Fragment))
	default: // It may start a job, so it is a step of its own.
		s.loseTrack(st.Span, "Sluice does not check "+n.What)
		s.flink.open = false
		s.emit(plan.Change, st.Span, whole(st.Fragment))
		s.flink.Steps = append(s.flink.Steps, s.settings)
	}
}

// changesOutside reports whether a statement that is not modelled may change more than the session.
func (s *session) changesOutside(n *ast.Opaque) bool {
	if strings.HasSuffix(n.What, "MODEL") && n.Name != nil {
		return s.outside(s.tableID(n.Name)) && !strings.Contains(n.What, "TEMPORARY")
	}
	return !strings.Contains(n.What, "MODULE") && !strings.HasPrefix(n.What, "SHOW") && !strings.HasPrefix(n.What, "DESC")
}

// script finishes the text for Flink.
func (s *session) script() *plan.Script {
	f := s.flink
	s.traceSecrets()
	if slices.ContainsFunc(f.Statements, func(st plan.Statement) bool { return st.Kind == plan.Change && st.Step == len(f.Steps) }) {
		f.Steps = append(f.Steps, s.settings)
	}
	for i, values := range f.Steps {
		f.Steps[i] = settings.Values(values).With("table.builtin-catalog-name", s.home().Catalog).With("table.builtin-database-name", s.home().Database)
	}
	for _, file := range s.result.Jars {
		f.Jars = append(f.Jars, file.Ref)
		f.Needs = slices.DeleteFunc(f.Needs, func(n plan.Need) bool { return file.Info.Meets(n.Need) })
	}
	return &f.Script
}
