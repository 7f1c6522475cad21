package planner

import (
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// doubt notes the names in a definition that could not be read or applied. It may have been meant to
// create them, so their absence is not blamed on later statements.
func (s *session) doubt(st syntax.Statement) {
	if !is[*ast.Bad](st.Node) && !is[*ast.Alter](st.Node) {
		return
	}
	tokens := syntax.Tokens(st.Text)
	if st.Category != syntax.DDL && (len(tokens) < 2 || !slices.Contains([]string{"TABLE", "VIEW", "TEMPORARY", "DATABASE"}, tokens[1].Key)) {
		return
	}
	for _, t := range tokens {
		if _, known := s.doubted[t.Value()]; !known && (t.Kind == syntax.Word || t.Kind == syntax.QuotedName) {
			s.doubted[t.Value()] = st.End
		}
	}
}

// report gives the script's diagnostics in order, without those that only follow from others.
func (s *session) report(source *syntax.Source) (list diag.List) {
	misread := map[diag.Span]bool{}
	for _, d := range append(s.diags, s.embeddedOnly...).Sorted() {
		if misread[d.Span] {
			continue
		}
		misread[d.Span] = d.Code == diag.ReservedWord || d.Code == diag.SyntaxError
		if d.Code == diag.UnknownTable || d.Code == diag.UnknownDatabase || d.Code == diag.UnknownColumn {
			if since, ok := s.doubted[strings.Trim(s.SQL[d.Span.Start:d.Span.End], "`")]; ok && since < d.Span.Start {
				continue
			}
		}
		if d.Code == diag.InvalidOptionValue || d.Code == diag.InvalidSetting {
			d.Message, d.Hint = spec.Scrub(d.Message, s.result.Secrets), spec.Scrub(d.Hint, s.result.Secrets)
		}
		// A fix of part of a variable's value would replace the whole variable.
		if fix := d.Fix; fix != nil && slices.ContainsFunc(source.Uses, func(use syntax.VariableUse) bool {
			return use.Span.Start < fix.Span.End && fix.Span.Start < use.Span.End
		}) {
			d.Fix = nil
		}
		if job := s.result.SyncJob; job != nil {
			d = job.Explain(d)
		}
		list = append(list, d)
	}
	return list
}
