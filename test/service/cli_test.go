package service

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"sluice/cli"
)

// sluice runs a command that must end with the status, and returns all that it printed.
func sluice(t *testing.T, status int, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := cli.Main(t.Context(), args, strings.NewReader(stdin), watched(t, "a command's output", &stdout),
		watched(t, "a command's errors", &stderr)); got != status {
		t.Fatalf("%v ends with %d, want %d: %s%s", args, got, status, &stdout, &stderr)
	}
	return stdout.String() + stderr.String()
}

func TestErrorsShowTheirLine(t *testing.T) {
	said := sluice(t, 1, "\ufeff-- it's; a comment\r\nSELECT ';', amout FROM (VALUES (1)) t(amount)", "validate", "-")
	contains(t, said, "2:13", "SELECT ';', amout", "            ^^^^^", `did you mean "amount"`)
}

func TestVariables(t *testing.T) {
	const sql = "CREATE TABLE t (n INT) WITH (${with});\nSELECT COUNT(*), '${label}' FROM t"
	said := sluice(t, 0, sql, "debug", "-", "--format", "ndjson", "-p",
		"with='connector'='datagen', 'number-of-rows'='2'", "-p", "label=it's ${with}")
	contains(t, said, `"fields":["2","it's ${with}"]`, `"reason":"finished"`)
	contains(t, sluice(t, 1, sql, "validate", "-", "-p", "with='connector'='datagen'"), "2:19", "label")
}

func TestWrongUsage(t *testing.T) {
	contains(t, sluice(t, 2, "", "validate", "-", "--format", "xml"), "text or json")
	contains(t, sluice(t, 2, "", "validate", "-", "-p", "novalue"), "name=value")
	contains(t, sluice(t, 2, "", "serve", "--listen", "nowhere"), "HOST:PORT")
	contains(t, sluice(t, 2, "", "serve", "--config", writeFile(t, filepath.Join(t.TempDir(), "c.yaml"), "debug: {row: 1}")), "debug.rows")
}

func TestRunPrints(t *testing.T) {
	said := sluice(t, 0, "CREATE TABLE p (n INT, s STRING) WITH ('connector' = 'print'); INSERT INTO p VALUES (1, 'a')", "run", "-")
	contains(t, said, "+I[1, a]")
}

func TestCommandsAgainstAServer(t *testing.T) {
	s := serve(t)
	sluice(t, 0, "CREATE VIEW v AS SELECT 41 + 1 AS answer;"+file("dst", "n INT", "dst", "csv"), "execute", "-", "--server", s.url)
	sluice(t, 1, "SELECT * FROM v", "validate", "-")
	sluice(t, 0, "SELECT * FROM v", "validate", "-", "--server", s.url)
	contains(t, sluice(t, 0, "SELECT * FROM v", "debug", "-", "--server", s.url), "answer", "42")
	sluice(t, 0, "INSERT INTO dst SELECT * FROM v", "run", "-", "--server", s.url)
	equal(t, linesUnder(filepath.Join(s.files, "dst")), []string{"42\n"})
}

func TestBuiltInExamples(t *testing.T) {
	s := serve(t)
	names := s.expect(200, "GET examples", nil).names()
	equal(t, len(names), 3)
	for _, name := range names {
		sql := s.expect(200, "POST examples/"+name+"/open", nil).SQL
		equal(t, len(s.debug(object{"sql": sql, "maxRows": 3}).rows), 3)
		equal(t, s.runJob(strings.Replace(sql, "'rows-per-second' = '50',", "", 1)).State, "finished")
	}
}
