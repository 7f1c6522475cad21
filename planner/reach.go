package planner

import (
	"sluice/catalog"
	givenspec "sluice/internal/connector/given/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// The planner never has the value of a named secret. It notes where a script names one and which hosts
// its tables lead to, so that whoever starts it can judge both.

// reach notes the hosts and secrets of options. Idle says that nothing connects with them.
func (s *session) reach(options spec.Options, at diag.Span, idle bool) {
	if s.flink == nil && !mask.HasReferences(options) { // The embedded engine's hosts are judged as they are dialled.
		return
	}
	r := spec.ReachOf(options)
	r.Span = at
	r.Idle = idle
	connects := !idle && (r.Hosts != nil || r.Unclear != "")
	if connects || r.Secrets != nil {
		s.result.Reaches = append(s.result.Reaches, r)
	}
}

// reachTable notes one use of a table, whose options have the hints applied.
func (s *session) reachTable(o *catalog.Object, options spec.Options, at diag.Span, hints []*ast.Option) {
	if options[spec.ConnectorName.Key] != givenspec.Name { // Its rows are data, whatever they look like.
		s.reach(options, at, false)
	}
	for _, hint := range hints {
		key, value := hint.Key.Value, hint.Value.Value
		// Of two hints with one key, either may be the one that Flink takes.
		if applied, set := options[key]; set && applied != value && spec.AffectsAddress(key, value) {
			s.reach(ast.Override(options, []*ast.Option{hint}), at, false)
		}
	}
	s.flink.NoteHints(hints)
	if s.catalog.External(o.ID) && o.Options[spec.ConnectorName.Key] == "" {
		s.flink.NoteUncheckedHints(hints)
	}
}
