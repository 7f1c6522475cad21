package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/executor/local"
	"sluice/internal/connector"
	"sluice/test/support/flinkcase"
)

// fileTable writes a file, and declares it as t.
func fileTable(t *testing.T, format, columns, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("CREATE TABLE t (%s) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = '%s');", columns, path, format)
}

// runAndListen gives a script's changes, each as one text, and its warnings followed by its error.
func runAndListen(sql string) (rows, said []string) {
	a := flinkcase.Run(sql, local.Options{Env: connector.Env{Warn: func(message string) { said = append(said, message) }}})
	if a.Error != nil {
		said = append(said, a.Error.Message)
	}
	return changesOf(a), said
}

func changesOf(a flinkcase.Answer) (rows []string) {
	for _, change := range a.Rows {
		var fields []string
		for _, field := range change {
			fields = append(fields, *cmp.Or(field, new("NULL")))
		}
		rows = append(rows, strings.Join(fields, " "))
	}
	return rows
}

func TestNothingIsMisreadInSilence(t *testing.T) {
	const texts = "a STRING, b STRING"
	const mixed = "a INT, b STRING"
	for _, c := range []struct {
		name, format, columns, content, rows string
		said                                 []string
	}{
		{"plain", "csv", mixed, "1,x\r\n2,y", "+I 1 x|+I 2 y", nil},
		{
			"saved by a spreadsheet", "csv", mixed, "\ufeffA,B\r\n\r\n1,x\r\n", "+I 1 x",
			[]string{"line 1: the file starts with a byte order mark", "line 1: the first row repeats", "line 2: blank lines"},
		},
		{
			"header in another order", "csv", texts, "b,a\nx,y\n", "+I b a|+I x y",
			[]string{"line 1: the first row is read as data; CSV is read by position"},
		},
		{
			"joined files", "csv", texts, "a,b\nx,y\na,b\n", "+I x y|+I a b",
			[]string{"first row repeats", "line 3: the header comes again"},
		},
		{"semicolons", "csv", mixed, "1;x\n", "", []string{"set 'csv.field-delimiter' = ';'"}},
		{"title", "csv", mixed, "Sales\n1,x\n", "", []string{"if this first line is a title"}},
		{"UTF-16", "csv", mixed, "\xff\xfe1\x00", "", []string{"save it as UTF-8"}},
		{"bad field", "csv", mixed, "\"1\",\"x\ny\"\nn/a,z\n", "", []string{`rows, line 3: field "a": cannot read "n/a"`}},
		{
			"fraction of a time", "csv", "a TIME", "10:00:00.000\n10:00:00.5\n", "+I 10:00:00|+I 10:00:00",
			[]string{"line 2: field \"a\" of type TIME(0): \"10:00:00.5\" loses"},
		},
		{
			"fraction of a timestamp", "csv", "a TIMESTAMP(0)", "2024-01-01 00:00:00.7\n", "+I 2024-01-01 00:00:00",
			[]string{"a greater precision"},
		},
		{
			"huge float", "csv", "a FLOAT", "Infinity\n1e50\n", "+I Infinity|+I Infinity",
			[]string{`line 2: field "a" of type FLOAT: "1e50" does not fit`},
		},
		{"plain JSON", "json", mixed, "{\"a\":1e3,\"c\":2}\r\n{}\n", "+I 1000 NULL|+I NULL NULL", nil},
		{"letter case", "json", "a INT", `{"A":1}`, "+I NULL", []string{`the key "A" is not read into "a"`}},
		{"other keys", "json", mixed, `{"x":1,"y":2}`, "+I NULL NULL", []string{`no column is among the keys "x, y"`}},
		{
			"changes as JSON", "json", "a INT", `{"before":null,"after":{"a":1},"op":"c"}`, "+I NULL",
			[]string{"set 'format' = 'debezium-json'"},
		},
		{"repeated key", "json", "a INT", `{"a":1,"a":2}`, "+I 2", []string{"twice in one object"}},
		{"repeated key of a row", "json", "r ROW<a INT>", `{"r":null,"r":{"a":2}}`, "+I (2)", []string{"twice in one object"}},
		{"rows that are NULL", "json", "r ROW<a INT>", "{\"r\":null}\n{\"r\":null}\n{\"r\":{\"a\":2}}", "+I NULL|+I NULL|+I (2)", nil},
		{"huge integer", "json", "a INT", `{"a":3e10}`, "+I 2147483647", []string{`"3e10" does not fit`}},
		{"partial update", "maxwell-json", mixed, `{"type":"update","data":{"a":2,"b":"x"},"old":{"a":1}}`, "-U 1 x|+U 2 x", nil},
	} {
		rows, said := runAndListen(fileTable(t, c.format, c.columns, c.content) + "SELECT * FROM t")
		if got := strings.Join(rows, "|"); got != c.rows || !slices.EqualFunc(said, c.said, strings.Contains) {
			t.Errorf("%s: the rows are %q, with %q; want %q, with %q", c.name, got, said, c.rows, c.said)
		}
	}
}

