package clients

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"sluice/internal/base/fault"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients/resultset"
	"sluice/sqlgateway/internal/planning"
)

// ClusterKey is the setting that names the cluster of a session's queries and jobs.
const ClusterKey = "sluice.cluster"

// clientKeys start the settings that describe a client or a deployment. Flink's SQL client sends all of
// its own, which must not reach a job.
var clientKeys = []string{
	"sluice.", "sql-client.", "sql-gateway.", "jobmanager.", "taskmanager.", "rest.", "env.", "$internal.", "execution.target",
	"execution.attached", "execution.shutdown-on-attached-exit", "pipeline.jars", "pipeline.classpaths",
	"table.dml-sync", "table.resources.",
}

// statement is the running of one operation.
type statement struct {
	*Service
	StatementRequest
	caller  api.Caller
	session *session
	result  *resultset.Set
	// configures refuses what reads or writes rows.
	configures bool
	// yield lets the session's next statement start.
	yield func()

	state sessionState
	// settings are the session's, with the statement's own.
	settings map[string]string
}

func (s *statement) run(ctx context.Context) error {
	s.state = s.session.current()
	s.settings = api.Overlay(s.state.Config, s.ExecutionConfig)
	err := s.dispatch(ctx)
	if rejected, ok := errors.AsType[*api.Rejection](err); ok {
		return fault.Invalid.New("%s", s.render(rejected.Diagnostics))
	}
	return err
}

func (s *statement) render(diagnostics []diag.Located) string {
	var b strings.Builder
	locator := diag.NewLocator(scriptmask.Blank(s.Statement))
	for _, d := range diagnostics {
		b.WriteString(locator.Render("statement", d))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// spell gives the words of a short statement, with ? for each that is no keyword.
func spell(words []syntax.Token) string {
	const longest = 8
	var keys []string
	for _, word := range words[:min(len(words), longest)] {
		if word.Kind != syntax.Word {
			word.Key = "?"
		}
		keys = append(keys, word.Key)
	}
	return strings.Join(keys, " ")
}

func (s *statement) dispatch(ctx context.Context) error {
	words := syntax.Words(s.Statement)
	spelt := spell(words)
	switch inSet := s.state.Set != nil; {
	case spelt == "BEGIN STATEMENT SET" && !inSet:
		s.state.Set = []string{}
		return s.keep()
	case spelt == "END" && inSet && !s.configures:
		return s.endSet(ctx)
	}
	if _, _, whole := syntax.Cut(s.Statement + "\n;"); !whole {
		// Flink's SQL client knows by these words that it should read another line.
		return fault.Invalid.New(`Encountered "<EOF>": a string, a comment or a statement set is not closed`)
	}
	variables, err := s.Planner.Variables(ctx, s.caller, s.script(), nil)
	if err != nil {
		return err
	}
	parsed := syntax.Parse(s.Statement, variables).Statements
	if len(parsed) != 1 {
		return fault.Invalid.New("a request takes one statement, and this one has %d", len(parsed))
	}
	switch one := parsed[0]; {
	case s.configures && one.Category != syntax.DDL && (one.Category != syntax.Session || one.Kind == "stop_job"):
		return fault.Invalid.New("a session is configured with SET, RESET, USE, ADD JAR and DDL, and this statement is none of them")
	case s.state.Set != nil && one.Kind != "insert":
		return fault.Invalid.New("a statement set takes only INSERT, until END")
	case s.state.Set != nil:
		if _, err := s.standalone(ctx); err != nil {
			return err
		}
		s.state.Set = append(slices.Clip(s.state.Set), s.Statement[:words[len(words)-1].End]+";\n")
		return s.keep()
	case one.Kind == "select":
		return s.query(ctx)
	case one.Category == syntax.DML:
		return s.write(ctx, one.Kind == "create_table_as")
	case spelt == "SHOW JOBS":
		return s.showJobs(ctx)
	case one.Kind == "stop_job":
		return s.stopJob(ctx, words)
	default:
		return s.apply(ctx, one.Node)
	}
}

func (s *statement) save() error {
	if err := s.checkSessionSize(s.state); err != nil {
		return err
	}
	s.session.mu.Lock()
	defer s.session.mu.Unlock()
	s.session.state = s.state
	return nil
}

// keep makes the statement's state the session's, and answers OK.
func (s *statement) keep() error {
	err := s.save()
	if err == nil {
		s.ok()
	}
	return err
}

func (s *statement) ok() {
	s.result.Open(resultset.Header{Columns: textColumns("result"), Plain: true}, resultset.Inserted(new("OK")))
}

func textColumns(names ...string) []types.Field {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: types.String}
	}
	return columns
}

