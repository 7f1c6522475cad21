package planner

import (
	"slices"

	"sluice/internal/sql/syntax"
	"sluice/internal/translate/flinkx"
)

// parse reads the request's text, which may be a sync job. Either way its places are those in that text.
func (s *session) parse() *syntax.Script {
	if !syntax.IsSyncJob(s.SQL) {
		return syntax.Parse(s.SQL, s.Variables)
	}
	job := flinkx.Translate(flinkx.Request{
		JSON: s.SQL, Variables: s.Variables, Settings: s.Settings, Flink: s.Engine == Flink, Describe: s.Describe, Runs: s.Mode == Job || s.Mode == Debug,
	})
	s.result.SyncJob = job
	return syntax.ParseSource(job.Source, slices.Clone(job.Diagnostics))
}