func TestRowColumnsKeepTheirPlaceAmongRunsOfNulls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var content strings.Builder
	var want []string
	for id := range 3000 {
		members := []string{"", `,"r":null`, `,"r":{"s":"gone"},"r":null`}[random.IntN(3)]
		r := "NULL"
		if random.IntN([]int{2, 150}[id/500%2]) == 0 {
			members = fmt.Sprintf(`%s,"r":{"s":"x%d","inner":{"a":[%[2]d]}}`, members, id)
			r = fmt.Sprintf("(x%d, ([%[1]d]))", id)
		}
		switch random.IntN(20) {
		case 0:
			fmt.Fprintf(&content, `{"id":%d%s,"q":{"n":1},"r":{"s":"cut","inner":{"a":[1,`+"\n", id, members)
		case 1:
			fmt.Fprintf(&content, `[{"id":%d%s},{"q":{"n":2}},oops]`+"\n", id, members)
		default:
			fmt.Fprintf(&content, `{"id":%d%s}`+"\n", id, members)
			want = append(want, fmt.Sprintf("+I rows %s %d NULL", r, id))
		}
	}
	const columns = "name STRING METADATA FROM 'file.name', r ROW<s STRING, `inner` ROW<a ARRAY<INT>>>, id INT, q ROW<n INT>"
	table := fileTable(t, "json", columns, content.String())
	script := strings.TrimSuffix(table, ");") + ", 'json.ignore-parse-errors' = 'true'); SELECT * FROM t"
	for _, size := range []int{1, 63, 64, 1024} {
		a := flinkcase.Run(script, local.Options{BatchSize: size})
		if got := changesOf(a); !slices.Equal(got, want) {
			t.Errorf("batch size %d gives %d rows, which differ from the %d written: %v", size, len(got), len(want), a.Error)
		}
	}
}

// The lines are those that Flink 2.2 writes for this script.
func TestChangeFormatsAreWritten(t *testing.T) {
	for format, want := range map[string]string{
		"debezium-json": `{"before":null,"after":{"k":"é\"","total":1},"op":"c"}
{"before":null,"after":{"k":null,"total":5},"op":"c"}
{"before":{"k":"é\"","total":1},"after":null,"op":"d"}
{"before":null,"after":{"k":"é\"","total":3},"op":"c"}
`,
		"canal-json": `{"data":[{"k":"é\"","total":1}],"type":"INSERT"}
{"data":[{"k":null,"total":5}],"type":"INSERT"}
{"data":[{"k":"é\"","total":1}],"type":"DELETE"}
{"data":[{"k":"é\"","total":3}],"type":"INSERT"}
`,
		"maxwell-json": `{"data":{"k":"é\"","total":1},"type":"insert"}
{"data":{"k":null,"total":5},"type":"insert"}
{"data":{"k":"é\"","total":1},"type":"delete"}
{"data":{"k":"é\"","total":3},"type":"insert"}
`,
	} {
		t.Run(format, func(t *testing.T) {
			dir := t.TempDir()
			table := fmt.Sprintf(`CREATE TABLE totals (k STRING, total INT)
				WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = '%s');`, dir, format)
			dataflow := jobOf(t, table+`INSERT INTO totals
				SELECT k, SUM(n) FROM (VALUES ('é"', 1), (CAST(NULL AS STRING), 5), ('é"', 2)) AS v (k, n) GROUP BY k`)
			if err := local.Start(t.Context(), dataflow, local.Options{}).Wait(); err != nil {
				t.Fatal(err)
			}
			parts, _ := filepath.Glob(filepath.Join(dir, "*"))
			if len(parts) != 1 {
				t.Fatalf("the files are %q, want one", parts)
			}
			if got, err := os.ReadFile(parts[0]); err != nil || string(got) != want {
				t.Errorf("it writes\n%swant\n%s%v", got, want, err)
			}
			rows, said := runAndListen(table + "SELECT * FROM totals")
			if want := []string{`+I é" 1`, "+I NULL 5", `-D é" 1`, `+I é" 3`}; !slices.Equal(rows, want) || said != nil {
				t.Errorf("it reads back %q, with %q; want %q", rows, said, want)
			}
		})
	}
}

// As in Flink, a partition that the filters rule out is not opened, so its bad record does no harm.
func TestFilteredPartitionsAreNotRead(t *testing.T) {
	dir := t.TempDir()
	for folder, content := range map[string]string{"k=a": "1\n2\n", "k=b": "3\n", "k=broken": "oops\n", "k=__DEFAULT_PARTITION__": "4\n"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, folder, "rows"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	table := fmt.Sprintf(`CREATE TABLE t (n INT, k STRING) PARTITIONED BY (k)
		WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');`, dir)
	for rest, want := range map[string][]string{
		"k = 'a' AND n > 1":                                        {"+I 2"},
		"k IS NULL OR UPPER(k) = 'B'":                              {"+I 3", "+I 4"},
		"CASE WHEN k LIKE 'b%' THEN CHAR_LENGTH(k) ELSE 0 END = 1": {"+I 3"},
		"k = 'a' UNION ALL SELECT n FROM t WHERE k = 'b'":          {"+I 1", "+I 2", "+I 3"},
		"k = 'a' OR n = 3":                                         nil,
		"k = 'a' UNION ALL SELECT n FROM t":                        nil,
	} {
		rows, said := runAndListen(table + "SELECT n FROM t WHERE " + rest)
		slices.Sort(rows)
		if !slices.Equal(rows, want) || (want == nil) != strings.Contains(fmt.Sprint(said), "oops") {
			t.Errorf("%s: the rows are %q, with %q; want %q", rest, rows, said, want)
		}
	}
}
