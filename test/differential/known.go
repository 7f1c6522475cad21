package main

import (
	"regexp"
	"slices"
	"strings"

	"sluice/test/support/flinkcase"
)

// internalError matches Flink's failures in its own code, which say nothing of the query.
var internalError = regexp.MustCompile(`^(CompileException|AssertionError|NullPointerException|ClassCastException|` +
	`\w*IndexOutOfBoundsException|CannotPlanException|MatchError|CodeGenException|` +
	`IllegalArgumentException: Type mismatch|TableException: unexpected correlate variable)`)

// ownAggregate matches Flink's refusal of a call that its optimizer made. No generated query has a MIN of a collection.
var ownAggregate = regexp.MustCompile(`^TableException: Min aggregate function does not support type: ''(ARRAY|MULTISET)''`)

// knownDifference names the fault of Flink's that explains a difference, or gives "". docs/differences.md lists them.
func (t *tester) knownDifference(q query, sluice, flink flinkcase.Answer) string {
	if sluice.Error != nil {
		return ""
	}
	if flink.Error != nil {
		if internalError.MatchString(flink.Error.Message) || ownAggregate.MatchString(flink.Error.Message) {
			return "Flink fails within itself"
		}
		return ""
	}
	// The fault is proven if Flink gives Sluice's rows once the NULL is spelt out.
	if plain, changed := withoutMissingElements(q); changed && slices.Equal(sluice.Columns, flink.Columns) {
		_, flink = t.answers(plain)
		flink.Columns = nil
		if flinkcase.Difference(q.mode(), sluice, flink) == "" {
			return "Flink reads a missing element as -1"
		}
	}
	return ""
}

// withoutMissingElements puts NULL for each subscript that its array or map is sure to lack.
func withoutMissingElements(q query) (_ query, changed bool) {
	const null, missingKey = "CAST(NULL AS INT)", "]['z']"
	rewrite := func(sql string) string {
		plain := strings.ReplaceAll(sql, "ARRAY[1, 2, 3][5]", null)
		for end := strings.Index(plain, missingKey); end >= 0; end = strings.Index(plain, missingKey) {
			start := strings.LastIndex(plain[:end], "MAP[")
			for strings.Count(plain[start:end], "[") != strings.Count(plain[start:end], "]")+1 {
				start = strings.LastIndex(plain[:start], "MAP[")
			}
			plain = plain[:start] + null + plain[end+len(missingKey):]
		}
		changed = changed || plain != sql
		return plain
	}
	q.views = slices.Clone(q.views)
	q.selected = slices.Clone(q.selected)
	for i := range q.views {
		q.views[i].sql = rewrite(q.views[i].sql)
	}
	for i := range q.selected {
		q.selected[i].sql = rewrite(q.selected[i].sql)
	}
	return q, changed
}
