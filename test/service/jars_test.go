package service

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"testing"

	"sluice/internal/sql/diag"
)

// udfJar packs the classes of testdata/udf, with one version of demo.Tag.
func udfJar(version string) []byte {
	var content bytes.Buffer
	w := zip.NewWriter(&content)
	for _, part := range []string{"common", version} {
		classes := os.DirFS("../../testdata/udf/" + part)
		_ = fs.WalkDir(classes, ".", func(path string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				must(must(w.Create(path)).Write(must(fs.ReadFile(classes, path))))
			}
			return nil
		})
	}
	_ = w.Close()
	return content.Bytes()
}

const functions = `CREATE FUNCTION tag AS 'demo.Tag' USING JAR 'udf.jar'; CREATE FUNCTION words AS 'demo.Words';
CREATE FUNCTION product AS 'demo.Product'; CREATE FUNCTION echo AS 'demo.Echo';
CREATE VIEW t AS SELECT * FROM (VALUES ('a bc', 2), ('a bc', 3)) AS t (s, n);
`

func TestStoreJarsGiveFunctionsTheirTypes(t *testing.T) {
	store := newStore(t)
	s, other := serve(t, store), serve(t, store)
	equal(t, s.expect(201, "POST jars/udf.jar", udfJar("v1")).Version, 1)
	equal(t, s.expect(201, "POST jars/udf.jar", udfJar("v1")).Version, 1)
	s.execute(functions)
	for query, want := range map[string]string{
		"SELECT tag(s) FROM t":                                                    `"type":"STRING"`,
		"SELECT product(n) FROM t GROUP BY s":                                     `"type":"BIGINT"`,
		"SELECT letters FROM t, LATERAL TABLE(words(s))":                          `"type":"INT"`,
		"SELECT letter FROM t, LATERAL TABLE(words(s))":                           `did you mean \"letters\"`,
		"SELECT n, product(n) FROM t GROUP BY s":                                  "not_grouped",
		"SELECT tag(n) FROM t":                                                    "it takes (STRING)",
		"SELECT words(s) FROM t":                                                  "is a table function",
		"SELECT echo(n) FROM t":                                                   `"code":"unverified"`,
		"CREATE FUNCTION f AS 'demo.Tog' USING JAR 'udf.jar@1'":                   "did you mean demo.Tag",
		"CREATE TABLE c (n INT) WITH ('connector' = 'counting'); SELECT * FROM c": `"valid":true`,
	} {
		contains(t, other.expect(200, "POST validate", script(query)).text, want, `"embedded":`)
	}
	contains(t, s.expect(422, "POST debug", script("SELECT product(n) FROM t")).text, "needs Apache Flink")
}

func TestAJobHasOneVersionOfAClass(t *testing.T) {
	s := serve(t)
	s.expect(201, "POST jars/udf.jar", udfJar("v1"))
	equal(t, s.expect(201, "POST jars/udf.jar", udfJar("v2")).Version, 2)
	equal(t, s.expect(200, "POST validate", script("ADD JAR 'udf.jar@1'; ADD JAR 'udf.jar'")).Diagnostics[0].Code, "jar_clash")
	s.expect(201, "POST jars/other.jar", udfJar("v1"))
	contains(t, s.expect(200, "POST validate", script("CREATE FUNCTION f AS 'demo.Tag'")).text, "jar_clash", "USING JAR")
	s.expect(204, "DELETE jars/other.jar/versions/1", nil)
	equal(t, s.expect(200, "POST validate", script("CREATE FUNCTION f AS 'demo.Tag'")).Diagnostics, []diag.Located{})
	contains(t, s.expect(400, "POST jars/notes.jar", []byte("text")).text, "not a jar")
	s.expect(400, "POST jars/.udf%20.jar", udfJar("v1"))
	serve(t, "limits: {jar: 1KiB}").expect(413, "POST jars/udf.jar", udfJar("v1"))
}
