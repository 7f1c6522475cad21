package expr

import "sluice/internal/sql/diag"

// spanOf covers the expressions that have a span.
func spanOf(args []*Expr) diag.Span {
	var span diag.Span
	for _, a := range args {
		if span == (diag.Span{}) {
			span = a.Span
		} else if a.Span != (diag.Span{}) {
			span = diag.Span{Start: min(span.Start, a.Span.Start), End: max(span.End, a.Span.End)}
		}
	}
	return span
}
