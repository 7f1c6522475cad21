package translate

import (
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
)

// flinkX is the JSON of FlinkX, which is now called ChunJun.
type flinkX struct{}

// Recognizes looks for an opening brace after the comments, which no SQL begins with.
func (flinkX) Recognizes(text string) bool {
	text = strings.TrimPrefix(text, diag.BOM)
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[len("/*"):], "*/")
		default:
			return strings.HasPrefix(text, "{")
		}
	}
}

func (flinkX) Parses(text string, variables map[string]string) bool {
	return flinkx.Parses(text, variables)
}

func (flinkX) Translate(request Request) *Job {
	job := flinkx.Translate(flinkx.Request{
		JSON:      request.Text,
		Variables: request.Variables,
		Settings:  request.Settings,
		Flink:     request.ForFlink,
		Describe:  request.Describe,
		Runs:      request.Runs,
	})
	return &Job{Source: job.Source, Diagnostics: job.Diagnostics, Masked: job.Masked, Explain: job.Explain}
}

func (flinkX) Expand(text string, variables map[string]string) string {
	source, _ := flinkx.Substitute(text, variables)
	return source.Text
}

func (flinkX) Variables(text string) []syntax.VariableUse {
	_, uses := flinkx.Substitute(text, nil)
	return uses
}

func (flinkX) Mask(text string) string { return flinkx.Mask(text) }

func (flinkX) Blank(text string) string { return flinkx.Blank(text) }

func (flinkX) Unmask(edited, before string) string { return flinkx.Unmask(edited, before) }
