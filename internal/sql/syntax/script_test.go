package syntax_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
)

func TestSplitting(t *testing.T) {
	statements := []struct{ text, class string }{
		{"CREATE TABLE `a;b` (n INT COMMENT '状态（0，1）;\n--') WITH ('k' = 'M required username=\"u\";')", "ddl create_table"},
		{"USE a", "session use"},
		{"SELECT 'it''s;' /* ; ' */ FROM t /*+ OPTIONS('a' = ';*/') */ -- ; `\nWHERE TRUE", "query select"},
		{
			"EXECUTE STATEMENT SET BEGIN INSERT INTO a VALUES (CASE WHEN TRUE THEN 1 END); INSERT INTO b VALUES (2); END",
			"dml statement_set",
		},
		{"BEGIN STATEMENT SET;\nINSERT INTO a VALUES (1);\nEND", "dml statement_set"},
		{"INSERT INTO a VALUES (1)", "dml insert"},
	}
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		for _, separator := range []string{";", ";;\n\n", " -- it's\n; /* ; */ "} {
			var texts, want, got []string
			for _, s := range statements {
				texts = append(texts, s.text)
				want = append(want, s.class+": "+strings.ReplaceAll(s.text, "\n", newline))
			}
			text := "\ufeff" + strings.ReplaceAll(strings.Join(texts, separator), "\n", newline)
			script := syntax.Parse(text, nil)
			for _, s := range script.Statements {
				got = append(got, string(s.Category)+" "+s.Kind+": "+text[s.Start:s.End])
			}
			if diff := cmp.Diff(want, got); diff != "" || script.Diagnostics.HasErrors() {
				t.Fatalf("%q, %q: %s%+v", newline, separator, diff, script.Diagnostics)
			}
		}
	}
}

func TestPositionsAreThoseOfTheTextAsSent(t *testing.T) {
	for text, want := range map[string][2]int{
		"\ufeffSELEC 1":                        {1, 1},
		"\r\n\r\nUSE a; SELEC 1":               {3, 8},
		"SELECT ${list};\nSELECT '😀'; SELEC 1": {2, 13},
		"SELECT 1;\n  SELECT ${absent}":        {2, 10},
	} {
		found := diag.NewLocator(text).Locate(syntax.Parse(text, map[string]string{"list": "1,\n2,\n3"}).Diagnostics)
		if len(found) != 1 || [2]int{found[0].Line, found[0].Column} != want {
			t.Errorf("%q gives %+v, want one error at %v", text, found, want)
		}
	}
}
