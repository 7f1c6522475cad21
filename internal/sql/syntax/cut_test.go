package syntax_test

import (
	"testing"

	"sluice/internal/sql/syntax"
)

var cuts = map[string]string{
	"SELECT 1; SELECT 2;": "SELECT 1;",
	"SELECT 1":            "",
	"SELECT ';\n":         "",
	"SELECT 'a\nb;\n":     "",
	"SELECT 'a;\nb'; x":   "SELECT 'a;\nb';",
	"SELECT 1 -- ;\n":     "",
	"SELECT 1 /* ;\n":     "",
	"SELECT 1; SELECT '":  "SELECT 1;",
	"BEGIN STATEMENT SET; INSERT INTO t VALUES (1);":   "",
	"BEGIN STATEMENT SET; INSERT x CASE END; END; x":   "BEGIN STATEMENT SET; INSERT x CASE END; END;",
	"EXECUTE STATEMENT SET BEGIN INSERT x; /**/ END;x": "EXECUTE STATEMENT SET BEGIN INSERT x; /**/ END;",
}

func TestCutWaitsForTheEndOfAStatement(t *testing.T) {
	for text, want := range cuts {
		if got, _, found := syntax.Cut(text); got != want || found != (want != "") {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzCut(f *testing.F) {
	for text := range cuts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if statement, rest, found := syntax.Cut(text); statement+rest != text || found == (statement == "") {
			t.Errorf("%q is cut into %q and %q", text, statement, rest)
		}
	})
}
