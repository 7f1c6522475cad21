// Package flinkx translates FlinkX (ChunJun) job files to SQL scripts, and leads from the SQL back to the JSON.
package flinkx

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/base/suggest"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
)

// Request is a job file, with what its translation depends on.
type Request struct {
	JSON      string
	Variables map[string]string
	Settings  settings.Values
	// Flink says that the script is for Flink.
	Flink bool
	// Describe asks a database for the columns of a jdbc table. Without it, those that the job does not give are guessed.
	Describe func(spec.Options) (*spec.Description, error)
	// Runs says that the script is to run, so that no guess will do.
	Runs bool
}

// Translation is a job as SQL.
type Translation struct {
	// Source has no text if the diagnostics have an error. Its places are those in the job file.
	Source      *syntax.Source
	Diagnostics diag.List
	// Masked is the text without its secrets.
	Masked string

	root    *value
	guessed bool
}

// Explain makes a diagnostic of the SQL one of the job.
func (t *Translation) Explain(d diag.Diagnostic) diag.Diagnostic {
	if slices.Contains(t.Diagnostics, d) || d.Span == (diag.Span{}) {
		return d
	}
	if t.guessed && d.Severity == diag.Error && d.Code != diag.Unsupported && d.Code != diag.SyntaxError {
		d.Severity = diag.Warning
		d.Code = diag.Unverified
		d.Hint = "this may be no mistake, since the job leaves the types of columns to the database"
	}
	d.Message = withPath(t.root.innermost(d.Span), d.Message)
	d.Fix = nil
	return d
}

type translator struct {
	Request
	source   *syntax.Source
	problems []*diag.Diagnostic
	failed   bool

	setting, content, query *value
	readers, writers        int64
	// limits are the options of the error limit.
	limits []option
	// faults are the ways in which a reader's row may be dirty.
	faults  []fault
	guessed bool
}

// input is a reader: a table, and the columns that the job takes of it.
type input struct {
	table
	// fields is nil where the columns could not be asked for.
	fields []column
	// more are further tables with the same columns, whose rows are read as well.
	more []table
	// filter chooses the rows, and guard fails the job at a dirty one. Either may be empty.
	filter, guard string
	// whole says that the only field is a message of JSON.
	whole bool
	// endless says that only checkpoints can commit its offsets, or publish the files that are written of it.
	endless bool
}

// output is a writer.
type output struct {
	table
	// fields are those that the job lists, if it does.
	fields []column
	// store gives the table's columns and their values, where those are not the fields as they come.
	store     func(fields []column) []column
	overwrite bool
	// unwritable, if it is set, gives the condition on which the writer cannot store a field, and why. It may give none.
	unwritable func(field column) (when, why string)
}

// plugin is a reader and a writer of one name.
type plugin struct {
	read  func(*translator, *input, *value)
	write func(*translator, *output, *value, *input)
}

// plugins lists them by their names without a suffix. Each database's come from its dialect.
func plugins() map[string]plugin {
	all := map[string]plugin{
		"stream": {(*translator).streamReader, (*translator).streamWriter},
		"kafka":  {(*translator).kafkaReader, (*translator).kafkaWriter},
		"hdfs":   {(*translator).hdfsReader, (*translator).hdfsWriter},
	}
	for _, dialect := range jdbcspec.Dialects() {
		for _, name := range dialect.Sync.Plugins {
			all[name] = plugin{
				read: func(t *translator, in *input, parameter *value) { t.databaseReader(dialect, in, parameter) },
				write: func(t *translator, out *output, parameter *value, in *input) {
					t.databaseWriter(dialect, out, parameter, in)
				},
			}
		}
	}
	return all
}

// kafkaVersion ends the names that FlinkX has for older clients.
var kafkaVersion = regexp.MustCompile(`^kafka(09|10|11)$`)

// Translate reads a job file. It changes nothing anywhere.
func Translate(request Request) *Translation {
	source, unknown := Substitute(request.JSON, request.Variables)
	result := &Translation{Source: &syntax.Source{}}
	if len(source.Text) > syntax.MaxScriptBytes {
		result.Diagnostics.Add(diag.Errorf(diag.LimitExceeded, diag.Span{},
			"the job is larger than the limit of %d MiB", syntax.MaxScriptBytes>>20))
		return result
	}
	root, problem := parseJSON(source)
	result.root = root
	if problem != nil {
		result.Diagnostics.Add(*problem)
		return result
	}
	t := &translator{Request: request, source: source}
	for _, use := range unknown[:min(len(unknown), syntax.MaxErrors/2)] {
		t.report(diag.Warning, diag.MissingVariable, root.innermost(use.Span),
			"variable %q has no value, so it stays as it is written", use.Name).Span = use.Span
	}
	if in, out := t.job(root); !t.failed {
		if s := t.script(in, out, false); !t.failed {
			result.Source = syntax.Generated(s.text.String(), s.origins)
			result.Masked = t.script(in, out, true).text.String()
			t.reportUnread(root)
		}
	}
	for _, d := range t.problems {
		result.Diagnostics.Add(*d)
	}
	result.Diagnostics = result.Diagnostics.Sorted()
	result.guessed = t.guessed && t.query.given()
	return result
}

