package planner_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/planner"
	"sluice/planner/editor"
	"sluice/test/support/flinkcase"
)

func seed(f *testing.F) {
	for _, c := range flinkcase.All(f) {
		f.Add(c.Script())
	}
}

// FuzzPlan covers the lexer, the parser, the binder and all that is built on a plan.
func FuzzPlan(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, sql string) {
		result, err := planner.Plan(planner.Request{SQL: sql})
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range result.Diagnostics {
			if d.Span.Start < 0 || d.Span.Start > d.Span.End || d.Span.End > len(sql) {
				t.Fatalf("%+v lies outside the script", d)
			}
		}
		for _, d := range result.Dataflows {
			planner.Explain(d)
		}
		result.Lineage()
		if _, err := editor.Complete(planner.Request{SQL: sql}, len(sql)*7/8); err != nil {
			t.Fatal(err)
		}
	})
}

func trees(script *syntax.Script) (printed []string) {
	for _, s := range script.Statements {
		printed = append(printed, shape(s.Node))
	}
	return printed
}

func FuzzFormat(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, sql string) {
		before := syntax.Parse(sql, nil)
		if before.Diagnostics.HasErrors() {
			return
		}
		formatted, _ := syntax.Format(sql)
		after := syntax.Parse(formatted, nil)
		if after.Diagnostics.HasErrors() || !slices.Equal(trees(before), trees(after)) {
			t.Fatalf("%s\nchanges its meaning as\n%s\n%+v", sql, formatted, after.Diagnostics)
		}
		if again, _ := syntax.Format(formatted); again != formatted {
			t.Fatalf("%s\nis formatted again as\n%s", formatted, again)
		}
	})
}

var layout = regexp.MustCompile(`"(Start|End)":\d+|"Text":"(\\.|[^"\\])*"`)

// shape is a tree without its positions, and the copies of its text that views keep.
func shape(n ast.Stmt) string {
	text, err := json.Marshal(n)
	if err != nil {
		panic(err)
	}
	return layout.ReplaceAllString(string(text), "")
}
