package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

func (s *session) errorf(code diag.Code, at diag.Span, format string, args ...any) {
	s.diags.Add(diag.Errorf(code, at, format, args...))
}

func (s *session) warnf(code diag.Code, at diag.Span, format string, args ...any) {
	s.diags.Add(diag.Warnf(code, at, format, args...))
}

// unverified reports something whose rules Sluice does not model.
func (s *session) unverified(at diag.Span, format string, args ...any) {
	s.warnf(diag.Unverified, at, format+"; Flink will judge it", args...)
}

// unsupported reports valid SQL that the embedded engine cannot run.
func (s *session) unsupported(at diag.Span, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	s.flinkOnly = cmp.Or(s.flinkOnly, what)
	kind := s.currentKind()
	neverRuns := s.stores() || s.Mode == Job && kind == "select" || kind == "explain" || strings.HasSuffix(kind, "_view")
	if neverRuns {
		return
	}
	s.result.NeedsFlink = true
	if s.Engine == Flink {
		return
	}
	d := diag.Warnf(diag.Unsupported, at, "not supported by the embedded engine: %s", what).
		WithHint("the script is valid, and needs Apache Flink: name a cluster")
	if s.Engine == Embedded {
		d.Severity = diag.Error
	}
	s.diags.Add(d)
}

// failedSince reports whether there has been an error since diags had the given length.
func (s *session) failedSince(before int) bool { return s.diags[before:].HasErrors() }

// suspects holds the names in definitions that could not be read or applied, each with the offset at
// which its statement ends. That may have been meant to create it, so later uses are not blamed.
type suspects map[string]int

func (names suspects) add(st syntax.Statement) {
	if !is[*ast.Bad](st.Node) && !is[*ast.Alter](st.Node) {
		return
	}
	tokens := syntax.Tokens(st.Text)
	misspeltVerb := len(tokens) >= 2 && slices.Contains([]string{"TABLE", "VIEW", "TEMPORARY", "DATABASE"}, tokens[1].Key)
	if st.Category != syntax.DDL && !misspeltVerb {
		return
	}
	for _, t := range tokens {
		if _, known := names[t.Value()]; !known && (t.Kind == syntax.Word || t.Kind == syntax.QuotedName) {
			names[t.Value()] = st.End
		}
	}
}

// explain reports whether a diagnostic of a script is about a name that an earlier mistake left undefined.
func (names suspects) explain(d diag.Diagnostic, script string) bool {
	if d.Code != diag.UnknownTable && d.Code != diag.UnknownDatabase && d.Code != diag.UnknownColumn {
		return false
	}
	since, suspect := names[strings.Trim(script[d.Span.Start:d.Span.End], "`")]
	return suspect && since < d.Span.Start
}

// report gives the script's diagnostics in order, without those that only follow from others. It ends at the limit of errors.
func (s *session) report(source *syntax.Source) (list diag.List) {
	errorCount := 0
	misread := map[diag.Span]bool{}
	for _, d := range append(s.diags, s.embeddedOnly...).Sorted() {
		if misread[d.Span] {
			continue
		}
		misread[d.Span] = d.Code == diag.ReservedWord || d.Code == diag.SyntaxError
		if s.suspects.explain(d, s.SQL) {
			continue
		}
		if d.Severity == diag.Error {
			errorCount++
		}
		if errorCount > syntax.MaxErrors {
			return append(list, syntax.TooManyErrors(d.Span))
		}
		if d.Code == diag.InvalidOptionValue || d.Code == diag.InvalidSetting {
			d.Message = mask.Scrub(d.Message, s.result.Secrets)
			d.Hint = mask.Scrub(d.Hint, s.result.Secrets)
		}
		if d.Fix != nil && overlapsVariable(d.Fix.Span, source) {
			d.Fix = nil // It would replace the whole variable, and not the faulty part of its value.
		}
		list = append(list, d)
	}
	return list
}

func overlapsVariable(span diag.Span, source *syntax.Source) bool {
	return slices.ContainsFunc(source.Uses, func(use syntax.VariableUse) bool {
		return use.Span.Start < span.End && span.Start < use.Span.End
	})
}