func (t *translator) job(root *value) (*input, *output) {
	job := t.object(t.require(t.object(root).get("job")))
	t.setting = t.object(job.get("setting"))
	t.content = t.object(t.first(job.get("content"), "reader and writer"))
	t.query = t.object(t.content.get("transformer")).get("transformSql")
	t.failed = t.failed || t.content.kind != object
	t.readSettings()
	reader := t.object(t.require(t.content.get("reader")))
	writer := t.object(t.require(t.content.get("writer")))
	from := t.plugin(reader, "reader", "source")
	to := t.plugin(writer, "writer", "sink")
	in := &input{table: table{at: reader}}
	out := &output{table: table{at: writer}}
	if parameter := t.object(t.require(reader.get("parameter"))); from != nil && parameter.kind == object {
		in.set(spec.ConnectorName.Key, "", reader.get("name"))
		from.read(t, in, parameter)
	}
	if parameter := t.object(t.require(writer.get("parameter"))); to != nil && parameter.kind == object {
		to.write(t, out, parameter, in)
	}
	t.nameTables(in, out)
	t.applySpeed(in, out)
	t.checkWritable(in, out)
	t.limitFaults(in, out)
	t.checkQuery()
	return in, out
}

// plugin finds one by its name, or gives nil.
func (t *translator) plugin(side *value, suffixes ...string) *plugin {
	at := t.require(side.get("name"))
	written := t.text(at)
	all := plugins()
	for _, suffix := range suffixes {
		stem, hasSuffix := strings.CutSuffix(written, suffix)
		if found, known := all[kafkaVersion.ReplaceAllString(strings.ToLower(stem), "kafka")]; known && hasSuffix {
			return &found
		}
	}
	if written == "" {
		return nil
	}

	var known []string
	for _, stem := range slices.Sorted(maps.Keys(all)) {
		known = append(known, stem+suffixes[0])
	}
	d := t.report(diag.Error, diag.UnknownConnector, at, "Sluice has no %s plugin %q", suffixes[0], written)
	d.Hint = "it has " + strings.Join(known, ", ")
	if near, ok := suggest.Closest(written, known); ok && !strings.HasPrefix(written, "binlog") {
		d.Hint += "; did you mean " + strconv.Quote(near) + "?"
	}
	return nil
}

func (t *translator) nameTables(in *input, out *output) {
	for _, side := range []*table{&in.table, &out.table} {
		declared := t.object(side.at.get("table")).get("tableName")
		if side == &in.table && t.query.given() && !declared.given() && side.at.kind == object {
			t.report(diag.Error, diag.MissingOption, declared, "a transformer needs this, as the name by which it reads the rows")
		}
		side.name = cmp.Or(t.text(declared), side.name, side.at.key)
	}
	if in.name == out.name {
		if t.query.given() {
			out.name += "_target"
		} else {
			in.name += "_source"
		}
	}
}

// checkQuery makes sure that the transformer is one query, which can then stand in brackets.
func (t *translator) checkQuery() {
	if t.text(t.query) == "" {
		return
	}
	var s script
	t.copyQuery(&s)
	source := syntax.Generated(s.text.String(), s.origins)
	_, problems := syntax.ParseQuery(source.Text)
	for _, problem := range problems {
		d := t.report(problem.Severity, problem.Code, t.query, "%s", problem.Message)
		start := max(min(problem.Span.Start, len(source.Text)-1), 0)
		d.Hint = problem.Hint
		if source.Text != "" {
			d.Span = source.Origin(start, min(max(problem.Span.End, start+1), len(source.Text)))
		}
	}
}

// copyQuery writes the transformer's SQL without a closing semicolon, each character with its own place.
func (t *translator) copyQuery(s *script) {
	end := s.text.Len() + len(strings.TrimRight(t.query.text, "; \t\r\n"))
	if t.source.Text[t.query.start] != '"' {
		s.write(t.query.span, t.query.text)
		return
	}
	(&jsonParser{Source: t.source, at: t.query.start + 1}).string(t.query, func(r rune, at diag.Span) {
		if s.text.Len() < end {
			s.write(at, string(r))
		}
	})
}
