package service

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
)

// storeFlags turns a store's setting into the flags of a command.
func storeFlags(setting string, words ...string) []string {
	key, value, _ := strings.Cut(setting, ": ")
	return append(words, "--"+key, value)
}

// contents reads every row of every table, without the code that backs them up.
func contents(db *sql.DB, dialect goose.Dialect) map[string][]string {
	read := func(query string) (lines []string) {
		rows := must(db.Query(query))
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var fields []any
			for range must(rows.Columns()) {
				fields = append(fields, new(sql.NullString))
			}
			must(0, rows.Scan(fields...))
			var texts []string
			for _, field := range fields {
				texts = append(texts, map[bool]string{true: field.(*sql.NullString).String, false: "<null>"}[field.(*sql.NullString).Valid])
			}
			lines = append(lines, strings.Join(texts, "|"))
		}
		slices.Sort(lines)
		return must(lines, rows.Err())
	}
	tables := map[string][]string{}
	for _, name := range read(map[goose.Dialect]string{
		goose.DialectMySQL:   "SHOW TABLES",
		goose.DialectSQLite3: "SELECT name FROM sqlite_master WHERE type = 'table'",
	}[dialect]) {
		if name != "schema_versions" && name != "sqlite_sequence" {
			tables[name] = read("SELECT * FROM " + name)
		}
	}
	return tables
}

// fillAwkwardly adds what a careless copy would spoil: bytes in several chunks, rare text, and more rows than one batch.
func (s *server) fillAwkwardly() {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	must(io.CopyN(must(w.Create("noise")), rand.NewChaCha8([32]byte{}), 1<<20+100))
	must(0, w.Close())
	s.expect(201, "POST jars/noise.jar", jar.Bytes())
	ddl := "CREATE VIEW `Größe 😀` AS SELECT 'it''s \\ \"x\"\t<&>' AS a;"
	for i := range 300 {
		ddl += fmt.Sprintf("CREATE VIEW v%d AS SELECT %[1]d AS n;", i)
	}
	s.execute(ddl)
	s.expect(200, "PUT workspaces/default/quotas", object{"jarBytes": 9007199254740993})
}

func TestBackupCarriesEveryRow(t *testing.T) {
	file := filepath.Join(t.TempDir(), "backup.gz")
	// The backup is of an older schema, which it leaves as it is.
	contains(t, sluice(t, 0, "", storeFlags(storeAt(t, 6), "backup", file)...), "of schema 6")
	equal(t, must(os.Stat(file)).Mode().Perm(), 0o600)
	first, firstDB, dialect, _ := emptyStore(t)
	sluice(t, 0, "", storeFlags(first, "restore", file)...)
	s := serve(t, first, quickLease)
	s.holdsFixture()
	s.fillAwkwardly()

	sluice(t, 0, "", storeFlags(first, "backup", file)...) // While the server runs.
	live := newStore(t)
	sluice(t, 0, string(must(os.ReadFile(file))), storeFlags(live, "restore", "-")...)
	equal(t, serve(t, live).debug(script("SELECT * FROM v299, `Größe 😀`")).rows, []string{"+I 299 it's \\ \"x\"\t<&>"})

	s.stop()
	second, secondDB, _, _ := emptyStore(t)
	sluice(t, 0, "", storeFlags(first, "backup", file)...)
	sluice(t, 0, "", storeFlags(second, "restore", file)...)
	equal(t, contents(secondDB, dialect), contents(firstDB, dialect))
	contains(t, sluice(t, 1, "", storeFlags(second, "restore", file)...), "has tables already")
	equal(t, contents(secondDB, dialect), contents(firstDB, dialect))
}

func TestRestoredSecretsNeedTheirKeys(t *testing.T) {
	dir := t.TempDir()
	first := newStore(t)
	second := newStore(t)
	file := filepath.Join(dir, "backup.gz")
	keys := filepath.Join(dir, "keys")
	serve(t, first, "secrets: {keys: "+keys+"}").expect(200, "PUT secrets/db", object{"value": "not in a backup"})
	sluice(t, 0, "", storeFlags(first, "backup", file)...)
	if text := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(file))))))); bytes.Contains(text,
		[]byte("not in a backup")) {
		t.Fatal("the backup shows a secret")
	}
	sluice(t, 0, "", storeFlags(second, "restore", file)...)
	contains(t, serve(t, second).expect(200, "GET keys", nil).text, `"secrets":1,"present":false`)
	serve(t, second, "secrets: {keys: "+keys+"}").opensSecret(keys)
}

func TestBadBackupsLeaveNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "backup.gz")
	sluice(t, 0, "", storeFlags(storeAt(t, 6), "backup", file)...)
	good := must(os.ReadFile(file))
	text := string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(good))))))
	zipped := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		must(io.WriteString(w, text))
		must(0, w.Close())
		return out.String()
	}
	target, db, dialect, _ := emptyStore(t)
	for want, content := range map[string]string{
		"not a backup":    "CREATE TABLE t (n INT);",
		"unexpected EOF":  string(good[:len(good)-4]),
		"newer Sluice":    zipped(strings.Replace(text, `"schema":6`, `"schema":9999`, 1)),
		"lacks the table": zipped(text[:strings.LastIndex(text, `{"table"`)]),
		"has 1 values":    zipped(text + `{"row":[1]}`),
	} {
		contains(t, sluice(t, 1, content, storeFlags(target, "restore", "-")...), want)
		equal(t, contents(db, dialect), map[string][]string{})
	}
	contains(t, sluice(t, 1, "", storeFlags(target, "backup", file)...), "there is no store")
	equal(t, must(os.ReadFile(file)), good)
	keys := writeFile(t, filepath.Join(t.TempDir(), "secrets.key"), "the only copy")
	contains(t, sluice(t, 2, "", storeFlags(storeAt(t, 6), "backup", keys)...), "is not a backup")
	equal(t, string(must(os.ReadFile(keys))), "the only copy")
	sluice(t, 0, "", storeFlags(target, "restore", file)...)
}
