// Package translate reads whatever a user may send as a script: Flink SQL, or a job file of another tool,
// which it translates to SQL. Either way, every span refers to the text as it was sent.
//
// A kind of job file is a package below this one and an entry in formats.
package translate

import (
	"slices"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
)

// Format is one kind of job file.
type Format interface {
	// Recognizes reports whether a text is meant to be such a file. It need not be valid.
	Recognizes(text string) bool
	// Parses reports whether the file is well-formed, whatever it says.
	Parses(text string, variables map[string]string) bool
	// Translate gives the file as SQL. It changes nothing anywhere.
	Translate(Request) *Job
	// Expand fills in variables by the rules of the tool that the file was written for.
	Expand(text string, variables map[string]string) string
	// Variables lists the uses of ${name}.
	Variables(text string) []syntax.VariableUse

	// Mask, Blank and Unmask find the secrets in this syntax for package scriptmask, which describes them.
	Mask(text string) string
	Blank(text string) string
	Unmask(edited, before string) string
}

var formats = []Format{flinkX{}}

// FormatOf returns the format of a job file, or nil for SQL.
func FormatOf(text string) Format {
	for _, format := range formats {
		if format.Recognizes(text) {
			return format
		}
	}
	return nil
}

// IsJobFile reports whether a text is another tool's job file, and not SQL.
func IsJobFile(text string) bool { return FormatOf(text) != nil }

// Request is a script or a job file, with what its translation depends on.
type Request struct {
	Text      string
	Variables map[string]string
	Settings  settings.Values
	// ForFlink says that the SQL is for Flink, and not for the embedded engine.
	ForFlink bool
	// Describe asks a database for the columns of a table. Without it, those that a job leaves out are guessed.
	Describe func(spec.Options) (*spec.Description, error)
	// Runs says that the SQL is going to run, so that no guess will do.
	Runs bool
}

// Job is a job file as SQL.
type Job struct {
	// Source has no text if Diagnostics has an error. Its origins lie in the job file.
	Source      *syntax.Source
	Diagnostics diag.List
	// Masked is the SQL without its secrets.
	Masked string
	// Explain rewords a diagnostic about the SQL as one about the job file.
	Explain func(diag.Diagnostic) diag.Diagnostic
}

// Parse gives the statements of a request. The job is nil if the text is SQL.
func Parse(request Request) (*syntax.Script, *Job) {
	format := FormatOf(request.Text)
	if format == nil {
		return syntax.Parse(request.Text, request.Variables), nil
	}
	job := format.Translate(request)
	return syntax.ParseSource(job.Source, slices.Clone(job.Diagnostics)), job
}

// Parses reports whether a script or a job file has no syntax error.
func Parses(text string, variables map[string]string) bool {
	if format := FormatOf(text); format != nil {
		return format.Parses(text, variables)
	}
	return syntax.Parses(text, variables)
}

// Expand gives a script or a job file with the values of its variables filled in.
func Expand(text string, variables map[string]string) string {
	if format := FormatOf(text); format != nil {
		return format.Expand(text, variables)
	}
	source, _ := syntax.Expand(text, variables)
	return source.Text
}

// Variables lists the uses of ${name} in a script or a job file.
func Variables(text string) []syntax.VariableUse {
	if format := FormatOf(text); format != nil {
		return format.Variables(text)
	}
	source, _ := syntax.Expand(text, nil)
	return source.Uses
}