func (s *statement) script() api.Script {
	return api.Script{SQL: s.Statement, Variables: s.session.variables, Config: s.settings, Jars: s.state.Jars}
}

func (s *statement) warn(diagnostics []diag.Located) {
	for _, d := range diagnostics {
		if d.Severity == diag.Warning && d.Code != diag.Unsupported { // Running it decides about that.
			s.result.Warn(s.render([]diag.Located{d}))
		}
	}
}

// standalone checks the statement, and gives a script that means the same outside the session.
func (s *statement) standalone(ctx context.Context) (api.Script, error) {
	script := s.script()
	p, err := s.Planner.Plan(ctx, s.caller, script, planning.Purpose{Mode: planner.Validate, Scope: s.state.Scope})
	if err != nil {
		return script, err
	}
	if p.Scope == nil { // What only the embedded engine would refuse is left to the run.
		return script, &api.Rejection{Diagnostics: p.Located}
	}
	s.warn(p.Located)
	script.SQL = p.Preamble + script.SQL
	script.Config = maps.Clone(script.Config)
	maps.DeleteFunc(script.Config, func(key, _ string) bool {
		return slices.ContainsFunc(clientKeys, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return script, nil
}

// placed moves the diagnostics of a standalone script to the statement. Those of its preamble go to the start.
func (s *statement) placed(script api.Script, err error) error {
	if rejected, ok := errors.AsType[*api.Rejection](err); ok {
		lines := diag.NewLocator(script.SQL).Position(len(script.SQL)-len(s.Statement)).Line - 1
		for i := range rejected.Diagnostics {
			d := &rejected.Diagnostics[i]
			d.Line -= lines
			d.EndLine -= lines
			if d.Line < 1 {
				d.Line = 1
				d.Column = 1
				d.EndLine = 1
				d.EndColumn = 1
			}
		}
	}
	return err
}

// define plans the statement for the catalog, and stores what it changes once before has agreed.
func (s *statement) define(ctx context.Context, mode planner.Mode, before func(*planning.Planned) error) (*planning.Planned, error) {
	return planning.RetryOnConflict(func() (*planning.Planned, error) {
		p, err := s.Planner.PlanValid(ctx, s.caller, s.script(), planning.Purpose{Mode: mode, Scope: s.state.Scope})
		if err != nil {
			return nil, err
		}
		if err := before(p); err != nil {
			return nil, err
		}
		return p, s.Planner.Commit(ctx, p)
	})
}

// apply runs a statement that planning alone answers.
func (s *statement) apply(ctx context.Context, node ast.Stmt) error {
	p, err := s.Planner.Apply(ctx, s.caller, s.script(), planning.Purpose{Mode: planner.Execute, Scope: s.state.Scope})
	if err != nil {
		return err
	}
	s.warn(p.Located)
	if len(p.Outputs) > 0 {
		var rows []resultset.Row
		for _, fields := range p.Outputs[0].Rows {
			rows = append(rows, resultset.Inserted(fields...))
		}
		s.result.Open(resultset.Header{Columns: p.Outputs[0].Columns}, rows...)
		return nil
	}
	s.state.Scope = p.Scope
	switch n := node.(type) {
	case *ast.Set:
		s.state.Config = settings.Values(s.state.Config).With(n.Key.Value, p.Settings[n.Key.Value])
	case *ast.Reset:
		if n.Key == nil {
			s.state.Config = s.session.initial
		} else {
			s.state.Config = maps.Clone(s.state.Config)
			delete(s.state.Config, n.Key.Value)
			s.state.Config = api.Overlay(s.session.initial, s.state.Config)
		}
	case *ast.Jar:
		if p.OutsideJars {
			return fault.Invalid.New("a session takes only jars of the library; upload it with \"sluice jar add\"")
		}
		s.state.Jars = nil
		for _, f := range p.Jars {
			s.state.Jars = append(s.state.Jars, f.String())
		}
	}
	return s.keep()
}
