package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestForeignPagesAreRefused(t *testing.T) {
	s := serve(t, "hosts: [sluice.example]")
	s.expect(403, "POST validate", script("SELECT 1"), "Origin", "http://other.example")
	s.expect(403, "GET jobs", nil, "Origin", "null")
	s.expect(403, "GET jobs", nil, "Host", "other.example")
	s.expect(403, "GET "+s.expect(201, "POST debug", script("SELECT 1")).Stream, nil, "Origin", "http://other.example")
	s.expect(200, "GET jobs", nil, "Origin", s.url)
	s.expect(200, "GET jobs", nil, "Host", "sluice.example", "Origin", "https://sluice.example")
}

func TestTablesStayInTheirFolders(t *testing.T) {
	s := serve(t)
	outside := t.TempDir()
	private := writeFile(t, filepath.Join(outside, "private.csv"), "hidden\n")
	for _, err := range []error{
		os.Symlink(outside, filepath.Join(s.files, "link")),
		os.Mkdir(filepath.Join(s.files, "folder"), 0o750), os.Symlink(private, filepath.Join(s.files, "folder", "a.csv")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{
		private, "file://" + private, must(filepath.Rel(s.files, private)), "link/private.csv", "link", "folder",
	} {
		r := s.debug(script(file("t", "s STRING", path, "csv") + "SELECT * FROM t"))
		equal(t, r.rows, nil)
		contains(t, r.last.Message, "--files")
	}
	for _, path := range []string{outside, "link/new"} {
		contains(t, s.expect(422, "POST jobs", script(file("t", "s STRING", path, "csv")+"INSERT INTO t VALUES ('x')")).text, "--files")
	}
	// A partition's folder is known only when its row arrives.
	if err := os.Symlink(outside, filepath.Join(s.files, "folder", "p=a")); err != nil {
		t.Fatal(err)
	}
	contains(t, s.runJob(strings.Replace(file("t", "s STRING, p STRING", "folder", "csv"), "WITH", "PARTITIONED BY (p) WITH",
		1)+"INSERT INTO t VALUES ('x', 'a')").Error, "--files")
	equal(t, len(must(os.ReadDir(outside))), 1)
}

func TestOversizedInputIsRefused(t *testing.T) {
	s := serve(t, "limits: {script: 64KiB, request: 128KiB}")
	contains(t, s.expect(413, "POST validate", script(strings.Repeat(" ", 70<<10))).text, "limits.script")
	contains(t, s.expect(413, "POST validate", script(strings.Repeat(" ", 200<<10))).text, "limits.request")
	deep := s.expect(200, "POST validate", script("SELECT "+strings.Repeat("(", 20000)+"1"+strings.Repeat(")", 20000)))
	equal(t, deep.Diagnostics[0].Code, "limit_exceeded")
}

func TestMalformedRequestsNameTheirFault(t *testing.T) {
	s := serve(t)
	contains(t, s.expect(400, "POST validate", object{"sql": 1}).text, "sql")
	contains(t, s.expect(400, "POST jobs", object{"sql": endless, "parallelism": -1}).text, "parallelism")
	contains(t, s.expect(400, "GET jobs?limit=many", nil).text, "limit")
	contains(t, s.expect(200, "GET /metrics", nil).text, "sluice_")
}
